"""Strata, studies, offsets and penalty factors."""

import numpy as np
import pytest
import scipy.sparse

from reference_r import run_r
from support import make_cohort, make_outcomes

SURVIVAL = "--time", "time", "--event", "event"
OUTCOMES = {"survival": SURVIVAL, "classes": ("--label", "label"), "number": ("--response", "y")}
STUDIES = "--study-column", "study"
UNPENALISED = "--method", "ridge", "--param", "variance=1e8"


def studies(seed=0, rows=180, columns=12):
    """Each study has its own scale for every gene, and its own usual outcome."""
    data = make_outcomes(rows, columns, seed)
    study = np.arange(rows) * 3 // rows
    random = np.random.default_rng(99)
    data.X = (data.X * random.uniform(0.5, 2, (3, columns))[study]
              + random.normal(0, 2, (3, columns))[study]).astype(np.float32)
    data.obs = data.obs.assign(study=np.array(["A", "B", "C"])[study], y=data.obs.y + study,
                               time=np.ceil(20 * data.obs.time * 3.0 ** study) / 20)
    data.obs["label"] = np.where(data.obs.y > 1, "ill", "fit")
    return data


def weights_of(run, data):
    return run.weights.reindex(data.var_names, fill_value=0)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_stratified_ridge_with_a_huge_variance_is_coxph(cosift, ranks):
    """The studies come one after another, so that some ranks lack some strata."""
    data = studies(columns=4)
    data.obs["known"] = (data.obs.age - 60) / 25
    model = cosift.results("fit", cosift.save(data), *SURVIVAL, *UNPENALISED, "--strata", "study",
                           "--offset", "known", ranks=ranks)
    run = cosift.results("predict", model.folder, cosift.save(data), *SURVIVAL, "--horizon", 1,
                         ranks=ranks)
    peer = run_r("""
        library(survival)
        model <- coxph(Surv(time, event) ~ g0 + g1 + g2 + g3 + strata(study) + offset(known), d,
                       ties = "breslow")
        d$risk <- drop(as.matrix(d[c("g0", "g1", "g2", "g3")]) %*% coef(model)) + d$known
        hazard <- function(i) with(d[d$study == d$study[i], ], exp(d$risk[i]) * sum(sapply(
            time[event == 1 & time <= 1], function(t) 1 / sum(exp(risk[time >= t])))))
        test <- survdiff(Surv(time, event) ~ group + strata(study), d)
        data.frame(log_rank = pchisq(test$chisq, 2, lower.tail = FALSE),
                   b = coef(model), c = model$concordance[["concordance"]],
                   s = exp(-sapply(c(1, 70, 130, 180), hazard)))
        """, d=data.to_df().astype(float).join(data.obs).assign(
        group=run.table("predictions").risk_group.values))
    assert run.summary["results"][0]["log_rank_p"] == pytest.approx(peer.log_rank[0], rel=1e-6)
    np.testing.assert_allclose(weights_of(model, data), peer.b, atol=1e-6)
    assert run.metrics["concordance"] == pytest.approx(peer.c[0], abs=1e-9)
    np.testing.assert_allclose(run.table("predictions").survival_1[[0, 69, 129, 179]], peer.s,
                               atol=1e-6)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_the_scale_of_a_study_does_not_matter(cosift, kind):
    data = studies()
    moved = data.copy()
    moved.X[:60] = 4 * moved.X[:60] - 8
    first, second = (cosift.results("cv", cosift.save(one), *OUTCOMES[kind], *STUDIES, "--folds", 3,
                                    "--method", "ridge", "--transform", "none", ranks=ranks)
                     for one, ranks in [(data, 0), (moved, 3)])
    pooled = [run.summary["results"][0]["pooled"]["estimate"] for run in (first, second)]
    assert pooled[0] == pytest.approx(pooled[1], abs=1e-4)
    assert pooled[0] > (0.4 if kind == "number" else 0.7)


@pytest.mark.parametrize("kind", OUTCOMES)
def test_a_held_out_sample_shapes_no_other_prediction_of_its_fold(cosift, kind):
    data = studies()
    data.obs["fold"] = np.arange(180) % 3
    changed = data.copy()
    changed.X[0] += 3
    changed.obs.loc["s0", ["time", "y", "label"]] = 77, 9, "ill"
    column = {"survival": "survival_1", "classes": "p_ill", "number": "predicted"}[kind]
    first, second = (
        cosift.results("cv", cosift.save(one), *OUTCOMES[kind], *STUDIES, "--fold-column", "fold",
                       *(["--horizon", 1, "--strata", "site"] if kind == "survival" else []))
        .table("predictions").query("method == 'ladder'")[column].astype(float).values
        for one in (data, changed))
    np.testing.assert_array_equal(first[3::3], second[3::3])
    assert not np.allclose(first[1::3], second[1::3])


@pytest.mark.parametrize("kind", OUTCOMES)
def test_leaving_out_a_study_is_fitting_on_the_others(cosift, kind):
    data = studies()
    words = *OUTCOMES[kind], *STUDIES, "--method", "ridge"
    horizon = ["--horizon", 1] if kind == "survival" else []
    run = cosift.results("cv", cosift.save(data), *words, *horizon, "--folds", "study", ranks=2)
    assert "standardised by its own expression values" in run.stdout
    model = cosift.results("fit", cosift.save(data[:120].copy()), *words)
    new = data[120:].copy()
    new.X = scipy.sparse.csr_matrix(new.X)
    del new.obs["study"]
    outside = cosift.results("predict", model.folder, cosift.save(new), *OUTCOMES[kind], *horizon,
                             ranks=2)
    assert "was not in training, so it is standardised by its own values" in outside.stderr
    column = {"survival": "survival_1", "classes": "p_ill", "number": "predicted"}[kind]
    np.testing.assert_allclose(outside.table("predictions")[column].astype(float),
                               run.table("predictions")[column][120:].astype(float), atol=1e-5)
    table = run.table("studies")
    assert list(table.study) == ["A", "B", "C"] and set(table.samples) == {60}
    metric = table.columns[4]
    assert table[metric][2] == pytest.approx(outside.metrics[metric], abs=1e-4)


def test_a_panel_predicts_a_renamed_study_as_well_as_a_known_one(cosift):
    """Its genes vary far less than most do, and a file for it need hold no others."""
    data = studies()
    data.X[:, :2] /= 10
    model = cosift.results("fit", cosift.save(data), "--response", "y", *STUDIES, "--top", 2)
    renamed = data[:, :2].copy()
    renamed.obs["study"] = [f"new {study}" for study in data.obs.study]
    known, new = (cosift.results("predict", model.folder, cosift.save(one[60:120].copy()),
                                 "--response", "y").metrics for one in (data, renamed))
    assert new["r2"] > known["r2"] - 0.1 > 0.4


def test_no_figure_gets_credit_for_the_study(cosift):
    data = studies(rows=600)
    data.X = np.random.default_rng(5).normal(size=data.shape).astype(np.float32)
    run = cosift.results("cv", cosift.save(data), *SURVIVAL, *STUDIES, "--horizon", 1)
    assert abs(run.metrics["auc_1"] - 0.5) < 0.08 and abs(run.metrics["concordance"] - 0.5) < 0.05


def test_the_pooled_figure_is_dersimonian_and_lairds(cosift):
    data = studies(rows=600)
    data.X[:200] = data.X[:200][::-1]
    run = cosift.results("cv", cosift.save(data), *SURVIVAL, "--fold-column", "study")
    table = run.table("studies")
    y, low, high = (np.log(table[name] / (1 - table[name]))
                    for name in ("concordance", "concordance_low", "concordance_high"))
    w = (2 * 1.959964 / (high - low)) ** 2
    q = w @ (y - np.average(y, weights=w)) ** 2
    between = (q - 2) / (w.sum() - w @ w / w.sum())
    pooled = run.summary["results"][0]["pooled"]
    assert between > 0 and pooled["i2"] == pytest.approx(1 - 2 / q)
    assert pooled["estimate"] == pytest.approx(
        1 / (1 + np.exp(-np.average(y, weights=1 / (1 / w + between)))))


def test_one_sample_of_a_known_study_is_predicted_as_among_others(cosift):
    data = studies()
    model = cosift.results("fit", cosift.save(data), *SURVIVAL, *STUDIES)
    new = studies(1)
    new.obs = new.obs.rename(columns={"study": "source"})
    together, alone = (
        cosift.results("predict", model.folder, cosift.save(one), "--horizon", 1, "--study-column",
                       "source").table("predictions").iloc[-1] for one in (new, new[-1:].copy()))
    assert alone.survival_1 == pytest.approx(together.survival_1, abs=1e-12)
    scales = model.table("study_scales").query("study == 'C'").set_index("feature")
    variances = data[120:].to_df().var(ddof=0)
    np.testing.assert_allclose(scales.scale, np.sqrt(variances + variances.median() / 10)[
        scales.index], rtol=1e-5)


def test_trouble_with_strata_and_studies_is_named(cosift):
    data = studies()
    path = cosift.save(data)
    model = cosift.results("fit", path, *SURVIVAL, *STUDIES, "--strata", "site")

    def refusal(new, *words):
        return cosift.error("predict", model.folder, cosift.save(new), *words, "-o", "out", ranks=2)

    new = studies(1)[:5].copy()
    new.obs["study"] = "D"
    assert "the study 'D' was not in training, and has 5 samples" in refusal(new)
    new.obs["site"] = "w"
    assert "has the stratum 'w', and the model has a baseline hazard only for" in refusal(new)
    assert "fitted without --offset" in refusal(data, "--offset", "age")
    for words, message in [(("--response", "y", "--strata", "site"), "--strata is for survival"),
                           ((*SURVIVAL, "--strata", "age"), "180 levels in 180 samples"),
                           ((*SURVIVAL, "--strata", "event"), "is the outcome itself"),
                           ((*SURVIVAL, "--strata", "site", "--covariates", "site"), "one role"),
                           ((*SURVIVAL, "--folds", "study"), "Add --study-column")]:
        assert message in cosift.error("cv", path, *words, "-o", "out")
    data.obs.loc[data.obs.site == "x", "event"] = 0
    run = cosift.results("cv", cosift.save(data), *SURVIVAL, "--strata", "site", "--horizon", 1)
    assert "some strata have no event" in run.stderr and "may be too high: x" in run.stderr


@pytest.mark.parametrize("kind", OUTCOMES)
def test_an_unused_study_is_pointed_out(cosift, kind):
    data = studies()

    def kinds(*words):
        run = cosift.results("fit", cosift.save(data), *OUTCOMES[kind], *words)
        return [(row["kind"], row["subject"]) for row in run.summary["checks"]]

    assert kinds() == [("unused_study", "study")], "the site has nothing to do with the outcome"
    assert kinds(*STUDIES) == kinds("--covariates", "study") == []


def test_ovarian_cancer_gets_its_figure_within_the_studies(cosift, public):
    path = public / "cohorts" / "ovarian_3studies.h5ad"
    naive = cosift.results("cv", path, *SURVIVAL, "--folds", 5)
    assert "Add --study-column study" in naive.stderr
    run = cosift.results("cv", path, *SURVIVAL, *STUDIES, "--folds", 5)
    assert 0.53 < run.metrics["concordance"] < naive.metrics["concordance"] - 0.03


def penalties(cosift, text):
    path = cosift.new_path(".tsv")
    path.write_text(text)
    return "--penalty-factor", path


@pytest.mark.parametrize("kind, family, y", [
    ("classes", "binomial", "d$label == 'ill'"), ("number", "gaussian", "d$y"),
    ("survival", "cox", "survival::Surv(d$time, d$event)")], ids=["classes", "number", "survival"])
def test_the_lasso_takes_all_that_glmnet_takes(cosift, kind, family, y):
    data = studies(columns=30)
    data.obs = data.obs.assign(w=np.linspace(0.3, 3, 180), known=np.sin(np.arange(180)))
    peer = run_r(f"""
        fit <- glmnet::glmnet(cbind(as.matrix(x), d$age), {y}, family = "{family}", weights = d$w,
                              offset = d$known, lambda = 0.03 * 1.3^(10:0), thresh = 1e-18,
                              penalty.factor = c(3, 1, 0, 0.2, rep(1, 26), 0), maxit = 1e8)
        data.frame(b = as.vector(fit$beta[1:30, 11]))""", x=data.X.astype(float), d=data.obs).b
    run = cosift.results("fit", cosift.save(data), *OUTCOMES[kind], "--method", "lasso", "--param",
                         "lambda=0.03", "--weight-column", "w", "--offset", "known", "--covariates",
                         "age", *penalties(cosift, "gene\tfactor\ng0\t3\ng2\t0\ng3\t0.2\n"),
                         ranks=2)
    assert 3 < np.count_nonzero(peer) < 28
    # A covariate of classes has a wide prior, which allows for no less.
    np.testing.assert_allclose(weights_of(run, data), peer, atol=2e-4)


def test_the_lasso_of_three_classes_is_glmnets_multinomial(cosift):
    data = make_cohort(90, 40, ("a", "b", "c"))
    peer = run_r("""
        fit <- glmnet::glmnet(as.matrix(x), d$label, family = "multinomial", thresh = 1e-18,
                              lambda = 0.04 * 1.3^(10:0))
        data.frame(predict(fit, as.matrix(x), s = 0.04, type = "response")[, , 1])""",
                 x=data.X.astype(float), d=data.obs)
    model = cosift.fit(data, "--method", "lasso", "--param", "lambda=0.04", ranks=3)
    table = cosift.results("predict", model.folder, cosift.save(data)).table("predictions")
    np.testing.assert_allclose(table[["p_a", "p_b", "p_c"]], peer, atol=1e-4)


@pytest.mark.parametrize("method", ["ladder", "ridge"])
def test_a_penalty_factor_shrinks_its_gene_and_an_infinite_one_drops_it(cosift, method):
    words = "fit", cosift.save(make_outcomes()), "--response", "y", "--method", method
    plain = cosift.results(*words).weights
    run = cosift.results(*words, *penalties(cosift, "g0,1000\ng1,Inf\nABSENT,2\n"), ranks=2)
    assert "g1" in plain and "g1" not in run.weights
    assert abs(run.weights.get("g0", 0)) < plain.g0 / 2
    assert "ignored 1 gene of --penalty-factor not among those used: ABSENT" in run.stderr


@pytest.mark.parametrize("kind", OUTCOMES)
def test_genes_add_nothing_to_an_offset_that_has_all_their_signal(cosift, kind):
    data = make_outcomes(400, 10)
    data.obs["known"] = data.X[:, 0] - data.X[:, 1] + (data.obs.age - 60) / 25
    data.obs["label"] = np.where(
        np.random.default_rng(1).logistic(size=400) < data.obs.known, "ill", "fit")
    model = cosift.results("fit", cosift.save(data), *OUTCOMES[kind], "--offset", "known", ranks=2)
    assert weights_of(model, data).abs().max() < 0.15
    assert model.table("signature").set_index("feature").weight.known == 1


@pytest.mark.parametrize("text, method, message", [
    ("g0\t-1\n", "lasso", "gives 'g0' the value '-1'"),
    ("g0\t1\ng0\t2\n", "lasso", "two different"),
    ("A\t1\nB\t2\n", "lasso", "names no gene"), ("g0\ng1\n", "lasso", "one of numbers"),
    ("g0\t0\ng1\t1\n", "ladder", "no --penalty-factor of 0"),
    ("g0\t2\ng1\t1\n", "sbl", "cannot honour")])
def test_penalty_factors_that_make_no_sense_are_refused(cosift, small, text, method, message):
    assert message in cosift.error("fit", small, "--label", "label", "--method", method,
                                   *penalties(cosift, text), "-o", "out", ranks=2)
