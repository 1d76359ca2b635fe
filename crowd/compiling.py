"""How this package's kernels are compiled.

They allocate nothing, so numba's reference counting is switched off: its atomic operations in
the inner loops cost a third of the time. numba compiles even `min` and `int` anew for each set of
options, so `hrsi_sim` uses these sets too. The disk cache does not see changes in other files, so
only a `composed` kernel may call their kernels. It keeps imported constants too, so delete
`__pycache__` after changing one. It also names the classes of a kernel's arguments, and fails on
one that is gone: when such a class moves or is renamed, rename the kernel's file too, so that
users who upgrade in place get a new cache.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from llvmlite import ir
from numba import njit, typeof, types
from numba.core import cgutils
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

kernel: Any = njit(cache=True, **_OPTIONS)
inlined: Any = njit(**_INLINED, **_OPTIONS)  # for kernels to call, and never for Python
_SCALARS = {float: types.float64, complex: types.complex128}


class Direct:
    """A kernel that runs at every step, always with arguments of the same types.

    After the first `call`, numba's look-up of those types is skipped: for a small crowd it costs
    a fifth of the step. So arrays must keep their type and layout. Where an annotation says
    float or complex, any number will do.
    """

    def __init__(self, function: Callable[..., Any], *, nogil: bool = False) -> None:
        self._dispatcher: Any = njit(cache=True, nogil=nogil, **_OPTIONS)(function)
        self.call: Callable[..., Any] = self._first_call

    def __call__(self, *arguments: Any) -> Any:
        """As other kernels write it. From Python, `call` is quicker."""
        return self.call(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Lets other kernels call it."""
        return typeof(self._dispatcher)

    def _first_call(self, *arguments: Any) -> Any:
        declared = self._dispatcher.py_func.__annotations__.values()
        self.call = self._dispatcher.compile(tuple(map(_type_of, arguments, declared)))
        return self.call(*arguments)


def _type_of(argument: Any, annotation: Any) -> Any:
    if annotation == tuple[float, ...]:
        return types.UniTuple(types.float64, len(argument))
    return _SCALARS.get(annotation) or typeof(argument)


def threaded(function: Callable[..., Any]) -> Direct:
    """A `Direct` kernel that several threads can run at once."""
    return Direct(function, nogil=True)


def composed(*modules: ModuleType) -> Callable[[Callable[..., Any]], Direct]:
    """A `Direct` kernel that calls those of these modules. It is cached under their digest."""
    digest = zlib.crc32(b"".join(Path(str(module.__file__)).read_bytes() for module in modules))

    def decorate(function: Callable[..., Any]) -> Direct:
        function.__qualname__ = f"{function.__name__}_{digest:08x}"
        return Direct(function)

    return decorate


FITS_THE_CACHE = 100  # people
LOOK_AHEAD = 8  # turns; about the time that memory takes to answer
_CACHE_LINE = 64  # bytes


def _prefetch(typing: Any, record: Any) -> Any:
    """Start loading a record that will be needed soon. A large crowd does not fit the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, record.size + _CACHE_LINE - 1, _CACHE_LINE):
            line = builder.gep(start, [number(offset)])
            builder.call(hint, [line, number(1), number(3), number(1)])  # to write, keep, data
        return context.get_dummy_value()

    return types.void(record), generate


prefetch: Any = intrinsic(_prefetch)
