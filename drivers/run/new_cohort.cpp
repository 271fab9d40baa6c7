#include "drivers/run/new_cohort.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "drivers/run/input_warnings.h"
#include "engine/checks/gap_codes.h"
#include "engine/checks/unmeasured.h"
#include "engine/cohort/panel_totals.h"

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
    : stored_(stored),
      real_numbers_(options.data.input.missing.real_numbers()),
      file_(open_samples(
          job,
          with_levels(
              options.data,
              concatenated(stored.classes, concatenated(stored.sites.levels, stored.sites.studies)),
              stored.covariates),
          options.subset)),
      cohort_{.genes = std::ssize(stored.features),
              .outcome = {stored.model.outcome(), stored.classes, stored.model.parts[0].target},
              .sample_name = [this](Index i) { return file_.sample_names()[rows_[i]]; },
              .gene_name = [&stored](Index j) { return stored.features[j]; }},
      transfer_{.rescale = options.rescale, .fill_missing_genes = options.fill_missing_genes} {
  job.comm.on_root([&] {
    const ModelPlan plan = stored.plan_for(file_, options.genes, options.fill_missing_genes);
    transfer_.absent = plan.absent;
    transfer_.may_lack_genes = true;
    transfer_.profile = plan.profile;
    for (const CovariateTerm& term : stored.covariates) {
      if (term.role < CovariateTerm::Role::study) transfer_.covariates.push_back(term.name());
    }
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
    stored.sites.describe(cohort_, file_, rows_, stored.covariates);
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
  if (!job.comm.is_root()) transfer_.profile = stored.profile;
  transfer_.profile.genes = job.comm.from_root(transfer_.profile.genes);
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

// A cell may lack all of a panel's genes, so the rest of its row is read too.
Indices NewCohort::empty_rows(const RowMatrix& raw, const Indices& rows) const {
  const Source& source = file_.source();
  const bool zeros_fail = scales_samples(loading_.transform) ||
                          are_zeros_a_failure(transfer_.profile, source.features());
  const auto is_empty = [&](const RowMatrix& matrix, Index i) {
    if (!is_blank_row(matrix, i)) return false;
    Index gaps = 0;
    matrix.for_each_stored(
        i, [&](Index /*column*/, double value) { gaps += Index{std::isnan(value)}; });
    return zeros_fail || gaps == matrix.columns();
  };
  const Indices suspects = where(raw.rows(), [&](Index i) { return is_empty(raw, i); });
  Indices empty;
  for (const Range block : row_blocks(source, {0, std::ssize(suspects)}, raw.scratch().get())) {
    const Indices some = pick(suspects, sequence(block));
    const RowMatrix whole = source.read(pick(rows, some), sequence(source.features()));
    for (Index k = 0; k < whole.rows(); ++k) {
      if (is_empty(whole, k)) empty.push_back(some[k]);
    }
  }
  return empty;
}

// Loading would refuse these values, though no prediction rests on them: those of an empty sample,
// and those of the genes that only the checks read.
RowMatrix NewCohort::without_harmless_gaps(RowMatrix raw, const Indices& empty) const {
  const Index model_columns = cohort_.genes - std::ssize(transfer_.absent);
  const Indices others =
      where(raw.columns(), [&](Index j) { return loading_.targets[j] >= model_columns; });
  const double least = loading_.transform == Transform::none ? -largest_value : 0;
  const auto is_refused = [&](double value) {
    return std::isnan(value) ? !loading_.allow_missing : value < least || value >= largest_value;
  };
  std::vector<double> values(others.size());
  for (Index i = 0; i < raw.rows(); ++i) {
    const bool is_empty = std::ranges::binary_search(empty, i);
    if (!others.empty()) raw.read(i, others, values.data());
    if (!is_empty && std::ranges::none_of(values, is_refused)) continue;
    if (raw.is_borrowed()) raw = raw.packed(sequence(raw.rows()), sequence(raw.columns()));
    raw.for_each_stored(i, [&](Index j, auto& value) {
      if (is_empty || (loading_.targets[j] >= model_columns && is_refused(value))) value = 0;
    });
  }
  return raw;
}

void NewCohort::check_logarithms(const Job& job, const RowMatrix& raw) const {
  if (loading_.transform == Transform::none || stored_.had_small_values) return;
  const bool are_logged = look_like_logarithms(job.comm, file_.source(), raw);
  job.comm.on_root([&] {
    if (!are_logged) return;
    // A file with only a panel's genes may have none that is high.
    const bool is_sure =
        scales_samples(loading_.transform) || 2 * file_.source().features() >= stored_.columns;
    job.console.report({wrong_kind_of_values(
        is_sure ? transfer_.rescale : Rescale::none,
        fmt::format("the values of '{}' look like logarithms already, being small and with "
                    "fractions, and the model's transform {} takes their logarithm again",
                    file_.path(), name_of(loading_.transform)))});
  });
}

void NewCohort::blank_codes(const Job& job, RowMatrix& raw) const {
  // A few samples may not show by themselves what stands for a gap.
  std::vector<double> codes = stored_.gap_codes;
  std::erase_if(codes, [&](double code) { return std::ranges::count(real_numbers_, code) > 0; });
  if (!codes.empty()) {
    job.comm.agree([&] { raw = with_blanks(raw, codes); });
    job.console.note(
        fmt::format("As in training, {} in the matrix means missing.", fmt::join(codes, " or ")));
  }
  if (matrix_gap_codes(job.comm, raw).empty()) return;
  // No prediction rests on the genes that only the checks read.
  const Index model_columns = cohort_.genes - std::ssize(transfer_.absent);
  const Indices columns =
      where(raw.columns(), [&](Index j) { return loading_.targets[j] < model_columns; });
  RowMatrix used;
  job.comm.agree([&] {
    used = raw.changed(
        1, [&](const RowMatrix& some) { return some.packed(sequence(some.rows()), columns); });
  });
  const Findings findings = blank_gap_codes(job.comm, used, real_numbers_, loading_.allow_missing);
  job.console.report(findings);
  if (!findings.empty()) job.comm.agree([&] { raw = with_blanks(raw, gap_codes_in(findings)); });
}

NewSamples NewCohort::read(const Job& job, const std::shared_ptr<Scratch>& scratch) const {
  const Communicator& comm = job.comm;
  const Indices rows = comm.scatter(rows_, comm.share_of(cohort_.samples).size());
  Loading loading = loading_;
  RowMatrix raw = read_raw(comm, file_, rows, loading, job.console.begin("reading"), scratch);
  blank_codes(job, raw);
  Indices empty;
  comm.agree([&] {
    empty = empty_rows(raw, rows);
    raw = without_harmless_gaps(std::move(raw), empty);
  });
  check_logarithms(job, raw);
  Samples samples = load(comm, comm, file_, rows, loading, std::move(raw));
  // Loading sums the features of one name, and a panel's total has their mean.
  if (stored_.has_panel_totals && loading.average)
    samples = by_panel_totals(samples, samples.features, loading.target_total);
  return {samples, empty};
}

ReadOptions NewCohort::hints_of(const StoredModel& stored, const std::string& batch_column) {
  Names columns = concatenated(stored.needed_columns(), {batch_column, stored.sites.study_column});
  std::erase(columns, "");
  return {.sample_columns = columns,
          .known_features = concatenated(concatenated(stored.features, stored.counted),
                                         each(stored.sources, &FeatureSource::id))};
}

}  // namespace cosift
