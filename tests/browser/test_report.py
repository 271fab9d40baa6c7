import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import EXAMPLE, make_cohort, make_outcomes
from writers import text

AWKWARD = ["</script><b>", "=1+1", 'a"b', "CD4+/CD25 T Reg"]
SCORES = {"metrics", "roc", "precision_recall", "calibration", "confusion"}
GENES = {"correlation", "expression"}


def opened(run, name, charts, search):
    pictures = os.environ.get("COSIFT_SCREENSHOTS")
    page = json.loads(subprocess.run(
        ["node", Path(__file__).with_name("open_report.js"), shutil.which("chromium"),
         run.folder / "report.html", search, *([f"{pictures}/{name}.png"] if pictures else [])],
        check=True, stdout=subprocess.PIPE, timeout=120).stdout)
    assert page["problems"] == [] and page["injected"] == 0
    assert set(page["figures"]) == charts
    for figure in page["figures"].values():
        assert figure["marks"] > 1 and figure["exports"]
    matching = [row for row in page["shown"] if any(search.lower() in c.lower() for c in row)]
    assert 0 < len(matching) < len(page["shown"]) and sorted(page["found"]) == sorted(matching)
    numbers = [float(value) for value in page["sorted"] if value]
    assert numbers == sorted(numbers)
    return page


@pytest.mark.parametrize("words, charts, search", [
    (["fit"], GENES | {"weights"}, "M27891"),
    (["fit", "--method", "ladder"], GENES | {"weights", "ladder_curve"}, "M27891"),
    (["fit", "--method", "lasso"], GENES | {"weights", "path_curve", "path_weights"}, "M27891"),
    (["cv", "--method", "sbl,lasso,t-test", "--panel-sizes", "1:20", "--permutations", 9,
      "--folds", 5], SCORES | {"frequencies", "panel_curve", "permutations"}, "M27891"),
    (["select", "--method", "ucmaufs,jelsr"],
     GENES | {"clustering", "mds", "spectrum", "convergence"}, "jelsr"),
    (["sweep", "--grid", "iterations=3,6,12", "--grid", "prune=log:0.01:0.3:4", "--folds", 3,
      "--inner-folds", 2], SCORES | {"frequencies", "sweep_map"}, "M27891"),
], ids=["fit", "ladder", "lasso", "cv", "select", "sweep"])
def test_reports_of_the_example(cosift, words, charts, search):
    opened(cosift.results(*words, EXAMPLE, "--label", "label"), words[0], charts, search)


@pytest.mark.parametrize("outcome, chart", [
    (["--time", "time", "--event", "event"], "kaplan_meier"),
    (["--response", "y"], "predicted_observed")], ids=["survival", "continuous"])
def test_reports_of_other_outcomes(cosift, outcome, chart):
    data = cosift.save(make_outcomes())
    fit = cosift.results("fit", data, *outcome, "--param", "rung=20")
    opened(fit, f"{chart}-fit", GENES | {"weights"}, "g1")
    opened(cosift.results("predict", fit.folder, data, *outcome), f"{chart}-predict",
           {"metrics", chart}, "s11")
    opened(cosift.results("cv", data, *outcome, "--folds", 3, "--permutations", 5), f"{chart}-cv",
           {"metrics", "frequencies", "shuffled", chart}, "g1")


def test_the_report_of_credible_sets(cosift):
    data = make_cohort(80, 30)
    data.X[:, 2:14] = data.X[:, [0]] + 0.01 * data.X[:, 2:14]
    page = opened(cosift.fit(data, "--method", "susie"), "susie", GENES | {"weights", "inclusion"},
                  "g12")
    assert {"set 1", "set 2", "g12"} <= set(page["figures"]["inclusion"]["text"])


def test_awkward_names_stay_text(cosift):
    data = make_cohort(60, 30, AWKWARD)
    data.var_names = [*AWKWARD, *data.var_names[4:]]
    data.obs_names = [*AWKWARD, *data.obs_names[4:]]
    path = cosift.save(data)
    fit = cosift.fit(path, "--method", "ridge")
    page = opened(fit, "classes", GENES | {"weights"}, "</script>")
    assert set(AWKWARD) <= set(page["figures"]["correlation"]["text"])
    assert "'=1+1" in set(fit.table("features").feature)
    page = opened(cosift.results("predict", fit.folder, path, "--label", "label"), "predict",
                  SCORES, 'a"b')
    assert set(AWKWARD) <= set(page["figures"]["confusion"]["text"])

    names = [*AWKWARD, "back\\\\slash &lt;", *(f"process number {k}" for k in range(5, 14))]
    obo = "".join(f"[Term]\nid: T:{k}\nname: {name}\n" + (f"is_a: T:{k // 3}\n" if k else "")
                  for k, name in enumerate(names))
    gaf = "".join(f"DB\t1\t{gene}\t\tT:{j % 14}\n" for j, gene in enumerate(data.var_names))
    run = cosift.results("enrich", *text("\n".join(data.var_names[:16]), cosift.folder),
                         "--ontology", *text(obo, cosift.folder, "obo"), "--annotations",
                         *text(gaf, cosift.folder, "gaf"), "--min-size", 1)
    page = opened(run, "enrich", {"enrichment_bars", "ontology"}, "</script>")
    assert {*AWKWARD, "back\\slash &lt;"} <= set(page["figures"]["ontology"]["text"])
