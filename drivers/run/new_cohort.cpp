#include "drivers/run/new_cohort.h"

#include <algorithm>

#include "drivers/run/input_warnings.h"

namespace cosift {

namespace {

void require_own_outcome(const NewCohortOptions& options, OutcomeKind of_model) {
  const OutcomeKind given = options.outcome.kind();
  if (given == of_model || (given == OutcomeKind::classes && options.labels.column.empty())) return;
  throw input_error("the model predicts {}, or give no outcome.",
                    of_model == OutcomeKind::classes ? "classes. Score it with ⟦label⟧"
                    : of_model == OutcomeKind::survival
                        ? "survival. Score it with ⟦time⟧ and ⟦event⟧"
                        : "a number. Score it with ⟦response⟧");
}

}  // namespace

NewCohort::NewCohort(const Job& job, const NewCohortOptions& options, const StoredModel& stored)
    : file_(open_samples(job, with_levels(options.data, stored.classes, stored.covariates),
                         options.subset)),
      cohort_{.genes = std::ssize(stored.features),
              .outcome = {stored.model.outcome(), stored.classes, stored.model.parts[0].target},
              .sample_name = [this](Index i) { return file_.sample_names()[rows_[i]]; },
              .gene_name = [&stored](Index j) { return stored.features[j]; }},
      transfer_{.rescale = options.rescale, .fill_missing_genes = options.fill_missing_genes} {
  job.comm.on_root([&] {
    const GenePlan plan = stored.plan_for(file_, options.genes, options.fill_missing_genes);
    transfer_.absent = plan.absent;
    loading_ = plan.loading;
    rows_ = sequence(file_.source().samples());
    require_own_outcome(options, cohort_.outcome.kind);
    if (!options.labels.column.empty()) read_labels(job.console, options.labels);
    if (options.outcome.kind() != OutcomeKind::classes) {
      const SampleOutcomes outcomes =
          read_outcomes(file_, options.outcome, "predicted but did not score");
      job.console.tell(outcomes.notes, outcomes.warnings);
      adopt_outcomes(cohort_, outcomes, rows_, options.outcome);
    }
    job.console.tell(respelled_levels(file_, rows_, stored.covariates), {});
    cohort_.covariates = covariate_values(file_, rows_, stored.covariates);
    if (!options.batch_column.empty()) {
      const Labels batches = Labels::from_values(
          complete_column(file_, rows_, options.batch_column, "⟦batch-column⟧"));
      transfer_.batches = batches.codes;
      transfer_.batch_names = batches.classes;
    }
    job.console.tell(concatenated(file_.source().notes, plan.notes), plan.warnings);
    job.console.note(fmt::format(
        "Read {} and {}the model's {} from {} ({}).", counted(std::ssize(rows_), "sample"),
        plan.absent.empty() ? "" : fmt::format("{} of ", plan.names.size()),
        counted(cohort_.genes, "gene"), file_.path(), file_.format()));
  });
  cohort_.samples = job.comm.from_root(std::ssize(rows_));
  loading_ = loading_.from_root(job.comm);
  transfer_.absent = job.comm.from_root(transfer_.absent);
}

void NewCohort::read_labels(Console& console, const LabelOptions& options) {
  const Labels found = chosen_labels(options, file_);
  if (!options.classes.empty()) rows_ = found.labelled();
  std::vector<int> model_code;
  Names foreign;
  for (const std::string& name : found.classes) {
    model_code.push_back(find_class(cohort_.outcome.classes, name).value_or(Labels::none));
    if (model_code.back() == Labels::none) foreign.push_back(name);
  }
  if (foreign.size() == found.classes.size()) {
    throw input_error(
        "column '{}' of '{}' has the classes {}, and the model has {}. Rename them to "
        "match, or leave ⟦label⟧ out.",
        options.column, file_.path(), list_names(found.classes),
        list_names(cohort_.outcome.classes));
  }
  for (const int code : pick(found.codes, rows_)) {
    given_labels_.push_back(code == Labels::none ? "" : found.classes[code]);
    cohort_.outcome.labels.push_back(code == Labels::none ? code : model_code[code]);
  }
  if (const Index unscored = std::ranges::count(cohort_.outcome.labels, Labels::none);
      unscored > 0) {
    console.warn(fmt::format(
        "predicted but did not score {} with no label or with a class that the model lacks{}.",
        counted(unscored, "sample"), foreign.empty() ? "" : " (" + list_names(foreign) + ")"));
  }
}

Samples NewCohort::read(const Job& job) const {
  const Communicator& comm = job.comm;
  const Indices rows = comm.scatter(rows_, comm.share_of(cohort_.samples).size());
  Loading loading = loading_;
  return load_with_warnings(job, comm, file_, rows, loading,
                            read_raw(comm, file_, rows, loading, job.console.begin("reading")),
                            "The model applies it: give the same kind of values as in training.");
}

ReadOptions NewCohort::hints_of(const StoredModel& stored, const std::string& batch_column) {
  Names columns = distinct(each(stored.covariates, &CovariateTerm::column));
  if (!batch_column.empty()) columns.push_back(batch_column);
  return {.sample_columns = columns,
          .known_features = concatenated(concatenated(stored.features, stored.counted),
                                         each(stored.sources, &FeatureSource::id))};
}

}  // namespace cosift
