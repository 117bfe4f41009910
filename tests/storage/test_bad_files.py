"""What `load` refuses, and what `save` leaves behind."""

import io
import json
import os
import pickle
import stat
import zipfile
from collections import Counter

import numpy as np
import pytest

import usc_native as usc
from storage import cases, damage
from storage.damage import members_of, npy, packed
from usc_native._storage.container import VERSION

FOLDER = cases.FILES / f"v{VERSION}"
GOOD = FOLDER / "k_means.usc"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def refuses(tmp_path):
    def check(contents, words):
        (tmp_path / "x.usc").write_bytes(contents)
        with pytest.raises(ValueError, match=words):
            usc.load(tmp_path / "x.usc")

    return check


def test_cut_files(refuses):
    whole = GOOD.read_bytes()
    for length in (0, 3, 40, 1000, len(whole) - 1):
        refuses(whole[:length], "is cut short")


def test_foreign_files(refuses):
    arrays = io.BytesIO()
    np.savez_compressed(arrays, labels=np.zeros(10**5))
    for contents in (b"a,b\n1,2\n", pickle.dumps(usc.load(GOOD)), npy([1]), arrays.getvalue()):
        refuses(contents, "is not a saved result")


def test_a_newer_file(refuses):
    header = json.dumps({"format_version": VERSION + 1, "written_by": "9.0"})
    refuses(packed({"usc_native.json": header}), r"newer usc_native \(9.0\).*upgrade")


def test_oversized_files(refuses):
    members = members_of(GOOD)
    refuses(packed(members | {"labels.npy": bytes(10**6)}, zipfile.ZIP_DEFLATED), "is oversized")
    for shape in ((10**12,), (0, 10**12)):
        claim = io.BytesIO()
        header = {"descr": "<i8", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(claim, header)
        refuses(packed(members | {"labels.npy": claim.getvalue()}), "is oversized")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_inside_is_not_run(refuses, tmp_path):
    objects = npy(np.array([Trap(tmp_path / "ran")]), allow_pickle=True)
    refuses(packed(members_of(GOOD) | {"labels.npy": objects}), "not a plain array")
    assert not (tmp_path / "ran").exists()


def test_big_endian_arrays_mean_the_same(tmp_path):
    members = members_of(FOLDER / "subspace_clustering.usc")
    for name in (name for name in members if name.endswith(".npy")):
        array = np.load(io.BytesIO(members[name]))
        members[name] = npy(array.astype(array.dtype.newbyteorder(">")))
    (tmp_path / "x").write_bytes(packed(members))
    usc.load(tmp_path / "x").save(tmp_path / "x")
    usc.load(FOLDER / "subspace_clustering.usc").save(tmp_path / "y")
    assert (tmp_path / "x").read_bytes() == (tmp_path / "y").read_bytes()


@pytest.mark.parametrize(
    ("name", "place", "value", "words"),
    [
        ("k_means", "schema/library", "antigravity", "library"),
        ("k_means", "schema/units/0", "9**999999999 m", "not a unit"),
        ("k_means", "schema/n_columns", 10**12, "length"),
        ("k_means", "schema/id_zones", ["dateutil//a/file"], "time zone"),
        ("k_means", "distances", {"$array": "labels.npy"}, "lacks 'labels.npy'"),
        ("k_means", "metric", "given", "do not suit"),
        ("gaussian_mixture", "model/scales/0/unit", 0, "unit"),
        ("gaussian_mixture", "model/components/0/weight", {"$float": "nan"}, "weight"),
        ("gaussian_mixture", "model/family", {"tied": True}, "family"),
        ("subspace_clustering", "model/components/0/freedom", 1e15, "freedom"),
        ("subspace_clustering_overlap", "model/links/0/cluster", 99, "link"),
        ("subspace_clustering_overlap", "model/links/0/tests/0/column", 6, "column"),
        ("hypercube_clustering", "cubes/0/dimensions", [2], "dimensions"),
    ],
)
def test_a_wrong_value_is_named(name, place, value, words, refuses):
    members = members_of(FOLDER / f"{name}.usc")
    node = document = json.loads(members["result.json"])
    *route, last = (int(key) if key.isdigit() else key for key in place.split("/"))
    for key in route:
        node = node[key]
    node[last] = value
    refuses(packed(members | {"result.json": json.dumps(document)}), f"is damaged: .*{words}")


def test_damaged_files_are_refused_or_harmless(tmp_path):
    kept, rows = sorted(FOLDER.glob("*.usc")), cases.rows_in(FOLDER)
    outcomes = Counter(
        damage.try_one(seed, kept, lambda x: cases.new_rows(x.stem, rows), tmp_path / "x.usc")
        for seed in range(150)
    )
    assert outcomes["cut", "loaded"] == 0
    assert min(outcomes["with_other_json", "loaded"], outcomes["with_other_array", "loaded"]) > 2


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_changes_nothing(error, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise error

    result, path = usc.load(GOOD), tmp_path / "result.usc"
    path.write_text("old")
    monkeypatch.setattr(np.lib.format, "write_array", fail)
    with pytest.raises(type(error)):
        result.save(path)
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [("result.usc", "old")]


def test_bad_paths_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere.result\.usc|nowhere..result\.usc"):
        usc.load(GOOD).save(tmp_path / "nowhere" / "result.usc")
    with pytest.raises(OSError, match="Not a regular file"):
        usc.load(GOOD).save(tmp_path)
    with pytest.raises(FileNotFoundError):
        usc.load(tmp_path / "absent")


@posix
def test_permissions_and_links(tmp_path):
    result, path, link = usc.load(GOOD), tmp_path / "result.usc", tmp_path / "latest"
    (tmp_path / "plain").touch()
    result.save(path)
    assert path.stat().st_mode == (tmp_path / "plain").stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    usc.load(FOLDER / "fdbscan.usc").save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert isinstance(usc.load(path), usc.DensityResult)
