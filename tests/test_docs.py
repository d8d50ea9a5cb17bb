"""The manual's examples work."""

import re
import runpy
from pathlib import Path

import lab
from lab.cli import dispatch

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_commands_of_the_readme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line.split("#")[0].split() for block in blocks("README.md", "sh") for line in block.splitlines()]
    assert {dispatch(words[1:]) for words in lines if words[0] == "lab"} == {0}


def test_the_scenario_of_the_formats_page(write):
    assert lab.check(write("example.yaml", blocks("docs/formats.md", "yaml")[0])).ok


def test_the_policy_of_the_policies_page(write):
    assert lab.run("demo", write("mine.yaml", blocks("docs/policies.md", "yaml")[0])).summary["policy"] == "mine"


def test_the_policy_of_the_volcano_page(write):
    summary = lab.run("demo", write("mine.yaml", blocks("docs/volcano.md", "yaml")[0])).summary
    assert (summary["resolved_policy"]["version"], summary["unmodelled"]) == ("1.12", [])


def test_the_commands_of_the_volcano_page():
    lines = [line.split("#")[0].split() for line in blocks("docs/volcano.md", "sh")[1].splitlines()]
    assert {dispatch(words[1:]) for words in lines} == {0}


def test_the_page_of_bugs_is_up_to_date():
    page = runpy.run_path(str(ROOT / "reports/rebuild.py"))["volcano_bugs"]
    assert "\n\n".join(page()) + "\n" == (ROOT / "reports/volcano-bugs.md").read_text()


def test_the_python_example(capsys):
    exec(blocks("docs/commands.md", "python")[0], {})
    assert "wait" in capsys.readouterr().out


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\(([^:)#]+)[#)]", page.read_text())]
    assert [link for link in links if not link.exists()] == []


def test_the_commands_of_the_kueue_page():
    lines = [line.split("#")[0].split() for line in blocks("docs/kueue.md", "sh")[0].splitlines()]
    assert {dispatch(words[1:]) for words in lines} == {0}


def test_the_scenario_of_the_page_on_kueues_input(write):
    assert lab.check(write("example.yaml", blocks("docs/kueue-input.md", "yaml")[0])).ok
