#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <string_view>

#include "io/gene_sets/gene_sets.h"

namespace cosift {

namespace {

// Graphviz reads escapes and HTML entities within quotes.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return out;
}

std::string wrapped(const std::string& name) {
  constexpr std::size_t width = 22;
  Names lines(1);
  for (const std::string& word : split(name, ' ')) {
    if (!lines.back().empty() && lines.back().size() + word.size() > width) lines.emplace_back();
    lines.back().append(lines.back().empty() ? "" : " ").append(escaped(word));
  }
  return fmt::format("{}", fmt::join(lines, "\\n"));
}

}  // namespace

std::string sub_ontology_dot(const Ontology& ontology,
                             const std::map<Index, std::string>& captions) {
  Indices chosen;
  for (const auto& [term, caption] : captions) chosen.push_back(term);
  std::string dot =
      "digraph ontology {\n  rankdir=BT; nodesep=0.15; ranksep=0.3;\n"
      "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f2f2f2\", fontname=Helvetica, "
      "fontsize=11, margin=\"0.2,0.07\"];\n";
  for (const Index term : ontology.with_ancestors(chosen)) {
    const std::string id = escaped(ontology.ids[term]);
    const bool is_chosen = captions.contains(term);
    dot += fmt::format("  \"{}\" [label=\"{}\\n{}{}\"{}];\n", id, id, wrapped(ontology.names[term]),
                       is_chosen ? fmt::format("\\n{}", escaped(captions.at(term))) : "",
                       is_chosen ? ", fillcolor=\"#f5c977\"" : "");
    for (const auto& [parent, is_part_of] : ontology.parents[term]) {
      dot += fmt::format("  \"{}\" -> \"{}\"{};\n", id, escaped(ontology.ids[parent]),
                         is_part_of ? " [style=dashed]" : "");
    }
  }
  return dot + "}\n";
}

}  // namespace cosift
