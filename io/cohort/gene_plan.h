#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/cohort/input_file.h"
#include "io/cohort/loading.h"
#include "io/cohort/subset.h"

namespace cosift {

/// What becomes of features that share a name.
enum class Duplicates : std::uint8_t { refuse, max_mean, mean, sum };
/// In the order of the enumerators.
inline const Names duplicates_names{"refuse", "max-mean", "mean", "sum"};

struct GeneOptions {
  std::string feature_map = {};   ///< A table from the file's IDs to gene names.
  std::string feature_list = {};  ///< A list of the only genes to use.
  Duplicates duplicates = Duplicates::refuse;
  std::vector<Condition> conditions = {};  ///< On the gene annotations.
  std::string shared_with = {};            ///< Another expression file, whose genes alone are used.
  const Names* listed = nullptr;           ///< The genes of `feature_list`, where that is no file.
  Indices set_aside = {};                  ///< Features of the file that are no genes.
  std::string excluded = {};         ///< A regular expression for the names that are not used.
  Names included = {};               ///< Genes that a panel must have, or one file that lists them.
  std::string penalty_file = {};     ///< A table of genes and the factors on their penalties,
  const Names* penalised = nullptr;  ///< or its two columns, where that is no file.
  const Names* penalties = nullptr;
  const Names* shared = nullptr;  ///< The genes of `shared_with`, where that is no file.
};

/// Which of a file's features are used, and under what names.
struct GenePlan {
  Names names;  ///< For each column of the matrix.
  Loading loading;
  Indices first_duplicate = {};  ///< As Preparation has them, if max-mean has anything to choose.
  Indices comparable = {};  ///< The features that totals may cover: all, or those that are shared.
  Indices absent = {};      ///< Of a model's features, those that have no column.
  bool list_is_result = false;  ///< As ListedGenes has it.
  Names notes = {};
  Names warnings = {};
  Indices included = {};            ///< As Preparation has them.
  std::string included_file = {};   ///< If a file listed them,
  bool included_is_result = false;  ///< and as ListedGenes has it.
  /// For each of the loading's `counted`, about its share of all counts. Reading fills it in.
  std::vector<double> count_shares = {};
  std::vector<double> penalty_factors = {};  ///< As Preparation has them.

  static GenePlan of(const InputFile& file, const GeneOptions& options);

  /// Adds what is to be said of one step.
  void tell(const Names& more_notes, const Names& more_warnings);

  /// The file's features that make up each of some columns.
  std::vector<Indices> sources_of(const Indices& columns) const;
  /// The columns that are the first of their name.
  Indices distinct_columns() const;
};

}  // namespace cosift
