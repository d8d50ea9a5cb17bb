"""`lab compile`: fills the compile cache ahead of time."""

import time
from collections.abc import Iterable
from typing import Any

from lab.formats.files import bundled
from lab.formats.policies import named_choice, read_policy
from lab.kernel.jit.cache import cache_folder, writable_cache_folder
from lab.kernel.sketches.setup import SKETCHER
from lab.model.errors import InputError
from lab.replay.compiling import kernels_of, load_kernels
from lab.replay.progress import Watcher
from lab.study.inputs import PolicyLike, listed


def compile(policy: PolicyLike | Iterable[PolicyLike] = ()) -> dict[str, Any]:
    """Compiles what the policies need, or everything, unless the cache has it."""
    return fill_cache(listed(policy), Watcher())


def fill_cache(policies: Iterable[PolicyLike], watcher: Watcher) -> dict[str, Any]:
    entries = [
        entry for each in policies or bundled("policies") for entry in kernels_of(read_policy(named_choice(each)))
    ]
    entries.append(SKETCHER)
    if writable_cache_folder() is None:
        raise InputError(
            f"{cache_folder()}: the compile cache cannot be written; set LAB_CACHE_DIR to a folder that can"
        )
    began, was_cached = time.perf_counter(), all(entry.is_cached for entry in entries)
    load_kernels(entries, watcher)
    return {"cache": str(cache_folder()), "compiled": not was_cached, "seconds": time.perf_counter() - began}
