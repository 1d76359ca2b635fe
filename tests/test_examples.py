import re
import runpy
from pathlib import Path

import pytest

from hrsi_sim import Scenario
from tests.readers_data import GIVEN

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_runs_and_shows_a_result(path, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(path)])
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    given = GIVEN[page.name](request) if page.name in GIVEN else {}
    made = runpy.run_path("page.py", given)
    if page.name == "viewer.md":
        made["session"].play(False)
    assert any(not name.startswith("__") for name in made.keys() - given.keys())


@pytest.mark.parametrize("name", ["scenarios.md", "long-term.md"])
def test_the_scenarios_on_a_page_load(name, tmp_path):
    (text,) = blocks(ROOT / "docs" / name, "yaml")
    (tmp_path / "page.yaml").write_text(text, "utf-8")
    assert Scenario.load(tmp_path / "page.yaml").name == "page"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
