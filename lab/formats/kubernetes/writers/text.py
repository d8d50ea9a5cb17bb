"""An export as text: the manifests in YAML, and the steps as a shell script."""

import re
import shlex
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence

import yaml

from lab.formats.kubernetes.writers.timeline import Timeline
from lab.formats.kubernetes.writers.values import seconds, settled

MANIFESTS, STEPS = "manifests.yaml", "steps.sh"

_WIDTH = 116
_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][-\w./]*", re.IGNORECASE | re.ASCII)
_USAGE = """\
Run `sh {steps} CONTEXT` beside {manifests}, with the kubectl context of a cluster that you can throw away: this
replaces the scheduler's configuration. {needs} Take the stage pod-complete out of kwok, since these steps delete
each job when the lab has it finish. An instant starts once the one before has settled (SETTLE seconds). Where the time
itself matters, as to sla or waitForPodsReady, set REAL_TIME=1. It stops at the first kubectl that fails."""
_FUNCTIONS = """\
set -e
context=${{1:?name the kubectl context}}
manifests=${{MANIFESTS:-$(dirname "$0")/{manifests}}}
kubectl() {{ command kubectl --context "$context" "$@" || stop $? "$*"; }}
stop() {{ printf 'stopped, because this failed: kubectl %s\\n' "$2" >&2; exit "$1"; }}
# Objects are created a second apart, since their age is counted in whole seconds.
apply() {{ kubectl apply -f "$manifests" -l "lab/step=$1"; sleep 1; }}
at() {{
  while [ -n "$REAL_TIME" ] && [ $(($(date +%s) - began)) -lt "${{1%.*}}" ]; do sleep 1; done
  echo "== at $1 s"; {hold}
}}
look() {{
  {release}
  sleep "${{SETTLE:-15}}"
  {shown}
  printf 'the lab: %s\\n' "$@"
}}"""


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        """Kubernetes takes more plain words for booleans and numbers than PyYAML does."""
        style = None if _PLAIN.fullmatch(text) else "|" if text.endswith("\n") else "'" if '"' in text else '"'
        node: yaml.Node = self.represent_scalar("tag:yaml.org,2002:str", text, style)
        return node


_Dumper.add_representer(str, _Dumper.represent_text)


def manifests_text(timeline: Timeline, title: str, steps: str | None) -> str:
    """With the steps at its head, if they have no file of their own."""
    where = f"Save it as {MANIFESTS}, and take the steps out of it:" if steps else f"See {STEPS}."
    use = f"`lab run` on this file repeats it in the lab. A cluster has to get it step by step, never whole. {where}"
    lines = list(_comments([title, use]))[:-1]
    if steps:
        lines += [f"#   sed -n 's/^#|//p' {MANIFESTS} > {STEPS}", "#", *(f"#|{line}" for line in steps.splitlines())]
    header = "".join(f"{line}\n" for line in lines)
    return header + yaml_text(map(settled, timeline.plan.objects))


def yaml_text(documents: Iterable[object]) -> str:
    return str(yaml.dump_all(documents, Dumper=_Dumper, explicit_start=True, sort_keys=False, width=2**30))


def steps_text(timeline: Timeline, about: Sequence[str], expected: Mapping[int, Sequence[str]]) -> str:
    """`expected` says, by time, what the lab has happen."""
    writer, commands = timeline.writer, timeline.plan.commands
    usage = _USAGE.format(steps=STEPS, manifests=MANIFESTS, needs=" ".join(writer.needs))
    shown = "; ".join(f"kubectl get {each}" for each in writer.shown)
    lines = [
        *_comments([*about, usage]),
        _FUNCTIONS.format(manifests=MANIFESTS, hold=writer.hold, release=writer.release, shown=shown),
        "",
        *commands[None],
        "began=$(date +%s)",
    ]
    for at in sorted({*expected, *(each for each in commands if each is not None)}):
        said = (shlex.quote(_one_line(each)) for each in expected.get(at) or ["no pod starts or stops"])
        lines += ["", f"at {seconds(at)}", *commands.get(at, ()), " \\\n  ".join(["look", *said])]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _comments(paragraphs: Sequence[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (f"# {line}" for line in textwrap.wrap(_one_line(paragraph), _WIDTH, break_on_hyphens=False))
        yield "#"
