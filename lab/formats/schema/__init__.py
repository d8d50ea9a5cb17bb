"""JSON Schemas of scenarios and policy files, for editors. `python -m lab.formats.schema schemas` writes them.

Their keys and choices come from the readers' own entries and tables. The lab itself reads nothing by them.
"""

import json
import re

from lab.formats.schema.policy import policy_file
from lab.formats.schema.scenario import scenario_file
from lab.formats.schema.shapes import Schema

DRAFT = "http://json-schema.org/draft-07/schema#"


def schema_files() -> dict[str, str]:
    schemas = {"scenario.json": scenario_file(), "policy.json": policy_file()}
    return {name: _as_text({"$schema": DRAFT} | schema) for name, schema in schemas.items()}


def _as_text(schema: Schema) -> str:
    """A list of plain values takes one line, which halves the file."""
    text = json.dumps(schema, indent=2)
    return re.sub(r"\[\n[^][{}]*\n *\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n"
