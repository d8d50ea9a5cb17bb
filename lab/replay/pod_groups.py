"""Matches the terms and host ports of a trace's pods against each other, and gives the links that kernels read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lab.kernel.jit import NONE
from lab.kernel.links import Relation
from lab.model import limits
from lab.model.errors import InputError
from lab.model.node_matching import HOSTNAME_LABEL
from lab.model.pod_affinity import ANY_ADDRESS, DEFAULT_SKEWS, HostPort, Term


@dataclass(slots=True)
class Template:
    """The tasks of a trace that no term can tell apart, and that have the same terms and ports."""

    job: int | None
    """The one that has them all, if there is such a job."""
    namespace: str
    namespace_labels: Mapping[str, str]
    labels: Mapping[str, str]
    affinity: Sequence[Term]
    anti_affinity: Sequence[Term]
    ports: Sequence[HostPort]
    is_bound: bool
    """It names its node, so no scheduler sees it. Only the kubelet does, which checks ports."""
    preferences: Sequence[tuple[Term, int]] = ()
    """With their weights, which are negative for anti-affinity."""
    spread: Sequence[tuple[Term, int]] = ()
    """With their `maxSkew`."""
    spread_group: int | None = None
    """The pods with which it is spread if it has no constraint of its own."""

    def is_matched_by(self, term: Term) -> bool:
        return term.matches(self.labels, self.namespace, self.namespace_labels)


class Tie(NamedTuple):
    """A `Link`, before its key has a number."""

    relation: int
    group: int
    key: str | None
    """None stands for the node itself."""
    exempt: int = NONE
    is_mutual: bool = False
    has_founder: bool = False
    weight: int = 0


class Linker:
    """Links the templates of one trace. Groups are numbered from 0, and are one if they have the same key and pods."""

    def __init__(self, templates: Sequence[Template], with_scores: bool) -> None:
        self.templates = templates
        self.ties: list[list[Tie]] = [[] for _ in templates]
        self.unmatched: list[Term] = []
        """The terms of affinity that no pod can meet."""
        self._groups: dict[tuple[int, str | None, frozenset[int]], int] = {}
        self._members: list[frozenset[int]] = []
        self._steps = 0
        self._with_label: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, template in enumerate(templates):
            for pair in template.labels.items():
                self._with_label[pair].append(number)
        self._link_anti_affinity()
        self._link_ports()
        self._link_affinity()
        if with_scores:
            self._link_preferences()
            self._link_spread()
        for own in self.ties:  # the order of linking must not tell like jobs apart
            own[:] = sorted(dict.fromkeys(own), key=lambda tie: (tie.key or "", tie.relation))

    @property
    def groups(self) -> int:
        return len(self._members)

    def _link_anti_affinity(self) -> None:
        """Terms that differ only in the one value that they exempt share groups, or each would need all other pods."""
        families: dict[tuple[Term, str], dict[str | None, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, template in enumerate(self.templates):
            exempting = [
                (term, each)
                for term in template.anti_affinity
                for each in term.requirements
                if each.operator == "NotIn" and len(each.values) == 1
            ]
            for term in template.anti_affinity:
                if len(exempting) == 1 and exempting[0][0] is term:
                    exemption = exempting[0][1]
                    rest = term.requiring(tuple(each for each in term.requirements if each != exemption))
                    families[rest, exemption.key][exemption.values[0]].append(number)
                else:
                    families[term, ""][None].append(number)
        for (term, label), holders in families.items():
            matched: dict[str | None, list[int]] = defaultdict(list)
            for number in self._matching([term]):
                matched[self.templates[number].labels.get(label)].append(number)
            self._keep_apart(Relation.AVOIDS, term.topology_key, holders, matched)

    def _link_ports(self) -> None:
        users: dict[tuple[int, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, template in enumerate(self.templates):
            for each in template.ports:
                users[each.port, each.protocol][each.address].append(number)
        for by_address in users.values():
            for address, holders in by_address.items():
                rivals = holders + ([] if address == ANY_ADDRESS else by_address.get(ANY_ADDRESS, []))
                self._keep_apart(Relation.AVOIDS_PORT, None, {None: holders}, {None: rivals})

    def _keep_apart(self, relation: int, key: str | None, *sides: Mapping[str | None, list[int]]) -> None:
        """Each side avoids the other, but for the pods that are listed under the same value on both."""
        for own, other in (sides, sides[::-1]) if all(sides) else ():
            group = self._group(Relation.MEMBER, key, (each for listed in other.values() for each in listed))
            for value, numbers in own.items():
                is_exempt = value is not None and value in other
                exempt = self._group(Relation.MEMBER, key, other[value]) if is_exempt else NONE
                self._spend(len(numbers))
                for number in numbers:
                    if exempt != group and (relation == Relation.AVOIDS_PORT or not self.templates[number].is_bound):
                        is_mutual = number in self._members[group] and not (
                            is_exempt and number in self._members[exempt]
                        )
                        self.ties[number].append(Tie(relation, group, key, exempt, is_mutual))

    def _link_affinity(self) -> None:
        """Kubernetes counts only the pods that match all of a pod's terms."""
        needers: dict[tuple[Term, ...], list[int]] = defaultdict(list)
        for number, template in enumerate(self.templates):
            if template.affinity and not template.is_bound:
                needers[tuple(template.affinity)].append(number)
        for terms, numbers in needers.items():
            peers = frozenset(self._matching(terms))
            self.unmatched += () if peers else terms
            founders = {self.templates[each].job for each in peers.difference(numbers)}
            for key in dict.fromkeys(term.topology_key for term in terms):
                group = self._group(Relation.PEER, key, peers)
                for number in numbers:
                    job = self.templates[number].job
                    has_founder = any(each is None or each != job for each in founders)
                    self.ties[number].append(Tie(Relation.NEEDS, group, key, NONE, number in peers, has_founder))

    def _link_preferences(self) -> None:
        """A preferred term draws its pod to those that it matches, and them to it. A required one only draws them."""
        holders: dict[tuple[int, Term, int], list[int]] = defaultdict(list)
        for number, template in enumerate(self.templates):
            for term, weight in template.preferences:
                holders[Relation.PREFERS, term, weight].append(number)
            for term in template.affinity:
                holders[Relation.IS_NEEDED, term, 1].append(number)
        weights = Counter[tuple[int, Tie]]()
        for (relation, term, weight), numbers in holders.items():
            key, matched = term.topology_key, self._matching([term])
            sides = [(matched, numbers), (numbers, matched)][: 2 if relation == Relation.PREFERS else 1]
            for drawn, drawing in sides if matched else ():
                tie = Tie(relation, self._group(Relation.COUNTED, key, drawing), key)
                weights.update({(number, tie): weight for number in drawn})
        for (number, tie), weight in weights.items():
            self.ties[number].append(tie._replace(weight=weight))

    def _link_spread(self) -> None:
        holders: dict[tuple[Term, int], list[int]] = defaultdict(list)
        groups: dict[int, list[int]] = defaultdict(list)
        for number, template in enumerate(self.templates):
            for constraint in template.spread:
                holders[constraint].append(number)
            if template.spread_group is not None:
                groups[template.spread_group].append(number)
        for (term, skew), numbers in holders.items():
            key = None if term.topology_key == HOSTNAME_LABEL else term.topology_key
            # Here an empty selector matches no pod.
            self._spread(Relation.SPREADS, key, skew, numbers, self._matching([term]) if term.requirements else ())
        for numbers in groups.values():
            unconstrained = [each for each in numbers if not self.templates[each].spread]
            for key, skew in DEFAULT_SKEWS.items():
                self._spread(Relation.SPREADS_BY_DEFAULT, key, skew, unconstrained, numbers)

    def _spread(self, relation: int, key: str | None, skew: int, holders: list[int], counted: Iterable[int]) -> None:
        tie = Tie(relation, self._group(Relation.COUNTED, key, counted), key, weight=skew)
        for number in holders:
            self.ties[number].append(tie)

    def _matching(self, terms: Sequence[Term]) -> list[int]:
        choices: list[list[Sequence[int]]] = [
            [self._with_label.get((each.key, value), []) for value in each.values]
            for term in terms
            for each in term.requirements
            if each.operator == "In"
        ]
        choices.append([range(len(self.templates))])
        fewest = min(choices, key=lambda lists: sum(map(len, lists)))
        self._spend(sum(map(len, fewest)))
        return [each for listed in fewest for each in listed if all(map(self.templates[each].is_matched_by, terms))]

    def _group(self, relation: int, key: str | None, numbers: Iterable[int]) -> int:
        members = frozenset(numbers)
        group = self._groups.setdefault((relation, key, members), len(self._members))
        if group == len(self._members):
            self._members.append(members)
            for number in members:
                self.ties[number].append(Tie(relation, group, key))
        return group

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.TERM_PAIRS:
            raise InputError(
                f"pod affinity: the trace is above the limit of {limits.TERM_PAIRS:,} pairs of a term and a kind of "
                "pod that it may match; let each term select fewer pods, or let more jobs have the same term"
            )


def outlines(templates: Sequence[Template], ties: Sequence[Sequence[Tie]]) -> list[tuple[Tie, ...]]:
    """Each template's ties, with the groups that concern one job alone numbered within that job.

    So jobs that each keep their own pods apart, or together, have equal outlines and can share a job class.
    """
    owners: dict[int, int | None] = {}
    for template, own in zip(templates, ties, strict=True):
        for group in (each for tie in own for each in (tie.group, tie.exempt) if each != NONE):
            owners[group] = template.job if owners.get(group, template.job) == template.job else None
    counts: dict[int, int] = defaultdict(int)
    numbers = {NONE: NONE}
    for group, job in owners.items():
        numbers[group] = group
        if job is not None:
            counts[job] += 1
            numbers[group] = NONE - counts[job]
    return [tuple(tie._replace(group=numbers[tie.group], exempt=numbers[tie.exempt]) for tie in own) for own in ties]
