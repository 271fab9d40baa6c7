#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <vector>

#include "drivers/commands/command.h"
#include "drivers/commands/options.h"
#include "drivers/report/figures.h"
#include "drivers/report/older_runs.h"
#include "drivers/report/report.h"
#include "io/output/result_folder.h"
#include "io/output/text_file.h"

namespace cosift {

namespace {

void write_figures(Console& console, const Tables& tables, const std::filesystem::path& folder) {
  const std::vector<Figure> figures = draw_figures(tables);
  if (figures.empty()) {
    console.warn("this run has no charts, so no figures were written.");
    return;
  }
  Staging staging(folder);
  for (const Figure& figure : figures) write_text(staging.file(figure.file), figure.svg);
  staging.commit();
  console.say(
      fmt::format("Wrote {} to {}.", counted(std::ssize(figures), "figure"), folder.string()));
}

void execute_report(const Context& context) {
  const Arguments& arguments = context.arguments;
  const std::filesystem::path folder = arguments.text("DIR");
  context.comm.on_root([&] {
    // Locked first, so that no run replaces the results between the reading and the writing.
    ResultFolder results(folder, {});
    const Summary summary = Summary::read(folder);
    Tables tables = read_run_file(folder / "run.h5");
    bring_up_to_date(tables, summary);
    write_text(results.file("report.html"), report_html(summary, tables));
    results.add_to_results();
    context.console.say(fmt::format("Wrote {}.", (folder / "report.html").string()));
    if (arguments.has("figures")) write_figures(context.console, tables, arguments.text("figures"));
  });
}

}  // namespace

Command report_command() {
  return {{"report",
           {"DIR"},
           options::join({{{"figures", "OUT",
                            "Also write each chart into this folder as SVG; needs Node.js"}},
                          options::general()})},
          "Write a run's report.html again, or its charts as SVG",
          "It needs only the summary.json and run.h5 in DIR, and not the data.",
          {"cosift report cv", "cosift report cv --figures figures"},
          execute_report};
}

}  // namespace cosift
