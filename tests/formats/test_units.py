import pytest

from lab.model.units import parse_quantity, parse_time


@pytest.mark.parametrize(
    ("text", "resource", "amount"),
    [
        ("500m", "cpu", 500),
        ("1.5", "cpu", 1500),
        ("1e3", "cpu", 10**6),
        ("1n", "cpu", 1),
        ("64Gi", "memory", 2**36),
        ("1G", "memory", 10**9),
    ],
)
def test_quantities(text, resource, amount):
    assert parse_quantity(text, resource) == amount


@pytest.mark.parametrize("text", ["NaN", "Infinity", "1_000", "1K", "1e3Mi", "", "1e999", "4 Gi"])
def test_what_is_no_quantity(text):
    with pytest.raises(ValueError, match=r"not a quantity|above the limit"):
        parse_quantity(text, "memory")


@pytest.mark.parametrize(
    ("text", "seconds"), [("90", 90), ("0.25", 0.25), ("15m", 900), ("1h30m", 5400), ("3d", 259_200)]
)
def test_times(text, seconds):
    assert parse_time(text) == seconds * 1000
