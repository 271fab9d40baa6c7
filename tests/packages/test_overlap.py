"""Samples that are no longer held out get the command's warnings."""

import warnings

import numpy as np
import pandas as pd
import pytest

import cosift


@pytest.fixture
def noise(request):
    """Each test has its own, since the process remembers its runs."""
    random = np.random.default_rng(list(request.node.name.encode()))
    frame = pd.DataFrame(random.normal(size=(60, 400))).add_prefix("g")
    return frame.assign(label=["case", "control"] * 30)


def with_accessions(frame, first):
    return frame.set_axis([f"GSM{first + i}" for i in range(len(frame))])


def optimism_in(work, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = work(*arguments, **options)
    said = [str(warning.message) for warning in caught if "optimistic" in str(warning.message)]
    assert said == [text for text in result.summary["warnings"] if "optimistic" in text]
    return " ".join(said)


def optimism_of_cv(frame, **options):
    return optimism_in(cosift.cv, frame, "label", method="ridge", folds=3, **options)


@pytest.mark.parametrize("earlier", [cosift.fit, cosift.cv])
def test_genes_that_were_chosen_on_these_samples(noise, earlier):
    genes = list(earlier(noise, "label", method="t-test", top=20).genes.feature[:20])
    other_form = noise[10:].astype(dict.fromkeys(noise.columns[:-1], np.float32))
    for frame, listed in [(noise, genes), (noise, genes[:5]), (noise, genes + ["g0", "g1"]),
                          (with_accessions(other_form, 100_000), genes)]:
        assert "chose the genes of `features`" in optimism_of_cv(frame, features=listed)
    assert "chose the genes of `include`" in optimism_of_cv(noise, include=genes[:5], top=8)


def test_columns_that_were_chosen_on_these_samples(noise):
    named = with_accessions(noise, 200_000)
    genes = list(cosift.fit(named, "label", method="t-test", top=20).genes.feature)
    assert "chose these genes" in optimism_of_cv(named[genes + ["label"]])


def test_numbered_samples_are_known_by_their_values(noise):
    first, second = noise[:30], noise[30:].reset_index(drop=True)
    genes = list(cosift.fit(first, "label", method="t-test", top=20).genes.feature)
    rescaled = first.assign(**{gene: np.tanh(first[gene]) for gene in genes})
    for frame in (first, first[4:], rescaled):
        assert "chose these genes" in optimism_of_cv(frame[genes + ["label"]])
    assert optimism_of_cv(second[genes + ["label"]]) == ""


def test_penalty_factors_that_were_learned_on_these_samples(noise):
    weights = cosift.Classifier("ridge").fit(noise.drop(columns="label"), noise.label).coef_[0]
    factors = pd.Series(1 / np.abs(weights), noise.columns[:-1])
    assert "the genes of `penalty_factor`" in optimism_of_cv(noise, penalty_factor=factors)
    unrelated = factors.set_axis(factors.index[::-1])
    assert optimism_of_cv(noise, penalty_factor=unrelated) == ""


def test_genes_that_the_caller_favoured_were_not_chosen(noise):
    known = dict.fromkeys([f"g{j}" for j in range(10)], 0)
    fitted = cosift.fit(noise, "label", method="lasso", params={"lambda": 0.05},
                        penalty_factor=known)
    assert optimism_of_cv(noise, penalty_factor=known) == ""
    assert "chose the genes of `features`" in optimism_of_cv(noise, features=fitted.genes)


def test_fair_estimates_get_no_warning(noise):
    first, second = noise[:30], noise[30:].reset_index(drop=True)
    genes = cosift.fit(first, "label", method="t-test", top=20).genes
    assert optimism_of_cv(second, features=genes) == ""
    halves = noise.assign(half=np.repeat(["a", "b"], 30))
    genes = cosift.fit(halves, "label", method="t-test", top=20, where={"half": "a"}).genes
    assert optimism_of_cv(halves, features=genes, where={"half": "b"}) == ""
    published = [f"g{j}" for j in range(0, 400, 40)]
    cosift.fit(noise, "label", method="ridge", top=400)
    cosift.fit(noise, "label", features=published)
    cosift.fit(noise, "label", include=published, top=12)
    assert optimism_of_cv(noise, features=published) == optimism_of_cv(noise) == ""
    unlabelled = cosift.select(noise, method="variance").genes[:20]
    assert optimism_of_cv(noise, features=unlabelled) == ""


def test_a_saved_list_is_told_from_its_samples(noise, tmp_path):
    cosift.fit(noise[:30], "label", method="t-test", top=20).save(tmp_path / "fit")
    listed = tmp_path / "fit/features.tsv"
    assert "was chosen on samples of this cohort" in optimism_of_cv(noise[:30], features=listed)
    assert optimism_of_cv(noise[30:].reset_index(drop=True), features=listed) == ""


def test_a_model_is_assessed_on_its_own_samples(noise, tmp_path):
    named = with_accessions(noise, 300_000)
    fitted = cosift.fit(named[:40], "label", method="t-test", top=20)
    fitted.save(tmp_path / "fit")
    normalised_anew = named.assign(**{gene: 0.7 * named[gene] for gene in named.columns[:-1]})
    for model in (fitted, tmp_path / "fit"):
        for frame in (noise[:40], normalised_anew[:40]):
            assert "its scores here" in optimism_in(cosift.predict, model, frame, label="label")
        assert optimism_in(cosift.predict, model, named[40:], label="label") == ""
