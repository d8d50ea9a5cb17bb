"""The steps of a compile, each of which a worker process carries out."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

from lab.kernel.jit import cache, linking, translation
from lab.kernel.jit.calls import Call
from lab.kernel.jit.compiler import Calls, processor, sources_of
from lab.kernel.jit.fingerprints import fingerprint
from lab.kernel.jit.lowering import StateType
from lab.kernel.jit.tables import State


def begin(kernel: Callable[[Any], None], state: type[State], sources: str) -> Calls:
    if sources_of(kernel) != sources:
        raise RuntimeError("the lab's files have changed since this program started; start it again")
    return _sent([Call(kernel, (StateType(state),))])


def translate(pickled: bytes) -> tuple[bytes, Calls]:
    call = pickle.loads(pickled)
    name = f"translated-{processor()}/{fingerprint(call)}"
    if known := cache.read(name):
        return pickle.loads(known)  # type: ignore[no-any-return]
    bitcode, calls = translation.translate(call)
    cache.write(name, pickle.dumps((bitcode, _sent(calls))))
    return bitcode, _sent(calls)


def link(bitcodes: Sequence[bytes], symbol: str) -> bytes:
    return linking.link(bitcodes, symbol, translation.target_machine())


def _sent(calls: Sequence[Call]) -> Calls:
    return {call.symbol: pickle.dumps(call) for call in calls}
