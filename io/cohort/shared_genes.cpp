#include "io/cohort/shared_genes.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/base/error.h"
#include "io/names/gene_names.h"
#include "io/text/shell_word.h"

namespace cosift {
namespace {

InputFile open_other(const std::string& path, Names known) {
  try {
    return {Communicator::self(), {path}, {.read = {.known_features = std::move(known)}}};
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("⟦shared-with⟧: {} Reading options do not apply to this file; if it "
                            "needs any, convert it first with 'cosift import'.",
                            error.what()));
  }
}

Subset found_among(const Names& theirs, const InputFile& file, const Names& names,
                   const std::string& other) {
  const Names& ids = file.feature_names();
  const GeneMatch by_name(names, theirs, GeneMatch::Expect::some);
  const GeneMatch by_id(names == ids ? Names() : ids, theirs, GeneMatch::Expect::some);
  Subset subset{
      where(std::ssize(ids), [&](Index j) { return by_name.has(names[j]) || by_id.has(ids[j]); })};
  const std::string sides = fmt::format("'{}' to '{}'", file.path(), other);
  by_name.report(names, sides, subset.notes, subset.warnings);
  by_id.report(ids, sides, subset.notes, subset.warnings);
  return subset;
}

}  // namespace

Subset shared_features(const InputFile& file, const Names& names, const std::string& other,
                       const Names* listed) {
  std::optional<InputFile> second;
  if (listed == nullptr)
    second.emplace(open_other(other, concatenated(file.feature_names(), names)));
  const Names& theirs = second ? second->feature_names() : *listed;
  Subset best = found_among(theirs, file, names, other);
  std::string best_column;
  for (const Annotation& column :
       second ? second->source().feature_columns : std::vector<Annotation>()) {
    if (2 * best.kept.size() >= names.size()) break;
    // Lengths and positions would match numeric IDs by chance.
    const Names values = column.values();
    if (std::ranges::all_of(values, [](const auto& v) { return v.empty() || parse_number(v); }))
      continue;
    if (Subset found = found_among(values, file, names, other);
        found.kept.size() > 2 * best.kept.size()) {
      best = std::move(found);
      best_column = column.name;
    }
  }
  if (best.kept.empty()) {
    throw input_error(
        "⟦shared-with⟧: '{}' has none of the genes of '{}'. It has {}; the other has {}. Give both "
        "the same kind of name, with ⟦feature-map⟧ or ⟦feature-column⟧ here or in 'cosift import'.",
        other, file.path(), list_names(theirs, 3), list_names(file.feature_names(), 3));
  }
  best.notes.push_back(
      fmt::format("Kept {} of {}, those that '{}' has too{}.", best.kept.size(),
                  counted(std::ssize(names), "gene"), other,
                  best_column.empty()
                      ? ""
                      : fmt::format(" in its column '{0}'; predict it with ⟦feature-column={1}⟧",
                                    best_column, shell_word(best_column))));
  return best;
}

}  // namespace cosift
