"""Writes the JSON Schemas of scenarios and policy files: `python -m lab.commands.schemas schemas`.

The schemas are for editors. The lab itself does not validate with them.
"""

import json
import re
import sys
from pathlib import Path

from lab.formats.scenarios import ScenarioEntry
from lab.formats.schema.policy import definitions, policy_file, unless_manifest
from lab.formats.schema.shapes import Schema, schema_of

DRAFT = "http://json-schema.org/draft-07/schema#"


def schema_files() -> dict[str, str]:
    schemas = {"scenario.json": scenario_file(), "policy.json": policy_file()}
    return {name: _as_text({"$schema": DRAFT} | schema) for name, schema in schemas.items()}


def scenario_file() -> Schema:
    return {
        "title": "A scenario of gpu-policy-lab",
        "description": "A cluster, its queues, its jobs, what happens to them, and what to expect.",
        **unless_manifest(schema_of(ScenarioEntry)),
        "definitions": definitions(),
    }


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
