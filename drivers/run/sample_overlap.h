#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "drivers/run/console.h"
#include "engine/cohort/cohort.h"
#include "io/output/table.h"

namespace cosift {

// A run notes which samples it saw, so that a later one can tell that they are no longer held out.
// All of this is for the root. `data` is the path of the cohort's file.

void note_samples(Tables& tables, const Cohort& cohort, const std::string& data);

/// Warns if a list of genes that is about to be cross-validated was, or may have been, chosen on
/// the same samples.
void check_list_origin(Console& console, const std::filesystem::path& list, bool is_result,
                       const Cohort& cohort, const std::string& data,
                       std::string_view option = "features");

/// Warns if a model is applied to samples with the names of those that it was fitted on. It does
/// not know their values if they were normalised anew, or if it is of an older release.
void check_model_origin(Console& console, const std::filesystem::path& model, const Cohort& cohort,
                        const std::string& data);

}  // namespace cosift
