import json
import os
import subprocess
import sys

from lab.commands.flags import listed
from lab.commands.run import Request, execute
from lab.model.policy import DISCIPLINES

MILLION = 1_000_000
BUNDLED = ("kueue-fair", "kueue", "volcano", "strict", *DISCIPLINES, "edl-fixed")
EVICTING = {"extends": "volcano", "actions": "enqueue, allocate, preempt, reclaim, backfill"}

# A process inherits its parent's peak memory, so a small one stands between.
METER = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""


def row_of(policy):
    return "`volcano` with `preempt` and `reclaim`" if policy is EVICTING else f"`{policy}`"


def run(trace, policy, cluster, settings=(), out=None):
    return execute(Request(trace=trace, policy=policy, cluster=listed(cluster), settings=settings, threads=1, out=out))


def kernel_seconds(summaries):
    """Simulating and auditing, at its best."""
    return min(each["seconds"]["simulate"] + each["seconds"]["audit"] for each in summaries)


def command(*arguments, status=0, **environment):
    """What a fresh process prints as JSON, and its peak memory in bytes."""
    words = [sys.executable, "-c", METER, sys.executable, "-m", "lab", *arguments, "--format", "json"]
    usual = {"PYTHONDONTWRITEBYTECODE": ""}  # where that is set, each start parses all its imports anew
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | usual | environment)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout), int(done.stderr.split()[-1]) * (1 if sys.platform == "darwin" else 1024)


def grid(variants):
    """Of Venus: its nodes, and one quota."""
    return ["nodes.venus.count=111..135", f"queues.vcJsw.capability.gpu=200..{200 + 8 * (variants // 25 - 1)}:8"]
