"""What the user should know before trusting a sweep's answer."""

from collections.abc import Collection, Iterator

from lab.commands.sweep.search import Search
from lab.commands.sweep.table import Entry, Listing
from lab.commands.sweep.trials import Evaluator
from lab.model.invariants import SAFETY
from lab.model.units import counted

_MOST_WARNINGS = 100
_UNSERVED = {"rejected": "count in no wait", "never_started": "count as waiting only until the run ends"}


def sweep_warnings(search: Search, evaluator: Evaluator, listing: Listing, named: Collection[str]) -> Iterator[str]:
    entries = list(listing.entries.values())
    ran, first = [each for each in entries if each["error"] is None], listing.entries[listing.first]
    if evaluator.outdated:
        yield f"an input or the lab has changed since the last sweep, so {counted(evaluator.outdated, 'run')} ran again"
    if failed := [each for each in entries if each["error"] is not None]:
        yield f"{counted(len(failed), 'variant')} failed, first {failed[0]['name']}: {failed[0]['error']}"
    if search.is_cut_short:
        yield "--budget ended the bisection early, so a better variant may be left; raise it to go on"
    if first["ok"]:
        yield from _of_the_best(first, ran, named)
        yield from _of_the_range(search, listing)
    for warning, count in listing.warnings.most_common(_MOST_WARNINGS):
        yield warning if count == len(ran) else f"in {counted(count, 'variant')}: {warning}"
    if len(listing.warnings) > _MOST_WARNINGS:
        yield f"{len(listing.warnings) - _MOST_WARNINGS:,} rarer warnings are left out; `lab run` gives a variant's own"


def _of_the_best(best: Entry, ran: list[Entry], named: Collection[str]) -> Iterator[str]:
    """Warns if the best variant breaks an invariant, or leaves jobs unserved, which shortens its waits."""
    for name in (name for name in _UNSERVED if best["metrics"][name]):
        least = min(each["metrics"][name] for each in ran)
        fix = f"; to rule that out, add --slo '{name} <= {least:.10g}'" if least < best["metrics"][name] else ""
        yield f"the best variant has {name} = {best['metrics'][name]:.10g}, and such jobs {_UNSERVED[name]}{fix}"
    if broken := [name for name in dict.fromkeys((*SAFETY, *named)) if best["violations"].get(name)]:
        yield f"the best variant breaks {', '.join(broken)}; `lab run` shows where"


def _of_the_range(search: Search, listing: Listing) -> Iterator[str]:
    numbers, goal = search.space.numbers, search.goal
    for path in (term.name for term in goal.terms if len(numbers.get(term.name, ())) > 1):
        if search.space.numbers_at(listing.first)[path] == min(numbers[path], key=goal.cost):
            yield f"the best value of {path} is at the end of its range; a wider range may hold a better one"
