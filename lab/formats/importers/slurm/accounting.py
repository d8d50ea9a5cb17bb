"""What the fields of `sacct` mean: job ids, times and resources. Each form of export is first brought to these.

The id `101.0` is the first step of job 101, or that job itself as pandas writes it. A job's resources come from its
trackable resources (TRES), or else from the fields of older versions.
"""

import polars as pl

from lab.formats import columns
from lab.formats.column_maps import Reading
from lab.formats.durations import seconds_by
from lab.formats.importers.log import BYTES, CORES, GPUS, MIB, Log, read
from lab.formats.raw_trace import RawTrace, SourceTable
from lab.model import limits
from lab.model.errors import quoted
from lab.model.units import MILLI, MINUTE, SECOND, counted

_NOT_OF_STEPS = ("User", "Partition", "TimelimitRaw", "Timelimit", "ReqTRES")


def job_ids(log: Log) -> pl.Series:
    """Reads the job ids, and removes a trailing `.0` unless it marks a job step."""
    frame, written = log.table.frame, pl.col("JobID")
    has_point = written.str.ends_with(".0") | written.str.ends_with(",0")
    if telling := [name for name in _NOT_OF_STEPS if name in log.present]:
        is_job = has_point & pl.any_horizontal(pl.col(telling).is_not_null())
    else:
        is_job = has_point & written.str.contains("[.,]").all()
    if not frame.select(is_job.any()).item():
        return frame["JobID"]
    whole = written.str.replace_all(r"[.,]0(_|$)", "$1")
    is_job &= ~whole.is_in(written.implode())
    if not telling:
        log.table.strict().refuse(
            is_job & ~written.is_first_distinct(),
            "JobID",
            lambda row: (
                f"{quoted(row['JobID'])} is there twice, and may be a step or a job whose id has become a number; "
                "keep the ids as text, or export again with -X and the field User"
            ),
        )
    return frame.select(pl.when(is_job).then(whole).otherwise(written)).to_series()


TRES, CPUS = ("AllocTRES", "ReqTRES"), ("AllocCPUS", "NCPUS", "ReqCPUS")
GRES, NODES = ("AllocGRES", "ReqGRES"), ("AllocNodes", "NNodes", "ReqNodes")

_COUNT = r"[0-9]+(?:\.[0-9]+)?[KMGTP]?"
_BYTES = "(?:i?B)?"  # to Slurm, 4GB is 4G
_POWERS = {letter: 1024.0**power for power, letter in enumerate("KMGTP", 1)}
_KINDS = {"cores": "cpu", "bytes": "mem", "nodes": "node", "gpus": "gres/gpu", "typed_gpus": "gres/gpu:.+"}
_PER_CORE = 2**31 * MIB  # a flag in the top bit of the memory asked for, which old versions printed with it


def put_totals(log: Log) -> None:
    for column in (*CPUS, *NODES):
        refuse_unlike(log, column, rf"^{_COUNT}(-[0-9]+)?$", "is not a count")
    refuse_unlike(log, "ReqMem", rf"(?i)^{_COUNT}{_BYTES}[nc?]?$", "is not an amount of memory like 64G or 4000Mc")
    frame, text = log.table.frame, pl.col("text")
    tres = _by_kind(frame.select(pl.coalesce(TRES)).to_series())
    _refuse_odd_tres(log, tres["is_odd"])

    def each_once(columns: tuple[str, ...], meaning: pl.Expr) -> pl.Series:
        written = frame.select(text=pl.coalesce(columns))
        return written.join(written.unique().with_columns(it=meaning), "text", "left", maintain_order="left")["it"]

    nodes = pl.coalesce("nodes", each_once(NODES, _scaled(text)), 0)
    cores = pl.coalesce("cores", each_once(CPUS, _scaled(text)))
    # `gres/gpu` and `gres/gpu:TYPE` count the same devices.
    gpus = pl.coalesce("gpus", "typed_gpus", nodes.clip(1) * each_once(GRES, _gpus_a_node(text)), 0)
    asked = pl.lit(each_once(("ReqMem",), _scaled(text, MIB)))
    each = pl.lit(each_once(("ReqMem",), text.str.extract("([nc])$")))
    in_all = (
        pl.when(asked.is_between(_PER_CORE, 2 * _PER_CORE) & each.is_not_null())
        .then((asked - _PER_CORE) * cores)
        .otherwise(asked * pl.when(each == "c").then(cores).when(each == "n").then(nodes.clip(1)).otherwise(1))
    )
    made = {GPUS: gpus * MILLI, CORES: cores * MILLI, BYTES: pl.coalesce("bytes", in_all), "pods": nodes}
    totals = tres.select(**{name: each.round() for name, each in made.items()})
    if garbled := int((totals[BYTES] > limits.AMOUNT).sum()):  # some versions print flags as part of it
        log.notes.warnings.append(f"the memory of {counted(garbled, 'job')} is beyond any machine's, and is left out")
        totals = totals.with_columns(pl.when(pl.col(BYTES) <= limits.AMOUNT).then(BYTES))
    is_large = pl.any_horizontal(pl.all() > limits.AMOUNT) | (pl.col("pods") > limits.REPLICAS)
    column = next((name for name in (*TRES, *CPUS) if name in log.present), "ReqMem")
    log.table.refuse(totals.select(is_large).to_series(), column, "this is above the lab's limits; correct the row")
    log.put({each.name: each.cast(pl.Int64, strict=False).alias(column) for each in totals})


def refuse_unlike(log: Log, column: str, pattern: str, problem: str) -> None:
    distinct = log.table.frame[column].drop_nulls().unique()
    if len(unlike := distinct.filter(~distinct.str.contains(pattern))):
        log.table.refuse(pl.col(column).is_in(unlike.implode()), column, lambda row: f"{quoted(row[column])} {problem}")


def _refuse_odd_tres(log: Log, is_odd: pl.Series) -> None:
    problem = "is not a list like cpu=8,gres/gpu=1,mem=64G,node=1"
    allocated, requested = TRES
    is_allocated = pl.col(allocated).is_not_null()
    log.table.refuse(is_allocated & is_odd, allocated, lambda row: f"{quoted(row[allocated])} {problem}")
    log.table.refuse(is_odd, requested, lambda row: f"{quoted(row[requested])} {problem}")


def _by_kind(lists: pl.Series) -> pl.DataFrame:
    """Parses TRES lists. They share few distinct pairs, so each pair is parsed only once."""
    distinct = lists.drop_nulls().unique().alias("list").to_frame().with_row_index()
    pairs = distinct.select("index", pair=pl.col("list").str.split(",")).explode("pair")
    pair = pl.col("pair").str.strip_chars()
    counts = {
        kind: _scaled(pair.str.extract(f"(?i)^{name}=({_COUNT}){_BYTES}$"), MIB if kind == "bytes" else 1)
        for kind, name in _KINDS.items()
    }
    is_known = pair.str.contains(f"(?i)^({'|'.join(_KINDS.values())})=")
    is_odd = ~pair.str.contains("^([^=]+=[^=]+)?$") | (is_known & pl.coalesce(counts.values()).is_null())
    meanings = pairs.select(pl.col("pair").unique()).with_columns(**counts, is_odd=is_odd)
    read = pairs.lazy().join(meanings.lazy(), "pair").group_by("index")
    sums = read.agg(pl.exclude("pair", "typed_gpus").max(), pl.col("typed_gpus").sum().replace(0, None))
    found = distinct.join(sums.collect(engine="streaming"), "index")
    return lists.alias("list").to_frame().join(found, "list", "left", maintain_order="left")


def _scaled(text: pl.Expr, plain: float = 1) -> pl.Expr:
    """Parses a number with a suffix like K or G. Without a suffix, it is multiplied by `plain`."""
    number = text.str.extract(r"^([0-9.]+)").cast(pl.Float64, strict=False)
    letter = text.str.extract(r"(?i)^[0-9.]+([KMGTP])").str.to_uppercase()
    return number * letter.replace_strict(_POWERS, default=plain, return_dtype=pl.Float64)


def _gpus_a_node(text: pl.Expr) -> pl.Expr:
    """Reads the GPU count from `gpu`, `gpu:8` or `gpu:a100:2(IDX:0-1)`, among other generic resources."""
    listed = text.str.extract_all(r"(?i)\bgpu(:[^,(]*)?(\(|,|$)")
    return listed.list.eval(pl.element().str.extract(r"[:=]([0-9]+)[(,]?$").cast(pl.Float64).fill_null(1)).list.sum()


ASKED = (
    *("JobID", "User", "Account", "Partition", "QOS", "State", "Submit", "Eligible", "Start", "End"),
    *("ElapsedRaw", "TimelimitRaw", "NNodes", "ReqTRES", "AllocTRES"),
)
COMMAND = f"sacct -a -X -D -P -S 2025-01-01 -E now -o {','.join(ASKED)}"

TIMES = ("Submit", "Start", "End")
_LIMITS = ("TimelimitRaw", "Timelimit")
FIELDS = (
    *("JobID", "JobIDRaw", "User", "Account", "Partition", "NodeList", "ElapsedRaw", "Elapsed", "ReqMem"),
    *(*TIMES, *_LIMITS, *TRES, *CPUS, *GRES, *NODES),
)
"""Those that are read."""
_CLOCK = r"^(?:([0-9]+)(?:-| days?,? ))?(?:([0-9]+):)?([0-9]+):([0-5][0-9](?:\.[0-9]+)?)$"  # [DD-[HH:]]MM:SS


def read_jobs(raw: SourceTable, how: Reading) -> RawTrace:
    log = Log(raw, how, FIELDS)
    log.table = log.table.with_columns(JobID=pl.coalesce("JobID", "JobIDRaw"))
    log.require("JobID")
    log.table = log.table.with_columns(job_ids(log))
    log.skip("job-step", pl.col("JobID").str.contains(".", literal=True))
    log.blank(TIMES, ["Unknown", "None", "N/A"])
    log.blank([*_LIMITS, "Elapsed"], ["UNLIMITED", "INFINITE", "Partition_Limit", "INVALID"])
    log.require("Submit")
    submit, start, end = map(log.dates, TIMES)
    log.put(job=log.names("JobID"), submit=submit, recorded_start=start, recorded_end=end)
    log.put(duration=log.since_start())
    log.forget("JobID", "JobIDRaw", *TIMES)
    log.skip("never-started", read("recorded_start").is_null() | (pl.col("NodeList") == "None assigned"))
    for column in ("ElapsedRaw", "TimelimitRaw"):
        refuse_unlike(log, column, r"^-?\d+([.,]0)?$|^[\d.]+[Ee]", "is not a time as sacct writes it, in whole units")
    elapsed = log.seconds("ElapsedRaw").fill_null(_clock(log, "Elapsed"))
    log.put(duration=pl.coalesce(elapsed, read("duration")), estimate=_limit(log))
    log.put(queue=log.names("Account").fill_null(log.names("Partition")), user=log.names("User"))
    log.skip("zero-duration", read("duration") <= 0)
    put_totals(log)
    log.forget(*(name for name in FIELDS if name in log.table.frame.columns))
    return log.jobs()


def _clock(log: Log, column: str) -> pl.Series:
    refuse_unlike(log, column, _CLOCK, "is not a time; write one like 1-02:30:00")
    return columns.seconds(log.table.with_columns(seconds_by(log.table.frame[column], _CLOCK)), column, limits.TIME_MS)


def _limit(log: Log) -> pl.Series:
    """Reads the time limit. Slurm writes very large numbers for no limit."""
    minutes = columns.seconds(log.table, "TimelimitRaw", 2**33 * MINUTE, MINUTE / SECOND)
    limit = minutes.fill_null(_clock(log, "Timelimit"))
    return limit.set(~limit.is_between(1, limits.DURATION_MS).fill_null(True), None)
