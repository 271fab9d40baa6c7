#include "drivers/run/cohort.h"

#include <algorithm>

#include "engine/base/error.h"

namespace cosift {
namespace {

void require_learnable(const Labels& labels, const std::string& column, const std::string& file) {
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
  if (!lone.empty()) {
    throw input_error(
        "in column '{}' of '{}', only one sample has the class '{}'{}. A class needs at least "
        "two: choose the others with --classes.",
        column, file, lone[0],
        lone.size() > 1 ? fmt::format(" (likewise {})", list_names(std::span(lone).subspan(1)))
                        : "");
  }
}

void require_distinct_features(const InputFile& file) {
  const Names repeated = repeated_names(file.feature_names());
  if (repeated.empty()) return;
  throw input_error(
      "'{}' repeats {} ({}), so a model could not find its genes by name. Make the names unique.",
      file.path(), counted(std::ssize(repeated), "gene name"), list_names(repeated, 5));
}

}  // namespace

Labels chosen_labels(const Arguments& arguments, const InputFile& file) {
  Labels labels =
      Labels::from_values(read_column(file.source(), arguments.text("label"), file.path()));
  if (!arguments.has("classes")) return labels;
  return labels.restricted_to(arguments.list("classes"), "--classes");
}

std::string describe_classes(const Labels& labels) {
  const Indices sizes = labels.class_sizes();
  Names parts;
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    parts.push_back(fmt::format("{} ({})", labels.classes[c], sizes[c]));
  }
  return list_names(parts, 20);
}

Cohort::Cohort(const Context& context) : file_(context.comm, context.arguments.text("DATA")) {
  const Communicator& comm = context.comm;
  comm.on_root([&] { choose_samples(context); });
  rows_ = comm.from_root(rows_);
  labels_.codes = comm.from_root(labels_.codes);
  labels_.classes.resize(comm.from_root(labels_.classes.size()));
  positive_ = comm.from_root(positive_);
}

void Cohort::choose_samples(const Context& context) {
  const Arguments& arguments = context.arguments;
  labels_ = chosen_labels(arguments, file_);
  require_learnable(labels_, arguments.text("label"), file_.path());
  require_distinct_features(file_);
  if (arguments.has("positive")) {
    positive_ = require_class(labels_.classes, arguments.text("positive"), "--positive");
    if (labels_.classes.size() > 2) {
      throw input_error(
          "--positive needs two classes, and there are {}. Choose two with --classes, "
          "or leave it out to model each class against the rest.",
          labels_.classes.size());
    }
  }
  rows_ = labels_.labelled();
  const Index left_out = std::ssize(labels_.codes) - samples();
  if (left_out > 0 && !arguments.has("classes")) {
    context.console.warn(fmt::format("left out {} with no value in column '{}'.",
                                     counted(left_out, "sample"), arguments.text("label")));
  }
  labels_.codes = pick(labels_.codes, rows_);
}

TrainingSet Cohort::read(const Context& context) const {
  Samples mine = file_.read(rows_, sequence(features()), context.console.begin("reading"));
  const auto classes = static_cast<int>(labels_.classes.size());
  context.console.say(fmt::format("Read {} and {} from {} on {}.", counted(samples(), "sample"),
                                  counted(features(), "gene"), file_.path(),
                                  counted(context.comm.size(), "rank")));
  context.console.say(fmt::format(
      "Classes: {}. {}", describe_classes(labels_),
      classes == 2 ? fmt::format("The positive class is {}.", labels_.classes[positive_])
                   : "Each is modelled against the rest."));
  return {std::move(mine), pick(labels_.codes, sequence(context.comm.share_of(samples()))), classes,
          positive_};
}

void Cohort::warn_of_small_classes(Console& console, Index least,
                                   std::string_view consequence) const {
  const Indices sizes = labels_.class_sizes();
  for (std::size_t c = 0; c < sizes.size(); ++c) {
    if (sizes[c] >= least) continue;
    console.warn(fmt::format("class '{}' has only {} samples: {}.", labels_.classes[c], sizes[c],
                             consequence));
  }
}

}  // namespace cosift
