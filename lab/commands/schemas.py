"""Writes the JSON Schemas of scenarios and policy files: `python -m lab.commands.schemas schemas`.

The schemas are for editors. The lab itself does not validate with them.
"""

import json
import re
import sys
from pathlib import Path

from lab.formats.bundled import bundled
from lab.formats.json_schema import KUBERNETES, Schema, either, one_of, schema_of
from lab.formats.scenarios import ScenarioEntry
from lab.schedulers.policies import SharedKeys
from lab.schedulers.registry import all_settings

DRAFT = "http://json-schema.org/draft-07/schema#"


def schema_files() -> dict[str, str]:
    schemas = {"scenario.json": scenario_file(), "policy.json": policy_file()}
    return {name: _as_text({"$schema": DRAFT} | schema) for name, schema in schemas.items()}


def scenario_file() -> Schema:
    return {
        "title": "A scenario of gpu-policy-lab",
        "description": "A cluster, its queues, its jobs, what happens to them, and what to expect.",
        **_unless_manifest(schema_of(ScenarioEntry)),
        "definitions": _definitions(),
    }


def _unless_manifest(schema: Schema) -> Schema:
    """A Kubernetes object may stand in its place, and is left to Kubernetes' own schemas."""
    is_manifest = {"type": "object", "anyOf": [{"required": ["apiVersion"]}, {"required": ["kind"]}]}
    return {"if": is_manifest, "then": KUBERNETES, "else": schema}


def _definitions() -> Schema:
    path = {
        "type": "string",
        "pattern": r"[/\\]|\.[A-Za-z]+$",
        "patternErrorMessage": "Name a bundled policy or a file.",
    }
    return {
        "policy_name": either(one_of(list(bundled("policies"))), path),
        "policy": _unless_manifest(_policy_schema()),
    }


def policy_file() -> Schema:
    shared = _definitions()
    return {
        "title": "A policy of gpu-policy-lab",
        "description": "The rules by which a cluster is scheduled.",
        **shared.pop("policy"),
        "definitions": shared,
    }


def _policy_schema() -> Schema:
    """The shared keys, and those of every scheduler."""
    schema = schema_of(SharedKeys)
    keys = schema["properties"]
    for settings in all_settings().values():
        for key, own in schema_of(settings.keys).get("properties", {}).items():
            described = own | {"description": f"Of {settings.title}. {own['description']}"}
            keys[key] = _united(keys[key], described) if key in keys else described
    return schema


def _united(one: Schema, other: Schema) -> Schema:
    """For a key that two schedulers take."""
    description = {"description": f"{one['description']} {other['description']}"}
    if "enum" in one and "enum" in other:
        return description | {"enum": list(dict.fromkeys([*one["enum"], *other["enum"]]))}
    if "properties" in one and "properties" in other:
        return one | description | {"properties": one["properties"] | other["properties"]}
    return description | either(one, other)


def _as_text(schema: Schema) -> str:
    """A list of plain values takes one line, which halves the file."""
    text = json.dumps(schema, indent=2)
    return re.sub(r"\[\n[^][{}]*\n *\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python -m lab.commands.schemas FOLDER")
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in schema_files().items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    main()
