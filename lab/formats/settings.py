"""`--set PATH=VALUE`, taken apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.formats.documents import parse_yaml
from lab.model.errors import InputError, quoted, suggestion

SECTIONS = ("nodes", "queues", "jobs", "changes", "policy", "load")
EVERY = "*"


@dataclass(frozen=True)
class Setting:
    written: str
    section: str
    path: str  # what follows the section
    value: Any

    @property
    def where(self) -> str:
        return f"--set {quoted(self.written)}"

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.where}: {problem}")


def nested(path: str, value: Any) -> Any:
    """Turns `a.b` and 1 into {a: {b: 1}}."""
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


def parse_settings(texts: Sequence[str]) -> list[Setting]:
    return [_parse(text) for text in texts]


def _parse(text: str) -> Setting:
    target, equals, value = text.partition("=")
    section, _, path = target.strip().partition(".")
    where = f"--set {quoted(text)}"
    if not equals or not value.strip():
        raise InputError(f"{where}: write PATH=VALUE, like queues.a.capability.gpu=16")
    if section not in SECTIONS:
        raise InputError(f"{where}: unknown section {quoted(section)}; {suggestion(section, SECTIONS)}")
    if (section == "load") == bool(path):
        raise InputError(f"{where}: write a path like load, policy.placement or nodes.NAME.count")
    is_structured = value.strip().startswith(("[", "{", "'", '"')) or value.strip() in ("null", "~")
    return Setting(text, section, path, parse_yaml(value, where)[0].value if is_structured else value.strip())
