#include "drivers/run/sample_overlap.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <unordered_set>

#include "drivers/run/in_memory.h"
#include "engine/base/error.h"
#include "engine/matrix/fingerprint.h"
#include "io/output/summary.h"

namespace cosift {
namespace {

namespace fs = std::filesystem;

// The same for a copy of a file, and cheap for a large one.
std::string print_of(const Job& job, const std::string& data) {
  if (data_in_memory(job.memory) != nullptr) return job.memory->array_print();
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

SeenSamples seen_now(const Job& job, const Cohort& cohort, const Indices& samples,
                     const std::string& data) {
  SeenSamples seen{{}, print_of(job, data)};
  for (const Index i : samples) seen.names.push_back(cohort.sample_name(i));
  return seen;
}

Overlap overlap_with_run(const Tables& run, const SeenSamples& now) {
  if (!run.contains("seen") || !run.contains("seen_file")) return Overlap::unrecorded;
  const Names print = run.at("seen_file").texts("print");
  return overlap_of({run.at("seen").texts("sample"), print.empty() ? "" : print[0]}, now);
}

Overlap overlap_with(const fs::path& result, const SeenSamples& now) {
  const fs::path folder = result.parent_path();
  try {
    const std::string command = Summary::read(folder).command;
    if (command == "select") return Overlap::harmless;
    if (command != "fit" && command != "cv" && command != "sweep") return Overlap::no_run;
    return overlap_with_run(read_run_file(folder / "run.h5"), now);
  } catch (const Error&) {
    return Overlap::no_run;
  }
}

std::string optimism_of(std::string_view option) {
  return fmt::format(
      "the estimate is optimistic: the held-out samples helped to choose the genes. Let each fold "
      "choose its own, with ⟦top⟧ or ⟦panel-sizes⟧ {}, or use another cohort.",
      option.empty() ? "on all genes" : fmt::format("in place of ⟦{}⟧", option));
}

}  // namespace

Overlap overlap_of(const SeenSamples& earlier, const SeenSamples& now) {
  const std::unordered_set<std::string> known(earlier.names.begin(), earlier.names.end());
  Names again;
  for (const std::string& name : now.names) {
    if (known.contains(name)) again.push_back(name);
  }
  if (again.empty()) return Overlap::harmless;
  return are_numbered(again) && earlier.print != now.print ? Overlap::in_names : Overlap::certain;
}

void note_samples(const Job& job, Tables& tables, const Cohort& cohort, const std::string& data) {
  constexpr Index most_noted = 5000;
  const Index count = std::min(cohort.samples, most_noted);
  Indices noted;
  for (Index k = 0; k < count; ++k) noted.push_back(k * cohort.samples / count);
  const SeenSamples seen = seen_now(job, cohort, noted, data);
  Table& names = tables["seen"] = Table({"sample"});
  for (const std::string& name : seen.names) names.add(name);
  (tables["seen_file"] = Table({"print"})).add(seen.print);
  if (job.memory == nullptr) return;
  job.memory->seen = seen;
  job.memory->genes_used = cohort.genes;
}

void check_list_origin(const Job& job, const fs::path& list, bool is_result, const Cohort& cohort,
                       const std::string& data, std::string_view option) {
  Console& console = job.console;
  const std::string mend = optimism_of(option);
  const Overlap overlap = overlap_with(list, seen_now(job, cohort, cohort.outcome.known(), data));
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

void check_genes_origin(const Job& job, const Names& genes, const Cohort& cohort,
                        const std::string& data, std::string_view option) {
  if (job.memory == nullptr || genes.empty()) return;
  const Overlap overlap =
      job.memory->overlap_with_choosers(genes, seen_now(job, cohort, cohort.outcome.known(), data));
  const std::string subject =
      option.empty() ? "these genes" : fmt::format("the genes of ⟦{}⟧", option);
  if (overlap == Overlap::certain) {
    job.console.warn(fmt::format(
        "an earlier run chose {} on samples of this cohort. If they were taken from it, {}",
        subject, optimism_of(option)));
  } else if (overlap == Overlap::in_names) {
    job.console.note(fmt::format(
        "An earlier run chose {} on samples with names like these. If they were the same, {}",
        subject, optimism_of(option)));
  }
}

void check_model_origin(const Job& job, const fs::path& model, const Cohort& cohort,
                        const std::string& data) {
  const Tables* run = run_in_memory(job.memory);
  if (run == nullptr && model.filename() != "model.h5") return;
  const bool is_scored = cohort.outcome.size() > 0;
  const SeenSamples now =
      seen_now(job, cohort, is_scored ? cohort.outcome.known() : sequence(cohort.samples), data);
  if ((run != nullptr ? overlap_with_run(*run, now) : overlap_with(model, now)) != Overlap::certain)
    return;
  job.console.report(
      {{Finding::Kind::seen_in_training, "the cohort", Finding::Action::warned,
        fmt::format("the model was fitted on some or all of these samples, so its {} "
                    "here are optimistic. ⟦cv⟧ gives fair ones.",
                    is_scored ? "scores" : "predictions")}});
}

}  // namespace cosift
