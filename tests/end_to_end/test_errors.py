import h5py
import numpy as np
import pytest

from support import EXAMPLE, as_anndata, make_cohort

FIT = ["fit", "--label", "label", "-o", "out"]
any_rank_count = pytest.mark.parametrize("ranks", [0, 3])


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()
            if path.name != "checkpoints"}


@any_rank_count
def test_files_that_cannot_be_read(cosift, small, ranks):
    (cosift.folder / "cut.h5ad").write_bytes(small.read_bytes()[:5000])
    (cosift.folder / "noise.h5ad").write_bytes(np.random.default_rng(0).bytes(5000))
    (cosift.folder / "empty.h5ad").touch()
    h5py.File(cosift.folder / "bare.h5ad", "w").close()
    (cosift.folder / "hollow").mkdir()
    for name, cause in [("absent.h5ad", "No such file"), ("cut.h5ad", "truncated"),
                        ("noise.h5ad", "not an HDF5 file"), ("empty.h5ad", "is empty"),
                        ("bare.h5ad", "not AnnData"), ("hollow", "is a folder"),
                        (".", "read as one cohort")]:
        message = cosift.error(*FIT, name, ranks=ranks)
        assert f"'{name}'" in message and cause in message
    assert not (cosift.folder / "out").exists()


@any_rank_count
def test_a_damaged_chunk_that_only_the_last_rank_reads(cosift, small, ranks):
    with h5py.File(small, "r+") as file:
        x = file.pop("X")[:]
        chunked = file.create_dataset("X", data=x, chunks=(4, 30), compression="gzip")
        chunked.id.write_direct_chunk((36, 0), b"not gzip")
    assert "at /X" in cosift.error(*FIT, small, ranks=ranks)


@any_rank_count
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_missing_value_that_only_the_last_rank_holds(cosift, ranks, value):
    data = make_cohort()
    data.X[38, 17] = data.X[39, 2] = value
    message = cosift.error(*FIT, cosift.save(data), ranks=ranks)
    assert "2 missing values" in message and "sample 's38', gene 'g17'" in message


@any_rank_count
@pytest.mark.parametrize("words, expected", [
    (["--label", "lable"], "Did you mean 'label'?"),
    (["--lable", "label"], "Did you mean '--label'?"),
    (["--label", "label", "--param", "iteratons=3"], "Did you mean 'iterations'?"),
    (["--label", "label", "--classes", "tumour"], "only one class, 'tumour'"),
])
@pytest.mark.with_sbl
def test_mistakes_get_one_message(cosift, small, ranks, words, expected):
    assert expected in cosift.error("cv", small, "-o", "out", *words, ranks=ranks)


@pytest.mark.parametrize("words, expected", [
    (["--method", "slb"], "Did you mean 'sbl'?"),
    (["--method", "sbl,sbl"], "twice"),
    (["--param", "iterations=0"], "from 1 to 1000"),
    (["--param", "solver=newtn"], "Did you mean 'newton'?"),
    (["--param", "prune"], "NAME=VALUE"),
    (["--param", "sbl-plain.prune=0.1"], "Add sbl-plain to --method"),
    (["--param", "solver=newton", "--param", "curvature=lbfgs"], "cannot go with"),
    (["--positive", "tumor"], "Did you mean 'tumour'?"),
    (["--classes", "normal,tumor"], "Did you mean 'tumour'?"),
    (["--folds", "41"], "Set --folds to 40 or less"),
    (["--folds", "1"], "--folds must be"),
    (["--seed", "-1"], "--seed must be"),
    (["--folds"], "--folds"),
    (["--folds", "--quiet"], "--folds"),
    (["--label", "other"], "given twice"),
    (["extra.h5ad"], "'extra.h5ad'"),
    (["--config", "absent.ini"], "'absent.ini'"),
])
@pytest.mark.with_sbl
def test_bad_options(cosift, small, words, expected):
    assert expected in cosift.error("cv", small, "--label", "label", "-o", "out", *words)


def test_bad_commands(cosift, small):
    assert "Commands:" in cosift.error()
    assert "Did you mean 'predict'?" in cosift.error("perdict")
    assert "--label COLUMN is missing" in cosift.error("fit", small, "-o", "out")
    assert "DATA is missing" in cosift.error(*FIT)
    assert "Did you mean 'pairs'?" in cosift.error("simulate", "pair", "-o", "x.h5ad")
    assert "Raise --columns" in cosift.error("simulate", "cohort", "--columns", 5, "-o", "x.h5ad")
    (cosift.folder / "bad.ini").write_text("seed = 2\nmethd = sbl\n")
    message = cosift.error(*FIT, small, "--config", "bad.ini", ranks=2)
    assert "line 2" in message and "Did you mean 'method'?" in message


def test_classes_and_genes_that_cannot_be_learned(cosift):
    x = make_cohort().X
    assert "class 'lone'" in cosift.error(*FIT, cosift.save(as_anndata(x, ["a"] * 39 + ["lone"])))
    assert "measurement" in cosift.error(*FIT, cosift.save(as_anndata(x, x[:, 0])))
    data = make_cohort()
    data.var_names = ["TP53", "TP53", *data.var_names[2:]]
    assert "(TP53)" in cosift.error(*FIT, cosift.save(data), ranks=2)


@pytest.mark.with_sbl
def test_a_forced_exact_route_is_refused_past_its_limit(cosift):
    data = cosift.simulate("pairs", "--rows", 4097, "--columns", 4096)
    for forced in ["solver=newton", "curvature=exact"]:
        assert "at most 4096" in cosift.error(*FIT, data, "--param", forced, ranks=2)


@any_rank_count
def test_an_unwritable_output(cosift, small, ranks):
    for place in [small, small / "below", "/proc/cosift"]:
        assert "cannot write" in cosift.error("fit", small, "--label", "label", "-o", place,
                                              ranks=ranks)
    assert "cannot write" in cosift.error("simulate", "pairs", "-o", small / "x.h5ad", ranks=ranks)


def test_earlier_results_are_replaced_only_by_a_run_that_succeeds(cosift, small):
    cosift.run(*FIT, small)
    out = cosift.folder / "out"
    (out / "notes.txt").write_text("mine")
    before = snapshot(out)
    assert "--force" in cosift.error(*FIT, small, ranks=2)
    cosift.error(*FIT, "absent.h5ad", "--force")
    assert "which this run reads" in cosift.error("predict", out, small, "-o", out, "--force")
    assert snapshot(out) == before
    cosift.run("cv", small, "--label", "label", "-o", out, "--force")
    assert "model.h5" not in snapshot(out)
    assert snapshot(out)["notes.txt"] == b"mine"


@pytest.mark.parametrize("limit", [1000, 12_000])
def test_a_write_that_fails_part_way_damages_nothing(cosift, small, limit):
    capped = ["prlimit", f"--fsize={limit}"]
    cosift.run(*FIT, small)
    out = cosift.folder / "out"
    cosift.run("simulate", "pairs", "-o", out / "data.h5ad")
    before = snapshot(out)
    for words in [[*FIT, EXAMPLE], ["simulate", "pairs", "--seed", 2, "-o", out / "data.h5ad"]]:
        assert "cannot write" in cosift.error(*words, "--force", code=1, wrapper=capped)
    assert snapshot(out) == before
