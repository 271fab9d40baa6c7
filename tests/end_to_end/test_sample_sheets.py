import json

import numpy as np
import pandas as pd
import pytest

from support import assert_same_weights, make_cohort, read_anndata
from writers import counts, geo, text


def cohort():
    data = make_cohort(24, 6)
    data.obs = data.obs.assign(age=40.5 + np.arange(24), sex=["Female", "Female", "Male"] * 8,
                               patient=[f"P{i // 2}" for i in range(24)])
    return data


def bare(cosift, data):
    """The matrix without its annotations."""
    data = data.copy()
    data.obs = data.obs[[]]
    return cosift.save(data)


def sheet(cosift, content):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index_label="id")
    return ["--samples", *text(content, cosift.folder, cosift.new_path(".txt").name)]


def with_first(frame, column, *values):
    return frame.assign(**{column: [*values, *frame[column][len(values):]]})


def inspected(cosift, *words):
    run = cosift.run("inspect", *words, "--json")
    return json.loads(run.stdout), run.stderr


def twice(frame):
    """Each sample has two rows, which differ in a spare column and in where the age is."""
    return pd.concat([frame.assign(drug="A", age="'--"), frame.assign(drug="B")])


def as_series(frame):
    rows = [["!Series_title", "A study"], ["!Sample_title", *frame.index],
            *[["!Sample_characteristics_ch1", *(f"{key}: {value}" for value in frame[key])]
              for key in frame], ["!series_matrix_table_begin"],
            ["ID_REF", *(f"GSM{70000 + i}" for i in range(len(frame)))],
            ["!series_matrix_table_end"]]
    return "".join("\t".join(row) + "\n" for row in rows)


LAYOUTS = {
    "IDs last": lambda frame: frame.assign(name=frame.index).to_csv(index=False),
    "turned": lambda frame: frame.T.to_csv(sep="\t"),
    "turned, IDs in a later row": lambda frame: frame.assign(name=frame.index).T.to_csv(
        header=False),
    "turned, with files for IDs": lambda frame: frame.rename("raw/{}.CEL.gz".format).T.to_csv(),
    "two rows a sample": twice,
    "turned, two columns a sample": lambda frame: twice(frame).T.to_csv(),
    "a GEO series": as_series,
    "decimal commas": lambda frame: frame.to_csv(sep="\t", decimal=","),
    "other spaces and capitals": lambda frame: frame.rename(str.upper).to_csv().replace(
        ",", "\u00a0,"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_sheet_in_another_layout_gives_the_clean_result(cosift, name):
    data = cohort()
    words = "--covariates", "age,sex", "--method", "ridge"
    given = [bare(cosift, data), *sheet(cosift, LAYOUTS[name](data.obs[::-1]))]
    run = cosift.results("fit", *given, "--label", "label", *words, ranks=2)
    assert run.stderr == "" and "matched 24 of 24 samples" in run.stdout
    assert_same_weights(run.weights, cosift.fit(data, *words).weights, 1e-6)
    assert "sex" in inspected(cosift, *given)[0]["columns"]


@pytest.mark.parametrize("layout", [pd.DataFrame.copy, pd.DataFrame.transpose, twice])
@pytest.mark.parametrize("in_rows", [True, False])
def test_inexact_ids_tell_the_orientation(cosift, layout, in_rows):
    data = cohort()
    table = data.to_df().rename(index="X7.{}".format, columns="B{}".format)
    path = text((table if in_rows else table.T).to_csv(), cosift.folder)
    found, _ = inspected(cosift, *path, *sheet(cosift, layout(data.obs.rename("7-{}".format))))
    assert found["samples"] == 24
    assert any("such as 'X7.s0' to '7-s0'" in note for note in found["notes"])


def test_only_the_columns_in_use_must_agree(cosift):
    data = cohort()
    given = [bare(cosift, data), *sheet(cosift, twice(data.obs))]
    found, _ = inspected(cosift, *given, "--label", "label")
    assert "drug" not in found["columns"] and "they differ: drug" in " ".join(found["notes"])
    assert "0 of its rows matched none" in " ".join(found["notes"])
    assert "'s0': its 'drug' is both 'A' and 'B'" in cosift.error(
        "fit", *given, "--label", "label", "--covariates", "DRUG", "-o", "o", ranks=2)


def test_barcodes_join_by_the_closest_column_and_never_two_to_one(cosift):
    data = cohort()
    patients = [f"TCGA-AB-{1000 + i // 2}" for i in range(24)]
    samples = [f"{patient}-{'01' if i % 2 else '11'}" for i, patient in enumerate(patients)]
    data.obs_names = [sample + "A-11R-A144-07" for sample in samples]
    frame = data.obs[["label"]].set_axis(patients)
    both = sheet(cosift, frame.assign(sample=samples))
    found, _ = inspected(cosift, bare(cosift, data), *both, "--label", "label")
    assert found["classes"] == {"normal": 12, "tumour": 12}
    found, _ = inspected(cosift, bare(cosift, data[1::2]), *both, "--label", "label")
    assert found["classes"] == {"tumour": 12}

    by_patient = sheet(cosift, frame[1::2])
    assert "both resemble 'TCGA-AB-1000'" in cosift.error("inspect", bare(cosift, data),
                                                          *by_patient)
    found, stderr = inspected(cosift, bare(cosift, data[[0, *range(1, 24, 2)]]), *by_patient,
                              "--label", "label")
    assert found["unlabelled"] == 2 and "both resemble 'TCGA-AB-1000'" in stderr


def test_row_numbers_and_ages_are_no_ids(cosift):
    data = cohort()
    data.obs_names = [f"X{i + 1}" for i in range(24)]
    frame = data.obs.assign(age=20 + np.arange(24)).set_axis(range(1, 25))
    path = bare(cosift, data)
    assert "no ID" in cosift.error("inspect", path, *sheet(cosift, frame.to_csv()))
    assert "matched 24 of 24" in cosift.run("inspect", path, *sheet(cosift, frame)).stdout


def test_a_sheet_without_a_header_is_refused(cosift):
    data = cohort()
    assert "no header" in cosift.error("inspect", bare(cosift, data),
                                       *sheet(cosift, data.obs.to_csv(header=False)))


def in_sheet(cosift, data):
    return [bare(cosift, data), *sheet(cosift, data.obs)]


def in_table(cosift, data):
    return text(data.to_df().join(data.obs).to_csv(), cosift.folder)


@pytest.mark.parametrize("save", [in_sheet, in_table, lambda cosift, data: [cosift.save(data)],
                                  lambda cosift, data: geo(data, cosift.folder)])
def test_one_rule_for_missing_labels_in_every_format(cosift, save):
    data = counts()
    data.obs = with_first(data.obs, "label", "NA", "[Not Evaluated]", "null", "-666", "odd")
    words = [*save(cosift, data), "--label", "label"]
    found, stderr = inspected(cosift, *words)
    assert list(found["classes"]) == ["normal", "odd", "tumour"]
    assert "'-666' (1), 'NA' (1), '[Not Evaluated]' (1), 'null' (1) as missing" in stderr
    found, _ = inspected(cosift, *words, "--missing", "-1,odd", "--not-missing", "NA,null")
    assert list(found["classes"]) == ["NA", "normal", "null", "tumour"]


@pytest.mark.parametrize("option, column", [
    ("--covariates", "age"), ("--covariates", "sex"), ("--group-column", "patient"),
    ("--fold-column", "sex"), ("--weight-column", "age")])
def test_a_mark_is_no_level_group_fold_or_weight(cosift, option, column):
    data = cohort()
    data.obs = with_first(data.obs, column, "not reported", "-666")
    message = cosift.error("cv", *in_sheet(cosift, data), "--label", "label", option, column,
                           "-o", "o")
    assert "missing for 2: s0, s1" in message and "as missing: -666, not reported" in message


@pytest.mark.parametrize("form", ["{},250", "{}\u00a0250", "{} years"])
def test_misspelt_numbers_do_not_become_levels(cosift, form):
    data = cohort()
    data.obs["age"] = [form.format(40 + i // 2) for i in range(24)]
    words = [*in_sheet(cosift, data), "--label", "label", "--covariates", "age"]
    assert "no unit or separator of thousands" in cosift.error("fit", *words, "-o", "o")
    assert "age=40" in cosift.results("fit", *words, "--categorical", "age").stdout


def test_a_point_that_may_separate_thousands_draws_a_warning(cosift):
    data = cohort()
    data.obs = data.obs.assign(days=["1.250", "980"] * 12, dose=["1.25", "980"] * 12)
    given = in_sheet(cosift, data)
    assert "point of 1.250" in inspected(cosift, *given, "--response", "days")[1]
    assert inspected(cosift, *given, "--response", "dose")[1] == ""


def test_a_class_given_as_the_label_does_not_turn_the_sheet(cosift):
    data = cohort()
    given = sheet(cosift, data.obs.assign(id=data.obs_names).to_csv(index=False))
    assert f"{given[1]}' has no column 'tumour'. Its columns are: label, age" in cosift.error(
        "inspect", bare(cosift, data), *given, "--label", "tumour")


def test_import_names_the_marks_and_keeps_numbers_as_numbers(cosift):
    data = cohort()
    data.obs = with_first(data.obs, "age", "'--", "NA")
    run = cosift.run("import", *in_sheet(cosift, data), "-o", "copy.h5ad")
    assert "''--', 'NA' as missing, in: age" in run.stdout
    np.testing.assert_array_equal(read_anndata(cosift.folder / "copy.h5ad").obs.age[:3],
                                  [np.nan, np.nan, 42.5])


def test_a_model_keeps_the_marks_that_were_its_classes_and_levels(cosift):
    data = cohort()
    data.obs = data.obs.replace({"normal": "unknown", "Male": "NA"})
    assert list(cosift.fit(data, "--classes", "unknown,tumour").summary["classes"]) == [
        "tumour", "unknown"]
    model = cosift.fit(data, "--covariates", "sex", "--not-missing", "unknown,NA").folder
    run = cosift.results("predict", model, cosift.save(data), "--label", "label")
    assert "missing" not in run.stderr and (run.table("predictions").label == "unknown").sum() == 12
    assert "both list" in cosift.error("inspect", cosift.save(data), "--missing", "a",
                                       "--not-missing", "a")


def test_levels_and_groups_in_two_spellings(cosift):
    clean, typed = cohort(), cohort()
    typed.obs = with_first(with_first(typed.obs, "sex", "female", "FEMALE "), "patient", "p0")
    path = cosift.save(typed)
    for words, spellings in [(["--covariates", "sex"], "FEMALE, Female, female"),
                             (["--group-column", "patient"], "P0, p0")]:
        message = cosift.error("cv", path, "--label", "label", *words, "-o", "o", ranks=2)
        assert spellings in message and "--label-case merge" in message
    model = cosift.fit(clean, "--covariates", "sex")
    assert_same_weights(cosift.fit(path, "--covariates", "sex", "--label-case", "merge").weights,
                        model.weights, 0)
    assert "sex=female" in cosift.fit(path, "--covariates", "sex", "--label-case", "keep").stdout
    folds = cosift.cv(path, "--group-column", "patient", "--label-case", "merge", "--folds", 12)
    assert folds.table("predictions").set_index("sample").fold[["s0", "s1"]].nunique() == 1

    run = cosift.results("predict", model.folder, path)
    assert "'female' as the model's 'Female'" in run.stdout
    pd.testing.assert_frame_equal(
        run.table("predictions"),
        cosift.results("predict", model.folder, cosift.save(clean)).table("predictions"))


@pytest.mark.parametrize("labels, sizes, warning", [
    ("0 1 1 1", [1, 3], ""), ("1 2 2 2", [1, 3], ""), ("x y y y", [1, 3], ""),
    ("B B B A", [1, 3], ""), ("b b b a", [1, 3], ""),
    ("1 1 1 0", [1, 3], "as in GSEA, it is 1 as a, 0 as b"),
    ("2 2 2 1", [3, 1], "by number it is 2 as b, 1 as a")])
def test_the_classes_of_a_cls_file(cosift, labels, sizes, warning):
    found, stderr = inspected(cosift, cosift.save(make_cohort(4)),
                              *sheet(cosift, f"4 2 1\n# a b\n{labels}\n"), "--label", "label")
    assert found["classes"] == dict(zip("ab", sizes))
    assert warning in stderr if warning else stderr == ""


def test_other_cls_files(cosift):
    path = cosift.save(make_cohort(4))
    numeric = sheet(cosift, "#numeric\n#dose\n1 2 4 8\n#time\n0 5\n10 15\n")
    assert inspected(cosift, path, *numeric, "--response", "time")[0]["range"] == [0, 15]
    for content, message in [("4 2 1\n# tumor normal\nnormal normal tumour tumour\n", "Spell"),
                             ("4 2 1\n# lung cancer normal\n0 0 1 1\n", "no space"),
                             ("#numeric\n#dose\n1 2 4 8\n#time\n0 5\n", "2 for 'time'")]:
        assert message in cosift.error("inspect", path, *sheet(cosift, content))


def joined_labels(cosift, data, frame, *words):
    """Checks that each sample got its own label, and gives the run."""
    copy = cosift.new_path(".h5ad")
    run = cosift.run("import", bare(cosift, data), *sheet(cosift, frame.to_csv(index=False)),
                     *words, "-o", copy)
    known = read_anndata(copy).obs.label.dropna()
    assert len(known) >= 23 and list(known) == list(data.obs.label[known.index])
    return run


SHUFFLED = np.random.default_rng(0).permutation(24) + 1


@pytest.mark.parametrize("title", ["No", "X", "ID"])
@pytest.mark.parametrize("form", ["X{}", "{:03}"])
def test_row_numbers_give_way_to_a_column_that_could_be_the_ids(cosift, title, form):
    data = cohort()
    data.obs_names = [form.format(k) for k in SHUFFLED]
    frame = pd.DataFrame({title: range(1, 25), "label": list(data.obs.label)})
    joined_labels(cosift, data, frame.assign(tube=[99, *SHUFFLED[1:]]))
    unmatched = sheet(cosift, frame.assign(tube=[f"PT{k}" for k in SHUFFLED]).to_csv(index=False))
    message = cosift.error("inspect", bare(cosift, data), *unmatched)
    assert "numbers its rows" in message and f"--id-column {title}" in message
    alone = frame.assign(label=list(data.obs.label[np.argsort(SHUFFLED)]))
    assert "may only number the rows" in joined_labels(cosift, data, alone).stderr
    assert joined_labels(cosift, data, alone, "--id-column", title).stderr == ""


def test_row_numbers_that_match_exactly_are_not_preferred(cosift):
    data = cohort()
    data.obs_names = list(map(str, SHUFFLED))
    frame = pd.DataFrame({"No": range(1, 25), "label": list(data.obs.label)})
    assert "Took 'sample'" in joined_labels(
        cosift, data, frame.assign(sample=[99, *SHUFFLED[1:]])).stderr
    data.obs_names = list(map(str, SHUFFLED + 5))
    assert joined_labels(cosift, data, frame.assign(tube=SHUFFLED + 5)).stderr == ""


@pytest.mark.parametrize("ids", [[f"S{i}" for i in range(24)],
                                 ["typo", *(f"s{i}" for i in range(1, 24))]])
def test_a_partner_column_never_wins_by_matching_better(cosift, ids):
    data = cohort()
    frame = data.obs.assign(sample=ids, matched_control=np.roll(data.obs_names, 1))
    assert "Took 'sample', going by the titles" in joined_labels(cosift, data, frame).stderr
    untitled = frame.rename(columns={"sample": "tube", "matched_control": "other_id"})
    assert "Choose one with --id-column" in cosift.error(
        "inspect", bare(cosift, data), *sheet(cosift, untitled.to_csv(index=False)))


def test_more_marks_are_missing_and_doubtful_ones_are_named(cosift):
    data = cohort()
    data.obs = with_first(data.obs, "label", "not determined", "[Not Determined]", "Not Performed",
                          "not specified", "not done", "<not provided>", "ND", "UNK", "[Withheld]",
                          "(0,5]", "notch")
    words = [*in_sheet(cosift, data), "--label", "label"]
    found, stderr = inspected(cosift, *words)
    assert found["unlabelled"] == 6 and len(found["classes"]) == 7
    assert "--missing 'ND,UNK,[Withheld]'," in stderr
    assert "may be a mark" not in inspected(cosift, *words, "--not-missing", "ND,UNK,[Withheld]")[1]
