"""Options, invariances and odd input of subspace_clustering."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import _core
from usc_native.datasets import make_subspace_clusters, make_uneven_errors


@pytest.fixture(scope="module")
def data():
    return make_uneven_errors(900, 10, 4, missing=0.05, random_state=0)[0]


@pytest.fixture(scope="module")
def result(data):
    return usc.subspace_clustering(data, random_state=0)


@pytest.mark.parametrize("n", [500, 9000])
def test_one_result_on_every_back_end_and_thread_count(backend, n):
    data, _ = make_subspace_clusters(n, 8, 3, pdf="exponential", n_samples=20, random_state=1)
    if n > 500:
        data = np.exp(make_uneven_errors(n, 4, 3, wide=0, noise=0.5, random_state=1)[0].mean / 50)
    found = usc.subspace_clustering(data, random_state=2, n_threads=3).membership(data)
    _core.use_backend(_core.available_backends()[-1])
    expected = usc.subspace_clustering(data, random_state=2, n_threads=1).membership(data)
    assert expected.shape[1] == 3
    assert_array_equal(found, expected)


def test_units_and_offsets_do_not_matter(data, result):
    unit, offset = np.logspace(-200, 200, 10), 1.7e9
    moved = usc.UncertainData.from_gaussian((data.mean + offset) * unit, data.std * unit)
    other = usc.subspace_clustering(moved, random_state=0)
    assert_array_equal(other.labels, result.labels)
    for a, b in zip(other.clusters, result.clusters, strict=True):
        assert_allclose(a.center / unit[a.dimensions] - offset, b.center, atol=0.01)
        assert_allclose(a.spread / unit[a.dimensions], b.spread, rtol=0.01)


def test_predict_and_membership_agree_with_the_fit_after_pickling(data, result):
    restored = pickle.loads(pickle.dumps(result))
    assert_array_equal(restored.predict(data[::-1]), result.labels[::-1])
    degrees = restored.membership(data)
    for number, cluster in enumerate(result.clusters):
        assert_array_equal(np.flatnonzero(degrees[:, number] >= 0.5), cluster.objects)
        assert_array_equal(degrees[cluster.objects, number], cluster.degrees)


def test_the_order_of_the_rows_does_not_matter(data, result):
    assert_array_equal(
        usc.subspace_clustering(data[::-1], random_state=5).labels[::-1], result.labels
    )


def test_the_frame_gives_unlabelled_rows_their_highest_degree(data, result):
    unlabelled = result.labels < 0
    degrees = result.to_frame()["degree"][unlabelled]
    assert_array_equal(degrees, result.membership(data).max(axis=1)[unlabelled])
    assert degrees.max() > 0


def test_the_strongest_evidence_comes_first(result):
    evidence = [cluster.evidence for cluster in result.clusters]
    assert evidence == sorted(evidence, reverse=True)
    assert evidence[-1] > 100


@pytest.mark.parametrize("k", [1, 3, 4, 7])
def test_n_clusters(data, k):
    assert len(usc.subspace_clustering(data, n_clusters=k, random_state=0).clusters) == k


def test_n_clusters_that_cannot_be_had_is_reported():
    with pytest.warns(RuntimeWarning, match="n_clusters is 3, but the data gives only"):
        usc.subspace_clustering(np.ones((50, 2)), n_clusters=3)


def test_min_size_drops_small_clusters_and_finds_tiny_ones():
    rng = np.random.default_rng(3)
    points = rng.uniform(0, 100, (40_000, 8))
    points[:2000, :4] = rng.normal(20, 1, (2000, 4))
    points[2000:2040, 3:] = rng.normal(70, 0.5, (40, 5))
    for min_size, count in [(30, 2), (100, 1), (3000, 0)]:
        assert (
            len(usc.subspace_clustering(points, min_size=min_size, random_state=0).clusters)
            == count
        )


@pytest.mark.parametrize("options", [{"n_clusters": 0}, {"n_clusters": 901}, {"min_size": 0}])
def test_options_out_of_range_are_named(data, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        usc.subspace_clustering(data, **options)


def test_useless_columns_change_no_cluster(data, result):
    extra = np.tile([7.0, np.nan], (len(data), 1))
    wider = usc.UncertainData.from_gaussian(
        np.hstack([data.mean, extra]), np.hstack([data.std, 0 * extra])
    )
    assert usc.metrics.recall_f1(result, usc.subspace_clustering(wider, random_state=0)) > 0.99


VALUES = st.sampled_from([0.0, 1.0, 2.0, np.nan, 1e-300, -1e300]) | st.floats(-1e300, 1e300)


@pytest.mark.filterwarnings("ignore:n_clusters")
@given(
    arrays(float, array_shapes(min_dims=3, max_dims=3, max_side=24), elements=VALUES),
    st.none() | st.just(1),
)
def test_any_samples_give_a_consistent_result(samples, k):
    data = usc.UncertainData.from_samples(samples)
    result = usc.subspace_clustering(data, n_clusters=k, random_state=0)
    degrees = result.membership(data)
    assert ((degrees >= 0) & (degrees <= 1)).all()
    measured = ~np.isnan(data.mean).all(axis=1)
    assert_array_equal(result.labels >= 0, (degrees >= 0.5).any(axis=1) & measured)
    assert np.isfinite(result.score_samples(data)).all()
    for cluster in result.clusters:
        assert not np.isnan([*cluster.center, *cluster.spread, *cluster.center_error]).any()
        assert np.isfinite([cluster.evidence, cluster.size, cluster.size_error]).all()


def test_a_component_that_loses_all_its_objects_keeps_its_number():
    values = [
        [1.9669551641923175e-203, -2.5234615116661766e-145, -1.435873283764427e-214],
        [-4.298369106045493e-12, -3.6642441678319104e-193, 1.4984311883462771e-72],
        [3.6708565967346564e-52, -3.874433472158624e-134, 3.201303447987093e-225],
        [-5.3247374472091456e-86, 9.487632272019005e-14, 4.720593593694869e-200],
        [-1.9233728309181598e-191, -3.974137625427986e-208, -7.708613042844038e-179],
        [-1.7056516367830075e-58, -2.1547193361775234e-218, 4.5405674083976604e-260],
        [-2.437567368352792e-213, 8.754374286469806e-223, 4.29635766598975e-21],
        [6.861498154584116e-153, -7.992584679229981e-296, 9.431310599085826e-233],
        [-3.548726962692199e-255, 8.759763608977469e-212, -5.0727252161788215e-39],
    ]
    result = usc.subspace_clustering(values, random_state=0)
    assert result.predict(values).tolist() == result.labels.tolist()
