"""The JSON Schemas for editors say what the readers say."""

import json
from pathlib import Path

import pytest
import yaml
from pydantic import ValidationError

import lab
from lab.commands.schemas import schema_files
from lab.formats.entries import ChangeEntry, JobEntry, NodeEntry, QueueEntry, TaskEntry
from lab.formats.kueue.specs import RULES
from lab.formats.scenarios import ExpectEntry
from lab.schedulers.policies import named_choice, read_policy

jsonschema = pytest.importorskip("jsonschema")

ROOT = Path(__file__).parents[2]
SCHEMAS = {name.removesuffix(".json"): json.loads(text) for name, text in schema_files().items()}
VALIDATORS = {name: jsonschema.Draft7Validator(schema) for name, schema in SCHEMAS.items()}
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def problems(kind, text):
    documents = [each for each in yaml.load_all(text, LOADER) if each is not None]
    assert documents
    return [f"{error.json_path}: {error.message}" for each in documents for error in VALIDATORS[kind].iter_errors(each)]


def test_the_files_are_current():
    written = {path.name: path.read_text() for path in (ROOT / "schemas").glob("*.json")}
    assert written == schema_files(), "run: python -m lab.commands.schemas schemas"


@pytest.mark.parametrize("kind", SCHEMAS)
def test_a_schema_is_one(kind):
    assert jsonschema.Draft7Validator(jsonschema.Draft7Validator.META_SCHEMA).is_valid(SCHEMAS[kind])


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        *(("scenario", each) for each in ("traces/*.yaml", "traces/findings/*.yaml", "tests/**/*.yaml")),
        *(("scenario", each) for each in ("reports/fuzzing/*.yaml", "reports/reproductions/*.yaml")),
        *(("policy", each) for each in ("policies/*.yaml", "reports/inputs/*.yaml")),
    ],
)
def test_the_files_of_this_project_are_valid(kind, pattern):
    found = {path.name: problems(kind, path.read_text()) for path in ROOT.glob(pattern)}
    assert found
    assert {name: each for name, each in found.items() if each} == {}


@pytest.mark.sampled(1)
@pytest.mark.parametrize("pattern", ["volcano/recorded/*.jsonl", "kueue/recorded.jsonl", "edl/recorded.jsonl"])
def test_the_recorded_scenarios_are_valid(pattern):
    lines = [line for path in (ROOT / "tests").glob(pattern) for line in path.read_text().splitlines()]
    assert problems("scenario", "\n---\n".join(lines)) == []


def test_a_policy_with_all_its_defaults_is_valid():
    for name in lab.list()["policies"]:
        assert problems("policy", json.dumps(read_policy(named_choice(name)).as_written())) == [], name


@pytest.mark.parametrize(
    ("kind", "text", "slip", "typo"),
    [
        ("scenario", "jobs: [{name: a}]", "jobs", "job"),
        ("scenario", "jobs: [{name: a, replicas: 2}]", "replicas", "replica"),
        ("scenario", "jobs: [{name: a, replicas: 2}]", "2", "two"),
        ("scenario", "jobs: [{name: a, replicas: 2}]", "name: a, ", ""),
        ("scenario", "jobs: [{name: a, duration: 2h}]", "2h", "2 hours"),
        ("scenario", "jobs: [{name: a, requests: {memory: 4Gi}}]", "Gi", "GB"),
        ("scenario", "jobs: [{name: a, tasks: [{requests: {gpu: 1}}]}]", "requests", "resources"),
        ("scenario", "{queues: [{name: q, capability: {gpu: 4}}], jobs: [{name: a}]}", "{gpu: 4}", "4"),
        ("scenario", "{jobs: [{name: a}], changes: [{at: 1, cancel: a}]}", "at: 1, ", ""),
        ("scenario", "{jobs: [{name: a}], expect: [{holds: [gang-atomic]}]}", "gang-", "gang_"),
        ("scenario", "{jobs: [{name: a}], policy: strict}", "strict", "stirct"),
        ("scenario", "{jobs: [{name: a}], policy: {extends: easy, placement: spread}}", "placement", "placment"),
        ("policy", "extends: volcano-1.9", "1.9", "1.4"),
        ("policy", "{extends: easy, placement: best-fit}", "best-fit", "bestfit"),
        ("policy", "{extends: easy, speedup: {serial: 0.5}}", "0.5", "5"),
        ("policy", "{extends: easy, waive: {gang-atomic: because}}", "gang-", "gangs-"),
        ("policy", "{extends: edl, switches: {floor: off}}", "floor", "flor"),
        ("policy", "{scheduler: volcano, version: 1.9}", "1.9", "1.4"),
        ("policy", "{extends: volcano, switches: {epsilon: fine}}", "fine", "small"),
        ("policy", "{extends: volcano, actions: 'enqueue, allocate'}", "allocate", "alocate"),
        ("policy", "{extends: volcano, tiers: [{plugins: [{name: gang}]}]}", "plugins", "plugin"),
        ("policy", "{extends: kueue, waitForPodsReady: {timeout: 5m}}", "timeout", "timeOut"),
        ("policy", "{extends: kueue, queue_defaults: {queueingStrategy: StrictFIFO}}", "FIFO", "Fifo"),
    ],
)
def test_a_typo_is_refused_as_the_lab_refuses_it(write, kind, text, slip, typo):
    def read(text):
        path = write("file.yaml", text)
        return lab.run(path) if kind == "scenario" else read_policy(named_choice(path))

    assert (problems(kind, text), bool(read(text))) == ([], True)
    assert problems(kind, text.replace(slip, typo))
    with pytest.raises(lab.InputError):
        read(text.replace(slip, typo))


def test_a_misspelt_plugin_is_flagged_though_volcano_passes_over_it():
    assert problems("policy", "{extends: volcano, tiers: [{plugins: [{name: proportional}]}]}")


def keys_at(*path):
    schema = SCHEMAS["scenario"]["else"]
    for key in path:
        schema = schema["properties"][key]["items"]
    return schema["properties"]


@pytest.mark.parametrize(
    ("entry", "path"),
    [
        (NodeEntry, ["nodes"]),
        (QueueEntry, ["queues"]),
        (JobEntry, ["jobs"]),
        (TaskEntry, ["jobs", "tasks"]),
        (ChangeEntry, ["changes"]),
        (ExpectEntry, ["expect"]),
    ],
)
def test_schema_and_reader_judge_values_alike(entry, path):
    scalars = [-1, 0, 1, 1.5, 10**6, 10**6 + 1, 10**7 + 1, 2**31, True, "2h", "64Gi", "open", "word"]
    values = [None, *scalars, ["gang-atomic"], *({"gpu": each} for each in scalars)]

    def is_read(key, value):
        try:
            entry.model_validate({key: value})
        except ValidationError:
            return False
        return True

    # The entry leaves these to a later reader.
    keys = {key: schema for key, schema in keys_at(*path).items() if key not in ("policy", "apply")}
    differing = [
        (key, value)
        for key, schema in keys.items()
        for value in values
        if jsonschema.Draft7Validator(schema).is_valid(value) != is_read(key, value)
    ]
    assert differing == []


@pytest.mark.parametrize("path", RULES)
def test_the_choices_of_kueues_queues_are_the_readers(path):
    schema, (_, parse) = SCHEMAS["policy"]["else"]["properties"]["queue_defaults"], RULES[path]
    for key in path.split("."):
        schema = schema["properties"][key]
    if "enum" not in schema:
        assert [parse(schema[end]) for end in ("minimum", "maximum")] == [schema["minimum"], schema["maximum"]]
        return
    with pytest.raises(ValueError, match="use one of: ") as refusal:
        parse("?")
    assert {parse(word) for word in schema["enum"] if word} == set(str(refusal.value).split(": ")[1].split(", "))
