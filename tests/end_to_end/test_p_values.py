"""P-values and intervals that hold for skewed genes, for groups and beside covariates."""

import numpy as np
import pytest
import scipy.sparse
from scipy import stats

from reference_r import run_r
from support import as_anndata, assert_same_results, make_cohort, make_outcomes

OUTCOMES = {"two": ["--label", "two"], "three": ["--label", "three"],
            "response": ["--response", "y"], "survival": ["--time", "time", "--event", "event"]}
GROUPS = "--group-column", "patient"
RIDGE = "--method", "ridge", "--transform", "none"


def with_random_outcomes(x, seed=0):
    """Two small classes, few events and a skewed response, none of which depends on x."""
    rows, random = len(x), np.random.default_rng(seed)
    data = as_anndata(x.astype(np.float32), ["a"] * rows)
    place = random.permutation(rows) / rows
    data.obs = data.obs.assign(
        two=np.where(place < 0.1, "b", "a"),
        three=np.array(list("bca"))[np.digitize(place, [0.1, 0.2])],
        y=random.lognormal(size=rows), time=random.exponential(size=rows),
        event=(place < 0.08).astype(int), age=random.normal(size=rows))
    return data


def skewed_cohort(rows=200, columns=1500):
    random = np.random.default_rng(1)
    is_seen = random.random((rows, columns)) < random.uniform(0.02, 0.3, columns)
    return with_random_outcomes(is_seen * random.lognormal(size=(rows, columns)))


def fit(cosift, data, outcome, *words, **options):
    return cosift.results("fit", cosift.save(data), *OUTCOMES[outcome], *RIDGE, *words, **options)


def p_values(run):
    table = run.table("features").sort_values(["class", "feature"])
    return table.set_index("feature").filter(regex="^(class_|adjusted_)?p$")


def replicated(data, times):
    rows = np.repeat(np.arange(data.n_obs), times)
    copies = as_anndata(data.X[rows], ["a"] * len(rows))
    copies.obs = data.obs.iloc[rows].set_index(copies.obs_names)
    if "patient" not in copies.obs:
        copies.obs["patient"] = rows
    return copies


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_random_outcomes_give_no_discovery_among_skewed_genes(cosift, outcome):
    data = skewed_cohort()
    data.X[:, :500] *= np.exp(data.obs.age.values[:, None])
    run = fit(cosift, data, outcome, "--covariates", "age")
    assert (run.table("features").filter(regex="^(class_|adjusted_)?q$") > 0.05).all().all()
    assert (p_values(run) < 0.01).mean().between(0.0001, 0.015).all()
    data.X = scipy.sparse.csr_matrix(data.X)
    np.testing.assert_allclose(p_values(fit(cosift, data, outcome, "--covariates", "age", ranks=3)),
                               p_values(run), rtol=1e-6)


def test_the_tail_of_a_rare_gene_is_near_the_exact_one(cosift):
    data = with_random_outcomes(np.zeros((400, 3)))
    small = (data.obs.two == "b").values
    exact = []
    for gene, (inside, outside) in enumerate([(20, 20), (30, 10), (0, 200)]):
        data.X[np.r_[np.flatnonzero(small)[:inside], np.flatnonzero(~small)[:outside]], gene] = 1
        exact.append(stats.fisher_exact([[inside, outside], [40 - inside, 360 - outside]])[1])
    welch = stats.ttest_ind(data.X[small], data.X[~small], equal_var=False).pvalue
    assert welch[2] < 1e-40 * exact[2]
    np.testing.assert_allclose(np.log(p_values(fit(cosift, data, "two")).p),
                               np.log(np.maximum(exact, welch)), rtol=0.2)


def test_select_gives_the_p_values_of_fit(cosift):
    data = skewed_cohort(100, 50)
    run = cosift.results("select", cosift.save(data), *OUTCOMES["two"], "--method", "variance",
                         "--transform", "none")
    np.testing.assert_allclose(run.table("features").sort_values("feature").p,
                               p_values(fit(cosift, data, "two")).p)


def test_no_p_value_reads_as_zero(cosift):
    data = make_cohort(4000, 3)
    data.X[::2, 0] += 20
    assert cosift.fit(data, *RIDGE).table("features").p.min() == 1e-300


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("times", [[3] * 60, [4] * 5 + [1] * 55], ids=["all", "some"])
def test_replicates_add_no_evidence(cosift, outcome, times):
    data = skewed_cohort(60, 40)
    data.X[:, 0] += 5 * (data.obs.two == "b").values
    copies = replicated(data, times)
    if outcome == "three":
        copies.X = scipy.sparse.csr_matrix(copies.X)
    run = fit(cosift, copies, outcome, *GROUPS, "--covariates", "age", ranks=2)
    once = fit(cosift, data, outcome, "--covariates", "age")
    np.testing.assert_allclose(p_values(run), p_values(once), rtol=1e-4)
    assert "p-values count the 60 groups" in run.stdout + run.stderr


def paired_cohort(patients=20, classes="ab"):
    """Patients differ by much. Gene k is a little higher in class k."""
    random = np.random.default_rng(2)
    data = make_cohort(patients * len(classes), 200, tuple(classes))
    data.obs["patient"] = np.arange(data.n_obs) // len(classes)
    data.X += random.normal(0, 10, (patients, 200))[data.obs.patient]
    return data


@pytest.mark.parametrize("times", [1, 3])
def test_pairs_get_the_paired_test(cosift, times):
    data = paired_cohort()
    table = cosift.fit(replicated(data, times), *RIDGE, *GROUPS, ranks=times).table("features")
    ours = table.set_index("feature").loc[data.var_names]
    peer = stats.ttest_rel(data.X[1::2].astype(float), data.X[::2].astype(float))
    np.testing.assert_allclose(ours.statistic, peer.statistic, atol=1e-6)
    assert (ours.p > 0.999 * peer.pvalue).all()
    assert set(ours.p.nsmallest(2).index) == {"g0", "g1"} and (ours.p[:2] < 1e-3).all()


def test_replicates_within_groups_give_no_false_markers(cosift):
    data = skewed_cohort(180, 1000)
    data.obs = data.obs.assign(label=np.tile(list("abcdef"), 30), patient=np.arange(180) // 6)
    once, thrice = (p_values(cosift.fit(replicated(data, times), *RIDGE, *GROUPS))
                    for times in (1, 3))
    assert 0 < (thrice.class_p < 0.05).mean() < 0.05
    assert np.abs(np.log10(thrice / once)).max().max() < 1


def test_a_covariate_is_allowed_for_within_pairs(cosift):
    data = paired_cohort(60)
    data.obs["purity"] = np.arange(120) % 2 + np.random.default_rng(3).normal(size=120)
    data.X[:, 2] += 3 * data.obs.purity.values
    found = p_values(cosift.fit(data, *RIDGE, *GROUPS, "--covariates", "purity", ranks=2))
    assert found.p.g2 < 1e-3 and found.adjusted_p.g2 > 0.05 and found.adjusted_p.g0 < 1e-3


@pytest.mark.parametrize("donors", [2, 12])
def test_cells_of_some_donors_get_their_markers(cosift, donors):
    data = make_cohort(720, 60, ("a", "b", "c"))
    data.obs["patient"] = np.arange(720) * donors // 720
    data.X[(data.obs.patient == 0) & (data.obs.label == "a"), 5] += 4
    data.X[(data.obs.patient == 1) & (data.obs.label == "a"), 5] -= 1
    run = cosift.fit(data, *RIDGE, *GROUPS)
    markers = run.table("markers")
    assert list(markers.feature[markers["rank"] == 1]) == ["g0", "g1", "g2"]
    assert "g5" not in set(markers.feature)
    assert ("Too few groups have" in run.stdout + run.stderr) == (donors == 2)
    assert (markers.q <= 0.05).all() == (donors == 12)
    assert_same_results(cosift.fit(data, *RIDGE, *GROUPS, ranks=4), run)


def test_covariates_have_cluster_robust_errors(cosift):
    data = replicated(make_outcomes(50, 3), 3)
    data.obs["age"] += np.random.default_rng(0).normal(size=150)
    peer = run_r("""data.frame(error = sqrt(vcov(survival::coxph(
        survival::Surv(time, event) ~ age, obs, cluster = patient, ties = "breslow"))[1]))""",
                 obs=data.obs).error[0]
    run = fit(cosift, data, "survival", *GROUPS, "--covariates", "age", ranks=2)
    table = run.table("covariates")
    assert table.std_error[1] == pytest.approx(peer * np.sqrt(50 / 49), rel=1e-5)
    assert table.std_error[0] > 0.8 * peer


@pytest.mark.parametrize("donors", [2, 5])
def test_too_few_groups_give_no_interval(cosift, donors):
    data = make_cohort(120)
    data.obs["patient"] = np.arange(120) * donors // 120
    run = cosift.cv(data, "--method", "ridge,t-test", "--top", 2, *GROUPS, "--folds", 2)
    conclusion, has_them = run.summary["conclusion"], donors == 5
    assert ("intervals" in run.summary["results"][0]) == has_them
    assert (run.summary["results"][1]["paired_differences"]["auc"]["low"] is not None) == has_them
    assert ("95%" in conclusion) == ("95%" in run.summary["methods"]) == has_them
    assert ("too few groups for an interval" in conclusion) != has_them
    shown = conclusion.split("an AUC of ")[1].split()[0].rstrip(",")
    best = max(result["metrics"]["auc"] for result in run.summary["results"])
    assert len(shown) >= 4 and shown == f"{best:.{len(shown) - 2}f}"


def test_replicates_are_shuffled_together(cosift):
    data = paired_cohort(8)
    words = *RIDGE, *GROUPS, "--folds", 2, "--permutations", 5, "--param", "variance=1e-4"
    once, thrice = (cosift.cv(replicated(data, times), *words).summary["results"][0]
                    ["permutations"]["null"]["auc"] for times in (1, 3))
    np.testing.assert_allclose(once, thrice, atol=0.05)


def test_the_log_rank_p_of_a_cv_comes_from_permutations(cosift):
    words = "cv", cosift.save(make_outcomes(120, 5)), *OUTCOMES["survival"], *RIDGE, "--folds", 3
    assert "log_rank_p" not in cosift.results(*words).summary["results"][0]
    assert cosift.results(*words, "--permutations", 9).summary["results"][0]["log_rank_p"] == 0.1


@pytest.mark.parametrize("outcome", ["two", "survival", "response"])
@pytest.mark.parametrize("genes", ["noise", "proxies", "signal"])
def test_permutations_test_what_the_genes_add(cosift, outcome, genes):
    random = np.random.default_rng(4)
    data = with_random_outcomes(random.normal(size=(150, 6)))
    if genes == "proxies":
        data.X += 2 * data.obs.age.values[:, None]
    score = 1.5 * (data.obs.age + (genes == "signal") * data.X[:, 0]) + random.normal(size=150)
    data.obs = data.obs.assign(two=np.where(score > 0, "b", "a"), y=score, time=np.exp(-score),
                               event=1)
    words = "cv", cosift.save(data), *OUTCOMES[outcome], *RIDGE, "--covariates", "age", "--folds", 3
    run = cosift.results(*words, "--permutations", 19)
    assert ("The genes add to the covariates" in run.summary["conclusion"]) == (genes == "signal")
    assert (run.metrics["p_value"] <= 0.05) == (genes == "signal")
    assert "chance" not in run.summary["conclusion"]
    assert "p_value" not in run.summary["results"][1]["metrics"]
    assert ("appear to add" in cosift.results(*words).summary["conclusion"]) == (genes == "signal")
    if genes == "noise":
        spread = cosift.results(*words, "--permutations", 19, "--teams", 1, ranks=2)
        ours = spread.summary["results"][0]["permutations"]["null"]
        for metric, null in run.summary["results"][0]["permutations"]["null"].items():
            assert ours[metric] == pytest.approx(null)
