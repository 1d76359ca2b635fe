"""Writing files whole, replacing only our own, and reading text and versioned JSON."""

import json
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import IO, Any, BinaryIO

from boltons.fileutils import atomic_save
from charset_normalizer import CharsetMatch, from_bytes
from filelock import FileLock, Timeout

PathLike = str | os.PathLike[str]

LOCK = ".lock"
DRAFT = re.compile(r"\.[0-9a-f]{32}\.part")  # the name of what is still being written
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be"]  # likeliest first
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BLOCK = 2**16  # bytes
MAX_JSON_BYTES = 50_000_000
MAX_JSON_VALUES = 2_000_000  # an empty list takes 3 bytes in a file, and 64 in memory


def check_file(path: Path, force: bool, signature: bytes | None = None) -> None:
    """Raise unless a file may be written here, so that long work can fail before it starts.

    A name that we chose, and not the user, has a `signature`: what our file holds near its start.
    """
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if os.path.lexists(path) and signature and not holds(path, signature):
        raise in_the_way(path)
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path} exists. Choose another name, or replace it with --force.")


def check_folder(folder: Path, kind: str, own: Iterable[Path]) -> None:
    """Refuse a folder that holds files, but none of the `own` files that make it a `kind`."""
    if any(own):
        return
    files = (path for path in folder.rglob("*") if not path.is_dir() and path.name != LOCK)
    if folder.is_file() or any(not DRAFT.search(str(path)) for path in files):
        raise FileExistsError(f"{folder} exists and is not a {kind}. Choose a new or empty folder.")


def holds(path: Path, signature: bytes) -> bool:
    """Whether this is a file with a match for the pattern near its start."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(signature, file.read(BLOCK)))


def in_the_way(path: Path) -> FileExistsError:
    return FileExistsError(
        f"{path} is in the way, and hrsi-sim did not write it. Move it, or choose another folder."
    )


@contextmanager
def written_whole(path: PathLike, force: bool = True) -> Iterator[BinaryIO]:
    """Give a file that takes the name `path` only once all of it is on the disk.

    Without `force` it fails if the name is taken by then, as by another process.
    """
    check_file(Path(path), force)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with atomic_save(str(target), overwrite=force, part_file=draft.name) as file:
            yield file
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            check_file(Path(path), force)
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: PathLike, content: bytes, force: bool = True) -> None:
    with written_whole(path, force) as file:
        file.write(content)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when its process dies, so none is ever left stale."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK, blocking=False).acquire()
    except Timeout:
        raise BlockingIOError(
            f"{folder} is being written by another process. Wait for it, or stop it."
        ) from None
    with held:
        yield


def as_text(path: Path, data: bytes) -> str:
    """The contents of a file, in any encoding that editors and spreadsheets save."""
    # The library ranks readings by how much they look like prose, which garbles tables in UTF-8.
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf)
    if not readings:
        raise ValueError(f"{path} is not a text file. Save it as UTF-8.")
    return str(min(readings, key=_oddness)).lstrip("\ufeff")


def _oddness(reading: CharsetMatch) -> tuple[int, int]:
    return str(reading).count("\0") - str(reading).count("\n"), ENCODINGS.index(reading.encoding)


def well_formed(xml: str) -> bytes:
    """Replace the characters of users' names that XML forbids, escaped or not."""
    return NOT_XML.sub("\ufffd", xml).encode()


def write_document(
    path: Path, kind: str, version: int, content: dict[str, Any], force: bool = True
) -> None:
    document = {"format": f"hrsi-sim {kind}", "version": version, **content}
    data = json.dumps(document, separators=(",", ":")).encode() + b"\n"
    _check_size(path, kind, data)
    write_whole(path, data, force)


def read_at_most(file: IO[bytes] | BufferedIOBase, size: int) -> bytes:
    """In blocks, because `read(size)` sets that much memory aside even for a small file."""
    return b"".join(islice(iter(lambda: file.read(BLOCK), b""), size // BLOCK + 1))[:size]


def read_json(path: Path, kind: str) -> Any:
    with path.open("rb") as file:
        data = read_at_most(file, MAX_JSON_BYTES + 1)
    _check_size(path, kind, data)
    try:
        values = json.loads(data)
        if b"\\ud" in data.lower():  # half of a surrogate pair could be neither shown nor stored
            return json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
        return values
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not a {kind} file: it is not JSON ({error}).") from None


def read_document(path: Path, kind: str, newest_version: int) -> dict[str, Any]:
    document = read_json(path, kind)
    if not isinstance(document, dict) or document.get("format") != f"hrsi-sim {kind}":
        raise ValueError(f'{path} is not a {kind} file: its "format" is not "hrsi-sim {kind}".')
    if document.get("version") not in range(1, newest_version + 1):
        raise ValueError(
            f"{path} has version {document.get('version')!r:.20}, and this release reads up to "
            f"{newest_version}. Upgrade hrsi-sim."
        )
    return document


def _check_size(path: Path, kind: str, data: bytes) -> None:
    if len(data) > MAX_JSON_BYTES or sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        raise ValueError(
            f"{path} is over the limit of {MAX_JSON_BYTES:,} bytes or {MAX_JSON_VALUES:,} values "
            f"for a {kind} file."
        )
