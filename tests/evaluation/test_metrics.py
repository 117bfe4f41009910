import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import usc_native as usc
from reference import scores as reference
from usc_native import metrics

clusters = st.tuples(
    st.sets(st.integers(0, 25), min_size=1), st.sets(st.integers(0, 5), min_size=1)
)
clusterings = st.lists(clusters, min_size=1, max_size=9)


@given(clusterings, clusterings)
def test_scores_equal_their_definitions(hidden, found):
    recall, precision = reference.mean_best_f1(hidden, found), reference.mean_best_f1(found, hidden)
    assert metrics.recall_f1(hidden, found) == pytest.approx(recall)
    assert metrics.precision_f1(hidden, found) == pytest.approx(precision)
    harmonic = recall and 2 / (1 / recall + 1 / precision)
    assert metrics.e4sc(hidden, found) == pytest.approx(harmonic)
    assert metrics.rnia(hidden, found) == pytest.approx(reference.rnia(hidden, found))


@given(st.integers(0, 2**32), st.integers(1, 40), st.integers(1, 40), st.sampled_from([2, 8, 60]))
def test_clustering_error_finds_the_best_matching(seed, n_hidden, n_found, size):
    rng = np.random.default_rng(seed)
    hidden, found = (
        [(rng.choice(100, rng.integers(1, size + 1)), rng.choice(4, 3)) for _ in range(count)]
        for count in (n_hidden, n_found)
    )
    expected = reference.clustering_error(hidden, found)
    assert metrics.clustering_error(hidden, found) == pytest.approx(expected)


def test_a_split_is_an_error_but_covers_the_same_area():
    whole, halves = [(range(4), [0, 1])], [([0, 1], [0, 1]), ([2, 3], [0, 1])]
    assert metrics.rnia(whole, halves) == 0
    assert metrics.clustering_error(whole, halves) == 0.5


@pytest.mark.parametrize(
    ("score", "best"),
    [
        (metrics.recall_f1, 1),
        (metrics.precision_f1, 1),
        (metrics.e4sc, 1),
        (metrics.class_f1, 1),
        (metrics.rnia, 0),
        (metrics.clustering_error, 0),
    ],
)
def test_identical_and_empty_clusterings(score, best):
    hidden = usc.datasets.make_subspace_clusters(100, random_state=0)[1]
    assert score(hidden, hidden) == score([], []) == best
    assert score(hidden, []) == score([], hidden) == 1 - best


@pytest.mark.parametrize(
    "classes",
    [
        [0, 0, 3, 3, -1],
        [10**12, 10**12, 7, 7, -5],
        [0.5, 0.5, 2, 2, np.nan],
        ["a", "a", "b", "b", None],
        np.array(["a", "a", "b", "b", -1], dtype=object),
        [([0, 1], [3]), ([3, 2, 2], [4])],
    ],
)
def test_class_f1_reads_any_labels(classes):
    found = usc.fdbscan([[0], [0], [0], [5], [9]], 1, min_samples=2)
    assert metrics.class_f1(classes, found) == pytest.approx((4 / 5 + 2 / 5) / 2)


def test_as_many_clusters_as_objects():
    labels = np.arange(50_000)
    assert metrics.class_f1(labels, labels // 2) == pytest.approx(2 / 3)


def test_bad_clusterings_are_named():
    with pytest.raises(TypeError, match="found must be a subspace result"):
        metrics.recall_f1([], [0, 1, 1])
    with pytest.raises(ValueError, match=r"the objects of hidden\[0\]"):
        metrics.rnia([([-1], [0])], [])
    with pytest.raises(TypeError, match=r"the dimensions of found\[0\]"):
        metrics.rnia([], [([1], [True])])
    with pytest.raises(ValueError, match="classes has 2 objects, but found has 3"):
        metrics.class_f1([0, 1], [0, 1, 1])


def test_sparse_numbers_score_like_dense_ones():
    def clusters(step):
        hidden = [(np.array([0, 1, 2]) * step, np.array([0, 3]) * step)]
        return hidden, [(np.array([1, 2, 3]) * step, np.array([3]) * step)]

    for score in (usc.metrics.rnia, usc.metrics.e4sc, usc.metrics.class_f1):
        assert score(*clusters(700_000_000)) == score(*clusters(1))


def test_results_and_series_are_matched_by_their_labels():
    classes = pd.Series(np.arange(60) // 20, index=np.arange(60) + 100)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), classes.index, list("abc"))
    table = table.add(30 * classes, axis=0).assign(c=np.arange(60) % 20 * 50, id=classes.index * 2)
    shuffled = table.sample(frac=1, random_state=0)

    def fit(frame, columns, ids=None):
        data = usc.UncertainData.from_frame(frame, list(columns), ids=ids)
        return usc.hypercube_clustering(data, 9, min_support=10, random_state=0)

    found, by_id = fit(shuffled, "cab"), fit(shuffled.reset_index(), "cab", "id")
    assert metrics.class_f1(classes, found) == metrics.class_f1(found, classes) == 1
    assert metrics.class_f1(classes, classes[shuffled.index]) == 1
    named = classes.set_axis(table.id)
    assert metrics.class_f1(named, by_id) == metrics.class_f1(by_id, named) == 1
    assert metrics.e4sc(fit(table, "abc"), found) == 1
    assert metrics.e4sc(fit(table.reset_index(), "abc", "id"), by_id) == 1
    with pytest.raises(ValueError, match="no row labelled"):
        metrics.class_f1(classes.reset_index(drop=True), found)


def test_masked_and_null_labels_are_no_class():
    for classes in (
        np.ma.array([0, 0, 1, 7], mask=[0, 0, 0, 1]),
        pd.Series(["a", "a", "b", None], dtype="string"),
        pd.Series([2**62, 2**62, 2**62 + 1, None], dtype="Int64"),
        pd.Series(["a", "a", "b", None], dtype="category"),
    ):
        assert metrics.class_f1(classes, [0, 0, 1, -1]) == 1
