#include "drivers/commands/remembered_reading.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <utility>
#include <vector>

#include "drivers/commands/input_options.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/new_cohort.h"

namespace cosift {
namespace {

// These say what to read, and are used wherever they can be.
const Names choices{"matrix", "layer", "feature-column", "annotation", "measured"};
// These settle doubts, and are used only where the new file leaves the same doubt.
const Names last_resorts{"samples-in", "id-column"};
// These say what the samples' annotations mean or make a sample, and have no bearing on the genes.
const Names meanings{"label-case", "missing", "not-missing", "pseudobulk"};
// Of each pair, one that is given displaces both.
const std::vector<Names> rivals{{"layer", "matrix"}, {"missing", "not-missing"}};

struct ReadingTrial {
  Index genes = -1;  // Of the model that were found; −1 if the file did not open.
  bool may_have_layers = false;
};

Arguments with(Arguments arguments, const Names& options, const StoredModel& stored) {
  for (const std::string& option : options)
    arguments.set_default(option, stored.reading.at(option));
  return arguments;
}

ReadingTrial try_reading(const Arguments& arguments, const StoredModel& stored,
                         const Source* held) {
  ReadingTrial trial;
  try {
    DataOptions data = data_options(
        arguments, NewCohort::hints_of(stored, arguments.text_or_empty("batch-column")));
    ReadOptions& read = data.input.read;
    read.in_memory = held;
    read.sample_columns = concatenated(read.sample_columns, data.input.sheet_keys);
    const InputFile file(Communicator::self(), data.paths, data.input);
    trial = {0, file.format().starts_with("AnnData") || file.format().starts_with("loom")};
    trial.genes = std::ssize(stored.plan_for(file, gene_options(arguments), true).names);
  } catch (const Error&) {
    // The reading that wins is made again, and reports its own faults.
    return trial;
  }
  return trial;
}

Names options_in(unsigned set, const Names& options) {
  return pick(options, where(std::ssize(options), [&](Index k) { return ((set >> k) & 1U) != 0; }));
}

// A set of options is a bit for each. Returns the first of the best, in order of preference.
std::pair<unsigned, ReadingTrial> best_set(const Arguments& arguments, const Names& options,
                                           const StoredModel& stored, const Source* held) {
  unsigned preferred = 0;
  for (std::size_t k = 0; k < options.size(); ++k)
    preferred |= std::ranges::count(choices, options[k]) > 0 ? 1U << k : 0;
  auto sets = converted<unsigned>(sequence(Index{1} << options.size()));
  std::ranges::stable_sort(sets, {}, [&](unsigned set) { return std::popcount(set ^ preferred); });
  std::pair<unsigned, ReadingTrial> best{0, {}};
  for (const unsigned set : sets) {
    const ReadingTrial trial =
        try_reading(with(arguments, options_in(set, options), stored), stored, held);
    if (trial.genes > best.second.genes) best = {set, trial};
    if (trial.genes == std::ssize(stored.features)) break;
  }
  return best;
}

std::string spelled(const Names& options, const StoredModel& stored) {
  Names words;
  for (const std::string& option : options)
    words.push_back(fmt::format("⟦{}⟧ {}", option, stored.reading.at(option)));
  return fmt::format("{}", fmt::join(words, " "));
}

void tell(Console& console, const Names& used, Names unused, bool may_have_layers,
          const StoredModel& stored, const std::string& file) {
  if (!used.empty())
    console.note(fmt::format("Reading '{}' as in training, with {}.", file, spelled(used, stored)));
  std::erase_if(unused,
                [](const std::string& option) { return option != "layer" && option != "matrix"; });
  if (unused.empty()) return;
  const std::string text = fmt::format(
      "model was fitted with {}, which does not suit '{}'. Its main matrix is read: check that it "
      "has the same kind of values, or choose another with ⟦layer⟧.",
      spelled(unused, stored), file);
  may_have_layers&& stored.reading.contains("layer") ? console.warn("the " + text)
                                                     : console.note("The " + text);
}

}  // namespace

std::map<std::string, std::string> reading_to_remember(const Arguments& arguments) {
  std::map<std::string, std::string> reading;
  for (const std::string& option : concatenated(concatenated(choices, last_resorts), meanings)) {
    if (arguments.is_given(option)) reading[option] = arguments.text(option);
  }
  if (arguments.text_or_empty("pseudobulk") == "none") reading.erase("pseudobulk");
  return reading;
}

Arguments with_remembered_reading(const Context& context, const StoredModel& stored) {
  const auto is_open = [&](const std::string& option) {
    const auto is_given = [&](const std::string& name) { return context.arguments.has(name); };
    return stored.reading.contains(option) && !is_given(option) &&
           std::ranges::none_of(rivals, [&](const Names& pair) {
             return std::ranges::count(pair, option) > 0 && std::ranges::any_of(pair, is_given);
           });
  };
  Names always;
  std::ranges::copy_if(meanings, std::back_inserter(always), is_open);
  const Arguments arguments = with(context.arguments, always, stored);
  Names options;
  std::ranges::copy_if(concatenated(choices, last_resorts), std::back_inserter(options), is_open);
  std::pair<unsigned, ReadingTrial> best;
  if (!options.empty())
    context.comm.on_root(
        [&] { best = best_set(arguments, options, stored, data_in_memory(context.memory)); });
  const unsigned set = context.comm.from_root(best.first);
  const Names used = concatenated(options_in(set, options), always);
  if (best.second.genes >= 0 || options.empty()) {
    tell(context.console, used, options_in(~set, options), best.second.may_have_layers, stored,
         list_names(arguments.all("DATA"), 1));
  }
  return with(arguments, used, stored);
}

}  // namespace cosift
