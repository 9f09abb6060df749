"""The manual's examples run, its links resolve, and its reference is complete."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import crowdlens
from crowdlens.cli.app import app, votes, wordle

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize(
    "page",
    ["docs/tutorial-wordle.md", "docs/tutorial-votes.md", "docs/rules.md", "CONTRIBUTING.md"],
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    blocks = re.findall(r"^```(sh|python|toml)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    namespace = {"__name__": "__main__"}
    for language, code in blocks:
        if language == "python":
            exec(code, namespace)
        elif language == "toml":
            crowdlens.votes.read_rules(crowdlens.Upload(page, code.encode()))
        else:
            shell = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert shell.returncode == 0, shell.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_lists_every_command_and_function():
    text = (ROOT / "docs/reference.md").read_text()
    groups = {"": app, "wordle ": wordle, "votes ": votes}
    names = [
        f"`{prefix}{name}" for prefix, group in groups.items() for name in group if name[0] != "-"
    ]
    for package in (crowdlens.wordle, crowdlens.votes, crowdlens.reports):
        functions = [name for name in package.__all__ if inspect.isfunction(getattr(package, name))]
        names += [f"`{package.__name__.removeprefix('crowdlens.')}.{name}" for name in functions]
    assert [name for name in names if name not in text] == []
