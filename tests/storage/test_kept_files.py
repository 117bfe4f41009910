"""The files of every format version still open, and nothing that a result holds goes unsaved."""

import dataclasses
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import usc_native as usc
from storage import cases
from usc_native._result import Result
from usc_native._storage import container, dask_results, forms, results

KEPT = sorted(cases.FILES.glob("*/*.usc"))
CURRENT = sorted((cases.FILES / f"v{container.VERSION}").glob("*.usc"))


@pytest.mark.parametrize("path", KEPT, ids=lambda x: f"{x.parent.name}-{x.stem}")
def test_a_kept_file_gives_its_answers(path):
    cases.compare(path)


def test_files_open_in_a_new_process_without_pandas():
    program = (
        "import sys, cases\n"
        "sys.modules['pandas'] = None\n"
        "for path in sys.argv[1:]: cases.compare(cases.Path(path))"
    )
    paths = [str(path) for path in CURRENT if not path.stem.startswith("dask")]
    setup = f"import sys; sys.path[:0] = {[str(Path(cases.__file__).parent), *sys.path]!r}\n"
    subprocess.run([sys.executable, "-c", setup + program, *paths], check=True, timeout=300)


def subclasses(kind):
    return {each for child in kind.__subclasses__() for each in {child, *subclasses(child)}}


def test_every_kind_of_result_has_a_file():
    own = {kind for kind in subclasses(Result) if kind.__module__.startswith("usc_native")}
    assert {type(usc.load(path)) for path in CURRENT} == own - {usc.SubspaceResult}


def records_in(form):
    if isinstance(form, forms.Record):
        yield form
    parts = form.values() if isinstance(form, dict) else getattr(form, "__dict__", {}).values()
    for part in parts:
        if isinstance(part, dict) or hasattr(part, "dump"):
            yield from records_in(part)


def test_every_field_is_saved():
    # The compiler checks the same of the core's models; see cpp/usc/support/fields.hpp.
    records = [*records_in(results.RESULTS), *records_in(dask_results.DASK_RESULTS)]
    assert {"Schema", "Pairing", "DaskCluster"} < {record.kind.__name__ for record in records}
    for record in records:
        if record.kind is not tuple:
            listed = [*record.stored_attributes(), *record.unstored]
            assert sorted(listed) == sorted(record.all_attributes()), record.kind


def assert_same(loaded, fitted, place):
    if isinstance(fitted, pd.Index):
        pd.testing.assert_index_equal(loaded, fitted)
    elif isinstance(fitted, np.ndarray):
        np.testing.assert_array_equal(loaded, fitted, strict=True, err_msg=place)
    elif dataclasses.is_dataclass(fitted):
        assert type(loaded) is type(fitted)
        loaded = loaded.with_row_labels() if hasattr(loaded, "with_row_labels") else loaded
        for name in {field.name for field in dataclasses.fields(fitted)} - {"loaded"}:
            assert_same(getattr(loaded, name), getattr(fitted, name), f"{place}.{name}")
    elif hasattr(fitted, "state"):
        assert_same(loaded.state(), fitted.state(), place)
    elif isinstance(fitted, dict):
        assert_same(list(loaded.items()), list(fitted.items()), place)
    elif isinstance(fitted, tuple | list):
        assert type(loaded) is type(fitted), place
        for pair in zip(loaded, fitted, strict=True):
            assert_same(*pair, place)
    else:
        assert loaded == fitted, place


def test_a_loaded_result_is_the_fitted_one(tmp_path):
    path, again = tmp_path / "result", tmp_path / "again"
    rows = cases.rows_in(CURRENT[0].parent)
    for name, fitted in cases.fit_all().items():
        fitted.save(path)
        loaded, new = usc.load(path), cases.new_rows(name, rows)
        assert_same(loaded, fitted, name)
        for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
            np.testing.assert_equal(cases.answers(copy, new), cases.answers(fitted, new))
        if hasattr(fitted, "labels"):
            pd.testing.assert_frame_equal(loaded.to_frame(), fitted.to_frame())
        if hasattr(fitted, "sample"):
            np.testing.assert_array_equal(loaded.sample(5, 0), fitted.sample(5, 0))
        loaded.save(again)
        assert again.read_bytes() == path.read_bytes(), name
