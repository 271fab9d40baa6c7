#include "drivers/run/sample_overlap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <span>
#include <unordered_set>

#include "engine/base/error.h"
#include "engine/matrix/fingerprint.h"
#include "io/output/summary.h"

namespace cosift {
namespace {

namespace fs = std::filesystem;

enum class Overlap : std::uint8_t {
  no_run,      // The file is not in a run's folder.
  unrecorded,  // That run did not note its samples.
  harmless,    // It saw other samples, or no outcomes.
  in_names,    // Names such as s1 recur, in another file.
  certain
};

// The same for a copy of a file, and cheap for a large one.
std::string print_of(const std::string& data) {
  constexpr std::size_t bytes_examined = 1 << 20;
  std::error_code ignored;
  if (fs::is_directory(data, ignored)) return fs::canonical(data, ignored).string();
  std::string start(bytes_examined, '\0');
  std::ifstream(data, std::ios::binary).read(start.data(), std::ssize(start));
  return fmt::format("{:016x}",
                     fingerprint(std::as_bytes(std::span(start)), fs::file_size(data, ignored)));
}

// Any cohort may have s1 or Sample_07, but only one has GSM123456.
bool are_numbered(const Names& names) {
  constexpr std::size_t accession_digits = 6;
  const auto stem_of = [](const std::string& name) {
    return name.substr(0, name.find_last_not_of("0123456789") + 1);
  };
  const std::string stem = stem_of(names[0]);
  return std::ranges::all_of(names, [&](const std::string& name) {
    return stem_of(name) == stem && name.size() - stem.size() < accession_digits;
  });
}

Overlap overlap_with(const fs::path& result, const Cohort& cohort, const Indices& samples,
                     const std::string& data) {
  const fs::path folder = result.parent_path();
  try {
    const std::string command = Summary::read(folder).command;
    if (command == "select") return Overlap::harmless;
    if (command != "fit" && command != "cv" && command != "sweep") return Overlap::no_run;
    const Tables tables = read_run_file(folder / "run.h5");
    if (!tables.contains("seen") || !tables.contains("seen_file")) return Overlap::unrecorded;
    const Names seen = tables.at("seen").texts("sample");
    const std::unordered_set<std::string> earlier(seen.begin(), seen.end());
    Names again;
    for (const Index i : samples) {
      if (earlier.contains(cohort.sample_name(i))) again.push_back(cohort.sample_name(i));
    }
    if (again.empty()) return Overlap::harmless;
    return are_numbered(again) && tables.at("seen_file").texts("print") != Names{print_of(data)}
               ? Overlap::in_names
               : Overlap::certain;
  } catch (const Error&) {
    return Overlap::no_run;
  }
}

}  // namespace

void note_samples(Tables& tables, const Cohort& cohort, const std::string& data) {
  constexpr Index most_noted = 5000;
  const Index count = std::min(cohort.samples, most_noted);
  Table& seen = tables["seen"] = Table({"sample"});
  for (Index k = 0; k < count; ++k) seen.add(cohort.sample_name(k * cohort.samples / count));
  (tables["seen_file"] = Table({"print"})).add(print_of(data));
}

void check_list_origin(Console& console, const fs::path& list, bool is_result, const Cohort& cohort,
                       const std::string& data, std::string_view option) {
  const std::string mend = fmt::format(
      "the estimate is optimistic: the held-out samples helped to choose the genes. Let each fold "
      "choose its own, with ⟦top⟧ or ⟦panel-sizes⟧ in place of ⟦{}⟧, or use another cohort.",
      option);
  const Overlap overlap = overlap_with(list, cohort, cohort.outcome.known(), data);
  const bool is_own = list.filename() == "panel.tsv" || list.filename() == "features.tsv";
  if (overlap == Overlap::certain && is_own) {
    console.warn(
        fmt::format("'{}' was chosen on samples of this cohort, so {}", list.string(), mend));
  } else if (overlap == Overlap::in_names) {
    console.note(fmt::format(
        "The run that holds '{}' read another file, with sample names like these. If it had the "
        "same samples, {}",
        list.string(), mend));
  } else if (is_own ? overlap != Overlap::harmless && is_result
                    : overlap == Overlap::certain || is_result) {
    console.warn(
        fmt::format("'{}' seems to come from an earlier analysis. If that used these samples, {}",
                    list.string(), mend));
  }
}

void check_model_origin(Console& console, const fs::path& model, const Cohort& cohort,
                        const std::string& data) {
  if (model.filename() != "model.h5") return;
  const bool is_scored = cohort.outcome.size() > 0;
  const Overlap overlap = overlap_with(
      model, cohort, is_scored ? cohort.outcome.known() : sequence(cohort.samples), data);
  if (overlap != Overlap::certain) return;
  console.report({{Finding::Kind::seen_in_training, "the cohort", Finding::Action::warned,
                   fmt::format("the model was fitted on some or all of these samples, so its {} "
                               "here are optimistic. ⟦cv⟧ gives fair ones.",
                               is_scored ? "scores" : "predictions")}});
}

}  // namespace cosift
