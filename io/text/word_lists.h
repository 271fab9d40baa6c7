#pragma once

#include <array>
#include <vector>

#include "io/text/word_list.h"

/// Every word by which the readers recognise what a name or a value means. Lists in lower case are
/// compared with text in lower case. The keywords of a file format are with its reader.
namespace cosift::word_lists {

// Missing values ----------------------------------------------------------------------------------

/// In a matrix, spelled exactly so.
inline const WordList missing_numbers(
    "NA, NaN, nan, NAN, na, N/A, n/a, #N/A, null, NULL, <NA>, [Not Available]");

/// In an annotation: what R, pandas and spreadsheets write.
inline const WordList plain_missing_marks("na, n/a, n.a., nan, <na>, #n/a");

/// Those of SAS, ARFF, SQL dumps, the GDC, GEO's platforms, and failed formulas. "-" and "none" are
/// not here: they often mean negative, or no treatment.
inline const WordList missing_signs(
    "., ?, \\N, '--, ---, #VALUE!, #DIV/0!, #REF!, #NUM!, #NULL!, #NAME?");

/// Those of TCGA, which puts them in brackets, of the GDC, and of the sequence archives.
inline const WordList missing_phrases(
    "missing, unknown, unavailable, discrepancy, pending, no data, [completed], [na], [n/a], "
    "restricted access");
inline const WordList missing_after_not(
    "available, applicable, reported, evaluated, assessed, collected, provided, recorded, known, "
    "submitted, determined, performed, specified, done, tested, measured, stated, given, "
    "documented, allowed to collect");

/// These only draw a warning: ND is also a normal diet.
inline const WordList possible_missing_marks("nd, unk, unkn, tbd, undetermined, unspecified");

/// Beside these, `null` is a genotype.
inline const WordList genotype_words("wt, het, hom, ko, fl, knockout, present");
inline const WordList genotype_parts("wild, zygo, flox, null, +/, /+, -/-");

/// In a list of genes, unless the matrix has a gene of that name.
inline const WordList missing_genes("NA, #N/A");

// Yes, no and events ------------------------------------------------------------------------------

inline const WordList yes("1, true, t, yes, y");
inline const WordList no("0, false, f, no, n");

/// Words for one state of a patient.
struct EventSynonyms {
  bool is_event;
  WordList words;
};

inline const std::vector<EventSynonyms> events{
    {true, WordList("dead, deceased, died, death")},
    {false, WordList("alive, living")},
    {true, WordList("event")},
    {false, WordList("censored, censor, no event")},
    {true, WordList("relapse, relapsed, recurrence, recurred, recurred/progressed")},
    {true, WordList("progression, progressed")},
    {false, WordList("no relapse, no recurrence, no progression, diseasefree, disease free, "
                     "disease-free, progressionfree")}};

/// A yes may mean that there was no event if the column's name holds one of these. CNSR is CDISC's
/// name, and its 1 is a censored time.
inline const WordList survivor_stems(
    "cens, cnsr, alive, living, survived, survives, surviving, survivor, free, remission, lost");

/// Or if it is one of these,
inline const WordList survivor_titles("survival, survive, live");

/// or has one of these words.
inline const WordList negations("no, not, non, without");

/// Clinicians' shorthand: dead of disease or of other causes; no evidence of, or alive with,
/// disease.
inline const WordList other_words_for_dead("dod, doc, dwd, expired");
inline const WordList other_words_for_alive("ned, awd, survived, survivor, surviving");

/// A flag's name may have these beside the word that gives its sense.
inline const WordList flag_fillers("is, has, was, patient, status, flag, indicator, os");
inline const WordList details_of_events("date, day, days, months, year, years, time, age, cause");

/// How the words for each endpoint begin. A name with several is of the one that comes first.
inline const WordList recovery_stems(
    "recover, discharg, respon, healed, cure, engraft, resol, clear");
inline const WordList disease_stems(
    "relaps, recur, progress, metast, pfs, pfi, dfs, dfi, rfs, efs, dmfs, diseasefree, free");
inline const WordList death_stems(
    "dea, died, deceas, alive, living, vital, mortal, overall, os, dss");

// Rows and columns that hold no expression values -------------------------------------------------

/// None of these is a gene's symbol.
inline const WordList annotations(
    "label, class, group, condition, status, outcome, response, target, diagnosis, subtype, "
    "batch, age, sex, gender, stage, grade, time, fold, weight, patient, cluster, bmi, event, "
    "survival, censored, purity, description, length, width, start, end, position, chr, "
    "chromosome, strand, entrez, entrezid, entrezgene, total, totals, sum, mean, median, "
    "average, variance, stdev, phenotype");

/// These say so only beside one of those, or with other evidence.
inline const WordList weak_annotations(
    "gene, genes, transcript, tx, exon, exons, exonic, cds, feature, id, ncbi, hgnc, name, "
    "effective, eff, merged, len, size, pos, stop, bp, kb, gc, content, percent, percentage, "
    "pct, grand, row, col, column, all, library, lib, count, counts, read, reads, num, number, "
    "n, est, expected, raw, tpm, fpkm, rpkm, cpm, uq, unstranded, stranded, first, second, min, "
    "max, sd, var, stat, score, expr, expression, value, os, pfs, dfs, rfs, dss, overall, vital, "
    "days, months, years, follow, up, followup, last, at, of, to, in, tumor, tumour, sample, "
    "mapped, unmapped, aligned, assigned, unassigned, unique, uniquely, fragments, umi, umis, "
    "depth, txlen, basepairs, taxon, taxid, unigene, locuslink, gweight");

/// Names that are no phrase of such words, without their punctuation.
inline const WordList joined_annotations(
    "geneid, genename, genelength, sampleid, libsize, librarysize, colsums, rowsums, rowmeans, "
    "gccontent, percentagegenegccontent, basemean, log2foldchange, log2fc, logfc, logcpm, lfcse, "
    "aveexpr, pvalue, padj, adjpval, qvalue, ncountrna, nfeaturerna, percentmt, pctcountsmt, "
    "ngenes, ncounts, osmonths, osdays, pfsmonths, dfsmonths, rfsmonths");

/// Beside any other word, these describe a sample. Alone, a few are genes of the fly or the tomato.
inline const WordList clinical(
    "os, pfs, dfs, rfs, dss, dfi, pfi, dmfs, rin, pmi, ecog, kps, karnofsky, gleason, tmb, days, "
    "weeks, months, years, yrs, death, followup, futime, fustat, relapse, recurrence, dose, "
    "height, smoking, ploidy, cellularity");

/// What PLINK writes before the variants, in capitals.
inline const WordList pedigree_titles("fid, iid, sid, pat, mat, sex, phenotype");

/// What a row of sums is called, and no gene.
inline const WordList sums(
    "assigned, unassigned, mapped, unmapped, aligned, unaligned, library, reads, counts, depth, "
    "eweight");

/// What array scanners write beside each sample's signal.
inline const WordList statistics("detection, pval, pvalue, nbeads, narrays, stderr, stdev");

/// HTSeq's with and without their underscores, STAR's, and featureCounts'.
inline const WordList read_tallies(
    "nofeature, ambiguous, toolowaqual, notaligned, alignmentnotunique, nunmapped, "
    "nmultimapping, nnofeature, nambiguous, unassignedunmapped, unassignedreadtype, "
    "unassignedsingleton, unassignedmappingquality, unassignedchimera, unassignedfragmentlength, "
    "unassignedduplicate, unassignedmultimapping, unassignedsecondary, unassignednonsplit, "
    "unassignednofeatures, unassignedoverlappinglength, unassignedambiguity");

/// Cell Ranger's column, and scanpy's copy of it.
inline const WordList feature_type_titles("feature_type, feature_types");

/// MaxQuant's columns in which a + marks a row that is no protein of the sample.
inline const WordList false_protein_titles(
    "reverse, decoy, potentialcontaminant, contaminant, onlyidentifiedbysite");

/// How antibodies are named, spelled exactly so.
inline const WordList antibody_parts("TotalSeq");
inline const WordList antibody_prefixes("ADT_");
inline const WordList antibody_suffixes("_ADT, -ADT");

// Several columns for each sample -----------------------------------------------------------------

/// What stands before or after a sample's name in the title of its values, the best first.
inline const WordList abundances(
    "ratio h/l normalized, lfq intensity, maxlfq intensity, reporter intensity corrected, "
    "reporter intensity, intensity, ibaq, spectral count, read count, readcount, expected count, "
    "counts, count, tpm, fpkm, rpkm, cpm");

/// The same for the other columns that MaxQuant and FragPipe have for each sample.
inline const WordList other_measures(
    "peptides, unique peptides, razor + unique peptides, sequence coverage, identification type, "
    "ms/ms count, reporter intensity count, top3, ratio h/l, ratio h/l count, ratio h/l iso-count, "
    "ratio h/l type, ratio h/l variability [%], unique spectral count, total spectral count, "
    "unique intensity, total intensity, maxlfq unique intensity, maxlfq total intensity");

/// In place of a sample's name, these make it a column about all samples.
inline const WordList block_summaries(
    ", peptides, peptide, all, combined, combinedtotal, total, sum, mean, median, average, max, "
    "min");

/// Only the tables of those programs have one of these, here with only its letters.
inline const WordList protein_titles(
    "proteinids, majorityproteinids, leadingrazorprotein, leadingproteins, proteinid");

// Titles of columns -------------------------------------------------------------------------------

/// QIIME's, which only look like comments.
inline const WordList commented_titles("#SampleID, #Sample ID, #OTUID, #OTU ID");

inline const WordList sample_title_prefixes("sample, patient, cell, barcode, subject, donor, obs");
inline const WordList gene_title_prefixes(
    "gene, symbol, hugo, hgnc, probe, feature, id_ref, ensembl, entrez, transcript, target_id, "
    "var");

/// The words of a title over names of any kind.
inline const WordList name_titles(
    "gene, genes, geneid, genename, symbol, symbols, genesymbol, hugo, hgnc, probe, probes, "
    "probeset, probeid, set, feature, features, ensembl, entrez, entrezid, entrezgene, ncbi, "
    "transcript, target, tracking, locus, sample, samples, sampleid, patient, patients, "
    "patientid, cell, cells, barcode, subject, donor, case, participant, animal, run, array, "
    "hybridization, id, ids, identifier, name, names, rownames, ref, index, accession, row, no, "
    "number, x, mouse, rat, specimen, mirna, protein");

/// The last word of a title over samples' or patients' IDs.
inline const WordList id_titles(
    "id, ids, barcode, sample, samples, sampleid, samplename, patient, patientid, subject, "
    "specimen");

/// A word of a title over the IDs of other samples.
inline const WordList partner_titles(
    "matched, match, matching, pair, paired, partner, control, normal, reference, mother, "
    "father, parent, sibling, twin, replicate, duplicate");
inline const WordList row_number_titles("id, index, x, no, nr, row, number, unnamed0");

/// In a list of genes, with only their letters and digits.
inline const WordList gene_titles("feature, gene, genes, symbol, genesymbol, geneid, genename");
inline const WordList weak_gene_titles(
    "hgncsymbol, hugosymbol, externalgenename, ensemblgeneid, ensemblid, ensembl, entrezid, "
    "entrez, probeid, probe, features, names, name, id, x, v1");

/// As DESeq2, edgeR, limma, Seurat and scanpy have them; the adjusted ones first.
inline const WordList p_value_titles(
    "padj, fdr, adjpval, pvaladj, pvalsadj, qvalue, qval, pvalue, pval, pvals");
inline const WordList effect_titles("log2foldchange, logfc, avglog2fc, frequency, stdweight");

/// In a map of features, the best first.
inline const WordList symbol_title_parts("symbol, gene_name, gene name, gene");

/// A loom file's lists of IDs, the best first.
inline const WordList loom_sample_titles("CellID, obs_names, cell_names, colnames");
inline const WordList loom_gene_titles("Gene, var_names, gene_names, Accession, rownames");

/// How those of any other HDF5 file begin.
inline const WordList hdf5_sample_prefixes("sample, barcode, obs_names, cell_id");
inline const WordList hdf5_gene_prefixes("gene, feature, probe, symbol, var_names");

/// The words of a title over the individuals or specimens that samples come from,
inline const WordList individuals(
    "donor, patient, subject, subj, usubj, individual, indiv, ind, participant, person, "
    "volunteer, case, pid, mouse, rat, animal, sample, specimen, biopsy, orig, pt, library");

/// or over their batches, perhaps with the step that made them.
inline const WordList batches(
    "batch, plate, site, date, run, lane, chip, slide, flowcell, center, centre, hospital, "
    "institution, lab, laboratory, study, cohort, dataset, platform, instrument, operator, pool, "
    "plex, tmt, tss, sentrix");
/// Those that gather samples of their own population.
inline const WordList studies(
    "site, center, centre, hospital, institution, study, cohort, dataset");
inline const WordList batch_steps(
    "processing, processed, scan, seq, sequencing, extraction, rna, dna, hybridization, "
    "hybridisation, collection, library, prep, tissue, source, clinical, recruitment, array, ms, "
    "acquisition, experiment, sample, of, submission");

/// These say nothing in such a title.
inline const WordList id_words(
    "id, ids, ident, identifier, barcode, bcr, name, number, num, no, nr, code, uuid, submitter, "
    "ch, label, tag, host, unique");

/// With one of these, the title is over kinds of sample.
inline const WordList kind_words("type, subtype, group, class, status, strain, condition");

/// What Cell Ranger, Parse Biosciences and STARsolo call the .mtx files that share lists of names.
inline const WordList matrix_kinds(
    "matrix, count_matrix, DGE, unspliced, spliced, ambiguous, UniqueAndMult-EM, "
    "UniqueAndMult-Uniform, UniqueAndMult-PropUnique, UniqueAndMult-Rescue, umiDedup-Exact, "
    "umiDedup-NoDedup, umiDedup-1MM_All, umiDedup-1MM_Directional, umiDedup-1MM_CR, "
    "umiDedup-1MM_Directional_UMItools");

// Names of samples --------------------------------------------------------------------------------

/// These prove a name to be a sample's,
inline const WordList sample_barcode_prefixes("tcga-, tcga., gtex-, gtex., target-");

/// as these do before a long number.
inline const WordList sample_accession_prefixes("gsm, srr, err, ach-");

/// These only suggest it.
inline const WordList sample_name_prefixes("gsm, tcga, gtex, srr, err, sample, patient, cell");
inline const WordList sample_name_suffixes(".bam, .cel, .raw, .mzml, .wiff");

/// What is looked for within a longer name, with dots for punctuation.
inline const WordList embedded_accessions("gsm, srr, err, drr, srx");
inline const WordList embedded_barcodes("tcga., target., gtex.");
inline const WordList file_extensions(
    "bam, sam, cram, fastq, fq, sra, cel, idat, gpr, rcc, txt, tsv, csv, tab, sf, h5, gz, bz2, "
    "zip, count, counts, results, htseq, raw, wiff, wiff2, mzml, mzxml, mgf, dia, htrms, fcs");

/// What aligners and counting programs add to a file's name.
inline const WordList pipeline_suffixes(
    "sorted, sort, sortedbycoord, totranscriptome, out, dedup, markdup, rmdup, trimmed, genes, "
    "isoforms, quant, abundance, accepted, hits, counts, htseq, star, hisat2");

/// STAR puts these straight after the name.
inline const WordList star_suffixes("aligned, readspergene");

// Names of genes ----------------------------------------------------------------------------------

/// Before a long number, these prove a name to be a gene's,
inline const WordList gene_accession_prefixes("ens, ilmn_, nm_, fbgn, wbgene");

/// as Affymetrix's ending does.
inline const WordList probe_suffixes("_at");

/// These only suggest it.
inline const WordList gene_name_prefixes("ens, gene, probe");
inline const WordList well_known_genes(
    "actb, gapdh, tp53, trp53, egfr, myc, brca1, esr1, a1bg, b2m, cd4, kras, pten, erbb2");
inline const WordList refseq_prefixes("NM_, NR_, NP_, XM_, XR_, XP_");

/// What a spreadsheet makes of SEPT2 and MARCH1.
inline const WordList months("jan, feb, mar, apr, may, jun, jul, aug, sep, oct, nov, dec");

}  // namespace cosift::word_lists
