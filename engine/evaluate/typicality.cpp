#include "engine/evaluate/typicality.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "engine/base/algebra.h"
#include "engine/base/ranking.h"
#include "engine/cohort/panel_totals.h"
#include "engine/matrix/integer/limited_matrix.h"
#include "engine/models/rescaling.h"

namespace cosift {
namespace {

constexpr Index typical_genes_of_a_class = 25;

// Some genes of a sample, standardised as the model would, and limited.
class StandardGenes {
 public:
  StandardGenes(const std::vector<TrainedGene>& genes, double limit)
      : columns_(each(genes, &TrainedGene::feature)),
        means_(to_vector(each(genes, &TrainedGene::mean))),
        scales_(to_vector(each(genes, &TrainedGene::deviation)).cwiseInverse()),
        limit_(limit),
        values_(means_.size()) {}

  // A gap is NaN.
  const Array& of(const Samples& samples, Index i) {
    samples.matrix.read(samples.rows[i], columns_, values_.data());
    for (Index g = 0; g < values_.size(); ++g)
      values_[g] = std::clamp((values_[g] - means_[g]) * scales_[g], -limit_, limit_);
    return values_;
  }

 private:
  Indices columns_;
  Array means_;
  Array scales_;
  double limit_;
  Array values_;
};

// Over the genes that the sample has. NaN if the centre is zero on those.
double cosine_to(const Matrix& centres, int label, const Array& sample) {
  double product = 0;
  double of_sample = 0;
  double of_centre = 0;
  for (Index g = 0; g < sample.size(); ++g) {
    if (std::isnan(sample[g])) continue;
    product += sample[g] * centres(g, label);
    of_sample += sample[g] * sample[g];
    of_centre += centres(g, label) * centres(g, label);
  }
  if (of_centre == 0) return NAN;
  return of_sample == 0 ? 0 : product / std::sqrt(of_sample * of_centre);
}

Indices largest_of_each_class(const LinearModel& model) {
  Indices chosen;
  for (const LinearPredictor& part : model.parts) {
    std::vector<Term> terms = part.terms;
    std::erase_if(terms, [](const Term& term) { return term.weight == 0; });
    std::ranges::sort(terms, {}, &Term::feature);
    for (const Index k :
         first_of(best_first(each(terms, &Term::std_weight)), typical_genes_of_a_class))
      chosen.push_back(terms[k].feature);
  }
  return distinct(chosen);
}

// The model's own means and deviations, which rescaling replaces.
std::vector<TrainedGene> trained_among(const LinearModel& model, const Indices& rising) {
  std::vector<TrainedGene> genes = trained_genes(model);
  std::erase_if(genes, [&](const TrainedGene& gene) {
    return !std::ranges::binary_search(rising, gene.feature);
  });
  return genes;
}

// Collective. A column for each class. A gap counts as the mean of all samples.
Matrix class_centres(const TrainingSet& training, StandardGenes& standard, Index genes) {
  const Outcome& outcome = training.outcome;
  Matrix sums = Matrix::Zero(genes, outcome.class_count());
  std::vector<double> weights(outcome.class_count());
  for (Index i = 0; i < training.samples.local_count(); ++i) {
    const Array& values = standard.of(training.samples, i);
    sums.col(outcome.labels[i]).array() += outcome.weight_of(i) * values.isNaN().select(0, values);
    weights[outcome.labels[i]] += outcome.weight_of(i);
  }
  training.samples.comm.sum(entries(sums));
  training.samples.comm.sum(weights);
  for (Index c = 0; c < sums.cols(); ++c) {
    if (weights[c] > 0) sums.col(c) /= weights[c];
  }
  return sums;
}

// Collective. Each class's median, or zero if it has none above that.
std::vector<double> usual_cosines(const TrainingSet& training, StandardGenes& standard,
                                  const Matrix& centres) {
  struct Member {
    Index label;
    double cosine;
  };
  std::vector<Member> mine;
  for (Index i = 0; i < training.samples.local_count(); ++i) {
    const int label = training.outcome.labels[i];
    const double cosine = cosine_to(centres, label, standard.of(training.samples, i));
    if (training.outcome.weight_of(i) > 0 && !std::isnan(cosine)) mine.push_back({label, cosine});
  }
  std::vector<std::vector<double>> by_class(centres.cols());
  for (const auto [label, cosine] : training.samples.comm.gather(std::span(mine)))
    by_class[label].push_back(cosine);
  std::vector<double> medians;
  for (std::vector<double>& cosines : by_class) {
    std::ranges::sort(cosines);
    const std::size_t count = cosines.size();
    medians.push_back(
        count == 0 ? 0 : std::max(0.0, (cosines[(count - 1) / 2] + cosines[count / 2]) / 2));
  }
  return training.samples.comm.from_root(medians);
}

}  // namespace

Typicality learn_typicality(const LinearModel& model, TrainingSet training) {
  if (training.outcome.class_count() < 3) return {};
  const Communicator comm = training.samples.comm;
  if (const double total = comm.from_root(model.panel_total); total > 0)
    training.samples = by_panel_totals(training.samples, comm.from_root(model.features()), total);
  const std::vector<TrainedGene> genes =
      comm.from_root(comm.is_root() ? trained_among(model, largest_of_each_class(model))
                                    : std::vector<TrainedGene>());
  // As in ladder, whichever method made the model.
  Typicality learned{.limit = LimitedMatrix::limit_for(comm.sum(training.samples.local_count()))};
  StandardGenes standard(genes, learned.limit);
  const Matrix centres = class_centres(training, standard, std::ssize(genes));
  learned.usual_cosines = usual_cosines(training, standard, centres);
  for (Index g = 0; g < centres.rows(); ++g)
    learned.genes.push_back({genes[g].feature, to_list(Vector(centres.row(g).transpose()))});
  return learned;
}

PredictionTable predictions_with_typicality(const LinearModel& model, const Samples& samples,
                                            const Covariates& covariates) {
  PredictionTable table = predictions(model, samples, covariates);
  const std::vector<TypicalGene>& genes = model.typicality.genes;
  if (!model.typicality.is_learned()) return table;
  StandardGenes standard(trained_among(model, each(genes, &TypicalGene::feature)),
                         model.typicality.limit);
  Matrix centres(genes.size(), model.classes);
  for (Index g = 0; g < centres.rows(); ++g)
    centres.row(g) = to_vector(genes[g].class_means).transpose();
  const auto add = [&](const Samples& some, Index first) {
    for (Index i = 0; i < some.local_count(); ++i) {
      const int likeliest = table.best(first + i);
      const double cosine = cosine_to(centres, likeliest, standard.of(some, i));
      const double usual = model.typicality.usual_cosines[likeliest];
      table.typicality.push_back(usual > 0 ? cosine / usual : NAN);
    }
  };
  in_blocks_by_panel_totals(samples, model.features(), model.panel_total, add);
  make_calls(table, model);
  return table;
}

}  // namespace cosift
