#pragma once

#include <string>

#include "io/cohort/transform.h"
#include "io/cohort/value_survey.h"

namespace cosift {

/// What `--transform auto` comes to.
struct TransformChoice {
  Transform transform;
  std::string reason;        ///< It follows "since".
  std::string warning = {};  ///< About values that may need a logarithm, and do not get one.

  /// Refuses values whose scale is unclear.
  static TransformChoice of(const ValueSurvey& values, const std::string& file);

  /// What was chosen, and why.
  std::string note() const;
};

}  // namespace cosift
