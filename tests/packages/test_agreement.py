"""The package and the command line are one engine."""

import json
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from support import ROOT, write_gene_sets

import cosift

OUTCOMES = {
    "two classes": {"label": "status"},
    "three classes": {"label": "grade"},
    "survival": {"time": "time", "event": "event"},
    "continuous": {"response": "y"},
}


def flags(options):
    return [word for name, value in options.items()
            for word in ("--" + name.replace("_", "-"), value)]


def estimator_and_y(outcome, obs, **options):
    if "label" in outcome:
        return cosift.Classifier(**options), obs[outcome["label"]]
    if "time" in outcome:
        return cosift.Survival(**options), obs[["time", "event"]]
    return cosift.Regressor(**options), obs.y


def predictions_of(model, x):
    return model.predict_proba(x) if hasattr(model, "classes_") else model.predict(x)


def columns_like(model, table):
    if hasattr(model, "classes_"):
        return table[[f"p_{name}" for name in model.classes_]]
    return table["risk" if "risk" in table else "predicted"].astype(float)


def as_read_from_text(column):
    values = column.astype(object).where(column.notna() & (column != ""), np.nan)
    try:
        return pd.to_numeric(values)
    except ValueError:
        return values


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_every_form_of_x_gives_the_programs_genes_and_predictions(program, data, outcome):
    file = program.save(data)
    fitted = program.results("fit", file, "--method", "ladder", "--top", 20, *flags(outcome))
    expected = program.results("predict", fitted.folder, file).table("predictions")
    genes = list(fitted.table("features").feature)
    numbered = [name.replace("g", "x") for name in genes]
    x = data.X
    for form, names in [(data, genes), (data.to_df(), genes), (x, numbered),
                        (x.astype(float), numbered), (np.asfortranarray(x), numbered),
                        (np.repeat(x, 2, axis=1)[:, ::2], numbered),
                        (scipy.sparse.csr_matrix(x), numbered),
                        (scipy.sparse.csc_matrix(x), numbered)]:
        model, y = estimator_and_y(outcome, data.obs, top=20)
        model.fit(form, y)
        assert list(model.genes_.feature) == names
        assert_close(predictions_of(model, form), columns_like(model, expected))


@pytest.mark.parametrize("outcome", OUTCOMES.values(), ids=OUTCOMES)
def test_models_go_both_ways_with_their_covariates(program, data, outcome, tmp_path):
    file = program.save(data)
    fitted = program.results("fit", file, "--method", "ladder", "--covariates", "age,site",
                             *flags(outcome))
    expected = program.results("predict", fitted.folder, file).table("predictions")
    loaded = cosift.load(fitted.folder / "model.h5")
    assert_close(predictions_of(loaded, data[:, ::-1]), columns_like(loaded, expected))

    model, y = estimator_and_y(outcome, data.obs, covariates=["age", "site"])
    model.fit(data.to_df().join(data.obs[["age", "site"]]), y).save(tmp_path / "ours.h5")
    theirs = program.results("predict", tmp_path / "ours.h5", file).table("predictions")
    assert_close(columns_like(model, theirs), columns_like(model, expected))


@pytest.mark.parametrize("command, options", [
    ("fit", {"label": "status", "method": "sbl", "weight_column": "age", "top_variance": 50}),
    ("fit", {"response": "y", "method": "susie", "where": "site=x,y"}),
    ("cv", {"time": "time", "event": "event", "method": "ladder", "folds": 3, "horizon": 1}),
    ("select", {"top": 10, "clusters": 3, "label": "site"}),
])
def test_a_saved_result_is_the_programs_folder(program, data, command, options, tmp_path,
                                               monkeypatch):
    file = program.save(data)
    # The program chooses OpenBLAS's kernels, and the package uses those of its process.
    kernels = cosift.select(data, method="variance").summary["blas"]
    monkeypatch.setenv("OPENBLAS_CORETYPE", kernels.split(",")[0].split()[-1])
    expected = program.results(command, file, *flags(options))
    for given in (data, file):
        result = getattr(cosift, command)(given, **options)
        result.save(tmp_path / "saved", force=True)
        for table in expected.folder.glob("*.tsv"):
            assert (tmp_path / "saved" / table.name).read_text() == table.read_text()
            pd.testing.assert_frame_equal(
                result.tables[table.stem].apply(as_read_from_text),
                pd.read_csv(table, sep="\t").set_axis(result.tables[table.stem].index),
                check_dtype=False)
        assert result.summary["results"] == expected.summary["results"]
    program.run("report", tmp_path / "saved")
    with pytest.raises(cosift.InputError, match="already holds a run. Add `force`"):
        result.save(tmp_path / "saved")


def test_enrichment_takes_a_result_a_list_or_a_column(program, data, tmp_path):
    sets = write_gene_sets(tmp_path, {"first": range(6), "other": range(50, 70)})
    fitted = cosift.fit(data, response="y", top=5)
    fitted.save(tmp_path / "fit")
    expected = program.results("enrich", tmp_path / "fit", "--sets", sets).table("enrichment")
    expected = expected.query("list == 'all'")
    data.var["chosen"] = data.var_names.isin(fitted.genes.feature)
    for result in (cosift.enrich(fitted, sets=sets), cosift.enrich(data, "chosen", sets=sets),
                   cosift.enrich(list(fitted.genes.feature), sets=sets, background=data)):
        table = result.enrichment.query("list == 'all'")
        assert list(table.set) == list(expected.set) and list(table.p) == list(expected.p)


def test_a_model_of_the_first_release_loads():
    fixtures = ROOT / "tests/fixtures/version1"
    expected = pd.read_csv(fixtures / "predictions.tsv", sep="\t").filter(like="p_")
    result = cosift.predict(cosift.load(fixtures / "fit"), fixtures / "cohort.tsv")
    assert_close(result.predictions[expected.columns], expected)


def test_threads_change_nothing(data):
    one, three = (cosift.cv(data, "grade", folds=4, n_jobs=count) for count in (1, 3))
    pd.testing.assert_frame_equal(three.predictions, one.predictions, rtol=0, atol=1e-9)
    one, three = (cosift.Regressor(n_jobs=count).fit(data, data.obs.y) for count in (1, 3))
    assert_close(three.coef_, one.coef_)


ON_RANKS = """
import json, sys, anndata, cosift
from mpi4py import MPI

comm = MPI.COMM_WORLD
data = anndata.read_h5ad(sys.argv[1])
mine = data[slice(*[(0, 20), (20, 20), (20, 90)][comm.rank])].copy()
found = {
    "classes": cosift.Classifier(comm=comm).fit(mine.X, mine.obs.grade).predict_proba(data.X),
    "survival": cosift.Survival().fit(mine.X, mine.obs, comm=comm).predict(data.X),
    "cv": cosift.cv(mine, response="y", covariates=["site"], where={"grade": ["G10", "é"]},
                    folds=3, comm=comm).predictions.predicted,
    "select": cosift.Selector(top=5, comm=comm).fit(mine).ranking_,
}
found = {name: values.tolist() for name, values in found.items()}
last = comm.rank == 2
for name, x, y in [("genes", mine.X[:, :100] if last else mine.X, mine.obs.y),
                   ("length", mine.X, mine.obs.y[1:] if last else mine.obs.y)]:
    try:
        cosift.Regressor(comm=comm).fit(x, y)
    except cosift.InputError as error:
        found[name] = str(error)
everyones = comm.gather(found)
if comm.rank == 0:
    print(json.dumps(everyones))
"""


def test_three_ranks_agree_with_one_and_fail_together(program, data):
    everyones = json.loads(subprocess.check_output(
        ["mpirun", "-n", "3", sys.executable, "-c", ON_RANKS, program.save(data)], timeout=300))
    expected = {
        "classes": cosift.Classifier().fit(data.X, data.obs.grade).predict_proba(data.X),
        "survival": cosift.Survival().fit(data.X, data.obs).predict(data.X),
        "cv": cosift.cv(data, response="y", covariates=["site"], where={"grade": ["G10", "é"]},
                        folds=3).predictions.predicted,
        "select": cosift.Selector(top=5).fit(data).ranking_,
    }
    assert len(everyones) == 3
    for found in everyones:
        for name, values in expected.items():
            assert_close(found[name], values)
        assert "differs between ranks 0 and 2" in found["genes"]
        assert "one value for each of the 70 samples" in found["length"]


IN_ANY_FORM = """
import numpy as np, pandas as pd, scipy.sparse, cosift
from mpi4py import MPI
comm = MPI.COMM_WORLD
x = np.random.default_rng(0).standard_normal((60, 40), np.float32).astype(float)
y = x[:, 0] > x[:, 1]
expected = cosift.Classifier().fit(x, y).coef_
sparse = scipy.sparse.csr_matrix
for cuts in ([0, 20, 40, 60], [0, 0, 30, 60], [0, 30, 30, 60]):
    rows = slice(*cuts[comm.rank:comm.rank + 2])
    for forms in ([np.asfortranarray] * 3, [np.asarray, np.asfortranarray, np.float32],
                  [np.float32, np.asarray, np.asarray], [sparse] * 3):
        model = cosift.Classifier().fit(forms[comm.rank](x[rows]), y[rows], comm=comm)
        np.testing.assert_allclose(model.coef_, expected, rtol=0, atol=1e-9)
    frame = pd.DataFrame(x).add_prefix('g').assign(label=y).copy()
    table = cosift.cv(frame[rows], 'label', folds=3, comm=comm).predictions
    assert list(table.label) == list(y)
"""


def test_ranks_may_hold_their_rows_in_different_forms():
    subprocess.run(["mpirun", "-n", "3", sys.executable, "-m", "mpi4py", "-c", IN_ANY_FORM],
                   timeout=300, check=True)


def test_counts_get_the_programs_transform(program: Any, data: Any) -> None:
    data.X = np.exp(2 * data.X).round()
    fitted = program.results("fit", file := program.save(data), "--label", "status")
    expected = program.results("predict", fitted.folder, file).table("predictions")
    y = data.obs.status
    for x in (data.X, np.asfortranarray(data.X), scipy.sparse.csr_matrix(data.X)):
        model = cosift.Classifier(method="ridge").fit(x, y)
        assert model.result_.summary["transform"] == "log-norm"
    model = cosift.Classifier().fit(data, y)
    assert model.method == "ladder" and "Chose `log_transform='log-norm'`" in repr(model.result_)
    assert_close(model.predict_proba(data), columns_like(model, expected))
    for as_it_is in (None, "none"):
        model = cosift.Classifier(log_transform=as_it_is).fit(data, y)
        assert model.result_.summary["transform"] == "none"
