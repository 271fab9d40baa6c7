"""Repeats both papers' experiments. Start it with scripts/reproduce.sh."""

import sys
from pathlib import Path

from reproduce import yang, zheng


def main() -> None:
    yang.noise_study()
    yang.size_study()
    if len(sys.argv) > 1:
        cohorts = Path(sys.argv[1]) / "cohorts"
        yang.tumour_study(cohorts / "pomeroy.h5ad")
        zheng.studies(cohorts)


if __name__ == "__main__":
    main()
