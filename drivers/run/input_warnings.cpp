#include "drivers/run/input_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/cohort/value_survey.h"
#include "io/names/name_parts.h"
#include "io/text/shell_word.h"

namespace cosift {
namespace {

struct ValueSizes {
  double largest = 0;
  bool has_fractions = false;

  // It stops at a row with a value above `enough`.
  static ValueSizes of(const RowMatrix& matrix, double enough) {
    ValueSizes sizes;
    for (Index i = 0; i < matrix.rows() && sizes.largest <= enough; ++i) {
      matrix.for_each_stored(i, [&](Index /*column*/, double value) {
        if (!std::isfinite(value)) return;
        sizes.largest = std::max(sizes.largest, value);
        sizes.has_fractions = sizes.has_fractions || value != std::floor(value);
      });
    }
    return sizes;
  }

  // Collective.
  ValueSizes pooled(const Communicator& comm) const {
    std::array<double, 2> negated{-largest, has_fractions ? -1.0 : 0.0};
    comm.min(negated);
    return {-negated[0], negated[1] < 0};
  }

  // Shares and methylation levels stay below 1.
  bool are_logarithms() const {
    return has_fractions && largest > 1 && largest <= largest_logarithm;
  }
};

ValueSizes first_samples_of(const Source& source) {
  constexpr Index samples_examined = 10;
  const Range readable = source.own_samples.value_or(Range{0, source.samples()});
  return ValueSizes::of(
      source.read(first_of(sequence(readable), samples_examined), sequence(source.features())),
      INFINITY);
}

// Without numbers, as in ctrl1.
Names class_words(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c >= '0' && c <= '9'; }, ' ');
  return words_of(name);
}

// Alone, or against the same words with "positive". Triple negative is a disease.
bool names_negatives(Names words, const std::string& other) {
  if (words == Names{"negative"} || words == Names{"neg"}) return true;
  const Names before = words;
  std::ranges::replace(words, std::string("negative"), std::string("positive"));
  std::ranges::replace(words, std::string("neg"), std::string("pos"));
  return words != before && words == class_words(other);
}

bool names_controls(const std::string& name, const std::string& other) {
  const Names usual{"control", "controls", "ctrl", "ctl",      "normal",    "healthy",
                    "hc",      "wt",       "wild", "wildtype", "untreated", "vehicle",
                    "placebo", "mock",     "sham", "dmso",     "baseline",  "benign",
                    "no",      "non",      "not",  "none",     "false",     "unaffected"};
  // Normal-like, non-small cell and not otherwise specified are kinds of tumour.
  const Names of_subtypes{"like", "small", "hodgkin", "otherwise"};
  const Names words = class_words(name);
  const auto has_any = [&](const Names& list) {
    return std::ranges::find_first_of(words, list) != words.end();
  };
  if ((has_any(usual) && !has_any(of_subtypes)) || names_negatives(words, other)) return true;
  const std::string rival = lower_case(other);
  return lower_case(name) == "non" + rival || lower_case(name) == "un" + rival;
}

}  // namespace

Samples load_with_warnings(const Job& job, const Communicator& team, const InputFile& file,
                           const Indices& my_rows, Loading& loading, RowMatrix raw,
                           std::string_view mend) {
  const bool are_logged =
      loading.transform != Transform::none && look_like_logarithms(job.comm, file.source(), raw);
  Samples samples = load(job.comm, team, file, my_rows, loading, std::move(raw));
  if (are_logged) {
    job.console.warn(fmt::format(
        "the values of '{}' look like logarithms already: they have fractions, and none is above "
        "{}. The transform {} takes their logarithm again. {}",
        file.path(), largest_logarithm, name_of(loading.transform), mend));
  }
  return samples;
}

bool look_like_logarithms(const Communicator& comm, const Source& source, const RowMatrix& raw) {
  const ValueSizes sizes = ValueSizes::of(raw, largest_logarithm).pooled(comm);
  bool do_look = false;
  comm.on_root([&] {
    // A few weak genes have small values on any scale, so the file's others get a say.
    do_look = sizes.are_logarithms() && (raw.columns() == source.features() ||
                                         first_samples_of(source).largest <= largest_logarithm);
  });
  return do_look;
}

bool has_small_fractions(const Source& source) {
  const ValueSizes sizes = first_samples_of(source);
  return sizes.has_fractions && sizes.largest <= 100;
}

void check_positive(Console& console, const Names& classes, int positive) {
  if (classes.size() != 2) return;
  const std::string& taken = classes[positive];
  const std::string& other = classes[1 - positive];
  if (!names_controls(taken, other) || names_controls(other, taken)) return;
  console.warn(fmt::format(
      "the positive class is '{0}', the last in sorted order, so a positive weight or difference "
      "means higher in '{0}'. Add ⟦positive={1}⟧ to turn that round, or ⟦positive={2}⟧ to keep it.",
      taken, shell_quoted(other), shell_quoted(taken)));
}

}  // namespace cosift
