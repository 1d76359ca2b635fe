"""Somewhere for numba to keep compiled code, without which it refuses to import a kernel."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SETTING = "NUMBA_CACHE_DIR"


@contextmanager
def kernel_cache() -> Iterator[None]:
    """numba tries the install, then the home folder. In a container both can be read-only."""
    usual = (Path(__file__).parent, os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~"))  # noqa: PTH111
    if SETTING in os.environ or any(os.access(folder, os.W_OK) for folder in usual):
        yield
        return
    with tempfile.TemporaryDirectory(prefix="hrsi-kernels-") as folder:
        os.environ[SETTING] = folder
        try:
            yield
        finally:
            del os.environ[SETTING]
