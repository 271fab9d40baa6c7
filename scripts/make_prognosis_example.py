"""Writes the synthetic cohorts of docs/prognosis.md, laid out as cBioPortal's downloads are."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "example" / "prognosis"
GENES = [f"GENE{j + 1}" for j in range(100)]


def write_cohort(name: str, patients: int, hazard: float, random: np.random.Generator) -> None:
    """The first five genes, age and stage matter. `hazard` is that of an average patient."""
    x = random.normal(size=(patients, len(GENES)))
    age = random.normal(63, 10, patients).round()
    stage = random.integers(3, size=patients)
    risk = x[:, :5] @ [0.5, -0.45, 0.4, -0.35, 0.3] + 0.03 * (age - 63) + 0.4 * (stage - 1)
    death = random.exponential(np.exp(-risk) / hazard)
    follow_up = random.uniform(24, 120, patients)
    names = [f"{name.upper()}-{i + 1:03}" for i in range(patients)]
    pd.DataFrame((8 + x.T).round(1), pd.Index(GENES, name="Hugo_Symbol"), names).to_csv(
        FOLDER / f"{name}.tsv", sep="\t")
    pd.DataFrame({
        "PATIENT_ID": names, "AGE": age.astype(int), "STAGE": np.array(["I", "II", "III"])[stage],
        "OS_MONTHS": np.minimum(death, follow_up).round(2),
        "OS_STATUS": np.where(death < follow_up, "1:DECEASED", "0:LIVING"),
    }).to_csv(FOLDER / f"{name}_clinical.tsv", sep="\t", index=False)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    generator = np.random.default_rng(0)
    write_cohort("training", 300, 1 / 70, generator)
    write_cohort("validation", 200, 1 / 140, generator)
