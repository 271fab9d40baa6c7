import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from support import as_anndata, assert_same_weights, read_anndata
from writers import counts, text

pytestmark = [pytest.mark.with_sbl, pytest.mark.untransformed]


def with_values(data, frame):
    changed = as_anndata(frame.to_numpy(float), list(data.obs.label))
    changed.var_names = list(frame.columns)
    return changed


def log_cpm(frame):
    return np.log2(1 + 1e6 * frame.div(frame.sum(axis=1), axis=0))


def by_name(frame, rule):
    return frame.T.groupby(level=0, sort=False).agg(rule).T


def highest(frame):
    best = frame.iloc[:, np.argsort(-frame.mean().values, kind="stable")]
    return best.loc[:, ~best.columns.duplicated()]


def repeated(data):
    data.var_names = [f"g{j % 25}" for j in range(data.n_vars)]


def gaps(data):
    data.X[[0, 5, 7], [0, 0, 2]] = np.nan


STEPS = [
    (["--transform", "log2"], None, lambda frame: np.log2(1 + frame)),
    (["--transform", "log-cpm"], None, log_cpm),
    (["--impute", "mean"], gaps, lambda frame: frame.fillna(frame.mean())),
    (["--top-variance", 9], None, lambda frame: frame[frame.var().nlargest(9).index]),
    (["--min-samples", 11, "--min-value", 2, "--transform", "log2"], None,
     lambda frame: np.log2(1 + frame.loc[:, (frame > 2).sum() >= 11])),
    (["--duplicates", "mean"], repeated, lambda frame: by_name(frame, "mean")),
    (["--duplicates", "sum", "--transform", "log-cpm"], repeated,
     lambda frame: log_cpm(by_name(frame, "sum"))),
    (["--duplicates", "max-mean"], repeated, highest),
]


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize("storage", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("words, spoil, by_hand", STEPS, ids=[str(s[0]) for s in STEPS])
def test_a_step_equals_doing_it_by_hand_and_is_kept_in_the_model(cosift, storage, words, spoil,
                                                                 by_hand):
    data = counts()
    if spoil:
        spoil(data)
    prepared = cosift.save(with_values(data, by_hand(data.to_df().astype(float))))
    data.X = storage(data.X)
    fit, plain = cosift.fit(data, *words, ranks=2), cosift.fit(prepared)
    assert_same_weights(fit.weights, plain.weights, 1e-7)

    def predicted(model, path):
        return cosift.results("predict", model.folder, path).table("predictions").p_tumour

    batch = predicted(fit, cosift.save(data))
    np.testing.assert_allclose(batch, predicted(plain, prepared), rtol=1e-6)
    assert predicted(fit, cosift.save(data[5:6].copy()))[0] == batch[5]


def test_log_cpm_totals_cover_the_training_genes_alone(cosift):
    data = counts()
    fit = cosift.fit(data, "--transform", "log-cpm")
    frame = data.to_df()

    def predict(values):
        return cosift.results("predict", fit.folder, cosift.save(with_values(data, values)))

    np.testing.assert_allclose(predict(frame.assign(extra=1e4).iloc[:, ::-1]).table(
        "predictions").p_tumour, predict(frame).table("predictions").p_tumour)
    unused = frame.columns.difference(fit.weights.index)[0]
    assert f"totals cover ({unused})" in predict(frame.drop(columns=unused)).stderr


def test_a_feature_map_names_the_genes_in_fit_predict_and_import(cosift):
    data = counts()
    symbols = pd.Series([f"S{j // 2}" if j < 30 else "---" for j in range(40)], data.var_names)
    platform = text("#ID = probe\nID\tTitle\tGene Symbol\n" + "".join(
        f"{probe}\tx\t{symbol}\n" for probe, symbol in symbols.items()), cosift.folder)
    path = cosift.save(data)
    words = "--feature-map", *platform, "--duplicates", "mean"
    fit = cosift.fit(path, *words)
    assert "the other 10 were dropped" in fit.stdout
    cosift.run("import", path, *words, "-o", "genes.h5ad")
    genes = cosift.folder / "genes.h5ad"
    np.testing.assert_array_equal(read_anndata(genes).X, data.X[:, :30].reshape(24, 15, 2).mean(2))
    assert_same_weights(fit.weights, cosift.fit(genes).weights, 1e-9)
    probes, named = (cosift.results("predict", fit.folder, file).table("predictions").p_tumour
                     for file in (path, genes))
    np.testing.assert_allclose(probes, named)


@pytest.mark.parametrize("spoil, words, message", [
    (gaps, [], "--impute mean"),
    (repeated, [], "--duplicates"),
    (lambda data: np.negative(data.X, out=data.X), ["--transform", "log2"], "sample 's1', gene"),
])
def test_the_message_names_the_step(cosift, spoil, words, message):
    data = counts()
    spoil(data)
    assert message in cosift.error("fit", cosift.save(data), "--label", "label", *words, "-o", "o",
                                   ranks=2)
