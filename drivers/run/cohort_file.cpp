#include "drivers/run/cohort_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "drivers/run/in_memory.h"
#include "drivers/run/input_warnings.h"
#include "drivers/run/learnable_classes.h"
#include "engine/base/error.h"
#include "engine/checks/cohort_checks.h"
#include "engine/checks/gap_codes.h"
#include "engine/checks/outcome_leaks.h"
#include "engine/matrix/fingerprint.h"
#include "io/cohort/panel_genes.h"
#include "io/cohort/sample_groupings.h"

namespace cosift {
namespace {

using LabelUse = CohortOptions::LabelUse;

Labels column_as_labels(const InputFile& file, const Indices& rows, const std::string& column,
                        std::string_view option) {
  return column.empty() ? Labels()
                        : Labels::from_values(complete_column(file, rows, column, option));
}

// A donor's column that is a covariate, or that sets the folds, still names individuals.
Names columns_in_use(const CohortOptions& options) {
  return {options.labels.column,    options.outcome.time, options.outcome.event,
          options.outcome.response, options.group_column, options.weight_column,
          options.offset_column};
}

// No annotation may enter the model twice, or be the outcome itself.
void check_roles(const CohortOptions& options) {
  const Names outcomes{options.labels.column, options.outcome.time, options.outcome.event,
                       options.outcome.response};
  if (find_name(options.covariates, options.labels.column))
    throw input_error("⟦covariates⟧ lists the label itself. Leave it out.");
  Names earlier;
  for (const auto& [option, columns] : {std::pair("covariates", options.covariates),
                                        {"offset", {options.offset_column}},
                                        {"strata", {options.strata_column}},
                                        {"study-column", {options.study_column}}}) {
    for (const std::string& name : columns) {
      if (name.empty()) continue;
      if (find_name(outcomes, name))
        throw input_error("⟦{}⟧ lists '{}', which is the outcome itself. Leave it out.", option,
                          name);
      if (find_name(earlier, name))
        throw input_error("⟦{}⟧ names '{}', which is in the model already. Give it one role.",
                          option, name);
    }
    earlier = concatenated(earlier, columns);
  }
}

bool is_narrowed_by_name(const GeneOptions& genes) {
  return !genes.feature_list.empty() || !genes.excluded.empty();
}

}  // namespace

CohortFile::CohortFile(const Job& job, const CohortOptions& options)
    : options_(options), file_(open_samples(job, options.data, options.subset)) {
  const Communicator& comm = job.comm;
  comm.on_root([&] {
    job.console.tell(file_.source().notes, {});
    choose_samples(job.console, options);
    read_clinical(options);
  });
  cohort_.samples = comm.from_root(std::ssize(rows_));
  cohort_.outcome.classes.resize(comm.from_root(cohort_.outcome.classes.size()));
  cohort_.sample_name = [this](Index i) { return file_.sample_names()[rows_[i]]; };
  cohort_.gene_name = [this](Index j) { return genes_.names[j]; };
  options_.genes.listed = list_in_memory(job.memory, "features");
  options_.genes.shared = list_in_memory(job.memory, "shared-with");
  options_.genes.penalised = list_in_memory(job.memory, "penalty-factor");
  options_.genes.penalties = list_in_memory(job.memory, "penalty-factor-values");
  plan_genes(job);
}

void CohortFile::plan_genes(const Job& job) {
  const Communicator& comm = job.comm;
  comm.on_root([&] {
    genes_ = GenePlan::of(file_, options_.genes);
    if (!options_.genes.included.empty()) find_included(genes_, file_, options_.genes);
    if (!options_.genes.penalty_file.empty() || options_.genes.penalised != nullptr)
      find_penalties(genes_, file_, options_.genes);
    job.console.tell(genes_.notes, genes_.warnings);
    cohort_.genes = std::ssize(genes_.distinct_columns());
  });
  Loading& loading = genes_.loading = genes_.loading.from_root(comm);
  loading.allow_missing = options_.allow_missing;
  loading.transform = options_.transform;
  genes_.comparable = comm.from_root(genes_.comparable);
  if (scales_samples(loading.transform)) loading.counted = genes_.comparable;
  genes_.first_duplicate = comm.from_root(genes_.first_duplicate);
  genes_.included = comm.from_root(genes_.included);
  genes_.penalty_factors = comm.from_root(genes_.penalty_factors);
  // A list's genes are not all that is judged. An array that is lent is copied only for a
  // transform, which the memory plan must know.
  if (is_narrowed_by_name(options_.genes) || file_.source().matrix.is_lent) settle_transform(job);
}

void CohortFile::choose_samples(Console& console, const CohortOptions& options) {
  rows_ = sequence(file_.source().samples());
  if (const Names repeated = repeated_names(file_.sample_names()); !repeated.empty()) {
    console.warn(fmt::format(
        "'{}' repeats {}: {}. Samples of one patient belong in ⟦group-column⟧.", file_.path(),
        counted(std::ssize(repeated), "sample name"), list_names(repeated, 5)));
  }
  const std::string& column = options.labels.column;
  const bool is_restricted = !options.labels.classes.empty();
  if (column.empty()) {
    if (is_restricted || !options.positive.empty())
      throw input_error(
          "⟦classes⟧ and ⟦positive⟧ need ⟦label⟧, the column that holds the classes.");
    cohort_.outcome.labels.assign(rows_.size(), unlabelled);
    if (options.outcome.kind() != OutcomeKind::classes) choose_by_outcome(console, options.outcome);
    return;
  }
  const bool learns = options.use == LabelUse::learning;
  const Labels given = chosen_labels(options.labels, file_);
  require_learnable(given, column, file_.path());
  const Labels labels = learns ? classes_to_learn(console, given, column, file_.path()) : given;
  cohort_.outcome.classes = labels.classes;
  if (!options.positive.empty()) {
    cohort_.outcome.positive = require_class(labels.classes, options.positive, "⟦positive⟧");
    if (labels.classes.size() > 2) {
      throw input_error(
          "⟦positive⟧ needs two classes, and there are {}. Choose two with ⟦classes⟧, or leave it "
          "out to model each class against the rest.",
          labels.classes.size());
    }
  }
  if (options.positive.empty())
    check_positive(console, cohort_.outcome.classes, cohort_.outcome.positive);
  if (const Index count = std::ranges::count(given.codes, unlabelled);
      count > 0 && !is_restricted) {
    console.warn(fmt::format("{} {} with no value in column '{}'.",
                             learns ? "left out" : "used but did not score",
                             counted(count, "sample"), column));
  }
  if (learns || is_restricted) rows_ = labels.labelled();
  cohort_.outcome.labels = pick(labels.codes, rows_);
}

void CohortFile::choose_by_outcome(Console& console, const OutcomeColumns& columns) {
  const SampleOutcomes outcomes = read_outcomes(file_, columns);
  console.tell(outcomes.notes, outcomes.warnings);
  require_learnable(outcomes, columns, file_.path());
  rows_ = outcomes.outcome.known();
  adopt_outcomes(cohort_, outcomes, rows_, columns);
}

void CohortFile::read_clinical(const CohortOptions& options) {
  cohort_.outcome.groups =
      column_as_labels(file_, rows_, options.group_column, "⟦group-column⟧").codes;
  const Labels folds = column_as_labels(file_, rows_, options.fold_column, "⟦fold-column⟧");
  cohort_.folds = folds.codes;
  cohort_.fold_names = folds.classes;
  check_roles(options);
  for (const std::string& name : options.categorical) {
    if (!find_name(options.covariates, name))
      throw input_error(
          "⟦categorical⟧ names '{}', which is not among the ⟦covariates⟧. Add it there.", name);
  }
  covariates_ = covariate_terms(file_, rows_, options.covariates, options.categorical);
  sites_ = Sites::of(file_, rows_, options.strata_column, options.study_column);
  covariates_ = concatenated(covariates_, sites_.terms(cohort_.outcome.kind));
  if (!options.offset_column.empty())
    covariates_.push_back({options.offset_column, "", CovariateTerm::Role::offset});
  sites_.describe(cohort_, file_, rows_, covariates_);
  if (!options.weight_column.empty())
    cohort_.outcome.weights =
        numeric_column(file_, rows_, options.weight_column, "⟦weight-column⟧");
}

Indices CohortFile::rows_of_rank(const Communicator& team) const {
  const std::optional<Range>& own = file_.source().own_samples;
  if (!own) return team.scatter(rows_, team.share_of(cohort_.samples).size());
  Indices rows = team.from_root(rows_);
  std::erase_if(rows, [&](Index i) { return i < own->begin || i >= own->end; });
  return rows;
}

// A panel gets the transform of the file that it was chosen from, however few its genes.
void CohortFile::settle_transform(const Job& job) {
  if (genes_.loading.transform != Transform::automatic) return;
  const Indices& genes =
      is_narrowed_by_name(options_.genes) ? genes_.comparable : genes_.loading.sources;
  const Indices mine = rows_of_rank(job.comm);
  const Indices rows = pick(mine, surveyed_rows(job.comm, std::ssize(mine), std::ssize(genes)));
  RowMatrix some = read_raw(job.comm, file_, rows, {.sources = genes});
  if (options_.checks)
    blank_gap_codes(job.comm, some, options_.data.input.missing.real_numbers(), true);
  choose_transform(job, ValueSurvey::of(job.comm, some, sequence(some.rows())));
}

void CohortFile::choose_transform(const Job& job, const ValueSurvey& values) {
  Loading& loading = genes_.loading;
  job.comm.on_root([&] {
    const auto& choice = transform_choice_.emplace(TransformChoice::of(values, file_.path()));
    loading.transform = choice.transform;
    if (!choice.warning.empty()) job.console.warn(choice.warning);
  });
  loading.transform = job.comm.from_root(loading.transform);
  if (scales_samples(loading.transform)) loading.counted = genes_.comparable;
}

// The outcome must be gone before the transform, whose choice and whose totals it would enter.
RowMatrix CohortFile::read_checked(const Job& job, const Communicator& team, const Indices& rows,
                                   const Progress& progress) {
  RowMatrix raw = read_raw(job.comm, file_, rows, genes_.loading, progress, scratch_);
  if (!options_.checks) return raw;
  OutcomeLeaks leaks;
  Indices& set_aside = options_.genes.set_aside;
  job.comm.together([&] {
    job.console.report(blank_gap_codes(team, raw, options_.data.input.missing.real_numbers(),
                                       options_.allow_missing));
    if (!team.from_root(job.comm.is_root() && set_aside.empty())) return;
    leaks = outcome_leaks(
        Samples::all_of(team, raw), cohort_.outcome,
        [&](Index k) { return file_.feature_names()[genes_.loading.sources[k]]; },
        options_.data.input.read.measured);
  });
  job.console.report(leaks.findings);
  if (job.comm.from_root(leaks.set_aside.empty())) return raw;
  set_aside = pick(genes_.loading.sources, leaks.set_aside);
  raw = {};
  plan_genes(job);
  return read_checked(job, team, rows, {});
}

Samples CohortFile::load_rows(const Job& job, const Communicator& team, const Indices& rows,
                              const Progress& progress) {
  RowMatrix raw = read_checked(job, team, rows, progress);
  Loading& loading = genes_.loading;
  if (loading.transform == Transform::automatic)
    choose_transform(job,
                     ValueSurvey::of(team, raw, surveyed_rows(team, raw.rows(), raw.columns())));
  if (scales_samples(loading.transform)) {
    // A cell type may have genes of its own, so this takes more samples than the transform does.
    constexpr Index times_as_many = 32;
    const Indices some =
        surveyed_rows(team, raw.rows(), std::ssize(loading.counted) / times_as_many + 1);
    genes_.count_shares =
        loading.counted == loading.sources
            ? count_shares_of(team, raw, some)
            : count_shares_of(
                  team, read_raw(job.comm, file_, pick(rows, some), {.sources = loading.counted}),
                  sequence(std::ssize(some)));
  }
  return load_with_warnings(
      job, team, file_, rows, loading, std::move(raw),
      "Give ⟦transform=none⟧, unless they are small values on a linear scale.");
}

Samples CohortFile::read(const Job& job, const Teams& teams, std::shared_ptr<Scratch> scratch) {
  scratch_ = std::move(scratch);
  if (teams.team.is_root()) rows_ = teams.peers.from_root(std::move(rows_));
  const Progress shown = job.console.begin("reading");
  const Progress progress([&](double share) {
    job.stop.check(Communicator::self());
    shown.report(share);
  });
  const auto load_shared = [&] {
    const Samples whole =
        load_rows(job, Communicator::self(), job.comm.is_root() ? rows_ : Indices(), progress);
    const RowMatrix matrix = job.comm.shared_from_root(whole.matrix);
    return Samples::all_of(teams.team, matrix.slice(teams.team.share_of(cohort_.samples)));
  };
  Samples samples = job.comm.shares_memory() && teams.count > 1
                        ? load_shared()
                        : load_rows(job, teams.team, rows_of_rank(teams.team), progress);
  if (job.comm.is_root()) say_what_was_read(job.console);
  if (options_.checks) samples = checked(job, teams, samples);
  if (teams.team.is_root()) cohort_.broadcast(teams.peers);
  return samples;
}

Samples CohortFile::checked(const Job& job, const Teams& teams, const Samples& samples) {
  const CheckSpec spec{options_.use == LabelUse::learning, options_.independent};
  std::vector<Grouping> groupings;
  job.comm.on_root([&] {
    if (spec.learns) groupings = sample_groupings(file_, rows_, columns_in_use(options_));
    std::erase_if(groupings, [&](const Grouping& grouping) {
      return grouping.role == Grouping::Role::batch &&
             find_name(
                 concatenated(options_.covariates, {options_.fold_column, options_.strata_column}),
                 grouping.subject);
    });
  });
  CheckedCohort found;
  job.comm.together([&] {
    if (teams.number == 0) found = check_cohort(cohort_, samples, spec, std::move(groupings));
  });
  job.console.report(found.findings);
  cohort_.samples = job.comm.from_root(cohort_.samples);
  return without_samples(samples, job.comm.from_root(found.left_out));
}

void CohortFile::say_what_was_read(Console& console) const {
  console.note(fmt::format("Read {} and {} from {} ({}).", counted(cohort_.samples, "sample"),
                           counted(cohort_.genes, "gene"), file_.path(), file_.format()));
  const Names& classes = cohort_.outcome.classes;
  if (cohort_.outcome.kind != OutcomeKind::classes) {
    console.note(fmt::format(
        "{}: {}.", cohort_.outcome.kind == OutcomeKind::survival ? "Survival" : "Response",
        describe_values(cohort_.outcome)));
  } else if (!classes.empty()) {
    console.note(fmt::format("Classes: {}.{}", describe_classes({classes, cohort_.outcome.labels}),
                             classes.size() == 2 ? fmt::format(" The positive class is {}.",
                                                               classes[cohort_.outcome.positive])
                                                 : ""));
  }
  Names terms;
  for (const CovariateTerm& term : covariates_) {
    if (term.role < CovariateTerm::Role::study) terms.push_back(term.name());
  }
  for (const auto& [title, names] :
       {std::pair("Covariates", terms), {"Strata", sites_.levels}, {"Studies", sites_.studies}}) {
    if (!names.empty()) console.note(fmt::format("{}: {}.", title, list_names(names)));
  }
  if (transform_choice_) console.note(transform_choice_->note());
  const Loading& loading = genes_.loading;
  if (loading.transform == Transform::log_norm)
    console.note(fmt::format("For these samples log-norm is {}.",
                             formula_of(loading.transform, loading.target_total)));
}

std::uint64_t CohortFile::fingerprint() const {
  std::uint64_t print = 0;
  for (const Names* names :
       {&file_.sample_names(), &genes_.names, &cohort_.outcome.classes, &cohort_.fold_names})
    print = cosift::fingerprint(*names, print);
  const auto add = [&](const auto& values) {
    print = cosift::fingerprint(std::as_bytes(std::span(values)), print);
  };
  const Outcome& outcome = cohort_.outcome;
  for (const std::vector<int>& codes : {outcome.sampling_strata(), outcome.groups, cohort_.folds})
    add(codes);
  add(outcome.weights);
  if (outcome.kind != OutcomeKind::classes) add(outcome.measurements());
  std::ranges::for_each(cohort_.covariates, add);
  if (!genes_.included.empty()) add(genes_.included);
  // Runs that have none of these keep the fingerprint that earlier releases gave them.
  if (!outcome.strata.empty()) add(outcome.strata);
  if (!outcome.studies.empty()) add(outcome.studies);
  if (!genes_.penalty_factors.empty()) add(genes_.penalty_factors);
  return print;
}

}  // namespace cosift
