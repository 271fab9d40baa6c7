#include "io/gene_sets/gene_sets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/base/error.h"
#include "io/text/records.h"

namespace cosift {

Index GeneSets::add_gene(const std::string& name) {
  const auto [entry, is_new] = number_of_.try_emplace(name, std::ssize(genes));
  if (is_new) genes.push_back(name);
  return entry->second;
}

std::optional<Index> GeneSets::find_gene(const std::string& name) const {
  const auto found = number_of_.find(name);
  return found == number_of_.end() ? std::nullopt : std::optional(found->second);
}

GeneSets read_annotations(const std::string& gaf_file, const std::string& obo_file) {
  enum Column : std::uint8_t { symbol = 2, qualifier, term, needed };
  OboFile obo = OboFile::read(obo_file);
  GeneSets sets;
  sets.members.resize(obo.ontology.ids.size());
  sets.warnings = obo.warnings;
  Names unknown;
  Lines lines(gaf_file);
  while (const auto line = lines.next()) {
    if (trim(*line).empty() || line->starts_with('!')) continue;
    const Names fields = split(*line, '\t');
    if (fields.size() < needed)
      lines.refuse(
          "a GAF line has the symbol in its third field and the term in its fifth, with tabs "
          "between. Check the file.");
    if (std::ranges::count(split(fields[qualifier], '|'), "NOT") > 0 || fields[symbol].empty())
      continue;
    const auto found = obo.term_of.find(fields[term]);
    if (found == obo.term_of.end()) {
      unknown.push_back(lines.text(fields[term]));
    } else if (found->second != OboFile::obsolete) {
      sets.members[found->second].push_back(sets.add_gene(lines.text(fields[symbol])));
    }
  }
  unknown = distinct(std::move(unknown));
  if (sets.genes.empty()) {
    throw input_error(
        "no annotation in '{}' is to a term of '{}'. The first has {}; the second has {}. Use "
        "files of one ontology.",
        gaf_file, obo_file, list_names(unknown, 3), list_names(obo.ontology.ids, 3));
  }
  if (!unknown.empty()) {
    sets.warnings.push_back(fmt::format(
        "skipped the annotations in '{}' to {} that '{}' lacks: {}.", gaf_file,
        counted(std::ssize(unknown), "unknown term"), obo_file, list_names(unknown, 5)));
  }
  sets.terms = std::move(obo.ontology);
  propagate(sets.terms, sets.members, obo_file);
  return sets;
}

}  // namespace cosift
