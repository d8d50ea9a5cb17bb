import json
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import lab
from lab.report.page import markdown
from lab.report.text import printable

MARKDOWN_TAGS = {"h2", "h3", "p", "ul", "li", "strong", "b", "pre", "code", "details", "summary", "img"}
MARKDOWN_TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data.replace("\u2060", ""))


def rendered(path):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(Path(path).read_text()))


def test_names_stay_text(call, hostile, hostile_names, monkeypatch):
    reports = ["--report=r.html", "--report=r.md", "--report=r.json", "--charts"]
    assert all(name in call("compare", *hostile, *reports)[1] for name in hostile_names[3:4])
    assert "\x1b" not in call("compare", *hostile)[1]
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    call("check", *hostile, "--slo", "*.wait_mean <= base", "--format=github")
    html, comment, summary = Page(Path("r.html").read_text()), rendered("r.md"), rendered("summary.md")
    assert (html.tags.count("script"), "img" in html.tags) == (3, False)
    assert {*comment.tags, *summary.tags} <= MARKDOWN_TAGS
    assert comment.tags.count("img") == len(list(Path().glob("r-*.svg"))) == 7
    for texts in (html.texts, comment.texts, summary.texts):
        assert set(map(printable, hostile_names)) <= set(texts)
    assert {"a|b", "[bold]"} <= set(ElementTree.parse("r-groups.svg").getroot().itertext())
    assert not any(
        each.tag.endswith("script") for svg in Path().glob("*.svg") for each in ElementTree.parse(svg).iter()
    )
    assert set(json.loads(Path("r.json").read_text())["variants"][0]["queues"]) == set(hostile_names)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("name", ["[bold]", "a|b", "<script>alert(1)</script>"])
def test_the_terminal_prints_a_name_as_it_is(call, write, name):
    jobs = write("jobs.csv", f"queue,submit,duration,gpu\n{name},0,60,8\n{name},0,60,8\n")
    assert f"hurts queue {name}: " in call("compare", jobs, "--vary", f"queues.{name}.capability.gpu=16,8")[1]


def test_run_reports_on_one_policy(call, tmp_path):
    status, _, err = call("run", "guarantee-raised", "-p", "volcano-1.9", "--report", tmp_path / "new" / "r.html")
    text = "".join(Page((tmp_path / "new/r.html").read_text()).texts)
    assert (status, "Wrote" in err) == (0, True)
    assert "Safety is broken under volcano-1.9: no-false-rejection." in text
    assert "lab run guarantee-raised -p volcano-1.9" in text


def test_a_report_replaces_only_a_report(change, write):
    for name in ("r.md", "r.json", "r.html") * 2:
        lab.run("jobs.csv", report=name)
    notes = write("notes.md", "mine")
    with pytest.raises(lab.InputError, match="add --force"):
        lab.compare("jobs.csv", report=notes)
    picture = write("r-waits.svg", "mine")
    with pytest.raises(lab.InputError, match=r"r-waits\.svg already exists"):
        lab.compare("jobs.csv", report="r.md", charts=True)
    assert (notes.read_text(), picture.read_text(), len(list(Path().glob("*.svg")))) == ("mine", "mine", 1)
    lab.compare("jobs.csv", report=notes, force=True)
    assert "mean wait" in notes.read_text()
    with pytest.raises(lab.InputError, match="one of the inputs"):
        lab.run(write("s.json", '{"jobs": [{"name": "a"}]}'), report="s.json", force=True)


def test_a_comment_is_cut_to_fit(change, monkeypatch):
    monkeypatch.setattr(markdown, "MOST_BYTES", 700)
    lab.compare("jobs.csv", ["fifo", "sjf", "easy"], report="r.md")
    assert len(Path("r.md").read_text()) < 850
    assert "left out for length" in Path("r.md").read_text()


@pytest.mark.sampled(2)
@pytest.mark.parametrize(
    "jobs",
    [
        "{name: endless, requests: {gpu: 1}}",
        "{name: huge, duration: 5, requests: {gpu: 9}}",
        "{name: cpu, duration: 5, requests: {cpu: 1}}",
        "{name: nothing, duration: 0}",
        "{name: two, duration: 5, tasks: [{name: a, requests: {gpu: 1}}, {name: b, replicas: 2, requests: {cpu: 1}}]}",
    ],
)
def test_odd_runs_have_a_report(write, tmp_path, jobs):
    scenario = write("s.yaml", f"nodes: [{{name: n, resources: {{gpu: 2, cpu: 2}}}}]\njobs: [{jobs}]")
    lab.compare(scenario, ["fifo", "volcano", "kueue"], report=[tmp_path / "r.html", tmp_path / "r.md"])
    assert not re.search(r"\b(nan|None|inf)\b(?!:)", (tmp_path / "r.md").read_text())
    assert "Backlog over time" in (tmp_path / "r.html").read_text()


def test_a_run_without_jobs_has_a_report(write, tmp_path):
    lab.run(write("s.yaml", "nodes: [{name: n, resources: {gpu: 2}}]"), report=tmp_path / "r.html")
    assert "no job runs" in (tmp_path / "r.html").read_text()
