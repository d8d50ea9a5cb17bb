"""The manual's examples work."""

import re
import runpy
import shlex

import pytest

import lab
from lab.cli import dispatch
from lab.formats.importers.slurm.accounting import COMMAND
from lab.schedulers.volcano.versions import NEWEST, SWITCHES, VERSIONS
from tests.imports.samples import SAMPLES
from tests.support.manual import ROOT, blocks
from tests.support.tables import RUNS


@pytest.mark.parametrize("page", ["formats", "policies", "volcano", "kueue", "kueue-input", "edl"])
def test_the_scenario_of_a_page(page, write):
    scenarios = [block for block in blocks(f"docs/{page}.md", "yaml") if "\nexpect:" in block]
    assert {lab.check(write("example.yaml", scenario)).ok for scenario in scenarios} == {True}


def test_the_policy_of_the_policies_page(write):
    assert lab.run("demo", write("mine.yaml", blocks("docs/policies.md", "yaml")[0])).summary["policy"] == "mine"


def test_the_policy_of_the_volcano_page(write):
    summary = lab.run("demo", write("mine.yaml", blocks("docs/volcano.md", "yaml")[0])).summary
    assert (summary["resolved_policy"]["version"], summary["unmodelled"]) == ("1.12", [])


def test_the_table_of_switches_has_each_older_value_with_its_versions():
    page, listed, switch = (ROOT / "docs/volcano-versions.md").read_text().partition("## Switches")[2], {}, None
    for name, value, spans in re.findall(r"^\| (?:`(\w+)` )?\| `([\w-]+)` \| (.*?) \|", page, re.MULTILINE):
        switch = name or switch
        for span in spans.split(", "):
            ends = [VERSIONS.index(end) if end else 0 for end in re.split(" ?to ", span)]
            listed |= {(switch, version): value for version in VERSIONS[ends[0] : ends[-1] + 1]}
    assert listed == {
        (name, version): switch.value_in(version)
        for name, switch in SWITCHES.items()
        for version in VERSIONS
        if not switch.detail_of and switch.value_in(version) not in (None, switch.value_in(NEWEST))
    }


@pytest.mark.thorough
def test_the_page_of_bugs_is_up_to_date():
    page = runpy.run_path(str(ROOT / "reports/rebuild.py"))["bugs"]
    assert "\n\n".join(page()) + "\n" == (ROOT / "reports/bugs.md").read_text()


@pytest.mark.thorough
def test_the_commands_of_the_sweep_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = blocks("docs/sweep.md", "sh")[0].replace("\\\n", "").splitlines()
    assert {dispatch(shlex.split(line)[1:]) for line in lines} == {0}


def test_the_examples_of_the_import_page(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("sacct.txt", SAMPLES["sacct"])
    write("nodes.yaml", "nodes: [{name: n, count: 2, resources: {cpu: 8, memory: 8Gi, gpu: 8}}]")
    write("runs.csv", RUNS)
    shell = blocks("docs/import.md", "sh")
    lines = [line.split("#")[0].replace("100000", "10").split() for line in shell[0].splitlines()]
    assert {dispatch(words[1:]) for words in (*lines, shell[-1].split())} == {0}
    exec(blocks("docs/import.md", "python")[0], {"lab": lab})
    assert COMMAND in "".join(shell)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The relative ones, each as its file and its anchor."""
    targets = (link.partition("#") for link in re.findall(r"\]\(([^:)\s]+)\)", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_anchors_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("reports/*.md")]
    assert [
        f"{page.name}: {target.name}#{anchor}"
        for page in pages
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_lists_every_page():
    assert set(ROOT.glob("docs/**/*.md")) - {target for target, _ in links(ROOT / "README.md")} == set()


@pytest.mark.thorough
def test_the_commands_of_the_page_on_fuzzing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line.split("#")[0].split() for line in blocks("docs/fuzz.md", "sh")[0].splitlines()]
    assert [dispatch(words[1:]) for words in lines] == [1, 0, 1]


@pytest.mark.parametrize("page", ["kueue", "edl", "volcano-versions", "generate", "export"])
def test_the_first_commands_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line.split("#")[0].split() for line in blocks(f"docs/{page}.md", "sh")[0].splitlines()]
    assert {dispatch(words[1:]) for words in lines if words[0] == "lab"} == {0}


@pytest.mark.thorough
def test_the_page_on_comparing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lines = [line.split("#")[0].split() for line in blocks("docs/compare.md", "sh")[0].splitlines()]
    assert {dispatch(words[1:]) for words in lines} == {0}
    exec(blocks("docs/compare.md", "python")[0], {})
    assert "easy, load=2" in capsys.readouterr().out
