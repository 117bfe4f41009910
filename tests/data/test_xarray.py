from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData as Data

xr = pytest.importorskip("xarray")

HOSPITALS = list("vwxyz")
DRAWS = xr.DataArray(
    np.random.default_rng(0).uniform(size=(2, 7, 5, 3)),
    {"chain": [0, 1], "draw": range(7), "hospital": HOSPITALS, "rate": ["a", "b", "c"]},
    name="theta",
)
MEAN = DRAWS.mean(["chain", "draw"])
STACKED = DRAWS.stack(sample=("chain", "draw"))
DATASET = DRAWS.to_dataset("rate")


def assert_is_the_posterior(data):
    assert_allclose(data.mean, MEAN)
    assert data.feature_names == ("a", "b", "c")
    assert data.ids.tolist() == HOSPITALS


def test_draws_in_any_order():
    for array in (DRAWS, STACKED, DRAWS.stack(z=("draw", "chain"))):
        for dims in permutations(array.dims):
            assert_is_the_posterior(Data.from_samples(array.transpose(*dims), by="hospital"))
            if dims.index("hospital") < dims.index("rate"):
                assert_is_the_posterior(Data.from_samples(array.transpose(*dims)))
            else:
                with pytest.raises(ValueError, match="by='hospital'"):
                    Data.from_samples(array.transpose(*dims))


def test_datasets_trees_and_lists():
    mixed = DATASET.assign(b=DATASET.b.T, tau=DATASET.a.mean("hospital"))
    tree = xr.DataTree.from_dict({"posterior": DATASET})
    for source in (DATASET, mixed, DATASET.stack(sample=("chain", "draw")), tree):
        assert_is_the_posterior(Data.from_samples(source))
    for array in (DRAWS, STACKED):
        parts = [array.sel(hospital=name) for name in HOSPITALS]
        assert_is_the_posterior(Data.from_samples(parts, ids=HOSPITALS))
    shared = xr.Dataset({"theta": DRAWS, "mu": DRAWS.mean("hospital")})
    with pytest.raises(ValueError, match="by='hospital'"):
        Data.from_samples(shared)
    assert Data.from_samples(shared, by="hospital").shape == (5, 3)
    assert Data.from_samples(shared.rename(rate="coef")).shape == (5, 3)
    both = Data.from_samples(xr.Dataset({"theta": DRAWS, "mu": DATASET.a}))
    assert both.feature_names == ("theta[a]", "theta[b]", "theta[c]", "mu")
    assert Data.from_samples(DATASET.a).feature_names == ("a",)
    frame = usc.k_means(both, 2, random_state=0).to_frame()
    assert frame["hospital"].tolist() == HOSPITALS


def test_other_names_for_the_dimensions():
    few = DRAWS.rename(rate="feature").isel(hospital=[0, 1])
    assert Data.from_samples(few).shape == Data.from_samples(few.T).shape == (2, 3)
    plain = STACKED.drop_vars(["sample", "chain", "draw"])
    assert_is_the_posterior(Data.from_samples(plain))
    assert_is_the_posterior(
        Data.from_samples(plain.rename(sample="t").transpose("hospital", "t", ...))
    )
    assert_is_the_posterior(
        Data.from_replicates(plain.rename(sample="replicate", hospital="sample"))
    )
    with pytest.raises(ValueError, match="rename the one"):
        Data.from_samples(MEAN)


def test_weights_follow_their_dimensions():
    weights = DATASET.a / DATASET.a.sum(["chain", "draw"])
    for given in (weights, weights.T[::-1], weights[..., 0].T):
        expected = DRAWS.weighted(given).mean(["chain", "draw"]).sel(hospital=HOSPITALS)
        assert_allclose(Data.from_samples(DRAWS, given).mean, expected)


def test_errors_follow_their_dimensions_and_coordinates():
    square = MEAN[:3]
    for std in (square.T, square[::-1, ::-1], square[::-1, 0], square[0, ::-1]):
        data = Data.from_gaussian(square, std)
        assert_array_equal(data.std, std.broadcast_like(square).reindex_like(square))
        assert data.ids.tolist() == HOSPITALS[:3]
    assert_array_equal(Data.from_points(MEAN, MEAN[::-1, 0]).probability, MEAN[:, 0])
    bare = square.drop_vars(["hospital", "rate"])
    assert_array_equal(Data.from_gaussian(bare, bare.T).std, bare)
    with pytest.raises(ValueError, match="transpose it"):
        usc.k_means(bare, 2).predict(bare.T)


def test_a_dataset_is_a_table():
    table = MEAN.to_dataset("rate")
    assert_is_the_posterior(Data.from_frame(table, ["a", "b", "c"]))
    assert_is_the_posterior(Data.from_frame(table, ["a", "b", "c"], ids="hospital"))
    assert_is_the_posterior(Data.from_gaussian(table, table.isel(hospital=slice(None, None, -1))))
    with pytest.raises(ValueError, match="runs along 'ward'"):
        Data.from_frame(table.assign(d=("ward", range(5))), ["a", "d"])
