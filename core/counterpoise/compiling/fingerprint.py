"""All that a kernel's machine code depends on, as text.

Numba's own cache watches one source file, and so misses a change to a helper or constant in
another. This follows every name that the kernel uses, and ignores the rest of their files.
"""

import re
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types

_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def fingerprint(kernel: Any, *others: object) -> str:
    """Functions and classes are followed within the kernel's own package, and the library."""
    packages = ("counterpoise", kernel.__module__.partition(".")[0])
    return "\n".join(_Walk(packages).parts((kernel, *others)))


class _Walk:
    def __init__(self, packages: tuple[str, ...]) -> None:
        self.packages, self.seen = packages, set[int]()

    def parts(self, value: Any) -> Iterator[str]:
        if isinstance(value, FunctionType | type):
            yield f"{value.__module__}.{value.__qualname__}"
            if self._is_own(value.__module__) and id(value) not in self.seen:
                self.seen.add(id(value))
                yield from self.parts(self._contents(value))
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, CodeType):
            yield from self.parts((value.co_code, value.co_names, value.co_consts))
        elif isinstance(value, np.ndarray):
            yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
        elif isinstance(value, tuple | list | types.BaseTuple):
            names = getattr(value, "_fields", None), getattr(value, "instance_class", None)
            yield f"{len(value)} items"
            for item in (*names, *value) if any(names) else value:
                yield from self.parts(item)
        elif isinstance(value, set | frozenset):
            yield from sorted(map(repr, value))
        elif isinstance(value, dict):
            yield from self.parts(sorted(value.items(), key=lambda item: str(item[0])))
        elif hasattr(value, "__wrapped__"):
            yield from self.parts((getattr(value, "targetoptions", None), value.__wrapped__))
        else:
            yield _ADDRESS.sub("", repr(value))

    def _contents(self, value: FunctionType | type) -> object:
        if isinstance(value, type):
            kinds = (FunctionType, int, float, tuple)
            return {k: v for k, v in vars(value).items() if isinstance(v, kinds) and _is_set(k)}
        names = _names_in(value.__code__)
        used = {name: value.__globals__[name] for name in names & value.__globals__.keys()}
        modules = [
            m for m in used.values() if isinstance(m, ModuleType) and self._is_own(m.__name__)
        ]
        used |= {f"{m.__name__}.{n}": vars(m)[n] for m in modules for n in names & vars(m).keys()}
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, enclosed, used

    def _is_own(self, module: str | None) -> bool:
        return str(module).partition(".")[0] in self.packages


def _is_set(name: str) -> bool:
    """By the class's author, and not by Python."""
    return name == "__init__" or not name.startswith("__")


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)
