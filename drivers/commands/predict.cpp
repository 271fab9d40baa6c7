#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "drivers/commands/options.h"
#include "drivers/results/predictions.h"
#include "drivers/run/input.h"
#include "drivers/run/record.h"
#include "engine/base/error.h"
#include "engine/matrix/fingerprint.h"
#include "io/input/gene_lists.h"
#include "io/model_file.h"

namespace cosift {
namespace {

std::string model_path(const std::string& given) {
  std::error_code ignored;
  return std::filesystem::is_directory(given, ignored)
             ? (std::filesystem::path(given) / "model.h5").string()
             : given;
}

struct Truth {
  Indices rows;   // The samples to predict.
  Names names;    // Their labels as the file has them.
  Labels labels;  // Their classes among the model's; none where that is not known.
};

Truth read_truth(const Context& context, const InputFile& file, const Names& model_classes) {
  Truth truth{sequence(file.source().samples()), {}, {model_classes, {}}};
  if (!context.arguments.has("label")) return truth;
  const Labels found = chosen_labels(context.arguments, file);
  if (context.arguments.has("classes")) truth.rows = found.labelled();
  std::vector<int> model_code;
  Names foreign;
  for (const std::string& name : found.classes) {
    model_code.push_back(find_class(model_classes, name).value_or(Labels::none));
    if (model_code.back() == Labels::none) foreign.push_back(name);
  }
  if (foreign.size() == found.classes.size()) {
    throw input_error(
        "column '{}' of '{}' has the classes {}, and the model has {}. Rename them to "
        "match, or leave --label out.",
        context.arguments.text("label"), file.path(), list_names(found.classes),
        list_names(model_classes));
  }
  for (const int code : pick(found.codes, truth.rows)) {
    truth.names.push_back(code == Labels::none ? "" : found.classes[code]);
    truth.labels.codes.push_back(code == Labels::none ? code : model_code[code]);
  }
  if (const Index unscored = std::ranges::count(truth.labels.codes, Labels::none); unscored > 0) {
    context.console.warn(fmt::format(
        "predicted but did not score {} with no label or with a class that the model lacks{}.",
        counted(unscored, "sample"), foreign.empty() ? "" : " (" + list_names(foreign) + ")"));
  }
  return truth;
}

void record_result(const Context& context, RunRecord& record, const StoredModel& stored,
                   const Truth& truth, const ClassTable& table) {
  const int positive = stored.model.parts[0].target;
  const Indices known = truth.labels.labelled();
  const Labels labels{stored.classes, pick(truth.labels.codes, known)};
  ClassTable scored{table.classes, {}};
  for (const Index i : known) scored.append(table.of(i));
  Scores scores = classification_scores(scored, labels.codes, positive);
  scores.metrics["selected"] = real(stored.features.size());
  const Json params = Json::parse(stored.params, nullptr, /*allow_exceptions=*/false);
  Json& result = record.add_result(stored.method, params.is_object() ? params : Json::object(),
                                   true, scores.metrics);
  Labels predicted{stored.classes, {}};
  for (Index i = 0; i < table.samples(); ++i) predicted.codes.push_back(table.best(i));
  std::string sentence = fmt::format(
      "Predicted {}: {}.{}", counted(table.samples(), "sample"), describe_classes(predicted),
      table.classes == 2 ? " The positive class is " + stored.classes[positive] + "." : "");
  if (!known.empty()) {
    record_scores(record, result, scores, confusion_matrix(scored, labels.codes), scored, labels,
                  positive);
    context.console.say(metrics_table({{stored.method, scores.metrics}}));
    sentence += fmt::format(" The model had {}.", describe_scores(result));
  }
  record.conclude(sentence);
}

void write_predictions(RunRecord& record, const StagedFile& staged, const InputFile& file,
                       const Truth& truth, const ClassTable& table) {
  constexpr Index most_in_report = 1000;
  const Names& classes = truth.labels.classes;
  const bool labelled = !truth.names.empty();
  TsvWriter out(staged, prediction_header(classes, labelled ? Names{"label"} : Names{}));
  for (Index i = 0; i < table.samples(); ++i) {
    const std::string& sample = file.sample_names()[truth.rows[i]];
    add_prediction(out, sample, classes, table, i);
    if (labelled) out.add(truth.names[i]);
    out.end_row();
    if (table.samples() > most_in_report) continue;
    record.table("predictions", {"sample", "predicted", "probability", "label"})
        .add(sample, classes[table.best(i)], std::exp(table.of(i)[table.best(i)]),
             labelled ? truth.names[i] : "");
  }
  out.finish();
}

// What the model needs helps to tell a table's layout.
ReadOptions hints_of(const StoredModel& stored) {
  return {
      .sample_columns = distinct(each(stored.covariates, &CovariateTerm::column)),
      .known_features = concatenated(stored.features, each(stored.sources, &FeatureSource::id))};
}

void run(const Context& context) {
  const Communicator& comm = context.comm;
  const Arguments& arguments = context.arguments;
  if (arguments.has("classes") && !arguments.has("label"))
    throw input_error("--classes needs --label, the column that holds them.");
  const std::string model_file = model_path(arguments.text("MODEL"));
  RunRecord record(context, concatenated(input_files(arguments), {model_file}));
  StoredModel stored;
  comm.agree([&] { stored = read_model(model_file); });
  if (arguments.has("duplicates")) stored.duplicates = gene_options(arguments).duplicates;
  if (arguments.has("impute"))
    stored.impute = arguments.choice<int>("impute", {"none", "mean"}) == 1;
  const InputFile file = open_input(context, hints_of(stored));
  GenePlan plan;
  Truth truth;
  Covariates covariates(stored.covariates.size());
  comm.on_root([&] {
    plan = stored.plan_for(
        file, arguments.has("feature-map")
                  ? mapped_names(file.feature_names(), arguments.text("feature-map"), file.path())
                  : Names());
    truth = read_truth(context, file, stored.classes);
    covariates = covariate_values(file, truth.rows, stored.covariates);
    tell(context.console, file.source().notes, plan.warnings);
    context.console.note(fmt::format(
        "Read {} and the model's {} from {} ({}).", counted(std::ssize(truth.rows), "sample"),
        counted(std::ssize(stored.features), "gene"), file.path(), file.format()));
  });
  const Index count = comm.share_of(comm.from_root(std::ssize(truth.rows))).size();
  for (std::vector<double>& column : covariates) column = comm.scatter(column, count);
  const Samples samples = load(comm, comm, file, comm.scatter(truth.rows, count),
                               plan.loading.from_root(comm), context.console.begin("reading"));
  record.begin_work(fingerprint(samples));

  ClassTable table = log_probabilities(stored.model, samples, covariates);
  table.values = comm.gather(std::span(table.values));
  record.finish([&](ResultFolder& folder) {
    record.describe_data(table.samples(), file.source().features(), truth.labels,
                         stored.model.parts[0].target);
    record_result(context, record, stored, truth, table);
    write_predictions(record, folder.file("predictions.tsv"), file, truth, table);
  });
}

}  // namespace

Command predict_command() {
  return {
      {"predict",
       {"MODEL", "DATA"},
       options::join({{{"label", "COLUMN", "Score the predictions against this annotation"},
                       options::classes(),
                       options::feature_map(),
                       {"duplicates", "mean|sum",
                        "How genes that share a name are collapsed (default: as in training)"},
                       {"impute", "mean",
                        "Fill missing values with the training means (default: as in training)"}},
                      options::input(),
                      options::result_folder(),
                      options::general()})},
      "Apply a fitted model to new samples",
      "MODEL is the DIR of 'cosift fit', or its model.h5. Genes are matched by name. Writes\n"
      "predictions.tsv, summary.json and report.html.",
      {"cosift predict model new.h5ad -o predictions",
       "cosift predict model/model.h5 validation.h5ad --label diagnosis -o validation"},
      run};
}

}  // namespace cosift
