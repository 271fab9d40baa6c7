"""--transform auto and log-norm."""

from typing import Any, Callable

import h5py
import numpy as np
import pytest
import scipy.sparse
from sklearn import datasets

from support import EXAMPLE, Cosift, as_anndata, assert_same_weights

QUICK = "--method", "t-test", "--top", 5
ROWS, GENES = 60, 300
Random = np.random.Generator


def logs(random: Random, genes: int = GENES) -> Any:
    return random.normal(7, 2, genes) + random.normal(0, 0.7, (ROWS, genes))


def counts(random: Random, depth: float = 2000, genes: int = GENES) -> Any:
    means = 2 ** logs(random, genes)
    depths = depth * random.lognormal(0, 0.3, (ROWS, 1))
    return random.poisson(depths * means / means.sum(axis=1, keepdims=True)).astype(float)


def per_million(x: Any) -> Any:
    return 1e6 * x / x.sum(axis=1, keepdims=True)


def genotypes(random: Random) -> Any:
    return random.binomial(2, random.uniform(0.05, 0.5, GENES), (ROWS, GENES))


def with_ages(random: Random, x: Any) -> Any:
    return np.c_[x, random.integers(30, 90, ROWS)]


def cohort(x: Any) -> Any:
    x = np.asarray(x, dtype=np.float32)
    return as_anndata(x, np.array(["a", "b"])[np.arange(len(x)) % 2])


KINDS: dict[str, tuple[str, Callable[[Random], Any]]] = {
    "bulk counts": ("log-norm", lambda r: counts(r, 2e7)),
    "cells": ("log-norm", counts),
    "shallow cells": ("log-norm", lambda r: counts(r, 100)),
    "a panel's counts": ("log-norm", lambda r: counts(r, 1e4, 30)),
    "estimated counts": (
        "log-norm", lambda r: counts(r, 1e5) + r.random(GENES) * (r.random(GENES) < 0.3)),
    "intensities": ("log2", lambda r: 2 ** logs(r)),
    "protein intensities": ("log2", lambda r: 2 ** (logs(r) + 20)),
    "TPM": ("log2", lambda r: per_million(counts(r))),
    "logarithms": ("none", logs),
    "logarithms and ages": ("none", lambda r: with_ages(r, np.log2(1 + counts(r, 200)))),
    "log protein intensities": ("none", lambda r: logs(r) + 22),
    "z-scores": ("none", lambda r: r.normal(size=(ROWS, GENES))),
    "beta values": ("none", lambda r: r.beta(0.3, 0.5, (ROWS, GENES))),
    "marks": ("none", lambda r: r.random((ROWS, GENES)) < 0.1),
    "genotypes": ("none", genotypes),
    "genotypes and ages": ("none", lambda r: with_ages(r, genotypes(r))),
    "dosages": ("none", lambda r: 2 * r.beta(0.2, 0.6, (ROWS, GENES))),
    "a clinical table": (
        "none", lambda r: np.c_[r.integers(0, 2, (ROWS, 20)), r.poisson(50, (ROWS, 10))]),
    **{name: ("none", lambda r, name=name: getattr(datasets, f"load_{name}")().data)
       for name in ("iris", "wine", "digits", "breast_cancer", "diabetes")},
}


def values_of(kind: str) -> Any:
    return KINDS[kind][1](np.random.default_rng(0))


@pytest.mark.parametrize("kind", KINDS)
def test_auto_chooses_by_the_values_and_says_so(cosift: Cosift, kind: str) -> None:
    expected = KINDS[kind][0]
    data = cosift.save(cohort(values_of(kind)))
    fit = cosift.fit(data, *QUICK)
    assert fit.summary["transform"] == expected and fit.stderr == ""
    assert f"Chose --transform {expected}, since" in fit.stdout
    with h5py.File(fit.folder / "model.h5") as model:
        assert model.attrs["transform"] == expected and model.attrs["format_version"] == 3
    named = cosift.fit(data, *QUICK, "--transform", expected)
    assert named.weights.equals(fit.weights) and "Chose" not in named.stdout


@pytest.mark.parametrize("make, option", [
    (lambda r: np.round(logs(r) / 2 + 8), "log-norm"),
    (lambda r: 100 * r.beta(0.3, 3, (ROWS, GENES)), "log2"),
    (lambda r: np.r_[abs(logs(r)), 2 ** logs(r)], "log2")])
def test_an_unclear_scale_is_refused(cosift: Cosift, make: Any, option: str) -> None:
    data = cosift.save(cohort(make(np.random.default_rng(0))))
    for words in (["-o", "out"], ["--dry-run"]):
        message = cosift.error("fit", data, "--label", "label", *words, ranks=3)
        assert f"--transform {option} " in message and "--transform none" in message
    assert cosift.fit(data, *QUICK, "--transform", "none").summary["transform"] == "none"


@pytest.mark.parametrize("make, warning", [
    (lambda r: 2 ** logs(r) - 30, "some are negative"),
    (lambda r: counts(r, genes=10), "too few genes")])
def test_linear_values_that_get_no_logarithm_draw_a_warning(
        cosift: Cosift, make: Any, warning: str) -> None:
    data = cosift.save(cohort(make(np.random.default_rng(0))))
    fit = cosift.fit(data, *QUICK)
    assert fit.summary["transform"] == "none" and warning in fit.stderr
    assert cosift.fit(data, *QUICK, "--transform", "none").stderr == ""


def test_the_choice_does_not_depend_on_ranks_or_storage(cosift: Cosift) -> None:
    """Only some of these samples are looked at, and one that is not has a fraction."""
    x = counts(np.random.default_rng(0), 500, 9000)
    x[2, 0] = 0.5
    dense = cohort(x)
    sparse = dense.copy()
    sparse.X = scipy.sparse.csr_matrix(dense.X)
    expected = cosift.fit(dense, *QUICK)
    assert expected.summary["transform"] == "log-norm"
    for data, ranks in [(dense, 3), (sparse, 0), (sparse, 4)]:
        fit = cosift.fit(data, *QUICK, ranks=ranks)
        assert fit.summary["notes"][-2:] == expected.summary["notes"][-2:]
        assert_same_weights(fit.weights, expected.weights, 1e-6)
    for options in ({"ranks": 3}, {}):
        threads = [] if options else ["--threads", 2]
        cv = cosift.cv(sparse, *QUICK, "--folds", 3, *threads, **options)
        assert cv.summary["teams"] > 1 and cv.summary["target_total"] == 1000


@pytest.mark.parametrize("median, total, unit", [
    (999, 1e3, "1,000"), (1000, 1e3, "1,000"), (1001, 1e4, "10,000"), (3e7, 1e6, "million")])
def test_log_norm_scales_to_a_power_of_ten(
        cosift: Cosift, median: float, total: float, unit: str) -> None:
    random = np.random.default_rng(1)
    x = np.array([random.multinomial(round(median * k), random.dirichlet(np.ones(40)))
                  for k in [0.05, 1, 2] * 10])
    fit = cosift.fit(cohort(x), "--method", "ridge", ranks=2)
    assert fit.summary["target_total"] == total
    assert f"log2(counts per {unit} + 1)" in fit.summary["methods"]
    by_hand = cohort(np.log2(1 + total * x / x.sum(axis=1, keepdims=True)))
    assert_same_weights(fit.weights, cosift.fit(by_hand, "--method", "ridge").weights, 1e-6)


def test_predict_uses_the_total_of_training(cosift: Cosift) -> None:
    fit = cosift.fit(cohort(values_of("cells")), *QUICK)
    deeper = counts(np.random.default_rng(2), 5e5)
    run = cosift.results("predict", fit.folder, cosift.save(cohort(deeper)), ranks=2)
    assert (run.summary["transform"], run.summary["target_total"]) == ("log-norm", 1e4)
    assert "log2(counts per 10,000 + 1)" in run.summary["methods"]
    with h5py.File(fit.folder / "model.h5") as model:
        intercept = model["parts/0/intercept"][0]
    genes = [int(name[1:]) for name in fit.weights.index]
    margins = intercept + np.log2(1 + per_million(deeper) / 100)[:, genes] @ fit.weights.values
    np.testing.assert_allclose(run.table("predictions").p_b, 1 / (1 + np.exp(-margins)), rtol=1e-8)
    with h5py.File(fit.folder / "model.h5", "r+") as model:
        model["target_total"][...] = 0
    assert "damaged" in cosift.error("predict", fit.folder, EXAMPLE, "-o", "out")


def test_a_panel_gets_the_transform_of_its_file(cosift: Cosift) -> None:
    x = values_of("cells")
    (cosift.folder / "panel.txt").write_text("g0\ng1\ng2\n")
    words = "--method", "ridge", "--features", "panel.txt"
    fit = cosift.fit(cohort(x), *words, ranks=2)
    by_hand = cosift.fit(cohort(np.log2(1 + per_million(x) / 100)), *words)
    assert (fit.summary["transform"], by_hand.summary["transform"]) == ("log-norm", "none")
    assert_same_weights(fit.weights, by_hand.weights, 1e-6)


def test_min_value_is_in_scaled_counts(cosift: Cosift) -> None:
    x = values_of("cells")
    fit = cosift.fit(cohort(x), "--method", "ridge", "--min-value", 50.5, "--min-samples", 10)
    kept = np.flatnonzero((per_million(x) / 100 > 50.5).sum(axis=0) >= 10)
    assert set(fit.weights.index) == {f"g{j}" for j in kept}
    assert "exceeded 50.5 counts per 10,000" in fit.summary["methods"]


def test_every_command_that_learns_has_it(cosift: Cosift) -> None:
    data = cosift.save(cohort(values_of("cells")))
    sweep = "--label", "label", "--method", "t-test", "--grid", "top=1,2", "--folds", 2
    for run in (cosift.results("select", data, "--method", "variance"),
                cosift.results("sweep", data, *sweep)):
        assert run.summary["transform"] == "log-norm"
    plan = cosift.run("fit", data, "--label", "label", "--dry-run", ranks=2).stdout
    assert plan.count("Chose --transform log-norm") == 1


def test_public_data(cosift: Cosift, public: Any) -> None:
    for file in [*public.glob("cohorts/*.h5ad"), *public.glob("cells/*.h5ad")]:
        are_counts = file.parent.name == "cells" or file.stem == "platelets_7class"
        plan = cosift.run("select", file, "--duplicates", "sum", "--dry-run").stdout
        assert f"--transform {'log-norm' if are_counts else 'none'}," in plan, file
