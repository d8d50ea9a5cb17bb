"""Volcano's plugins against what the queues and jobs say: fields that no plugin reads, or that stop one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lab.commands.lint import probes
from lab.commands.lint.confs import QUEUE_PLUGINS, changed, flagged, having, replacing, seats, site_of, without
from lab.commands.lint.demo import Demo, Pool, spelt
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial, breaks, short_of
from lab.formats.written import quantities
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.model.units import CPU, GPU, MEMORY, short_name, unit_of
from lab.schedulers.volcano.conf import Conf, Entry


def _conf(subject: Subject) -> Conf | None:
    """Queues that come without a conf say nothing about the one that they run under."""
    return None if subject.chosen.is_assumed else subject.policy.config_if(Conf)


def both_queue_plugins(subject: Subject) -> Iterator[Suspicion]:
    conf = _conf(subject)
    if conf and len(listed := seats(conf, QUEUE_PLUGINS)) == 2:
        demo = probes.both_want_all(
            subject.policy, *({"name": n, "deserved": {"cpu": c}} for n, c in (("a", 6), ("b", 2)))
        )
        mended = replace(demo, policy=without(subject.policy, "proportion"))
        mend = "remove proportion to go by `deserved`, or capacity to go by weights"
        effect = "a queue that deserves 6 of 8 CPUs is held to its share by weight, 4"
        trial = Trial(demo, short_of("first", 6), effect, mend, mended)
        yield Suspicion(
            "proportion-with-capacity",
            site_of(subject, max(listed.values())),
            "proportion and capacity are both listed",
            trial,
        )


def unread_shares(subject: Subject) -> Iterator[Suspicion]:
    """Only where the unread field is all that tells the queues apart."""
    conf, queues = _conf(subject), subject.leaves
    listed = seats(conf, QUEUE_PLUGINS) if conf and "tiers" in subject.chosen.places else {}
    if not conf or len(listed) != 1 or len(queues) < 2:
        return
    ((plugin, seat),), weights = listed.items(), {name: each.weight for name, each in queues.items()}
    stated = {name: each for name, each in queues.items() if any(each.deserved.values())}
    shares = {name: each.deserved for name, each in stated.items() if each.deserved != each.guarantee}
    if (
        plugin == "capacity"
        and len({*weights.values()}) > 1
        and not stated
        and not any(each.guarantee for each in queues.values())
    ):
        field, name, other = "weight", max(weights, key=lambda each: weights[each]), "proportion"
        entries = [{"name": name, "weight": 3}, {"name": f"not-{name}", "weight": 1}]
    elif plugin == "proportion" and len({*weights.values()}) == 1 and len({repr(each) for each in shares.values()}) > 1:
        field, name, other = "deserved", max(shares, key=lambda each: list(shares[each].values())), "capacity"
        entries = [{"name": name, "deserved": {"cpu": 6}}, {"name": f"not-{name}", "deserved": {"cpu": 2}}]
    else:
        return
    demo = probes.both_want_all(subject.policy, entries[1], entries[0])
    mended = replace(demo, policy=replacing(subject.policy, seat, Entry(other)))
    mend = f"use {other} in place of {plugin}, or give the queues {'`deserved`' if field == 'weight' else 'weights'}"
    trial = Trial(
        demo, short_of("second", 6), "a queue that should have three quarters of a busy cluster gets less", mend, mended
    )
    yield Suspicion(
        f"{field}-ignored",
        subject.queue_site(name, field if field == "weight" else f"deserved:{next(iter(shares[name]))}"),
        f"the queues differ in `{field}`, which {plugin} does not read",
        trial,
    )


def unread_capability(subject: Subject) -> Iterator[Suspicion]:
    if not (conf := _conf(subject)):
        return
    listed = seats(conf, QUEUE_PLUGINS)
    capped = [name for name, each in subject.queues.items() if any(each.capability.values()) and name != "root"]
    if not seats(conf, QUEUE_PLUGINS, "enabledAllocatable") and (
        leaves := [each for each in capped if each in subject.leaves]
    ):
        plugin = next(iter(listed), "proportion")
        cause = f"{plugin} has enabledAllocatable off" if listed else "neither proportion nor capacity takes part"
        mend = "remove that flag" if listed else "add proportion or capacity"
        yield _overrun(subject, leaves[:1], cause, mend, having(subject.policy, plugin, "enabledAllocatable"))
    for parent in (each for each in capped if each in subject.children and not conf.is_tree):
        below = [subject.queues[each].capability for each in subject.children[parent]]
        if any(
            sum(each.get(key, most + 1) for each in below) > most
            for key, most in subject.queues[parent].capability.items()
        ):
            policy = having(without(subject.policy, "proportion"), "capacity", "enabledAllocatable")
            policy = flagged(policy, ["capacity"], "enableHierarchy", True)
            mend = "use capacity with enableHierarchy: true, from Volcano 1.12"
            if conf.switches["capacity"] in ("no", "flat"):
                policy = changed(policy, version="1.12")
            yield _overrun(
                subject, [parent, subject.children[parent][0]], "no plugin reads the tree of queues", mend, policy
            )
            return


def _overrun(subject: Subject, names: list[str], cause: str, mend: str, policy: Policy) -> Suspicion:
    """`names` has the capped queue, and perhaps a child of it."""
    resource, most = next(each for each in subject.queues[names[0]].capability.items() if each[1])
    pool = Pool(resource, [most, 2 * most])
    queues: list[dict[str, Any]] = [
        {"name": names[0], "capability": pool.of(most)},
        *({"name": each, "parent": names[0]} for each in names[1:]),
    ]
    job = pool.job("work", names[-1], most, replicas=2, min_replicas=1)
    demo = Demo(
        f"An elastic job asks for twice the capability.{pool.note}",
        subject.policy,
        [pool.node(2 * most)],
        queues,
        [job],
    )
    trial = Trial(
        demo, breaks("no-queue-overuse"), f"a job runs {spelt(2 * most, resource)}", mend, replace(demo, policy=policy)
    )
    return Suspicion(
        "capability-ignored",
        subject.queue_site(names[0], f"capability:{resource}"),
        f"queue {quoted(names[0])} has a capability of {spelt(most, resource)}, but {cause}",
        trial,
    )


def capability_leaves_out(subject: Subject) -> Iterator[Suspicion]:
    """To Volcano 0.4, and to the root of a tree, what a capability leaves out is 0."""
    if not (conf := _conf(subject)):
        return
    is_raw = conf.switches["ceiling"] == "raw" and conf.switches["admission"] != "none"
    for name, queue in subject.queues.items():
        is_root = name == "root" and conf.is_tree
        wanted = [CPU, MEMORY, GPU] if is_root and subject.hardware.get(GPU) else [CPU, MEMORY]
        lacking = [each for each in wanted if each not in queue.capability]
        if queue.capability and lacking and (is_raw or is_root):
            yield _incomplete(subject, name, lacking)


def _incomplete(subject: Subject, name: str, lacking: list[str]) -> Suspicion:
    capability, need = subject.queues[name].capability, {lacking[0]: unit_of(lacking[0])}
    below = [{"name": "team", "parent": name}] if name == "root" else []
    job = {"name": "work", "queue": "team" if below else name, "requests": quantities(need)}
    node = {"name": "node", "resources": {"cpu": 8, "memory": "64Gi", "gpu": 8}}
    story, words = "A small job, on an idle node.", " and ".join(map(short_name, lacking))
    demo, mended = (
        Demo(story, subject.policy, [node], [{"name": name, "capability": quantities(each)}, *below], [job])
        for each in (capability, {**capability, **need})
    )
    return Suspicion(
        "capability-incomplete",
        subject.queue_site(name, f"capability:{next(iter(capability))}"),
        f"the capability of queue {quoted(name)} leaves out {words}, which here means 0",
        Trial(demo, short_of("work"), "no job that asks for any is admitted", f"list {words} too", mended),
        topic=name,
    )


def tree_refused(subject: Subject) -> Iterator[Suspicion]:
    """Sums above the parent's own figure are another rule's."""
    conf = _conf(subject)
    if not (conf and conf.is_tree and conf.switches["capacity"] == "tree-checked"):
        return
    for name, queue in subject.queues.items():
        parent = subject.queues[queue.parent] if queue.parent not in (None, "root") and queue.parent else None
        for field in ("capability", "deserved", "guarantee"):
            for resource, own in getattr(queue, field).items():
                limit = getattr(parent, field).get(resource) if parent else subject.hardware.get(resource)
                if parent and limit is None and (field != "capability" or resource not in (CPU, MEMORY)):
                    limit = 0
                elif field != "capability":
                    continue
                if name != "root" and limit is not None and own > limit:
                    yield _frozen(subject, name, queue.parent if parent else None, field, resource, limit)
                    return


def _frozen(subject: Subject, name: str, parent: str | None, field: str, resource: str, limit: int) -> Suspicion:
    own = getattr(subject.queues[name], field)[resource]
    pool = Pool(resource, [own, limit])
    size = max(own, unit_of(resource)) if parent else limit
    child = {"name": name, field: pool.of(own)} | ({"parent": parent} if parent else {})

    def demo(amount: int) -> Demo:
        above = [{"name": parent} | ({field: pool.of(amount)} if amount else {})] if parent else []
        node = {"name": "cluster", "resources": {"cpu": 1} | pool.of(size if parent else amount)}
        story = f"A small job of an unrelated queue, on an idle cluster.{pool.note}"
        return Demo(story, subject.policy, [node], [*above, child], [probes.job("work", 1)])

    whose = f"its parent {quoted(parent)}" if parent else "the cluster"
    effect = "this version then refuses the whole tree, and schedules nothing in any queue"
    mend = f"lower it, or give {whose} as much"
    return Suspicion(
        "tree-refused",
        subject.queue_site(name, f"{field}:{resource}"),
        f"queue {quoted(name)} has a {field} of {spelt(own, resource)}, and {whose} has {spelt(limit, resource)}",
        Trial(demo(limit), short_of("work"), effect, mend, demo(own)),
    )


def needed_by_jobs(subject: Subject) -> Iterator[Suspicion]:
    conf, tasks = _conf(subject), [task for job in subject.jobs for task in job.tasks]
    needs = (
        ("gang", "enableJobReady", any(job.min_replicas > 1 for job in subject.jobs), probes.short_gang),
        (
            "predicates",
            "enablePredicate",
            any(task.node_selector or task.gpu_models for task in tasks),
            probes.selector,
        ),
    )
    effects = {
        "gang": "a gang starts below its minimum",
        "predicates": "a pod runs on a node that its selector rules out",
    }
    for plugin, flag, is_needed, probe in needs if conf else ():
        if conf and is_needed and not conf.plugin(plugin):
            demo = probe(subject.policy)
            mended = replace(demo, policy=having(subject.policy, plugin, flag))
            trial = Trial(demo, lambda seen: any(seen.running.values()), effects[plugin], f"add {plugin}", mended)
            cause = f"the jobs rely on the plugin {plugin}, which is not listed"
            yield Suspicion("plugin-missing", subject.chosen.site_of("tiers"), cause, trial, topic=plugin)


RULES = [both_queue_plugins, unread_shares, unread_capability, capability_leaves_out, tree_refused, needed_by_jobs]
