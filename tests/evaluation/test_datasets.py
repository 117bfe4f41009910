import numpy as np
import pytest
from scipy import stats

from usc_native.datasets import make_subspace_clusters, make_uneven_errors


def memberships(data, hidden):
    return np.bincount(np.concatenate([c.objects for c in hidden]), minlength=len(data))


def test_defaults_are_the_papers():
    data, hidden = make_subspace_clusters(random_state=0)
    assert data.shape == (1000, 16)
    assert [len(cluster) for cluster in hidden] == [105] * 10
    assert np.mean([len(cluster.dimensions) for cluster in hidden]) == 4
    assert np.bincount(memberships(data, hidden)).tolist() == [100, 750, 150]


@pytest.mark.parametrize("dimensions", [1, 4, 8, 12, 15])
@pytest.mark.parametrize("k", [2, 3, 10])
def test_shared_objects_fit_both_clusters(dimensions, k):
    data, hidden = make_subspace_clusters(
        n_clusters=k, cluster_dimensions=dimensions, overlap=0.5, random_state=k
    )
    assert np.count_nonzero(memberships(data, hidden) == 2) == 500
    for cluster in hidden:
        cells = np.ix_(cluster.objects, cluster.dimensions)
        assert data.mean[cells].std(axis=0).max() < 1.4
        assert data.std[cells].max() < 2.5


@pytest.mark.parametrize(
    ("pdf", "skew", "kurtosis"), [("gaussian", 0, 0), ("exponential", 2, 6), ("uniform", 0, -1.2)]
)
def test_pdf_families(pdf, skew, kurtosis):
    data, _ = make_subspace_clusters(
        1, 1, 1, pdf=pdf, n_samples=200_000, std=2, noise=0, random_state=0
    )
    draws = data.sample(200_000, random_state=0).ravel()
    moments = draws.std(), stats.skew(draws), stats.kurtosis(draws)
    assert moments == pytest.approx((2, skew, kurtosis), rel=0.15, abs=0.05)


def test_decoys_have_close_means_and_wide_pdfs():
    data, hidden = make_subspace_clusters(n_clusters=0, n_decoys=1, noise=0, random_state=0)
    tight = data.mean.std(axis=0) < 1.2
    assert hidden == ()
    assert tight.sum() == 4
    assert data.std[:, tight].mean() > 25


def test_uneven_errors_are_the_true_ones():
    data, hidden = make_uneven_errors(20_000, wide=0.4, missing=0.1, random_state=0)
    assert np.isnan(data.mean).mean() == pytest.approx(0.1, abs=0.01)
    assert np.mean(data.std >= 10) == pytest.approx(0.36, abs=0.01)
    assert np.bincount(memberships(data, hidden)).tolist() == [2000, 18_000]
    for cluster in hidden:
        cells = np.ix_(cluster.objects, cluster.dimensions)
        deviation = data.mean[cells] - np.nanmedian(data.mean[cells], axis=0)
        assert np.nanstd(deviation / np.hypot(1.5, data.std[cells])) == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("make", [make_subspace_clusters, make_uneven_errors])
def test_seeds_and_refusals(make):
    first, again, other = (make(50, random_state=seed)[0].mean for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    with pytest.raises(ValueError, match="too few"):
        make(5)
    with pytest.raises(ValueError, match="cluster_dimensions"):
        make(cluster_dimensions=99)
    with pytest.raises(ValueError, match="n_objects"):
        make(10**9)
