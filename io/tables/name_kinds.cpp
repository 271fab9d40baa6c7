#include "io/tables/name_kinds.h"

#include <algorithm>

#include "engine/base/text.h"
#include "io/names/name_parts.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

// Without the numbers and single letters of age-1 and endA.
Names real_words(std::string_view name) {
  Names words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return word.size() < 2 || has_digit(word); });
  return words;
}

// FOLD_at is a probe for folD, and IgG_TotalSeqB an antibody.
bool is_reagent(std::string_view name) {
  return word_lists::probe_suffixes.ends(name) || word_lists::antibody_parts.occurs_in(name);
}

bool is_annotation_phrase(const Names& words) {
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return word_lists::annotations.has(word) || word_lists::weak_annotations.has(word);
  });
}

}  // namespace

int side_of_title(std::string_view title) {
  const std::string lower = lower_case(title);
  if (word_lists::sample_title_prefixes.starts(lower)) return 1;
  return word_lists::gene_title_prefixes.starts(lower) ? -1 : 0;
}

bool is_title_of_names(std::string_view title) {
  const Names words = words_of(title);
  return is_title_of_row_numbers(title) || words.back() == "id" ||
         word_lists::name_titles.has_all(words);
}

bool is_title_of_ids(std::string_view title) {
  const Names words = words_of(title);
  return !words.empty() &&
         (word_lists::id_titles.has(words.back()) ||
          word_lists::id_titles.has(alphanumeric_key(title)) || title.ends_with("ID"));
}

bool is_title_of_own_ids(std::string_view title) {
  return is_title_of_ids(title) && (word_lists::name_titles.has_all(words_of(title)) ||
                                    alphanumeric_key(title) == "samplename");
}

bool is_title_of_partners(std::string_view title) {
  return word_lists::partner_titles.has_any(words_of(title));
}

bool is_title_of_row_numbers(std::string_view title) {
  const std::string letters = alphanumeric_key(title);
  return letters.empty() || word_lists::row_number_titles.has(letters) || title == "...1";
}

bool is_annotation_name(std::string_view name) {
  if (word_lists::joined_annotations.has(alphanumeric_key(name))) return true;
  if (has_digit(name) || is_reagent(name)) return false;
  const Names words = words_of(name);
  return is_annotation_phrase(words) && word_lists::annotations.has_any(words);
}

bool may_be_annotation_name(std::string_view name) {
  return is_annotation_name(name) || is_annotation_phrase(words_of(name));
}

FeatureName kind_of_feature_name(std::string_view name) {
  if (is_reagent(name)) return FeatureName::symbol;
  // Mat and sid are genes.
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  if (std::ranges::all_of(name, is_capital) && word_lists::pedigree_titles.has(lower_case(name)))
    return FeatureName::clinical_word;
  const Names words = real_words(name);
  if (words.size() > 1) {
    if (may_be_annotation_name(name)) return FeatureName::annotation;
    return word_lists::annotations.has_any(words) || word_lists::clinical.has_any(words)
               ? FeatureName::clinical_phrase
               : FeatureName::phrase;
  }
  const std::string letters = alphanumeric_key(name);
  if (word_lists::sums.has(letters)) return FeatureName::annotation;
  return word_lists::clinical.has(letters) ? FeatureName::clinical_word : FeatureName::symbol;
}

bool is_statistic_name(std::string_view name) {
  return word_lists::statistics.has_any(words_of(name)) ||
         alphanumeric_key(name).ends_with("pvalue");
}

bool is_read_tally(std::string_view name) {
  constexpr std::size_t shortest = 9;
  if (name.size() < shortest || has_digit(name)) return false;
  if (name.starts_with("X_")) name.remove_prefix(1);  // From R's make.names.
  return word_lists::read_tallies.has(alphanumeric_key(name));
}

}  // namespace cosift
