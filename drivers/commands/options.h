#pragma once

#include "drivers/cli/arguments.h"

/// Options that several commands share.
namespace cosift::options {

using List = std::vector<OptionSpec>;

/// The lists one after another.
List join(std::initializer_list<List> lists);

/// --label (required), --positive and --classes.
List training_labels();
OptionSpec classes();
OptionSpec param();
OptionSpec seed();
/// -o and --force.
List result_folder();
/// --config, --quiet and --help, which every command takes.
List general();

std::uint64_t seed_of(const Arguments& arguments);

}  // namespace cosift::options
