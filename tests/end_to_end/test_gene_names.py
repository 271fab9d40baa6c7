"""Gene names, lists, maps and sets as other tools write them, and their near misses."""

import numpy as np
import pandas as pd
import pytest

from support import assert_same_weights, make_cohort
from writers import counts

SYMBOLS = ["TP53", "HLA-A", "7SK", "C1orf112", "NKX2-1", *(f"SYM{j}" for j in range(5, 40))]
ENSEMBL = [f"ENSG{1000 + j:011d}" for j in range(40)]
VERSIONED = [f"{gene}.{j % 12 + 1}" for j, gene in enumerate(ENSEMBL)]
DEPMAP = [f"{symbol} ({7000 + j})" for j, symbol in enumerate(SYMBOLS)]
REFSEQ = [f"NM_{500 + j:06d}" for j in range(40)]


def named(names):
    data = counts(columns=len(names))
    data.var_names = names
    return data


def in_r_syntax(name):
    return "X" * name[0].isdigit() + "".join(c if c.isalnum() else "." for c in name)


def write(cosift, content, suffix=".txt"):
    path = cosift.new_path(suffix)
    path.write_text(content if isinstance(content, str) else "\n".join(content) + "\n")
    return path


@pytest.mark.parametrize("old, new, how", [
    (VERSIONED, ENSEMBL, "without their versions"),
    (ENSEMBL, [f"{gene}.3_2" for gene in ENSEMBL], "without their versions"),
    ([f"{gene}.1" for gene in REFSEQ], [f"{gene}.2" for gene in REFSEQ], "without their versions"),
    (SYMBOLS, DEPMAP, "double name"),
    (DEPMAP, [f"NEW{j}|{7000 + j}" for j in range(40)], "double name"),
    (DEPMAP, [in_r_syntax(name) for name in DEPMAP], "double name"),
    (ENSEMBL, [f"{a}_{b}" for a, b in zip(VERSIONED, SYMBOLS)], "double name"),
    ([f"{a}|{b}" for a, b in zip(SYMBOLS, ENSEMBL)], SYMBOLS, "double name"),
    (SYMBOLS, [in_r_syntax(name) for name in SYMBOLS], "as R rewrites"),
    (SYMBOLS, [name.capitalize() for name in SYMBOLS], "letter case")])
def test_a_model_finds_its_genes_under_other_spellings(cosift, old, new, how):
    fit = cosift.fit(named(old), "--method", "ridge", "--transform", "log-cpm")
    expected, run = (cosift.results("predict", fit.folder, cosift.save(data))
                     for data in (named(old), named(new)[:, ::-1].copy()))
    np.testing.assert_allclose(run.table("predictions").p_tumour,
                               expected.table("predictions").p_tumour)
    assert how in run.stdout + run.stderr and "Matched" not in expected.stdout
    assert "lacks" not in run.stderr


@pytest.mark.parametrize("listed, offered", [
    (["AC000061.1"], ["AC000061.2"]), (["AC000061"], ["AC000061.1"]), (["MARCH1"], ["MARCH1.1"]),
    (["ENSA.1"], ["ENSA.2"]), (["A-1"], ["A/1"]), (["ABC (1)"], ["ABC (2)"]), (["HLA"], ["HLA_1"]),
    (["DL"], ["dl", "Dl"]), (["dl", "Dl"], ["Dl"]), (["ABC"], ["ABC (1)", "ABC (2)"]),
    ([ENSEMBL[0]], [ENSEMBL[0] + ".1", ENSEMBL[0] + ".2"]),
    ([ENSEMBL[0]], [ENSEMBL[0] + ".1_PAR_Y"]), (["ABC", "12"], ["ABC (12)"]),
    (["ABC"], ["ABC /// ABD"])])
def test_near_misses_are_not_matched(cosift, listed, offered):
    data = cosift.save(named([*offered, "u", "v", "w"]))
    assert "lacks 1 of the" in cosift.error("fit", data, "--label", "label", "--features",
                                            write(cosift, ["u", *listed]), "-o", "o")


def test_an_exact_name_goes_before_its_lookalikes(cosift):
    data = named(["dl", "Dl", "NA", VERSIONED[0], VERSIONED[0] + "_PAR_Y", "x"])
    listed = write(cosift, ["Dl", "NA", ENSEMBL[0]])
    fit = cosift.fit(data, "--method", "ridge", "--features", listed)
    assert sorted(fit.weights.index) == ["Dl", VERSIONED[0], "NA"]


LISTED = ["TP53", "ARG5,6", "SYM9"]


@pytest.mark.parametrize("content", [
    "TP53\nARG5,6\nSYM9,\n", 'TP53, "ARG5,6", SYM9\n', "TP53\tARG5,6\tSYM9",
    '"","x"\n"4","TP53"\n"9","ARG5,6"\n"12","SYM9"\n"13",NA\n',
    '"x"\n"1" "TP53"\n"2" "ARG5,6"\n"3" "SYM9"\n',
    "1\tTP53\n2\tARG5,6\n3\tSYM9\n", "TP53\t2.5\nARG5,6\tNA\nSYM9\t-1\n",
    "score\tsymbol\nTP53\t1\ta\nARG5,6\t2\tb\nSYM9\t3\tc\n",
    "My favourite genes\nGene.Symbol;logFC\nTP53;1,5\nARG5,6;2\nSYM9;-3\n",
    "gene_id\tlabel\nENSG1\tTP53\nENSG2\tARG5,6\nENSG3\tSYM9\n",
    'gene,about\nTP53,a; b\n"ARG5,6",c\nSYM9,d\n',
    "marker\tscore\nTP53\t1\nARG5,6\t2\nSYM9\t3\n"])
def test_lists_in_many_layouts_give_the_same_genes(cosift, content):
    data = named(["ARG5", "ARG5,6", *SYMBOLS])
    fit = cosift.fit(data, "--method", "ridge", "--features", write(cosift, content))
    assert sorted(fit.weights.index) == sorted(LISTED) and fit.stderr == ""


def test_a_second_column_of_genes_is_not_dropped_in_silence(cosift):
    fit = cosift.fit(named(SYMBOLS), "--features", write(cosift, "TP53,SYM7\nSYM5,SYM8\n"))
    assert fit.summary["features"] == 2 and "column 2" in fit.stderr


def test_a_map_matches_loosely_and_drops_probes_of_several_genes(cosift):
    symbols = ["A /// B", "C///C", "D1;E1", "ARG5,6", "F1, G1", "H|12", "I /// ---", "---",
               "J1,K1"]
    table = write(cosift, [f"{gene}\t{symbol}" for gene, symbol in zip(ENSEMBL, symbols)])
    fit = cosift.fit(named(VERSIONED), "--method", "ridge", "--feature-map", table)
    assert sorted(fit.weights.index) == ["ARG5,6", "C", "H|12", "I"]
    assert "several genes, and so no name, to 4 features" in fit.stdout
    assert "without their versions" in fit.stdout
    own = cosift.fit(named(["A /// B", "---", "C", "D"]), "--method", "ridge")
    assert sorted(own.weights.index) == ["A /// B", "C", "D"] and "(A /// B)" in own.stderr


def test_shared_genes_are_matched_loosely(cosift):
    fit = cosift.fit(named(VERSIONED), "--method", "ridge", "--shared-with",
                     cosift.save(named(ENSEMBL[:9])))
    assert_same_weights(fit.weights, cosift.fit(named(VERSIONED)[:, :9].copy(), "--method",
                                                "ridge").weights, 1e-9)


GENES = ["ARG5,6", "DUR1,2", *SYMBOLS]
SETS = {"first": GENES[:9], "second": GENES[6:20], "third": GENES[18:]}


def gmt(description="na", member="{}"):
    return ["\t".join([name, *[description.format(name=name, size=len(genes), gene=genes[3])]
                       * bool(description), *map(member.format, genes)])
            for name, genes in SETS.items()]


def enrich(cosift, sets, listed=GENES[:7], measured=GENES, suffix=".gmt"):
    return cosift.results("enrich", write(cosift, listed), "--sets", write(cosift, sets, suffix),
                          "--background", write(cosift, measured))


def assert_same_tests(run):
    table = run.table("enrichment").set_index("set")
    assert table["size"].to_dict() == {"first": 9, "second": 14, "third": 24}
    assert table.overlap.to_dict() == {"first": 7, "second": 1, "third": 0}


@pytest.mark.parametrize("sets, note", [
    (gmt(), None), (gmt("{gene}"), None), (gmt("{size}"), None), (gmt("About {name}, 2.5"), None),
    ([line + ",," for line in gmt()], None),
    (gmt(member="{},0.25"), "Ignored the weights"), (gmt(member="{},1"), "Ignored the weights"),
    (gmt(""), "has no descriptions"), (gmt("", "{},1.0"), "has no descriptions")])
def test_gmt_variants_give_the_same_tests(cosift, sets, note):
    run = enrich(cosift, sets)
    assert_same_tests(run)
    assert run.stderr == ""
    assert note in run.stdout if note else len(run.summary["notes"]) == 1


def test_gmx_has_a_set_a_column(cosift):
    columns = pd.DataFrame({name: pd.Series(["na", *genes]) for name, genes in SETS.items()})
    assert_same_tests(enrich(cosift, columns.to_csv(sep="\t", index=False), suffix=".gmx"))


def test_doubtful_sets_draw_warnings(cosift):
    assert "taken as the description" in enrich(cosift, [*gmt()[:2], gmt("")[2]]).stderr
    assert "repeats 1 set name (first)" in enrich(cosift, [*gmt(), gmt()[0]]).stderr


def test_lists_background_and_sets_may_each_have_their_own_spelling(cosift):
    run = enrich(cosift, gmt(), [gene.lower() for gene in GENES[:7]],
                 [f"{gene} ({j + 1})" for j, gene in enumerate(GENES)])
    assert_same_tests(run)
    assert "letter case" in run.stderr and "double name" in run.stdout


def test_a_stray_match_by_letter_case_is_another_gene(cosift):
    run = enrich(cosift, [gmt()[0] + "\tptpA", *gmt()[1:]], [*GENES[:7], "PTPA"], [*GENES, "PTPA"])
    assert_same_tests(run)
    assert "PTPA against ptpA" in run.stdout


@pytest.mark.parametrize("title, separator", [("padj", ","), ("adj.P.Val", "\t"), ("FDR", ";")])
def test_a_whole_table_of_tests_is_a_background_and_no_list(cosift, title, separator):
    table = pd.DataFrame({"logFC": 1.5, title: [0.001] * 7 + [0.6] * 34 + [None]}, GENES)

    def text(rows):
        return rows.to_csv(sep=separator, index_label=False,
                           decimal="," if separator == ";" else ".")

    assert f"35 of its 42 rows have a {title} above" in enrich(cosift, gmt(), text(table)).stderr
    filtered = enrich(cosift, gmt(), text(table[:7]), text(table))
    assert_same_tests(filtered)
    assert filtered.stderr == ""


def test_the_error_points_to_the_column_that_has_the_genes(cosift):
    data = make_cohort()
    fit = cosift.fit(data)
    data.var["symbol"], data.var_names = data.var_names, ENSEMBL[:30]
    assert "--feature-column symbol" in cosift.error("predict", fit.folder, cosift.save(data),
                                                     "-o", "o")
