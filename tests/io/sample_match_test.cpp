#include "io/names/sample_match.h"

#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <vector>

namespace cosift {
namespace {

constexpr Index unmatched = SampleMatch::none;

TEST(SampleMatch, ALooserFormMatchesEitherWayRoundAndIsSaid) {
  for (const auto& [one, other, how] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"kv1a", "KV1A", "letter case"},
           {"Émile 2", "émile\u00A02", "letter case"},
           {"7", "007", "as numbers"},
           {"1001.0", "1001", "as numbers"},
           {"X123.A", "123-A", "punctuation"},
           {"x12_b", "12 B", "punctuation"},
           {"P1.CD4.", "P1 CD4+", "punctuation"},
           {"AAAC.1", "AAAC\u20131", "punctuation"},
           {"/data/run 2/P-1.bam", "P-1", "file name"},
           {"C:\\arrays\\P1.CEL.gz", "p1", "file name"},
           {R"(D:\ms\S1.raw)", "S1", "file name"},
           {R"(D:\ms\S1.raw)", "S1.mzML", "file name"},
           {R"(\\server\runs\S1.d\)", "S1", "file name"},
           {R"(D:\ms\S1)", "S1", "file name"},
           {"/data/S1.wiff.dia", "S1", "file name"},
           {"bam/P1.bam", "P1.bam", "file name"},
           {"CD4_sorted.bam", "CD4_sorted", "file name"},
           {"P1.sorted.dedup.bam", "P1", "file name"},
           {"P1Aligned.sortedByCoord.out.bam", "P1", "file name"},
           {"P1_ReadsPerGene.out.tab", "P1", "file name"},
           {"salmon/P1/quant.sf", "P1", "file name"},
           {"P1_S12_L001_R1_001.fastq.gz", "P1", "file name"},
           {"X9.A.genes.results", "9-A", "file name"},
           {"GSM12345_liver.CEL.gz", "GSM12345", "accession"},
           {"TCGA.A1.A0SB.01A.11R.A144.07", "TCGA-A1-A0SB", "barcode"},
           {"TCGA-A1-A0SB-01A-11R-A144-07", "TCGA-A1-A0SB-01", "barcode"},
           {"TCGA-A1-A0SB-01A-11R-A144-07", "tcga-a1-a0sb-01a", "barcode"},
           {"TARGET-20-PANLIN-09A-01R", "TARGET-20-PANLIN", "barcode"},
           {"GTEX-1117F-0226-SM-5GZZ7", "GTEX-1117F", "barcode"}}) {
    for (const SampleMatch& match :
         {match_samples({one, "p"}, {"q", other}), match_samples({other, "p"}, {"q", one})}) {
      EXPECT_EQ(match.rows, (Indices{1, unmatched})) << one;
      EXPECT_EQ(match.exact, 0);
      ASSERT_EQ(match.notes.size(), 1U) << one;
      for (const std::string& part : {one, other, how})
        EXPECT_NE(match.notes[0].find(part), std::string::npos) << match.notes[0];
      EXPECT_EQ(match.warnings, Names());
    }
  }
}

TEST(SampleMatch, NearMissesStayApart) {
  for (const Names& pair : std::vector<Names>{{"S1", "S10"},
                                              {"S1-1", "S11"},
                                              {"S1", "S1_2"},
                                              {"S1", "S1_R1.bam"},
                                              {"1.1", "1.10"},
                                              {"-1", "1"},
                                              {"XA1", "A1"},
                                              {"P1_CD4+", "P1_CD4-"},
                                              {"CD4+CD8-", "CD4-CD8+"},
                                              {"P1_CD4+", "P1_CD4"},
                                              {"12/2019", "2019"},
                                              {"S1.d", "S1"},
                                              {R"(D:\S1\S2.raw)", "S1"},
                                              {R"(D:\ms\S1.2)", "S1"},
                                              {"AAAC-1", "AAAC-2"},
                                              {"GSM12345_a", "GSM12345_b"},
                                              {"GSM123456", "GSM12345"},
                                              {"12345678901234567", "12345678901234568"},
                                              {"TCGA-A1-A0SB-01A", "TCGA-A1-A0SB-11A"},
                                              {"TCGA-A1-A0SB-01A-11R", "TCGA-A1-A0SB-01B"},
                                              {"TCGA-A1-A0SB-11A", "TCGA-A1-A0SB-01"},
                                              {"", ""}}) {
    EXPECT_EQ(match_samples({pair[0]}, {pair[1]}).recognised(), 0) << pair[0];
    EXPECT_EQ(match_samples({pair[1]}, {pair[0]}).recognised(), 0) << pair[0];
  }
  EXPECT_EQ(match_samples({"t/1.bam", "t/2.bam"}, {"t/1.bam", "n/2.bam"}).rows,
            (Indices{0, unmatched}));
}

TEST(SampleMatch, EachOfManyNamesFindsItsOwn) {
  constexpr Index count = 20'000;
  Names samples;
  Names ids;
  Indices rows;
  for (Index i = 0; i < count; ++i) {
    samples.push_back("cell." + std::to_string(i));
    ids.push_back((i % 2 == 0 ? "cell." : "Cell-") + std::to_string(count - 1 - i));
    rows.push_back(count - 1 - i);
  }
  const SampleMatch match = match_samples(samples, concatenated(ids, ids));
  EXPECT_EQ(match.rows, rows);
  EXPECT_EQ(match.exact, count / 2);
}

TEST(SampleMatch, TwoNamesAreNeverMerged) {
  EXPECT_EQ(match_samples({"a1", "A1"}, {"A1", "a1"}).rows, (Indices{1, 0}));
  EXPECT_EQ(match_samples({"a1", "A1"}, {"a1", "b"}).rows, (Indices{0, unmatched}));
  EXPECT_EQ(match_samples({"ab", "Ab"}, {"ab", "AB"}).rows, (Indices{0, unmatched}));
  EXPECT_EQ(match_samples({"t/P1.bam", "n/P1.bam", "t/P2.bam"}, {"P1", "P2"}).rows,
            (Indices{unmatched, unmatched, 1}));
  EXPECT_EQ(match_samples({"CD4."}, {"CD4+", "CD4-"}).ambiguity,
            "'CD4.' resembles both 'CD4+' and 'CD4-'");
  const SampleMatch paired = match_samples({"TCGA-A-1-01A", "TCGA-A-1-11A", "TCGA-A-2-01A"},
                                           {"TCGA-A-2", "TCGA-A-2", "TCGA-A-1"});
  EXPECT_EQ(paired.rows, (Indices{unmatched, unmatched, 0}));
  EXPECT_EQ(paired.ambiguous, 2);
  EXPECT_EQ(paired.ambiguity, "'TCGA-A-1-01A' and 'TCGA-A-1-11A' both resemble 'TCGA-A-1'");
}

TEST(SampleMatch, NormalTissueJoinedToItsPatientDrawsAWarning) {
  const SampleMatch match =
      match_samples({"TCGA-A-1-11A", "TCGA-A-2-01A"}, {"TCGA-A-1", "TCGA-A-2"});
  ASSERT_EQ(match.warnings.size(), 1U);
  EXPECT_NE(match.warnings[0].find("1 sample of normal tissue"), std::string::npos);
  EXPECT_EQ(match_samples({"TCGA-A-1-11A"}, {"TCGA-A-1-11"}).warnings, Names());
}

TEST(SampleMatch, WordsThatAllNamesShareAreTakenOffWithAWarning) {
  const Names ids{"KV-03", "KV-01", "KV-02"};
  for (const Names& names : std::vector<Names>{
           {"X.data.KV.01.hg38.bam", "X.data.KV.02.hg38.bam", "X.data.KV.03.hg38.bam"},
           {"TPM_KV-01", "TPM_KV-02", "TPM_KV-03"},
           {"KV-01-1", "KV-02-1", "KV-03-1"}}) {
    const SampleMatch match = match_samples(names, ids);
    EXPECT_EQ(match.rows, (Indices{1, 2, 0})) << names[0];
    EXPECT_EQ(match.warnings.size(), 1U);
    EXPECT_EQ(match_samples(ids, names).rows, (Indices{2, 0, 1})) << names[0];
  }
  EXPECT_EQ(match_samples({"a_pre", "b_pre", "c_pre"}, {"a_post", "b_post", "c_post"}).matched, 0);
  EXPECT_EQ(match_samples({"a_T", "b_T", "c_N"}, {"a", "b", "c"}).matched, 0);
  EXPECT_EQ(match_samples({"ctrl_1", "ctrl_2", "ctrl_3"}, {"1", "2", "3"}).matched, 0);
}

}  // namespace
}  // namespace cosift
