"""Find the files of a bag and open them, without writing to them or beside them.

What has to be unpacked goes into files that have no name, which even a killed process gives back.
"""

import os
import re
import shutil
import sqlite3
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

import yaml

from tracking.recordings.scans import BAG_FILE
from tracking.recordings.storage import McapFile, Ros1File, SqliteFile, Storage, zstd

LARGEST_UNZIPPED = 8 * 2**30  # bytes
ZSTD = b"\x28\xb5\x2f\xfd"
Part = Path | zipfile.Path


def open_parts(path: Path, cleanup: ExitStack) -> dict[str, Storage]:
    """The files of a bag by name, in the order in which they were recorded."""
    if path.name == "metadata.yaml" or path.is_dir():
        parts = _in_folder(path if path.is_dir() else path.parent)
        return {part.name: _open(part, cleanup, alone=len(parts) == 1) for part in parts}
    if path.suffix.lower() != ".zip":
        return {path.name: _open(path, cleanup)}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if _is_part(Path(each.filename))]
            if len(members) != 1 or members[0].file_size > LARGEST_UNZIPPED:
                raise zipfile.BadZipFile("it must hold one recording of at most 8 GiB")
            return {path.name: _open(zipfile.Path(archive, members[0].filename), cleanup)}
    except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: {error}. Unzip it yourself.") from None


def _is_part(path: Path) -> bool:
    return bool(BAG_FILE.search(path.name)) and not path.name.startswith(".")


def _in_folder(folder: Path) -> list[Path]:
    found = {path.name: path for path in folder.iterdir() if _is_part(path) and path.is_file()}
    # Playing a compressed bag leaves an unpacked twin of each part.
    names = [name for name in found if not (name.endswith(".zstd") and name[:-5] in found)]
    names.sort(key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name))  # 10 after 9
    listed = [name if name in found else name.removesuffix(".zstd") for name in _listed(folder)]
    if found.keys() & listed:
        names = [name for name in listed if name in found]
        if missing := [name for name in listed if name not in found]:
            warnings.warn(f"{folder} lacks {', '.join(missing)}. Using the rest.", stacklevel=2)
    if not names:
        raise ValueError(f"{folder} holds no .mcap, .db3 or .bag file.")
    return [found[name] for name in names]


def _listed(folder: Path) -> list[str]:
    """The parts that metadata.yaml names. All else that it says is in the parts too."""
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_bytes())
        paths = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(path).name for path in paths]
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return []


def _open(part: Part, cleanup: ExitStack, alone: bool = True) -> Storage:
    with _content(part) as file:
        start, plain = b"", isinstance(part, Path) and not isinstance(file, zstd.ZstdFile)
        with suppress(EOFError, zstd.ZstdError):
            start = file.read(256)
    if start.startswith(SqliteFile.MAGIC):
        return _open_database(part, plain, cleanup)
    if start.startswith((b"#ROSRECORD", b"#ROSLOG")):
        raise ValueError(f"{part} has a format from before 2010. Convert it with `rosbag fix`.")
    if start.startswith(Ros1File.MAGIC) and re.search(rb"encryptor=rosbag/(?!NoEnc)", start):
        raise ValueError(f"{part} is encrypted. Run `rosbag decrypt` on it.")
    if alone and start and not start.startswith((Ros1File.MAGIC, McapFile.MAGIC)):
        raise ValueError(
            f"{part} is not a recording. Give a ROS 1 .bag, a ROS 2 bag's folder, "
            "an .mcap or .db3 file, or a CARMEN log."
        )
    # A part that a crash left empty or blank reads as a broken one, and costs the others nothing.
    storage = McapFile if start.startswith(McapFile.MAGIC) else Ros1File
    if plain:
        return storage(lambda: part.open("rb"))
    copy = cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    _copy(part, copy)
    return storage(lambda: _rewound(copy))


def _open_database(part: Part, plain: bool, cleanup: ExitStack) -> SqliteFile:
    """SQLite writes beside a database in order to read its write-ahead log, so it gets a copy."""
    log: Part = (
        Path(f"{part.resolve()}-wal")
        if isinstance(part, Path)
        else zipfile.Path(part.root, f"{part.at}-wal")
    )
    if plain and isinstance(part, Path) and not log.exists():
        return SqliteFile(lambda: closing(_connect(part, "immutable=1")), part.stat().st_size)
    scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    with (scratch / "copy").open("wb") as copy:
        database = cleanup.enter_context(closing(_connect(scratch / "copy", "mode=ro")))
        if log.exists():  # SQLite looks for it by name, so the names stay until it is open
            with (scratch / "copy-wal").open("wb") as log_copy:
                _copy(log, log_copy)
            _copy(part, copy)
        else:
            shutil.rmtree(scratch, ignore_errors=True)  # open files live on, or Windows refuses
            _copy(part, copy)
            copy.seek(18)
            copy.write(b"\1\1")  # the header's way to say that there is no log
        size = copy.seek(0, os.SEEK_END)
    storage = SqliteFile(lambda: nullcontext(database), size)
    shutil.rmtree(scratch, ignore_errors=True)
    return storage


def _connect(path: Path, options: str) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.resolve().as_uri()}?{options}", uri=True, check_same_thread=False
    )


@contextmanager
def _content(part: Part) -> Iterator[IO[bytes] | zstd.ZstdFile]:
    with part.open("rb") as file:
        compressed = file.read(len(ZSTD)) == ZSTD
        file.seek(0)
        with zstd.open(file) if compressed else nullcontext(file) as content:
            yield content


def _copy(part: Part, copy: IO[bytes]) -> None:
    try:
        # A compressed file that breaks off gives a copy that does, and its reader says so.
        with _content(part) as file, suppress(EOFError, zstd.ZstdError):
            shutil.copyfileobj(file, copy)
        copy.flush()
    except OSError as error:
        raise OSError(
            f"{part} cannot be unpacked in {tempfile.gettempdir()}: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from None


def _rewound(file: IO[bytes]) -> nullcontext[IO[bytes]]:
    file.seek(0)
    return nullcontext(file)
