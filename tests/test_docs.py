import re
import shlex
from pathlib import Path

import pytest

from explorer.cli import main

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )


@pytest.mark.parametrize("example", blocks("docs/scripting.md", "python"), ids=["evolve", "breed"])
def test_the_scripting_examples_run(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert list(tmp_path.iterdir())


def test_the_command_line_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in blocks("docs/command-line.md", "sh")[0].splitlines():
        main(shlex.split(line)[1:])
    assert {"nordic.gif", "border.cppn", "fox.stl", "study"} <= {
        path.name for path in tmp_path.iterdir()
    }


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
