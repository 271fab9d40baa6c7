import json
import os
import subprocess
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("COSIFT_PROGRAM", ROOT / "build" / "bin" / "cosift"))
EXAMPLE = ROOT / "docs" / "example" / "golub.h5ad"
TEXT_COLUMNS = ["feature", "class", "sample", "predicted", "label"]


read_anndata = anndata.read_h5ad


def read_tsv(path):
    return pd.read_csv(path, sep="\t", dtype=dict.fromkeys(TEXT_COLUMNS, str),
                       keep_default_na=False, float_precision="round_trip")


class Results:
    def __init__(self, folder, process):
        self.folder = folder
        self.stdout = process.stdout
        self.stderr = process.stderr
        self.summary = json.loads((folder / "summary.json").read_text())

    def table(self, name):
        return read_tsv(self.folder / f"{name}.tsv")

    def stored(self, table):
        """A table that only the report shows."""
        with h5py.File(self.folder / "run.h5") as file:
            columns = [file[f"{table}/{k}"] for k in range(len(file[f"{table}/columns"]))]
            return pd.DataFrame({
                name: column[:] if column.dtype.kind == "f" else column.asstr()[:]
                for name, column in zip(file[f"{table}/columns"].asstr(), columns)})

    @property
    def metrics(self):
        return self.summary["results"][0]["metrics"]

    @property
    def weights(self):
        return self.table("features").set_index("feature").weight


class Cosift:
    """Runs the program in a scratch folder. With ranks=0 there is no launcher.

    `defaults` are options with their values, for the runs that learn classes and do not name them.
    """

    def __init__(self, folder, defaults=()):
        self.folder = folder
        self.defaults = defaults
        self.made = 0

    def new_path(self, suffix=""):
        self.made += 1
        return self.folder / f"made{self.made}{suffix}"

    def command(self, *words, ranks=0, wrapper=()):
        if "--label" in words and words[0] in ("fit", "cv", "sweep"):
            added = [word for option in self.defaults if option[0] not in words for word in option]
            words = words[0], *added, *words[1:]
        launcher = ["mpirun", "--quiet", "-n", ranks] if ranks else []
        if ranks:
            # After a rank fails, mpirun otherwise waits seconds for the others to die.
            launcher += ["--mca", "odls_base_sigkill_timeout", "0"]
        return [str(word) for word in [*launcher, *wrapper, PROGRAM, *words]]

    def run(self, *words, ranks=0, wrapper=(), code=0, timeout=300, **options):
        process = subprocess.run(self.command(*words, ranks=ranks, wrapper=wrapper),
                                 cwd=self.folder, text=True, stdin=subprocess.DEVNULL,
                                 capture_output=True, timeout=timeout, start_new_session=True,
                                 **options)
        assert process.returncode == code, process.stderr
        return process

    def results(self, *words, **options):
        folder = self.new_path()
        return Results(folder, self.run(*words, "-o", folder, **options))

    def fit(self, data, *words, **options):
        return self.results("fit", self.save(data), "--label", "label", *words, **options)

    def cv(self, data, *words, **options):
        return self.results("cv", self.save(data), "--label", "label", *words, **options)

    def error(self, *words, code=2, **options):
        """The one message of a run that must fail."""
        stderr = self.run(*words, code=code, timeout=30, **options).stderr
        assert stderr.count("cosift: error:") == 1, stderr
        return stderr

    def save(self, data, **options):
        if isinstance(data, Path):
            return data
        path = self.new_path(".h5ad")
        data.write_h5ad(path, **options)
        return path

    def simulate(self, *words, **options):
        path = self.new_path(".h5ad")
        self.run("simulate", *words, "-o", path, **options)
        return path


def as_anndata(x, labels):
    obs = pd.DataFrame({"label": labels}, index=[f"s{i}" for i in range(x.shape[0])])
    var = pd.DataFrame(index=[f"g{j}" for j in range(x.shape[1])])
    data = anndata.AnnData(obs=obs, var=var)
    data.X = x  # Older constructors make it float32, and newer ones have no dtype.
    return data


def make_cohort(rows=40, columns=30, classes=("normal", "tumour"), seed=0):
    """Samples take the classes in turn, and gene k is raised in class k."""
    x = np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)
    codes = np.arange(rows) % len(classes)
    x[np.arange(rows), codes] += 2
    return as_anndata(x, np.array(classes)[codes])


def make_outcomes(rows=120, columns=50, seed=0):
    """Gene 0 and age raise the hazard and the response y, and gene 1 lowers them."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)).astype(np.float32)
    age = random.normal(60, 10, rows)
    score = x[:, 0] - x[:, 1] + (age - 60) / 25
    end, censoring = random.exponential(np.exp(-score)), random.exponential(3, rows)
    data = as_anndata(x, np.array(["x", "y", "z"])[np.arange(rows) % 3])
    data.obs = data.obs.rename(columns={"label": "site"}).assign(
        time=np.minimum(end, censoring), event=(end <= censoring).astype(int), age=age,
        y=score + random.normal(size=rows))
    return data


def write_gene_sets(folder, members):
    path = folder / "sets.gmt"
    path.write_text("".join("\t".join([name, "", *(f"g{j}" for j in genes)]) + "\n"
                            for name, genes in members.items()))
    return path


def assert_same_weights(actual, expected, tolerance):
    assert sorted(actual.index) == sorted(expected.index)
    assert (actual - expected).abs().max() <= tolerance * expected.abs().max()


def with_gaps(table):
    """Columns of numbers and empty cells as numbers."""
    return table.apply(lambda column: column if column.name in TEXT_COLUMNS
                       else pd.to_numeric(column, errors="ignore"))


def assert_same_results(actual, expected):
    names = sorted(path.stem for path in expected.folder.glob("*.tsv"))
    assert sorted(path.stem for path in actual.folder.glob("*.tsv")) == names
    for name in names:
        pd.testing.assert_frame_equal(with_gaps(actual.table(name)),
                                      with_gaps(expected.table(name)), rtol=1e-6)
    for ours, theirs in zip(actual.summary["results"], expected.summary["results"], strict=True):
        assert ours["metrics"] == pytest.approx(theirs["metrics"])


def saddlepoint_p(gene, residuals, fixed_terms=1):
    """Twice the tail of the score if the residuals are drawn at random, with no bins or tables."""
    x, r = gene - gene.mean(), np.asarray(residuals) - np.mean(residuals)
    terms = np.outer(x, r) * np.sign(x @ r) / (np.linalg.norm(x) * r.std())
    score = np.trace(terms) * np.sqrt(1 - fixed_terms / len(x))

    def moment(t, power):
        return (special.softmax(t * terms, axis=1) * terms ** power).sum(axis=1)

    t = optimize.brentq(lambda t: moment(t, 1).sum() - score, 0, 1000)
    w = np.sqrt(2 * (t * score - special.logsumexp(t * terms, axis=1, b=1 / len(r)).sum()))
    v = t * np.sqrt((moment(t, 2) - moment(t, 1) ** 2).sum())
    return 2 * stats.norm.sf(w + np.log(v / w) / w)


def assert_confirmed(p, textbook, saddlepoint_of=None):
    """From 0.05 up p is the textbook's. Below that it is the larger of that and the saddlepoint's,
    which `saddlepoint_of` gives for a position; without it, it is no less than the textbook's."""
    for j, (ours, plain) in enumerate(zip(p, textbook, strict=True)):
        assert ours >= plain * (1 - 1e-5)
        if plain >= 0.05:
            assert ours == pytest.approx(plain, rel=1e-5)
        elif saddlepoint_of:
            expected = max(plain, saddlepoint_of(j))
            assert np.log(ours) == pytest.approx(np.log(expected), rel=0.04), (ours, expected)


def benjamini_hochberg(p):
    falling = np.argsort(-p)
    q = np.empty(len(p))
    q[falling] = np.minimum.accumulate(p[falling] * len(p) / np.arange(len(p), 0, -1))
    return q
