#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/checks/finding.h"
#include "engine/matrix/samples.h"

namespace cosift {

/// Whether a number is written as codes for a gap are: 99, 9998, −666, or R's integer NA.
bool looks_like_code(double value);

/// Of the lowest and highest of `total` values, each with how often it occurs, those that stand for
/// a gap because they lie far from all the others.
std::vector<double> gap_codes(const std::map<double, Index>& occurrences, Index total);

struct GapCode {
  double value;
  std::string cause;  ///< What a message says of it.
};

/// Collective. Such values of a matrix that no transform has changed, and zero among intensities.
std::vector<GapCode> matrix_gap_codes(const Communicator& comm, const RowMatrix& matrix);

/// The matrix with NaN in place of these values. It is changed in place, unless it is borrowed.
RowMatrix with_blanks(RowMatrix matrix, const std::vector<double>& codes);

/// Collective. Makes its codes missing, but for the `real_values`. Refuses them if missing values
/// are not allowed.
Findings blank_gap_codes(const Communicator& comm, RowMatrix& matrix,
                         const std::vector<double>& real_values, bool allows_missing);

/// The values that such findings are about.
std::vector<double> gap_codes_in(const Findings& findings);

}  // namespace cosift
