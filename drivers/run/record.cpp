#include "drivers/run/record.h"

#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "drivers/run/blas.h"
#include "engine/matrix/kernels.h"
#include "io/output/text_file.h"
#include "io/version.h"

namespace cosift {
namespace {

constexpr int format_version = 1;

// Not getrusage, whose peak includes that of the program that started this one.
Index peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  Index kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

Json options_json(const Arguments& arguments) {
  Json options = Json::object();
  for (const std::string& operand : arguments.syntax().operands) {
    options[lower_case(operand)] = arguments.text(operand);
  }
  for (const OptionSpec& option : arguments.syntax().options) {
    if (!arguments.has(option.name)) continue;
    const std::string& text = arguments.text(option.name);
    const std::optional<double> number = parse_number(text);
    if (option.use == OptionSpec::Use::repeatable) {
      options[option.name] = arguments.all(option.name);
    } else if (option.is_flag()) {
      options[option.name] = true;
    } else if (option.value_name == "N" && number) {
      options[option.name] = static_cast<Index>(*number);
    } else {
      options[option.name] = text;
    }
  }
  return options;
}

}  // namespace

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

Json params_json(const Params& params) {
  Json json = Json::object();
  for (const std::string& name : params.names()) {
    std::visit([&](const auto& value) { json[name] = value; }, params.values().at(name));
  }
  return json;
}

Json class_sizes_json(const Labels& labels) {
  const Indices sizes = labels.class_sizes();
  Json::object_t json;
  // Appended directly: looking each name up would be quadratic on a column of IDs.
  for (std::size_t c = 0; c < sizes.size(); ++c) json.emplace_back(labels.classes[c], sizes[c]);
  return json;
}

RunRecord::RunRecord(const Context& context, const Names& inputs)
    : context_(context),
      summary_(std::make_unique<Json>(Json{{"format_version", format_version},
                                           {"version", version()},
                                           {"command", context.arguments.syntax().command},
                                           {"options", options_json(context.arguments)},
                                           {"samples", nullptr},
                                           {"features", nullptr},
                                           {"ranks", context.comm.size()},
                                           {"classes", Json::object()},
                                           {"positive", nullptr},
                                           {"results", Json::array()}})) {
  context.comm.on_root([&] {
    folder_ = std::make_unique<ResultFolder>(context.arguments.text("output"),
                                             context.arguments.has("force"), inputs);
  });
}

RunRecord::~RunRecord() = default;

double RunRecord::lap() {
  const auto now = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(now - std::exchange(lap_began_, now)).count();
}

void RunRecord::end_reading() {
  (*summary_)["seconds"]["read"] = lap();
}

void RunRecord::describe_data(Index samples, Index features, const Labels& labels,
                              std::optional<std::string> positive) {
  (*summary_)["samples"] = samples;
  (*summary_)["features"] = features;
  (*summary_)["classes"] = class_sizes_json(labels);
  if (positive) (*summary_)["positive"] = *positive;
}

void RunRecord::describe(const Cohort& cohort) {
  const Names& classes = cohort.labels().classes;
  describe_data(cohort.samples(), cohort.features(), cohort.labels(),
                classes.size() == 2 ? std::optional(classes[cohort.positive()]) : std::nullopt);
}

Json& RunRecord::add_result(const std::string& method, const Json& params, bool converged,
                            const Metrics& metrics) {
  if (!converged) {
    context_.console.warn(
        fmt::format("{} stopped short of its tolerance, so its results are approximate.", method));
  }
  Json result{
      {"method", method}, {"params", params}, {"converged", converged}, {"metrics", metrics}};
  // A count is written as a whole number.
  if (const auto count = metrics.find("selected");
      count != metrics.end() && count->second == std::floor(count->second)) {
    result["metrics"]["selected"] = static_cast<Index>(count->second);
  }
  return (*summary_)["results"].emplace_back(std::move(result));
}

void RunRecord::finish(const std::function<void(ResultFolder&)>& write) {
  Json& summary = *summary_;
  summary["seconds"]["compute"] = lap();
  context_.comm.on_root([&] { write(*folder_); });
  summary["seconds"]["write"] = lap();
  summary["peak_bytes"] = context_.comm.sum(peak_resident_bytes());
  summary["kernels"] = kernels::instruction_set();
  summary["blas"] = blas_description();
  summary["warnings"] = context_.console.warnings();
  context_.comm.on_root([&] {
    write_text(folder_->file("summary.json"), json_text(summary) + "\n");
    folder_->commit();
  });
  context_.console.say(fmt::format("Results are in {}.", context_.arguments.text("output")));
}

}  // namespace cosift
