#include "io/formats/preamble.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "io/text/word_lists.h"

namespace cosift {

namespace {

TableLayout layout_of(TableHead head, Index text_columns) {
  std::vector<bool> is_text(head.header.size());
  std::fill_n(is_text.begin(), std::min(text_columns, std::ssize(is_text)), true);
  return {std::move(head), std::move(is_text)};
}

Names next_row(Lines& lines) {
  Fields fields;
  Records records(lines, '\t');
  if (!records.next(fields)) lines.refuse("the file ends before its table. Copy it again.");
  Names row;
  for (const std::string_view field : fields) row.push_back(lines.text(field));
  while (row.back().empty()) row.pop_back();
  return row;
}

Preamble gct_preamble(Lines& lines) {
  const std::string version = next_row(lines)[0];
  Indices sizes;
  for (const std::string& field : next_row(lines)) {
    for (const std::string& word : split_fields(field, ' '))
      sizes.push_back(static_cast<Index>(std::clamp(parse_number(word).value_or(-1), -1.0, 1e15)));
  }
  if ((sizes.size() != 2 && sizes.size() != 4) || std::ranges::min(sizes) < 0) {
    lines.refuse("a GCT file needs its numbers of rows and columns here, with tabs between.");
  }
  Preamble preamble{"GCT " + version.substr(1, 3),
                    layout_under_next_row(lines, sizes.size() == 4 ? 1 + sizes[2] : 2)};
  preamble.layout.text_rows = sizes.size() == 4 ? sizes[3] : 0;
  preamble.shape = {sizes[0], sizes[1]};
  return preamble;
}

// PLINK's genotypes, also after R has numbered the rows or dropped some of the first columns.
std::optional<Preamble> plink_preamble(const TableHead& head) {
  Names first = first_of(head.header, 8);
  for (std::string& title : first) title = lower_case(title);
  if (first_of(first, 6) == Names{"chr", "snp", "(c)m", "pos", "counted", "alt"}) {
    Preamble transposed{"PLINK", layout_of(head, 6)};
    transposed.layout.name_column = 1;
    return transposed;
  }
  const Indices pedigree =
      where(std::ssize(first), [&](Index c) { return word_lists::pedigree_titles.has(first[c]); });
  const Index ids = std::ranges::find(first, "iid") - first.begin();
  if (ids == std::ssize(first) || pedigree.size() < 2) return std::nullopt;
  Preamble preamble{"PLINK", layout_of(head, pedigree.back() + 1), SamplesIn::rows};
  preamble.layout.name_column = ids;
  return preamble;
}

Preamble delimited_preamble(Lines& lines) {
  const TableHead head = TableHead::read(lines);
  const Names& header = head.header;
  const std::string second = header.size() > 1 ? lower_case(header[1]) : "";
  if (lower_case(header[0]) == "geneid" && second == "chr" && header.size() > 5 &&
      lower_case(header[5]) == "length")
    return {"featureCounts", layout_of(head, 6)};
  if (lower_case(header[0]) == "hugo_symbol" || second == "entrez_gene_id")
    return {"cBioPortal", layout_of(head, second == "entrez_gene_id" ? 2 : 1)};
  if (std::optional<Preamble> plink = plink_preamble(head)) return std::move(*plink);
  return {head.delimiter == '\t'  ? "TSV"
          : head.delimiter == ' ' ? "a table with spaces"
                                  : "CSV",
          layout_of(head, 1), std::nullopt};
}

enum class Kind : std::uint8_t { delimited, gct_1_2, gct_1_3, geo_soft, geo_series };

Kind kind_of(Lines& lines) {
  for (const std::string& line : lines.peek(5)) {
    const std::string start = lower_case(line.substr(line.starts_with('"') ? 1 : 0, 20));
    if (start.starts_with("#1.2")) return Kind::gct_1_2;
    if (start.starts_with("#1.3")) return Kind::gct_1_3;
    for (const char* entity : {"^database", "^dataset", "^series", "^platform", "^sample"}) {
      if (start.starts_with(entity)) return Kind::geo_soft;
    }
    if (start.starts_with("!series_") || start.starts_with("!sample_")) return Kind::geo_series;
  }
  return Kind::delimited;
}

}  // namespace

TableLayout layout_under_next_row(Lines& lines, Index text_columns) {
  return layout_of({'\t', next_row(lines)}, text_columns);
}

Preamble Preamble::read(Lines& lines) {
  const Kind kind = kind_of(lines);
  if (kind == Kind::geo_soft) return geo_soft_preamble(lines);
  if (kind == Kind::geo_series) return geo_series_preamble(lines);
  return kind == Kind::delimited ? delimited_preamble(lines) : gct_preamble(lines);
}

bool format_annotates_samples(const std::string& file) {
  Lines lines(file);
  const Kind kind = kind_of(lines);
  return kind != Kind::delimited && kind != Kind::gct_1_2;
}

}  // namespace cosift
