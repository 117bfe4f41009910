import pickle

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
