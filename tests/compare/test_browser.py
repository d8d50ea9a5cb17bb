"""The HTML report in Chromium, offline."""

import shutil

import pytest

import lab

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
MARKS = """[...document.querySelectorAll('.chart')].map(chart =>
    [...chart.querySelectorAll('.role-mark path')].filter(mark => mark.getBBox().width > 1).length)"""


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright, of the dependency group `test`")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH; on Debian, `apt-get install chromium`")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser):
    """Afterwards, nothing but the file has been asked for, and nothing has complained."""
    pages, heard = [], []

    def opened(path, scheme="light", width=1100):
        page = browser.new_page(offline=True, color_scheme=scheme, viewport={"width": width, "height": 800})
        pages.append(page)
        page.on("request", lambda request: request.url == path.as_uri() or heard.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: heard.append(str(what)))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]", timeout=120_000)
        return page

    yield opened
    for page in pages:
        page.close()
    assert heard == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "demo.html"
    lab.compare("demo", ["strict", "easy"], vary="queues.vision.capability.gpu=12,24", report=path)
    return path


def tip_over(page, selector):
    target = page.locator(selector).first
    target.scroll_into_view_if_needed()
    page.wait_for_timeout(200)  # a scroll hides the tooltip
    target.hover(force=True)
    return page.inner_text("#tip")


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("scheme", "width"), [("light", 1100), ("dark", 375)])
def test_every_chart_draws_and_fits(opened, report, scheme, width):
    page = opened(report, scheme, width)
    figures = page.evaluate("[...document.querySelectorAll('figure')].map(each => each.id)")
    assert figures == ["waits", "gpus", "queues", "backlog", "groups", "idle", "nodes"]
    assert min(page.evaluate(MARKS)) >= 4
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate(
        "[...document.querySelectorAll('.chart')].every(each => each.scrollWidth <= each.clientWidth + 1)"
    )
    is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"
    assert is_dark == (scheme == "dark")


@pytest.mark.thorough
def test_tooltips_colours_and_the_legend(opened, report):
    page = opened(report)
    tip = tip_over(page, "#gpus .chart")
    assert all(words in tip for words in ("GPUs in use at", "easy, ", "available: 64")), tip
    assert "GPU-hours" in tip_over(page, "#idle .role-mark path")
    colours = "[...document.querySelectorAll('#%s .mark-line path')].map(each => each.getAttribute('stroke'))"
    first, *others = page.evaluate(colours % "waits")
    assert page.evaluate(colours % "backlog") == [first, *others]
    page.click("#waits [data-variant='0']")
    page.wait_for_timeout(500)
    assert page.evaluate(colours % "backlog") == others


@pytest.mark.thorough
def test_names_stay_text(opened, hostile, hostile_names, tmp_path):
    lab.compare(hostile[0], against=hostile[2], report="r.html")
    page = opened(tmp_path / "r.html")
    assert page.locator("main img, main script").count() == 0
    assert {"a|b", "[bold]"} <= set(page.locator("#groups svg text").all_text_contents())
    for selector in ("#groups path[aria-label^='<script>']", "#nodes path[aria-label^='<script>']"):
        assert hostile_names[0] in tip_over(page, selector)


@pytest.mark.thorough
def test_a_sweep_draws_a_dot_for_each_variant(opened, tmp_path):
    lab.sweep("demo", "fifo", vary="nodes.gpu.count=4..6", minimize="gpus", slo="wait_p95 < 12h", out=tmp_path)
    assert opened(tmp_path / "report.html").evaluate(MARKS) == [3]
