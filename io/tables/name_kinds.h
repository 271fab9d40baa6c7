#pragma once

#include <cstdint>
#include <string_view>

namespace cosift {

// What the name of a row or column says of it. Whole words count, so AGER and Start_1 say nothing.

/// Positive if the title is one for samples' names, negative if for genes'.
int side_of_title(std::string_view title);

/// Whether it heads names of any kind: Probe Set ID, X, or nothing at all.
bool is_title_of_names(std::string_view title);

/// Whether it heads the IDs of samples or patients: sample, tube_id, barcode.
bool is_title_of_ids(std::string_view title);

/// Whether those are surely each row's own: sample_id, but not normal_id.
bool is_title_of_own_ids(std::string_view title);

/// Whether it heads the IDs of other samples: matched_control, mother.
bool is_title_of_partners(std::string_view title);

/// Whether it is what programs call a column of row numbers.
bool is_title_of_row_numbers(std::string_view title);

/// Whether no gene or sample is called so: age, Total, transcript_length.
bool is_annotation_name(std::string_view name);

/// Also true of a few that are: GC, max, TPM.
bool may_be_annotation_name(std::string_view name);

enum class FeatureName : std::uint8_t {
  symbol,           ///< TP53
  phrase,           ///< Serum albumin
  clinical_word,    ///< RIN
  clinical_phrase,  ///< days_to_death, but also Sex hormone-binding globulin
  annotation,       ///< Mapped reads
};

/// For a name that stands among the genes, and so is no sample's.
FeatureName kind_of_feature_name(std::string_view name);

/// Whether it heads a statistic of another column: P1.Detection Pval.
bool is_statistic_name(std::string_view name);

/// Whether it is a counting program's tally of the reads that it gave to no gene.
bool is_read_tally(std::string_view name);

}  // namespace cosift
