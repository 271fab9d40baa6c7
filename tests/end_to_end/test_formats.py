import json
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from support import assert_same_weights
from writers import WRITERS, counts

pytestmark = pytest.mark.with_sbl


def imported(cosift, *words):
    path = cosift.new_path(".h5ad")
    cosift.run("import", *words, "-o", path)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return anndata.read_h5ad(path)


def dense(x):
    return x.toarray() if sparse.issparse(x) else np.asarray(x)


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_model(cosift, name):
    data = counts()
    words = WRITERS[name](data.copy(), cosift.folder)
    options = "--label", "label", "--transform", "log-cpm"
    expected = cosift.results("fit", cosift.save(data), *options)
    assert_same_weights(cosift.results("fit", *words, *options, ranks=3).weights,
                        expected.weights, 1e-7)
    copy = imported(cosift, *words)
    assert copy.to_df().astype(float).equals(data.to_df().astype(float))
    assert list(copy.obs.label) == list(data.obs.label)


def table(skip=0, annotations=0, rows=0, **options):
    return lambda path: pd.read_csv(path, sep="\t", skiprows=skip, float_precision="round_trip",
                                    index_col=0, **options).iloc[rows:, annotations:].astype(float
                                                                                             ).T


def compressed(path, group):
    with h5py.File(path) as file:
        parts = tuple(file[group][name][:] for name in ("data", "indices", "indptr"))
        width = file[group]["shape"][0] if "shape" in file[group] else file[group].attrs["shape"][1]
    return sparse.csr_matrix(parts, shape=(len(parts[2]) - 1, width))


SAMPLES = [
    ("Leukemia_hgu95av2.gct", (48, 12564), table(2, 1), ["Leukemia.cls", "label"], [24, 24]),
    ("Leukemia_symbols.txt", (48, 11548), table(0, 1), ["Leukemia.cls", "label"], [24, 24]),
    ("p100_v1.3.gct", (96, 96), table(2, 11, 19), ["pert_type"], [93, 3]),
    ("GSE51280_series_matrix.txt.gz", (24, 123), table(comment="!"), ["clinicalbenefit"], [12, 12]),
    ("cbio_data_expression_median.txt", (526, 6), table(0, 1),
     ["cbio_data_clinical_samples.txt", "SUBTYPE"], [232, 129, 80, 58, 2]),
    ("featurecounts_yeast.txt", (12, 5292), table(1, 5), [], []),
    ("gse14308_write_table.tsv", (12, 10000), table(), [], []),
    ("pbmc68k_new.h5ad", (700, 765), lambda path: anndata.read_h5ad(path).X, ["bulk_labels"],
     [240, 129, 95, 68, 54, 43, 31, 19, 13, 8]),
    ("anndataR_example.h5ad", (50, 100),
     lambda path: compressed(path, "X"), [], []),
    ("anndata_v0.7.8.h5ad", (30, 20), lambda path: anndata.read_h5ad(path).X, [], []),
    ("tenx_v3.h5", (1107, 507), lambda path: compressed(path, "matrix"), [], []),
    ("L1_DRG_20_example.loom", (20, 20), lambda path: h5py.File(path)["matrix"][:].T,
     ["Clusters"], [11, 9]),
    ("colon.mat", (62, 2000), lambda path: io.loadmat(path)["X"], ["Y"], [40, 22]),
]


@pytest.mark.parametrize("name, shape, read, label, sizes", SAMPLES, ids=[s[0] for s in SAMPLES])
def test_public_samples_are_read_as_others_read_them(cosift, public, name, shape, read, label,
                                                     sizes):
    path = public / "formats" / name
    words = [path] + (["--samples", path.with_name(label[0])] if len(label) == 2 else [])
    found = json.loads(cosift.run("inspect", *words, *(["--label", label[-1]] if label else []),
                                  "--json", ranks=2).stdout)
    assert (found["samples"], found["features"]) == shape
    assert sorted(found.get("classes", {}).values(), reverse=True) == sizes
    np.testing.assert_array_equal(dense(imported(cosift, *words).X), dense(read(path)))


def random_frame(random):
    pieces = ["a", "Ü", " b", "'", '"', ",", ";", "\t", "=", "0", "é/", "<"]

    def names(prefix, count):
        return [f"{prefix}{k}" + "".join(random.choice(pieces, 3)) + "x" for k in range(count)]

    rows, columns = random.integers(2, 12, 2)
    x = random.normal(size=(rows, columns)) * 10.0 ** random.integers(-8, 8)
    x[random.random(x.shape) < 0.3] = 0
    x[-1, -1] = np.nan
    return pd.DataFrame(x, names("s", rows), names("g", columns))


@pytest.mark.parametrize("seed", range(25))
def test_tables_round_trip(cosift, seed):
    random = np.random.default_rng(seed)
    frame = random_frame(random)
    separator, decimal = [(",", "."), ("\t", "."), (";", ","), (";", "."), ("\t", ",")][seed % 5]
    in_rows = random.random() < 0.5
    path = cosift.new_path(random.choice([".csv", ".txt.gz"]))
    (frame if in_rows else frame.T).to_csv(
        path, sep=separator, decimal=decimal, na_rep=random.choice(["", "NA", "NaN"]),
        lineterminator=random.choice(["\n", "\r\n"]), quoting=int(random.choice([0, 1])),
        encoding=random.choice(["utf-8", "utf-8-sig"]), index_label=[False, ""][seed % 2])
    copy = imported(cosift, path, "--samples-in", "rows" if in_rows else "columns")
    pd.testing.assert_frame_equal(copy.to_df(), frame, check_exact=True)


@pytest.mark.parametrize("seed", range(12))
def test_anndata_round_trips(cosift, seed):
    random = np.random.default_rng(seed)
    frame = random_frame(random).astype([np.float32, np.float64][seed % 2])
    count = len(frame)
    obs = pd.DataFrame({"kind": pd.Categorical(random.choice(["1", "2", None], count)),
                        "whole": pd.array(random.choice([3, -4, None], count), "Int32"),
                        "flag": random.random(count) < 0.5, "real": random.normal(size=count),
                        "text": frame.index}, frame.index)
    obs["kind"] = obs.kind.cat.set_categories(["1", "2"])
    storage = [np.array, sparse.csr_matrix, sparse.csc_matrix][seed % 3]
    data = anndata.AnnData(storage(frame.values), obs, pd.DataFrame(index=frame.columns),
                           dtype=frame.values.dtype)
    copy = imported(cosift, cosift.save(data, compression=[None, "gzip", "lzf"][seed // 4]))
    assert sparse.issparse(copy.X) == sparse.issparse(data.X)
    pd.testing.assert_frame_equal(copy.to_df(), frame, check_exact=True)
    assert list(copy.obs.kind.astype(str)) == list(obs.kind.astype(str))
    assert list(copy.obs.flag == "TRUE") == list(obs.flag)
    assert list(copy.obs.text) == list(obs.text)
    np.testing.assert_array_equal(copy.obs[["whole", "real"]], obs[["whole", "real"]].astype(float))
