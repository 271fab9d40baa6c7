import gzip
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from support import benjamini_hochberg, make_cohort
from writers import text

ONTOLOGY = """format-version: 1.2
[Term]
id: T:root
name: root
[Term]
id: T:left
name: left "side" ! a comment
is_a: T:root ! root
[Term]
id: T:right
is_a: T:root {source="x"}
is_a: T:nowhere
[Term]
id: T:both
alt_id: T:merged
is_a: T:left
relationship: part_of T:right ! right
[Term]
id: T:regulator
relationship: regulates T:left
[Term]
id: T:old
is_a: T:root
is_obsolete: true
[Typedef]
id: part_of
is_a: overlaps
"""
ANNOTATIONS = [("a", "", "T:both"), ("b", "involved_in", "T:merged"), ("c", "", "T:left"),
               ("d", "", "T:regulator"), ("e", "", "T:old"), ("f", "NOT|involved_in", "T:left"),
               ("g", "", "T:unknown"), ("a", "", "T:left")]


def ontology_words(folder, ontology=ONTOLOGY):
    gaf = "!gaf-version: 2.2\n" + "".join(
        f"DB\t1\t{gene}\t{qualifier}\t{term}\t\t\n" for gene, qualifier, term in ANNOTATIONS)
    return [*text("\n".join("abcdefg"), folder), "--ontology", *text(ontology, folder, "o.obo"),
            "--annotations", *text(gzip.compress(gaf.encode()), folder, "a.gaf.gz"),
            "--min-size", 1]


def test_annotations_propagate_along_is_a_and_part_of_alone(cosift):
    run = cosift.results("enrich", *ontology_words(cosift.folder), ranks=2)
    table = run.table("enrichment").set_index("set")
    assert table.genes.to_dict() == {"T:root": "a,b,c", "T:left": "a,b,c", "T:right": "a,b",
                                     "T:both": "a,b", "T:regulator": "d"}
    assert table.name["T:left"] == 'left "side"'
    assert table.group.nunique() == 2
    assert "4 of 7 gene names matched" in run.stdout
    assert "T:nowhere" in run.stderr and "T:unknown" in run.stderr
    dot = (run.folder / "ontology.dot").read_text()
    assert '"T:both" -> "T:right" [style=dashed]' in dot and r'left \"side\"' in dot


def test_a_cycle_is_reported(cosift):
    looped = ONTOLOGY.replace("name: root", "is_a: T:both")
    message = cosift.error("enrich", *ontology_words(cosift.folder, looped), "-o", "o")
    assert "cycle" in message and "T:both" in message and "T:root" in message


def assert_matches_scipy(table, sets, lists, measured):
    background = set(measured) & set().union(*sets.values())
    tested = {name: genes & background for name, genes in sets.items()
              if 5 <= len(genes & background) <= 500}
    assert set(table.list) == set(lists)
    for name, genes in lists.items():
        rows = table[table.list == name].set_index("set")
        assert sorted(rows.index) == sorted(tested)
        chosen = set(genes) & background
        hits, sizes = np.array([(len(tested[s] & chosen), len(tested[s])) for s in rows.index]).T
        pairs, place = np.unique([hits, sizes], axis=1, return_inverse=True)
        p = stats.hypergeom.sf(pairs[0] - 1, len(background), pairs[1], len(chosen))[place]
        assert list(rows.overlap) == list(hits) and list(rows["size"]) == list(sizes)
        np.testing.assert_allclose(rows.p, p, rtol=1e-10)
        np.testing.assert_allclose(rows.q, benjamini_hochberg(p), rtol=1e-10)


def signed_lists(weights):
    return {"all": weights.index, "up": weights.index[weights > 0],
            "down": weights.index[weights < 0]}


def test_runs_are_tested_against_their_measured_genes(cosift):
    data = make_cohort(40, 300)
    data.var_names = [str(1000 + j) for j in range(300)]
    random = np.random.default_rng(0)
    sets = {f"set{k}": {str(g) for g in random.integers(1000, 1400, 3 + k)} for k in range(40)}
    gmt = text("".join("\t".join([name, "na", *genes]) + "\r\n" for name, genes in sets.items()),
               cosift.folder)
    fit = cosift.fit(data)
    cv = cosift.cv(data, "--method", "lasso,sbl")
    steady = cv.table("features").query("method == 'sbl' and frequency >= 0.5")
    select = cosift.results("select", cosift.save(data), "--top", 20)
    for run, words, lists in [
            (fit, [], signed_lists(fit.weights)),
            (cv, ["--method", "sbl"], signed_lists(steady.set_index("feature").mean_weight)),
            (select, [], {"all": select.table("features").feature[:20]})]:
        enriched = cosift.results("enrich", run.folder, "--sets", *gmt, *words, ranks=2)
        assert_matches_scipy(enriched.table("enrichment"), sets, lists, data.var_names)
    assert "would replace" in cosift.error("enrich", fit.folder, "--sets", *gmt, "--force", "-o",
                                           fit.folder)
    foreign = text("TP53\nMYC\n", cosift.folder, "list")
    assert "none of the 2 genes (MYC, TP53)" in cosift.error("enrich", *foreign, "--sets", *gmt,
                                                             "-o", "o")


def go_sets(folder):
    parents = defaultdict(list)
    for line in gzip.open(folder / "go_process.obo.gz", "rt"):
        if line.startswith("id:"):
            term = line.split()[1]
        elif line.startswith(("is_a:", "relationship: part_of")):
            parents[term].append(line.split()[-1])
    above = cache(lambda term: frozenset([term]).union(*map(above, parents[term])))
    sets = defaultdict(set)
    for line in gzip.open(folder / "human_process.gaf.gz", "rt"):
        fields = line.split("\t")
        if not line.startswith("!") and "NOT" not in fields[3]:
            for term in above(fields[4]):
                sets[term].add(fields[2])
    return sets


def test_leukemia_genes_match_scipy_on_reactome_and_go(cosift, public):
    matrix, folder = public / "formats" / "Leukemia_symbols.txt", public / "gene-sets"
    fit = cosift.results("fit", matrix, "--samples", matrix.with_name("Leukemia.cls"), "--label",
                         "label", "--duplicates", "max-mean", "--top", 100)
    gmt = folder / "ReactomePathways.gmt"
    reactome = {row[0]: set(row[2:]) for row in (line.rstrip("\r\n").split("\t")
                                                 for line in gmt.open())}
    for sets, words in [(reactome, ["--sets", gmt]),
                        (go_sets(folder), ["--ontology", folder / "go_process.obo.gz",
                                           "--annotations", folder / "human_process.gaf.gz"])]:
        assert_matches_scipy(cosift.results("enrich", fit.folder, *words).table("enrichment"), sets,
                             signed_lists(fit.weights), pd.read_csv(matrix, sep="\t").Gene)
