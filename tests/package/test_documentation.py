"""The examples in docstrings and in the manual give what they show."""

import doctest
import importlib
import importlib.util
import itertools
import pkgutil
import re
import tomllib
from pathlib import Path

import numpy as np
import peers
import pytest

import cyresample
from cyresample._conventions import _runtimes
from cyresample._model import _kernel

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def can_run(source):
    """Whether the optional libraries that some code imports are installed."""
    imported = re.findall(r"(?:import|from) (torch|dask|xarray)\b", source)
    return all(map(peers.wanted, imported))


def docstrings():
    scope = {"np": np} | {name: getattr(cyresample, name) for name in cyresample.__all__}
    for found in pkgutil.walk_packages(cyresample.__path__, "cyresample."):
        source = importlib.util.find_spec(found.name).loader.get_source(found.name) or ""
        if ">>>" in source and can_run(source):
            module = importlib.import_module(found.name)
            yield from doctest.DocTestFinder().find(module, extraglobs=scope)


def pages():
    for page in PAGES:
        blocks = itertools.takewhile(can_run, code(page, "pycon"))
        yield doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, page.name, 0)


@pytest.mark.parametrize(
    "text", [t for t in (*docstrings(), *pages()) if t.examples], ids=lambda text: text.name
)
def test_examples(text):
    assert doctest.DocTestRunner().run(text).failed == 0


def test_the_examples_of_extending_work_where_they_are_to_go(backend):
    scope = vars(_kernel) | vars(_runtimes)
    exec("".join(code(ROOT / "docs/extending.md", "python")), scope)
    options = {"size": 2, "backend": backend}
    assert cyresample.resample([0, 4, 8, 12], like=scope["SYSTEM"], **options).tolist() == [2, 10]
    smoothed = cyresample.resample([0, 100], kernel=scope["KERNELS"]["gaussian"], **options)
    assert smoothed.tolist() == [12, 88]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_version_is_the_same_everywhere():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] == cyresample.__version__
    assert f"## {cyresample.__version__}" in (ROOT / "CHANGELOG.md").read_text()
