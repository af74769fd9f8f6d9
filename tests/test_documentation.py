"""The examples in docstrings and in the manual give what they show."""

import doctest
import importlib
import pkgutil
import re
import tomllib
from pathlib import Path

import numpy as np
import peers
import pytest

import cyresample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def docstrings():
    scope = {"np": np} | {name: getattr(cyresample, name) for name in cyresample.__all__}
    for found in pkgutil.walk_packages(cyresample.__path__, "cyresample."):
        if found.name != "cyresample.compat.torch" or peers.wanted("torch"):
            module = importlib.import_module(found.name)
            yield from doctest.DocTestFinder().find(module, extraglobs=scope)


def pages():
    for page in PAGES:
        blocks = re.findall(r"^```pycon\n(.*?)^```", page.read_text(), re.M | re.S)
        text = "\n".join(blocks)
        if "import torch" not in text or peers.wanted("torch"):
            yield doctest.DocTestParser().get_doctest(text, {}, page.name, page.name, 0)


@pytest.mark.parametrize(
    "text", [t for t in (*docstrings(), *pages()) if t.examples], ids=lambda text: text.name
)
def test_examples(text):
    assert doctest.DocTestRunner().run(text).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_version_is_the_same_everywhere():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] == cyresample.__version__
    assert f"## {cyresample.__version__}" in (ROOT / "CHANGELOG.md").read_text()
