"""Files as QIIME, MaxQuant, PLINK, STARsolo, Parse and SeuratDisk write them."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from support import assert_same_weights, make_cohort
from test_formats import imported
from test_table_roles import SAMPLES, read_as, sheet, table, tsv
from writers import counts, tenx_folder, text


@pytest.mark.parametrize("title, below", [
    ("#SampleID", "#q2:types\tcategorical\tCategorical\tnumeric\n"),
    ("sample-id", "#q2:types\tcategorical\tcategorical\t\n#q2:missing\tblank\tblank\tblank\n"),
    ("#Sample ID", "# Runs 1 to 3\n#q2:types\t\tcategorical\n")])
def test_qiime_metadata_with_its_types(cosift, small, title, below):
    rows = "".join(f"s{i}\t{'ab'[i % 2]}\t{i % 3 + 1}\t{30 + i}\n" for i in range(40))
    path = text(f"{title}\tkind\trun\tage\n{below}{rows}", cosift.folder)
    run = cosift.results("fit", small, "--samples", *path, "--label", "kind", "--method", "ridge",
                         "--covariates", "run,age")
    assert "0 of its rows matched none" in run.stdout
    assert "run=2" in run.stdout and "age=" not in run.stdout


def test_display_names_above_a_header_are_no_header(cosift, small):
    rows = "".join(f"s{i}\t{'ab'[i % 2]}\n" for i in range(40))
    path = text(f"#Sample ID\tKind\n#STRING\tSTRING\nSAMPLE_ID\tKIND\n{rows}", cosift.folder)
    assert set(imported(cosift, small, "--samples", *path).obs.KIND) == {"a", "b"}


def protein_groups(values):
    """With the blocks of a search, and the last three rows marked."""
    def block(title, scale):
        return (values // scale).rename(columns=title.format)

    about = pd.DataFrame({"Gene names": values.index + "x", "Peptide counts (all)": "7",
                          "Peptides": 7, "Score": 12.5, "Intensity": values.sum(axis=1),
                          "iBAQ peptides": 30}, values.index)
    about.iloc[-5, 1] = "7;3"
    marks = pd.DataFrame("", values.index,
                         ["Only identified by site", "Reverse", "Potential contaminant"])
    for k in range(3):
        marks.iloc[k - 3, k] = "+"
    return pd.concat([about, block("Peptides {}", 90), block("Razor + unique peptides {}", 99),
                      block("Sequence coverage {} [%]", 80), block("Intensity {}", 2),
                      block("iBAQ {}", 3), block("LFQ intensity {}", 1), marks], axis=1)


def test_maxquant_gives_one_block_without_its_decoys(cosift):
    values = table(corner="Protein IDs")
    groups = protein_groups(values)
    path = tsv(cosift, groups)
    said = read_as(cosift, values[:-3], *path, *sheet(cosift))
    assert "12 columns of 'LFQ intensity'" in said.stdout and said.stderr == ""
    assert "--measured Reverse" in said.stdout
    read_as(cosift, values[:-3] // 3, *path, "--layer", "ibaq")
    read_as(cosift, values.drop(values.index[-3:-1]), *path, "--measured", "Potential contaminant")
    assert "LFQ intensity, Intensity, iBAQ" in cosift.error("inspect", *path, "--layer", "TMT")
    whole = (values[:-3] // 2).add_prefix("Intensity ")
    read_as(cosift, whole, *path, *sheet(cosift, whole.columns))
    from_r = groups.rename(columns=lambda title: title.replace(" ", ".").replace("+", "."))
    read_as(cosift, values[:-3], *tsv(cosift, from_r))


def test_perseus_writes_the_names_last(cosift):
    values = table(corner="Protein IDs")
    lines = values.add_prefix("LFQ intensity ").assign(**{"Protein IDs": values.index}).to_csv(
        sep="\t", index=False).splitlines(keepends=True)
    lines.insert(1, "#!{Type}" + "E\t" * 12 + "T\n")
    read_as(cosift, values, *text("".join(lines), cosift.folder))


@pytest.mark.parametrize("corner, titles", [
    ("Protein ID", ["{} MaxLFQ Intensity", "{} Intensity", "{} Unique Spectral Count"]),
    ("gene_id", ["{}_count", "{}_FPKM"])])
def test_measures_after_the_names_of_samples(cosift, corner, titles):
    values = table(corner=corner)
    blocks = [(values + k).rename(columns=title.format) for k, title in enumerate(titles)]
    read_as(cosift, values, *tsv(cosift, pd.concat(blocks[::-1], axis=1)))


def test_channels_summed_over_experiments_are_no_samples(cosift):
    values = table(samples=[f"{k} {run}" for run in "AB" for k in "1234"], corner="Protein IDs")
    both = pd.concat([table(samples=list("1234"), corner="Protein IDs"), values], axis=1)
    read_as(cosift, values, *tsv(cosift, pd.concat(
        [(both + 1).add_prefix("Reporter intensity "),
         both.add_prefix("Reporter intensity corrected ")], axis=1)))


def test_features_and_summaries_named_like_blocks_are_none(cosift):
    features = [f"CD{k} {measure}" for measure in ("count", "intensity") for k in range(4, 9)]
    values = table(features, corner=None)
    read_as(cosift, values, *tsv(cosift, values.T), *sheet(cosift))
    values = table(corner="Protein IDs")
    summed = values.assign(**{"Total intensity": 1, "Peptide count": 2, "Spectral count": 3})
    assert set(imported(cosift, *tsv(cosift, summed), "--samples-in", "columns").obs_names) >= set(
        SAMPLES)


@pytest.mark.parametrize("options, dropped", [
    ({"sep": " ", "index": False}, []), ({"sep": "\t", "index": False}, ["FID"]), ({}, ["PAT"])])
def test_plink_has_no_variants_among_its_first_columns(cosift, options, dropped):
    variants = pd.DataFrame(np.random.default_rng(0).binomial(2, 0.3, (12, 30)), SAMPLES,
                            [f"rs{j}_A" for j in range(30)])
    first = pd.DataFrame({"FID": np.arange(12) // 3, "IID": SAMPLES, "PAT": 0, "MAT": 0,
                          "SEX": [1, 2] * 6, "PHENOTYPE": [1] * 6 + [2] * 6}, SAMPLES)
    whole = first.drop(columns=dropped).join(variants).reset_index(drop=True)
    path = text(whole.to_csv(**options), cosift.folder)
    assert read_as(cosift, variants.T, *path).stderr == ""
    assert list(imported(cosift, *path).obs.PHENOTYPE) == list(first.PHENOTYPE)
    across = pd.DataFrame({"CHR": 1, "SNP": variants.columns, "(C)M": 0, "POS": range(30),
                           "COUNTED": "A", "ALT": "G"}).join(variants.T, on="SNP")
    read_as(cosift, variants.T, *tsv(cosift, across, index=False))


def test_a_gene_that_has_the_name_of_a_parent_column_stays(cosift):
    values = table()
    values = values.rename(index={values.index[25]: "Mat", values.index[26]: "PAT1"})
    assert read_as(cosift, values, *tsv(cosift, values)).stderr == ""


@pytest.mark.parametrize("prefix", ["", "GSM1_"])
def test_any_matrix_of_a_starsolo_folder_can_be_named(cosift, prefix):
    data = counts()
    folder = tenx_folder(data, cosift.folder, prefix)[0]
    names = ["spliced", "unspliced", "UniqueAndMult-EM"]
    for k, name in enumerate(names):
        io.mmwrite(folder / f"{prefix}{name}.mtx", sparse.csc_matrix(data.X.T * (k + 2)))
    for k, name in enumerate(names):
        copy = imported(cosift, folder / f"{prefix}{name}.mtx")
        assert copy.to_df().equals(data.to_df() * (k + 2))


@pytest.mark.parametrize("matrix, genes, cells", [
    ("count_matrix.mtx", "all_genes.csv", "cell_metadata.csv"),
    ("GSM1_DGE.mtx", "GSM1_genes.csv.gz", "GSM1_cell_metadata.csv.gz")])
def test_a_folder_of_parse_biosciences(cosift, matrix, genes, cells):
    data = counts(24, 24)
    folder = cosift.new_path()
    folder.mkdir()
    io.mmwrite(folder / matrix, sparse.csr_matrix(data.X), symmetry="general")
    pd.DataFrame({"gene_id": "E" + data.var_names, "gene_name": ["", *data.var_names[1:]],
                  "genome": "hg38"}).to_csv(folder / genes, index=False)
    wells = pd.DataFrame({"bc_wells": [f"01_02_{i:02}" for i in range(24)],
                          "sample": list(data.obs.label), "tscp_count": data.X.sum(axis=1)})
    wells.to_csv(folder / cells, index=False)
    copy = imported(cosift, folder)
    np.testing.assert_array_equal(copy.X.toarray(), data.X)
    assert list(copy.var_names) == ["Eg1", *data.var_names[1:]]
    assert list(copy.obs_names) == list(wells.bc_wells)
    assert list(copy.obs["sample"]) == list(data.obs.label)
    wells[1:].to_csv(folder / cells, index=False)
    assert "lists 23 cells" in cosift.error("inspect", folder, ranks=2)


def test_a_factor_from_seurat_disk_has_levels(cosift):
    data = make_cohort()
    data.obs = data.obs.assign(cluster=np.arange(40, dtype=np.int32) % 3, age=np.arange(40) % 7)
    path = cosift.save(data)
    with h5py.File(path, "r+") as file:
        file["obs/__categories/cluster"] = np.array(["0", "5", "10"], "S")
    said = cosift.fit(path, "--method", "ridge", "--covariates", "cluster,age").stdout
    assert "cluster=5" in said and "age=" not in said


def styled(value, marks):
    """As a spreadsheet shows it, with a fraction only if there is one."""
    return f"{value:,}".removesuffix(".0").translate(str.maketrans(",.", marks))


@pytest.mark.parametrize("marks, delimiter, turned", [
    (",.", ",", False), (",.", ";", True), (".,", ";", False), (".,", ";", True),
    ("\u202f,", "\t", False), ("'.", ";", False)])
def test_thousands_that_have_one_reading(cosift, marks, delimiter, turned):
    data = make_cohort()
    data.obs["dose"] = np.resize([1203.6, 980.5, 1250, 12, 2400.25], 40)
    expected = cosift.fit(data, "--method", "ridge", "--covariates", "dose").weights
    obs = data.obs.assign(dose=[styled(value, marks) for value in data.obs.dose])
    path = text((obs.T if turned else obs).to_csv(sep=delimiter, index_label="id"), cosift.folder)
    assert_same_weights(cosift.fit(data, "--method", "ridge", "--samples", *path, "--covariates",
                                   "dose").weights, expected, 0)
    values = table() / 2
    shown = values.applymap(lambda value: styled(value, marks)).to_csv(sep=delimiter)
    assert "Thousands are" in read_as(cosift, values, *text(shown, cosift.folder)).stdout


def test_thousands_beside_a_decimal_comma_are_refused(cosift):
    data = make_cohort()
    data.obs["dose"] = np.resize(["1,203.6", "980,5", "1,250"], 40)
    assert "separator of thousands" in cosift.error(
        "fit", cosift.save(data), "--label", "label", "--covariates", "dose", "-o", "o")
    values = table().astype(object)
    values.iloc[0, :2] = "1,203.6", "980,5"
    assert "thousands separators" in cosift.error("inspect", *tsv(cosift, values))


def test_odd_names_read_back_from_a_result(cosift):
    data = make_cohort(40, 8)
    data.var_names = ["'=q", "=r", "'s", "#t", "-u", *data.var_names[5:]]
    path = cosift.save(data)
    first = cosift.fit(path, "--method", "ridge")
    again = cosift.fit(path, "--method", "ridge", "--features", first.folder / "features.tsv")
    assert_same_weights(again.weights, first.weights, 0)


@pytest.mark.measures_memory
@pytest.mark.parametrize("head, unit, cause", [
    (b"gene", b",a", "line 1: there are over 3 million columns"),
    (b"gene\ts1\ng1\t1\ng2", b"\t", "line 3: there are over 3 million columns"),
    (b"gene", b" a", "over 3 million columns"), (b"gene,s1\ng1,1\n", b"\n", "over 500 times")])
def test_a_small_gzip_of_a_huge_table_is_refused_at_once(cosift, small, head, unit, cause):
    path = text(gzip.compress(head + unit * (20_000_000 // len(unit))), cosift.folder)
    for words in path, [small, "--samples", *path]:
        assert cause in cosift.error("inspect", *words, wrapper=["prlimit", f"--as={5 * 10**8}"])


def test_a_large_gzip_of_nearly_all_zeros_is_read(cosift):
    header = "gene" + "".join(f",s{i}" for i in range(3000))
    rows = (f"\ng{j}" + ",0" * j + ",1" + ",0" * (2999 - j) for j in range(2000))
    path = text(gzip.compress((header + "".join(rows)).encode()), cosift.folder)
    assert "2000: g0" in cosift.run("inspect", *path).stdout
