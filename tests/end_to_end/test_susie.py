import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from support import (EXAMPLE, ROOT, as_anndata, assert_same_results, make_cohort, make_outcomes,
                     read_anndata, read_tsv, write_gene_sets)

SUSIE = "--method", "susie"
OUTCOMES = {"classes": ["--label", "label"], "survival": ["--time", "time", "--event", "event"],
            "continuous": ["--response", "y"]}
REFERENCES = ROOT / "tests" / "references"


def sets_of(features):
    return {frozenset(rows.feature) for name, rows in features.groupby("set") if name != ""}


def with_outcomes(x, signal, random):
    data = as_anndata(x, np.where(signal + random.logistic(size=len(x)) > 0, "ill", "well"))
    end, censoring = random.exponential(np.exp(-signal)), random.exponential(3, len(x))
    data.obs = data.obs.assign(y=signal + random.normal(size=len(x)),
                               time=np.minimum(end, censoring), event=(end < censoring).astype(int))
    return data


def twins(rows=200, columns=300, seed=0, effect=1.5):
    """Genes 0 and 5 matter. Gene 1 is a near copy of gene 0, and gene 2 an exact one."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    x[:, 1] = x[:, 0] + 0.02 * x[:, 1]
    x[:, 2] = x[:, 0]
    return with_outcomes(x, effect * (x[:, 0] - x[:, 5]), random)


def fit(cosift, data, outcome, *words, **options):
    return cosift.results("fit", cosift.save(data), *OUTCOMES[outcome], *SUSIE, *words, **options)


@pytest.mark.parametrize("response, ranks", [
    ("none", 0), ("one", 0), ("three", 1), ("three", 4), ("small", 2), ("large", 3), ("many", 4),
    ("adjusted", 2)])
def test_it_agrees_with_susier(cosift, response, ranks):
    """scripts/record_susier.py made the references."""
    peer = read_tsv(REFERENCES / "susier.tsv").query("response == @response")
    run = cosift.results("fit", EXAMPLE, "--samples", REFERENCES / "susier_responses.tsv",
                         "--response", response, *SUSIE,
                         *["--covariates", "age"] * (response == "adjusted"), ranks=ranks)
    features = run.table("features")
    assert sets_of(features) == sets_of(peer)
    assert sorted(features.feature) == sorted(peer.feature[(peer.pip > 0.01) | (peer.set != "")])
    np.testing.assert_allclose(features.pip.astype(float),
                               peer.set_index("feature").pip[features.feature], atol=1e-5)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_set_keeps_copies_together(cosift, outcome):
    run = fit(cosift, twins(), outcome)
    features = run.table("features")
    assert sets_of(features) == {frozenset(["g0", "g1", "g2"]), frozenset(["g5"])}
    pip = features.set_index("feature").pip
    assert pip.g0 == pytest.approx(pip.g2) and pip.g5 > 0.99
    assert pip[["g0", "g1", "g2"]].sum() == pytest.approx(1, abs=0.02)
    assert (features.weight != 0).equals(features.set != "")
    sets = run.table("sets")
    assert sorted(sets["size"]) == [1, 3] and sets.coverage.min() >= 0.95
    assert run.metrics["selected"] == 4 and "warning" not in run.stderr


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_without_signal_there_is_no_set(cosift, outcome):
    data = cosift.save(twins(effect=0))
    run = fit(cosift, data, outcome)
    assert "no credible set" in run.stderr and "no credible set" in run.summary["conclusion"]
    assert run.table("sets").empty and run.metrics["selected"] == 0
    predicted = cosift.results("predict", run.folder, data).table("predictions")
    assert (predicted.drop(columns="sample").nunique() == 1).all()
    folds = cosift.results("cv", data, *OUTCOMES[outcome], *SUSIE, "--folds", 3)
    assert "no credible set was found by susie" in folds.stderr


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_storage_and_ranks_change_nothing(cosift, outcome):
    data = twins(300, 60)
    data.X[data.X < 0] = 0
    data.obs = data.obs.assign(w=np.arange(300) % 4, site=np.tile(list("abc"), 100))
    words = "--covariates", "site", "--weight-column", "w"
    dense = fit(cosift, data, outcome, *words)
    assert not dense.table("sets").empty
    data.X = scipy.sparse.csr_matrix(data.X)
    assert_same_results(fit(cosift, data, outcome, *words, ranks=3), dense)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_gene_that_only_follows_a_covariate_gets_no_set(cosift, outcome):
    random = np.random.default_rng(0)
    x, age = random.normal(size=(300, 40)), random.normal(size=300)
    x[:, 0] = age + 0.5 * x[:, 0]
    x[:, 1] = 3 * age
    data = with_outcomes(x, 1.5 * age + x[:, 7], random)
    data.obs["age"] = age
    assert {"g1"} in sets_of(fit(cosift, data, outcome).table("features"))
    assert sets_of(fit(cosift, data, outcome, "--covariates", "age").table("features")) == {
        frozenset(["g7"])}


def test_each_class_gets_its_own_sets_and_enrich_takes_them(cosift):
    run = cosift.fit(make_cohort(150, 40, ("a", "b", "c")), *SUSIE)
    sets = run.table("sets")
    assert sets[sets.set == 1].genes.tolist() == ["g0", "g1", "g2"]
    gene_sets = write_gene_sets(cosift.folder, {"first": range(5), "rest": range(5, 40)})
    found = cosift.results("enrich", run.folder, "--sets", gene_sets).table("enrichment")
    first = found.query("set == 'first' and list == 'all'").set_index("class").overlap
    assert first.equals(sets.groupby("class")["size"].sum().rename("overlap")[first.index])
    assert len(first) == 3


def test_an_extreme_unit_gives_the_same_genes(cosift):
    data = twins()
    plain = fit(cosift, data, "continuous").table("features")
    for unit in 1e-9, 1e9:
        scaled = data.copy()
        scaled.obs["y"] *= unit
        assert sets_of(fit(cosift, scaled, "continuous").table("features")) == sets_of(plain)


def test_its_limits_are_said(cosift):
    assert "effects=2" in fit(cosift, twins(), "continuous", "--param", "effects=1").stderr
    data = make_outcomes()
    data.obs["patient"] = np.arange(120) // 2
    assert "too sure" in fit(cosift, data, "survival", "--group-column", "patient").stderr


def test_a_set_that_rests_on_a_few_samples_is_flagged(cosift):
    data = twins(600, 50)
    data.obs["label"] = np.where(np.arange(600) < 12, "rare", "usual")
    data.X[:, 9] = np.arange(600) < 2
    run = fit(cosift, data, "classes")
    assert sets_of(run.table("features")) == {frozenset(["g9"])}
    assert "g9" in run.stderr and "--min-samples" in run.stderr


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_sets_on_real_genes_hold_a_planted_one(cosift, public, outcome):
    x = read_anndata(public / "cohorts" / "lung.h5ad").X
    standard = (x - x.mean(0)) / x.std(0)
    held = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        planted = random.choice(x.shape[1], 3, replace=False)
        run = fit(cosift, with_outcomes(x, standard[:, planted] @ [1, -1, 1], random), outcome)
        held += [bool(genes & {f"g{j}" for j in planted})
                 for genes in sets_of(run.table("features"))]
    assert len(held) >= 18 and pd.Series(held).mean() >= 0.9
