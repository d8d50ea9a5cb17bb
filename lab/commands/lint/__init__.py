"""`lab lint`: rules propose candidates, and only a run turns a candidate into a finding.

`files` sorts the input into contexts. The shared rules and the scheduler's own read each, and yield candidates.
The verifier runs their reproducers, and those that showed the harm are stored. Known causes are found in the same way,
and only warn.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from lab.commands.flags import assignments
from lab.commands.inputs import ClusterLike, Named, PolicyLike, listed
from lab.commands.known_causes import Exposures
from lab.commands.lint.files import read_contexts
from lab.commands.store import Store
from lab.commands.verifier import Proof, Verifier
from lab.diagnosis import affinity_rules, job_rules, namespace_quota_rules, queue_rules
from lab.diagnosis.candidates import Candidate
from lab.diagnosis.lint_context import LintContext
from lab.formats.column_maps import MapLike, Reading
from lab.formats.flags import parse_settings
from lab.model.result import Finding, LintResult
from lab.schedulers.registry import scheduler_named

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
    """Finds mistakes in queues and a scheduler's configuration. The arguments are the flags of `lab lint`."""
    store, verifier = Store(None if out is None else Path(out), "lint"), Verifier(seed, threads)
    settings, how = parse_settings(assignments("--set", set)), Reading(map, skip_bad_rows)
    contexts, warnings = read_contexts(listed(files), policy, listed(cluster), settings, how)
    proofs = verifier.confirm([each for context in contexts for each in _candidates(context, warnings)])
    firsts = {each.candidate.identity: each for each in reversed(proofs)}
    proofs = sorted(firsts.values(), key=lambda each: each.candidate.identity)
    paths = iter(store.keep([(each.candidate.rule, each.text) for each in proofs if each.text]))
    findings = (
        Finding(
            rule=each.candidate.rule,
            file=each.candidate.location.file,
            line=each.candidate.location.line,
            problem=each.problem,
            mend=each.fix,
            mend_confirmed=each.is_fix_confirmed,
            scenario=str(next(paths)) if each.text else "",
            scenario_text=each.text,
        )
        for each in proofs
    )
    policies = dict.fromkeys(context.policy.name for context in contexts)
    warnings[:0] = _known_causes(contexts, proofs, verifier, store)
    return LintResult(tuple(findings), tuple(policies), tuple(dict.fromkeys(warnings + verifier.warnings)))


def _known_causes(contexts: list[LintContext], findings: list[Proof], verifier: Verifier, store: Store) -> list[str]:
    """Their warnings, but for those that would repeat a finding."""
    exposures, said = Exposures(verifier), {each.problem for each in findings}
    for context in contexts:
        exposures.examine(context)
    found = [each for each in exposures.confirmed() if each.proof.problem not in said]
    paths = store.keep([(each.cause.name, each.proof.text) for each in found])
    return [
        f"{each.proof.candidate.location.file}:{each.proof.candidate.location.line}: {each.message}. See {path}"
        for each, path in zip(found, paths, strict=True)
    ]


def _candidates(context: LintContext, warnings: list[str]) -> Iterator[Candidate]:
    own = scheduler_named(context.policy.scheduler).linter().rules
    for rule in (*queue_rules.RULES, *job_rules.RULES, *namespace_quota_rules.RULES, *affinity_rules.RULES, *own):
        counts = Counter[str]()
        for each in rule(context):
            counts[each.rule] += 1
            if counts[each.rule] <= MOST_OF_A_RULE:
                yield each
        warnings += [
            f"{name}: {count - MOST_OF_A_RULE:,} more possible findings were not tested; fix these first"
            for name, count in counts.items()
            if count > MOST_OF_A_RULE
        ]
