"""Runs the examples of the README, the manual and the docstrings."""

import doctest
import pkgutil
import re
import runpy
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import usc_native

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
MODULES = [each.name for each in pkgutil.walk_packages(usc_native.__path__, "usc_native.")]
DOCSTRINGS = [
    docstring
    for name in ["usc_native", *MODULES]
    for docstring in doctest.DocTestFinder().find(import_module(name))
    if docstring.examples
]


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda x: x.name
)
def test_page(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "example"}
    for block in BLOCK.finditer(text):
        # Blank lines make a traceback point at the page's own line.
        source = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(source, page, "exec"), namespace)


@pytest.mark.parametrize("docstring", DOCSTRINGS, ids=lambda x: x.name)
def test_docstring(docstring):
    assert doctest.DocTestRunner().run(docstring).failed == 0


def test_the_api_page_has_every_public_name():
    listed = re.findall(r"^\.\. auto\w+:: (\w+)", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert set(usc_native.__all__) - set(listed) == {"__version__", "datasets", "metrics"}


def test_the_readmes_links_lead_somewhere():
    # Sphinx checks the links of the other pages.
    targets = re.findall(r"\]\(([^)#:]+)[)#]", (ROOT / "README.md").read_text("utf-8"))
    assert targets
    assert [target for target in targets if not (ROOT / target).exists()] == []


def test_the_readmes_first_command_separates_the_diagnoses(capsys):
    runpy.run_path(ROOT / "docs/examples/biopsies.py")
    shares = [int(share) for share in re.findall(r"(\d+)% malignant", capsys.readouterr().out)]
    assert min(shares) < 20
    assert max(shares) > 90
