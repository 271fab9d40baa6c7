#pragma once

#include <map>
#include <vector>

#include "engine/models/pipeline.h"

namespace cosift {

/// How one study's values are standardised: (x − mean)/scale, for each column. A gap becomes 0, and
/// so does a gene with a scale of 0, which was constant in the study.
struct StudyScale {
  std::vector<double> mean;
  std::vector<double> scale;

  StudyScale keep(const Indices& columns) const {
    return {pick(mean, columns), pick(scale, columns)};
  }
};

/// By the study's code.
using StudyScales = std::map<int, StudyScale>;

/// Collective. A dense copy of the samples, each standardised by its study's scale. A study that
/// has none gets one from its own samples, which is added to `scales`.
Samples within_studies(const Samples& samples, const std::vector<int>& studies,
                       StudyScales& scales);

/// A training set as a method gets it if it has studies, and otherwise as it was.
struct StandardisedStudies {
  TrainingSet training;
  Recipe recipe;            ///< With the steps that remain, which need no raw values.
  StudyScales scales = {};  ///< Empty if there are no studies.
  bool has_studies = false;

  /// Collective.
  static StandardisedStudies of(TrainingSet raw, const Recipe& recipe);
  /// Collective. Other samples, by the scales of training as far as it had their studies.
  TrainingSet applied_to(TrainingSet others) const;
};

}  // namespace cosift
