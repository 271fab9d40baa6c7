"""Records what susieR finds for planted responses on the example's genes, for the tests.

Debian has no susieR. With conda-forge's r-susier first on PATH, run from the project's root:

    python3 scripts/record_susier.py
"""

import subprocess
import tempfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "tests" / "references"
# Each response's planted genes and its unit.
RESPONSES = {"none": (0, 1), "one": (1, 1), "three": (3, 1), "small": (3, 0.05), "large": (4, 10),
             "many": (8, 1), "adjusted": (3, 1)}
R_CODE = """
x <- as.matrix(read.csv("x.csv", check.names = FALSE))
samples <- read.delim(commandArgs(TRUE)[1])
rows <- lapply(setdiff(names(samples), c("sample", "age")), function(name) {
  y <- samples[[name]]
  if (name == "adjusted") {
    x <- residuals(lm(x ~ samples$age))
    y <- residuals(lm(y ~ samples$age))
  }
  fit <- suppressMessages(susieR::susie(x, y))
  set <- rep(NA, ncol(x))
  for (k in rev(seq_along(fit$sets$cs))) set[fit$sets$cs[[k]]] <- k
  listed <- fit$pip > 0.005 | !is.na(set)
  data.frame(response = name, feature = colnames(x), pip = signif(fit$pip, 8), set,
             susier = format(packageVersion("susieR")))[listed, ]
})
write.table(do.call(rbind, rows), commandArgs(TRUE)[2], sep = "\t", quote = FALSE, na = "",
            row.names = FALSE)
"""


def planted_responses(genes: pd.DataFrame) -> pd.DataFrame:
    random = np.random.default_rng(1)
    standard = ((genes - genes.mean()) / genes.std()).to_numpy()
    samples = pd.DataFrame({"age": 60 + 8 * standard[:, :5].sum(axis=1)}, index=genes.index)
    for name, (count, unit) in RESPONSES.items():
        planted = standard[:, random.choice(genes.shape[1], count, replace=False)]
        # With so few samples, a gene is found only if it outweighs those after it.
        signal = planted @ (5 * (-0.55) ** np.arange(count))
        samples[name] = unit * (signal + 0.7 * random.normal(size=len(genes)))
    samples["adjusted"] += samples.age / 10
    return samples.round(5)


def main() -> None:
    genes = anndata.read_h5ad(ROOT / "docs" / "example" / "golub.h5ad").to_df().astype(float)
    responses = FOLDER / "susier_responses.tsv"
    planted_responses(genes).to_csv(responses, sep="\t", index_label="sample")
    with tempfile.TemporaryDirectory() as scratch:
        genes.to_csv(Path(scratch, "x.csv"), index=False)
        subprocess.run(["Rscript", "--vanilla", "-", responses, FOLDER / "susier.tsv"],
                       input=R_CODE, text=True, cwd=scratch, check=True)


if __name__ == "__main__":
    main()
