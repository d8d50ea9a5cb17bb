"""Names, amounts and times as Kubernetes accepts them, with what the lab is to read where that differs."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from lab.model.units import CPU, MILLI, PODS, scale_of

Body = dict[str, Any]

_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_PART}(\.{_PART})*"
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_LONGEST, _DIGEST = 63, 6
# A pod's name is made of these and some numbers, and has to stay within the longest.
_LONGEST_JOB, _LONGEST_TASK = 32, 15


@dataclass(frozen=True)
class Instead:
    """The cluster gets `real`, and the lab reads `meant`, or nothing if that is None."""

    real: Any
    meant: Any


def instead(real: Any, meant: Any) -> Any:
    return real if real == meant else Instead(real, meant)


def real(value: Any) -> Any:
    return value.real if isinstance(value, Instead) else value


def settled(body: Body) -> Body:
    """Plain data, with each `Instead` noted in the annotation `lab/reads`. Keys whose value is None are left out."""
    reads: dict[str, Any] = {}

    def plain(value: Any, pointer: str) -> Any:
        if isinstance(value, Instead):
            reads[pointer] = value.meant
            return value.real
        if isinstance(value, dict):
            kept = ((key, each) for key, each in value.items() if each is not None)
            return {key: plain(each, f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}") for key, each in kept}
        return [plain(each, f"{pointer}/{at}") for at, each in enumerate(value)] if isinstance(value, list) else value

    done: Body = plain(body, "")
    if reads:
        done["metadata"]["annotations"]["lab/reads"] = json.dumps(reads)
    if not done["metadata"]["annotations"]:
        del done["metadata"]["annotations"]
    return done


def slug(text: str, longest: int = _LONGEST) -> str:
    """Valid as any kind of name. Its digest keeps apart texts that would come out alike."""
    words = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")
    stem = (words if words[:1].isalpha() else f"x{words}")[: longest - _DIGEST - 1].rstrip("-")
    return f"{stem}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:_DIGEST]}"


def _fitted(text: str, pattern: str, longest: int) -> Any:
    return text if len(text) <= longest and re.fullmatch(pattern, text) else Instead(slug(text, longest), text)


def object_name(text: str) -> Any:
    return _fitted(text, _SUBDOMAIN, _LONGEST)


def namespace_name(text: str) -> Any:
    return _fitted(text, _PART, _LONGEST)


def job_name(text: str) -> Any:
    return _fitted(text, f"(?=[a-z]){_PART}", _LONGEST_JOB)


def task_name(text: str) -> Any:
    return _fitted(text, _PART, _LONGEST_TASK)


def label_value(text: str) -> str:
    return text if re.fullmatch(f"({_WORD})?", text) else slug(text)


def valid_labels(labels: Mapping[str, str]) -> dict[str, str]:
    return {key if _is_qualified(key) else slug(key): label_value(value) for key, value in labels.items()}


def _is_qualified(key: str) -> bool:
    return len(key) <= 253 and bool(re.fullmatch(f"({_SUBDOMAIN}/)?{_WORD}", key))


def valid_resource(resource: str) -> str:
    """A resource that is not Kubernetes' own needs a domain."""
    is_native = resource in (CPU, PODS) or scale_of(resource) == 1
    if _is_qualified(resource) and (is_native or "/" in resource):
        return resource
    return f"example.com/{label_value(resource)}"


def quantity(amount: int, resource: str) -> str:
    """Exact."""
    if scale_of(resource) == MILLI:
        return f"{amount}m" if amount % MILLI else str(amount // MILLI)
    units = (("Ti", 2**40), ("Gi", 2**30), ("Mi", 2**20), ("T", 10**12), ("G", 10**9), ("M", 10**6), ("Ki", 2**10))
    return next((f"{amount // size}{unit}" for unit, size in units if amount and not amount % size), str(amount))


def quantities(amounts: Mapping[str, int]) -> dict[str, str]:
    return {resource: quantity(amount, resource) for resource, amount in amounts.items()}


def one_line(text: str) -> str:
    """Safe in a comment, and on a terminal."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def seconds(milliseconds: int) -> str:
    return f"{Decimal(milliseconds).scaleb(-3).normalize():f}"
