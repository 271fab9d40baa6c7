"""The checks on a training cohort. Each kind has cases that it must find, and near misses."""
import numpy as np
import pytest
from scipy import sparse

from support import as_anndata, assert_same_results, make_outcomes

RIDGE = "--method", "ridge"


def logs(rows=48, columns=80, seed=0, effect=1.0):
    random = np.random.default_rng(seed)
    codes = np.arange(rows) * 2 // rows
    x = random.uniform(5, 10, columns) + random.normal(0, 0.6, (rows, columns))
    x[:, :4] += effect * codes[:, None]
    return as_anndata(x, np.array(["normal", "tumour"])[codes])


def counts(**options):
    data = logs(**options)
    data.X = np.random.default_rng(1).poisson(2 ** (data.X - 3)).astype(float)
    return data


def repeated(times, noise, individuals=24, **options):
    """Noise, in which each individual is measured several times."""
    single = logs(individuals, effect=0, **options)
    x = np.repeat(single.X, times, axis=0)
    return as_anndata(x + np.random.default_rng(2).normal(0, noise, x.shape),
                      np.repeat(single.obs.label.to_numpy(), times))


def with_feature(data, values):
    wider = as_anndata(np.column_stack([data.X, values]), "")
    wider.obs = data.obs
    wider.var_names = [*data.var_names, "extra"]
    return wider


def found(results):
    return [(row["kind"], row["subject"], row["action"]) for row in results.summary["checks"]]


def kinds(results):
    return [row["kind"] for row in results.summary["checks"]]


def folds_of_individuals(results, times):
    folds = results.table("predictions").fold.to_numpy().reshape(-1, times)
    return max(len(set(own)) for own in folds)


def refusal(cosift, data, *words, **options):
    return cosift.error("cv", cosift.save(data), "--label", "label", *words, "-o", "o", **options)


@pytest.mark.parametrize("times, noise, ranks", [(2, 0, 0), (3, 0.1, 3), (15, 0.1, 2), (30, 0, 0)])
def test_copies_stay_together_so_noise_is_not_predicted(cosift, times, noise, ranks):
    data = repeated(times, noise)
    checked = cosift.cv(data, "--folds", 4, ranks=ranks)
    assert found(checked) == [("related_samples", "s0", "grouped")]
    assert f"{24 * times} samples in 24 sets" in checked.stderr
    assert folds_of_individuals(checked, times) == 1 and checked.metrics["auc"] < 0.8
    data.obs["who"] = np.arange(24 * times) // times
    assert_same_results(checked, cosift.cv(data, "--folds", 4, "--group-column", "who"))


def test_independent_takes_copies_as_unrelated(cosift):
    flattered = cosift.cv(repeated(3, 0.1), *RIDGE, "--independent")
    assert not found(flattered) and flattered.metrics["auc"] > 0.95


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_few_copies_are_found_among_many_samples(cosift, form):
    data = logs(3000, 40)
    data.X[2000:2010] = data.X[1600:1610] + np.random.default_rng(3).normal(0, 0.05, (10, 40))
    data.X = form(data.X)
    assert "20 samples in 10 sets (s1600, s2000;" in cosift.fit(data, *RIDGE, ranks=2).stderr


def test_tight_classes_and_few_dimensions_are_no_copies(cosift):
    random = np.random.default_rng(4)
    centres = np.repeat(random.normal(0, 5, (6, 60)), 5, axis=0)
    tight = as_anndata(centres + random.normal(size=(30, 60)), np.repeat(list("abcdef"), 5))
    flat = logs(300, 40)
    flat.X = random.normal(size=(300, 2)) @ random.normal(size=(2, 40))
    shallow = logs(2000, 30)
    shallow.X = sparse.csr_matrix(random.poisson(0.1, (2000, 30)).astype(float))
    for data in tight, flat, shallow:
        assert not found(cosift.fit(data, *RIDGE))


@pytest.mark.parametrize("column", ["donor", "PATIENT_ID", "MouseID", "orig.ident", "Spender",
                                    "host_subject_id", "patients", "donor_age"])
def test_a_column_of_individuals_makes_the_groups(cosift, column):
    data = repeated(3, 0.5)
    data.obs[column] = [f"D{i // 3}" for i in range(72)]
    checked = cosift.cv(data, *RIDGE, ranks=2)
    assert found(checked) == [("related_samples", column, "grouped")]
    assert folds_of_individuals(checked, 3) == 1


@pytest.mark.parametrize("pattern", [
    "m{}_{}", "m{}.replicate{}.CEL", "m{}r{}", "rep{1}_m{0}", "TCGA-A1-00{:02}-01A-{}1R"])
def test_names_make_the_groups(cosift, pattern):
    data = repeated(3, 0.5)
    data.obs_names = [pattern.format(i // 3, i % 3) for i in range(72)]
    checked = cosift.cv(data, *RIDGE)
    assert found(checked) == [("related_samples", "sample names", "grouped")]
    assert folds_of_individuals(checked, 3) == 1


def test_a_column_of_names_and_the_barcodes_of_cells_make_the_groups(cosift):
    data = repeated(3, 0.8)
    data.obs["MouseID"] = [f"{300 + i // 3}_{i % 3}" for i in range(72)]
    assert found(cosift.cv(data, *RIDGE)) == [("related_samples", "MouseID", "grouped")]
    cells = repeated(40, 2, individuals=12)
    cells.obs_names = [f"D{i // 40}_AC{i}" for i in range(480)]
    assert folds_of_individuals(cosift.cv(cells, *RIDGE), 40) == 1


@pytest.mark.parametrize("noise, columns", [(0.4, 2000), (0.02, 15), (0, 15)])
def test_noisy_replicates_and_those_of_a_small_panel_are_found(cosift, noise, columns):
    checked = cosift.cv(repeated(3, noise, individuals=40, columns=columns), *RIDGE)
    assert kinds(checked) == ["related_samples"] and checked.metrics["auc"] < 0.75


def test_a_word_for_the_controls_names_no_individual(cosift):
    data = logs()
    data.obs["patient"] = ["healthy"] * 24 + [f"P{i}" for i in range(24)]
    data.obs["sample"] = ["normal"] * 24 + ["primary", "metastasis"] * 12
    assert not found(cosift.cv(data, *RIDGE))


def test_sets_that_are_no_individuals_or_that_leak_nothing(cosift):
    data = logs(120)
    data.obs_names = [f"box{i // 4}_{i % 4}" for i in range(120)]
    data.obs = data.obs.assign(
        patient=np.arange(120) % 60, donor=np.arange(120) % 3, donor_age=np.arange(120) // 3,
        subtype=np.arange(120) // 20)
    assert not found(cosift.cv(data, *RIDGE))


def test_few_individuals_get_fewer_folds_and_one_to_a_class_is_refused(cosift):
    data = logs(60)
    data.obs["donor"] = np.arange(60) // 10
    few = cosift.cv(data)
    assert few.table("predictions").fold.nunique() == 6 and "6 folds" in few.stderr
    data.obs["donor"] = np.minimum(data.obs.donor, 3)
    assert "one individual in the class 'tumour'" in refusal(cosift, data, ranks=2)
    data.obs["donor"] = np.arange(60) // 30
    assert found(cosift.cv(data, *RIDGE)) == [("outcome_is_batch", "donor", "warned")]


def test_two_donors_are_cross_validated_without_an_interval(cosift):
    data = logs(80)
    data.obs["donor"] = np.arange(80) % 2
    two = cosift.cv(data, "--group-column", "donor", "--folds", 2, ranks=2)
    assert two.metrics["auc"] > 0.9 and "intervals" not in two.summary["results"][0]
    assert "too few for an interval" in two.stdout


def test_own_folds_that_part_copies_are_refused(cosift):
    data = repeated(2, 0.1)
    data.obs["part"] = np.arange(48) % 4
    assert "--independent" in refusal(cosift, data, "--fold-column", "part")
    data.obs["part"] = np.arange(48) // 2 % 4
    assert kinds(cosift.cv(data, *RIDGE, "--fold-column", "part")) == ["related_samples"]


@pytest.mark.parametrize("make, low, high, ranks", [
    (logs, 0, 1, 0), (counts, 1, 2, 3), (counts, -1, 1, 2), (logs, 2.5, 0.5, 0)])
def test_a_coded_class_is_set_aside_and_leaves_no_trace(cosift, make, low, high, ranks):
    data = make()
    leaky = with_feature(data, np.where(data.obs.label == "tumour", high, low))
    checked = cosift.cv(leaky, *RIDGE, ranks=ranks)
    assert found(checked) == [("outcome_in_genes", "extra", "set_aside")]
    assert_same_results(checked, cosift.cv(data, *RIDGE))
    kept = cosift.fit(leaky, *RIDGE, "--measured", "extra")
    assert not found(kept) and "extra" in kept.weights


def test_a_code_with_an_error_is_set_aside_and_a_marker_is_not(cosift):
    data = logs()
    is_tumour = (data.obs.label == "tumour").to_numpy()
    assert kinds(cosift.fit(with_feature(data, is_tumour ^ (np.arange(48) == 5)), *RIDGE)) == [
        "outcome_in_genes"]
    stage = is_tumour * (1 + np.arange(48) % 4)
    assert found(cosift.fit(with_feature(data, stage), *RIDGE))[0][2] == "set_aside"
    for marker in data.X[:, 9] + 50 * is_tumour, data.X[:, 9] * is_tumour:
        assert "outcome_in_genes" not in kinds(cosift.fit(with_feature(data, marker), *RIDGE))


def test_among_genotypes_a_perfect_variant_stays_with_a_warning(cosift):
    data = logs()
    data.X = np.random.default_rng(5).binomial(2, 0.3, data.shape).astype(float)
    checked = cosift.fit(with_feature(data, data.obs.label == "tumour"), *RIDGE)
    assert found(checked) == [("outcome_in_genes", "extra", "warned")]
    assert "extra" in checked.weights
    unlike = with_feature(data, 100 * (data.obs.label == "tumour"))
    assert found(cosift.fit(unlike, *RIDGE)) == [("outcome_in_genes", "extra", "set_aside")]


def test_a_marker_that_parts_the_doses_stays(cosift):
    data = logs()
    data.obs["dose"] = np.array([0, 6, 24])[np.arange(48) % 3]
    data.X[:, 9] += 5 * (np.arange(48) % 3)
    words = "fit", cosift.save(data), "--response", "dose", *RIDGE
    assert not found(cosift.results(*words))
    words = "fit", cosift.save(with_feature(data, np.log1p(data.obs.dose))), *words[2:]
    assert found(cosift.results(*words)) == [("outcome_in_genes", "extra", "set_aside")]


@pytest.mark.parametrize("end, is_code", [(365, False), (9999, True)])
def test_the_end_of_a_study_is_no_gap_and_a_code_in_its_place_is_refused(cosift, end, is_code):
    data = logs()
    data.obs["event"] = np.arange(48) % 2
    data.obs["time"] = np.where(data.obs.event, 1 + np.arange(48) // 2, end)
    words = "fit", cosift.save(data), "--time", "time", "--event", "event", *RIDGE
    if is_code:
        assert "no time for 24 of the 24" in cosift.error(*words, "-o", "o")
    else:
        assert cosift.results(*words).summary["samples"] == 48


SURVIVAL, RESPONSE = ("--time", "time", "--event", "event"), ("--response", "y")


@pytest.mark.parametrize("outcome, feature, is_leak", [
    (SURVIVAL, lambda obs, noise: np.round(365 * obs.time), True),
    (SURVIVAL, lambda obs, noise: 1 - obs.event, True),
    (SURVIVAL, lambda obs, noise: obs.time * obs.event, True),
    (SURVIVAL, lambda obs, noise: obs.time * np.minimum(1, np.exp(2 * noise)), True),
    (SURVIVAL, lambda obs, noise: np.log(obs.time) + 0.3 * noise, False),
    (RESPONSE, lambda obs, noise: -np.exp(obs.y), True),
    (RESPONSE, lambda obs, noise: obs.y + 0.2 * noise, False)])
def test_a_copy_of_a_time_or_response_is_set_aside(cosift, outcome, feature, is_leak):
    data = make_outcomes()
    data = with_feature(data, feature(data.obs, np.random.default_rng(6).normal(size=120)))
    checked = cosift.results("fit", cosift.save(data), *outcome, *RIDGE, ranks=2)
    assert found(checked) == [("outcome_in_genes", "extra", "set_aside")] * is_leak
    assert ("extra" in checked.weights) != is_leak


@pytest.mark.parametrize("column, values, is_confounded", [
    ("batch", np.arange(48) // 12, True), ("Scan Date", np.arange(48) // 25, True),
    ("plate_id", np.arange(48) // 4, True), ("batch", np.arange(48) % 4, False),
    ("tumour_site", np.arange(48) // 24, False), ("run", np.arange(48), False)])
def test_a_class_that_is_a_batch_draws_a_warning(cosift, column, values, is_confounded):
    data = logs()
    data.obs[column] = [f"b{value}" for value in values]
    expected = [("outcome_is_batch", column, "warned")] * is_confounded
    assert found(cosift.cv(data, *RIDGE)) == expected


@pytest.mark.parametrize("code, form", [
    (-999, np.asarray), (9999, sparse.csr_matrix), (-9, np.asarray), (-2**31, np.asarray),
    (4321, np.asarray), (999.9, np.float32)])
def test_a_code_in_the_matrix_is_a_gap(cosift, code, form):
    gaps = np.random.default_rng(7).random((48, 80)) < 0.02
    coded, plain = (as_anndata(form(np.where(gaps, mark, logs().X)), logs().obs.label.to_numpy())
                    for mark in (code, np.nan))
    assert f"the value {code} in {gaps.sum()} places" in refusal(cosift, coded, ranks=2)
    imputed = cosift.fit(coded, *RIDGE, "--impute", "mean", ranks=3)
    assert found(imputed) == [("gap_code", str(code), "made_missing")]
    assert_same_results(imputed, cosift.fit(plain, *RIDGE, "--impute", "mean"))
    real = cosift.fit(coded, *RIDGE, f"--not-missing={code}", "--transform", "none")
    assert "gap_code" not in kinds(real)


@pytest.mark.parametrize("code, kind", [(-9, "genotypes"), (9, "genotypes"), (-1, "counts")])
def test_a_code_among_whole_numbers_is_a_gap(cosift, code, kind):
    random = np.random.default_rng(7)
    data = counts()
    if kind == "genotypes":
        data.X = random.binomial(2, 0.3, data.shape).astype(float)
    data.X[random.random(data.shape) < 0.05] = code
    assert f"the value {code} in" in refusal(cosift, data)
    imputed = cosift.fit(data, *RIDGE, "--impute", "mean")
    assert imputed.summary["transform"] == ("none" if kind == "genotypes" else "log-norm")


def test_a_model_remembers_what_stood_for_a_gap(cosift):
    data = logs()
    data.X = 2 ** (data.X + 10)
    data.X[::7, :3] = 0
    model = cosift.fit(data, *RIDGE, "--impute", "mean").folder
    data.X = np.minimum(data.X, 9e5)
    alone = data[:1].copy()
    plain = alone.copy()
    plain.X[plain.X == 0] = np.nan
    assert_same_results(*(cosift.results("predict", model, cosift.save(new))
                          for new in (alone, plain)))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_zeros_are_gaps_among_intensities_and_not_among_counts(cosift, form):
    data = logs()
    gaps = np.random.default_rng(8).random(data.shape) < 0.1
    zeros, plain = (as_anndata(layout(np.where(gaps, mark, 2 ** (data.X + 14))),
                               data.obs.label.to_numpy())
                    for layout, mark in ((form, 0), (np.asarray, np.nan)))
    words = *RIDGE, "--impute", "mean", "--transform", "log2"
    assert_same_results(cosift.fit(zeros, *words), cosift.fit(plain, *words))
    zeros.X = form(np.where(gaps, 0, data.X + 14))
    assert "the value 0 in" in refusal(cosift, zeros)
    data.X = np.floor(2 ** (5 * (data.X - 6))) * ~gaps
    assert data.X.max() > 1e6 and "gap_code" not in kinds(cosift.fit(data, *RIDGE))


@pytest.mark.parametrize("change", [lambda x: 30 * x, np.exp2, lambda x: x * np.log10(2)])
def test_a_sample_on_another_scale_is_named_and_does_not_choose_the_transform(cosift, change):
    data = logs()
    data.X[0] = change(data.X[0])
    checked = cosift.fit(data, *RIDGE, ranks=2)
    assert found(checked) == [("sample_scale", "s0", "warned")]
    assert checked.summary["transform"] == "none"


def test_a_deep_library_is_on_the_usual_scale(cosift):
    data = counts()
    data.X[3] *= 20
    assert not found(cosift.fit(data, *RIDGE))


@pytest.mark.parametrize("make, value, words", [
    (counts, 0, []), (logs, 0, ["--teams", 2]), (logs, 4, ["--covariates", "age"]),
    (logs, np.nan, ["--impute", "mean"])])
def test_an_empty_sample_is_left_out(cosift, make, value, words):
    data = make()
    data.obs["age"] = np.random.default_rng(9).normal(60, 9, 48)
    data.X[17] = value
    checked = cosift.cv(data, "--folds", 3, *words, ranks=3)
    assert found(checked) == [("empty_sample", "s17", "left_out")]
    assert_same_results(checked, cosift.cv(data[data.obs_names != "s17"].copy(), "--folds", 3,
                                           *words, ranks=3))


def test_a_class_of_empty_samples_is_refused(cosift):
    data = logs()
    data.X[:24] = 0
    assert "the class 'normal' has only empty samples" in refusal(cosift, data, ranks=2)


def test_values_that_vary_little_are_not_all_the_same(cosift):
    data = logs()
    data.X = np.random.default_rng(11).normal(1000, 1, data.shape).astype(np.float32)
    assert not found(cosift.fit(data, *RIDGE))


def test_predict_gives_a_constant_sample_no_call_and_warns_of_a_shifted_cohort(cosift):
    data = logs(200, 200)
    model = cosift.fit(data[::2].copy(), *RIDGE).folder
    new = data[1::2].copy()
    new.X[3] = 4
    assert found(cosift.results("predict", model, cosift.save(new))) == [
        ("empty_sample", "s7", "no_call")]
    new.X += 0.9
    assert "other_platform" in kinds(cosift.results("predict", model, cosift.save(new)))


def test_a_sample_without_mutations_is_not_empty(cosift):
    data = logs(columns=400)
    data.X = (np.random.default_rng(10).random(data.shape) < 0.08).astype(float)
    data.X[5] = 0
    assert not found(cosift.fit(data, *RIDGE))


@pytest.mark.parametrize("heavy, is_uneven", [(1e9, True), (100, True), (5, False)])
def test_weights_that_leave_one_sample(cosift, heavy, is_uneven):
    data = logs()
    data.obs["w"] = np.where(np.arange(48) == 30, heavy, 1)
    checked = cosift.fit(data, *RIDGE, "--weight-column", "w")
    assert found(checked) == [("uneven_weights", "s30", "warned")] * is_uneven


def test_threads_and_teams_find_the_same(cosift):
    data = repeated(2, 0.1)
    data = with_feature(data, data.obs.label == "tumour")
    data.X[6] = 0
    alone = cosift.cv(data, *RIDGE)
    assert len(found(alone)) == 3
    for words, ranks in (["--threads", 2], 0), (["--teams", 2], 4), (["--teams", 1], 3):
        several = cosift.cv(data, *RIDGE, *words, ranks=ranks)
        assert found(several) == found(alone)
        assert_same_results(several, alone)
    assert not found(cosift.cv(data, *RIDGE, "--checks", "none"))


@pytest.mark.parametrize("name", ["cells/pbmc3k", "cells/baron", "cohorts/lung", "cohorts/colon"])
def test_clean_public_data_draws_no_finding(cosift, public, name):
    assert not found(cosift.fit(public / f"{name}.h5ad", "--method", "t-test"))
