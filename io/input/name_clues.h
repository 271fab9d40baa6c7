#pragma once

#include <string>
#include <string_view>

namespace cosift {

// What the name of a row or column says of it. Whole words count, so AGER and Start_1 say nothing.

/// Positive if the title is one for samples' names, negative if for genes'.
int side_of_title(std::string_view title);

/// Whether it heads names of any kind: Probe Set ID, X, or nothing at all.
bool is_title_of_names(std::string_view title);

/// Whether it is what programs call a column of row numbers.
bool is_title_of_row_numbers(std::string_view title);

/// Whether no gene or sample is called so: age, Total, transcript_length.
bool is_annotation_name(std::string_view name);

/// Also true of a few that are: GC, max, TPM.
bool may_be_annotation_name(std::string_view name);

/// Whether it is a counting program's tally of the reads that it gave to no gene.
bool is_read_tally(std::string_view name);

/// The name with each run of letters as a, and each run of digits as 9.
std::string shape_of(std::string_view name);

bool has_digit(std::string_view name);

}  // namespace cosift
