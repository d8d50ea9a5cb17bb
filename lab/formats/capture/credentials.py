"""A scheduler's configuration may hold the credentials of an extender, or of a source of metrics."""

import re
from typing import Any

import yaml

from lab.formats.capture.unread_fields import BLANK

_KEY = re.compile(r"(username|password|token|secret|api_?key|keyData)$", re.IGNORECASE)
_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")


def without_credentials(text: str) -> str:
    """A text that has none stays as it is written, and so does one that is no YAML."""
    try:
        documents = list(yaml.load_all(text, yaml.BaseLoader))
        if list(map(_blanked, documents)) == documents:
            return text
        return yaml.safe_dump_all(map(_blanked, yaml.safe_load_all(text)), sort_keys=False)
    except (yaml.YAMLError, RecursionError):  # the command that reads the capture says so
        return text


def _blanked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: each and BLANK if _KEY.search(str(key)) else _blanked(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_blanked, value))
    return _IN_URL.sub("", value) if isinstance(value, str) else value
