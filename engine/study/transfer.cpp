#include "engine/study/transfer.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/params.h"
#include "engine/checks/unmeasured.h"
#include "engine/evaluate/typicality.h"
#include "engine/models/rescaling.h"

namespace cosift {
namespace {

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// The model on the matrix's columns, and the feature that each of those was.
struct PresentModel {
  LinearModel model;
  Indices features;

  static PresentModel of(const LinearModel& model, const Indices& absent, Index columns) {
    const Index count = columns + std::ssize(absent);
    for (const LinearPredictor& part : model.parts) {
      for (const Term& term : part.terms) {
        if (term.feature >= 0 && term.feature < count) continue;
        throw input_error(
            "the model uses column {}, and the matrix has {}. Give it the same genes.",
            term.feature, counted(columns, "column"));
      }
    }
    PresentModel present{held_at_means(model, absent), where(count, [&](Index j) {
                           return !std::ranges::binary_search(absent, j);
                         })};
    present.model.renumber(converted<Index>(places_among(present.features, count)));
    return present;
  }
};

// The model's columns that tell nothing about these samples.
Indices uninformative(const LinearModel& model, const ObservedMoments& moments, bool constant_too) {
  Indices columns = model.features();
  std::erase_if(columns, [&](Index j) {
    return !std::isnan(moments.mean[j]) && (!constant_too || moments.deviation[j] != 0);
  });
  return columns;
}

std::optional<double> shift_of(const LinearModel& model, const ObservedMoments& moments) {
  std::vector<double> shifts;
  for (const TrainedGene& gene : trained_genes(model)) {
    if (gene.deviation > 0)
      shifts.push_back(std::abs(moments.mean[gene.feature] - gene.mean) / gene.deviation);
  }
  return median_of(shifts);
}

TrainingProfile without_columns(TrainingProfile profile, const Indices& rising) {
  for (ReferenceGene& gene : profile.genes) {
    if (std::ranges::binary_search(rising, gene.column)) gene.column = ReferenceGene::absent;
  }
  return profile;
}

void report_filled(Transferred& result, const LinearModel& model, const Cohort& cohort,
                   const Transfer& transfer) {
  CohortFit& fit = result.fit;
  if (fit.filled.empty()) return;
  double total = 0;
  double lost = 0;
  const std::vector<TrainedGene> genes = trained_genes(model);
  for (const TrainedGene& gene : genes) {
    total += gene.influence;
    if (std::ranges::binary_search(fit.filled, gene.feature)) lost += gene.influence;
  }
  fit.lost_share = total > 0 ? lost / total : 0;
  const Index absent = std::ssize(transfer.absent);
  result.warnings.push_back(fmt::format(
      "gave {} of the model's {} the training mean ({} absent, {} constant or empty{}): {}. That "
      "loses {:.3g}% of its weight.{}",
      fit.filled.size(), counted(std::ssize(genes), "gene"), absent,
      std::ssize(fit.filled) - absent, transfer.batches.empty() ? "" : " in some batch",
      list_names(cohort.gene_names(fit.filled), 5), 100 * fit.lost_share,
      absent > 0 ? " A model fitted with ⟦shared-with⟧ gives better probabilities." : ""));
}

// Returns the columns that were held at their means.
Indices predict_rescaled(PredictionTable& table, const LinearModel& model, const Samples& samples,
                         const Covariates& covariates, const Indices& batch) {
  const Samples members = samples.subset(batch);
  const ObservedMoments moments = ObservedMoments::of(members);
  Indices held = uninformative(model, moments, /*constant_too=*/true);
  Covariates own;
  for (const std::vector<double>& values : covariates) own.push_back(pick(values, batch));
  const PredictionTable scores =
      predictions_with_typicality(rescaled(held_at_means(model, held), moments), members, own);
  for (Index i = 0; i < scores.samples(); ++i)
    std::ranges::copy(scores.of(i), table.of(batch[i]).begin());
  for (Index i = 0; i < std::ssize(scores.typicality); ++i)
    table.typicality[batch[i]] = scores.typicality[i];
  return held;
}

// This rank's samples in each batch.
std::vector<Indices> local_batches(const Transfer& transfer, const Samples& samples) {
  const Communicator& comm = samples.comm;
  if (comm.from_root(transfer.batches.empty())) return {sequence(samples.local_count())};
  std::vector<Indices> members(comm.from_root(transfer.batch_names.size()));
  Index position = 0;
  for (const int batch : comm.scatter(transfer.batches, samples.local_count()))
    members[batch].push_back(position++);
  return members;
}

void review_batch(const std::string& name, const Indices& members, const Cohort& cohort,
                  Names& warnings) {
  if (std::ssize(members) < least_to_rescale) {
    throw input_error(
        "⟦rescale⟧ needs at least {} samples to learn their scale, and {} has {}. Predict more "
        "samples together, or leave it out.",
        least_to_rescale, name, members.size());
  }
  if (cohort.outcome.kind != OutcomeKind::classes || cohort.outcome.labels.empty()) return;
  const std::vector<int> classes = distinct(pick(cohort.outcome.labels, members));
  if (classes.size() > 1 || classes[0] == unlabelled) return;
  warnings.push_back(fmt::format(
      "{} holds only the class '{}', so ⟦rescale⟧ takes that class's own signal for a shift and "
      "removes it. Rescale samples of all classes together.",
      name, cohort.outcome.classes[classes[0]]));
}

void review_rescaling(const Transfer& transfer, const LinearModel& model, const Cohort& cohort,
                      Names& warnings) {
  for (const LinearPredictor& part : model.parts) {
    if (std::ranges::any_of(
            part.terms, [](const Term& term) { return term.weight != 0 && term.std_weight == 0; }))
      throw input_error("⟦rescale⟧ needs a model that has its genes' training deviations.");
  }
  if (transfer.batches.empty()) {
    review_batch("the cohort", sequence(cohort.samples), cohort, warnings);
    return;
  }
  if (std::ssize(transfer.batches) != cohort.samples)
    throw input_error("⟦batch-column⟧ needs a value for every sample.");
  std::vector<Indices> members(transfer.batch_names.size());
  for (Index i = 0; i < cohort.samples; ++i) {
    require_within({0, std::ssize(members) - 1}, transfer.batches[i], "each batch");
    members[transfer.batches[i]].push_back(i);
  }
  for (std::size_t b = 0; b < members.size(); ++b)
    review_batch(fmt::format("batch '{}'", transfer.batch_names[b]), members[b], cohort, warnings);
}

}  // namespace

void review(const Transfer& transfer, const LinearModel& model, const Cohort& cohort, Names& notes,
            Names& warnings) {
  const Indices& absent = transfer.absent;
  if (!absent.empty() &&
      (absent != distinct(absent) || !std::ranges::includes(model.features(), absent)))
    throw input_error("the absent genes must be rising features of the model.");
  if (!absent.empty() && !transfer.fill_missing_genes && !transfer.may_lack_genes) {
    throw input_error("the cohort lacks {} of the model: {}. Add them, or ⟦missing-genes=mean⟧.",
                      counted(std::ssize(absent), "gene"), list_names(cohort.gene_names(absent)));
  }
  if (transfer.rescale != Rescale::cohort) {
    if (transfer.batches.empty()) return;
    throw input_error(
        "⟦batch-column⟧ says which samples are rescaled together. Add ⟦rescale=cohort⟧.");
  }
  review_rescaling(transfer, model, cohort, warnings);
  notes.push_back(fmt::format(
      "Each gene is rescaled to its training mean and deviation{}. A sample's score therefore "
      "depends on the others in its batch, whose mix of outcomes must be like that of training.",
      transfer.batches.empty()
          ? ""
          : fmt::format(", within each batch ({})", list_names(transfer.batch_names, 5))));
}

Transferred transferred(const Transfer& transfer, const LinearModel& model, const Cohort& cohort,
                        const Samples& samples) {
  const PresentModel present = PresentModel::of(model, transfer.absent, samples.matrix.columns());
  const Covariates covariates = cohort.training_set(samples, 0).covariates;
  const Index count = samples.comm.sum(samples.local_count());
  if (count == 0) return {{std::max(model.classes, 1), {}}};
  const ObservedMoments moments = ObservedMoments::of(samples);
  const bool rescales = transfer.rescale == Rescale::cohort;
  const bool fills = rescales || transfer.fill_missing_genes;
  const TrainingProfile profile = transfer.profile.is_measured
                                      ? transfer.profile
                                      : TrainingProfile::inferred_from(present.model);
  Indices held = uninformative(present.model, moments, fills && count >= least_to_rescale);
  Indices zeroed = zero_filled_columns(present.model, profile, moments, count);
  const Indices unmeasured = distinct(concatenated(held, zeroed));
  const auto is_filled = [&](Index j) { return fills && moments.deviation[j] == 0; };
  std::ranges::copy_if(zeroed, std::back_inserter(held), is_filled);
  std::erase_if(zeroed, is_filled);
  held = distinct(std::move(held));

  const LinearModel informed = held_at_means(present.model, held);
  Transferred result{
      .predictions = predictions_with_typicality(informed, samples, covariates),
      .fit = {shift_of(informed, moments)},
      .findings = compare_with_training(without_columns(profile, unmeasured), transfer.covariates,
                                        transfer.rescale, cohort, samples)};
  if (rescales) {
    for (const Indices& batch : local_batches(transfer, samples)) {
      const Indices more =
          predict_rescaled(result.predictions, informed, samples, covariates, batch);
      held = distinct(concatenated(std::move(held), more));
    }
  }
  result.fit.filled = sorted(concatenated(transfer.absent, pick(present.features, held)));
  samples.comm.on_root([&] {
    report_filled(result, model, cohort, transfer);
    if (!zeroed.empty())
      result.findings.push_back(
          zero_filled_finding(cohort.gene_names(pick(present.features, zeroed))));
  });
  return result;
}

}  // namespace cosift
