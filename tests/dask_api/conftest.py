import numpy as np
import pandas as pd
import pytest

from usc_native.datasets import make_uneven_errors

dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="session")
def cut():
    """Makes a Dask frame whose partitions end at these rows."""

    def cut(table, *borders):
        spans = list(zip((0, *borders), (*borders, len(table)), strict=True))
        return dd.from_map(lambda span: table.iloc[slice(*span)], spans, meta=table.iloc[:0])

    return cut


@pytest.fixture(scope="session")
def survey():
    """Subspace clusters in more rows than the search looks at, sorted by cluster."""
    data, hidden = make_uneven_errors(12_000, 6, 3, missing=0.02, random_state=1)
    table = pd.DataFrame(data.mean, columns=list("abcdef"))
    table[[f"{name}_error" for name in "abcdef"]] = data.std
    truth = np.full(len(table), -1)
    for label, cluster in enumerate(hidden):
        truth[cluster.objects] = label
    table["name"] = [f"star {i}" for i in range(len(table))]
    return table.iloc[np.argsort(truth, kind="stable")]


@pytest.fixture(scope="session")
def blobs():
    """Three touching blobs in more rows than the center methods sample, sorted by blob."""
    rng = np.random.default_rng(0)
    places = np.repeat([[0.0, 0.0], [6.0, 0.0], [0.0, 7.0]], [80_000, 45_000, 15_000], axis=0)
    table = pd.DataFrame(places + rng.normal(size=places.shape), columns=["x", "y"])
    table[["x_error", "y_error"]] = rng.uniform(0.05, 0.5, places.shape)
    table["p"] = np.where(table.x > 0, 1.0, 0.4)
    return table
