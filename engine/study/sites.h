#pragma once

#include <map>
#include <vector>

#include "engine/cohort/cohort.h"
#include "engine/models/linear_model.h"

namespace cosift {

// What is to be said of a cohort's strata and studies.

/// A study needs so many samples to be standardised for training.
constexpr Index least_in_a_study = 5;

/// Refuses those that cannot be learned from, and warns of those that add nothing.
Names review_sites(const Cohort& cohort);

/// Refuses folds that leave too little of a study for training.
void check_studies_in(const std::vector<int>& fold_of, const Cohort& cohort);

/// A note if the folds hold some study out whole.
Names notes_on_held_out_studies(const Cohort& cohort);

/// The time of each stratum's last event, or 0.
std::map<int, double> last_events(const Outcome& outcome);
std::map<int, double> last_events(const LinearModel& model);

/// A warning for each horizon that is late for some of the cohort's strata, though not for all.
Names late_in_strata(const std::vector<double>& horizons, const std::map<int, double>& last,
                     const Cohort& cohort);

}  // namespace cosift
