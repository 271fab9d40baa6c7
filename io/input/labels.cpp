#include "io/input/labels.h"

#include <algorithm>
#include <map>

#include "engine/base/error.h"

namespace cosift {

namespace {

Labels renamed(const Labels& labels, const Names& new_names) {
  Names values;
  for (const int code : labels.codes) values.push_back(code == Labels::none ? "" : new_names[code]);
  return Labels::from_values(values);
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
  const std::optional<double> number = parse_number(name);
  const Indices alike = where(std::ssize(classes), [&](Index c) {
    return number ? parse_number(classes[c]) == number : lower_case(classes[c]) == lower_case(name);
  });
  if (alike.size() == 1) return static_cast<int>(alike.front());
  return std::nullopt;
}

int require_class(const Names& classes, const std::string& name, std::string_view option) {
  if (const auto code = find_class(classes, name)) return *code;
  throw input_error("{} names '{}', which is not a class.{} The classes are: {}.", option, name,
                    did_you_mean(name, classes), list_names(classes, 30));
}

std::vector<Names> Labels::respellings() const {
  std::map<std::string, Names> by_meaning;
  for (const std::string& name : classes) {
    const std::optional<double> number = parse_number(name);
    by_meaning[number ? number_text(*number) : lower_case(name)].push_back(name);
  }
  std::vector<Names> found;
  for (const auto& [meaning, names] : by_meaning) {
    if (names.size() > 1) found.push_back(names);
  }
  return found;
}

Labels Labels::merged() const {
  const Indices sizes = class_sizes();
  const auto code_of = [&](const std::string& name) {
    return std::ranges::find(classes, name) - classes.begin();
  };
  Names spelling = classes;
  for (const Names& names : respellings()) {
    const std::string usual =
        std::ranges::max(names, {}, [&](const std::string& name) { return sizes[code_of(name)]; });
    for (const std::string& name : names) spelling[code_of(name)] = usual;
  }
  return renamed(*this, spelling);
}

}  // namespace cosift
