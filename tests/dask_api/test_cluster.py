"""Two worker processes on the loopback interface."""

import os

import dask.dataframe as dd
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import usc_native.dask as usd

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_persisted_frame_gives_what_threads_give(client, survey):
    frame = dd.from_pandas(survey, npartitions=5, sort=False)
    arguments = {"values": list("abcdef"), "errors": "{}_error", "random_state": 0}
    expected = usd.subspace_clustering(frame, **arguments)
    with client.as_current():
        persisted = client.persist(frame)
        result = usd.subspace_clustering(persisted, **arguments)
        labels = client.compute(result.predict(persisted)).result()
    assert [c.evidence for c in result.clusters] == [c.evidence for c in expected.clusters]
    assert_array_equal(labels, expected.predict(survey))


def test_losing_a_worker_in_the_middle_of_a_pass_changes_nothing(client, blobs, tmp_path):
    paths = [tmp_path / f"{i}.parquet" for i in range(10)]
    for i, path in enumerate(paths):
        blobs[i * 14_000 : (i + 1) * 14_000].to_parquet(path)
    fuse = tmp_path / "fuse"

    def read(path):
        if path.name == "5.parquet" and fuse.exists():
            fuse.unlink()
            os._exit(1)
        return pd.read_parquet(path)

    frame = dd.from_map(read, paths, meta=blobs[:0])
    arguments = {"values": ["x", "y"], "errors": "{}_error", "n_init": 1, "random_state": 0}
    expected = usd.k_median(frame, 3, **arguments)
    before = set(client.run(os.getpid).values())
    with client.as_current():
        result = usd.k_median(
            frame, 3, **arguments, progress=lambda done, _: done == 3 and fuse.touch()
        )
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert_array_equal(result.centers, expected.centers)
    assert_array_equal(result.sizes, expected.sizes)
    assert result.cost == expected.cost
