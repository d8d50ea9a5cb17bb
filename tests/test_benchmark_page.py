from tests.benchmarks.page import rough, with_figures

PAGE = "Above.\n\n<!-- speed -->\n\n| policy | a | b |\n|---|---|---|\n| old | 1 | 2 |\n\nBelow.\n"


def test_only_the_measured_cells_change():
    page = with_figures(PAGE, {("speed", "old", "b"): "3", ("speed", "new", "a"): "4"})
    assert page == PAGE.replace("| old | 1 | 2 |", "| old | 1 | 3 |\n| new | 4 |  |")


def test_figures_have_two_digits():
    assert [rough(each) for each in (1_849_000, 100.2, 0.0456, 9.96)] == ["1,800,000", "100", "0.046", "10"]
