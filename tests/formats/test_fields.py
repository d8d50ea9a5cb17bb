"""Each plain field that is declared reaches the trace and the kernels from every source, so a new one is tested too."""

import json

import numpy as np
import polars as pl
import pytest

import lab
from lab.commands.fuzz.space import SearchSpace
from lab.commands.inputs import Inputs
from lab.commands.schemas import schema_files
from lab.kernel.inputs import JobSpec, NodeSpec
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, Field, JobField, Kind, SameAs, Source, written_in
from lab.replay.job_classes import into_job_classes
from lab.replay.pack import pack
from lab.schedulers.policies import named_choice, read_policy

EASY = read_policy(named_choice("easy"))
PLAIN = [("jobs", each) for each in written_in(Source.ANNOTATION, JOB_FIELDS)]
PLAIN += [("nodes", each) for each in written_in(Source.ANNOTATION, NODE_FIELDS)]
ENTRIES = {"jobs": {"name": "a", "submit": 0, "duration": 60}, "nodes": {"name": "n"}}


def load(path):
    inputs = Inputs(path, (), (), "UTC")
    return inputs.load(inputs.source.parts[0])


def sample(field):
    """A value other than the default, as it is written and as a trace holds it."""
    whole, flag = field.bounds[1], not field.default
    samples = {Kind.DURATION: ("90s", 90_000), Kind.NAME: ("ann", "ann"), Kind.WHOLE: (whole, whole)}
    return samples.get(field.kind, (flag, flag))


def scenario(write, table, field):
    entries = ENTRIES | {table: ENTRIES[table] | {field.name: sample(field)[0]}}
    job, node = entries["jobs"] | {"requests": {"cpu": 1}}, entries["nodes"] | {"resources": {"cpu": 1}}
    return write("s.yaml", json.dumps({"jobs": [job], "nodes": [node]}))


def from_scenario(write, tmp_path, table, field):
    return scenario(write, table, field)


def from_tables(write, tmp_path, table, field):
    (tmp_path / "tables").mkdir()
    for name, row in (ENTRIES | {table: ENTRIES[table] | {field.name: sample(field)[0]}}).items():
        pl.DataFrame([row | {"cpu": 1}]).rename({"name": "job"} if name == "jobs" else {}).write_csv(
            tmp_path / "tables" / f"{name}.csv"
        )
    return tmp_path / "tables"


def from_stored_trace(write, tmp_path, table, field):
    lab.load(scenario(write, table, field), out=tmp_path / "stored")
    return tmp_path / "stored"


def exported(to):
    def from_manifests(write, tmp_path, table, field):
        lab.export(scenario(write, table, field), to, out=tmp_path / to)
        return tmp_path / to / "manifests.yaml"

    return pytest.param(from_manifests, id=to)


@pytest.mark.parametrize(
    "source", [from_scenario, from_tables, from_stored_trace, *map(exported, ("volcano", "kueue"))]
)
@pytest.mark.parametrize(("table", "field"), PLAIN, ids=[each.name for _, each in PLAIN])
def test_a_plain_field_arrives_from_every_source(write, tmp_path, source, table, field):
    trace, expected = load(source(write, tmp_path, table, field)), sample(field)[1]
    assert getattr(trace, table)[field.name].to_list() == [expected]
    if field.name in {"jobs": JobSpec, "nodes": NodeSpec}[table].dtype.names:
        assert pack(trace, EASY, 0, True).inputs.arrays[table][field.name].tolist() == [expected]


@pytest.mark.parametrize(("table", "fields"), [("jobs", JOB_FIELDS), ("nodes", NODE_FIELDS)])
def test_the_schema_describes_each_field(table, fields):
    keys = json.loads(schema_files()["scenario.json"])["else"]["properties"][table]["items"]["properties"]
    of_tasks = keys["tasks"]["items"]["properties"] if table == "jobs" else {}
    for field in written_in(Source.SCENARIO, fields):
        own = of_tasks if getattr(field, "per_task", False) else keys
        assert own[field.key or field.name]["description"] == field.about


@pytest.mark.parametrize(
    "field", [each for each in JOB_FIELDS if each.kind != Kind.AMOUNTS], ids=lambda each: each.name
)
def test_a_field_splits_job_classes_if_it_says_so(write, field):
    trace = load(write("s.yaml", "jobs: [{name: a, count: 2}]"))
    tasks = trace.jobs.with_columns(minimum=1, own_class=None)
    tasks = tasks.with_columns(pl.Series(field.name, [1, 2] if field.dtype != pl.Boolean else [False, True]))
    classes, _ = into_job_classes(tasks, trace.resources, False, True, ())
    assert classes.height == 1 + field.splits_classes


def test_a_field_of_the_kernels_varies_in_fuzzed_traces_or_has_its_default():
    arrays = SearchSpace([EASY]).runner(EASY).pack(np.arange(40)).inputs.arrays
    packed = [(arrays["jobs"], each) for each in JOB_FIELDS] + [(arrays["nodes"], each) for each in NODE_FIELDS]
    packed = [(table, field) for table, field in packed if field.name in table.dtype.names]
    assert len(packed) >= 7
    for table, field in packed:
        if field.fuzzed:
            assert len(np.unique(table[field.name])) > 1, f"lab.kernel.generator does not draw {field.name}"
        elif field.default is not None:
            default = table[field.default.name] if isinstance(field.default, SameAs) else field.default
            assert (table[field.name] == default).all()


def test_an_incomplete_declaration_is_refused():
    with pytest.raises(TypeError, match="splits_classes"):
        JobField("deadline", Kind.DURATION, "", fuzzed=False)
    with pytest.raises(TypeError, match="fuzzed"):
        Field("warm_up", Kind.DURATION, "")
    with pytest.raises(ValueError, match="a whole job"):
        JobField("warm_up", Kind.DURATION, "", per_task=True, splits_classes=False, fuzzed=False)
    with pytest.raises(ValueError, match="plain kind"):
        Field("taints", Kind.LABELS, "", fuzzed=False)
    with pytest.raises(ValueError, match="needs a default"):
        Field("spot", Kind.BOOLEAN, "", fuzzed=False)
