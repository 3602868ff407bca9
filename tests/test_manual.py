"""The manual's examples run, on the made-up town, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import afield
from afield.demo.town import make_town

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    return make_town(20_000).write(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def beside_the_demo(demo_folder, tmp_path, monkeypatch):
    shutil.copytree(demo_folder, tmp_path / "yelp")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [x for x in PAGES if examples(x, "python")], ids=lambda x: x.name)
def test_python_examples_run(page, beside_the_demo):
    data = afield.read("yelp")
    names = {"afield": afield, "pl": pl, "data": data, "pairs": data.table().head(5)}
    for example in examples(page, "python"):
        exec(compile(example, page.name, "exec"), names)


def test_the_tutorial_runs(beside_the_demo):
    page = ROOT / "docs" / "tutorial.md"
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    script = ["sh", "-ec", "".join(examples(page, "sh"))]
    done = subprocess.run(script, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]
