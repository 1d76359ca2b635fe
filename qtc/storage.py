"""Writing files whole or not at all, and reading the versioned JSON that we store."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import IO, Any

PathLike = str | os.PathLike[str]

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BLOCK = 2**16  # bytes
MAX_JSON_BYTES = 50_000_000
MAX_JSON_VALUES = 2_000_000  # an empty list takes 3 bytes in a file, and 64 in memory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary name for a file or folder, which takes the place of `path` on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, former = (path.with_name(f".{uuid.uuid4().hex}.{end}") for end in ("tmp", "old"))
    try:
        yield draft
        if path.is_dir() and not draft.is_dir():
            raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
        if path.is_dir():
            path.replace(former)
        draft.replace(path)
        shutil.rmtree(former, ignore_errors=True)
    except OSError as error:
        if error.filename in (draft, str(draft)):  # a name that would mean nothing to the user
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def well_formed(xml: str) -> bytes:
    """Replace the characters of users' names that XML forbids, escaped or not."""
    return NOT_XML.sub("\ufffd", xml).encode()


def write_document(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    document = {"format": f"hrsi-sim {kind}", "version": version, **content}
    data = json.dumps(document, separators=(",", ":")).encode() + b"\n"
    _check_size(path, kind, data)
    with replacing(path) as draft:
        draft.write_bytes(data)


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
