#!/usr/bin/python3
"""Export Golub's leukemia cohort from the R package multtest to docs/example/golub.h5ad.

Needs Debian's r-bioc-multtest and python3-anndata. The result is committed, so users need neither.
"""

import io
import subprocess
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

TARGET = Path(__file__).resolve().parents[1] / "docs" / "example" / "golub.h5ad"
CREDIT = (
    "Golub et al. (1999), Science 286:531-537, preprocessed as in Dudoit, Fridlyand and Speed "
    "(2002), JASA 97:77-87. From the Bioconductor package multtest (LGPL)."
)
EXPORT = """
data(golub, package = "multtest")
rownames(golub) <- golub.gnames[, 3]
write.csv(data.frame(label = c("ALL", "AML")[golub.cl + 1], t(golub), check.names = FALSE),
          row.names = FALSE)
"""


def main() -> None:
    text = subprocess.run(["Rscript", "-e", EXPORT], check=True, capture_output=True).stdout
    table = pd.read_csv(io.BytesIO(text))
    table.index = pd.Index([f"sample{number}" for number in range(1, len(table) + 1)])
    obs = table.pop("label").astype("category").to_frame()
    cohort = anndata.AnnData(table.astype(np.float32), obs=obs, uns={"credit": CREDIT})
    cohort.write_h5ad(TARGET, compression="gzip")


if __name__ == "__main__":
    main()
