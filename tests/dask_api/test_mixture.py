import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
import usc_native.dask as usd

COLUMNS = {"values": ["x", "y"], "errors": "{}_error", "probability": "p"}


def test_uneven_and_empty_partitions_give_the_in_memory_fit(blobs, cut):
    table = blobs.iloc[::7]
    frame, data = cut(table, 0, 1, 9000), usc.UncertainData.from_frame(table, **COLUMNS)
    options = {"n_components": 3, "covariance": "full", "random_state": 1}
    result = pickle.loads(pickle.dumps(usd.gaussian_mixture(frame, **COLUMNS, **options)))
    expected = usc.gaussian_mixture(data, **options)
    assert result.sizes.tolist() == expected.sizes.tolist()
    assert_allclose(result.covariances, expected.covariances, atol=1e-9)
    assert result.bic == pytest.approx(expected.bic, rel=1e-12)
    assert result.summary().splitlines()[1:] == expected.summary().splitlines()[1:]

    assert_array_equal(result.predict(frame).compute(), expected.labels)
    assert_allclose(result.to_frame(frame).compute(), expected.to_frame(), atol=1e-8)
    assert_allclose(result.membership(frame).compute(), expected.membership(data), atol=1e-8)
    assert_allclose(result.score_samples(frame).compute(), expected.score_samples(data), rtol=1e-8)
    assert_allclose(result.denoise(table[:9]).mean, expected.denoise(data[:9]).mean, rtol=1e-8)
    assert_array_equal(usd.predict(expected, frame, errors="{}_error").compute(), expected.labels)


def test_a_column_of_weights_counts_as_in_memory_in_both_mixtures():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(7 * np.eye(3, 2)[np.arange(600) % 3]), columns=["a", "b"])
    weights = rng.integers(0, 4, 600)
    lazy = dd.from_pandas(frame.assign(w=weights), npartitions=3)
    own = usd.gaussian_mixture(lazy, ["a", "b"], sample_weight="w", random_state=0)
    other = usc.gaussian_mixture(frame, sample_weight=weights, random_state=0)
    assert own.log_likelihood == pytest.approx(other.log_likelihood)
    assert own.sizes.tolist() == other.sizes.tolist()
    assert own.sizes.sum() == weights.sum()
    own = usd.subspace_clustering(lazy, ["a", "b"], sample_weight="w", random_state=0)
    other = usc.subspace_clustering(frame, sample_weight=weights, random_state=0)
    assert len(own.clusters) == 3
    assert [c.size for c in own.clusters] == pytest.approx([c.size for c in other.clusters])
