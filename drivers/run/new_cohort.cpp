#include "drivers/run/new_cohort.h"

#include <algorithm>

#include "io/input/gene_lists.h"

namespace cosift {

namespace {

void require_own_outcome(const NewCohortOptions& options, Outcome of_model) {
  const Outcome given = options.outcome.outcome();
  if (given == of_model || (given == Outcome::classes && options.labels.column.empty())) return;
  throw input_error("the model predicts {}, or give no outcome.",
                    of_model == Outcome::classes    ? "classes. Score it with --label"
                    : of_model == Outcome::survival ? "survival. Score it with --time and --event"
                                                    : "a number. Score it with --response");
}

}  // namespace

NewCohort::NewCohort(const Job& job, const NewCohortOptions& options, const StoredModel& stored)
    : file_(open_input(job, with_levels(options.data, stored.classes, stored.covariates))),
      cohort_{.genes = std::ssize(stored.features),
              .classes = stored.classes,
              .positive = stored.model.parts[0].target,
              .outcome = stored.model.outcome(),
              .sample_name = [this](Index i) { return file_.sample_names()[rows_[i]]; }} {
  job.comm.on_root([&] {
    const GenePlan plan = stored.plan_for(
        file_, options.feature_map.empty()
                   ? Names()
                   : mapped_names(file_.feature_names(), options.feature_map, file_.path()));
    loading_ = plan.loading;
    rows_ = sequence(file_.source().samples());
    require_own_outcome(options, cohort_.outcome);
    if (!options.labels.column.empty()) read_labels(job.console, options.labels);
    if (options.outcome.outcome() != Outcome::classes) {
      const SampleOutcomes outcomes =
          read_outcomes(file_, options.outcome, "predicted but did not score");
      job.console.tell(outcomes.notes, outcomes.warnings);
      adopt_outcomes(cohort_, outcomes, rows_, options.outcome);
    }
    job.console.tell(respelled_levels(file_, rows_, stored.covariates), {});
    cohort_.covariates = covariate_values(file_, rows_, stored.covariates);
    job.console.tell(file_.source().notes, plan.warnings);
    job.console.note(fmt::format("Read {} and the model's {} from {} ({}).",
                                 counted(std::ssize(rows_), "sample"),
                                 counted(cohort_.genes, "gene"), file_.path(), file_.format()));
  });
  cohort_.samples = job.comm.from_root(std::ssize(rows_));
  loading_ = loading_.from_root(job.comm);
}

void NewCohort::read_labels(Console& console, const LabelOptions& options) {
  const Labels found = chosen_labels(options, file_);
  if (!options.classes.empty()) rows_ = found.labelled();
  std::vector<int> model_code;
  Names foreign;
  for (const std::string& name : found.classes) {
    model_code.push_back(find_class(cohort_.classes, name).value_or(Labels::none));
    if (model_code.back() == Labels::none) foreign.push_back(name);
  }
  if (foreign.size() == found.classes.size()) {
    throw input_error(
        "column '{}' of '{}' has the classes {}, and the model has {}. Rename them to "
        "match, or leave --label out.",
        options.column, file_.path(), list_names(found.classes), list_names(cohort_.classes));
  }
  for (const int code : pick(found.codes, rows_)) {
    given_labels_.push_back(code == Labels::none ? "" : found.classes[code]);
    cohort_.labels.push_back(code == Labels::none ? code : model_code[code]);
  }
  if (const Index unscored = std::ranges::count(cohort_.labels, Labels::none); unscored > 0) {
    console.warn(fmt::format(
        "predicted but did not score {} with no label or with a class that the model lacks{}.",
        counted(unscored, "sample"), foreign.empty() ? "" : " (" + list_names(foreign) + ")"));
  }
}

Samples NewCohort::read(const Job& job) const {
  const Communicator& comm = job.comm;
  return load(comm, comm, file_, comm.scatter(rows_, comm.share_of(cohort_.samples).size()),
              loading_, job.console.begin("reading"));
}

ReadOptions NewCohort::hints_of(const StoredModel& stored) {
  return {
      .sample_columns = distinct(each(stored.covariates, &CovariateTerm::column)),
      .known_features = concatenated(stored.features, each(stored.sources, &FeatureSource::id))};
}

}  // namespace cosift
