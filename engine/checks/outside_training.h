#pragma once

#include <cstdint>
#include <string>

#include "engine/checks/finding.h"
#include "engine/checks/training_profile.h"

namespace cosift {

/// What the user has said of new samples' scale. Only with nothing said are they refused.
enum class Rescale : std::uint8_t { unsaid, none, cohort };

/// The fewest samples whose means and deviations are worth using.
constexpr Index least_to_rescale = 10;

/// Refuses values of the wrong kind, or with a Rescale given makes a finding of them.
Finding wrong_kind_of_values(Rescale rescale, const std::string& cause);

/// Collective. Compares new samples with the training samples, on the columns that the profile
/// names: their scale, their covariates, and whether they are the same samples. The root must have
/// the cohort and the names of its covariates, and gets the findings.
Findings compare_with_training(const TrainingProfile& profile, const Names& covariates,
                               Rescale rescale, const Cohort& cohort, const Samples& samples);

}  // namespace cosift
