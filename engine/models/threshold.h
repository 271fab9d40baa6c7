#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/cohort/training_set.h"

namespace cosift {

/// Where two classes are cut.
struct ThresholdRule {
  enum class Kind : std::uint8_t { fixed, youden, sensitivity, specificity };

  Kind kind = Kind::fixed;
  double level = 0.5;  ///< The probability itself, or the least sensitivity or specificity.

  /// Reads "0.3", "youden", "sensitivity:0.9" or "specificity:0.9".
  static ThresholdRule parse(std::string_view text);

  bool is_learned() const { return kind != Kind::fixed; }
};

/// Collective. The probability at which a learned rule cuts this rank's out-of-fold log-odds. It
/// lies midway between those of two samples.
double learned_threshold(const ThresholdRule& rule, const TrainingSet& training,
                         const std::vector<double>& odds);

}  // namespace cosift
