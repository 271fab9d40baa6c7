#include "io/tables/name_kinds.h"

#include <algorithm>
#include <functional>
#include <set>

#include "engine/base/text.h"
#include "io/names/name_parts.h"

namespace cosift {

namespace {

class WordList {
 public:
  explicit WordList(std::string_view spaced) {
    for (const std::string& word : split(spaced, ' ')) words_.insert(word);
  }
  bool has(std::string_view word) const { return words_.contains(word); }
  bool has_any(const Names& words) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return has(word); });
  }
  bool has_all(const Names& words) const {
    return std::ranges::all_of(words, [&](const std::string& word) { return has(word); });
  }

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
    "overall vital days months years follow up followup last at of to in tumor tumour sample "
    "mapped unmapped aligned assigned unassigned unique uniquely fragments umi umis depth txlen "
    "basepairs taxon taxid unigene locuslink gweight");

// Beside any other word, these describe a sample. Alone, a few are genes of the fly or the tomato.
const WordList clinical_words(
    "os pfs dfs rfs dss dfi pfi dmfs rin pmi ecog kps karnofsky gleason tmb days weeks "
    "months years yrs death followup futime fustat relapse recurrence dose height smoking ploidy "
    "cellularity");

// What a row of sums is called, and no gene.
const WordList summary_words(
    "assigned unassigned mapped unmapped aligned unaligned library reads counts depth eweight");

// What array scanners write beside each sample's signal.
const WordList statistic_words("detection pval pvalue nbeads narrays stderr stdev");

const WordList partner_words(
    "matched match matching pair paired partner control normal reference mother father parent "
    "sibling twin replicate duplicate");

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
    "accession row no number x mouse rat specimen mirna protein");

// HTSeq's with and without their underscores, STAR's, and featureCounts'.
const WordList read_tallies(
    "nofeature ambiguous toolowaqual notaligned alignmentnotunique nunmapped nmultimapping "
    "nnofeature nambiguous unassignedunmapped unassignedreadtype unassignedsingleton "
    "unassignedmappingquality unassignedchimera unassignedfragmentlength unassignedduplicate "
    "unassignedmultimapping unassignedsecondary unassignednonsplit unassignednofeatures "
    "unassignedoverlappinglength unassignedambiguity");

// Without the numbers and single letters of age-1 and endA.
Names real_words(std::string_view name) {
  Names words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return word.size() < 2 || has_digit(word); });
  return words;
}

// FOLD_at is a probe for folD, and IgG_TotalSeqB an antibody.
bool is_reagent(std::string_view name) {
  return name.ends_with("_at") || name.find("TotalSeq") != std::string_view::npos;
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
  return is_title_of_row_numbers(title) || words.back() == "id" || title_words.has_all(words);
}

bool is_title_of_ids(std::string_view title) {
  static const WordList endings(
      "id ids barcode sample samples sampleid samplename patient patientid subject specimen");
  const Names words = words_of(title);
  return !words.empty() && (endings.has(words.back()) || endings.has(alphanumeric_key(title)) ||
                            title.ends_with("ID"));
}

bool is_title_of_own_ids(std::string_view title) {
  return is_title_of_ids(title) &&
         (title_words.has_all(words_of(title)) || alphanumeric_key(title) == "samplename");
}

bool is_title_of_partners(std::string_view title) {
  return partner_words.has_any(words_of(title));
}

bool is_title_of_row_numbers(std::string_view title) {
  static const WordList titles("id index x no nr row number unnamed0");
  const std::string letters = alphanumeric_key(title);
  return letters.empty() || titles.has(letters) || title == "...1";
}

bool is_annotation_name(std::string_view name) {
  if (annotation_phrases.has(alphanumeric_key(name))) return true;
  if (has_digit(name) || is_reagent(name)) return false;
  const Names words = words_of(name);
  return is_annotation_phrase(words) && annotation_words.has_any(words);
}

bool may_be_annotation_name(std::string_view name) {
  return is_annotation_name(name) || is_annotation_phrase(words_of(name));
}

FeatureName kind_of_feature_name(std::string_view name) {
  if (is_reagent(name)) return FeatureName::symbol;
  const Names words = real_words(name);
  if (words.size() > 1) {
    if (may_be_annotation_name(name)) return FeatureName::annotation;
    return annotation_words.has_any(words) || clinical_words.has_any(words)
               ? FeatureName::clinical_phrase
               : FeatureName::phrase;
  }
  const std::string letters = alphanumeric_key(name);
  if (summary_words.has(letters)) return FeatureName::annotation;
  return clinical_words.has(letters) ? FeatureName::clinical_word : FeatureName::symbol;
}

bool is_statistic_name(std::string_view name) {
  return statistic_words.has_any(words_of(name)) || alphanumeric_key(name).ends_with("pvalue");
}

bool is_read_tally(std::string_view name) {
  constexpr std::size_t shortest = 9;
  if (name.size() < shortest || has_digit(name)) return false;
  if (name.starts_with("X_")) name.remove_prefix(1);  // From R's make.names.
  return read_tallies.has(alphanumeric_key(name));
}

}  // namespace cosift
