"""The runs whose reports are opened. Each is made once."""

import shutil
from functools import cached_property
from types import SimpleNamespace

import numpy as np

from support import EXAMPLE, ROOT, Cosift, as_anndata, make_cohort, make_outcomes
from writers import text

CLASSES = [f"CD4+/CD45RA+/CD25- Naive T {k:02}" for k in range(30)]
RARE = CLASSES[-1]
AWKWARD = ["</script><b>", "=1+1", 'a"b', "constructor", "__proto__", "it's {{x}} &lt;"]
LABEL = "--label", "label"
SURVIVAL = "--time", "time", "--event", "event"


def thirty_classes(rows, prefix, seed):
    """Gene k is raised in class k, and the last class has three samples."""
    codes = np.arange(rows) % 29
    codes[[5, 6, 7]] = 29
    x = np.random.default_rng(seed).normal(size=(rows, 60)).astype(np.float32)
    x[np.arange(rows), codes] += 4
    data = as_anndata(x, np.array(CLASSES)[codes])
    data.obs_names = [f"{prefix}-{100000 + i}" for i in range(rows)]
    return data


def ontology_words(folder, names, term_of):
    obo = "".join(f"[Term]\nid: T:{k}\nname: {name}\n" + (f"is_a: T:{k // 3}\n" if k else "")
                  for k, name in enumerate(names))
    gaf = "".join(f"DB\t1\t{gene}\t\tT:{k}\n" for gene, k in term_of)
    return ("--ontology", *text(obo, folder, "obo"), "--annotations", *text(gaf, folder, "gaf"),
            "--min-size", 1)


class Runs:
    def __init__(self, folder):
        self.cosift = Cosift(folder)
        self.made = {}

    def of(self, *words):
        if words not in self.made:
            self.made[words] = self.cosift.results(*words)
        return self.made[words]

    def example(self, *words):
        return self.of(words[0], EXAMPLE, *LABEL, *words[1:])

    @cached_property
    def cohort(self):
        return thirty_classes(1200, "cell", 0)

    @cached_property
    def many(self):
        """At a path that is too long for a phone."""
        path = self.cosift.folder / f"{'cohort_of_thirty_classes_' * 6}.h5ad"
        self.cohort.write_h5ad(path)
        return path

    @cached_property
    def two_classes(self):
        return self.cosift.save(make_cohort(80, 100))

    @cached_property
    def outcomes(self):
        return self.cosift.save(make_outcomes())

    @cached_property
    def fit(self):
        return self.of("fit", self.many, *LABEL, "--method", "ridge")

    @cached_property
    def large_prediction(self):
        return self.of("predict", self.fit.folder,
                       self.cosift.save(thirty_classes(21_000, "new", 1)), *LABEL)

    @cached_property
    def wide_fit(self):
        """Its table of genes is too large for a page."""
        return self.cosift.fit(make_cohort(90, 1500, CLASSES), "--method", "ridge")

    @cached_property
    def enrichment(self):
        fit = self.of("fit", self.many, *LABEL, "--method", "lasso", "--param", "lambda=0.003")
        names = [f"regulation of the response to stimulus number {k}" for k in range(61)]
        terms = [(f"g{j}", j + 1) for j in range(60)]
        return self.of("enrich", fit.folder, *ontology_words(self.cosift.folder, names, terms))

    @cached_property
    def clinical(self):
        return self.of("cv", self.outcomes, *SURVIVAL, "--covariates", "age", "--horizon", "0.5,2",
                       "--study-column", "site", "--folds", 3)

    @cached_property
    def cd4(self):
        """The gene CD4 marks no class, and is named like two that it comes after."""
        data = make_cohort(90, 40, ("B", "CD4 T", "CD4+ memory"))
        data.X[np.arange(90), np.arange(90) % 3] += 2
        data.var_names = ["CD40", "CD44", *data.var_names[2:-1], "CD4"]
        path = self.cosift.save(data)
        fit = self.cosift.fit(path, "--param", "rung=40")
        return SimpleNamespace(fit=fit, path=path)

    @cached_property
    def two_risks(self):
        """The model gives only two risks, so one of the three groups is empty."""
        data = make_outcomes(columns=2)[:, :1].copy()
        data.X = (data.X > 0).astype(np.float32)
        path = self.cosift.save(data)
        return self.of("predict", self.of("fit", path, *SURVIVAL, "--method", "ridge").folder,
                       path, *SURVIVAL)

    @cached_property
    def awkward(self):
        data = make_cohort(60, 30, AWKWARD)
        data.var_names = [*AWKWARD, "bell\a", *data.var_names[len(AWKWARD) + 1:]]
        data.obs_names = [*AWKWARD, *data.obs_names[len(AWKWARD):]]
        path = self.cosift.save(data)
        fit = self.cosift.fit(path, "--method", "ridge")
        names = [*AWKWARD, "back\\\\slash"]
        terms = [(gene, j) for j, gene in enumerate(AWKWARD)] + [("g20", 6)]
        return SimpleNamespace(
            fit=fit, predict=self.of("predict", fit.folder, path, *LABEL),
            enrich=self.of("enrich", fit.folder, *ontology_words(self.cosift.folder, names, terms)))

    def stored(self, name):
        """A run of release 0.1.0, with today's report."""
        folder = self.cosift.folder / name.replace("/", "-")
        if not folder.exists():
            shutil.copytree(ROOT / "tests" / "fixtures" / name, folder)
            self.cosift.run("report", folder)
        return SimpleNamespace(folder=folder)
