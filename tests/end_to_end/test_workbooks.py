import datetime
import os
import zipfile

import openpyxl
import pytest

from test_formats import imported

TABLE = [["gene", "s1", "s2"], ["A", 1, 2.5], ["B", 3, 4]]


def book(cosift, change=None, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        worksheet = workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    if change:
        change(workbook)
    path = cosift.new_path(".xlsx")
    workbook.save(path)
    return path


def with_rows(cosift, *pieces, strings=""):
    """A workbook whose worksheet has this XML for its rows."""
    path = cosift.new_path(".xlsx")
    with zipfile.ZipFile(book(cosift, Data=TABLE)) as old, zipfile.ZipFile(
            path, "w", zipfile.ZIP_DEFLATED) as new:
        new.writestr("xl/workbook.xml", old.read("xl/workbook.xml"))
        new.writestr("xl/_rels/workbook.xml.rels", """<Relationships>
            <Relationship Id="rId1" Type="u/worksheet" Target="worksheets/sheet1.xml"/>
            <Relationship Id="rId2" Type="u/sharedStrings" Target="texts.xml"/></Relationships>""")
        new.writestr("xl/texts.xml", f"<sst>{strings}</sst>")
        new.writestr("xl/worksheets/sheet1.xml", "".join([
            '<x:worksheet xmlns:x="u"><x:sheetData>', *pieces, "</x:sheetData></x:worksheet>"]))
    return path


def test_cells_of_every_kind_in_a_sample_sheet(cosift):
    def pad(workbook):
        for cell in workbook["Clinic"]["B"]:
            cell.number_format = "000"
        workbook["Clinic"]["F4"].number_format = '0.0 "days"'

    sheet = book(cosift, pad, Notes=[["Read me"], ["first"]], Clinic=[
        [None, "Cohort, 2024"], [], [None, "id", "ill", "seen", "note", "wait"],
        [None, 7, True, datetime.date(2024, 9, 2), 'a "b",\tc\né', 1.25],
        [None, 12, False, datetime.datetime(1999, 12, 31, 8), None, "#N/A"]])
    obs = imported(cosift, book(cosift, Data=[["gene", "012", "007"], *TABLE[1:]]), "--samples",
                   sheet).obs.astype(object).fillna("")
    assert obs[["ill", "seen", "note", "wait"]].to_numpy().tolist() == [
        ["FALSE", "1999-12-31", "", ""], ["TRUE", "2024-09-02", 'a "b", c é', 1.25]]


@pytest.mark.parametrize("epoch", [1899, 1904])
def test_a_gene_that_became_a_date_is_named(cosift, epoch):
    def change(workbook):
        if epoch == 1904:
            workbook.epoch = datetime.datetime(1904, 1, 1)
        workbook["Data"]["A4"].number_format = "d-mmm"

    path = book(cosift, change, Data=[*TABLE, [datetime.date(2024, 9, 2), 5, 6]])
    assert "dates: 2024-09-02" in cosift.run("inspect", path).stderr


def test_a_worksheet_is_chosen_only_where_one_holds_a_table(cosift):
    path = book(cosift, First=TABLE, Second=TABLE[:2], Empty=[])
    message = cosift.error("inspect", path, ranks=2)
    assert "First, Second" in message and "--matrix" in message and ".xlsx#First" in message
    for words in [path, "--matrix", "second"], [f"{path}#Second"]:
        assert list(imported(cosift, *words).var_names) == ["A"]
    assert "Did you mean 'Second'" in cosift.error("inspect", path, "--matrix", "Secnod")
    assert "no values" in cosift.error("inspect", path, "--matrix", "Empty")
    hidden = book(cosift, lambda workbook: setattr(workbook["Old"], "sheet_state", "hidden"),
                  New=TABLE, Old=TABLE)
    assert "worksheet 'New'" in cosift.run("inspect", hidden).stdout


def test_cells_as_other_programs_write_them(cosift):
    strings = "<si><r><t>T</t></r><r><t>P53</t></r><rPh><t>guide</t></rPh></si>"
    header = "".join(f'<x:c t="inlineStr"><x:is><x:t>{name}</x:t></x:is></x:c>'
                     for name in ("gene", "s1_x000D_", "s&#50;"))
    path = with_rows(cosift, f"<x:row>{header}</x:row>", '<x:row><x:c t="s"><x:v>0</x:v></x:c>',
                     "<x:c><x:f>1+1</x:f><x:v>2</x:v></x:c>",
                     "<x:c><x:v>1.1000000000000001</x:v></x:c></x:row>", strings=strings)
    assert imported(cosift, path).to_df().to_dict() == {"TP53": {"s1": 2, "s2": 1.1}}


def test_escaped_characters_are_decoded_once(cosift):
    names = {"a_x0020_b": "a b", "_x00e9__xD83D__xDE00_": "é😀", "c_x005F_x0041_": "c_x0041_",
             "d_x12_": "d_x12_", "e_xD83D_": "e_xD83D_", "f_x00G1_": "f_x00G1_"}
    cells = [f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in ("gene", "s1", "s2")]
    rows = [f'<row><c t="s"><v>{k}</v></c><c><v>1</v></c><c><v>2</v></c></row>'
            for k in range(len(names))]
    path = with_rows(cosift, "<row>", *cells, "</row>", *rows,
                     strings="".join(f"<si><t>{name}</t></si>" for name in names))
    assert list(imported(cosift, path).var_names) == list(names.values())


def test_zeros_that_stand_for_formulas_are_refused(cosift):
    """openpyxl asks for a calculation on loading, as XlsxWriter does."""
    def with_results(*rows):
        cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
        return with_rows(cosift, "<row>", *map(cell, ("gene", "s1", "s2")), "</row>", *(
            f"<row>{cell(f'g{j}')}<c><f>A</f><v>{a}</v></c><c><f>B</f><v>{b}</v></c></row>"
            for j, (a, b) in enumerate(rows)))

    assert "row 2: a formula was never" in cosift.error("inspect", with_results((1, 0), (2, 0)))
    assert imported(cosift, with_results((0, 0), (2, 3))).X.tolist() == [[0, 2], [0, 3]]


def claiming_a_gigabyte(cosift):
    path = book(cosift, Data=TABLE)
    with zipfile.ZipFile(path, "a") as archive:
        archive.getinfo("xl/worksheets/sheet1.xml").file_size = 10**9
        archive.writestr("more", "")
    return path


def other_zip(cosift):
    with zipfile.ZipFile(cosift.folder / "table.ods", "w") as archive:
        archive.writestr("content.xml", "<a/>")
    return "table.ods"


@pytest.mark.parametrize("make, cause", [
    (lambda cosift: book(cosift, Data=[*TABLE, ["C", "=B2+B3", 1]]), "row 4: a formula"),
    (lambda cosift: book(cosift, Data=[*TABLE, ["C", "#DIV/0!", 1]]), "row 4: '#DIV/0!'"),
    (lambda cosift: with_rows(cosift, '<row><c t="str"><f>A</f></c></row>'), "row 1: a formula"),
    (claiming_a_gigabyte, "over 500 MB"), (other_zip, "not an .xlsx workbook"),
    (lambda cosift: with_rows(cosift, '<row><c><v>1</v></c><c r="XFD1"><v>1</v></c></row>',
                              "<row><c><v>1</v></c></row>" * 40_000), "over 500 MB"),
    (lambda cosift: with_rows(cosift, '<row><c t="s"><v>9</v></c></row>'), "damaged"),
    (lambda cosift: with_rows(cosift, '<row r="9999999"><c><v>1</v></c></row>'), "damaged"),
    (lambda cosift: with_rows(cosift, "<row>" * 1000), "too deep"),
])
def test_a_faulty_workbook_is_refused_within_a_gigabyte(cosift, make, cause):
    capped = [] if os.environ.get("COSIFT_SANITIZED") else ["prlimit", f"--as={10**9}"]
    assert cause in cosift.error("inspect", make(cosift), wrapper=capped)


def test_merged_cells_give_their_value_to_each_sample(cosift):
    def merging(*ranges):
        return lambda workbook: [workbook["Clinic"].merge_cells(cells) for cells in ranges]

    matrix = book(cosift, Data=[["gene", "s1", "s2", "s3", "s4"], ["A", 1, 2, 3, 5]])
    down = book(cosift, merging("A1:C1", "A3:A5", "C4:C5"), Clinic=[
        ["Table 1"], ["kind", "id", "site"], ["a", "s1", "x"], [None, "s2", "y"], [None, "s3"],
        ["b", "s4"]])
    across = book(cosift, merging("B2:D2", "C3:D3"), Clinic=[
        ["id", "s1", "s2", "s3", "s4"], ["kind", "a", None, None, "b"], ["site", "x", "y"]])
    for sheet in down, across:
        obs = imported(cosift, matrix, "--samples", sheet).obs.astype(object).fillna("")
        assert list(obs.kind) == list("aaab") and list(obs.site) == ["x", "y", "y", ""]
