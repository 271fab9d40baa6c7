#include "drivers/commands/resource_options.h"

#include <cmath>
#include <filesystem>
#include <regex>

#include "drivers/run/memory.h"
#include "drivers/run/scratch_folder.h"
#include "drivers/run/wording.h"

namespace cosift {
namespace {

// In powers of 1024, as SLURM counts.
Index size_in_bytes(const std::string& text) {
  constexpr double most = 1e15;
  const std::string lower = lower_case(text);
  std::smatch parts;
  if (std::regex_match(lower, parts,
                       std::regex(R"((\d{1,15}(?:\.\d{1,15})?) ?([kmgt])(?:i?b)?)"))) {
    const auto power = static_cast<int>(std::string_view("kmgt").find(parts.str(2)) + 1);
    const double bytes = parse_number(parts.str(1)).value_or(0) * std::pow(1024, power);
    if (bytes >= 1 && bytes <= most) return static_cast<Index>(bytes);
  }
  throw input_error("⟦memory⟧ takes a size with its unit, such as 400M or 64G, not '{}'.", text);
}

}  // namespace

options::List options::resources() {
  return under(
      "Running",
      {{"memory", "SIZE", "What a rank may use, such as 64G (default: what is free or allotted)"},
       {"scratch", "DIR", "Where rows that do not fit are kept meanwhile (default: $TMPDIR)"},
       {"dry-run", "", "Print the tasks, teams and memory, and stop"},
       {"ranks", "N", "With --dry-run, plan for so many ranks without starting them"}});
}

Resources resources_of(const Arguments& arguments) {
  Resources resources{.scratch_folder = arguments.has("scratch") ? arguments.text("scratch")
                                                                 : default_scratch_folder(),
                      .is_dry_run = arguments.has("dry-run")};
  if (arguments.has("teams")) resources.teams = arguments.integer("teams", {1, 1'000'000});
  if (arguments.has("memory")) resources.memory = size_in_bytes(arguments.text("memory"));
  if (!arguments.has("ranks")) return resources;
  if (!resources.is_dry_run) {
    throw input_error(
        "⟦ranks⟧ is for ⟦dry-run⟧. To run on several ranks, start cosift with mpirun or srun.");
  }
  resources.ranks = arguments.integer("ranks", {1, 8192});
  return resources;
}

std::string spool_folder_of(const Arguments& arguments) {
  // Any run can hold this much, and asking for the node's limit takes time.
  constexpr double small_file = 4e6;
  const Resources resources = resources_of(arguments);
  std::error_code error;
  const double bytes = real(std::filesystem::file_size(arguments.text("DATA"), error));
  if (error || bytes < small_file) return "";
  const Index limit = resources.memory ? *resources.memory : node_memory_limit(1).bytes;
  // A count's two characters become up to eight bytes, and the table may have a quarter of memory.
  return 16 * bytes > real(limit) ? resources.scratch_folder : "";
}

void answer_dry_run(const Context& context, const std::string& path, const Footprint& footprint,
                    const RunLayout& layout) {
  const Shape& shape = footprint.shape();
  context.console.answer(fmt::format("{}: {} and {}.\n", path,
                                     counted(static_cast<Index>(shape.samples), "sample"),
                                     counted(static_cast<Index>(shape.genes), "gene")));
  context.console.answer(in_command_words(layout.description) + "\n");
  if (layout.scratch) context.console.answer(in_command_words(layout.streaming) + "\n");
}

}  // namespace cosift
