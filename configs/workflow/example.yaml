# Two cohorts for the Snakefile beside this one. From the project's root:
#   snakemake --snakefile configs/workflow/Snakefile --configfile configs/workflow/example.yaml --cores 2
# Options are cosift's own, without their dashes: true gives a flag, and a list repeats an option.

ranks: 2
cv:
  folds: 5

cohorts:
  golub:
    data: docs/example/golub.h5ad
    options:
      label: label
      positive: AML
  tutorial:
    data: docs/example/tutorial/counts.tsv
    options:
      samples: docs/example/tutorial/sheet.csv
      label: response
    cv:
      group-column: patient
    fit:
      method: sbl
    enrich:
      sets: docs/example/tutorial/sets.gmt
