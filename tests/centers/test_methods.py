import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.cluster import KMeans

import usc_native as usc
from reference import centers as reference
from usc_native import _core

Data = usc.UncertainData
EXACTLY_K = (usc.k_means, usc.k_median, usc.k_center)
METHODS = (*EXACTLY_K, usc.k_center_bicriteria, usc.k_center_constant_factor)


def blobs(n, d=2, k=4, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=n)
    return 30 * np.eye(k, max(k, d))[labels, :d] - 30 * (labels == d)[:, None] + rng.normal(
        size=(n, d)
    ), labels


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def test_assigned_k_means_is_k_means_on_the_means():
    points, _ = blobs(200)
    std = np.random.default_rng(1).random(points.shape)
    plain, uncertain = (
        usc.k_means(x, 4, random_state=0) for x in (points, Data.from_gaussian(points, std))
    )
    assert np.array_equal(uncertain.centers, plain.centers)
    assert uncertain.cost == pytest.approx(plain.cost + (std**2).sum())
    assert not uncertain.sampled


@pytest.mark.parametrize("method", EXACTLY_K)
def test_assignment_matters_for_objects_in_two_places(method):
    commuters = Data.from_samples([[[0.0], [10.0]]] * 3)
    assert method(commuters, 2, assigned=False).cost == 0
    assert method(commuters, 2).cost >= 5


@pytest.mark.parametrize("metric", reference.METRICS)
@pytest.mark.parametrize("objective", ["median", "center"])
def test_one_free_center_matches_a_general_optimiser(metric, objective):
    rng = np.random.default_rng(3)
    instance = reference.Instance(
        list(rng.normal(size=(4, 3, 2)) * 10), list(rng.random((4, 3)) / 3), metric
    )
    result = getattr(usc, f"k_{objective}")(instance.data, 1, metric=metric, random_state=0)
    other = minimize(
        lambda c: instance.cost([c], objective),
        result.centers[0] + 1,
        method="Nelder-Mead",
        tol=1e-10,
    )
    assert result.cost <= other.fun * (1 + 1e-6)


@pytest.mark.parametrize("method", [usc.k_median, usc.k_center])
def test_date_line(method):
    points = [[1, 179], [-1, 179], [1, -179], [-1, -179]]
    latitude, longitude = method(points, 1, metric="haversine").centers[0]
    assert (latitude, abs(longitude)) == pytest.approx((0, 180), abs=1e-4)


@pytest.mark.parametrize("p", [1, 0.3, 1e-4])
def test_k_center_beats_the_usual_heuristics(p):
    points = np.random.default_rng(0).normal(size=(150, 2))
    data = Data.from_points(points, p)
    others = (
        reference.farthest_first(points, 5),
        KMeans(5, n_init=3, random_state=0).fit(points).cluster_centers_,
    )
    assert usc.k_center(data, 5, random_state=0).cost < min(
        usc.expected_cost(data, c, "center") for c in others
    )


@pytest.mark.parametrize("method", EXACTLY_K)
@pytest.mark.parametrize("candidates", [None, "locations"])
@pytest.mark.parametrize("n", [3000, 40_000])
def test_large_inputs_keep_a_small_remote_cluster(method, candidates, n):
    points, labels = blobs(n)
    points[:2], labels[:2] = 1e5, 4
    result = method(points, 5, candidates=candidates, n_init=1, random_state=0)
    assert same_partition(result.labels, labels)
    assert result.cost == pytest.approx(usc.expected_cost(points, result.centers, result.objective))


@pytest.mark.parametrize("method", [usc.k_median, usc.k_center])
def test_bounds_on_large_inputs(method):
    points, _ = blobs(40_000)
    sites = np.r_[blobs(4000, seed=1)[0][:6], [[0, 0]]]
    result = method(points, 2, candidates=sites, n_init=1, certify=True, random_state=0)
    pairs = [sites[[a, b]] for a in range(7) for b in range(a)]
    optimum = min(usc.expected_cost(points, pair, result.objective) for pair in pairs)
    assert 0.9 * optimum <= result.lower_bound <= optimum


@pytest.mark.parametrize("method", [usc.k_median, usc.k_center])
def test_continuous_pdfs_are_sampled_and_say_so(method):
    points, labels = blobs(40)
    data = Data.from_intervals(points - 1, points + 1)
    result = method(
        data, 4, assigned=False, candidates="locations", n_init=1, certify=True, random_state=0
    )
    assert same_partition(result.labels, labels)
    assert result.sampled
    assert "(sampled)" in repr(result)
    again = usc.expected_cost(data, result.centers, result.objective, random_state=1)
    assert result.cost == pytest.approx(again, abs=6 * result.standard_error)
    assert 0.8 * again < result.lower_bound < again


@pytest.mark.parametrize("method", EXACTLY_K)
def test_missing_values_and_predict(method):
    points, labels = blobs(80, d=5)
    points[::7, 4] = np.nan
    result = method(points, 4, n_init=1, random_state=0)
    assert same_partition(result.labels, labels)
    assert np.array_equal(result.predict(points), result.labels)
    assert result.predict(points[7:8]) == result.labels[7]
    points[:, 4] = np.nan
    with pytest.raises(ValueError, match="no value in column 4"):
        method(points, 4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-300, 0), (1e300, 0), (0.1, 1.7e9)])
def test_units_do_not_matter(method, scale, offset):
    points, labels = blobs(24)
    result = method(points * scale + offset, 4, n_threads=1, random_state=0)
    assert np.isfinite(result.centers).all()
    assert len(set(zip(result.labels, labels, strict=True))) == len(set(result.labels))
    if method is not usc.k_means:
        assert result.cost / scale == pytest.approx(
            method(points, 4, random_state=0).cost, rel=0.02
        )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "data", [[[1.0, 2.0]], np.ones((30, 2)), Data.from_points(np.eye(9), 0), np.eye(3).repeat(5, 0)]
)
def test_nothing_to_choose(method, data):
    result = method(data, 4, random_state=0)
    assert result.cost == 0
    assert np.isfinite(result.centers).all()


@pytest.mark.parametrize("method", [usc.k_median, usc.k_center])
@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_one_result_on_any_threads_and_back_end(method, metric):
    data = Data.from_samples(np.random.default_rng(0).normal(size=(700, 3, 2)))
    before, results = _core.active_backend(), []
    for threads, backend in enumerate(_core.available_backends(), 1):
        _core.use_backend(backend)
        results.append(method(data, 4, metric=metric, n_init=1, random_state=1, n_threads=threads))
    _core.use_backend(before)
    assert len({(r.cost, r.centers.tobytes(), r.labels.tobytes()) for r in results}) == 1


def test_result():
    frame = pd.DataFrame({"size": [0.0, 1.0, 9.0], "<y>": 0.0}, index=list("abc"))
    result = pickle.loads(
        pickle.dumps(usc.k_median(frame, 2, candidates="locations", certify=True))
    )
    assert list(result.to_frame().index) == list("abc")
    assert list(result.centers_frame()) == [
        "center",
        "size_",
        "load",
        "candidate",
        "site",
        "size",
        "<y>",
    ]
    assert sorted(result.sizes) == [1, 2]
    assert "the best possible" in result.summary()
    assert "&lt;y&gt;" in result._repr_html_()
    with pytest.raises(ValueError, match="read-only"):
        result.centers[0, 0] = 1
    with pytest.raises(ValueError, match="columns"):
        result.predict(frame[["<y>", "size"]])


def test_a_callback_can_stop_a_run():
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        usc.k_center(blobs(3000)[0], 10, n_init=10**6, progress=stop)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 2.0}, TypeError, "k must be an integer"),
        ({"n_init": "many"}, ValueError, "n_init"),
        ({"epsilon": -1}, ValueError, "epsilon"),
        ({"metric": "cosine"}, ValueError, "metric must be one of"),
        ({"metric": "haversine"}, ValueError, "two columns"),
        ({"candidates": "points"}, ValueError, "candidates must be one of 'locations'"),
        ({"candidates": np.eye(2)}, ValueError, "candidates has 2 columns"),
        (
            {"data": Data.from_distances(np.eye(3)), "candidates": np.eye(3)},
            ValueError,
            "columns are the candidates",
        ),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        usc.k_median(**{"data": np.eye(3), "k": 2} | arguments)


def test_k_center_labels_gaussians_by_their_fourth_power_of_distance():
    rng = np.random.default_rng(0)
    result = usc.k_center(rng.normal(size=(20, 2)), 4, random_state=0)
    mean, std = rng.normal(size=(200, 2)), 2 * rng.random((200, 2))
    # Three nodes a column integrate a polynomial of this degree exactly.
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)
    powers = sum(
        weights[a]
        * weights[b]
        * reference.distances(mean + std * nodes[[a, b]], result.centers) ** 4
        for a, b in np.ndindex(3, 3)
    )
    assert np.array_equal(result.predict(Data.from_gaussian(mean, std)), powers.argmin(axis=1))


@pytest.mark.parametrize("seed", range(2))
def test_k_center_is_no_worse_than_k_means_where_errors_swamp_the_clusters(seed):
    data = usc.UncertainData.from_gaussian(np.random.default_rng(seed).normal(size=(500, 2)), 5.0)
    means = usc.k_means(data, 5, random_state=seed)
    rival = usc.expected_cost(data, means.centers, "center", labels=means.labels, random_state=seed)
    assert usc.k_center(data, 5, random_state=seed).cost <= rival * (1 + 1e-6)


@pytest.mark.parametrize(("metric", "order"), [("euclidean", 2), ("manhattan", 1)])
def test_labels_settled_by_the_means_have_the_least_expected_distance(metric, order):
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(3000, 1, 3)) + rng.standard_t(2, (3000, 6, 3)) * 0.2
    data = usc.UncertainData.from_samples(samples)
    result = usc.k_median(data[:100], 4, metric=metric, n_init=1, random_state=0)
    distances = np.linalg.norm(samples[:, :, None] - result.centers, order, axis=3)
    assert np.array_equal(result.predict(data), distances.mean(axis=1).argmin(axis=1))


@pytest.mark.parametrize("method", [usc.k_means, usc.k_center])
def test_progress_plans_the_starts_at_once(method):
    points = np.random.default_rng(0).normal(size=(200, 4))
    totals = []
    method(points, 8, n_init=6, random_state=0, progress=lambda _, total: totals.append(total))
    assert totals == sorted(totals)
    assert totals[-1] >= 5


@pytest.mark.parametrize("columns", [["Lon", "Lat"], ["LNG", "y"], ["x", "latitude"]])
def test_longitude_before_latitude_is_refused(columns):
    frame = pd.DataFrame([[2.3, 48.9], [13.4, 52.5]], columns=columns)
    with pytest.raises(ValueError, match=rf"in the order \['{columns[1]}', '{columns[0]}'\]"):
        usc.k_median(frame, 1, metric="haversine")
    with pytest.raises(ValueError, match="candidates has the columns"):
        usc.k_median(frame.to_numpy(), 1, metric="haversine", candidates=frame)
    assert 800 < usc.k_median(frame[columns[::-1]], 1, metric="haversine").cost < 900
