"""All that is used of Numba beyond its public interface, and the reason for its version's cap."""

import pickle
from typing import Any

from numba.core import cgutils
from numba.core.compiler import CompileResult
from numba.core.event import Listener, register
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

__all__ = ["Listener", "cgutils", "leading_zeros", "register", "trailing_zeros"]


def use_cache(dispatcher: Any, cache: object) -> None:
    dispatcher._cache = cache


def processor_of(context: Any) -> tuple[str, ...]:
    """The system, processor and instruction sets that code is compiled for."""
    return context.codegen().magic_tuple()


def to_bytes(compiled: Any) -> bytes | None:
    """None for code that holds addresses of this process."""
    return None if compiled.library.has_dynamic_globals else dumps(compiled._reduce())


def from_bytes(content: bytes, context: Any) -> Any:
    # Not Numba's own `context.refresh()`, which imports all that compiling needs.
    rtsys.initialize(context)
    return CompileResult._rebuild(context, *pickle.loads(content))
