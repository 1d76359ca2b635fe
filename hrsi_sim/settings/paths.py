"""Finding the files that settings name."""

import os
from pathlib import Path


def beside(folder: Path, name: str | os.PathLike[str]) -> Path:
    """The path that a file in `folder` means by a name, which may begin with ~."""
    return folder / os.path.expanduser(name)  # noqa: PTH111, which raises for an unknown user
