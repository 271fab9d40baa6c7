"""What GEO, loom, Matrix Market, MATLAB and HDF5 allow, and the formats that are not read."""

import bz2
import fcntl
import gzip
import json
import lzma
import subprocess
import tarfile

import h5py
import numpy as np
import pytest
from scipy import sparse

from test_formats import imported
from writers import (counts, gds_text, matlab_7_3, plain_hdf5, saved, tenx_folder, tenx_v2_folder,
                     text)


def series(cosift, *rows, samples=("GSM1", "GSM2", "GSM3")):
    lines = ["\t".join([f"!Sample_{field}", *(f'"{cell}"' for cell in cells)])
             for field, *cells in [("geo_accession", "GSM1", "GSM2", "GSM3"), *rows]]
    table = ["\t".join(["ID_REF", *samples]), "p1" + "\t1.5" * len(samples)]
    return text("\n".join([*lines, "!series_matrix_table_begin", *table,
                           "!series_matrix_table_end\n"]), cosift.folder)


def columns(cosift, *words):
    obs = imported(cosift, *words).obs.astype(object).fillna("")
    return {name: list(obs[name]) for name in obs if name != "geo_accession"}


def test_every_characteristic_of_a_series_has_a_column(cosift):
    path = series(
        cosift, ("type", "RNA", "RNA", "RNA"), ("description", "a", "", "c"),
        ("description", "d", "e", "f"),
        ("characteristics_ch1", "site: pool", "Site: pool", "Type: y"),
        ("characteristics_ch1", "Type: x", "site: left", "site: pool"),
        ("characteristics_ch1", "smoker", "", "never"),
        ("characteristics_ch1", "10:30", "http://a.example", "at: noon: sharp"),
        ("characteristics_ch2", "site: lung", "arm: b", "site: skin"))
    assert columns(cosift, *path) == {
        "Sample_type": ["RNA"] * 3, "description": ["a", "", "c"], "description_2": ["d", "e", "f"],
        "site": ["pool"] * 3, "Type": ["x", "", "y"], "site_2": ["", "left", ""],
        "characteristics_ch1": ["smoker", "", "never"], "at": ["", "", "noon: sharp"],
        "characteristics_ch1_2": ["10:30", "http://a.example", ""],
        "site_ch2": ["lung", "", "skin"], "arm": ["", "b", ""]}
    assert "others are site_ch2, Sample_type, site_2" in cosift.run("inspect", *path).stdout


def test_a_series_whose_table_was_edited_goes_by_accession(cosift):
    row = "characteristics_ch1", "arm: a", "arm: b", "arm: c"
    assert columns(cosift, *series(cosift, row, samples=["GSM3", "GSM1"])) == {"arm": ["c", "a"]}
    assert "describes 3 samples" in cosift.error(
        "inspect", *series(cosift, row, samples=["x", "y"]))


def test_geo_files_without_a_matrix_say_what_to_download(cosift):
    empty = series(cosift)[0].read_text().replace("p1\t1.5\t1.5\t1.5\n", "")
    assert "supplementary" in cosift.error("inspect", *text(empty, cosift.folder))
    family = text("^DATABASE = GeoMiame\n^SERIES = GSE1\n!Series_title = x\n", cosift.folder)
    assert "series_matrix.txt.gz" in cosift.error("inspect", *family)


def test_a_geo_dataset_has_its_subsets_as_annotations(cosift):
    data = counts()
    data.obs_names = [f"GSM{i}" for i in range(24)]
    more = "".join(f"^subset = 2\n!subset_description = {drug}\n!subset_sample_id = {ids}\n"
                   "!subset_type = agent\n" for drug, ids in [("a", "GSM0, GSM1"), ("b", "GSM1")])
    path = text(gds_text(data).replace("^SUBSET", more + "^SUBSET", 1), cosift.folder)
    copy = imported(cosift, *path)
    assert copy.to_df().equals(data.to_df())
    found = columns(cosift, *path)
    assert found["label"] == list(data.obs.label) and found["agent"][:3] == ["a", "a; b", ""]
    assert (found["title"][2], found["source"][2]) == ("day 1: GSM2", "skin")
    by_symbol = cosift.run("inspect", *path, "--feature-column", "IDENTIFIER")
    assert "40: Pg1, Pg2" in by_symbol.stdout and by_symbol.stderr == ""


@pytest.mark.parametrize("rows, cells, names", [
    ({"ensembl_id": "E1 E2 E3", "gene_name": "A B C"}, {"batch": "x x", "well": "w1 w2"},
     (["A", "B", "C"], ["w1", "w2"])),
    ({"Gene": "caf&#233; a&amp;b&#x3b1; R&D;&#0;"}, {"a": "p q", "cell_id": "&lt;1 c"},
     (["café", "a&bα", "R&D;&#0;"], ["<1", "c"])),
    ({"Chromosome": "1 1 X"}, {"SampleID": "x x"}, (["g1", "g2", "g3"], ["s1", "s2"])),
])
def test_loom_names(cosift, rows, cells, names):
    with h5py.File(cosift.folder / "data.loom", "w") as file:
        file["matrix"] = np.eye(3, 2)
        for group, lists in ("row_attrs", rows), ("col_attrs", cells):
            file.update({f"{group}/{key}": np.array(lists[key].split(), "S") for key in lists})
    copy = imported(cosift, "data.loom")
    assert (list(copy.var_names), list(copy.obs_names)) == names
    assert "Samples are n" in cosift.run("inspect", "data.loom").stdout


def market(cosift, body, kind="coordinate real general"):
    text(f"%%MatrixMarket matrix {kind}\n% a comment\n{body}", cosift.folder, "matrix.mtx")
    text("A\nB\nC\n", cosift.folder, "genes.tsv")
    text("c1\nc2\n", cosift.folder, "barcodes.tsv")
    return "matrix.mtx"


def test_matrix_market_entries_come_in_any_order_and_stay_sparse(cosift):
    copy = imported(cosift, market(cosift, "3 2 4\n3 2 0.1\n\n1\t1  2e0 \n3 2 1\n2 1 -4\n"))
    assert sparse.issparse(copy.X) and copy.X.toarray().tolist() == [[2, -4, 0], [0, 0, 1.1]]
    marks = imported(cosift, market(cosift, "3 2 1\n2 2\n", "coordinate pattern general"))
    assert marks.X.toarray().tolist() == [[0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("body, kind, cause", [
    ("3 2 1\n0 1 5\n", [], "counts from 1"), ("3 2 1\n1 3 5\n", [], "line 4"),
    ("3 2 1\n1 1 5\n2 2 5\n", [], "more than the 1"), ("3 2 1\n1 1 5,5\n", [], "line 4"),
    ("3 2 999999999999\n1 1 5\n", [], "truncated"), ("3 2000000000 0\n", [], "lists 2 barcodes"),
    ("3 3000000000 0\n", [], "2^31"), ("3 2\n1\n", ["array real general"], "coordinate"),
    ("3 3 0\n", ["coordinate real symmetric"], "no symmetry"),
])
def test_a_faulty_matrix_market_file(cosift, body, kind, cause):
    assert cause in cosift.error("inspect", market(cosift, body, *kind))


def test_a_folder_says_what_it_lacks_or_offers(cosift):
    folder = tenx_folder(counts(), cosift.folder, "A_")[0]
    assert "give it as --samples" in cosift.error("inspect", cosift.folder)
    assert "Joined 1 file: run." in cosift.run("inspect", ".", "--samples", "sheet.csv").stdout
    tenx_folder(counts(), cosift.folder, "B_")
    assert "A_matrix.mtx.gz, B_matrix.mtx.gz" in cosift.run("inspect", folder, ranks=2).stdout
    (folder / "B_barcodes.tsv.gz").rename(folder / "barcodes.tsv.gz")
    assert "B_barcodes.tsv" in cosift.error("inspect", folder / "B_matrix.mtx.gz")
    words = tenx_v2_folder(counts(), cosift.folder)
    assert "40: Eg1" in cosift.run("inspect", *words, "--feature-column", "id").stdout


def test_matlab_7_3_is_read_while_another_program_holds_it(cosift):
    path = matlab_7_3(counts(), cosift.folder)[0]
    with open(path) as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        found = json.loads(cosift.run("inspect", path, "--label", "Y", "--json").stdout)
    assert (found["features"], found["classes"]) == (40, {"1": 12, "2": 12})


def test_a_newer_hdf5_layout_is_not_called_damage(cosift):
    words = plain_hdf5(counts(), cosift.folder)
    with h5py.File(words[0]) as file:
        address = file["assay/values"].id.get_offset().to_bytes(8, "little")
    # The message's version, its class and the values' address; then the superblock's version.
    for old, new in (b"\3\1" + address, b"\11\1" + address), (b"\x1a\n\0", b"\x1a\n\11"):
        words[0].write_bytes(words[0].read_bytes().replace(old, new, 1))
        message = cosift.error("inspect", *words)
        assert "newer HDF5 library" in message and "damaged" not in message


def test_files_from_r_say_how_to_export_them(cosift):
    subprocess.run(["Rscript", "-e", """x <- diag(3); saveRDS(x, "a"); saveRDS(x, "b", ascii = TRUE)
        saveRDS(x, "c.rds", compress = "xz"); saveRDS(x, "d", compress = FALSE, version = 2)
        save(x, file = "e"); save(x, file = "f.rda", compress = "bzip2")"""],
                   cwd=cosift.folder, check=True)
    for name in "a", "b", "c.rds", "d", "e", "f.rda":
        message = cosift.error("inspect", name)
        assert ("readRDS" if name < "e" else "load(") in message and "write.csv" in message
    assert "readRDS" in cosift.error("inspect", *saved(counts(), cosift.folder), "--samples", "a")


def test_other_formats_say_how_to_convert_them(cosift):
    h5ad = saved(counts(), cosift.folder)[0]
    with tarfile.open(cosift.folder / "bundle", "w:gz") as bundle:
        bundle.add(h5ad, "data")
    assert "tar -xf" in cosift.error("inspect", "bundle")
    for content, mend in [(b"PAR1\x15\4\x15\0PAR1", "read_parquet"), (b"ARROW1\0\0", "feather"),
                          (b"\xd0\xcf\x11\xe0\xa1", "as .xlsx"), (bz2.compress(b"a,b"), "bzip2 -d"),
                          (lzma.compress(b"a,b"), "xz -d"),
                          (gzip.compress(h5ad.read_bytes()), "gunzip")]:
        assert mend in cosift.error("inspect", *text(content, cosift.folder))
    text("{}", cosift.folder, ".zgroup")
    assert "read_zarr" in cosift.error("inspect", cosift.folder)
    assert "2: PAR1, X" in cosift.run("inspect", *text("PAR1,X,sample\n1.5,2.5,a\n3.5,4.5,b\n",
                                                       cosift.folder)).stdout


@pytest.mark.parametrize("genes, barcodes", [
    ("\tx\n1\tA\n2\tB\n3\tC\n", "\tx\n1\tc1\n2\tc2\n"),
    ('"x"\n"1" "A"\n"2" "B"\n"3" "C"\n', '"x"\n"1" "c1"\n"2" "c2"\n'),
    (",0\n0,A\n1,B\n2,C\n", ",0\n0,c1\n1,c2\n"),
    ("1\tE1\tA\n2\tE2\tB\n3\tE3\tC\n", "1\tc1\n2\tc2\n"),
    ("A\tlncRNA\nB\tlncRNA\nC\tlncRNA\n", "c1\tx\nc2\ty\n"),
    ("A\t70\nB\t12\nC\t95\n", "c1\nc2\n"),
    ("".join(f"{name}\tENSG{k:011}\n" for k, name in enumerate("ABC")), "c1\nc2\n")])
def test_the_lists_beside_a_matrix_are_read_by_content(cosift, genes, barcodes):
    path = market(cosift, "3 2 1\n1 1 5\n")
    text(genes, cosift.folder, "genes.tsv")
    text(barcodes, cosift.folder, "barcodes.tsv")
    copy = imported(cosift, path)
    assert (list(copy.var_names), list(copy.obs_names)) == (["A", "B", "C"], ["c1", "c2"])
    assert "first column of" in cosift.run("inspect", path).stdout
