"""A file that was cut short is refused or, where nothing shows the cut, read as far as it goes."""

import subprocess

import anndata
import numpy as np
import pytest
from scipy import io

from test_formats import imported
from writers import WRITERS, counts, gds_text, tenx_folder, tenx_v2_folder, text

# Nothing in these says where they end.
OPEN_ENDED = {"csv_with_label_column", "r_table", "feature_counts", "cbioportal"}


def gds(data, folder):
    data.obs_names = "GSM" + data.obs_names.str[1:]
    return text(gds_text(data), folder)


def plain_matlab(data, folder):
    io.savemat(folder / "data.mat", {"Y": np.arange(data.n_obs)[:, None] % 2, "X": data.X})
    return [folder / "data.mat"]


CASES = {name: (write, "") for name, write in
         {**WRITERS, "gds": gds, "plain_matlab": plain_matlab}.items()}
CASES["tenx_folder"] = tenx_folder, "matrix.mtx.gz"
CASES["gzipped features"] = tenx_folder, "features.tsv.gz"
CASES["tenx_v2_folder"] = tenx_v2_folder, "matrix.mtx"
CASES["genes"] = tenx_v2_folder, "genes.tsv"


@pytest.mark.parametrize("name", CASES)
def test_a_file_cut_at_many_lengths(cosift, name):
    write, part = CASES[name]
    words = write(counts(), cosift.folder)
    whole = imported(cosift, *words).to_df()
    path = words[0] / part
    content = path.read_bytes()
    size = len(content)
    line_end = content.rfind(b"\n", 0, size // 2) + 1
    for length in {0, 3, 100, line_end, size - 9, size - 2, size - 1, *range(7, size, size // 9)}:
        path.write_bytes(content[:length])
        output = cosift.new_path(".h5ad")
        run = subprocess.run(cosift.command("import", *words, "-o", output), capture_output=True,
                             text=True, timeout=30)
        if run.returncode != 0:
            assert run.returncode == 2 and run.stderr.count("error:") == 1, (length, run.stderr)
            continue
        read = anndata.read_h5ad(output).to_df()
        assert name in OPEN_ENDED or read.shape == whole.shape, length
        there = whole.iloc[:read.shape[0], :read.shape[1]]
        if "no line end" in run.stdout + run.stderr:
            assert (read.to_numpy() != there.to_numpy()).sum() <= 1, length
        else:
            assert read.astype(float).equals(there.astype(float)), length
