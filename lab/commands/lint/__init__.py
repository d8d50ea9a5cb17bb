"""`lab lint`: rules suspect traps, and only a run turns a suspicion into a finding.

`files` sorts the input into `Subject`s. Each rule in `rules/` reads one, and yields `Suspicion`s, which bring small
`Demo`s and say what harm would look like. `trials` runs those, and `store` keeps the scenarios that showed it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from lab.commands.flags import assignments
from lab.commands.inputs import ClusterLike, Named, PolicyLike, listed
from lab.commands.lint.files import read_subjects
from lab.commands.lint.rules import RULES
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion
from lab.commands.lint.trials import Court
from lab.commands.store import Store
from lab.formats.reading import MapLike, Reading
from lab.formats.settings import parse_settings
from lab.model.findings import LintResult, Trap

MOST_OF_A_RULE = 20


def lint(
    files: ClusterLike,
    policy: PolicyLike | None = None,
    *,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    out: Named | None = None,
    seed: int = 0,
    threads: int | None = None,
    map: MapLike = (),
    skip_bad_rows: bool = False,
) -> LintResult:
    """Finds traps in queues and a scheduler's configuration. The arguments are the flags of `lab lint`."""
    store, court = Store(None if out is None else Path(out), "lint"), Court(seed, threads)
    settings, how = parse_settings(assignments("--set", set)), Reading(map, skip_bad_rows)
    subjects, warnings = read_subjects(listed(files), policy, listed(cluster), settings, how)
    proofs = court.confirm([each for subject in subjects for each in _suspicions(subject, warnings)])
    firsts = {each.suspicion.identity: each for each in reversed(proofs)}
    proofs = sorted(firsts.values(), key=lambda each: each.suspicion.identity)
    paths = store.keep([(each.suspicion.rule, each.text) for each in proofs])
    traps = (
        Trap(each.suspicion.rule, *each.suspicion.site, each.problem, each.mend, each.is_cured, str(path), each.text)
        for each, path in zip(proofs, paths, strict=True)
    )
    policies = dict.fromkeys(subject.policy.name for subject in subjects)
    return LintResult(tuple(traps), tuple(policies), tuple(dict.fromkeys(warnings + court.warnings)))


def _suspicions(subject: Subject, warnings: list[str]) -> Iterator[Suspicion]:
    for rule in RULES:
        counts = Counter[str]()
        for each in rule(subject):
            counts[each.rule] += 1
            if counts[each.rule] <= MOST_OF_A_RULE:
                yield each
        warnings += [
            f"{name}: {count - MOST_OF_A_RULE:,} more places are suspect, and were not tried; mend these first"
            for name, count in counts.items()
            if count > MOST_OF_A_RULE
        ]
