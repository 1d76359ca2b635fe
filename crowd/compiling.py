"""How this package's kernels are compiled.

They allocate nothing, so numba's reference counting is switched off: its atomic operations in
the inner loops cost a third of the time. A kernel calls only kernels in its own file, because
the disk cache does not see changes elsewhere.
"""

from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

kernel: Any = njit(cache=True, nogil=True, **_OPTIONS)
inlined: Any = njit(**_INLINED, **_OPTIONS)  # for kernels to call
