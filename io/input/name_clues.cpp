#include "io/input/name_clues.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "engine/base/text.h"

namespace cosift {

namespace {

class WordList {
 public:
  explicit WordList(std::string_view spaced) {
    for (const std::string& word : split(spaced, ' ')) words_.insert(word);
  }
  bool has(std::string_view word) const { return words_.contains(word); }

 private:
  std::set<std::string, std::less<>> words_;
};

// None of these is a gene's symbol.
const WordList annotation_words(
    "label class group condition status outcome response target diagnosis subtype batch age sex "
    "gender stage grade time fold weight patient cluster bmi event survival censored purity "
    "description length width start end position chr chromosome strand entrez entrezid entrezgene "
    "total totals sum mean median average variance stdev");

// These say so only beside one of those, or with other evidence.
const WordList lesser_words(
    "gene genes transcript tx exon exons exonic cds feature id ncbi hgnc name effective eff merged "
    "len size pos stop bp kb gc content percent percentage pct grand row col column all library "
    "lib count counts read reads num number n est expected raw tpm fpkm rpkm cpm uq unstranded "
    "stranded first second min max sd var stat score expr expression value os pfs dfs rfs dss "
    "overall vital days months years follow up followup last at of to in tumor tumour sample");

// Names that are no such phrase, without their punctuation.
const WordList annotation_phrases(
    "geneid genename genelength sampleid libsize librarysize colsums rowsums rowmeans gccontent "
    "percentagegenegccontent basemean log2foldchange log2fc logfc logcpm lfcse aveexpr pvalue padj "
    "adjpval qvalue ncountrna nfeaturerna percentmt pctcountsmt ngenes ncounts osmonths osdays "
    "pfsmonths dfsmonths rfsmonths");

const WordList title_words(
    "gene genes geneid genename symbol symbols genesymbol hugo hgnc probe probes probeset probeid "
    "set feature features ensembl entrez entrezid entrezgene ncbi transcript target tracking locus "
    "sample samples sampleid patient patients patientid cell cells barcode subject donor case "
    "participant animal run array hybridization id ids identifier name names rownames ref index "
    "accession row no number x");

// HTSeq's with and without their underscores, STAR's, and featureCounts'.
const WordList read_tallies(
    "nofeature ambiguous toolowaqual notaligned alignmentnotunique nunmapped nmultimapping "
    "nnofeature nambiguous unassignedunmapped unassignedreadtype unassignedsingleton "
    "unassignedmappingquality unassignedchimera unassignedfragmentlength unassignedduplicate "
    "unassignedmultimapping unassignedsecondary unassignednonsplit unassignednofeatures "
    "unassignedoverlappinglength unassignedambiguity");

// Bytes beyond ASCII count as letters.
bool is_punctuation(unsigned char c) {
  return c < 128 && std::isalnum(c) == 0;
}

std::string squashed(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, is_punctuation);
  return letters;
}

// Of gene_length, Gene.Length or geneLength, in lower case.
Names words_of(std::string_view name) {
  std::string spaced;
  unsigned char before = 0;
  for (const unsigned char c : name) {
    if (std::islower(before) != 0 && std::isupper(c) != 0) spaced += ' ';
    spaced += is_punctuation(c) ? ' ' : static_cast<char>(c);
    before = c;
  }
  Names words = split(lower_case(spaced), ' ');
  std::erase(words, "");
  return words;
}

bool is_annotation_phrase(const Names& words) {
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return annotation_words.has(word) || lesser_words.has(word);
  });
}

}  // namespace

int side_of_title(std::string_view title) {
  const std::string lower = lower_case(title);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts,
                               [&](std::string_view start) { return lower.starts_with(start); });
  };
  if (starts_with_any({"sample", "patient", "cell", "barcode", "subject", "donor", "obs"}))
    return 1;
  return starts_with_any({"gene", "symbol", "hugo", "hgnc", "probe", "feature", "id_ref", "ensembl",
                          "entrez", "transcript", "target_id", "var"})
             ? -1
             : 0;
}

bool is_title_of_names(std::string_view title) {
  const Names words = words_of(title);
  return is_title_of_row_numbers(title) || words.back() == "id" ||
         std::ranges::all_of(words, [](const std::string& word) { return title_words.has(word); });
}

bool is_title_of_row_numbers(std::string_view title) {
  static const WordList titles("id index x no nr row number unnamed0");
  const std::string letters = squashed(title);
  return letters.empty() || titles.has(letters) || title == "...1";
}

bool is_annotation_name(std::string_view name) {
  if (annotation_phrases.has(squashed(name))) return true;
  if (has_digit(name)) return false;
  const Names words = words_of(name);
  return is_annotation_phrase(words) && std::ranges::any_of(words, [](const std::string& word) {
           return annotation_words.has(word);
         });
}

bool may_be_annotation_name(std::string_view name) {
  return is_annotation_name(name) || is_annotation_phrase(words_of(name));
}

bool is_read_tally(std::string_view name) {
  constexpr std::size_t shortest = 9;
  if (name.size() < shortest || has_digit(name)) return false;
  if (name.starts_with("X_")) name.remove_prefix(1);  // From R's make.names.
  return read_tallies.has(squashed(name));
}

std::string shape_of(std::string_view name) {
  std::string shape;
  for (const char c : name) {
    const char kind = is_punctuation(c) ? c : c >= '0' && c <= '9' ? '9' : 'a';
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

bool has_digit(std::string_view name) {
  return std::ranges::any_of(name, [](char c) { return c >= '0' && c <= '9'; });
}

}  // namespace cosift
