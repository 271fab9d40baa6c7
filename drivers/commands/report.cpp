#include <fmt/format.h>

#include <filesystem>
#include <string>

#include "drivers/commands/command.h"
#include "drivers/commands/options.h"
#include "drivers/report/report.h"
#include "io/output/result_folder.h"
#include "io/output/text_file.h"

namespace cosift {

namespace {

void run(const Context& context) {
  const std::filesystem::path folder = context.arguments.text("DIR");
  context.comm.on_root([&] {
    // Locked first, so that no run replaces the results between the reading and the writing.
    ResultFolder results(folder, {});
    const Summary summary = Summary::read(folder);
    const std::string page = report_html(summary, read_run_file(folder / "run.h5"));
    write_text(results.file("report.html"), page);
    results.add_to_results();
  });
  context.console.say(fmt::format("Wrote {}.", (folder / "report.html").string()));
}

}  // namespace

Command report_command() {
  return {{"report", {"DIR"}, options::general()},
          "Write a run's report.html again",
          "It needs only the summary.json and run.h5 in DIR, and not the data.",
          {"cosift report cv"},
          run};
}

}  // namespace cosift
