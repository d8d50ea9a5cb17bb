"""What the shell offers at a Tab. This runs at each one, so it imports nothing heavy."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from lab.formats.bundled import bundled
from lab.model.invariants import INVARIANTS

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def files(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    return [CompletionItem(start, type="file")]


def folders(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    return [CompletionItem(start, type="dir")]


def invariants(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    return _starting_with(start, (*INVARIANTS, "all"))


def systems(_: click.Context, __: click.Parameter, start: str) -> list[CompletionItem]:
    return _starting_with(start, ["kubernetes"])


def _bundled_or_files(*kinds: str) -> Completer:
    def complete(context: click.Context, parameter: click.Parameter, start: str) -> list[CompletionItem]:
        names = _starting_with(start, (name for kind in kinds for name in bundled(kind)))
        # Bash takes either a list or the job of finding files. So while a name matches, the files go into the list.
        return [*names, *_starting_with(start, _here())] if names else files(context, parameter, start)

    return complete


def _starting_with(start: str, words: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.startswith(start)]


def _here() -> list[str]:
    """A shell would have to quote the others. It finds them itself, as soon as no bundled name matches."""
    paths = (path for path in Path().glob("[!.]*") if re.fullmatch(r"[\w.+-]+", path.name))
    return sorted(path.name + "/" * path.is_dir() for path in paths)


policies = _bundled_or_files("policies")
traces = _bundled_or_files("traces")
recipes = _bundled_or_files("traces/recipes")
traces_or_recipes = _bundled_or_files("traces", "traces/recipes")
traces_or_policies = _bundled_or_files("traces", "policies")
anything = _bundled_or_files("traces", "traces/recipes", "policies")
