"""Recognises files that are plainly not for the lab, which a pre-commit hook passes along with the queues.

A file that might be the lab's own with a typo in it does not count, so that its reader reports the typo.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lab.formats.documents import Place, read_documents
from lab.formats.kubernetes.kinds import is_unrelated
from lab.formats.rendering import KUSTOMIZATIONS
from lab.formats.scenarios import ScenarioEntry
from lab.formats.sniff import DOCUMENT_SUFFIXES, FileHead
from lab.model.errors import InputError
from lab.schedulers.policies import PolicyEntry

_TEMPLATE = "a template (`helm template` renders it)"
_VALUES = "a Helm chart's values (`helm template` renders them)"
_KUSTOMIZATION = "a kustomization (`kubectl kustomize` builds it)"
_PATCH = "a kustomize patch (`kubectl kustomize` builds it)"
UNRELATED = "no scenario, manifest or policy"

_OTHER_SUFFIXES = (".md", ".rst", ".sh", ".toml", ".ini", ".tf", ".tpl", ".gotmpl", ".j2", ".go", ".html", ".svg")
_OF_HELM = re.compile(r"^[^#\n]*\{\{[^{}]*\.(Values|Release|Chart|Capabilities|Files)\b", re.MULTILINE)
_ACTION = re.compile(r"^[^#\n]*\{\{(?![^{}]*\w: )[^{}]+\}\}", re.MULTILINE)  # `{{gpu: 1}}` is a typo
_OWN_KEYS = {*ScenarioEntry.model_fields, *PolicyEntry.model_fields}
_ANYONES_KEYS = {"name", "about", "source", "version", "metrics", "parameters", "target", "restart", "resources"}
_TELLING_KEYS = (_OWN_KEYS - _ANYONES_KEYS) | {"apiVersion", "kind", "kinds", "items", "spec"}
_TELLING_WORDS = re.compile(r"\b(capability|guarantee|deserved|nominalQuota|tiers|actions)\"?\s*:")


def by_its_looks(path: Path) -> str | None:
    """What a file is, if its name or its text says so. It need not be valid YAML."""
    suffix = path.suffix.lower()
    if path.name in KUSTOMIZATIONS:
        return _KUSTOMIZATION
    if suffix in _OTHER_SUFFIXES:
        return UNRELATED
    if suffix == ".conf":
        text = FileHead(path).text
        is_yaml = not text or re.search(r"action|tier|plugin|^[\w\"]+:(\s|$)", text, re.MULTILINE | re.IGNORECASE)
        return _TEMPLATE if _OF_HELM.search(text) else None if is_yaml else "no scheduler's configuration"
    if suffix not in DOCUMENT_SUFFIXES:
        return None
    if path.absolute().parent.parts[-2:] == (".github", "workflows"):
        return "a GitHub workflow"
    if path.name == "Chart.yaml":
        return "a Helm chart's description"
    file = FileHead(path)
    is_charted = _ACTION.search(file.text) and "templates" in path.absolute().parts and _is_in_a_chart(path)
    if not file.is_json and (is_charted or _OF_HELM.search(file.text)):
        return _TEMPLATE
    is_values = path.stem == "values" or (_is_named_values(path) and _is_in_a_chart(path))
    if is_values and not re.search("^apiVersion:", file.text, re.MULTILINE):
        return _VALUES
    return _PATCH if path.resolve() in _patches_above(path) else None


def if_unreadable(path: Path) -> str | None:
    """What a file is, given that it could not be read as YAML. None means that it may be the lab's."""
    text = FileHead(path).text
    if _ACTION.search(text):
        return _TEMPLATE
    keys = re.findall(r"^([\w.-]+):", text, re.MULTILINE)
    has_tags = re.search(r"[:-] +![A-Za-z]", text)  # as CloudFormation, GitLab and Ansible have
    return UNRELATED if has_tags and keys and not _any_like(set(keys) - _ANYONES_KEYS, _TELLING_KEYS) else None


def by_its_content(path: Path, documents: Sequence[Place]) -> str | None:
    """What a file is, if none of its documents could be for the lab."""
    if not documents:
        return _VALUES if _is_named_values(path) else None
    found = []
    for document in documents:
        if (what := _of_document(path, document.value)) is None:
            return None
        found.append(what)
    return found[0] if len(set(found)) == 1 else "a file of manifests that have no part in scheduling"


def _of_document(path: Path, body: Any) -> str | None:
    if isinstance(body, list):
        keys = set.intersection(*(set(each) if isinstance(each, dict) else set() for each in body or [None]))
        return _PATCH if {"op", "path"} <= keys else UNRELATED if "hosts" in keys else None
    if not isinstance(body, dict):
        return None
    if isinstance(body.get("apiVersion"), str) and isinstance(body.get("kind"), str):
        return _of_manifest(body)
    if "on" in body and isinstance(body.get("jobs"), dict):
        return "a GitHub workflow"
    if set(body) <= _OWN_KEYS or "apiVersion" in body:
        return None
    if _is_named_values(path):
        return None if all(_any_like([key], _OWN_KEYS) for key in body) else _VALUES
    may_be_ours = _any_like(set(body) - _ANYONES_KEYS, _TELLING_KEYS) or _TELLING_WORDS.search(FileHead(path).text)
    return None if may_be_ours else UNRELATED


def _of_manifest(body: dict[str, Any]) -> str | None:
    group, kind = body["apiVersion"].partition("/")[0], body["kind"]
    if group == "kustomize.config.k8s.io":
        return _KUSTOMIZATION
    if "$patch" in body:
        return _PATCH
    return f"a manifest that has no part in scheduling ({kind[:80]})" if is_unrelated(body) else None


def _any_like(words: Iterable[object], known: Collection[str]) -> bool:
    lowered = [each.lower() for each in known]
    return any(difflib.get_close_matches(str(word)[:200].lower(), lowered, 1, 0.75) for word in words)


def _is_named_values(path: Path) -> bool:
    return "values" in re.split(r"[-_.]", path.stem.lower())


def _is_in_a_chart(path: Path) -> bool:
    return any((folder / "Chart.yaml").is_file() for folder in path.absolute().parents)


def _patches_above(path: Path) -> Iterator[Path]:
    """The patches that kustomizations in or above the file's folder name. By content they look like objects."""
    for file in (folder / name for folder in path.absolute().parents for name in KUSTOMIZATIONS):
        with suppress(InputError, OSError):
            for document in read_documents(file) if file.is_file() else ():
                for key in ("patches", "patchesStrategicMerge", "patchesJson6902"):
                    listed = document.at(key).value
                    names = [each.get("path") if isinstance(each, dict) else each for each in listed or ()]
                    yield from ((file.parent / each).resolve() for each in names if isinstance(each, str))
