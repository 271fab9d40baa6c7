import json
import re
import subprocess
import sys

from support import EXAMPLE, PROGRAM, ROOT, read_tsv


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def follow(page, folder):
    """Runs a page's commands, which must print what it shows."""
    (folder / "docs").symlink_to(ROOT / "docs")
    (folder / "build").symlink_to(PROGRAM.parents[1])
    done = subprocess.run(["bash", "-ec", "".join(blocks(page, "sh"))], cwd=folder,
                          capture_output=True, text=True, timeout=900)
    assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
    for line in "".join(blocks(page, "text")).splitlines():
        assert line in done.stdout


def test_the_tutorial_works_word_for_word(tmp_path):
    follow("tutorial.md", tmp_path)
    outside = json.loads((tmp_path / "results/outside/summary.json").read_text())
    assert outside["results"][0]["metrics"]["auc"] > 0.8
    best = read_tsv(tmp_path / "results/sets/enrichment.tsv").groupby("list").first()
    assert list(best.set[["up", "down"]]) == ["interferon", "cell cycle"]


def test_the_guide_to_single_cells_works_word_for_word(tmp_path):
    """Its Python is run by the tests of the package, and its job by those under SLURM."""
    follow("cells.md", tmp_path)


def test_the_guide_to_a_prognostic_signature_works_word_for_word(tmp_path):
    follow("prognosis.md", tmp_path)
    genes = read_tsv(tmp_path / "results/signature/signature.tsv").query("kind == 'gene'").feature
    assert sorted(genes) == [f"GENE{j}" for j in range(1, 6)]
    figures = " ".join(path.name for path in (tmp_path / "results/figures").iterdir())
    assert all(name in figures for name in ["kaplan", "calibration", "decision"]), figures


def test_the_python_snippet_reads_the_example(cosift):
    cosift.run("cv", EXAMPLE, "--label", "label", "-o", "results/example")
    assert "M27891_at" in subprocess.check_output(
        [sys.executable, "-c", *blocks("results.md", "python")], cwd=cosift.folder, text=True)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)


def test_links_to_headings_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text()):
            text = (page.parent / (target or page.name)).read_text().lower()
            headings = re.findall("^#+ (.*)", text, re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in anchors, (page, target, anchor)
