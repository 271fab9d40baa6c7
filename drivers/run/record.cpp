#include "drivers/run/record.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <utility>

#include "drivers/report/report.h"
#include "drivers/run/blas.h"
#include "drivers/run/memory.h"
#include "engine/matrix/kernels.h"
#include "io/output/anndata_writer.h"
#include "io/output/text_file.h"
#include "io/version.h"

namespace cosift {

namespace {

// The options that change a result. Files count by their content, which the fingerprint covers.
std::map<std::string, std::string> settings_of(const Arguments& arguments,
                                               const std::string& params) {
  const Names indifferent{"output", "force", "resume",  "teams",    "quiet",
                          "config", "param", "samples", "features", "feature-map"};
  std::map<std::string, std::string> settings{{"the command", arguments.syntax().command},
                                              {"--param", params}};
  for (const OptionSpec& option : arguments.syntax().options) {
    if (!arguments.has(option.name) || arguments.text(option.name) == option.default_text ||
        std::ranges::count(indifferent, option.name) > 0)
      continue;
    settings["--" + option.name] = option.use == OptionSpec::Use::repeatable
                                       ? list_names(arguments.all(option.name), 1000)
                                       : arguments.text(option.name);
  }
  // As they will come back from summary.json.
  return Json::parse(json_text(settings));
}

}  // namespace

RunRecord::RunRecord(const Context& context, const Names& inputs, const std::string& params)
    : context_(context),
      checkpoints_(context.arguments.text("output")),
      key_{settings_of(context.arguments, params)},
      summary_(std::make_unique<Json>(Json{{"format_version", summary_format_version},
                                           {"version", version()},
                                           {"command", context.arguments.syntax().command},
                                           {"options", options_json(context.arguments)},
                                           {"samples", nullptr},
                                           {"features", nullptr},
                                           {"ranks", context.comm.size()},
                                           {"classes", Json::object()},
                                           {"positive", nullptr},
                                           {"results", Json::array()}})) {
  context.comm.on_root([&] { claim(inputs); });
}

// A run that saved nothing leaves nothing.
RunRecord::~RunRecord() {
  if (folder_ && has_begun_ && !checkpoints_.hold_work()) checkpoints_.remove();
}

void RunRecord::claim(const Names& inputs) {
  const Arguments& arguments = context_.arguments;
  const std::string& name = arguments.text("output");
  if (arguments.has("force") && arguments.has("resume"))
    throw input_error("--force starts afresh and --resume goes on. Give one of them.");
  folder_ = std::make_unique<ResultFolder>(name, inputs);
  const Names& results = folder_->earlier_results();
  if (arguments.has("force") || (results.empty() && !checkpoints_.exist())) return;
  if (!arguments.has("resume")) {
    if (checkpoints_.exist())
      throw input_error(
          "'{}' holds an unfinished run. Add --resume to its command to go on, or --force to start "
          "afresh.",
          name);
    throw input_error(
        "'{}' already holds results ({}). Add --force to replace them, or choose another folder "
        "with -o.",
        name, list_names(results));
  }
  is_finished_ = !checkpoints_.exist();
  if (is_finished_) {
    const Json summary = read_summary(name);
    earlier_ = RunKey{summary.value("settings", Json::object()), summary.value("fingerprint", "")};
  } else {
    earlier_ = checkpoints_.key();
  }
  if (earlier_) key_.require_same_as(*earlier_, name);
}

double RunRecord::lap() {
  const auto now = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(now - std::exchange(lap_began_, now)).count();
}

bool RunRecord::begin_work(std::uint64_t fingerprint) {
  const std::string& name = context_.arguments.text("output");
  key_.data = fmt::format("{:016x}", context_.comm.from_root(fingerprint));
  checkpoints_.use(key_);
  context_.comm.on_root([&] {
    if (earlier_) key_.require_same_as(*earlier_, name);
    if (context_.arguments.has("force")) checkpoints_.remove();
  });
  has_begun_ = true;
  summary()["fingerprint"] = key_.data;
  summary()["settings"] = key_.settings;
  summary()["seconds"]["read"] = lap();
  if (!context_.comm.from_root(is_finished_)) return true;
  context_.console.say(fmt::format("This run has already finished. Results are in {}.", name));
  return false;
}

void RunRecord::describe_data(Index samples, Index features, const Labels& labels, int positive) {
  summary()["samples"] = samples;
  summary()["features"] = features;
  summary()["classes"] = class_sizes_json(labels);
  if (labels.classes.size() == 2) summary()["positive"] = labels.classes[positive];
}

Json& RunRecord::add_result(const std::string& method, const Json& params, bool converged,
                            const Metrics& metrics) {
  if (!converged)
    context_.console.warn(
        fmt::format("{} stopped short of its tolerance, so its results are approximate.", method));
  return summary()["results"].emplace_back(result_json(method, params, converged, metrics));
}

void RunRecord::conclude(const std::string& sentence) {
  summary()["conclusion"] = sentence;
  context_.console.say(sentence);
}

Table& RunRecord::table(const std::string& name, const Names& header) {
  return tables_.try_emplace(name, header).first->second;
}

void RunRecord::finish(const std::function<void(ResultFolder&)>& write) {
  Json& summary = *summary_;
  summary["seconds"]["compute"] = lap();
  context_.comm.on_root([&] {
    write(*folder_);
    summary["notes"] = context_.console.notes();
    summary["warnings"] = context_.console.warnings();
    write_run_file(folder_->file("run.h5"), tables_);
    write_text(folder_->file("report.html"), report_html(summary, tables_));
  });
  summary["seconds"]["write"] = lap();
  summary["peak_bytes"] = context_.comm.sum(peak_resident_bytes());
  summary["collectives"] = {{"calls", traffic_so_far().calls}, {"bytes", traffic_so_far().bytes}};
  summary["kernels"] = kernels::instruction_set();
  summary["blas"] = blas_description();
  context_.comm.on_root([&] {
    write_text(folder_->file("summary.json"), json_text(summary) + "\n");
    folder_->commit();
    checkpoints_.remove();
  });
  context_.console.say(
      fmt::format("Results are in {}; open its report.html.", context_.arguments.text("output")));
}

}  // namespace cosift
