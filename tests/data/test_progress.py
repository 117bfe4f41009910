import subprocess
import sys

import pytest

from usc_native import _progress
from usc_native._progress import progress_callback


def shown(progress, capsys):
    with progress_callback("job", progress) as report:
        if report:
            report(1, 4)
            report(8, 8)
    return capsys.readouterr().err


def test_true_shows_a_bar_that_follows_a_growing_total(capsys):
    text = shown(True, capsys)
    assert "job:  25%" in text
    assert "job: 100%" in text


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize("long", [False, True])
def test_the_default_shows_a_bar_only_on_long_runs_that_are_watched(
    watched, long, capsys, monkeypatch
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_DEFAULT_BAR", 0 if long else 1e6)
    assert bool(shown(None, capsys)) == (watched and long)
    assert not shown(False, capsys)


def test_a_callable_gets_the_counts(capsys):
    calls = []
    assert not shown(lambda *counts: calls.append(counts), capsys)
    assert calls == [(1, 4), (8, 8)]


def test_importing_loads_no_optional_library():
    code = "import sys, usc_native; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"tqdm", "narwhals", "pandas", "matplotlib", "sklearn", "scipy"}


def test_optional_modules_are_imported_on_first_use():
    code = "import usc_native as usc; usc.plot.scatter, usc.sklearn.Proclus, usc.dask.k_means"
    subprocess.run([sys.executable, "-c", f"{code}; assert not hasattr(usc, 'plots')"], check=True)
