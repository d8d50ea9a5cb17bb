"""`lab compile`: fills the compile cache ahead of time."""

import time
from collections.abc import Iterable
from typing import Any

from lab.commands.inputs import PolicyLike, listed
from lab.formats.files import bundled
from lab.kernel.generator.setup import GENERATOR
from lab.kernel.jit.cache import cache_folder, is_writable
from lab.model.errors import InputError
from lab.replay.progress import ProgressListener
from lab.replay.simulator import kernels_of, load_kernels
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import simulator_of


def compile(policy: PolicyLike | Iterable[PolicyLike] = ()) -> dict[str, Any]:
    """Compiles what the policies need, or everything, unless the cache has it."""
    return fill_cache(listed(policy), ProgressListener())


def fill_cache(policies: Iterable[PolicyLike], listener: ProgressListener) -> dict[str, Any]:
    entries = [
        entry
        for each in policies or bundled("policies")
        for entry in kernels_of(simulator_of(read_policy(named_choice(each))))
    ]
    entries.append(GENERATOR)
    began, missing = time.perf_counter(), [entry for entry in entries if not entry.is_cached]
    if not (all(entry.is_on_disk for entry in entries) or is_writable()):
        raise _unwritable()
    load_kernels(entries, listener)
    if any(entry.is_loaded and not entry.is_on_disk for entry in missing):  # the disk has filled up
        raise _unwritable()
    return {"cache": str(cache_folder()), "compiled": bool(missing), "seconds": time.perf_counter() - began}


def _unwritable() -> InputError:
    return InputError(f"{cache_folder()}: the compile cache cannot be written; set LAB_CACHE_DIR to a folder that can")
