#include "io/formats/cls_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "engine/base/error.h"
#include "io/source/labels.h"

namespace cosift {

namespace {

Names words_of(std::string line) {
  std::ranges::replace(line, '\t', ' ');
  return split_fields(line, ' ');
}

Names filled_lines(Lines& lines) {
  Names texts;
  while (const auto line = lines.next()) {
    if (!trim(*line).empty()) texts.push_back(lines.text(*line));
  }
  return texts;
}

ClsFile read_profiles(const Names& lines, const std::string& file) {
  TextTable table;
  for (const std::string& line : std::span(lines).subspan(1)) {
    if (line.starts_with('#')) {
      table.header.emplace_back(trim(line.substr(1)));
      table.columns.emplace_back();
    } else {
      table.columns.back() = concatenated(std::move(table.columns.back()), words_of(line));
    }
  }
  for (std::size_t c = 1; c < table.columns.size(); ++c) {
    if (table.columns[c].size() == table.columns[0].size()) continue;
    throw input_error("'{}' has {} for '{}' and {} for '{}'. Give each one for every sample.", file,
                      counted(std::ssize(table.columns[0]), "value"), table.header[0],
                      table.columns[c].size(), table.header[c]);
  }
  return {std::move(table)};
}

// The class of each label, if all are among `spellings`.
std::optional<Indices> classes_by(const Names& spellings, const Names& seen) {
  Indices found;
  for (const std::string& label : seen) {
    const std::optional<int> code = find_class(spellings, label);
    if (!code) return std::nullopt;
    found.push_back(*code);
  }
  return found;
}

Names numbers_from(Index first, const Names& classes) {
  Names numbers;
  for (Index c = 0; c < std::ssize(classes); ++c) numbers.push_back(std::to_string(first + c));
  return numbers;
}

std::string describe(const Names& seen, const Indices& codes, const Names& classes) {
  Names pairs;
  for (std::size_t k = 0; k < seen.size(); ++k)
    pairs.push_back(fmt::format("{} as {}", seen[k], classes[codes[k]]));
  return list_names(pairs);
}

// GenePattern numbers the classes from 0. GSEA gives them to the labels in order of appearance.
Indices decode(const Names& seen, const Names& classes, const std::string& file, ClsFile& cls) {
  const Indices by_order = sequence(std::ssize(seen));
  const std::optional<Indices> from_zero = classes_by(numbers_from(0, classes), seen);
  const std::optional<Indices> by_number =
      from_zero ? from_zero : classes_by(numbers_from(1, classes), seen);
  const Indices codes = from_zero.value_or(by_order);
  const std::string reading = describe(seen, codes, classes);
  if (by_number && *by_number != by_order) {
    cls.warnings.push_back(fmt::format(
        "'{}' can be read in two ways. Read {}, {}; {} it is {}. To settle it, write the classes' "
        "names in place of the numbers.",
        file, reading, from_zero ? "by number as GenePattern does" : "as GSEA does",
        from_zero ? "by order of first appearance, as in GSEA," : "by number",
        describe(seen, from_zero ? by_order : *by_number, classes)));
    return codes;
  }
  for (Index k = 0; k < std::ssize(seen) && !by_number; ++k) {
    if (find_class(classes, seen[k]).value_or(k) == k) continue;
    throw input_error(
        "'{}' names the classes {} and lists the labels {}, which agree neither in spelling nor in "
        "order. Spell them alike.",
        file, list_names(classes), list_names(seen));
  }
  cls.notes.push_back(fmt::format("Read the labels of {}: {}.", file, reading));
  return codes;
}

ClsFile read_classes(const Names& lines, const std::string& file) {
  const Names sizes = words_of(lines[0]);
  const Names classes = words_of(lines[1].substr(1));
  Names labels;
  for (const std::string& line : std::span(lines).subspan(2))
    labels = concatenated(std::move(labels), words_of(line.substr(line.starts_with('#') ? 1 : 0)));
  Names seen;
  for (const std::string& label : labels) {
    if (seen.size() <= classes.size() && std::ranges::count(seen, label) == 0)
      seen.push_back(label);
  }
  if (parse_number(sizes[0]) != real(labels.size()) || seen.size() > classes.size()) {
    throw input_error(
        "'{}' claims {} samples of {} on its first lines, and lists {} labels ({}). Correct one or "
        "the other.",
        file, sizes[0], list_names(classes), labels.size(), list_names(seen));
  }
  const std::optional<Indices> by_name = classes_by(classes, seen);
  if (!by_name && parse_number(sizes[1]) != real(classes.size())) {
    throw input_error(
        "'{}' claims {} classes and names {}: {}. Correct one or the other; a name may have no "
        "space in it.",
        file, sizes[1], classes.size(), list_names(classes));
  }
  ClsFile cls;
  const Indices codes = by_name ? *by_name : decode(seen, classes, file, cls);
  for (std::string& label : labels)
    label = classes[codes[std::ranges::find(seen, label) - seen.begin()]];
  cls.table = {{"label"}, {std::move(labels)}};
  return cls;
}

}  // namespace

std::optional<ClsFile> ClsFile::read(const std::string& file) {
  Lines lines(file);
  Names first = lines.peek(10);
  std::erase_if(first, [](const std::string& line) { return trim(line).empty(); });
  if (first.size() < 2 || !trim(first[1]).starts_with('#')) return std::nullopt;
  if (lower_case(trim(first[0])) == "#numeric") return read_profiles(filled_lines(lines), file);
  const Names sizes = words_of(first[0]);
  if (sizes.size() != 3 || !std::ranges::all_of(sizes, is_number)) return std::nullopt;
  return read_classes(filled_lines(lines), file);
}

}  // namespace cosift
