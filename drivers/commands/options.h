#pragma once

#include <string>
#include <vector>

#include "drivers/cli/arguments.h"

/// Options that several commands share.
namespace cosift::options {

using List = std::vector<OptionSpec>;

/// The lists one after another.
List join(std::initializer_list<List> lists);
/// The list, in a section of the help.
List under(const std::string& section, List list);

/// --label, --positive and --classes, then `outcomes`. One outcome is required.
List training_labels();
/// --time, --event, --event-value and --response.
List outcomes();
OptionSpec horizon();
OptionSpec classes();
/// --method, where an outcome is learned.
OptionSpec method(const std::string& value_name, const std::string& help);
OptionSpec param();
OptionSpec seed();
OptionSpec top();
OptionSpec feature_map();
List folds();
/// How DATA is read; beside its parsing, in reading_options.cpp.
List input();
/// --where and --genes-where.
List subset();
/// Which genes are used, and under what names.
List genes();
/// `subset`, `genes`, the transforms and the filters.
List preprocessing();
/// Covariates, strata, studies, weights, groups, balance and calibration.
List clinical();
List panel(bool with_totals);
/// -o and --force, for a folder or for one file.
List result_folder();
List anndata_file();
/// `result_folder`, --resume, --threads, --teams and `resources`.
List running();
/// --config, --quiet and --help, which every command takes.
List general();

}  // namespace cosift::options
