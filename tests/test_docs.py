"""The manual's examples run, and its links lead somewhere."""

import doctest
import importlib
import re
import shlex

import pytest

from pipeline.app.config.composition import plan_overrides
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("pipeline/**/*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    outcome = doctest.testmod(importlib.import_module(module))
    assert outcome.attempted and not outcome.failed


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                    page,
                    anchor,
                )


def test_every_documented_sweep_is_valid(tmp_path, monkeypatch):
    (tmp_path / "houses.csv").write_text("rooms,age,price\n3,10,200\n4,3,310\n2,30,120\n5,8,390\n")
    monkeypatch.chdir(tmp_path)
    commands = {
        command.strip()
        for page in PAGES
        for command in re.findall(
            r"python -m pipeline ((?:-m|\w+=)[^`#\n]*)", page.read_text(encoding="utf-8")
        )
    }
    assert len(commands) > 15
    for command in commands:
        overrides = [
            word for word in shlex.split(command) if "=" in word and not word.startswith("hydra")
        ]
        if "NAME" not in command:
            assert plan_overrides(overrides, sweep=command.startswith("-m")).points
