"""Writes the synthetic files of docs/tutorial.md."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "example" / "tutorial"
INTERFERON = "ISG15 MX1 OAS1 IFIT1 IFIT3 IFI44 STAT1 IRF7 RSAD2 IFI6".split()
CELL_CYCLE = "MKI67 TOP2A CDK1 CCNB1 BUB1 PLK1 AURKA CDC20 BIRC5 UBE2C".split()
GENES = INTERFERON + CELL_CYCLE + [f"GENE{k}" for k in range(21, 201)]


def cohort(random: np.random.Generator, levels: Any, prefix: str, patients: int,
           samples_each: int) -> tuple[Any, Any]:
    responds = np.arange(patients) % 2
    logs = levels + random.normal(0, 0.4, (patients, len(GENES)))
    for genes, sign in [(slice(0, 10), 1), (slice(10, 20), -1)]:
        logs[:, genes] += sign * random.normal(0.9 * responds, 0.4)[:, None]
    patient = np.repeat(np.arange(patients), samples_each)
    names = [f"{prefix}{k + 1:02}" for k in range(len(patient))]
    counts = random.poisson(np.exp(logs[patient] + random.normal(0, 0.3, (len(patient), 1))))
    sheet = {"patient": [f"P{k + 1:02}" for k in patient],
             "age": random.normal(62 - 4 * responds, 8).astype(int)[patient],
             "response": np.where(responds[patient], "responder", "non-responder")}
    return pd.DataFrame(counts, names, GENES), pd.DataFrame(sheet, names)


def follow_up(sheet: Any) -> Any:
    """Responders relapse later. It draws its own random numbers, which leaves the counts alone."""
    random = np.random.default_rng(2)
    patients = sheet.groupby("patient").response.first()
    relapse = random.weibull(2, len(patients)) * np.where(patients == "responder", 48, 14)
    end = random.uniform(24, 72, len(patients))
    return pd.DataFrame({"months": np.minimum(relapse, end).round(1),
                         "relapse": np.where(relapse <= end, "yes", "no")}, patients.index)


def main() -> None:
    random = np.random.default_rng(1)
    levels = random.uniform(3, 6, len(GENES))
    FOLDER.mkdir(exist_ok=True)
    counts, sheet = cohort(random, levels, "A", 40, 2)
    counts.T.to_csv(FOLDER / "counts.tsv", sep="\t", index_label="gene")
    sheet.join(follow_up(sheet), on="patient").to_csv(FOLDER / "sheet.csv", index_label="sample")
    counts, sheet = cohort(random, levels, "B", 40, 1)
    sheet[["response", "age"]].join(counts[GENES[::-1]]).to_csv(FOLDER / "outside.csv")
    sets = {"interferon": INTERFERON, "cell cycle": CELL_CYCLE,
            **{f"unrelated {k + 1}": GENES[20 + k::12] for k in range(12)}}
    (FOLDER / "sets.gmt").write_text(
        "".join("\t".join([name, "na", *genes]) + "\n" for name, genes in sets.items()))


if __name__ == "__main__":
    main()
