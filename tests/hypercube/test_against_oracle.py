import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import usc_native as usc
from reference import hypercube as oracle

VARIANTS = [(s, p) for s in ("expectation", "min_prob", "exact") for p in (False, True)]
SEARCHES = ("apriori", "depth_first")


def planted(seed, n, d, counts, *, weighting=None, missing=0.0):
    """Three clusters among noise, as a list of samples and a list of weights or None."""
    rng = np.random.default_rng(seed)
    means, spreads = rng.uniform(0, 100, (n, d)), rng.uniform(0.5, 12, (n, d))
    for rows in np.array_split(rng.permutation(n), 4)[:3]:
        columns = rng.choice(d, rng.integers(1, d + 1), replace=False)
        cells = np.ix_(rows, columns)
        means[cells] = rng.normal(rng.uniform(0, 100, len(columns)), 2, means[cells].shape)
        spreads[cells] /= 4
    means[rng.random((n, d)) < missing] = np.nan
    samples = [rng.normal(means[i], spreads[i], (rng.choice(counts), d)) for i in range(n)]
    for own in samples:
        own[rng.random(own.shape) < missing / 2] = np.nan
    if weighting is None:
        return samples, None
    shares = [
        rng.random(len(own)) if weighting == "samples" else np.ones(len(own)) for own in samples
    ]
    return samples, [share / share.sum() * rng.uniform(0.7, 1) for share in shares]


def assert_equals_oracle(samples, weights, width, expected, *, seed, periods=None, **options):
    data = usc.UncertainData.from_samples(samples, weights)
    data = data.with_period(periods) if periods else data
    for search in SEARCHES:
        result = usc.hypercube_clustering(
            data, width, n_samples=100, distinct=False, search=search, random_state=seed, **options
        )
        assert [(c.medoid, tuple(c.dimensions)) for c in result.clusters] == [
            e[:2] for e in expected
        ]
        for cluster, (_, subspace, degrees) in zip(result.clusters, expected, strict=True):
            assert cluster.objects.tolist() == np.flatnonzero(degrees).tolist()
            assert np.abs(cluster.degrees - degrees[cluster.objects]).max() < 1e-10
            assert cluster.support == pytest.approx(degrees.sum(), rel=1e-9)
            quality = degrees.sum() / options.get("beta", 0.25) ** len(subspace)
            assert cluster.quality == pytest.approx(quality, rel=1e-9)
    table = np.reshape([e[2] for e in expected], (len(expected), len(data))).T
    np.testing.assert_allclose(result.membership(data), table, atol=1e-10)
    assert result.predict(data).tolist() == result.labels.tolist()


CASES = {
    "1": {"n": 150, "d": 5, "counts": [1]},
    "7": {"n": 70, "d": 5, "counts": [7]},
    "10": {"n": 130, "d": 5, "counts": [10]},
    "33": {"n": 40, "d": 4, "counts": [33]},
    "70": {"n": 20, "d": 3, "counts": [70]},
    "ragged": {"n": 70, "d": 4, "counts": [1, 2, 8, 13]},
    "weighted": {"n": 70, "d": 4, "counts": [3, 9, 12], "weighting": "samples"},
    "absent": {"n": 70, "d": 4, "counts": [1], "weighting": "objects"},
    "missing": {"n": 70, "d": 4, "counts": [8], "missing": 0.1},
    "chunks": {"n": 1200, "d": 3, "counts": [10]},
}


@functools.cache
def solved(case, support, partition):
    samples, weights = planted(1, **CASES[case])
    options = {"support": support, "partition": partition, "min_support": len(samples) // 9 + 1}
    return samples, weights, options, oracle.clustering(samples, weights, 6, seed=5, **options)


@pytest.mark.parametrize(("support", "partition"), VARIANTS)
@pytest.mark.parametrize("case", CASES)
def test_every_variant_equals_the_oracle(backend, case, support, partition):
    samples, weights, options, expected = solved(case, support, partition)
    assert len(expected) >= 2
    assert_equals_oracle(samples, weights, 6, expected, seed=5, **options)


@pytest.mark.parametrize(
    ("case", "support", "width"),
    [
        ("1", "expectation", 6),
        ("1", "exact", 35),
        ("7", "min_prob", 6),
        ("weighted", "exact", 25),
        ("missing", "exact", 6),
    ],
)
def test_columns_that_wrap_equal_the_oracle(backend, case, support, width):
    samples, weights = planted(1, **CASES[case] | {"n": 50, "d": 3})
    options = {"support": support, "partition": False, "min_support": 4, "periods": [60, None, 17]}
    expected = oracle.clustering(samples, weights, width, seed=5, **options)
    assert expected
    assert_equals_oracle(samples, weights, width, expected, seed=5, **options)


@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 40),
    d=st.integers(1, 6),
    counts=st.lists(st.integers(1, 12), min_size=1, max_size=3),
    weighting=st.sampled_from([None, "objects", "samples"]),
    missing=st.sampled_from([0, 0.2]),
    variant=st.sampled_from(VARIANTS),
    beta=st.sampled_from([0.1, 0.25, 0.5, 1]),
    eps_prob=st.sampled_from([0, 0.1, 0.6, 1]),
    share=st.floats(0, 0.5),
)
def test_random_problems_equal_the_oracle(
    seed, n, d, counts, weighting, missing, variant, beta, eps_prob, share
):
    samples, weights = planted(seed, n, d, counts, weighting=weighting, missing=missing)
    width = np.random.default_rng(seed).uniform(2, 30, d)
    options = {"support": variant[0], "partition": variant[1], "beta": beta, "eps_prob": eps_prob}
    options |= {"min_support": int(share * n) + 1, "seed": seed}
    expected = oracle.clustering(samples, weights, width, **options)
    assert_equals_oracle(samples, weights, width, expected, **options)


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize(
    ("offset", "unit"), [(0, 1), (1.7e9, 1), (0, 0.1), (0, 1e-300), (0, 1e300)]
)
def test_values_on_the_boundary_and_ties(backend, count, offset, unit):
    samples = list(offset + unit * np.random.default_rng(2).integers(-5, 6, (60, count, 4)))
    options = {"support": "exact", "partition": False, "min_support": 6, "seed": 3}
    expected = oracle.clustering(samples, None, 3 * unit, **options)
    assert expected
    assert_equals_oracle(samples, None, 3 * unit, expected, **options)


@pytest.mark.parametrize(("support", "partition"), VARIANTS)
@pytest.mark.parametrize("count", [1, 4])
def test_columns_that_cost_no_support_equal_the_oracle(count, support, partition):
    # As in the border of an image, most columns are blank in most rows, and two always are.
    rng = np.random.default_rng(4)
    inked = rng.random((40, 1, 8)) < rng.permutation([0, 0, 0.03, 0.05, 0.1, 0.3, 0.5, 0.5])
    samples = list(rng.normal(inked * rng.integers(2, 9, inked.shape), 0.4, (40, count, 8)))
    options = {"support": support, "partition": partition, "min_support": 4, "seed": 1}
    expected = oracle.clustering(samples, None, 3, **options)
    assert len(expected) >= 2
    assert_equals_oracle(samples, None, 3, expected, **options)
