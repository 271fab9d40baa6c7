#include "engine/library/cosift.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine/base/wording.h"
#include "engine/library/arguments.h"
#include "engine/library/checked_rows.h"
#include "engine/study/cv.h"
#include "engine/study/fit.h"
#include "engine/study/predict.h"
#include "engine/study/select.h"

namespace cosift {

inline namespace v1 {
namespace {

std::string in_library_words(std::string_view message) {
  static const Vocabulary vocabulary{{{"parameter", "the parameter"},
                                      {"method", "the method"},
                                      {"own_folds", "the folds"},
                                      {"select", "a ranking"},
                                      {"cv", "cross_validate"},
                                      {"independent", "Checks::independent"},
                                      {"horizon", "horizons"}}};
  return replace_markers(message, [](const std::string& name, std::string_view value) {
    if (name == "measured") return std::string("Checks::measured");
    if (name == "rescale")
      return std::string(value == "none" ? "Checks{false}" : "them rescaled gene by gene");
    return vocabulary.respell(value.empty() ? marker(name) : fmt::format("⟦{}={}⟧", name, value));
  });
}

// Error is not exported, so callers get the standard's types.
template <class Result, class Work>
Result on_all_ranks(MPI_Comm comm, Work work) {
  Result result;
  try {
    Communicator::duplicate(MPI_Comm_c2f(comm)).watch([&](const Communicator& ranks) {
      result = work(ranks);
    });
  } catch (const Error& error) {
    const std::string message = in_library_words(error.what());
    if (error.kind() == Error::Kind::input) throw std::invalid_argument(message);
    throw std::runtime_error(message);
  }
  return result;
}

// A study's result is on the root. Each of the following gives a part of one to all ranks.

Names texts_from_root(const Communicator& comm, Names texts) {
  texts.resize(comm.from_root(texts.size()));
  for (std::string& text : texts) text = comm.from_root(text);
  return texts;
}

Names warnings_from_root(const Communicator& comm, Names warnings) {
  std::ranges::transform(warnings, warnings.begin(), in_library_words);
  return texts_from_root(comm, warnings);
}

// With their messages before the warnings.
template <class Result>
Result with_findings(Result result, const Communicator& comm, const Findings& findings) {
  Names texts;
  for (const auto& [kind, subject, action, message] : findings)
    texts.insert(texts.end(), {name_of(kind), subject, name_of(action), in_library_words(message)});
  texts = texts_from_root(comm, texts);
  for (std::size_t k = 0; k < texts.size(); k += 4)
    result.findings.push_back({texts[k], texts[k + 1], texts[k + 2], texts[k + 3]});
  result.warnings = concatenated(each(result.findings, &DataFinding::message), result.warnings);
  return result;
}

Model model_from_root(const Communicator& comm, FitResult result) {
  Model model;
  model.converged = comm.from_root(result.fit.converged);
  model.kind = static_cast<Model::Kind>(comm.from_root(result.fit.model.link));
  model.event_times = comm.from_root(result.fit.model.baseline.times);
  model.cumulative_hazard = comm.from_root(result.fit.model.baseline.cumulative);
  const std::vector<double> sizes = result.fit.column("ladder", "size");
  const std::vector<double> losses = result.fit.column("ladder", "loss");
  for (std::size_t k = 0; k < sizes.size(); ++k)
    model.curve.push_back({std::lround(sizes[k]), losses[k]});
  model.suggested_size = std::lround(result.fit.figures["suggested_size"]);
  for (const auto [gene, low, high] : comm.from_root(result.fit.model.limits))
    model.limits.push_back({gene, low, high});
  model.curve = comm.from_root(model.curve);
  model.suggested_size = comm.from_root(model.suggested_size);
  model.warnings = warnings_from_root(comm, result.warnings);
  std::vector<LinearPredictor>& parts = result.fit.model.parts;
  parts.resize(comm.from_root(parts.size()));
  for (const LinearPredictor& part : parts) {
    const std::vector<Term> terms = comm.from_root(part.terms);
    model.models.push_back({comm.from_root(part.target), comm.from_root(part.intercept),
                            each(terms, &Term::feature), each(terms, &Term::weight)});
  }
  return model;
}

std::shared_ptr<const void> profile_from_root(const Communicator& comm, TrainingProfile profile) {
  const auto share = [&](auto&... members) { ((members = comm.from_root(members)), ...); };
  share(profile.genes, profile.covariates, profile.is_measured, profile.has_fractions,
        profile.has_blank_samples, profile.by_all_genes, profile.by_strongest);
  return std::make_shared<const TrainingProfile>(std::move(profile));
}

Predictions own_predictions(const Samples& samples, const PredictionTable& predictions,
                            const PredictionTable& survival) {
  const bool has_classes = predictions.classes > 1;
  std::vector<double> all;
  for (Index i = 0; i < predictions.samples(); ++i) {
    for (const double value : predictions.of(i))
      all.push_back(has_classes ? std::exp(value) : value);
    all.insert(all.end(), survival.of(i).begin(), survival.of(i).end());
  }
  const int columns = samples.comm.from_root(predictions.classes + survival.classes);
  return {columns, samples.comm.scatter(all, samples.local_count() * columns)};
}

std::map<std::string, Estimate> estimates_from_root(const Communicator& comm,
                                                    const Assessment& assessment) {
  Names names;
  std::vector<Estimate> estimates;
  for (const auto& [name, value] : assessment.metrics) {
    const auto interval = assessment.intervals.find(name);
    names.push_back(name);
    estimates.push_back(interval == assessment.intervals.end()
                            ? Estimate{value, NAN, NAN}
                            : Estimate{value, interval->second.low, interval->second.high});
  }
  estimates = comm.from_root(estimates);
  std::map<std::string, Estimate> by_name;
  for (const std::string& name : texts_from_root(comm, names))
    by_name.emplace(name, estimates[by_name.size()]);
  return by_name;
}

CrossValidation validation_from_root(const CheckedRows& rows, CvResult result) {
  const Samples& samples = rows.samples;
  const Communicator& comm = samples.comm;
  Validation found = comm.is_root() ? std::move(result.methods[0].validation) : Validation();
  found.repeats.resize(1);
  const std::vector<FeatureUse> uses = comm.from_root(found.features);
  Predictions predictions =
      own_predictions(samples, found.repeats[0].predictions, found.repeats[0].survival);
  predictions.values = rows.for_all_rows<double>(predictions.values, predictions.columns, NAN);
  return {estimates_from_root(comm, found.assessment),
          rows.for_all_rows(comm.scatter(found.repeats[0].fold_of, samples.local_count()), 1, -1),
          predictions,
          each(uses, &FeatureUse::feature),
          each(uses, &FeatureUse::frequency),
          comm.from_root(found.converged),
          warnings_from_root(comm, result.warnings),
          {}};
}

}  // namespace

Model fit(MPI_Comm comm, const RowBlock& rows, const Outcomes& outcomes, const MethodChoice& method,
          const Checks& checks) {
  return on_all_ranks<Model>(comm, [&](const Communicator& ranks) {
    const Samples samples = samples_of(ranks, rows);
    Cohort cohort = cohort_of(samples, outcomes);
    const FitSpec spec{.setting = setting_of(ranks, method),
                       .recipe = recipe_of(method),
                       .seed = method.seed,
                       .describe_genes = false};
    const CheckedRows checked = CheckedRows::of(samples, cohort, checks);
    const FitResult result = run_fit(spec, Study::in_turn(cohort, checked.samples));
    Model model = model_from_root(ranks, result);
    model.columns = rows.columns;
    model.training =
        profile_from_root(ranks, TrainingProfile::of(result.fit.model, cohort, checked.samples));
    return with_findings(model, ranks, checked.findings);
  });
}

Predictions predict(MPI_Comm comm, const RowBlock& rows, const Model& model,
                    const std::vector<double>& horizons, const Checks& checks) {
  return on_all_ranks<Predictions>(comm, [&](const Communicator& ranks) {
    const Samples samples = samples_of(ranks, rows);
    if (rows.columns != model.columns)
      throw input_error("the model was fitted on {} columns, and these rows have {}.",
                        model.columns, rows.columns);
    PredictSpec spec{linear_model_of(ranks, model, horizons), horizons};
    if (ranks.min(checks.enabled && model.training ? 1 : 0) == 1) {
      require_no_gap_code(samples);
      spec.transfer.profile = *std::static_pointer_cast<const TrainingProfile>(model.training);
    } else {
      spec.transfer.rescale = Rescale::none;
    }
    Cohort cohort = cohort_of(samples);
    cohort.outcome.classes.resize(spec.model.classes);
    cohort.outcome.kind = spec.model.outcome();
    const PredictResult result = run_predict(spec, Study::in_turn(cohort, samples));
    Predictions predictions = own_predictions(samples, result.predictions, result.survival);
    predictions.warnings = warnings_from_root(ranks, result.warnings);
    return with_findings(predictions, ranks, result.findings);
  });
}

CrossValidation cross_validate(MPI_Comm comm, const RowBlock& rows, const Outcomes& outcomes,
                               const MethodChoice& method, const FoldChoice& folds,
                               const Checks& checks) {
  return on_all_ranks<CrossValidation>(comm, [&](const Communicator& ranks) {
    const Samples samples = samples_of(ranks, rows);
    Cohort cohort = cohort_of(samples, outcomes);
    cohort.outcome.groups = groups_of(samples, folds);
    const CvSpec spec{.settings = {setting_of(ranks, method)},
                      .recipe = recipe_of(method),
                      .folds = {.count = folds.folds, .repeats = folds.repeats},
                      .seed = method.seed};
    const CheckedRows checked = CheckedRows::of(samples, cohort, checks);
    return with_findings(
        validation_from_root(checked, run_cv(spec, Study::in_turn(cohort, checked.samples))), ranks,
        checked.findings);
  });
}

GeneRanking select_genes(MPI_Comm comm, const RowBlock& rows, const MethodChoice& method,
                         const Checks& checks) {
  return on_all_ranks<GeneRanking>(comm, [&](const Communicator& ranks) {
    const Samples samples = samples_of(ranks, rows);
    Cohort cohort = cohort_of(samples);
    const SelectSpec spec{.settings = {setting_of(ranks, method)},
                          .recipe = {.top = cohort.genes},
                          .seed = method.seed,
                          .describe_genes = false};
    const CheckedRows checked = CheckedRows::of(samples, cohort, checks);
    const SelectResult result = run_select(spec, Study::in_turn(cohort, checked.samples));
    const Ranking& ranking = result.methods[0].selection.ranking;
    return with_findings(GeneRanking{ranks.from_root(ranking.order),
                                     ranks.from_root(pick(ranking.scores, ranking.order)),
                                     ranks.from_root(ranking.converged),
                                     warnings_from_root(ranks, result.warnings),
                                     {}},
                         ranks, checked.findings);
  });
}

}  // namespace v1

}  // namespace cosift
