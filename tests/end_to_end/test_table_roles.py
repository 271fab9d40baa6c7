"""What each row and column is, where its place says otherwise."""

import numpy as np
import pandas as pd
import pytest

from support import as_anndata, assert_same_weights
from test_formats import imported
from writers import WRITERS, counts, saved, tenx_folder, text

SAMPLES = [f"P{100 + 7 * i}" for i in range(12)]
SYMBOLS = [f"{a}{b}R{k % 9 + 1}" for k, (a, b) in enumerate(
    (a, b) for a in "BDFHKL" for b in "ACEIMOUY")]


def table(genes=SYMBOLS, samples=SAMPLES, corner="gene", logs=False):
    random = np.random.default_rng(1)
    x = random.poisson(2 ** (random.uniform(5, 12, (len(genes), 1))
                             + random.normal(0, 0.3, (len(genes), len(samples)))))
    return pd.DataFrame(np.log2(x).round(3) if logs else x, pd.Index(genes, name=corner), samples)


def tsv(cosift, frame, **options):
    return text(frame.to_csv(sep="\t", **options), cosift.folder, cosift.new_path(".tsv").name)


def sheet(cosift, samples=SAMPLES):
    rows = [f"{name},{'ab'[i % 2]}\n" for i, name in enumerate(samples)]
    return ["--samples", *text("id,kind\n" + "".join(rows), cosift.folder, "sheet.csv")]


def read_as(cosift, expected, *words):
    """Checks the names and values, also that three ranks agree, and gives what was said."""
    copy = imported(cosift, *words).to_df().T
    assert list(copy.index) == list(map(str, expected.index))
    assert list(copy.columns) == list(map(str, expected.columns))
    np.testing.assert_array_equal(copy, expected)
    return cosift.run("inspect", *words, ranks=3 if "--samples" in words else 0)


@pytest.mark.parametrize("tallies", [
    ["no_feature", "ambiguous", "too_low_aQual"], ["X__no_feature", "X__not_aligned"],
    ["N-unmapped", "N-noFeature"], ["Unassigned_NoFeatures"]])
@pytest.mark.parametrize("in_rows", [False, True])
def test_tallies_are_set_aside_wherever_they_stand(cosift, tallies, in_rows):
    whole = table(SYMBOLS[:9] + tallies + SYMBOLS[9:] + ["GAPDH"], corner=None)
    path = tsv(cosift, whole.T if in_rows else whole)
    said = read_as(cosift, whole.drop(tallies), *path)
    assert ", ".join(tallies) in said.stdout and said.stderr == ""
    read_as(cosift, whole.drop(tallies[1:]), *path, "--measured", tallies[0])


@pytest.mark.parametrize("name", ["csr_lzf", "loom", "tenx_folder", "gct_with_cls", "workbook"])
def test_tallies_stay_out_of_the_totals_in_any_format(cosift, name):
    data = counts()
    data.var_names = [*data.var_names[:5], "__no_feature", *data.var_names[6:]]
    options = "--label", "label", "--transform", "log-cpm"
    expected = cosift.results("fit", cosift.save(data[:, np.arange(40) != 5].copy()), *options)
    run = cosift.results("fit", *WRITERS[name](data, cosift.folder), *options, ranks=2)
    assert_same_weights(run.weights, expected.weights, 1e-7)


def test_names_that_only_resemble_annotations_are_kept_in_silence(cosift):
    genes = ["NA", "N_1", "__1", "AGER", "age-1", "MAX", "GC", "SET", "Start1", "TOTAL1", "endos",
             "PAR1", "EFS", "FOLD_at", *SYMBOLS]
    for samples in [["Start_1", "Start_2", "End_1", "End_2"], ["naive", "GC", "memory", "plasma"],
                    [*SAMPLES, "Reference"]]:
        assert read_as(cosift, table(genes, samples),
                       *tsv(cosift, table(genes, samples))).stderr == ""
    across = table(genes[::-1][:-1] + ["null"]).T.rename_axis("sample")
    assert read_as(cosift, across.T, *tsv(cosift, across)).stderr == ""


@pytest.mark.parametrize("name", ["Total counts", "lib.size", "Summe"])
@pytest.mark.parametrize("place", [0, len(SYMBOLS)])
def test_totals_are_known_by_name_or_by_their_sums(cosift, name, place):
    clean = table()
    rows = pd.concat([clean[:place], clean.sum().to_frame(name).T, clean[place:]])
    columns = clean.copy()
    columns.insert(min(place, 12), name, clean.sum(axis=1))
    for frame in rows.rename_axis("gene"), rows.T.rename_axis("sample"), columns:
        assert f"'{name}'" in read_as(cosift, clean, *tsv(cosift, frame)).stderr
    read_as(cosift, columns, *tsv(cosift, columns), "--measured", name)


@pytest.mark.parametrize("write", [saved, tenx_folder])
def test_features_of_other_types_are_no_genes(cosift, write):
    data = counts()
    data.var["feature_types"] = (["Gene Expression"] * 30 + ["Antibody Capture"] * 4
                                 + ["Gene Expression"] * 4 + ["CRISPR Guide Capture"] * 2)
    frame = data.to_df().T
    words = write(data, cosift.folder)
    said = read_as(cosift, frame.iloc[np.r_[:30, 34:38]], *words).stdout
    assert "4 features of the type Antibody Capture" in said and "CRISPR" in said
    read_as(cosift, frame[:38], *words, "--measured", "Antibody Capture")


def test_types_that_mark_no_genes_drop_nothing_and_untyped_antibodies_are_named(cosift):
    data = counts()
    data.var["feature_type"] = ["protein_coding", "lncRNA"] * 20
    assert read_as(cosift, data.to_df().T, cosift.save(data)).stderr == ""
    mixed = table([*SYMBOLS, "CD3_TotalSeqB"])
    assert "antibodies for genes: CD3_TotalSeqB" in read_as(
        cosift, mixed, *tsv(cosift, mixed)).stderr


def test_a_model_finds_the_features_that_it_was_told_to_keep(cosift):
    frame = table([*SYMBOLS, "age", "__no_feature"], logs=True)
    path = tsv(cosift, frame)
    fitted = cosift.results("fit", *path, *sheet(cosift), "--label", "kind", "--method", "ridge",
                            "--measured", "age,__no_feature")
    assert "model's 50 genes" in cosift.results("predict", fitted.folder, *path, ranks=2).stdout


GSM = [f"GSM{5000 + i}" for i in range(12)]
ENSEMBL = [f"ENSG{k:011}" for k in range(48)]


@pytest.mark.parametrize("genes, samples", [
    (SYMBOLS, GSM), (ENSEMBL, SAMPLES), (SYMBOLS + ["TP53", "ACTB"], SAMPLES)])
def test_names_beyond_doubt_overrule_the_corner(cosift, genes, samples):
    frame = table(genes, samples, "sample")
    for lying in frame, frame.T.rename_axis("Gene"):
        assert "belies their title" in read_as(cosift, frame, *tsv(cosift, lying)).stdout


def test_a_corner_at_odds_with_the_names_is_refused_and_an_honest_one_is_not(cosift):
    path = tsv(cosift, table(corner="sample"))
    message = cosift.error("inspect", *path)
    assert "the title 'sample' disagree" in message and "--samples-in columns" in message
    read_as(cosift, table(), *path, *sheet(cosift))
    knockouts = table(samples=["TP53", "PTEN", "KRAS", "WT"])
    cell_lines = table(list(range(900, 930)), SYMBOLS)
    for frame in knockouts, table(samples=["G1", "G2", "G3"]), cell_lines:
        read_as(cosift, frame, *tsv(cosift, frame))
        read_as(cosift, frame, *tsv(cosift, frame.T.rename_axis("sample")))


@pytest.mark.parametrize("title", ["", "X", "Unnamed: 0", "index"])
def test_row_numbers_give_way_to_names_after_sorting_and_filtering(cosift, title):
    frame = table().reset_index().sample(frac=0.8, random_state=0)
    path = tsv(cosift, frame, index_label=title)
    assert "numbers the rows" in read_as(cosift, frame.set_index("gene"), *path).stdout


def test_ids_that_are_numbers_stay_the_names(cosift):
    entrez = list(np.random.default_rng(0).choice(10**6, 48, replace=False))
    for corner in "", "id", "EG":
        for logs in False, True:
            frame = table(entrez, GSM, corner, logs)
            read_as(cosift, frame, *tsv(cosift, frame.assign(symbol=SYMBOLS)))
    patients = [310, 207, 451, 122, 980, 333]
    for frame in [table(samples=patients), table(samples=patients, corner="Hs", logs=True),
                  table(samples=[1, 2, 3], corner="Hs")]:
        read_as(cosift, frame, *tsv(cosift, frame), "--samples-in", "columns")
    frame = table(samples=patients, corner="Hs")
    read_as(cosift, frame, *tsv(cosift, frame), *sheet(cosift, patients))


@pytest.mark.parametrize("logs", [False, True])
@pytest.mark.parametrize("place", [5, 12])
def test_names_are_found_in_any_column(cosift, logs, place):
    clean = table(logs=logs)
    frame = clean.copy()
    frame.insert(place, "Symbol", SYMBOLS)
    frame.insert(place, "biotype", "coding")
    assert "named by the column 'Symbol'" in read_as(
        cosift, clean, *tsv(cosift, frame, index=False)).stdout
    read_as(cosift, clean, *tsv(cosift, clean.T.assign(sample=SAMPLES), index=False))


def test_an_annotation_in_the_first_column_names_nothing(cosift):
    clean = table()
    bed = clean.reset_index().set_index([["1", "2"] * 24, np.arange(48) * 900]).rename_axis(
        ["chr", "start"])
    read_as(cosift, clean, *tsv(cosift, bed))
    read_as(cosift, clean, *tsv(cosift, bed.droplevel("chr")))
    labelled = clean.T.set_index(pd.Index(["a", "b"] * 6, name="kind"))
    copy = imported(cosift, *tsv(cosift, labelled), "--label", "kind")
    assert list(copy.obs.kind) == ["a", "b"] * 6 and copy.obs_names[1] == "s2"
    read_as(cosift, clean, *tsv(cosift, labelled.assign(tube=SAMPLES)), *sheet(cosift))


@pytest.mark.parametrize("frame, options, cause", [
    (table(), {"header": False}, "no header"),
    (table(ENSEMBL, SAMPLES[:2]).assign(P100=0, P107=1), {"header": False}, "no header"),
    (table(["N_unmapped", *ENSEMBL]).mul([999] + [1] * 48, axis=0), {"header": False}, "no header"),
    (table(list(range(7000, 7048))), {"header": False}, "no header"),
    (table().mul([0] + [1.01] * 47, axis=0), {"header": False, "float_format": "%g"}, "no header"),
    (table(), {"index": False}, "first column of names"),
    (table(samples=["Length", "TPM", "NumReads"]), {}, "measures of one sample"),
])
def test_a_table_without_its_names_is_refused(cosift, frame, options, cause):
    assert cause in cosift.error("inspect", *tsv(cosift, frame, **options), "--samples-in",
                                 "columns")


def test_columns_that_describe_genes_need_two_witnesses(cosift):
    random = np.random.default_rng(2)
    clean = table()
    by_name = clean.assign(geneLength=500, end_position=9, baseMean=1.5)
    assert "'geneLength'" in read_as(cosift, clean, *tsv(cosift, by_name)).stderr
    by_name_and_values = clean.assign(GC=random.random(48))
    assert "its name and its values" in read_as(
        cosift, clean, *tsv(cosift, by_name_and_values)).stderr
    unnamed = clean.assign(tss=random.integers(10**7, 10**8, 48), cpg=random.integers(9, 999, 48))
    path = tsv(cosift, unnamed)
    assert "'tss' for a sample, though" in read_as(cosift, unnamed, *path).stderr
    assert "its values and the sample sheet" in read_as(cosift, clean, *path, *sheet(cosift)).stderr
    read_as(cosift, clean, *path, *sheet(cosift, [name.lower() for name in SAMPLES]))
    read_as(cosift, unnamed.drop(columns="tss"), *path, *sheet(cosift), "--measured", "cpg")


def test_samples_stay_whether_a_sheet_omits_them_or_they_are_oddly_named(cosift):
    frame = table(samples=["pool", *SAMPLES, "End"])
    frame["P177"] = frame.P177.to_numpy()[::-1]
    read_as(cosift, frame, *tsv(cosift, frame), *sheet(cosift, [*SAMPLES[:-1], "End"]))


def test_grouped_digits_and_faulty_cells_are_never_taken_in_silence(cosift):
    def grouped(mark):
        return tsv(cosift, table().applymap(lambda count: f"{count:,}".replace(",", mark)))

    for mark in "\u00a0", "\u202f", " ":
        assert "no thousands separators" in cosift.error("inspect", *grouped(mark))
    assert "points separate thousands" in cosift.run("inspect", *grouped(".")).stderr
    assert cosift.run("inspect", *tsv(cosift, table(logs=True), float_format="%.3f")).stderr == ""
    names_last = table().astype(object).assign(gene=SYMBOLS)
    names_last.iloc[0, 0] = "#DIV/0!"
    assert "'#DIV/0!' in column 'P100' of row 'BAR1'" in cosift.error(
        "inspect", *tsv(cosift, names_last, index=False), *sheet(cosift))


def test_a_value_beyond_the_limit_is_named_and_never_imputed(cosift):
    x = counts().X.astype(float)
    x[22, 7] = -1e300
    path = cosift.save(as_anndata(x, ["a", "b"] * 12))
    for more in [], ["--impute", "mean"]:
        message = cosift.error("fit", path, "--label", "label", "-o", "out", *more, ranks=3)
        assert "-1e+300 at sample 's22', gene 'g7'" in message and "below 1e+140" in message


@pytest.mark.parametrize("title", ["Mouse", "Tier"])
def test_notes_do_not_displace_numeric_sample_ids(cosift, title):
    clean = table(samples=list(np.random.default_rng(0).permutation(12) + 101))
    frame = clean.T.rename_axis(title).assign(notes=[f"cage {i}" for i in range(12)])
    words = [*tsv(cosift, frame), "--samples-in", "rows"]
    assert ("for names" in read_as(cosift, clean, *words).stderr) == (title == "Tier")
    assert read_as(cosift, clean, *words, "--annotation", title).stderr == ""


def test_shuffled_numbers_name_the_samples_above_counts(cosift):
    shuffled = list(np.random.default_rng(0).permutation(12) + 101)
    for corner in "miRNA", "Gene Symbol (HGNC approved)", "Hs":
        frame = table(samples=shuffled, corner=corner)
        assert read_as(cosift, frame, *tsv(cosift, frame), "--samples-in", "columns").stderr == ""
    frame = table([*SYMBOLS, "TP53"], [310, 207, 451, 122], "Hs v")
    path = tsv(cosift, frame)
    assert "--annotation 'Hs v'" in cosift.error("inspect", *path)
    assert read_as(cosift, frame, *path, "--annotation", "Hs v").stderr == ""
    assert "for names" in read_as(cosift, frame, *path, "--samples-in", "columns").stderr


@pytest.mark.parametrize("gene", ["A1BG", "Xist", "VARS"])
@pytest.mark.parametrize("count", [1, 7, 900000])
def test_one_sample_without_a_header_is_refused(cosift, gene, count):
    frame = table([gene, *SYMBOLS], ["P1"])
    frame.iloc[0] = count
    assert "no header" in cosift.error("inspect", *tsv(cosift, frame, header=False),
                                       "--samples-in", "columns")


@pytest.mark.parametrize("in_rows", [False, True])
def test_clinical_numbers_are_no_genes(cosift, in_rows):
    clean = table(logs=True)
    facts = ["days_to_death", "RIN", "os", "age at initial diagnosis"]
    frame = pd.concat([clean, table(facts, logs=True)])
    path = tsv(cosift, frame.T.rename_axis("sample") if in_rows else frame)
    said = read_as(cosift, clean, *path).stderr
    assert all(f"'{name}'" in said for name in facts)
    assert "--annotation 'age at initial diagnosis'," in said
    assert read_as(cosift, frame, *path, "--measured", ",".join(facts)).stderr == ""


def test_features_that_may_be_clinical_stay_and_only_doubtful_ones_are_named(cosift):
    proteins = table([f"{name} binding protein" for name in ["sex hormone", "alpha", "beta"]]
                     + SYMBOLS[:9])
    proteins = proteins.iloc[::-1].iloc[np.r_[:5, 11, 5:11]]
    fly = table([*SYMBOLS[:24], "rin", "endA", *SYMBOLS[24:]])
    for frame in proteins, fly:
        assert read_as(cosift, frame, *tsv(cosift, frame)).stderr == ""
    frame = table(logs=True).T.rename_axis("sample").assign(ldh=np.arange(12) * 70 + 200)
    assert "'ldh' for a gene, though" in read_as(cosift, frame.T, *tsv(cosift, frame)).stderr


@pytest.mark.parametrize("name", ["Total mapped reads", "Assigned", "Uniquely mapped"])
def test_summary_rows_are_no_genes(cosift, name):
    frame = table([*SYMBOLS, "N_unmapped", name])
    assert f"'{name}'" in read_as(cosift, frame[:48], *tsv(cosift, frame)).stderr


def test_columns_that_describe_genes_are_named_without_a_sheet(cosift):
    random = np.random.default_rng(2)
    frame = table(samples=[f"P{i}" for i in range(50)])
    frame.insert(25, "span", random.integers(500, 9000, 48))
    assert "'span' for a sample, though" in read_as(cosift, frame, *tsv(cosift, frame)).stderr
    clean = table(logs=True)
    for title in "{}.Detection Pval", "Detection Pval":
        scanned = pd.concat([column for name in SAMPLES for column in (
            clean[name], pd.Series(random.random(48), clean.index, name=title.format(name)))],
            axis=1)
        assert "12 columns named like statistics" in read_as(
            cosift, clean, *tsv(cosift, scanned)).stderr
