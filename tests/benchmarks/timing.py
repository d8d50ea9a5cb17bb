import json
import os
import subprocess
import sys

from lab.replay.driver import Watcher
from lab.study.run import Request, execute


def run(trace, policy, cluster, settings=()):
    return execute(Request(trace, policy, cluster, settings, threads=1), Watcher())


def kernel_seconds(summaries):
    """Simulating and auditing, at its best."""
    return min(each["seconds"]["simulate"] + each["seconds"]["audit"] for each in summaries)


def command(*arguments, **environment):
    """What a fresh process prints as JSON, and its peak memory in bytes."""
    words = [sys.executable, "-m", "lab", *arguments, "--format", "json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return json.loads(printed), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
