#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "drivers/commands/options.h"
#include "drivers/run/record.h"
#include "drivers/run/tables.h"
#include "engine/base/error.h"
#include "io/model_file.h"

namespace cosift {
namespace {

std::string model_path(const std::string& given) {
  std::error_code ignored;
  return std::filesystem::is_directory(given, ignored)
             ? (std::filesystem::path(given) / "model.h5").string()
             : given;
}

// The file's column for each of the model's features.
Indices match_features(const Names& wanted, const InputFile& file) {
  constexpr Index repeated = -1;
  std::unordered_map<std::string_view, Index> column_of;
  for (Index j = 0; j < std::ssize(file.feature_names()); ++j) {
    const auto [entry, is_new] = column_of.emplace(file.feature_names()[j], j);
    if (!is_new) entry->second = repeated;
  }
  Indices columns;
  Names absent;
  for (const std::string& name : wanted) {
    const auto found = column_of.find(name);
    if (found == column_of.end()) {
      absent.push_back(name);
    } else if (found->second == repeated) {
      throw input_error("'{}' has more than one gene named '{}', which the model uses. Keep one.",
                        file.path(), name);
    } else {
      columns.push_back(found->second);
    }
  }
  if (!absent.empty()) {
    throw input_error(
        "'{}' lacks {} of the model's {}: {}. Genes are matched by name: add them, or "
        "fit on the genes that both files have.",
        file.path(), absent.size(), counted(std::ssize(wanted), "gene"), list_names(absent, 100));
  }
  return columns;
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

Metrics score(const ClassTable& table, const Labels& labels) {
  const Indices known = labels.labelled();
  ClassTable scored{table.classes, {}};
  for (const Index i : known)
    scored.values.insert(scored.values.end(), table.of(i).begin(), table.of(i).end());
  return classification_metrics(scored, pick(labels.codes, known));
}

void write_predictions(const StagedFile& staged, const InputFile& file, const Truth& truth,
                       const ClassTable& table) {
  const Names& classes = truth.labels.classes;
  const bool labelled = !truth.names.empty();
  TsvWriter out(staged, prediction_header(classes, labelled ? Names{"label"} : Names{}));
  for (Index i = 0; i < table.samples(); ++i) {
    add_prediction(out, file.sample_names()[truth.rows[i]], classes, table, i);
    if (labelled) out.add(truth.names[i]);
    out.end_row();
  }
  out.finish();
}

void run(const Context& context) {
  const auto& [comm, arguments, console] = context;
  if (arguments.has("classes") && !arguments.has("label")) {
    throw input_error("--classes needs --label, the column that holds them.");
  }
  const std::string model_file = model_path(arguments.text("MODEL"));
  RunRecord record(context, {model_file, arguments.text("DATA")});
  StoredModel stored;
  comm.agree([&] { stored = read_model(model_file); });
  const InputFile file(comm, arguments.text("DATA"));
  Indices matched;
  Truth truth;
  comm.on_root([&] {
    matched = match_features(stored.features, file);
    truth = read_truth(context, file, stored.classes);
  });
  matched = comm.from_root(matched);

  // Only the model's genes are read, in the file's order.
  Indices columns = matched;
  std::ranges::sort(columns);
  for (LogOdds& part : stored.model.parts) {
    for (Term& term : part.terms) {
      term.feature = std::ranges::lower_bound(columns, matched[term.feature]) - columns.begin();
    }
  }
  const Samples samples = file.read(comm.from_root(truth.rows), columns, console.begin("reading"));
  record.end_reading();

  ClassTable table = log_probabilities(stored.model, samples);
  table.values = comm.gather(std::span(table.values));

  record.finish([&](ResultFolder& folder) {
    const auto positive = stored.classes.size() == 2
                              ? std::optional(stored.classes[stored.model.parts[0].target])
                              : std::nullopt;
    record.describe_data(table.samples(), file.source().features(), truth.labels, positive);
    Metrics metrics = score(table, truth.labels);
    metrics["selected"] = static_cast<double>(stored.features.size());
    const Json params = Json::parse(stored.params, nullptr, /*allow_exceptions=*/false);
    record.add_result(stored.method, params.is_object() ? params : Json::object(), true, metrics);
    write_predictions(folder.file("predictions.tsv"), file, truth, table);

    Labels predicted{stored.classes, {}};
    for (Index i = 0; i < table.samples(); ++i) predicted.codes.push_back(table.best(i));
    context.console.say(fmt::format("Predicted {} of {}: {}.{}", counted(table.samples(), "sample"),
                                    file.path(), describe_classes(predicted),
                                    positive ? " The positive class is " + *positive + "." : ""));
    if (!truth.names.empty()) context.console.say(metrics_table({{stored.method, metrics}}));
  });
}

}  // namespace

Command predict_command() {
  return {{"predict",
           {"MODEL", "DATA"},
           options::join({{{"label", "COLUMN", "Score the predictions against this annotation"},
                           options::classes()},
                          options::result_folder(),
                          options::general()})},
          "Apply a fitted model to new samples",
          "MODEL is the DIR of 'cosift fit', or its model.h5. Genes are matched by name. Writes\n"
          "predictions.tsv and summary.json.",
          {"cosift predict model new.h5ad -o predictions",
           "cosift predict model/model.h5 validation.h5ad --label diagnosis -o validation"},
          run};
}

}  // namespace cosift
