"""Saves one cohort in each format. A writer returns the words with which cosift reads it."""

import gzip
from io import BytesIO

import h5py
import numpy as np
import pandas as pd
from scipy import io, sparse

from support import as_anndata

WRITERS = {}


def writer(function):
    WRITERS[function.__name__] = function
    return function


def counts(rows=24, columns=40, seed=0):
    random = np.random.default_rng(seed)
    x = random.poisson(random.gamma(1, 3, size=(rows, columns))).astype(np.float32)
    x[1::2, :3] += 9
    data = as_anndata(x, ["normal", "tumour"] * (rows // 2))
    data.obs_names = [f"s{i + 1}" for i in range(rows)]
    data.var_names = [f"g{j + 1}" for j in range(columns)]
    return data


def sheet(data, folder):
    data.obs[::-1].to_csv(folder / "sheet.csv", index_label="id")
    return ["--samples", folder / "sheet.csv"]


def saved(data, folder, **options):
    data.write_h5ad(folder / "data.h5ad", **options)
    return [folder / "data.h5ad"]


def text(content, folder, name="data.txt"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [folder / name]


def genes_in_rows(data, **columns):
    table = data.to_df().T
    for place, (name, values) in enumerate(columns.items()):
        table.insert(place, name, values)
    return table


@writer
def csr_lzf(data, folder):
    data.X = sparse.csr_matrix(data.X)
    return saved(data, folder, compression="lzf")


@writer
def csc_gzip(data, folder):
    data.X = sparse.csc_matrix(data.X.astype(np.int64))
    return saved(data, folder, compression="gzip")


@writer
def unsorted_csr_with_repeats(data, folder):
    rows, columns = data.shape
    halves = np.hstack([data.X[:, ::-1] - 1, np.ones(data.shape)]).astype(np.float32)
    order = np.r_[np.arange(columns)[::-1], np.arange(columns)]
    data.X = sparse.csr_matrix((halves.ravel(), np.tile(order, rows),
                                np.arange(rows + 1) * 2 * columns), shape=data.shape)
    return saved(data, folder)


@writer
def layer(data, folder):
    data.layers["counts"] = data.X.astype(np.float64)
    data.X = -data.X
    return saved(data, folder) + ["--layer", "counts"]


@writer
def raw(data, folder):
    data.raw = data
    return saved(data[:, :5].copy(), folder) + ["--layer", "raw"]


@writer
def transposed_anndata(data, folder):
    words = saved(data, folder)
    with h5py.File(words[0], "r+") as file:
        del file["X"]
        file["X"] = data.X.T
    return words


def tenx(data, folder, group, genes):
    matrix = sparse.csc_matrix(data.X.T.astype(np.int32))
    with h5py.File(folder / "data.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"{group}/{name}"] = getattr(matrix, name)
        file[f"{group}/barcodes"] = np.array(data.obs_names, "S")
        for name in genes:
            file[f"{group}/{name}"] = np.array(data.var_names, "S")
    return [folder / "data.h5", *sheet(data, folder)]


@writer
def tenx_v2(data, folder):
    return tenx(data, folder, "GRCh38", ["genes", "gene_names"])


@writer
def tenx_v3(data, folder):
    return tenx(data, folder, "matrix", ["features/id", "features/name"])


@writer
def tenx_folder(data, folder, prefix="", transposed=False):
    (folder / "run").mkdir(exist_ok=True)
    entries = BytesIO()
    # By column, as Cell Ranger writes them, or else by row.
    io.mmwrite(entries, sparse.csr_matrix(data.X) if transposed
               else sparse.csc_matrix(data.X.T.astype(int)), symmetry="general")
    types = data.var.get("feature_types", ["Gene Expression"] * data.n_vars)
    features = [f"ENSG{j:011}\t{name}\t{kind}\n"
                for j, (name, kind) in enumerate(zip(data.var_names, types))]
    for name, content in [("matrix.mtx", entries.getvalue()),
                          ("features.tsv", "".join(features).encode()),
                          ("barcodes.tsv", "".join(data.obs_names + "\n").encode())]:
        text(gzip.compress(content), folder / "run", f"{prefix}{name}.gz")
    return [folder / "run", *sheet(data, folder)]


@writer
def transposed_mtx_among_others(data, folder):
    tenx_folder(data[:5], folder, "GSM1_")
    words = tenx_folder(data, folder, "GSM2_", transposed=True)
    return [words[0] / "GSM2_matrix.mtx.gz", *words[1:]]


@writer
def tenx_v2_folder(data, folder):
    io.mmwrite(folder / "matrix.mtx", sparse.csr_matrix(data.X.T))
    text("".join(f"E{name},{name}\n" for name in data.var_names), folder, "genes.tsv")
    text('"x"\n' + "".join('"' + data.obs_names + '"\n'), folder, "barcodes.tsv")
    return [folder, *sheet(data, folder)]


@writer
def loom(data, folder):
    with h5py.File(folder / "data.loom", "w") as file:
        file.create_dataset("matrix", data=data.X.T, chunks=(7, 5))
        file["row_attrs/Gene"] = np.array(data.var_names, "S")
        file["col_attrs/CellID"] = np.array(data.obs_names, "S")
        file["col_attrs/label"] = np.array(data.obs.label, "S")
        file["col_attrs/umap"] = np.zeros((data.n_obs, 2))
    return [folder / "data.loom"]


@writer
def plain_hdf5(data, folder):
    with h5py.File(folder / "data.h5", "w") as file:
        file["assay/values"] = data.X.T
        file["assay/rownames"] = np.array(data.var_names, "S")
        file["assay/colnames"] = np.array(data.obs_names, "S")
    return [folder / "data.h5", "--matrix", "/assay/values", *sheet(data, folder)]


@writer
def matlab(data, folder):
    io.savemat(folder / "data.mat", {"X": data.X.astype(np.int16)}, do_compression=True)
    return [folder / "data.mat", *sheet(data, folder)]


@writer
def sparse_matlab(data, folder):
    io.savemat(folder / "data.mat", {"X": sparse.csc_matrix(data.X.astype(float))})
    return [folder / "data.mat", *sheet(data, folder)]


@writer
def matlab_7_3(data, folder, is_sparse=False):
    path = folder / "data.mat"
    with h5py.File(path, "w", userblock_size=512) as file:
        if is_sparse:
            x = sparse.csc_matrix(data.X.astype(float))
            file.update({"X/data": x.data, "X/ir": x.indices.astype("u8"),
                         "X/jc": x.indptr.astype("u8")})
            file["X"].attrs["MATLAB_sparse"] = np.uint64(data.n_obs)
        else:
            file["X"] = data.X.T.astype(float)
        file["Y"] = [(data.obs.label == "tumour") + 1.0]
        for name in "XY":
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return [path, *sheet(data, folder)]


@writer
def sparse_matlab_7_3(data, folder):
    return matlab_7_3(data, folder, is_sparse=True)


@writer
def workbook(data, folder):
    path = folder / "data.xlsx"
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        data.obs[::-1].to_excel(book, "Patients", index_label="id")
        genes_in_rows(data).to_excel(book, "Counts", startrow=2, startcol=1)
    return [path, "--matrix", "Counts", "--samples", f"{path}#Patients"]


@writer
def csv_with_label_column(data, folder):
    return text(data.to_df().join(data.obs).to_csv(), folder)


@writer
def tsv_with_label_row(data, folder):
    table = pd.concat([data.obs.T, genes_in_rows(data)])
    return text(gzip.compress(table.to_csv(sep="\t").encode()), folder, "data.tsv.gz")


@writer
def r_table(data, folder):
    return text(genes_in_rows(data).to_csv(sep=" ", index_label=False, quoting=2),
                folder) + sheet(data, folder)


@writer
def feature_counts(data, folder):
    table = genes_in_rows(data, Chr=1, Start="5;9", End=20, Strand="+", Length=15)
    return text("# Program:featureCounts\n" + table.to_csv(sep="\t", index_label="Geneid"),
                folder) + sheet(data, folder)


@writer
def cbioportal(data, folder):
    table = genes_in_rows(data, Entrez_Gene_Id=7157)
    return text(table.to_csv(sep="\t", index_label="Hugo_Symbol"), folder) + sheet(data, folder)


@writer
def gct_with_cls(data, folder):
    table = genes_in_rows(data, Description=3).to_csv(sep="\t", index_label="Name")
    codes = " ".join(str(int(label == "tumour")) for label in data.obs.label)
    return text(f"#1.2\n{data.n_vars}\t{data.n_obs}\n{table}", folder) + [
        "--samples", *text(f"{data.n_obs} 2 1\n# normal tumour\n{codes}\n", folder, "data.cls")]


@writer
def gct_1_3(data, folder):
    table = pd.concat([data.obs.assign(dose=5).T, genes_in_rows(data)])
    table.insert(0, "entrez", 4)
    return text(f"#1.3\n{data.n_vars}\t{data.n_obs}\t1\t2\n"
                + table.to_csv(sep="\t", index_label="id"), folder)


@writer
def geo(data, folder):
    cells = [[f'"label: {label}"', '"age: 40"'][::(-1) ** (i // 3)]
             for i, label in enumerate(data.obs.label)]
    lines = ["\t".join(["!Sample_characteristics_ch1", *row]) for row in zip(*cells)]
    table = genes_in_rows(data).to_csv(sep="\t", index_label="ID_REF", quoting=2)
    return text("\n".join(['!Series_title\t"A study"', "", *lines, "!series_matrix_table_begin",
                           table + "!series_matrix_table_end\n"]), folder)


def gds_text(data):
    """In the full form, which has the platform's annotations after the samples."""
    lines = ["^DATABASE = Geo", "^DATASET = GDS1", "!dataset_title = x = y"]
    for label, members in data.obs.groupby("label"):
        lines += ["^SUBSET = GDS1_1", "!subset_type = label", f"!subset_description = {label}",
                  "!subset_sample_id = " + ",".join(members.index)]
    lines += [f"#{name} = Value for {name}: day 1: {name}; src: skin" for name in data.obs_names]
    table = genes_in_rows(data, IDENTIFIER="P" + data.var_names).assign(GI=7, **{"Gene title": ""})
    return "\n".join([*lines, "!dataset_table_begin",
                      table.to_csv(sep="\t", index_label="ID_REF") + "!dataset_table_end\n"])
