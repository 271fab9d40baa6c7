#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "io/gene_sets/gene_sets.h"
#include "io/text/lines.h"

namespace cosift {

namespace {

struct Stanza {
  std::string id;
  std::string name;
  Names alt_ids;
  std::vector<std::pair<std::string, bool>> parents;  // With whether the link is part_of.
  bool is_obsolete = false;
};

// A value ends at an unescaped comment, or at modifiers in braces.
std::string value_of(std::string_view text) {
  std::string value;
  for (std::size_t k = 0; k < text.size() && text[k] != '!'; ++k) {
    if (text[k] == '{' && text.find('=', k) < text.find('}', k)) break;
    const bool escaped = text[k] == '\\' && k + 1 < text.size();
    if (escaped) ++k;
    value += escaped && (text[k] == 'n' || text[k] == 't' || text[k] == 'W') ? ' ' : text[k];
  }
  return value;
}

std::vector<Stanza> read_terms(const std::string& file) {
  constexpr std::string_view part_of = "part_of ";
  std::vector<Stanza> terms;
  bool in_term = false;
  Lines lines(file);
  while (const auto raw = lines.next()) {
    const std::string_view line = trim(*raw);
    if (line.starts_with('[')) in_term = line.starts_with("[Term]");
    if (line.starts_with("[Term]")) terms.emplace_back();
    const auto colon = line.find(':');
    if (!in_term || colon == std::string_view::npos) continue;
    const std::string_view tag = trim(line.substr(0, colon));
    const auto value = [&] { return lines.text(value_of(line.substr(colon + 1))); };
    Stanza& term = terms.back();
    if (tag == "id") term.id = value();
    if (tag == "name") term.name = value();
    if (tag == "alt_id") term.alt_ids.push_back(value());
    if (tag == "is_obsolete") term.is_obsolete = value() == "true";
    if (tag == "is_a") term.parents.emplace_back(value(), false);
    if (tag == "relationship" && value().starts_with(part_of))
      term.parents.emplace_back(trim(value().substr(part_of.size())), true);
  }
  std::erase_if(terms, [](const Stanza& term) { return term.id.empty(); });
  if (terms.empty())
    throw input_error("'{}' has no [Term] with an id. Check that it is an OBO file.", file);
  return terms;
}

}  // namespace

OboFile OboFile::read(const std::string& file) {
  const std::vector<Stanza> terms = read_terms(file);
  OboFile obo;
  Ontology& ontology = obo.ontology;
  for (const Stanza& term : terms) {
    if (term.is_obsolete || !obo.term_of.emplace(term.id, std::ssize(ontology.ids)).second)
      continue;
    ontology.ids.push_back(term.id);
    ontology.names.push_back(term.name);
  }
  // A merged term can be both obsolete and another's alt_id; the live one wins.
  for (const bool of_obsolete : {false, true}) {
    for (const Stanza& term : terms) {
      if (term.is_obsolete != of_obsolete) continue;
      const Index number = obo.term_of.emplace(term.id, obsolete).first->second;
      for (const std::string& id : term.alt_ids) obo.term_of.emplace(id, number);
    }
  }
  ontology.parents.resize(ontology.ids.size());
  Names unknown;
  for (const Stanza& term : terms) {
    if (term.is_obsolete) continue;
    for (const auto& [id, is_part_of] : term.parents) {
      const auto parent = obo.term_of.find(id);
      if (parent == obo.term_of.end()) {
        unknown.push_back(id);
      } else if (parent->second != obsolete) {
        ontology.parents[obo.term_of.at(term.id)].push_back({parent->second, is_part_of});
      }
    }
  }
  unknown = distinct(std::move(unknown));
  if (!unknown.empty())
    obo.warnings.push_back(fmt::format("skipped the links in '{}' to {}: {}.", file,
                                       counted(std::ssize(unknown), "unknown term"),
                                       list_names(unknown, 5)));
  return obo;
}

}  // namespace cosift
