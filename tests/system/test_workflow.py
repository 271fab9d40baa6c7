import json
import os
import subprocess

import pytest

from support import EXAMPLE, PROGRAM, ROOT, make_cohort, read_tsv

WORKFLOW = ROOT / "configs" / "workflow"


def snakemake(folder, config, *words, code=0):
    if isinstance(config, dict):
        (folder / "cohorts.json").write_text(json.dumps(config))
        config = "cohorts.json"
    done = subprocess.run(
        ["snakemake", "--snakefile", WORKFLOW / "Snakefile", "--configfile", config, "--cores", "2",
         *words], cwd=folder, text=True, timeout=300, stdin=subprocess.DEVNULL,
        env={**os.environ, "COSIFT": str(PROGRAM), "XDG_CACHE_HOME": str(folder / "cache")},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == code, done.stdout
    return done.stdout


def summaries(folder):
    return {str(file.parent.relative_to(folder / "results")): json.loads(file.read_text())
            for file in folder.glob("results/*/*/summary.json")}


def test_the_example_gives_what_the_commands_give(cosift, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    snakemake(tmp_path, WORKFLOW / "example.yaml")
    assert {run: summary["ranks"] for run, summary in summaries(tmp_path).items()} == {
        "golub/cv": 2, "golub/fit": 2, "tutorial/cv": 2, "tutorial/fit": 2, "tutorial/enrich": 1}
    direct = cosift.cv(EXAMPLE, "--positive", "AML", "--folds", 5, ranks=2)
    assert read_tsv(tmp_path / "results/golub/cv/predictions.tsv").equals(
        direct.table("predictions"))
    sets = read_tsv(tmp_path / "results/tutorial/enrich/enrichment.tsv")
    assert sets.groupby("list").first().set["up"] == "interferon"


def test_names_stay_text(tmp_path):
    name = "-a b's \"$(touch ran)\" `touch ran`; touch ran & *é\\"
    column = name + " {input} {"
    data = make_cohort()
    data.obs[column] = data.obs.pop("label")
    data.write_h5ad(tmp_path / "cohort.h5ad")
    (tmp_path / "cohort.h5ad").rename(tmp_path / f"{name}.h5ad")
    (tmp_path / f"{name}.gmt").write_text("first\t\tg0\tg1\tg2\tg3\tg4\n")
    snakemake(tmp_path, {"cohorts": {name: {"data": f"{name}.h5ad", "options": {"label": column},
                                            "fit": {"method": "sbl"},
                                            "enrich": {"sets": f"{name}.gmt"}}}})
    runs = summaries(tmp_path)
    assert set(runs) == {f"{name}/{command}" for command in ("cv", "fit", "enrich")}
    assert runs[f"{name}/fit"]["options"]["label"] == column
    assert not list(tmp_path.rglob("ran"))


def test_a_failure_spares_the_others_and_only_what_changed_runs_again(tmp_path, small):
    config = {"options": {"label": "label", "balance": True}, "cv": {"folds": 3},
              "cohorts": {"a": {"data": small.name},
                          "b": {"data": small.name, "options": {"label": "none"}}}}
    snakemake(tmp_path, config, "--keep-going", code=1)
    before = summaries(tmp_path)
    assert set(before) == {"a/cv", "a/fit"} and before["a/fit"]["options"]["balance"]
    assert "'none'" in (tmp_path / "results/b/fit.log").read_text()

    config["cohorts"]["b"]["options"] = {"balance": False}
    config["cv"]["folds"] = 4
    snakemake(tmp_path, config)
    after = summaries(tmp_path)
    assert after["a/fit"] == before["a/fit"] and after["a/cv"]["options"]["folds"] == 4
    assert "balance" not in after["b/fit"]["options"]


@pytest.mark.parametrize("cohorts, cause", [
    ({}, "no cohorts"),
    ({"../a": {"data": "a.h5ad"}}, "cannot name a folder"),
    ({"a": {"data": "a.h5ad", "label": "label"}}, "may have options")])
def test_a_bad_config_is_refused(tmp_path, cohorts, cause):
    assert cause in snakemake(tmp_path, {"cohorts": cohorts}, code=1)
