#include "drivers/run/input_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/models/rescaling.h"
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

// A few weak genes have small values on any scale, so the file's others get a say.
bool has_large_values(const Source& source) {
  constexpr Index samples_examined = 10;
  const Index readable = source.own_samples ? source.own_samples->end : source.samples();
  const RowMatrix some =
      source.read(sequence(std::min(readable, samples_examined)), sequence(source.features()));
  return ValueSizes::of(some, largest_logarithm).largest > largest_logarithm;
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
  if (loading.transform == Transform::none)
    return load(job.comm, team, file, my_rows, loading, std::move(raw));
  const ValueSizes sizes = ValueSizes::of(raw, largest_logarithm).pooled(job.comm);
  Samples samples = load(job.comm, team, file, my_rows, loading, std::move(raw));
  job.comm.on_root([&] {
    if (!sizes.are_logarithms()) return;
    if (std::ssize(loading.sources) < file.source().features() && has_large_values(file.source()))
      return;
    job.console.warn(fmt::format(
        "the values of '{}' look like logarithms already: they have fractions, and none is above "
        "{:.3g}. The transform {} takes their logarithm again. {}",
        file.path(), sizes.largest, name_of(loading.transform), mend));
  });
  return samples;
}

void check_logarithms(const Job& job, const Samples& samples, const LinearModel& model,
                      const CohortFit& fit) {
  constexpr double least_count = 100;
  const double largest = ValueSizes::of(samples.matrix, INFINITY).pooled(job.comm).largest;
  const bool was_logarithmic = std::ranges::all_of(trained_genes(model), [](const auto& gene) {
    return std::abs(gene.mean) + 3 * gene.deviation <= largest_logarithm;
  });
  if (fit.shift.value_or(0) <= largest_usual_shift || largest < least_count || !was_logarithmic)
    return;
  job.console.warn(fmt::format(
      "the values, up to {:.4g}, look like raw counts or intensities, and the model's training "
      "values like logarithms. Rescaling does not mend that: normalise them as the training "
      "samples were, or fit on raw values.",
      largest));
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
