import json
import re
import resource

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

from support import as_anndata, assert_same_results, read_anndata


def cells(rows=120, columns=40, donors=4, by_donor=False, signal=3, seed=0):
    """Each donor has a run of cells, and levels of its own. Genes 0 to 2 mark the class b."""
    random = np.random.default_rng(seed)
    donor = np.arange(rows) * donors // rows
    codes = donor % 2 if by_donor else np.arange(rows) % 2
    means = 3 * random.lognormal(0, 0.4, (donors, columns))[donor]
    means[codes == 1, :3] *= signal
    data = as_anndata(random.poisson(means).astype(np.float32), np.array(["a", "b"])[codes])
    data.obs["who"] = [f"D{k}" for k in donor]
    return data


def pieces(data):
    return [data[data.obs.who == who].copy() for who in data.obs.who.unique()]


def write_all(cosift, parts, name="parts"):
    folder = cosift.folder / name
    folder.mkdir()
    for k, part in enumerate(parts):
        part.write_h5ad(folder / f"p{k}.h5ad")
    return folder


def write_tenx(part, folder, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    scipy.io.mmwrite(folder / f"{prefix}matrix.mtx", sparse.coo_matrix(part.X.T.astype(int)))
    (folder / f"{prefix}barcodes.tsv").write_text("".join(f"{n}\n" for n in part.obs_names))
    (folder / f"{prefix}genes.tsv").write_text("".join(f"i{n}\t{n}\n" for n in part.var_names))


def imported(cosift, *words):
    path = cosift.new_path(".h5ad")
    process = cosift.run("import", *words, "-o", path)
    data = read_anndata(path)
    data.X = sparse.csr_matrix(data.X).toarray()
    return data, process.stdout + process.stderr


def findings(results):
    return [(row["kind"], row["subject"]) for row in results.summary["checks"]]


@pytest.mark.parametrize("sparse_files", [1, 3])
def test_four_files_give_the_model_of_their_concatenation(cosift, sparse_files):
    data = cells()
    parts = pieces(data)
    parts[1] = parts[1][:, ::-1].copy()
    parts[2].X = parts[2].X.astype(float)
    for part in parts[-sparse_files:]:
        part.X = sparse.csr_matrix(part.X)
    folder = write_all(cosift, parts)
    data.X = data.X.astype(float)
    whole = cosift.fit(data)
    assert_same_results(cosift.fit(folder), whole)
    assert_same_results(cosift.fit(folder, "--threads", 2), whole)
    paths = sorted(folder.iterdir())
    several = cosift.results("fit", *paths, "--label", "label", ranks=3)
    assert_same_results(several, whole)
    assert several.summary["options"]["data"] == list(map(str, paths))
    assert not findings(several) and "warning" not in several.stderr
    assert_same_results(cosift.results("predict", whole.folder, *paths, ranks=2),
                        cosift.results("predict", whole.folder, cosift.save(data)))


def test_formats_genes_and_annotations_are_joined_by_name(cosift):
    data = cells()
    data.X = data.X.astype(float)
    data.X[40, 7] = 2 ** 24 + 1
    first, second, third, fourth = pieces(data)
    folder = cosift.folder / "mixed"
    write_tenx(second, folder / "a")
    first[:, 1:].copy().write_h5ad(folder / "B.h5ad")
    third.to_df().T.iloc[::-1].rename_axis("gene").to_csv(folder / "c10.tsv.gz", sep="\t")
    fourth.to_df().assign(extra=1, Label=fourth.obs.label).rename_axis("sample").to_csv(
        folder / "c2.csv")
    (folder / "README.md").write_text("Four donors.\n")
    joined, said = imported(cosift, folder)
    pd.testing.assert_frame_equal(joined.to_df(), data[:, 1:].to_df(), check_dtype=False,
                                  check_exact=True)
    assert list(joined.obs.file.unique()) == ["B.h5ad", "a", "c10.tsv.gz", "c2.csv"]
    assert list(joined.obs.label.isna()) == [False] * 30 + [True] * 60 + [False] * 30
    for words in "left out 2 not common to all: extra, g0", "label (in 2)", "over README.md":
        assert words in said
    assert "would replace" in cosift.error("import", folder, "-o", folder / "B.h5ad", "--force")


def test_repeated_barcodes_are_told_apart_and_a_sheet_joins_to_all(cosift):
    data = cells()
    for k, part in enumerate(pieces(data)):
        part.obs_names = [f"AAAC{i}-1" if i < 20 else f"TTT{k}x{i}-1" for i in range(30)]
        write_tenx(part, cosift.folder / "geo", f"GSM{k}_")
    joined, _ = imported(cosift, "geo")
    assert list(joined.obs_names[[30, 59]]) == ["GSM1_matrix.mtx:AAAC0-1", "TTT1x29-1"]
    sheet = pd.DataFrame({"barcode": [name.split(":")[-1] for name in joined.obs_names],
                          "file": list(joined.obs.file), "label": list(data.obs.label)})
    by_name = sheet.drop(columns="file").assign(barcode=joined.obs_names)
    by_file = pd.DataFrame({"file": joined.obs.file.unique(), "label": list("wxyz")})
    for table, labels in (sheet, sheet.label), (by_name, sheet.label), (
            by_file, np.repeat(by_file.label, 30)):
        table[::-1].to_csv(cosift.folder / "geo" / "sheet.csv", index=False)
        found, _ = imported(cosift, "geo", "--samples", "geo/sheet.csv")
        assert list(found.obs.label) == list(labels)


def test_inputs_that_are_no_cohort_are_refused(cosift, small):
    assert "the same input" in cosift.error("inspect", small, f"./{small.name}")
    other = cells()
    other.var_names = "x" + other.var_names
    assert "none of the genes" in cosift.error("inspect", small, cosift.save(other), ranks=2)
    for name in "raw", "filtered":
        write_tenx(other, cosift.folder / "outs" / f"{name}_feature_bc_matrix")
    assert "two forms of the same samples" in cosift.error("inspect", "outs")


def test_a_rank_opens_only_the_files_of_its_rows(cosift):
    folder = write_all(cosift, pieces(cells(donors=6)))
    trace = 'exec strace -f -e trace=openat -o "trace$OMPI_COMM_WORLD_RANK" "$@"'
    cosift.fit(folder, ranks=3, wrapper=["sh", "-c", trace, "sh"])
    opened = [set(re.findall(r"p(\d)\.h5ad", (cosift.folder / f"trace{rank}").read_text()))
              for rank in range(3)]
    assert opened == [set("012345"), set("23"), set("45")]


def test_200_files_need_few_descriptors(cosift):
    part = cells(rows=2, donors=1)
    part.X = sparse.csr_matrix(part.X)
    folder = write_all(cosift, [part])
    for k in range(1, 200):
        (folder / f"p{k}.h5ad").write_bytes((folder / "p0.h5ad").read_bytes())
    shown = cosift.run("inspect", folder, "--json",
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert json.loads(shown.stdout)["samples"] == 400


def test_a_label_of_whole_files_does_not_flatter(cosift):
    data = cells(rows=400, columns=100, donors=16, by_donor=True, signal=1)
    parts = pieces(data)
    for part in parts:
        del part.obs["who"]
    folder = write_all(cosift, parts)
    words = "--method", "ridge", "--folds", 4
    honest = cosift.cv(folder, *words)
    assert findings(honest) == [("related_samples", "file")]
    assert "--pseudobulk file" in honest.stderr
    flattered = cosift.cv(folder, *words, "--independent")
    assert findings(flattered) == [("outcome_is_batch", "file")]
    assert_same_results(honest, cosift.cv(folder, *words, "--group-column", "file"))
    assert honest.metrics["auc"] + 0.1 < flattered.metrics["auc"]
    assert findings(cosift.fit(write_all(cosift, parts[:2], "two"))) == [
        ("outcome_is_batch", "file")]


def summed(data, keys):
    sums = data.to_df().groupby([data.obs[key].astype(str) for key in keys]).sum()
    return sums.set_axis(["_".join(np.atleast_1d(name)) for name in sums.index])


def test_pseudobulk_sums_counts_and_keeps_constant_annotations(cosift):
    data = cells(by_donor=True)
    data.obs["kind"] = ["T", "B", "B", None] * 30
    data.obs["depth"] = np.arange(120)
    known = data[data.obs.kind.notna()]
    data.X = sparse.csr_matrix(data.X)
    path = cosift.save(data)
    sums, said = imported(cosift, path, "--pseudobulk", "who,kind")
    pd.testing.assert_frame_equal(sums.to_df(), summed(known, ["who", "kind"]))
    assert list(sums.obs) == ["label", "who", "kind", "cells"]
    assert list(sums.obs.cells) == list(known.obs.groupby(["who", "kind"]).size())
    assert "left out 30 cells" in said and "left out: depth" in said
    again, _ = imported(cosift, cosift.save(sums), "--pseudobulk", "who,kind")
    assert list(again.obs.cells) == list(sums.obs.cells)
    (cosift.folder / "donors.csv").write_text("id,age\nD3,33\nD2,32\nD1,31\nD0,30\n")
    some, _ = imported(cosift, path, "--pseudobulk", "who", "--where", "kind=T",
                       "--samples", "donors.csv")
    pd.testing.assert_frame_equal(some.to_df(), summed(known[known.obs.kind == "T"], ["who"]))
    assert list(some.obs.age) == [30, 31, 32, 33]


def test_a_pseudobulk_model_is_that_of_the_sums_and_sums_new_cells(cosift):
    data = cells(rows=400, donors=16, by_donor=True)
    data.obs = data.obs.rename(columns={"who": "donor"})
    assert "--pseudobulk donor" in cosift.fit(data).stderr
    sums = summed(data, ["donor"])
    bulk = as_anndata(sums.to_numpy(), list(data.obs.groupby("donor").label.first()[sums.index]))
    bulk.obs_names = list(sums.index)
    plain = cosift.fit(bulk)
    for ranks, words in (3, []), (0, ["--threads", 2]):
        model = cosift.fit(data, "--pseudobulk", "donor", *words, ranks=ranks)
        assert_same_results(model, plain)
    path = cosift.save(bulk)
    assert "--pseudobulk none" in cosift.error("predict", model.folder, path, "-o", "new")
    assert_same_results(cosift.results("predict", model.folder, cosift.save(data), ranks=2),
                        cosift.results("predict", model.folder, path, "--pseudobulk", "none"))


def test_a_model_of_summed_files_predicts_one_file_from_its_layer(cosift):
    data = cells(rows=160, donors=16, by_donor=True)
    data.layers["counts"], data.X = data.X, np.log1p(data.X)
    folder = write_all(cosift, pieces(data))
    model = cosift.fit(folder, "--pseudobulk", "file", "--layer", "counts")
    (cosift.folder / "sheet.csv").write_text("file,truth\np3.h5ad,b\np4.h5ad,a\n")
    calls = cosift.results("predict", model.folder, folder / "p3.h5ad", "--samples", "sheet.csv")
    assert calls.table("predictions")[["sample", "predicted"]].values.tolist() == [["p3.h5ad", "b"]]


@pytest.mark.parametrize("value", [0.5, -1, np.nan])
def test_pseudobulk_refuses_what_is_no_count(cosift, value):
    data = cells()
    data.X[100, 5] = value
    assert "cell 's100', gene 'g5'" in cosift.error(
        "inspect", cosift.save(data), "--pseudobulk", "who", ranks=2)


def test_pseudobulk_refuses_a_label_that_varies_within_a_sum(cosift):
    assert "Add 'label' to --pseudobulk" in cosift.error(
        "fit", cosift.save(cells()), "--label", "label", "--pseudobulk", "who", "-o", "model")
