"""subspace_clustering finds what generators have hidden, and nothing in noise."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import usc_native as usc
from usc_native.datasets import make_subspace_clusters, make_uneven_errors
from usc_native.metrics import class_f1, precision_f1, recall_f1


def both_f1(hidden, found):
    return min(recall_f1(hidden, found), precision_f1(hidden, found))


def contents(result):
    return {(tuple(c.dimensions), round(len(c), -2)) for c in result.clusters}


@pytest.mark.parametrize("pdf", ["gaussian", "exponential", "uniform"])
def test_the_papers_set_up_with_decoys(pdf):
    data, hidden = make_subspace_clusters(pdf=pdf, n_decoys=2, random_state=11)
    assert both_f1(hidden, usc.subspace_clustering(data, random_state=0)) >= 0.98


@pytest.mark.parametrize(
    "options",
    [
        {"wide": 0.3},
        {"missing": 0.2},
        {"n_objects": 600, "n_features": 305, "n_clusters": 5},
        {"n_objects": 30_000, "n_features": 8, "cluster_dimensions": 5},
        {"n_objects": 100, "n_features": 1000, "n_clusters": 5, "cluster_dimensions": 100},
        {
            "n_objects": 20_000,
            "n_features": 7,
            "n_clusters": 2,
            "cluster_dimensions": 7,
            "noise": 0.4,
        },
        {"n_objects": 400, "n_features": 200, "n_clusters": 2},
        {"spread": 7.0, "wide": 0.0},
    ],
    ids=str,
)
def test_uneven_errors(options):
    data, hidden = make_uneven_errors(**options, random_state=12)
    assert both_f1(hidden, usc.subspace_clustering(data, random_state=0)) >= 0.95


@pytest.mark.parametrize("seed", range(4))
def test_wide_errors_do_not_split_a_cluster_in_a_wide_table(seed):
    data, hidden = make_uneven_errors(200, 50, 2, random_state=seed)
    assert both_f1(hidden, usc.subspace_clustering(data, random_state=0)) >= 0.95


NOISE = {
    "uniform": lambda rng, shape: rng.random(shape),
    "normal": lambda rng, shape: rng.normal(size=shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "gamma": lambda rng, shape: rng.gamma(0.5, size=shape),
    "counts": lambda rng, shape: rng.poisson(2, shape),
    "flags": lambda rng, shape: rng.integers(0, 2, shape),
}


@pytest.mark.parametrize("kind", NOISE)
@pytest.mark.parametrize("shape", [(60, 3), (1000, 12), (200, 80)])
def test_independent_columns_have_no_clusters(kind, shape):
    result = usc.subspace_clustering(NOISE[kind](np.random.default_rng(1), shape), random_state=0)
    assert result.clusters == ()
    assert (result.labels == -1).all()


@pytest.mark.parametrize("correlation", [0.5, 0.9, 0.995])
def test_a_correlated_cloud_is_not_cut_into_slices(correlation):
    rng = np.random.default_rng(2)
    cov = np.full((5, 5), correlation) + (1 - correlation) * np.eye(5)
    points = rng.multivariate_normal(np.zeros(5), cov, 2000)
    assert usc.subspace_clustering(points, random_state=0).clusters == ()


@pytest.mark.parametrize("others", [1.0, 20.0])
def test_equal_means_with_wide_pdfs_are_no_cluster(others):
    mean, std = np.random.default_rng(3).uniform(0, 100, (800, 8)), np.full((800, 8), others)
    mean[:200, :4], std[:200, :4] = 50, 20
    data = usc.UncertainData.from_gaussian(mean, std)
    assert usc.subspace_clustering(data, random_state=0).clusters == ()


def test_nested_and_overlapping_clusters():
    rng = np.random.default_rng(4)
    points = rng.uniform(0, 100, (1500, 12))
    points[:400, :3] = rng.normal(20, 1, (400, 3))
    points[:200, 3:6] = rng.normal(70, 1, (200, 3))
    points[600:900, 6:9] = rng.normal(40, 1, (300, 3))
    points[800:1100, 9:] = rng.normal(90, 1, (300, 3))
    result = usc.subspace_clustering(points, random_state=0)
    assert contents(result) == {
        ((0, 1, 2), 400),
        ((0, 1, 2, 3, 4, 5), 200),
        ((6, 7, 8), 300),
        ((9, 10, 11), 300),
    }
    assert len(result.clusters[np.bincount(result.labels[:200] + 1).argmax() - 1].columns) == 6


@pytest.mark.parametrize(
    "centers", [[[0], [9], [20]], [[0, 0], [9, 0]], [[0, 0], [9, 0], [0, 9], [9, 9]]], ids=str
)
def test_plain_blobs(centers):
    classes = np.repeat(range(len(centers)), 150)
    points = np.random.default_rng(5).normal(np.array(centers)[classes])
    result = usc.subspace_clustering(points, random_state=0)
    assert len(result.clusters) == len(centers)
    assert class_f1(classes, result) > 0.98


@pytest.mark.parametrize("size", [30, 2400])
def test_a_rare_and_a_dominant_cluster(size):
    rng = np.random.default_rng(6)
    points = rng.uniform(0, 100, (3000, 8))
    points[:size, :4] = rng.normal(40, 1, (size, 4))
    (cluster,) = usc.subspace_clustering(points, random_state=0).clusters
    assert cluster.dimensions.tolist() == [0, 1, 2, 3]
    assert len(cluster) == pytest.approx(size, rel=0.05)


def test_center_and_spread_are_those_of_the_true_values():
    rng = np.random.default_rng(7)
    truth = rng.uniform(0, 100, (6000, 5))
    truth[:3000, :3] = rng.normal([20, 50, 70], [1, 2, 4], (3000, 3))
    std = rng.uniform(0.5, 3, truth.shape)
    data = usc.UncertainData.from_gaussian(rng.normal(truth, std), std, feature_names=list("abcde"))
    (cluster,) = usc.subspace_clustering(data, random_state=0).clusters
    assert cluster.columns == ("a", "b", "c")
    assert_allclose(cluster.center, [20, 50, 70], atol=0.25)
    assert_allclose(cluster.spread, [1, 2, 4], rtol=0.1)


@pytest.mark.parametrize(("n", "gap"), [(100, 8), (1000, 6), (5000, 5)])
def test_two_groups_that_differ_in_one_column(n, gap):
    classes = np.arange(n) % 2
    points = np.random.default_rng(8).normal(size=(n, 2))
    points[:, 0] += gap * classes
    result = usc.subspace_clustering(points, random_state=0)
    assert [cluster.columns for cluster in result.clusters] == [("x0",), ("x0",)]
    assert class_f1(classes, result) > 0.97


def test_repeated_rows_are_no_clusters_unless_one_stands_out():
    rng = np.random.default_rng(9)
    noise = rng.normal(size=(500, 8))
    for rows in (np.repeat(range(200), 3), rng.integers(500, size=500)):
        assert usc.subspace_clustering(noise[rows], random_state=0).clusters == ()
    (cluster,) = usc.subspace_clustering(noise[np.r_[:500, [0] * 80]], random_state=0).clusters
    assert len(cluster) == 81


def one_factor(rng, shape):
    return rng.normal(rng.normal(size=(shape[0], 1)), 0.7, shape)


POPULATIONS = {
    "wide and correlated": lambda rng: one_factor(rng, (400, 90)).cumsum(axis=1),
    "skewed and correlated": lambda rng: np.exp(one_factor(rng, (1500, 6))),
    "long-tailed": lambda rng: one_factor(rng, (1500, 5)) / rng.gamma(2, size=(1500, 1)) ** 0.5,
    "correlated counts": lambda rng: rng.poisson(4 * 1.5 ** one_factor(rng, (1000, 5))),
    "shares of a whole": lambda rng: rng.dirichlet([2, 2], 300),
    "a square beside its root": lambda rng: rng.normal(size=(1500, 1)) ** [1, 2],
    "flat, and larger than the sample": lambda rng: rng.random((20_000, 2)),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_one_population_of_any_shape_is_no_cluster(name):
    points = POPULATIONS[name](np.random.default_rng(10))
    assert usc.subspace_clustering(points, random_state=0).clusters == ()


def grouped(rng, centers, n):
    classes = np.arange(n) % len(centers)
    return rng.normal(np.array(centers, dtype=float)[classes]), classes


def mapped(function, centers, n):
    def make(rng):
        points, classes = grouped(rng, centers, n)
        return function(points), classes

    return make


GROUPS = {
    "close in one column": mapped(lambda x: x, [[0], [4]], 600),
    "whole numbers": mapped(np.rint, [[0], [25], [50]], 300),
    "yes or no": mapped(lambda x: x > 1.3, 2.6 * np.eye(3).repeat(4, axis=1), 600),
    "parallel and slanted": mapped(lambda x: x @ [[1, -1], [9, 9]], [[0, 0], [6, 0]], 400),
    "skewed": mapped(lambda x: np.exp(x / 2), [[0, 0, 0], [4, 4, 0], [0, 4, 4]], 600),
    "more columns than rows": mapped(lambda x: x, 1.5 * np.eye(3, 6).repeat(200, axis=1), 36),
    "a grid": mapped(lambda x: x, 8 * np.indices((9, 9)).reshape(2, -1).T, 4050),
}


@pytest.mark.parametrize("name", GROUPS)
def test_groups_of_any_kind_are_found(name):
    points, classes = GROUPS[name](np.random.default_rng(11))
    result = usc.subspace_clustering(points, random_state=0)
    assert class_f1(classes, result) > 0.95
    assert len(result.clusters) == classes.max() + 1


def test_a_cluster_far_below_the_sample_is_found_and_its_field_is_none():
    rng = np.random.default_rng(12)
    points = one_factor(rng, (120_000, 4)) / rng.gamma(4, 0.25, (120_000, 1)) ** 0.5
    points[:30] = rng.normal([1, 0.5, 0, 1], 0.02, (30, 4))
    (cluster,) = usc.subspace_clustering(points, random_state=0).clusters
    assert set(cluster.objects) >= set(range(30))
    assert len(cluster) < 36


@pytest.mark.parametrize("field", ["normal", "uniform"])
def test_most_peaks_a_few_times_narrower_than_their_field_are_found(field):
    found = 0
    for seed in range(11, 16):
        rng = np.random.default_rng(seed)
        values = rng.normal(size=(2000, 3)) if field == "normal" else rng.uniform(-2, 2, (2000, 3))
        values[:200] = rng.normal([0.7, -0.4, 0.3], 0.2, (200, 3))
        for cluster in usc.subspace_clustering(values, random_state=0).clusters:
            assert cluster.size == pytest.approx(200, rel=0.3)
            assert np.mean(cluster.objects < 200) > 0.7
            found += 1
    assert found >= 4


def test_a_noisy_cloud_with_a_common_factor_is_not_tiled():
    rng = np.random.default_rng(12)
    errors = 10 ** rng.uniform(-1.5, 0.3, (400, 1)) * rng.uniform(0.5, 2, 12)
    data = usc.UncertainData.from_gaussian(rng.normal(one_factor(rng, (400, 12)), errors), errors)
    assert usc.subspace_clustering(data, random_state=0).clusters == ()


def test_groups_stay_whole_along_a_common_factor_of_thousands_of_columns():
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 3
    values = one_factor(rng, (300, 2000)) + rng.normal(0, 2, (3, 2000))[classes]
    labels = usc.subspace_clustering(values, random_state=0).labels
    assert len(set(labels)) == len(set(zip(labels, classes, strict=True))) == 3


@pytest.mark.parametrize("shape", [0.3, 0.5])
def test_a_density_without_bound_at_zero_is_one_population(shape):
    values = np.random.default_rng(13).gamma(shape, size=(3000, 3))
    assert usc.subspace_clustering(values, random_state=0).clusters == ()


@pytest.mark.parametrize(
    ("shape", "steps"), [((100, 20), [7]), ((300, 60), [7]), ((200, 300), [4, 4])]
)
def test_unequal_groups_that_differ_in_few_of_many_columns(shape, steps):
    values = np.random.default_rng(0).normal(size=shape)
    classes = np.arange(len(values)) % 3 == 0
    values[classes, 5 : 5 + len(steps)] += steps
    result = usc.subspace_clustering(values, random_state=0)
    assert len(result.clusters) == 2
    assert np.mean((result.labels == result.labels[0]) == classes) > 0.98
    assert all(5 in cluster.dimensions for cluster in result.clusters)


def test_rows_of_sentinels_make_no_column_redundant():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 10, (1500, 3))
    values[:150], values[-2:] = rng.normal([5, -3, 0], 0.2, (150, 3)), [[9999], [-9999]]
    (cluster,) = usc.subspace_clustering(values, random_state=0).clusters
    assert cluster.spread == pytest.approx([0.2] * 3, rel=0.2)
