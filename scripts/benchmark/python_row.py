"""Prints the seconds that cosift's and scikit-learn's fitted models take to predict one row."""

import json
import statistics
import sys
import timeit
from functools import partial

import anndata
import cosift
from sklearn.linear_model import LogisticRegression

data = anndata.read_h5ad(sys.argv[1])
x, y = data.X[:, :int(sys.argv[2])], data.obs["label"]
models = [cosift.Classifier(top=20).fit(x, y), LogisticRegression(max_iter=1000).fit(x, y)]
# A row that the model has seen would draw a warning.
calls = [partial(model.predict_proba, (x[:1] + x[1:2]) / 2) for model in models]
print(json.dumps([statistics.median(timeit.repeat(call, number=1, repeat=300)) for call in calls]))
