// What a package does with a finished run's files.
#include <sstream>

#include "drivers/package/guarded.h"
#include "drivers/report/older_runs.h"
#include "drivers/report/report.h"
#include "io/output/checkpoints.h"
#include "io/output/result_folder.h"
#include "io/output/text_file.h"

namespace cosift::package {
namespace {

std::string page_of(const Files& files) {
  const Summary summary =
      Summary::parse(std::istringstream(files.at("summary.json")), "summary.json");
  Tables tables = read_run_file(hdf5::Node::open_image(files.at("run.h5"), "run.h5"));
  bring_up_to_date(tables, summary);  // A pickle may be an earlier release's.
  return report_html(summary, tables);
}

}  // namespace

std::string report(const Files& files) {
  std::string page;
  guarded(Language({}), [&] { page = page_of(files); });
  return page;
}

void save(const Files& files, const std::string& folder, bool force) {
  guarded(Language({}), [&] {
    ResultFolder results(folder, {});
    if (!force && (!results.earlier_results().empty() || Checkpoints(folder).exist())) {
      throw input_error(
          "'{}' already holds a run. Add ⟦force⟧ to replace it, or choose another folder.", folder);
    }
    results.require_replaceable();
    for (const auto& [name, bytes] : files) write_text(results.file(name), bytes);
    write_text(results.file("report.html"), page_of(files));
    results.replace_results();
  });
}

}  // namespace cosift::package
