"""Results are written whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_whole(path: str | os.PathLike[str], force: bool = False) -> Iterator[Path]:
    """Give a scratch path of the same name, which takes the place of `path` if all goes well."""
    path = Path(path)
    if path.is_dir() and not (path / "metadata.yaml").exists():
        raise IsADirectoryError(f"{path} is a folder. Choose another name.")
    if path.exists() and not force:
        raise FileExistsError(f"{path} exists. Choose another name, or add --force to replace it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        fresh = Path(scratch, path.name)
        yield fresh
        if path.is_dir() and fresh.is_dir():  # a ROS 2 bag
            path.rename(Path(scratch, f"{path.name}.old"))
        fresh.replace(path)
