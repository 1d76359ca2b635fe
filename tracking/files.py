"""Results are written whole or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from boltons.fileutils import atomic_save


def check_file(path: Path, force: bool) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Choose another name.")
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path} exists. Choose another name, or add --force to replace it.")


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A folder in which to prepare `path`. The system's errors name that file, not this folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent.resolve()) as scratch:
            yield Path(scratch)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.ENOTEMPTY):
            raise OSError(error.errno, error.strerror, str(path)) from None
        if error.errno == errno.EEXIST:
            check_file(path, force=False)
        raise


def store(content: IO[bytes], path: Path, force: bool) -> None:
    """Without `force` this fails if the name is taken, as by another process just now."""
    check_file(path, force)
    with (
        scratch_beside(path) as scratch,
        atomic_save(str(path), overwrite=force, part_file=str(scratch / "part")) as file,
    ):
        content.seek(0)
        copyfileobj(content, file)
