"""An option that takes one value refuses a second."""

import click
import pytest

from lab import cli
from lab.cli.commands import NO_INPUT

SINGLE = [
    (name, option.opts)
    for name, command in cli.lab.commands.items()
    for option in command.params
    if isinstance(option, click.Option) and not (option.multiple or option.is_flag or option.name in NO_INPUT)
]


@pytest.mark.parametrize(("command", "flags"), SINGLE, ids=str)
def test_a_second_value_is_refused(call, command, flags):
    status, out, errors = call(command, flags[0], "1", f"{flags[-1]}=2")
    assert (status, out) == (2, "")
    assert errors.startswith(f"error: {flags[0]}: `lab {command}` takes one, and got '1' and '2'; ")


def test_a_second_policy_has_its_mend(call):
    errors = call("run", "demo", "-p", "my.conf", "-pvolcano-1.9")[2]
    assert "`lab compare`" in errors
    assert "--set policy.version=1.9" in errors


def test_the_same_value_again_drops_nothing(call):
    assert call("show", "demo", "-p", "fifo", "-p", "fifo")[0] == 0


def test_a_later_format_overrides_that_of_a_script(call):
    assert call("list", "--format", "table", "--format", "json")[1].startswith("{")
