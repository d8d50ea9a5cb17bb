"""`lab` itself. It refuses a repeated option that takes one value, where Click would silently keep the last."""

import copy

import click

from lab.cli import options
from lab.cli.capturing import capture
from lab.cli.diagnosing import explain, fuzz, lint
from lab.cli.preparing import compile_kernels, export, generate, import_files, list_bundled, show
from lab.cli.replaying import check, compare, run, sweep
from lab.model.errors import InputError, quoted

_OF_POLICIES = {
    "lint": "further policies go among the FILEs",
    "fuzz": "--against names a second",
}
NO_INPUT = ("form", "threads")
"""They change no result, so a later value may override that of a script or an alias."""
_OTHER_VERSION = "--set policy.version=1.9 puts a conf under another version"


class Group(click.Group):
    def resolve_command(
        self, context: click.Context, arguments: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(context, arguments)
        if command and not context.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest


def _refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Click's own parser reads them, as if every option could be repeated."""
    options = [each for each in command.params if isinstance(each, click.Option)]
    twin = click.Command(command.name, params=[each if each.is_flag else _repeatable(each) for each in options])
    try:
        given = twin.make_parser(click.Context(twin)).parse_args(list(arguments))[0]
    except click.UsageError:
        return  # the command says it better
    for option in (each for each in options if not (each.multiple or each.is_flag or each.name in NO_INPUT)):
        values = given.get(option.name or "")
        if isinstance(values, list) and len(distinct := list(dict.fromkeys(values))) > 1:
            raise InputError(
                f"{option.opts[0]}: `lab {command.name}` takes one, and got {' and '.join(map(quoted, distinct))}; "
                + _fix(command, option)
            )


def _repeatable(option: click.Option) -> click.Option:
    twin = copy.copy(option)
    twin.multiple = True
    return twin


def _fix(command: click.Command, option: click.Option) -> str:
    if option.name != "policy":
        return "leave one out"
    return f"{_OF_POLICIES.get(command.name or '', '`lab compare` runs several side by side')}, and {_OTHER_VERSION}"


_WITH_POLICIES = (check, compare, compile_kernels, explain, export, fuzz, lint, run, show, sweep)
_EXAMPLES = options.examples("lab run", "lab compare demo -p strict -p easy", "lab explain guarantee-raised cpu-only")
_COMPLETION = """\b
Completion, for the shell's start-up file:
  bash: eval "$(_LAB_COMPLETE=bash_source lab)"
  zsh:  eval "$(_LAB_COMPLETE=zsh_source lab)"
  fish: _LAB_COMPLETE=fish_source lab | source"""


@click.group(
    cls=Group,
    commands=[*map(options.allow_code, _WITH_POLICIES), capture, generate, import_files, list_bundled],
    epilog=f"{_EXAMPLES}\n\n{_COMPLETION}",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="gpu-policy-lab", message="lab %(version)s")
def lab() -> None:
    """Replay GPU cluster traces under scheduling policies, and audit every decision.

    Start with `lab run`, which replays a bundled demo. `lab COMMAND --help` has more examples.
    """
