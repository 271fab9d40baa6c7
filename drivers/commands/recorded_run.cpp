#include "drivers/commands/recorded_run.h"

#include <algorithm>
#include <utility>

#include "drivers/commands/input_options.h"
#include "drivers/commands/kept_defaults.h"
#include "drivers/commands/methods_paragraph.h"
#include "drivers/report/report.h"
#include "drivers/run/blas.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/memory.h"
#include "engine/matrix/kernels.h"
#include "engine/models/pipeline.h"
#include "io/output/text_file.h"
#include "io/version.h"

namespace cosift {
namespace {

bool takes(const Arguments& arguments, const std::string& option) {
  return std::ranges::count(arguments.syntax().options, option, &OptionSpec::name) > 0;
}

Destination folder_of(const Arguments& arguments, const Names& more_inputs) {
  Destination destination = destination_of(arguments, more_inputs);
  destination.is_resumable = takes(arguments, "resume");
  return destination;
}

// The options that change a result, defaults included, since a later release may have others. Files
// count by their content, which the fingerprint covers.
RunKey key_of(const Arguments& arguments, const std::vector<Setting>& methods) {
  Json params = Json::array();
  for (const Setting& setting : methods) params.push_back(Fields::of(setting.params).json());
  const Names indifferent{"output",      "force",  "resume",  "teams",         "threads",
                          "quiet",       "config", "param",   "samples",       "features",
                          "feature-map", "memory", "scratch", "penalty-factor"};
  RunKey::Settings settings{{"the command", arguments.syntax().command},
                            {"--param", methods.empty() ? "" : json_text(params, -1)}};
  for (const OptionSpec& option : arguments.syntax().options) {
    if (!arguments.has(option.name) || std::ranges::count(indifferent, option.name) > 0) continue;
    settings["--" + option.name] = option.use == OptionSpec::Use::repeatable
                                       ? list_names(arguments.all(option.name), 1000)
                                       : arguments.text(option.name);
  }
  if (takes(arguments, "top") && !arguments.has("top"))
    settings["--top"] = fmt::format("{}, but no cap for ladder", default_top);
  return RunKey::of(std::move(settings), defaults_in_force(arguments));
}

Fields given_options(const Arguments& arguments) {
  Fields options;
  for (const std::string& operand : arguments.syntax().operands) {
    auto& item = options.items.emplace_back(lower_case(operand), arguments.text(operand));
    if (arguments.all(operand).size() > 1) item.second = arguments.all(operand);
  }
  for (const OptionSpec& option : arguments.syntax().options) {
    if (!arguments.has(option.name)) continue;
    Fields::Value& value =
        options.items.emplace_back(option.name, arguments.text(option.name)).second;
    const std::optional<double> number = parse_number(arguments.text(option.name));
    if (option.use == OptionSpec::Use::repeatable) {
      value = arguments.all(option.name);
    } else if (option.is_flag()) {
      value = true;
    } else if (option.value_name == "N" && number) {
      value = static_cast<Index>(*number);
    }
  }
  return options;
}

Json json_of(const Findings& findings) {
  Json rows = Json::array();
  for (const Finding& finding : findings) {
    rows.push_back({{"kind", name_of(finding.kind)},
                    {"subject", finding.subject},
                    {"action", name_of(finding.action)},
                    {"message", finding.message}});
  }
  return rows;
}

}  // namespace

RecordedRun::RecordedRun(const Context& context, const Names& more_inputs,
                         const std::vector<Setting>& settings)
    : job_(context),
      arguments_(context.arguments),
      folder_(context.memory != nullptr
                  ? nullptr
                  : std::make_unique<RunFolder>(context, folder_of(context.arguments, more_inputs),
                                                key_of(context.arguments, settings))),
      summary_{.version = std::string(version()),
               .command = context.arguments.syntax().command,
               .options = given_options(context.arguments),
               .details = {{"samples", nullptr},
                           {"features", nullptr},
                           {"ranks", context.comm.size()},
                           {"outcome", nullptr},
                           {"classes", Json::object()},
                           {"positive", nullptr}}} {
  if (!folder_) summary_.key = key_of(context.arguments, settings);
}

ResultFiles& RecordedRun::files() {
  if (folder_) return folder_->files();
  return job_.memory->files;
}

void RecordedRun::end_lap(const char* name) {
  const auto now = std::chrono::steady_clock::now();
  summary_.details["seconds"][name] =
      std::chrono::duration<double>(now - std::exchange(lap_began_, now)).count();
}

bool RecordedRun::begin_work(std::uint64_t fingerprint) {
  const bool has_work = !folder_ || folder_->begin_work(fingerprint);
  if (folder_) {
    summary_.key = folder_->key();
  } else {
    summary_.key.data = fmt::format("{:016x}", fingerprint);
  }
  end_lap("read");
  return has_work;
}

void RecordedRun::adopt(const RunLayout& layout) {
  summary_.details["estimated_bytes"] = layout.bytes;
  scratch_ = layout.scratch;
  if (scratch_) job_.console.note(layout.streaming);
}

void RecordedRun::finish(const std::function<void(Record&)>& write) {
  const Communicator& comm = job_.comm;
  end_lap("compute");
  comm.on_root([&] {
    Record record{summary_, files(), job_.console};
    write(record);
    write_methods(record, arguments_);
    summary_.notes = job_.console.notes();
    summary_.warnings = job_.console.warnings();
    summary_.details["checks"] = json_of(job_.console.findings());
    write_run_file(record.folder.file("run.h5"), record.tables);
    if (folder_)
      write_text(record.folder.file("report.html"), report_html(summary_, record.tables));
  });
  end_lap("write");
  Json& details = summary_.details;
  details["peak_bytes"] =
      comm.shares_memory() ? peak_resident_bytes() : comm.sum(peak_resident_bytes());
  if (scratch_) {
    details["scratch"] = {{"bytes_written", comm.sum(scratch_->bytes_written.load())},
                          {"bytes_read", comm.sum(scratch_->bytes_read.load())}};
  }
  details["collectives"] = {{"calls", comm.traffic().calls}, {"bytes", comm.traffic().bytes}};
  details["kernels"] = kernels::instruction_set();
  details["blas"] = blas_description();
  comm.on_root([&] {
    write_text(files().file("summary.json"), summary_.text());
    if (folder_) folder_->commit();
  });
  if (folder_)
    job_.console.say(fmt::format("Results are in {}; open its report.html.", folder_->path()));
}

}  // namespace cosift
