#include "drivers/commands/methods_paragraph.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "drivers/commands/citations.h"
#include "drivers/commands/study_options.h"
#include "drivers/run/input.h"
#include "io/output/text_file.h"

namespace cosift {
namespace {

// Adds a sentence for each option that is given, with its value in place of the braces.
void describe(Names& sentences, const Arguments& arguments,
              std::initializer_list<std::pair<const char*, const char*>> templates) {
  for (const auto& [option, text] : templates) {
    if (!arguments.has(option) || arguments.text(option) == "none") continue;
    sentences.push_back(fmt::format(fmt::runtime(text), fmt::join(arguments.all(option), " and ")));
  }
}

std::string file_name(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename().string();
}

std::string describe_outcome(const Cohort& cohort) {
  if (cohort.outcome.known().empty()) return "";
  if (cohort.outcome.kind == OutcomeKind::classes)
    return fmt::format(" of {} classes, {},", cohort.outcome.classes.size(),
                       describe_classes({cohort.outcome.classes, cohort.outcome.labels}));
  return fmt::format(" ({} {})",
                     cohort.outcome.kind == OutcomeKind::survival ? "survival:" : "a response",
                     describe_values(cohort.outcome));
}

void describe_preparation(Names& sentences, const Arguments& arguments, const Record& record) {
  describe(sentences, arguments,
           {{"where", "Only samples with {} were used."},
            {"complete-cases", "Samples that lacked a covariate were left out."},
            {"genes-where", "Only genes annotated with {} were used."}});
  if (arguments.text_or_empty("pseudobulk") != "none")
    describe(sentences, arguments, {{"pseudobulk", "The cells' counts were summed by {}."}});
  for (const auto& [option, text] : {std::pair("feature-map", "Genes were renamed by {}."),
                                     {"features", "Only the genes listed in {} were used."},
                                     {"shared-with", "Only the genes shared with {} were used."}}) {
    if (arguments.has(option))
      sentences.push_back(fmt::format(fmt::runtime(text), file_name(arguments.text(option))));
  }
  if (record.transform != Transform::none && arguments.has("transform"))
    sentences.push_back(fmt::format("Values were transformed to {}.",
                                    formula_of(record.transform, record.target_total)));
  describe(sentences, arguments, {{"duplicates", "Genes of one name were collapsed ({})."}});
  if (arguments.syntax().command != "predict")
    describe(sentences, arguments,
             {{"impute", "Missing values were given the training samples' mean."}});
  if (arguments.has("min-samples") || arguments.has("min-value")) {
    sentences.push_back(
        fmt::format("Genes were kept if they exceeded {}{} in at least {} of the training samples.",
                    arguments.has("min-value") ? arguments.text("min-value") : "0",
                    arguments.has("min-value") && scales_samples(record.transform)
                        ? " " + scaled_unit(record.target_total)
                        : "",
                    arguments.has("min-samples") ? arguments.text("min-samples") : "1"));
  }
  describe(sentences, arguments,
           {{"top-variance",
             "Up to {} genes were kept, those that varied most in the training samples."},
            {"rescale",
             "Each gene was rescaled to its training mean and standard deviation, by those of the "
             "new samples."},
            {"batch-column", "This was done within each {}."}});
}

std::string describe_method(const std::string& name, const Fields& params) {
  Names values;
  const bool has_no_path = parse_number(params.text("lambda")).has_value();
  for (const auto& [param, value] : params.items) {
    if (has_no_path && (param.starts_with("path_") || param == "inner_folds")) continue;
    values.push_back(param + "=" + params.text(param));
  }
  return fmt::format("{} ({}{}{})", phrase_for(name), name, values.empty() ? "" : ": ",
                     fmt::join(values, ", "));
}

void describe_methods(Names& sentences, const Arguments& arguments, const Summary& summary) {
  if (summary.command == "predict") {
    const ResultEntry& entry = summary.results.at(0);
    sentences.push_back(fmt::format("The model had been fitted by {}.",
                                    describe_method(entry.method, entry.params)));
    return;
  }
  Names methods;
  bool ranks = false;
  bool caps = false;
  for (const Setting& setting : chosen_settings(arguments)) {
    const Method& method = *setting.method;
    methods.push_back(describe_method(method.name, Fields::of(setting.params)));
    const bool is_panel = std::holds_alternative<PanelFitter>(method.run);
    caps = caps || is_panel;
    ranks = ranks || (method.uses_top() && !is_panel);
  }
  sentences.push_back(fmt::format("Genes were chosen by {}.", fmt::join(methods, "; and by ")));
  const bool sweeps_top = std::ranges::any_of(arguments.all("grid"), [](const std::string& axis) {
    return split(split(axis, '=')[0], '.').back() == "top";
  });
  if (caps && arguments.is_given("top") && !sweeps_top)
    sentences.push_back(
        fmt::format("A panel of at most {} genes was chosen to imitate the whole model.",
                    arguments.text("top")));
  if (arguments.has("include"))
    sentences.push_back(fmt::format("Some genes were required in advance ({}).",
                                    file_name(arguments.text("include"))));
  describe(sentences, arguments,
           {{"exclude", "Genes whose names matched '{}' could not be chosen."}});
  if (arguments.text_or_empty("totals") == "panel")
    sentences.emplace_back(
        "The final model was fitted on counts normalised by the total of the chosen genes.");
  if (!ranks) return;
  sentences.push_back(fmt::format(
      "{} of a ranking were kept{}.",
      sweeps_top ? "The best genes"
                 : fmt::format("Up to {} best genes", arguments.is_given("top")
                                                          ? arguments.text("top")
                                                          : std::to_string(default_top)),
      summary.command == "select" || (summary.command == "sweep" && !summary.nested)
          ? ""
          : ", and fitted by ridge regression"));
}

std::string describe_choice(const ThresholdRule& rule) {
  using Kind = ThresholdRule::Kind;
  return fmt::format(
      "The threshold was chosen by an inner {}-fold cross-validation of the training samples, {}.",
      recipe_folds,
      rule.kind == Kind::youden
          ? "to maximise Youden's index [Youden 1950]"
          : fmt::format("for a {} of at least {}",
                        rule.kind == Kind::sensitivity ? "sensitivity" : "specificity",
                        rule.level));
}

void describe_model(Names& sentences, const Arguments& arguments, const Record& record) {
  if (record.described->outcome.kind == OutcomeKind::survival)
    sentences.emplace_back("The model was Cox's [Cox 1972], with Breslow's ties [Breslow 1974].");
  describe(sentences, arguments,
           {{"covariates", "It was adjusted for the covariates {}."},
            {"offset", "The linear predictor had the offset {}."},
            {"strata",
             "Each level of {} had its own baseline hazard, and only samples of one level were "
             "compared."},
            {"study-column", "Genes were standardised within each {}, which had its own baseline."},
            {"penalty-factor", "Genes had their own penalty factors."},
            {"weight-column", "Samples were weighted by {}."},
            {"calibrate",
             "Probabilities were calibrated on inner folds by Platt's method [Platt 1999]."},
            {"balance", "Predictions assume equally common classes."}});
  if (arguments.has("threshold")) {
    const ThresholdRule rule = ThresholdRule::parse(arguments.text("threshold"));
    if (rule.is_learned()) sentences.push_back(describe_choice(rule));
  }
  sentences = concatenated(sentences, record.choices);
  if (arguments.text_or_empty("unassigned") == "atypical") {
    sentences.push_back(fmt::format(
        "Samples whose cosine with the training mean of their likeliest class, on the classes' "
        "leading genes, was below {} times that class's median were left unassigned, and out of "
        "the figures of the calls.",
        least_typicality));
    return;
  }
  describe(sentences, arguments,
           {{"unassigned",
             "Samples with no class probability of {} or more were left unassigned, and out of the "
             "figures of the calls."}});
}

// Zero unless some have several samples. They may have been found in the data, with no option.
Index repeated_groups(const Cohort& cohort) {
  const Index groups = std::ssize(distinct(cohort.outcome.groups));
  return groups < std::ssize(cohort.outcome.groups) ? groups : 0;
}

std::string group_name(const Arguments& arguments) {
  return arguments.has("group-column") ? arguments.text("group-column") : "individual";
}

void describe_folds(Names& sentences, const Arguments& arguments, const Cohort& cohort) {
  const FoldSpec folds = folds_of(arguments);
  sentences.push_back(fmt::format(
      "Performance was estimated by {}{}, with all steps learned anew in each training fold.",
      arguments.has("fold-column")
          ? "cross-validation over the folds of " + arguments.text("fold-column")
      : arguments.text("folds") == "study" ? "leaving out each study in turn"
      : folds.leave_one_out                ? "leave-one-out cross-validation"
                                           : fmt::format("{}-fold cross-validation", folds.count),
      folds.repeats > 1 ? fmt::format(", repeated {} times", folds.repeats) : ""));
  if (repeated_groups(cohort) > 0)
    sentences.push_back(fmt::format(
        "Samples of one {} stayed in one fold, and counted as one unit.", group_name(arguments)));
  describe(sentences, arguments,
           {{"inner-folds",
             "Each training fold chose its setting by its own {}-fold cross-validation."}});
  if (arguments.text_or_empty("permutations") != "0")
    describe(
        sentences, arguments,
        {{"permutations",
          cohort.covariates.empty()
              ? "The p-value is from {} permutations of the outcome."
              : "The p-value of the gain over the covariates alone is from {} permutations of the "
                "outcome among samples for which the covariates predict about the same."}});
}

std::string describe_intervals(OutcomeKind outcome) {
  if (outcome == OutcomeKind::survival)
    return "Discrimination is Harrell's C [Harrell 1982], with a 95% interval.";
  if (outcome == OutcomeKind::continuous) return "R² and the other figures have 95% intervals.";
  return "The AUC has a 95% score interval [Newcombe 2006] from DeLong's variance [DeLong 1988], "
         "and the shares have Wilson's [Wilson 1927].";
}

void describe_reliability(Names& sentences, const ResultEntry& main, OutcomeKind outcome) {
  if (main.metrics.contains("calibration_slope"))
    sentences.emplace_back("The calibration slope is that of the outcome on the linear predictor.");
  if (outcome == OutcomeKind::survival && std::ranges::any_of(main.metrics, [](const auto& metric) {
        return metric.first.starts_with("brier");
      }))
    sentences.emplace_back(
        "At each horizon, observed survival is Kaplan and Meier's, and the Brier score [Graf 1999] "
        "and the AUC [Blanche 2013] are weighted by the inverse probability of censoring.");
  if (main.details.contains("proportional_hazards_p"))
    sentences.emplace_back("Proportional hazards were checked by a score test [Grambsch 1994].");
  if (main.details.contains("pooled"))
    sentences.emplace_back(
        "The studies' figures were pooled with random effects [DerSimonian 1986].");
}

std::string describe_samples(const Record& record) {
  const Cohort& cohort = *record.described;
  const Summary& summary = record.summary;
  const std::string samples = counted(cohort.samples, "sample") + describe_outcome(cohort);
  if (summary.command != "predict")
    return fmt::format("We analysed {} in {} with cosift {}.", counted(record.genes_read, "gene"),
                       samples, summary.version);
  const Index trained = summary.details.value("training_samples", Index{0});
  return fmt::format("We applied a model of {}{} to {} with cosift {}.",
                     counted(cohort.genes, "gene"),
                     trained > 0 ? fmt::format(", fitted on {},", counted(trained, "sample")) : "",
                     samples, summary.version);
}

std::string describe_tests(const Cohort& cohort, bool is_adjusted) {
  const Names alone{cohort.outcome.classes.size() > 2
                        ? "one-way analysis of variance, and for each class "
                          "against the rest by Welch's t [Welch 1947]"
                        : "Welch's t [Welch 1947]",
                    "Cox's score test", "the t of Pearson's correlation"};
  const Names adjusted{"the logistic score test", "the same test", "the t of their coefficient"};
  const auto kind = static_cast<int>(cohort.outcome.kind);
  return fmt::format(
      "Single genes were tested by {}{}. A p-value below 0.05 was raised to that of the score's "
      "saddlepoint approximation where that was larger, before false discovery rates were computed "
      "[Benjamini 1995].",
      alone[kind], is_adjusted ? ", and beside the covariates by " + adjusted[kind] : "");
}

}  // namespace

void write_methods(Record& record, const Arguments& arguments) {
  if (record.described == nullptr) return;
  const Cohort& cohort = *record.described;
  const Summary& summary = record.summary;
  Names sentences{describe_samples(record)};
  describe_preparation(sentences, arguments, record);
  describe_methods(sentences, arguments, summary);
  describe(sentences, arguments, {{"grid", "These values were tried in their place: {}."}});
  if (summary.details.contains("best")) {
    const ResultEntry& best = summary.results.at(summary.details["best"].get<std::size_t>());
    sentences.push_back(
        fmt::format("The best setting was {}.", describe_method(best.method, best.params)));
  }
  describe_model(sentences, arguments, record);
  if (summary.command == "cv" || summary.nested) describe_folds(sentences, arguments, cohort);
  const ResultEntry& main = summary.nested ? *summary.nested : summary.results.at(0);
  if (main.details.contains("intervals") &&
      main.metrics.contains(metrics_for(cohort.outcome.kind)[0]))
    sentences.push_back(describe_intervals(cohort.outcome.kind));
  describe_reliability(sentences, main, cohort.outcome.kind);
  if (summary.command == "fit")
    sentences.push_back(describe_tests(cohort, arguments.has("covariates")));
  if (summary.command == "fit" && repeated_groups(cohort) > 0)
    sentences.push_back(
        fmt::format("Each {} counted once in these tests; where the outcome varied mostly within "
                    "them, the test was the t of their own differences.",
                    group_name(arguments)));
  describe(sentences, arguments,
           {{"panel-sizes",
             "Panels of the sizes {} were refitted by ridge regression in each fold, and a size "
             "was chosen by accuracy and stability on the same folds."},
            {"clusters", "Samples were put into {} clusters by k-means on the chosen genes."},
            {"seed", "The random seed was {}."}});

  const std::string paragraph = fmt::format("{}", fmt::join(sentences, " "));
  const Names references = references_in(paragraph);
  record.summary.details.update({{"methods", paragraph}, {"references", references}});
  for (const std::string& text : concatenated({paragraph}, references))
    record.table("methods_text", {"text"}).add(text);
  write_text(record.folder.file("methods.txt"),
             fmt::format("{}\n\n{}\n", paragraph, fmt::join(references, "\n")));
}

}  // namespace cosift
