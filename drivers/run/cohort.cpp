#include "drivers/run/cohort.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "drivers/commands/options.h"
#include "drivers/run/input.h"
#include "engine/base/error.h"
#include "engine/base/folds.h"
#include "engine/matrix/fingerprint.h"

namespace cosift {
namespace {

void require_learnable(const Labels& labels, const std::string& column, const std::string& file,
                       Cohort::LabelUse use) {
  if (labels.classes.size() < 2) {
    throw input_error(
        "column '{}' of '{}' gives {}, and at least two are needed. Check --label and --classes.",
        column, file,
        labels.classes.empty() ? "no class"
                               : fmt::format("only one class, '{}'", labels.classes[0]));
  }
  const Indices sizes = labels.class_sizes();
  const Names lone =
      pick(labels.classes, where(std::ssize(sizes), [&](Index c) { return sizes[c] == 1; }));
  if (lone.size() > 2 && 2 * lone.size() > sizes.size()) {
    throw input_error(
        "column '{}' of '{}' has {} different values, most of them on only one sample ({}). It "
        "looks like an ID or a measurement: give --label a column of classes.",
        column, file, sizes.size(), list_names(lone, 3));
  }
  if (!lone.empty() && use == Cohort::LabelUse::learning) {
    throw input_error(
        "in column '{}' of '{}', only one sample has the class '{}'{}. A class needs at least "
        "two: choose the others with --classes.",
        column, file, lone[0],
        lone.size() > 1 ? fmt::format(" (likewise {})", list_names(std::span(lone).subspan(1)))
                        : "");
  }
}

Labels column_as_labels(const InputFile& file, const Indices& rows, const Arguments& arguments,
                        const std::string& option) {
  return arguments.has(option) ? Labels::from_values(complete_column(
                                     file, rows, arguments.text(option), "--" + option))
                               : Labels();
}

}  // namespace

Cohort::Cohort(const Context& context, LabelUse use) : file_(open_input(context)) {
  const auto& [comm, arguments, console] = context;
  comm.on_root([&] {
    tell(context.console, file_.source().notes);
    choose_samples(context, use);
    read_clinical(context.arguments);
    genes_ = GenePlan::of(file_, gene_options(context.arguments));
    tell(context.console, genes_.notes, genes_.warnings);
  });
  Loading& loading = genes_.loading = genes_.loading.from_root(comm);
  loading.allow_missing = arguments.text_or_empty("impute") == "mean";
  loading.transform = arguments.choice<Transform>("transform", transform_names);
  if (loading.transform == Transform::log_cpm)
    loading.counted = sequence(file_.source().features());
  genes_.namesakes = comm.from_root(genes_.namesakes);
  samples_ = comm.from_root(std::ssize(rows_));
  classes_.resize(comm.from_root(classes_.size()));
  positive_ = comm.from_root(positive_);
}

void Cohort::choose_samples(const Context& context, LabelUse use) {
  const Arguments& arguments = context.arguments;
  rows_ = sequence(file_.source().samples());
  if (const Names repeated = repeated_names(file_.sample_names()); !repeated.empty()) {
    context.console.warn(fmt::format(
        "'{}' repeats {}: {}. Samples of one patient belong in --group-column.", file_.path(),
        counted(std::ssize(repeated), "sample name"), list_names(repeated, 5)));
  }
  if (!arguments.has("label")) {
    if (arguments.has("classes") || arguments.has("positive"))
      throw input_error(
          "--classes and --positive need --label, the column that holds the classes.");
    clinical_.labels.assign(rows_.size(), Labels::none);
    return;
  }
  const Labels labels = chosen_labels(arguments, file_);
  require_learnable(labels, arguments.text("label"), file_.path(), use);
  classes_ = labels.classes;
  if (arguments.has("positive")) {
    positive_ = require_class(classes_, arguments.text("positive"), "--positive");
    if (classes_.size() > 2) {
      throw input_error(
          "--positive needs two classes, and there are {}. Choose two with --classes, or leave it "
          "out to model each class against the rest.",
          classes_.size());
    }
  }
  if (const Index unlabelled = std::ranges::count(labels.codes, Labels::none);
      unlabelled > 0 && !arguments.has("classes")) {
    context.console.warn(
        fmt::format("{} {} with no value in column '{}'.",
                    use == LabelUse::learning ? "left out" : "used but did not score",
                    counted(unlabelled, "sample"), arguments.text("label")));
  }
  if (use == LabelUse::learning || arguments.has("classes")) rows_ = labels.labelled();
  clinical_.labels = pick(labels.codes, rows_);
}

void Cohort::read_clinical(const Arguments& arguments) {
  clinical_.groups = column_as_labels(file_, rows_, arguments, "group-column").codes;
  const Labels folds = column_as_labels(file_, rows_, arguments, "fold-column");
  clinical_.folds = folds.codes;
  fold_names_ = folds.classes;
  const Names covariates = arguments.list("covariates");
  if (!covariates.empty() && find_name(covariates, arguments.text("label")))
    throw input_error("--covariates lists the label itself. Leave it out.");
  for (const std::string& name : arguments.list("categorical")) {
    if (!find_name(covariates, name))
      throw input_error(
          "--categorical names '{}', which is not among the --covariates. Add it there.", name);
  }
  covariates_ = covariate_terms(file_, rows_, covariates, arguments.list("categorical"));
  clinical_.covariates = covariate_values(file_, rows_, covariates_);
  if (!arguments.has("weight-column")) return;
  clinical_.weights =
      numeric_column(file_, rows_, arguments.text("weight-column"), "--weight-column");
  if (const auto least = std::ranges::min_element(clinical_.weights); *least < 0) {
    throw input_error(
        "--weight-column gives sample '{}' the weight {}. Weights cannot be negative: correct it.",
        sample_name(least - clinical_.weights.begin()), *least);
  }
  for (const Indices& members : members_of(clinical_.labels)) {
    if (std::ranges::max(pick(clinical_.weights, members)) > 0) continue;
    throw input_error(
        "--weight-column gives all of class '{}' the weight 0. Leave the class out with --classes.",
        classes_[clinical_.labels[members[0]]]);
  }
}

TrainingSet Cohort::read(const Context& context, const Teams& teams) {
  const Arguments& arguments = context.arguments;
  const Index count = teams.team.share_of(samples_).size();
  const auto mine = [&](auto& values) {
    teams.share(values);
    return teams.team.scatter(values, count);
  };
  const Progress shown = context.console.begin("reading");
  const Progress progress([&](double share) {
    if (is_asked_to_stop()) throw stop_error();
    shown.report(share);
  });
  TrainingSet data{load(teams.world, teams.team, file_, mine(rows_), genes_.loading, progress),
                   mine(clinical_.labels), static_cast<int>(classes_.size()), positive_};
  clinical_.covariates.resize(context.comm.from_root(clinical_.covariates.size()));
  for (std::vector<double>& column : clinical_.covariates) data.covariates.push_back(mine(column));
  if (arguments.has("weight-column")) data.weights = mine(clinical_.weights);
  if (arguments.has("group-column")) data.groups = mine(clinical_.groups);
  teams.share(clinical_.folds);
  data.seed = options::seed_of(arguments);
  say_what_was_read(context);
  if (genes_.loading.transform == Transform::none && looks_like_counts(data.samples)) {
    context.console.warn(
        "the values look like raw counts. Add --transform log-cpm, unless they are already "
        "normalised.");
  }
  return data;
}

void Cohort::say_what_was_read(const Context& context) const {
  if (!context.comm.is_root()) return;
  Console& console = context.console;
  console.note(fmt::format("Read {} and {} from {} ({}).", counted(samples_, "sample"),
                           counted(std::ssize(genes_.distinct_columns()), "gene"), file_.path(),
                           file_.format()));
  if (classes_.empty()) return;
  console.note(fmt::format(
      "Classes: {}.{}", describe_classes(labels()),
      classes_.size() == 2 ? fmt::format(" The positive class is {}.", classes_[positive_]) : ""));
  Names terms;
  for (const CovariateTerm& term : covariates_) terms.push_back(term.name());
  if (!terms.empty()) console.note(fmt::format("Covariates: {}.", list_names(terms)));
}

std::uint64_t Cohort::fingerprint() const {
  std::uint64_t print = 0;
  for (const Names* names : {&file_.sample_names(), &genes_.names, &classes_, &fold_names_})
    print = cosift::fingerprint(*names, print);
  const auto add = [&](const auto& values) {
    print = cosift::fingerprint(std::as_bytes(std::span(values)), print);
  };
  for (const auto* codes : {&clinical_.labels, &clinical_.groups, &clinical_.folds}) add(*codes);
  add(clinical_.weights);
  std::ranges::for_each(clinical_.covariates, add);
  return print;
}

void Cohort::warn_of_small_classes(Console& console, Index least,
                                   std::string_view consequence) const {
  const Indices sizes = labels().class_sizes();
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] >= least) continue;
    console.warn(
        fmt::format("class '{}' has only {} samples: {}.", classes_[c], sizes[c], consequence));
  }
}

}  // namespace cosift
