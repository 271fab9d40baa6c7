#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/evaluate/gene_profile.h"
#include "engine/methods/catalogue.h"
#include "engine/models/gene_tests/gene_tests.h"
#include "engine/study/study.h"

namespace cosift {

IntegerRange cluster_counts(const Cohort& cohort);

/// Rankings without labels. If the cohort has classes, the best genes are scored against them.
struct SelectSpec {
  std::vector<Setting> settings = {default_setting(default_selector)};
  Recipe recipe = {};
  std::optional<Index> clusters = {};  ///< Cluster the samples on the chosen genes.
  std::uint64_t seed = 1;
  bool describe_genes = true;  ///< Whether the result has more than rankings and their scores.
};

struct RankedGenes {
  Setting setting;
  Selection selection = {};
  Indices top = {};
  Metrics metrics = {};
  GeneProfile profile = {};          ///< Of `top`.
  std::vector<Indices> copies = {};  ///< Sets among those that are equal in every sample.
  std::vector<int> clusters = {};
};

struct SelectResult {
  std::vector<RankedGenes> methods = {};
  // The rest is for a cohort with classes.
  std::vector<RankedGenes> controls = {};
  std::optional<Selection> all_genes = {};
  GeneTests differences = {};
  Names warnings = {};
};

Names review(const SelectSpec& spec);
StudyPlan plan_of(const SelectSpec& spec, const Cohort& cohort);

/// Collective.
SelectResult run_select(const SelectSpec& spec, const Study& study);

}  // namespace cosift
