"""How well ladder predicts real cohorts, beside cv.glmnet on the same folds. Nothing is timed."""

import io
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.metrics import log_loss, r2_score

from benchmark.harness import HERE, Bench
from common.program import Results, cosift, output_of, print_table

FOLDS = 5
# The annotations that make each outcome, and cosift's option for each.
OUTCOMES = {"classes": {"label": "--label"},
            "survival": {"time": "--time", "event": "--event"},
            "continuous": {"y": "--response"}}
LADDERS: dict[str, list[object]] = {"ladder": [], "top 50": ["--top", 50], "top 10": ["--top", 10]}
HEADINGS = {"ladder": "`ladder`", "Elastic net": "Elastic net", "Ridge": "Ridge",
            "top 50": "`--top 50`", "Lasso 50": "Lasso, ≤ 50 genes",
            "top 10": "`--top 10`", "Lasso 10": "Lasso, ≤ 10"}


@dataclass
class Cohort:
    name: str
    outcome: str
    data: Any  # AnnData, with the outcome's annotations alone and classes numbered from 0.


def read_cohort(path: Path) -> Cohort:
    data = anndata.read_h5ad(path)
    outcome = next((name for name, columns in OUTCOMES.items()
                    if set(columns) <= set(data.obs)), None)
    if outcome is None:
        raise SystemExit(f"{path} has no outcome. Give its obs a column label, time and event, or "
                         "y, or take it out of the folder.")
    obs = data.obs[list(OUTCOMES[outcome])].reset_index(drop=True).dropna()
    if outcome == "classes":
        obs = obs.astype(str)
        obs = obs[obs.label.map(obs.label.value_counts()) >= FOLDS]
        obs = obs.assign(label=pd.factorize(obs.label, sort=True)[0])
    elif outcome == "survival":
        if not obs.event.isin([0, 1]).all():
            raise SystemExit(f"{path} has events other than 0 and 1. Write 1 for an event.")
        obs = obs.astype({"event": int})
    x = data.X[obs.index.values]
    x = x.toarray() if scipy.sparse.issparse(x) else x
    return Cohort(path.stem, outcome, anndata.AnnData(x, obs.rename(index=str), dtype=x.dtype))


def concordance(risk: Any, samples: Any) -> float:
    """Harrell's C, over the pairs within a fold."""
    time, event, fold = (samples[name].values for name in ("time", "event", "fold"))
    outlived = (time > time[:, None]) | ((time == time[:, None]) & (event == 0))
    comparable = (event[:, None] == 1) & outlived & (fold == fold[:, None])
    gaps = (risk[:, None] - risk)[comparable]
    return float(np.mean(np.where(np.abs(gaps) <= 1e-9, 0.5, gaps > 0)))


def score(outcome: str, predicted: Any, samples: Any) -> dict[str, float]:
    """`predicted` has a row for each sample, and a column for each class or else one."""
    if outcome == "classes":
        return {"accuracy": np.mean(predicted.argmax(axis=1) == samples.label),
                "log loss": log_loss(samples.label, predicted, eps=1e-15)}
    if outcome == "survival":
        return {"C": concordance(predicted[:, 0], samples)}
    return {"R²": r2_score(samples.y, predicted[:, 0])}


def transformed(x: Any, summary: Any) -> Any:
    """The values as a run with this summary saw them."""
    if "target_total" in summary:
        x = x * summary["target_total"] / x.sum(axis=1, keepdims=True)
    return x if summary["transform"] == "none" else np.log2(1 + x)


def ladder_predictions(cohort: Cohort, scratch: Path) -> tuple[dict[str, Any], Any]:
    """Those of each of LADDERS, and each sample's fold. The cohort gets cosift's transform."""
    path = scratch / f"{cohort.name}.h5ad"
    cohort.data.write_h5ad(path)
    options = [word for column, option in OUTCOMES[cohort.outcome].items()
               for word in (option, column)]
    if cohort.outcome == "classes":
        columns = [f"p_{label}" for label in range(cohort.data.obs.label.nunique())]
    else:
        columns = ["risk" if cohort.outcome == "survival" else "predicted"]
    tables = {name: cosift("cv", path, *options, "--folds", FOLDS, *words,
                           into=path.with_suffix(".cv")).table("predictions").sort_values("sample")
              for name, words in LADDERS.items()}
    cohort.data.X = transformed(cohort.data.X, Results(path.with_suffix(".cv")).summary)
    folds = tables["ladder"].fold
    assert all(table.fold.equals(folds) for table in tables.values())
    return {name: table[columns].values for name, table in tables.items()}, folds.values


def glmnet_predictions(cohort: Cohort, samples: Any, scratch: Path) -> dict[str, Any]:
    matrix, sheet = (scratch / f"{cohort.name}.{kind}" for kind in ("f64", "csv"))
    cohort.data.X.astype(np.float64).tofile(matrix)
    samples.to_csv(sheet, index=False)
    table = pd.read_csv(io.StringIO(
        output_of(["Rscript", HERE / "cohorts.R", cohort.outcome, matrix, sheet])))
    return {peer: rows.sort_values("row").drop(columns=["peer", "row"]).values
            for peer, rows in table.groupby("peer")}


def scores_of(path: Path, scratch: Path) -> Any:
    """A row for each metric, and a column for each method."""
    cohort = read_cohort(path)
    predictions, folds = ladder_predictions(cohort, scratch)
    samples = cohort.data.obs.assign(fold=folds)
    predictions |= glmnet_predictions(cohort, samples, scratch)
    scores = pd.DataFrame({name: score(cohort.outcome, predictions[name], samples)
                           for name in HEADINGS})
    return scores.assign(cohort=cohort.name, outcome=cohort.outcome, metric=scores.index)


def rows_of(title: str, scores: Any) -> list[list[object]]:
    means = scores.groupby("metric", sort=False)[list(HEADINGS)].mean()
    return [["" if k > 0 else title, metric, *(f"{value:.3f}" for value in values)]
            for k, (metric, values) in enumerate(means.iterrows())]


def cohorts(bench: Bench) -> None:
    if bench.cohorts is None:
        print("\nSkipped the cohorts: give --cohorts, or set COSIFT_TEST_DATA.")
        return
    # Largest first, so that the cores finish together.
    paths = sorted(bench.cohorts.glob("*.h5ad"), key=lambda path: -path.stat().st_size)
    if not paths:
        raise SystemExit(f"{bench.cohorts} holds no .h5ad file. Give --cohorts a folder that does.")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        scores = pd.concat(pool.map(partial(scores_of, scratch=bench.scratch), paths))
    header = ["Cohorts", "Metric", *HEADINGS.values()]
    print_table(f"Each cohort, by {FOLDS}-fold cross-validation", header,
                [row for (_, name), part in scores.groupby(["outcome", "cohort"])
                 for row in rows_of(name, part)])
    groups = {f"All {part.cohort.nunique()}, {outcome}": part
              for outcome, part in scores.groupby("outcome")}
    print_table("Means over cohorts", header,
                [row for title, part in groups.items() for row in rows_of(title, part)])
