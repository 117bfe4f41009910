import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import usc_native as usc
from reference import hypercube as oracle
from usc_native import _core
from usc_native.datasets import make_subspace_clusters


def described(result):
    return [
        (c.medoid, c.dimensions.tolist(), c.objects.tolist(), c.degrees.tolist(), c.support)
        for c in result.clusters
    ]


def correlated(n, d, seed=0):
    """Columns that share one factor, so that very many subspaces are nearly as good as the best."""
    rng = np.random.default_rng(seed)
    return usc.UncertainData.from_gaussian(
        rng.normal(size=(n, 1)) + rng.normal(0, 0.5, (n, d)), 0.1
    )


@pytest.mark.parametrize("pdf", ["gaussian", "exponential", "uniform"])
def test_finds_the_papers_clusters(pdf):
    data, hidden = make_subspace_clusters(pdf=pdf, random_state=1)
    assert usc.metrics.recall_f1(hidden, usc.hypercube_clustering(data, 6, random_state=0)) >= 0.97


def test_distinct_drops_the_repeats_and_nothing_else():
    data, _ = make_subspace_clusters(random_state=0, spread=2)
    published, distinct = (
        usc.hypercube_clustering(data, 6, distinct=flag, random_state=0) for flag in (False, True)
    )

    def repeat(a, b):
        x, y = (set(itertools.product(c.objects, c.dimensions)) for c in (a, b))
        return 2 * len(x & y) / (len(x) + len(y)) >= (2 / 3 if a.columns == b.columns else 0.8)

    kept = []
    for cluster in published.clusters:
        if not any(repeat(cluster, earlier) for earlier in kept):
            kept.append(cluster)
    assert len(kept) < len(published.clusters)
    assert [c.medoid for c in distinct.clusters] == [c.medoid for c in kept]


@pytest.mark.filterwarnings("ignore:a search stopped")
@pytest.mark.parametrize(
    ("data", "options"),
    [
        (make_subspace_clusters(5000, 8, 4, random_state=0)[0], {"width": 6}),
        (make_subspace_clusters(600, random_state=0)[0], {"width": 9, "partition": True}),
        (correlated(300, 24), {"width": 1, "max_subspaces": 300}),
    ],
    ids=["large", "partition", "work limit"],
)
def test_a_seed_gives_one_result_on_any_threads_and_backend(backend, data, options):
    results = [
        usc.hypercube_clustering(data, random_state=4, n_threads=t, **options) for t in (1, 2, 3)
    ]
    _core.use_backend(_core.available_backends()[-1])
    expected = usc.hypercube_clustering(data, random_state=4, n_threads=1, **options)
    assert expected.exhaustive == ("max_subspaces" not in options)
    for result in results:
        assert described(result) == described(expected)


@pytest.mark.parametrize("kind", ["equal", "precise", "absent", "weighted"])
def test_the_searches_agree_where_they_go_deep(backend, kind):
    samples = correlated(300, 12).sample(1 if kind == "precise" else 9, random_state=0)
    rng = np.random.default_rng(0)
    weights = {
        "absent": np.repeat(rng.uniform(0.9, 1, (300, 1)), 9, axis=1) / 9,
        "weighted": rng.dirichlet(np.ones(9), 300),
    }.get(kind)
    data = usc.UncertainData.from_samples(samples, weights)
    apriori, depth_first = (
        usc.hypercube_clustering(data, 0.9, search=search, random_state=0, partition=True)
        for search in ("apriori", "depth_first")
    )
    assert max(len(c.dimensions) for c in apriori.clusters) >= 8
    assert described(apriori) == described(depth_first)


def test_clusters_of_many_dimensions():
    data, hidden = make_subspace_clusters(
        300, 200, 3, cluster_dimensions=70, overlap=0, random_state=0
    )
    result = usc.hypercube_clustering(data, 8, min_support=0.2, random_state=0)
    assert result.exhaustive
    assert usc.metrics.recall_f1(hidden, result) > 0.99


def test_a_quality_beyond_floats_is_still_compared():
    points = np.zeros((10, 600))
    points[:4, 0] = 9
    (first, second) = usc.hypercube_clustering(points, 1, min_support=2, random_state=0).clusters
    assert (len(first), len(second), len(first.dimensions)) == (6, 4, 600)
    assert first.quality == math.inf
    assert first.log_quality == pytest.approx(math.log(6) + 600 * math.log(4))


@pytest.mark.parametrize("search", ["apriori", "depth_first"])
def test_the_work_limit_is_reported_and_leaves_true_clusters(search):
    data = correlated(200, 40)
    with pytest.warns(RuntimeWarning, match="max_subspaces=100"):
        result = usc.hypercube_clustering(data, 1, max_subspaces=100, search=search, random_state=0)
    assert not result.exhaustive
    assert len(result.clusters[0].dimensions) > 10
    assert result.membership(data).sum(axis=0) == pytest.approx(
        [c.support for c in result.clusters]
    )


def test_drawn_samples_give_the_chance_of_being_near():
    places = np.linspace(-2, 2, 200)[:, None]
    result = usc.hypercube_clustering(
        [[0.0]], 1, min_support=1, eps_prob=0, n_samples=400, random_state=0
    )
    degrees = result.membership(usc.UncertainData.from_gaussian(places, 1.0))
    z = (degrees - (norm.cdf(1 - places) - norm.cdf(-1 - places))).ravel() / 0.023
    assert abs(z.mean()) < 0.35
    assert 0.7 < z.std() < 1.3


@pytest.mark.parametrize("count", [1, 4, 10])
def test_membership_of_new_objects(count):
    samples = correlated(1400, 4).sample(10, random_state=0)
    old, new = samples[:200], samples[200:, :count]
    result = usc.hypercube_clustering(usc.UncertainData.from_samples(old), 0.5, random_state=0)
    masses = np.full(new.shape[:2], 1 / count)
    expected = np.column_stack(
        [
            oracle.degrees_in(
                oracle.near_pairs(new, old[c.medoid], 0.5),
                masses,
                np.full(10, 0.1),
                c.dimensions,
                0.1,
                False,
            )
            for c in result.clusters
        ]
    ).round(12)
    data = usc.UncertainData.from_samples(new)
    np.testing.assert_allclose(result.membership(data), expected, atol=1e-10)
    assert (
        result.predict(data).tolist()
        == np.where(expected.any(axis=1), expected.argmax(axis=1), -1).tolist()
    )


def test_results_are_frozen_and_picklable():
    data = correlated(100, 3)
    result = pickle.loads(pickle.dumps(usc.hypercube_clustering(data, 0.5, random_state=0)))
    assert result.predict(data).tolist() == result.labels.tolist()
    assert "medoid" in result.summary()
    with pytest.raises(ValueError, match="read-only"):
        result.clusters[0].degrees[0] = 0


@pytest.mark.parametrize(
    ("data", "width", "expected"),
    [
        ([[1.0, 2.0]], 1, [([0], [0, 1])]),
        (np.full((30, 2), np.nan), 1, []),
        (np.tile([np.nan, 5.0], (30, 1)), 1, [(list(range(30)), [1])]),
        (np.tile([[-1.7e308], [1.7e308]], (2, 1)), 1.79e308, [([0, 2], [0]), ([1, 3], [0])]),
        (np.zeros((3, 1)), 5e-324, [([0, 1, 2], [0])]),
        (usc.UncertainData.from_points(np.zeros((30, 1)), 0.0), 1, []),
    ],
    ids=["one row", "all missing", "missing column", "huge", "tiny", "never present"],
)
def test_degenerate_data(data, width, expected):
    result = usc.hypercube_clustering(data, width, random_state=0)
    assert [(c.objects.tolist(), c.dimensions.tolist()) for c in result.clusters] == expected
    assert result.membership(data).shape == (len(data), len(expected))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"width": 0}, ValueError, "width must be above 0"),
        ({"width": "6"}, TypeError, "width must be a number"),
        ({"width": [1, 2]}, ValueError, "one for each of 3 columns"),
        ({"width": [1, np.nan, 2]}, ValueError, "width .* at column 1"),
        ({"support": "mean"}, ValueError, "support must be one of"),
        ({"search": "bfs"}, ValueError, "search must be one of"),
        ({"beta": 0}, ValueError, "beta"),
        ({"min_support": 2.0}, ValueError, "min_support, as a share"),
        ({"min_support": 6}, ValueError, "min_support must be at most 5"),
        ({"min_prob": 0}, ValueError, "min_prob"),
        ({"eps_prob": 1.5}, ValueError, "eps_prob"),
        ({"n_samples": 5000}, ValueError, "n_samples must be at most 2,048"),
        ({"partition": 1}, TypeError, "partition"),
        ({"max_subspaces": 0}, ValueError, "max_subspaces"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        usc.hypercube_clustering(np.zeros((5, 3)), **{"width": 1, **options})


def test_too_many_sample_pairs_are_refused():
    with pytest.raises(ValueError, match="lower n_samples"):
        usc.hypercube_clustering(correlated(10_000, 10), 1, n_samples=2000)


def test_an_interrupt_ends_a_long_search():
    def interrupt(done, total):
        assert done < total
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        usc.hypercube_clustering(correlated(2000, 200), 1, max_subspaces=2**60, progress=interrupt)


@pytest.mark.parametrize("kind", [dict, pd.Series])
@pytest.mark.parametrize(("a", "b"), [("a", "b"), (1, 0)])
def test_named_widths_are_matched_by_name(kind, a, b):
    frame = pd.DataFrame({a: [0, 1, 2, 40, 80], b: [10, 50, 90, 500, 900]})

    def run(width):
        return usc.hypercube_clustering(frame, width, min_support=3, random_state=0)

    assert described(run(kind({b: 90, a: 2}))) == described(run([2, 90])) != described(run([90, 2]))
    with pytest.raises(ValueError, match=f"width has no value for '{b}'"):
        run(kind({a: 2}))
    with pytest.raises(ValueError, match="width names the column 'c'"):
        run(kind({a: 2, b: 90, "c": 1}))
    with pytest.raises(ValueError, match="more than once"):
        run(pd.Series([1, 2, 3], [a, b, a]))
    assert "Raise width" in repr(run(0.1))
