"""The `policies` of a Volcano Job and of its tasks: what the job controller does when something happens to a pod."""

from collections.abc import Mapping

from lab.formats.kubernetes.sections import Section, choice, duration, listing, whole
from lab.model.errors import quoted

DEFAULT_MAX_RETRY = 3

_event = choice("*", "PodFailed", "PodEvicted", "PodPending", "Unknown", "TaskCompleted", "TaskFailed", "JobUpdated")
_ENDINGS = ("AbortJob", "TerminateJob", "CompleteJob")
_action = choice(*_ENDINGS, "RestartJob", "RestartTask", "RestartPod", "RestartPartition", "ResumeJob")
_NEVER_HAPPEN = ("PodFailed", "TaskFailed", "JobUpdated")
"""In a trace no container fails, and no job is edited."""

Policies = Mapping[str, str]
"""The action for each event."""


def read_policies(owner: Section) -> Policies:
    """Refuses what Volcano's webhook refuses, and names each policy that could act in a run and is not modelled."""
    actions: dict[str, str] = {}
    exit_codes: set[int] = set()
    for policy in owner.sections("policies"):
        events, action, code = _events(policy), policy.require("action", _action), _exit_code(policy)
        if bool(events) == (code is not None):
            raise policy.place.error("a policy has either events or an `exitCode`; give it one of the two")
        if code in exit_codes or not actions.keys().isdisjoint(events):
            raise policy.place.error("an earlier policy has the same event or exit code; keep one")
        exit_codes |= {code} if code else set()
        actions |= dict.fromkeys(events, action)
        is_delayed = bool(policy.get("timeout", duration))
        for event in (event for event in events if not _is_modelled(event, action, is_delayed)):
            owner.omit(f"the policy {quoted(action)} on {quoted(event)}" + " with a timeout" * is_delayed)
        policy.omit_unread("policy")
    if "*" in actions and len(actions) > 1:
        raise owner.place.at("policies").error("the event `*` covers all the others; remove it, or them")
    return actions


def _events(policy: Section) -> list[str]:
    listed = policy.get("events", lambda written: list(map(_event, listing(written)))) or []
    return [*listed, policy.require("event", _event)] if policy.text("event") else listed


def _exit_code(policy: Section) -> int | None:
    code = policy.get("exitCode", whole(-(2**31), 2**31 - 1))
    if code == 0:
        raise policy.place.at("exitCode").error("0 is no error; name another exit code")
    return code


def _is_modelled(event: str, action: str, is_delayed: bool) -> bool:
    if event == "PodPending":
        return not is_delayed  # without a timeout, the controller ignores it
    if event == "TaskCompleted":
        return action in _ENDINGS  # a job's tasks all end when its duration is over
    return event in _NEVER_HAPPEN or (event == "PodEvicted" and action in (*_ENDINGS, "RestartJob") and not is_delayed)


def max_retry(of_task: Policies, of_job: Policies, written: int | None) -> int | None:
    """The job field `max_retry`. An action that ends the job is a restart that the job does not survive."""
    action = next(filter(None, (each.get(event) for each in (of_task, of_job) for event in ("PodEvicted", "*"))), None)
    return 1 if action in _ENDINGS else (written or DEFAULT_MAX_RETRY) if action == "RestartJob" else None
