"""Where the compiled kernels spend their time, by kernel and by line. It needs Linux's `perf` and `addr2line`.

LAB_PROFILE=1 python -m tests.benchmarks.profile run TRACE -p POLICY
"""

import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

from lab.kernel.jit import cache, machine_code

ROWS = int(os.environ.get("LAB_PROFILE_ROWS", "30"))


@contextmanager
def profiled():
    assert cache.IS_PROFILING, "set LAB_PROFILE=1"
    loaded, load = {}, machine_code.MachineCode.__init__

    def remember(code, object_file):
        load(code, object_file)
        loaded[code.address] = object_file

    machine_code.MachineCode.__init__ = remember
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder) / "samples"
        options = ["-q", "-N", "-B", "-g", "-e", "cpu-clock:u", "-F", "2000", "-p", str(os.getpid()), "-o", samples]
        with subprocess.Popen(["perf", "record", *options]) as perf:
            try:
                while perf.poll() is None and not (samples.exists() and samples.stat().st_size):
                    time.sleep(0.05)  # a short run would be over before perf has begun
                yield
            finally:
                perf.send_signal(signal.SIGINT)
        text = output("perf", "script", "-i", samples, "-F", "ip")
        stacks = Counter(tuple(int(word, 16) for word in each.split()) for each in text.split("\n\n"))
        # A return address belongs to the instruction after the call.
        stacks = {tuple(each - (depth > 0) for depth, each in enumerate(key)): count for key, count in stacks.items()}
        frames = {}
        for entry, object_file in loaded.items():
            (Path(folder) / "code.o").write_bytes(object_file)
            frames |= frames_at({each for stack in stacks for each in stack}, entry, Path(folder) / "code.o")
    show(stacks, frames)


def output(*command, given=None):
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def frames_at(addresses, entry, path):
    """For each address in this object file, the kernels and lines that were inlined there, innermost first."""
    functions = re.findall(r"^(\w+) .* F (\S+)\s+(\w+) (.*)$", output("objdump", "-t", path), re.MULTILINE)
    offset, section = next((int(at, 16), section) for at, section, _, name in functions if name == machine_code.ENTRY)
    start, size = entry - offset, max(int(at, 16) + int(size, 16) for at, _, size, _ in functions)
    offsets = "\n".join(hex(each - start) for each in addresses if 0 <= each - start < size)
    frames = {}
    for answer in output("addr2line", "-aif", "-j", section, "-e", path, given=offsets).split("0x")[1:]:
        at, *lines = answer.splitlines()
        places = [place.split()[0].rpartition(".")[2].split(":") for place in lines[1::2]]
        names = [name.partition("(")[0].rpartition(".")[2] for name in lines[::2]]
        frames[start + int(at, 16)] = [(f"{at[0]}.{name}", at[1]) for name, at in zip(names, places, strict=True)]
    return frames


def show(stacks, frames):
    own, within, lines = Counter(), Counter(), Counter()
    for stack, count in stacks.items():
        if known := [frame for address in stack for frame in frames.get(address, ())]:
            own[known[0][0]] += count
            lines[":".join(known[0])] += count
            within.update(dict.fromkeys((name for name, _ in known), count))
    for title, counts, rows in ("with callees", within, 2 * ROWS), ("by itself", own, ROWS), ("by line", lines, ROWS):
        print(f"\nPer cent of {own.total()} samples in the kernels, {title}:")
        for name, count in counts.most_common(rows):
            print(f"{100 * count / own.total():5.1f} {name}")


if __name__ == "__main__":
    with profiled(), suppress(SystemExit):
        sys.argv[0] = "lab"
        runpy.run_module("lab", run_name="__main__")
