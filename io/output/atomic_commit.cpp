#include "io/output/atomic_commit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>

#include "engine/base/error.h"
#include "io/output/checkpoints.h"
#include "io/output/text_file.h"

namespace cosift::atomic_commit {
namespace {

namespace fs = std::filesystem;

constexpr const char* waiting_name = ".cosift-new";
// In the waiting folder, for as long as any of the results that it lists may be left.
constexpr const char* list_name = ".replaces";
constexpr std::string_view summary_name = "summary.json";
constexpr auto result_names = std::to_array<std::string_view>(
    {summary_name,     "features.tsv", "predictions.tsv", "model.h5",       "run.h5",
     "panel.tsv",      "clusters.tsv", "ladder.tsv",      "sets.tsv",       "path.tsv",
     "covariates.tsv", "markers.tsv",  "signature.tsv",   "baseline.tsv",   "study_scales.tsv",
     "studies.tsv",    "methods.txt",  "sweep.tsv",       "enrichment.tsv", "ontology.dot",
     "report.html"});

bool is_result(const std::string& name) {
  return std::ranges::count(result_names, name) > 0;
}

bool is_under_way(const fs::path& folder) {
  std::error_code ignored;
  return fs::is_directory(fs::symlink_status(folder / waiting_name, ignored));
}

void remove_replaced(const fs::path& folder) {
  const fs::path list = folder / waiting_name / list_name;
  if (!fs::exists(list)) return;
  std::ifstream stream(list);
  for (std::string name; std::getline(stream, name);) {
    if (is_result(name)) fs::remove(folder / name);
    if (name == summary_name) flush_names(folder);
  }
  if (!stream.eof())
    throw fs::filesystem_error("read", list, std::error_code(errno, std::generic_category()));
  flush_names(folder);
  fs::remove(list);
  flush_names(list.parent_path());
}

void move_in(const fs::path& folder) {
  const fs::path waiting = folder / waiting_name;
  Names names;
  for (const auto& entry : fs::directory_iterator(waiting))
    names.push_back(entry.path().filename());
  std::ranges::partition(names, [](const std::string& name) { return name != summary_name; });
  for (const std::string& name : names) {
    if (name == summary_name) flush_names(folder);
    fs::rename(waiting / name, folder / name);
  }
  fs::remove(waiting);
  flush_names(folder);
}

}  // namespace

Names results_in(const fs::path& folder) {
  Names found;
  for (const std::string_view name : result_names) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) found.emplace_back(name);
  }
  return found;
}

void begin(Staging& staging, const Names& replaced) {
  write_text(staging.file(list_name), fmt::format("{}", fmt::join(replaced, "\n")));
  staging.commit_as_folder(waiting_name);
}

void complete(const fs::path& folder) {
  if (!is_under_way(folder)) return;
  try {
    remove_replaced(folder);
    const Checkpoints checkpoints(folder);
    checkpoints.remove();
    checkpoints.remove_intent();
    move_in(folder);
  } catch (const fs::filesystem_error& error) {
    throw run_error(
        "cannot put the finished results in place, because of '{}': {}. None is lost. Mend that, "
        "then run 'cosift report {}'.",
        error.path1().string(), error.code().message(), folder.string());
  }
}

void require_complete(const fs::path& file) {
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  if (!is_result(file.filename()) || !is_under_way(folder)) return;
  throw input_error(
      "'{0}' has new results that are not all in place. If their run has ended, 'cosift report "
      "{0}' puts them there.",
      folder.string());
}

}  // namespace cosift::atomic_commit
