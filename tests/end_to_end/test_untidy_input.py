import gzip
import os

import h5py
import numpy as np
import pytest
from scipy import sparse

from support import assert_same_weights, make_cohort
from writers import counts, csr_lzf, geo, saved, text


def each_line(change):
    return lambda content: "".join(change(line) + "\n" for line in content.splitlines())


SAVINGS = {
    "BOM and CRLF": lambda content: "\ufeff" + content.replace("\n", "\r\n"),
    "CR": lambda content: content.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "semicolons": lambda content: content.replace(",", ";").replace(".", ","),
    "Excel's hint": lambda content: "sep=,\n" + content,
    "comments": lambda content: "# Exported, by hand, today\n#\n" + content + "# The end\n",
    "title": lambda content: "Cohort A, 2024\n\n" + content,
    "padded title": lambda content: "Cohort" + "," * content.split()[0].count(",") + "\n" + content,
    "empty rows": lambda content: content.replace("\n", "\n\n,,\n"),
    "spaces": each_line(lambda line: " " + line.replace(",", " , ") + " "),
    "last delimiters": each_line(lambda line: line + ","),
    "decomposed accents": lambda content: content.replace("é", "e\u0301", 3),
    "row numbers": lambda content: "".join(
        f"{k or ''},{line}\n" for k, line in enumerate(content.splitlines())),
    "capitals": lambda content: content.replace("label", "LABEL"),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_files_as_people_save_them(cosift, name):
    data = make_cohort(20, 8, ("sain", "tumeur é"))
    data.X = data.X.astype(float)
    data.obs["age"] = np.linspace(30.5, 70, 20)
    matrix = text(SAVINGS[name](data.to_df().T.to_csv(index_label="gene")), cosift.folder)
    sheet = text(SAVINGS[name](data.obs[::-1].to_csv(index_label="id")), cosift.folder, "sheet")
    run = cosift.results("fit", *matrix, "--samples", *sheet, "--label", "label", "--covariates",
                         "age")
    assert run.summary["classes"] == {"sain": 10, "tumeur é": 10}
    assert_same_weights(run.weights, cosift.fit(data, "--covariates", "age").weights, 0)


def test_a_sheet_is_joined_by_id_and_says_what_matched(cosift, small):
    rows = [f"p{i // 2},s{i},{'NA' if i == 5 else 'ab'[i % 2]}\n" for i in range(43, 1, -1)]
    sheet = text("patient,sample,kind\n" + "".join(rows), cosift.folder)
    run = cosift.results("fit", small, "--samples", *sheet, "--label", "kind", ranks=2)
    assert run.summary["classes"] == {"a": 19, "b": 18}
    assert "matched 38 of 40 samples by its column 'sample'; 4 of its rows" in run.stdout
    assert "no row for 2 samples: s0, s1" in run.stderr and "left out 3 samples" in run.stderr


def test_a_sheet_from_r_is_joined_by_its_row_names(cosift, small):
    rows = [f'"s{i}","{"ab"[i % 2]}"\n' for i in range(40)]
    sheet = text('"","kind"\n' + "".join(rows), cosift.folder)
    run = cosift.results("fit", small, "--samples", *sheet, "--label", "kind")
    assert "matched 40 of 40 samples by its unnamed column" in run.stdout


@pytest.mark.parametrize("content, message", [
    ("id,kind\nT-1,a\nT-2,b\n", "The sheet has T-1, T-2; the matrix has s0, s1"),
    ("id,kind\ns0,a\ns1,b\ns0,b\n", "different rows for the sample 's0'"),
    ("id,pair,kind\ns0,s1,a\ns1,s0,b\n", "--id-column"),
    ("3 2 1\n# a b\na a b\n", "3 labels"),
    ("id,kind\ns0,sain\ns1,l\xe9sion\n".encode("latin-1"), "line 3"),
    ("id,kind\ns0,a\n".encode("utf-16"), "save it as UTF-8"),
])
def test_an_unusable_sheet_is_refused(cosift, small, content, message):
    assert message in cosift.error("inspect", small, "--samples", *text(content, cosift.folder),
                                   ranks=2)


def test_doubts_are_told_with_the_option_that_settles_them(cosift):
    frame = make_cohort().to_df()
    nameless = frame.rename(index=lambda name: "A" + name, columns=lambda name: "B" + name)
    path = text(nameless.to_csv(), cosift.folder)
    assert "--samples-in rows" in cosift.error("inspect", *path)
    assert "40: As0" in cosift.run("inspect", *path, "--samples-in", "rows").stdout

    path = text(frame.assign(age=np.arange(40), arm=np.arange(40) % 2).to_csv(), cosift.folder)
    doubtful = cosift.run("inspect", *path)
    assert "--measured age" in doubtful.stderr and "--annotation arm" in doubtful.stderr
    settled = cosift.run("inspect", *path, "--annotation", "arm", "--measured", "age")
    assert settled.stderr == "" and "31: g0" in settled.stdout

    table = frame.T
    table.loc["Total"] = table.sum()
    summed = cosift.run("inspect", *text(table.to_csv(), cosift.folder))
    assert "--measured Total" in summed.stderr and "30: g0" in summed.stdout

    data = make_cohort(classes=("normal", "tumour", "normal", "Tumour", "normal", "tumour"))
    path = cosift.save(data)
    assert "--label-case merge" in cosift.error("fit", path, "--label", "label", "-o", "o")
    assert list(cosift.fit(path, "--label-case", "merge").summary["classes"]) == [
        "normal", "tumour"]
    assert len(cosift.fit(path, "--label-case", "keep").summary["classes"]) == 3


def test_dates_draw_a_warning_and_raw_counts_get_a_logarithm(cosift):
    data = counts()
    data.X *= 50
    data.var_names = ["2-Sep", "01-Mar", "2024-09-02", "MARCH1", "HLA-A", *data.var_names[5:]]
    fit = cosift.fit(data)
    assert "dates: 2-Sep, 01-Mar, 2024-09-02." in fit.stderr
    assert fit.summary["transform"] == "log-norm"


def edited(words, name, value):
    with h5py.File(words[0], "r+") as file:
        file[name][3] = value
    return words


def huge(folder):
    with h5py.File(folder / "data.h5", "w") as file:
        file.create_dataset("x", (10**9, 10**6), "f4", chunks=(10, 10))
    return [folder / "data.h5", "--matrix", "x", "--samples-in", "rows"]


def huge_sparse(folder):
    words = csr_lzf(counts(), folder)
    with h5py.File(words[0], "r+") as file:
        file["X"].attrs["shape"] = (24, 2 * 10**9)
    return words


def unknown_filter(folder):
    words = saved(counts(), folder)
    with h5py.File(words[0], "r+") as file:
        del file["X"]
        file.create_dataset("X", (24, 40), "f4", chunks=(24, 40), compression=32015,
                            allow_unknown_filter=True).id.write_direct_chunk((0, 0), b"zstd")
    return words


def long_table():
    return counts(24, 3000).to_df().T.to_csv().encode()


@pytest.mark.parametrize("make, place", [
    (lambda folder: text(gzip.compress(long_table())[:-2000], folder), "near line"),
    (lambda folder: text("gene,s1,s2\ng1,1,2\ng2,3\ng3,4,5\n", folder), "line 3"),
    (lambda folder: text("gene,s1,s2\ng1,1,2\ng2,3,4,5\ng3,4,5\n", folder), "line 3"),
    (lambda folder: text("gene,s1,s2\ng1,1,2\ng2,3,low\ng3,4,5\n", folder), "'low' in column 's2'"),
    (lambda folder: text("gene\ts1\ts2\ng1\t1,234\t2\ng2\t3\t4\n", folder), "thousands"),
    (lambda folder: text('gene,s1\ng1,1\ng0,1\n"g2,3\ng3,4\n', folder), "line 4"),
    (lambda folder: text("1.5,2.5\n3.5,4.5\n", folder), "Add a header"),
    (lambda folder: text("#1.2\n999999999999\t2\nName\tD\ta\tb\ng\t-\t1\t2\n", folder), "line 2"),
    (lambda folder: text(geo(counts(), folder)[0].read_text()[:-25], folder), "truncated"),
    (lambda folder: edited(csr_lzf(counts(), folder), "X/indptr", 10**9), "/X/indptr"),
    (lambda folder: edited(csr_lzf(counts(), folder), "X/indptr", 0), "/X/indptr"),
    (lambda folder: edited(csr_lzf(counts(), folder), "X/indices", 40), "/X/indices"),
    (huge, "/x claims"), (huge_sparse, "/X is 24 by 2000000000"), (unknown_filter, "filter 32015"),
])
def test_damage_is_named_with_its_place_within_a_gigabyte(cosift, make, place):
    capped = [] if os.environ.get("COSIFT_SANITIZED") else ["prlimit", f"--as={10**9}"]
    words = make(cosift.folder)
    message = cosift.error("inspect", *words, wrapper=capped)
    assert words[0].name in message and place in message
    assert place in cosift.error("select", *words, "-o", "out", ranks=2)


def test_offsets_beyond_32_bits(cosift):
    """Only the last rows are asked for, and only their chunks are in the file."""
    data = counts(1000, 4)
    data.obs["label"] = [None] * 990 + list(data.obs.label[990:])
    expected = cosift.fit(data).weights
    tail = sparse.csr_matrix(data.X[990:])
    path = cosift.save(data)
    start = 2**32 + 5
    with h5py.File(path, "r+") as file:
        del file["X"]
        group = file.create_group("X")
        group.attrs.update({"encoding-type": "csr_matrix", "shape": data.shape})
        group["indptr"] = np.r_[0, [2**31] * 989, tail.indptr.astype(np.int64) + start]
        for name in ("data", "indices"):
            values = getattr(tail, name)
            array = group.create_dataset(name, (start + tail.nnz,), values.dtype, chunks=(2**18,))
            array[start:] = values
    assert_same_weights(cosift.fit(path).weights, expected, 1e-9)
