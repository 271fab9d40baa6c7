#include "engine/checks/training_profile.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "engine/base/ranking.h"
#include "engine/evaluate/even_choice.h"
#include "engine/models/rescaling.h"

namespace cosift {
namespace {

// Of the strongest, and again of the others. A median over so many is steady.
constexpr Index reference_genes_of_a_kind = 64;
constexpr Index most_profiled_samples = 2000;

// A gene's values in the profiled samples.
using ProfiledValues = std::vector<double>;

std::vector<ReferenceGene> strongest_references(const LinearModel& model) {
  const std::vector<TrainedGene> trained = trained_genes(model);
  std::vector<ReferenceGene> genes;
  for (const Index k : best_of(each(trained, &TrainedGene::influence),
                               std::min(reference_genes_of_a_kind, std::ssize(trained)))) {
    if (trained[k].influence > 0)
      genes.push_back({.column = trained[k].feature, .influence = trained[k].influence});
  }
  return genes;
}

// Collective. For each column, the fewer of the samples that are not at zero and not at its top.
std::vector<double> telling_counts(const Samples& samples) {
  const auto for_each_value = [&](auto visit) {
    for (const Index row : samples.rows) samples.matrix.for_each_stored(row, visit);
  };
  std::vector<double> counts(samples.matrix.columns());
  std::vector<double> negated_top(counts.size(), INFINITY);
  std::vector<double> at_top(counts.size());
  for_each_value([&](Index j, double value) {
    if (!(std::abs(value) > 0)) return;
    ++counts[j];
    negated_top[j] = std::min(negated_top[j], -value);
  });
  samples.comm.sum(counts);
  samples.comm.min(negated_top);
  for_each_value([&](Index j, double value) { at_top[j] += value == -negated_top[j] ? 1 : 0; });
  samples.comm.sum(at_top);
  const double all = real(samples.comm.sum(samples.local_count()));
  for (std::size_t j = 0; j < counts.size(); ++j) counts[j] = std::min(counts[j], all - at_top[j]);
  return counts;
}

// Collective. Evenly spaced among the genes that say most of a sample or a platform: zeros, gaps
// and a mark that nearly all samples have say little.
Indices other_references(const Samples& samples, const Indices& taken,
                         const Indices& first_duplicate) {
  std::vector<double> measured = telling_counts(samples);
  for (const Index j : taken) measured[j] = 0;
  for (Index j = 0; j < std::ssize(first_duplicate); ++j) {
    if (first_duplicate[j] != j) measured[j] = measured[first_duplicate[j]] = 0;
  }
  Indices columns = samples.features;
  std::erase_if(columns, [&](Index j) { return measured[j] == 0; });
  if (std::ssize(columns) <= reference_genes_of_a_kind) return columns;
  std::vector<double> counts = pick(measured, columns);
  const auto last = counts.begin() + reference_genes_of_a_kind;
  std::ranges::nth_element(counts, last, std::greater());
  std::erase_if(columns, [&](Index j) { return measured[j] < 0.8 * *last; });
  return pick(columns, spread_over(std::ssize(columns), reference_genes_of_a_kind));
}

ProfiledValues without_gaps(ProfiledValues values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

UsualValues whole_range_of(const ProfiledValues& values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / real(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, low < high ? std::sqrt(squares / real(values.size())) : 0, low, high};
}

void describe_reference(ReferenceGene& gene, const ProfiledValues& values,
                        const std::map<int, Indices>& classes) {
  UsualValues& usual = gene.usual = whole_range_of(without_gaps(values));
  if (usual.deviation == 0) return;
  // In quarters of a deviation, so that no sample's value is stored.
  const auto reach = [&](double offset) { return std::ceil(4 * offset / usual.deviation) / 4; };
  double below = 2;
  double above = 2;
  gene.zero_share = 0;
  for (const auto& [label, members] : classes) {
    ProfiledValues own = without_gaps(pick(values, members));
    if (own.empty()) continue;
    const Index tail = std::ssize(own) / 20;
    std::ranges::nth_element(own, own.begin() + tail);
    below = std::max(below, reach(usual.mean - own[tail]));
    std::ranges::nth_element(own, own.begin() + tail, std::greater());
    above = std::max(above, reach(own[tail] - usual.mean));
    gene.zero_share =
        std::max(gene.zero_share, real(std::ranges::count(own, 0.0)) / real(own.size()));
  }
  usual.low = usual.mean - below * usual.deviation;
  usual.high = usual.mean + above * usual.deviation;
}

// Genotypes, marks and sparse counts can agree by chance, unless many of them are not the usual.
class Individuality {
 public:
  explicit Individuality(const std::vector<ProfiledValues>& columns) {
    constexpr Index examined = 100;
    for (const ProfiledValues& values : columns) {
      const ProfiledValues known = without_gaps(values);
      const ProfiledValues some = sorted(pick(known, spread_over(std::ssize(known), examined)));
      medians_.push_back(some[some.size() / 2]);
      is_continuous_.push_back(distinct(some).size() > std::min<std::size_t>(some.size() / 2, 20));
    }
  }

  bool is_continuous(Index genes) const {
    return 2 * std::count(is_continuous_.begin(), is_continuous_.begin() + genes, true) > genes;
  }

  bool tells_apart(std::span<const double> values) const {
    constexpr Index enough_unusual = 20;
    Index unusual = 0;
    bool is_dense = true;
    for (std::size_t j = 0; j < values.size(); ++j) {
      unusual += std::abs(values[j] - medians_[j]) > 0 ? 1 : 0;
      is_dense = is_dense && is_continuous_[j] && std::abs(values[j]) > 0;
    }
    return is_dense || unusual >= enough_unusual;
  }

 private:
  std::vector<double> medians_;
  std::vector<bool> is_continuous_;
};

void remember_samples(TrainingProfile& profile, const std::vector<ProfiledValues>& columns) {
  const Individuality individuality(columns);
  const auto memory_by = [&](Index genes) {
    const Sketcher sketcher(profile, genes);
    std::vector<Sketch> sketches;
    std::vector<double> values(genes);
    for (std::size_t i = 0; i < columns[0].size(); ++i) {
      for (Index j = 0; j < genes; ++j) values[j] = columns[j][i];
      if (individuality.tells_apart(values)) sketches.push_back(sketcher(values));
    }
    return memory_of(std::move(sketches), genes, profile.has_fractions);
  };
  profile.by_all_genes = memory_by(std::ssize(columns));
  // Relatives share the genotypes of a few strong loci.
  const Index strongest = profile.strongest_count();
  if (strongest < std::ssize(columns) && individuality.is_continuous(strongest))
    profile.by_strongest = memory_by(strongest);
}

// `values` has the genes' values, sample after sample.
TrainingProfile profile_of_values(const std::vector<ReferenceGene>& genes,
                                  const std::vector<double>& values,
                                  const std::vector<int>& labels) {
  std::map<int, Indices> classes;
  for (Index i = 0; i < std::ssize(labels); ++i) classes[labels[i]].push_back(i);
  TrainingProfile profile{.is_measured = true};
  std::vector<ProfiledValues> columns;
  for (std::size_t j = 0; j < genes.size(); ++j) {
    ProfiledValues column(labels.size());
    for (std::size_t i = 0; i < labels.size(); ++i) column[i] = values[i * genes.size() + j];
    ReferenceGene gene = genes[j];
    describe_reference(gene, column, classes);
    if (gene.usual.deviation == 0) continue;
    profile.genes.push_back(gene);
    columns.push_back(std::move(column));
  }
  if (columns.empty()) return profile;
  profile.has_fractions =
      std::ranges::any_of(values, [](double value) { return value > std::floor(value); });
  profile.has_blank_samples = std::ranges::any_of(sequence(std::ssize(labels)), [&](Index i) {
    return std::ranges::all_of(columns, [&](const auto& column) { return column[i] == 0; });
  });
  remember_samples(profile, columns);
  return profile;
}

}  // namespace

double UsualValues::excess(double value) const {
  return std::max(low - value, value - high) / deviation;
}

TrainingProfile TrainingProfile::of(const LinearModel& model, const Cohort& cohort,
                                    const Samples& samples, const Indices& first_duplicate) {
  constexpr Index samples_to_choose_genes = 50;
  const Communicator& comm = samples.comm;
  const std::vector<int> strata =
      comm.scatter(cohort.outcome.sampling_strata(), samples.local_count());
  std::vector<ReferenceGene> genes =
      comm.from_root(comm.is_root() ? strongest_references(model) : std::vector<ReferenceGene>());
  for (const Index j :
       other_references(samples.subset(even_sample(comm, strata, samples_to_choose_genes, 1)),
                        each(genes, &ReferenceGene::column), first_duplicate))
    genes.push_back({.column = j});

  // The root works on a bounded part of the values, so no sum depends on the rank count.
  const Indices profiled = even_sample(comm, strata, most_profiled_samples, 1);
  ReferenceReader read(genes, samples.matrix);
  std::vector<double> values;
  for (const Index i : profiled) values = concatenated(std::move(values), read(samples.rows[i]));
  values = comm.gather(std::span(values));
  std::vector<int> labels = pick(strata, profiled);
  labels = comm.gather(std::span(labels));
  TrainingProfile profile;
  comm.on_root([&] {
    profile = profile_of_values(genes, values, labels);
    for (const std::vector<double>& covariate : cohort.covariates)
      profile.covariates.push_back(whole_range_of(covariate));
  });
  return profile;
}

TrainingProfile TrainingProfile::inferred_from(const LinearModel& model) {
  // A model with fewer genes may have none but markers.
  constexpr Index least_with_others = 500;
  const std::vector<TrainedGene> trained = trained_genes(model);
  TrainingProfile profile{.genes = strongest_references(model)};
  const Indices strongest = each(profile.genes, &ReferenceGene::column);
  if (std::ssize(trained) >= least_with_others) {
    for (const Index k : spread_over(std::ssize(trained), reference_genes_of_a_kind)) {
      if (!std::ranges::binary_search(strongest, trained[k].feature))
        profile.genes.push_back({.column = trained[k].feature});
    }
  }
  for (ReferenceGene& gene : profile.genes) {
    const TrainedGene& known =
        *std::ranges::lower_bound(trained, gene.column, {}, &TrainedGene::feature);
    gene.usual = {known.mean, known.deviation, known.mean - 2 * known.deviation,
                  known.mean + 2 * known.deviation};
  }
  std::erase_if(profile.genes,
                [](const ReferenceGene& gene) { return !(gene.usual.deviation > 0); });
  return profile;
}

Index TrainingProfile::strongest_count() const {
  return std::ranges::count_if(genes, [](const ReferenceGene& gene) { return gene.influence > 0; });
}

Sketcher::Sketcher(const TrainingProfile& profile, Index genes) {
  for (const ReferenceGene& gene : first_of(profile.genes, genes)) {
    means_.push_back(gene.usual.mean);
    scales_.push_back(gene.usual.deviation);
  }
  if (genes == 0) return;
  // A gene that barely varies would magnify its rounding.
  const double typical = sorted(scales_)[genes / 2];
  for (double& scale : scales_) scale = std::max(scale, typical);
}

Sketch Sketcher::operator()(std::span<const double> values) const {
  std::vector<double> standardised(means_.size());
  for (std::size_t j = 0; j < means_.size(); ++j)
    standardised[j] = std::isnan(values[j]) ? 0 : (values[j] - means_[j]) / scales_[j];
  return Sketch::of(standardised);
}

ReferenceReader::ReferenceReader(const std::vector<ReferenceGene>& genes, RowMatrix matrix)
    : matrix_(std::move(matrix)),
      order_(where(std::ssize(genes),
                   [&](Index j) { return genes[j].column != ReferenceGene::absent; })),
      read_(order_.size()),
      values_(genes.size(), NAN) {
  std::ranges::sort(order_, {}, [&](Index j) { return genes[j].column; });
  columns_ = pick(each(genes, &ReferenceGene::column), order_);
}

const std::vector<double>& ReferenceReader::operator()(Index row) {
  matrix_.read(row, columns_, read_.data());
  for (std::size_t k = 0; k < order_.size(); ++k) values_[order_[k]] = read_[k];
  return values_;
}

}  // namespace cosift
