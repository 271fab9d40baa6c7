#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "drivers/run/job.h"
#include "engine/cohort/cohort.h"
#include "io/output/table.h"

namespace cosift {

// A run notes which samples it saw, so that a later one can tell that they are no longer held out.
// All of this is for the root. `data` is the path of the cohort's file.

struct SeenSamples {
  Names names;
  std::string print;  ///< Of the file or array that held them.
};

/// In rising order of concern.
enum class Overlap : std::uint8_t {
  no_run,      ///< No earlier run is known.
  unrecorded,  ///< That run did not note its samples.
  harmless,    ///< It saw other samples, or no outcomes.
  in_names,    ///< Names such as s1 recur, in another file.
  certain
};

Overlap overlap_of(const SeenSamples& earlier, const SeenSamples& now);

void note_samples(const Job& job, Tables& tables, const Cohort& cohort, const std::string& data);

/// Warns if a list of genes that is about to be cross-validated was, or may have been, chosen on
/// the same samples.
void check_list_origin(const Job& job, const std::filesystem::path& list, bool is_result,
                       const Cohort& cohort, const std::string& data,
                       std::string_view option = "features");

/// The same for genes that no file lists. Only a package knows what its earlier runs chose.
void check_genes_origin(const Job& job, const Names& genes, const Cohort& cohort,
                        const std::string& data, std::string_view option);

/// Warns if a model is applied to samples with the names of those that it was fitted on. It does
/// not know their values if they were normalised anew, or if it is of an older release.
void check_model_origin(const Job& job, const std::filesystem::path& model, const Cohort& cohort,
                        const std::string& data);

}  // namespace cosift
