#pragma once

#include <string>

#include "drivers/commands/command.h"
#include "io/input/gene_plan.h"
#include "io/input/labels.h"

namespace cosift {

/// Collective. Opens DATA as the input options say, and prints the warnings about it. `options`
/// may bring more that helps to read it.
InputFile open_input(const Context& context, ReadOptions options = {});

/// Prints what was concluded about the input, and its warnings.
void tell(Console& console, const Names& notes, const Names& warnings = {});

GeneOptions gene_options(const Arguments& arguments);

/// Every file that the arguments name as input.
Names input_files(const Arguments& arguments);

/// Reads --label and applies --label-case and --classes, for every sample of the file.
Labels chosen_labels(const Arguments& arguments, const InputFile& file);

/// "ALL (27), AML (11)".
std::string describe_classes(const Labels& labels);

}  // namespace cosift
