#include "io/source/labels.h"

#include <algorithm>
#include <map>

#include "engine/base/error.h"
#include "io/text/spelling.h"

namespace cosift {

namespace {

Labels renamed(const Labels& labels, const Names& new_names) {
  return Labels::from_values(Labels{new_names, labels.codes}.values());
}

// The codes of each set of classes that mean the same.
std::vector<Indices> alike_classes(const Names& classes) {
  std::map<std::string, Indices> by_meaning;
  for (Index c = 0; c < std::ssize(classes); ++c) by_meaning[meaning_of(classes[c])].push_back(c);
  std::vector<Indices> found;
  for (const auto& [meaning, codes] : by_meaning) {
    if (codes.size() > 1) found.push_back(codes);
  }
  return found;
}

}  // namespace

Labels Labels::from_values(const Names& values) {
  std::map<std::string_view, int> code_of;
  for (const std::string& value : values) {
    if (!value.empty()) code_of[value];
  }
  Labels labels;
  for (const auto& [name, code] : code_of) labels.classes.emplace_back(name);
  if (std::ranges::all_of(labels.classes,
                          [](const auto& name) { return parse_number(name).has_value(); })) {
    std::ranges::stable_sort(labels.classes, {}, parse_number);
  }
  for (int c = 0; c < std::ssize(labels.classes); ++c) code_of[labels.classes[c]] = c;
  for (const std::string& value : values)
    labels.codes.push_back(value.empty() ? none : code_of[value]);
  return labels;
}

Names Labels::values() const {
  Names names;
  for (const int code : codes) names.push_back(code == none ? "" : classes[code]);
  return names;
}

Indices Labels::class_sizes() const {
  Indices sizes(classes.size());
  for (const int code : codes) {
    if (code != none) ++sizes[code];
  }
  return sizes;
}

Indices Labels::labelled() const {
  return where(std::ssize(codes), [&](Index i) { return codes[i] != none; });
}

Labels Labels::restricted_to(const Names& wanted, std::string_view option) const {
  Names kept(classes.size());
  for (const std::string& name : wanted) {
    const int code = require_class(classes, name, option);
    kept[code] = classes[code];
  }
  return renamed(*this, kept);
}

std::optional<int> find_class(const Names& classes, const std::string& name) {
  const auto exact = std::ranges::find(classes, name);
  if (exact != classes.end()) return static_cast<int>(exact - classes.begin());
  const std::string meaning = meaning_of(name);
  const Indices alike =
      where(std::ssize(classes), [&](Index c) { return meaning_of(classes[c]) == meaning; });
  if (alike.size() == 1) return static_cast<int>(alike.front());
  return std::nullopt;
}

int require_class(const Names& classes, const std::string& name, std::string_view option) {
  if (const auto code = find_class(classes, name)) return *code;
  throw input_error("{} names '{}', which is not a class.{} The classes are: {}.", option, name,
                    did_you_mean(name, classes), list_names(classes, 30));
}

Error respelling_error(const std::string& column, const Names& spellings) {
  return input_error(
      "column '{}' has the values {}, which differ only in letter case or spelling. Add "
      "⟦label-case=merge⟧ if they mean the same, or ⟦label-case=keep⟧ if not.",
      column, list_names(spellings));
}

std::vector<Names> Labels::respellings() const {
  std::vector<Names> found;
  for (const Indices& alike : alike_classes(classes)) found.push_back(pick(classes, alike));
  return found;
}

Labels Labels::merged() const {
  const Indices sizes = class_sizes();
  Names spelling = classes;
  for (const Indices& alike : alike_classes(classes)) {
    const Index usual = std::ranges::max(alike, {}, [&](Index c) { return sizes[c]; });
    for (const Index c : alike) spelling[c] = classes[usual];
  }
  return renamed(*this, spelling);
}

}  // namespace cosift
