#pragma once

#include <cstdint>
#include <string>

#include "drivers/run/job.h"
#include "io/input/input_file.h"
#include "io/input/labels.h"

namespace cosift {

/// DATA, and how it is read.
struct DataOptions {
  std::string path;
  InputOptions input;
};

/// Collective. Prints the warnings about the file.
InputFile open_input(const Job& job, DataOptions options);

/// Which annotation holds the classes.
struct LabelOptions {
  /// What becomes of labels that differ only in letter case.
  enum class Case : std::uint8_t { refuse, merge, keep };

  std::string column = {};  ///< Empty if there is none.
  Names classes = {};       ///< If not empty, the only ones in use.
  Case letter_case = Case::refuse;
};

/// For every sample of the file.
Labels chosen_labels(const LabelOptions& options, const InputFile& file);

/// "ALL (27), AML (11)".
std::string describe_classes(const Labels& labels);

}  // namespace cosift
