"""The lint rules that compare plugins with queues and jobs: fields that no plugin reads, or that stop one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lab.diagnosis.candidates import (
    Candidate,
    Confirmation,
    Pool,
    Reproducer,
    amount_text,
    breaks,
    changed,
    job_of,
    short_of,
)
from lab.diagnosis.lint_context import LintContext
from lab.formats.written import quantities
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.model.units import CPU, GPU, MEMORY, short_name, unit_of
from lab.schedulers.volcano.conf import QUEUE_PLUGINS, Conf, Entry
from lab.schedulers.volcano.lint import probes
from lab.schedulers.volcano.lint.conf_edits import flagged, having, location_of, replacing, slots, without


def _conf(context: LintContext) -> Conf | None:
    """The conf, or None if the input names none: the queues may then run under any."""
    return None if context.chosen.is_assumed else Conf.of(context.policy)


def both_queue_plugins(context: LintContext) -> Iterator[Candidate]:
    conf = _conf(context)
    if conf and len(listed := slots(conf, QUEUE_PLUGINS)) == 2:
        queues = [{"name": name, "deserved": {"cpu": cpu}} for name, cpu in (("a", 6), ("b", 2))]
        repro = probes.both_want_all(context.policy, *queues)
        fixed = replace(repro, policy=without(context.policy, "proportion"))
        fix = "remove proportion to go by `deserved`, or capacity to go by weights"
        effect = "a queue that deserves 6 of 8 CPUs is held to its share by weight, 4"
        confirmation = Confirmation(repro, short_of("first", 6), effect, fix, fixed)
        cause = "proportion and capacity are both listed"
        yield Candidate("proportion-with-capacity", location_of(context, max(listed.values())), cause, confirmation)


def unread_shares(context: LintContext) -> Iterator[Candidate]:
    """Queues that differ only in a field, `weight` or `deserved`, that the listed plugin does not read."""
    conf, queues = _conf(context), context.leaves
    listed = slots(conf, QUEUE_PLUGINS) if conf and "tiers" in context.chosen.places else {}
    if not conf or len(listed) != 1 or len(queues) < 2:
        return
    ((plugin, slot),), weights = listed.items(), {name: each.weight for name, each in queues.items()}
    stated = {name: each for name, each in queues.items() if any(each.deserved.values())}
    shares = {name: each.deserved for name, each in stated.items() if each.deserved != each.guarantee}
    has_quotas = stated or any(each.guarantee for each in queues.values())
    if plugin == "capacity" and len({*weights.values()}) > 1 and not has_quotas:
        field, name, other = "weight", max(weights, key=lambda each: weights[each]), "proportion"
        entries = [{"name": name, "weight": 3}, {"name": f"not-{name}", "weight": 1}]
    elif plugin == "proportion" and len({*weights.values()}) == 1 and len({repr(each) for each in shares.values()}) > 1:
        field, name, other = "deserved", max(shares, key=lambda each: list(shares[each].values())), "capacity"
        entries = [{"name": name, "deserved": {"cpu": 6}}, {"name": f"not-{name}", "deserved": {"cpu": 2}}]
    else:
        return
    repro = probes.both_want_all(context.policy, entries[1], entries[0])
    fixed = replace(repro, policy=replacing(context.policy, slot, Entry(other)))
    fix = f"use {other} in place of {plugin}, or give the queues {'`deserved`' if field == 'weight' else 'weights'}"
    confirmation = Confirmation(
        repro, short_of("second", 6), "a queue that should have three quarters of a busy cluster gets less", fix, fixed
    )
    yield Candidate(
        f"{field}-ignored",
        context.queue_location(name, field if field == "weight" else f"deserved:{next(iter(shares[name]))}"),
        f"the queues differ in `{field}`, which {plugin} does not read",
        confirmation,
    )


def unread_capability(context: LintContext) -> Iterator[Candidate]:
    if not (conf := _conf(context)):
        return
    listed = slots(conf, QUEUE_PLUGINS)
    capped = [name for name, each in context.queues.items() if any(each.capability.values()) and name != "root"]
    if not slots(conf, QUEUE_PLUGINS, "enabledAllocatable") and (
        leaves := [each for each in capped if each in context.leaves]
    ):
        plugin = next(iter(listed), "proportion")
        cause = f"{plugin} has enabledAllocatable off" if listed else "neither proportion nor capacity takes part"
        fix = "remove that flag" if listed else "add proportion or capacity"
        yield _overrun(context, leaves[:1], cause, fix, having(context.policy, plugin, "enabledAllocatable"))
    for parent in (each for each in capped if each in context.children and not conf.is_tree):
        below = [context.queues[each].capability for each in context.children[parent]]
        if any(
            sum(each.get(key, most + 1) for each in below) > most
            for key, most in context.queues[parent].capability.items()
        ):
            policy = having(without(context.policy, "proportion"), "capacity", "enabledAllocatable")
            policy = flagged(policy, ["capacity"], "enableHierarchy", True)
            fix = "use capacity with enableHierarchy: true, from Volcano 1.12"
            if conf.switches["queue_tree"] == "no":
                policy = changed(policy, version="1.12")
            yield _overrun(
                context, [parent, context.children[parent][0]], "no plugin reads the tree of queues", fix, policy
            )
            return


def _overrun(context: LintContext, names: list[str], cause: str, fix: str, policy: Policy) -> Candidate:
    """`names` has the capped queue, and perhaps a child of it."""
    resource, most = next(each for each in context.queues[names[0]].capability.items() if each[1])
    pool = Pool(resource, [most, 2 * most])
    queues: list[dict[str, Any]] = [
        {"name": names[0], "capability": pool.of(most)},
        *({"name": each, "parent": names[0]} for each in names[1:]),
    ]
    job = pool.job("work", names[-1], most, replicas=2, min_replicas=1)
    story = f"An elastic job asks for twice the capability.{pool.note}"
    repro = Reproducer(story, context.policy, nodes=[pool.node(2 * most)], queues=queues, jobs=[job])
    effect = f"a job runs {amount_text(2 * most, resource)}"
    confirmation = Confirmation(repro, breaks("no-queue-overuse"), effect, fix, replace(repro, policy=policy))
    return Candidate(
        "capability-ignored",
        context.queue_location(names[0], f"capability:{resource}"),
        f"queue {quoted(names[0])} has a capability of {amount_text(most, resource)}, but {cause}",
        confirmation,
    )


def capability_leaves_out(context: LintContext) -> Iterator[Candidate]:
    """In Volcano 0.4, and at the root of a tree, a resource that a capability leaves out is limited to 0."""
    if not (conf := _conf(context)):
        return
    is_raw = conf.switches["ceiling"] == "raw" and conf.switches["admission"] != "none"
    for name, queue in context.queues.items():
        is_root = name == "root" and conf.is_tree
        wanted = [CPU, MEMORY, GPU] if is_root and context.hardware.get(GPU) else [CPU, MEMORY]
        lacking = [each for each in wanted if each not in queue.capability]
        if queue.capability and lacking and (is_raw or is_root):
            yield _incomplete(context, name, lacking)


def _incomplete(context: LintContext, name: str, lacking: list[str]) -> Candidate:
    capability, need = context.queues[name].capability, {lacking[0]: unit_of(lacking[0])}
    below = [{"name": "team", "parent": name}] if name == "root" else []
    job = job_of("work", "team" if below else name, need)
    node = {"name": "node", "resources": {"cpu": 8, "memory": "64Gi", "gpu": 8}}
    story, words = "A small job, on an idle node.", " and ".join(map(short_name, lacking))
    queue = {"name": name, "capability": quantities(capability)}
    repro = Reproducer(story, context.policy, nodes=[node], queues=[queue, *below], jobs=[job])
    fixed = replace(repro, queues=[queue | {"capability": quantities({**capability, **need})}, *below])
    return Candidate(
        "capability-incomplete",
        context.queue_location(name, f"capability:{next(iter(capability))}"),
        f"the capability of queue {quoted(name)} leaves out {words}, which here means 0",
        Confirmation(repro, short_of("work"), "no job that asks for any is admitted", f"list {words} too", fixed),
        topic=name,
    )


def tree_refused(context: LintContext) -> Iterator[Candidate]:
    """A queue with a quota that its parent lacks. Sums above the parent's quota are left to another rule."""
    conf = _conf(context)
    if not (conf and conf.is_tree and conf.switches["queue_tree"] == "checked"):
        return
    for name, queue in context.queues.items():
        parent = context.queues[queue.parent] if queue.parent not in (None, "root") and queue.parent else None
        for field in ("capability", "deserved", "guarantee"):
            for resource, own in getattr(queue, field).items():
                limit = getattr(parent, field).get(resource) if parent else context.hardware.get(resource)
                inherits = resource in (CPU, MEMORY) or conf.switches["inherit_scalars"] == "yes"
                if parent and limit is None and (field != "capability" or not inherits):
                    limit = 0
                elif field != "capability":
                    continue
                if name != "root" and limit is not None and own > limit:
                    yield _tree_refused(context, name, queue.parent if parent else None, field, resource, limit)
                    return


def _tree_refused(
    context: LintContext, name: str, parent: str | None, field: str, resource: str, limit: int
) -> Candidate:
    own = getattr(context.queues[name], field)[resource]
    pool = Pool(resource, [own, limit])
    size = max(own, unit_of(resource)) if parent else limit
    child = {"name": name, field: pool.of(own)} | ({"parent": parent} if parent else {})

    def repro(amount: int) -> Reproducer:
        above = [{"name": parent} | ({field: pool.of(amount)} if amount else {})] if parent else []
        node = {"name": "cluster", "resources": {"cpu": 1} | pool.of(size if parent else amount)}
        story = f"A small job of an unrelated queue, on an idle cluster.{pool.note}"
        return Reproducer(story, context.policy, nodes=[node], queues=[*above, child], jobs=[probes.job("work", 1)])

    whose = f"its parent {quoted(parent)}" if parent else "the cluster"
    effect = "this version then refuses the whole tree, and schedules nothing in any queue"
    fix = f"lower it, or give {whose} as much"
    return Candidate(
        "tree-refused",
        context.queue_location(name, f"{field}:{resource}"),
        f"queue {quoted(name)} has a {field} of {amount_text(own, resource)}, "
        f"and {whose} has {amount_text(limit, resource)}",
        Confirmation(repro(limit), short_of("work"), effect, fix, repro(own)),
    )


def tree_cut(context: LintContext) -> Iterator[Candidate]:
    """A parent loses its deserved amount of an extended resource while no job below it asks for any."""
    conf = _conf(context)
    if not (conf and conf.is_tree and conf.switches["cut_to_request"] == "yes"):
        return
    for name, queue in context.queues.items():
        if queue.parent in (None, "root") or not queue.parent:
            continue
        for resource in sorted(queue.deserved.keys() - {CPU, MEMORY}):
            if not context.queues[queue.parent].guarantee.get(resource):
                yield _tree_cut(context, name, queue.parent, resource)
                return


def _tree_cut(context: LintContext, name: str, parent: str, resource: str) -> Candidate:
    amount = max(context.queues[name].deserved[resource], unit_of(resource))
    pool = Pool(resource, [amount])
    above, child = {"name": parent, "deserved": pool.of(amount)}, {"name": name, "deserved": pool.of(amount)}
    repro = Reproducer(
        f"A small job of an unrelated queue, on an idle cluster.{pool.note}",
        context.policy,
        nodes=[{"name": "cluster", "resources": {"cpu": 1} | pool.of(amount)}],
        queues=[above, child | {"parent": parent}],
        jobs=[probes.job("work", 1)],
    )
    fixed = replace(repro, queues=[above | {"guarantee": pool.of(amount)}, child | {"parent": parent}])
    effect = f"while no job below {quoted(parent)} asks for any, this version schedules nothing in any queue"
    fix = f"guarantee {quoted(parent)} what its children deserve, or upgrade to 1.12"
    return Candidate(
        "tree-refused",
        context.queue_location(name, f"deserved:{resource}"),
        f"queue {quoted(name)} states a deserved amount of {short_name(resource)}, "
        f"and its parent {quoted(parent)} has no guarantee of it",
        Confirmation(repro, short_of("work"), effect, fix, fixed),
        topic=parent,
    )


def needed_by_jobs(context: LintContext) -> Iterator[Candidate]:
    if not (conf := _conf(context)):
        return
    has_gangs = any(job.min_replicas > 1 for job in context.jobs)
    selects = any(any(task.constraint) for job in context.jobs for task in job.tasks)
    for plugin, flag, is_needed, probe, effect in (
        ("gang", "enableJobReady", has_gangs, probes.short_gang, "a gang starts below its minimum"),
        ("predicates", "enablePredicate", selects, probes.selector, "a pod runs on a node that its selector rules out"),
    ):
        if is_needed and not conf.plugin(plugin):
            repro = probe(context.policy)
            fixed = replace(repro, policy=having(context.policy, plugin, flag))
            confirmation = Confirmation(repro, lambda seen: any(seen.running.values()), effect, f"add {plugin}", fixed)
            cause = f"the jobs rely on the plugin {plugin}, which is not listed"
            yield Candidate("plugin-missing", context.chosen.location_of("tiers"), cause, confirmation, topic=plugin)


RULES = (
    both_queue_plugins,
    unread_shares,
    unread_capability,
    capability_leaves_out,
    tree_refused,
    tree_cut,
    needed_by_jobs,
)
