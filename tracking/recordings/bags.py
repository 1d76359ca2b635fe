"""The messages in a recording, whatever its format and however it ends."""

import errno
import os
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from tracking.recordings import salvage

LARGEST_UNZIPPED = 8 * 2**30  # bytes
SUFFIXES = {salvage.ROS1: ".bag", salvage.MCAP: ".mcap", salvage.SQLITE: ".db3"}


class Bag:
    """An open recording. `topics` maps each topic, with a leading slash, to its message type."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.topics: dict[str, str] = {}
        self.progress = 0.0  # of the latest pass over the messages, from 0 to 1
        self._reader: AnyReader | None = None
        self._files: list[Path] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if not self.path.exists():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(self.path))
        with ExitStack() as self._cleanup:
            self._open(self._source())
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        """The topic, time of recording and content of each message on these topics."""
        if not topics:
            return
        count = 0
        try:
            for message in self._indexed(topics) if self._reader else self._salvaged(topics):
                count += 1
                yield message
        except Exception as error:  # damaged bytes can fail a decoder in any way at all
            if count == 0:
                raise ValueError(
                    f"{self.path}: no message on {', '.join(sorted(topics))} can be read "
                    f"({error}). The file is damaged; copy or record it again."
                ) from None
            warnings.warn(
                f"{self.path} is damaged after {count} messages ({error}). Using those.",
                stacklevel=2,
            )

    def _source(self) -> Path:
        if self.path.name == "metadata.yaml":
            return self.path.parent
        if self.path.suffix.lower() == ".zip":
            return self._unzipped()
        return self.path

    def _open(self, source: Path) -> None:
        self._files = [source] if source.is_file() else _storage_files(source)
        if source.is_file() and salvage.format_of(source) is None:
            raise ValueError(
                f"{self.path} is not a recording. Give a ROS 1 .bag, a ROS 2 bag's folder, "
                "or an .mcap or .db3 file."
            )
        paths = [source] if (source / "metadata.yaml").exists() else self._files
        if not paths:
            raise ValueError(f"{self.path} holds no metadata.yaml, .mcap, .db3 or .bag file.")
        try:
            reader = AnyReader(
                [self._suffixed(path) for path in paths],
                default_typestore=get_typestore(Stores.ROS2_HUMBLE),
            )
            self._reader = self._cleanup.enter_context(reader)
            self.topics = {rooted(c.topic): c.msgtype for c in reader.connections if c.msgcount}
        except PermissionError:
            raise
        except Exception as error:  # as above
            self._reader = None
            self.topics = {rooted(raw.topic): raw.type for raw in salvage.read(self._files)}
            if not self.topics:
                raise ValueError(
                    f"{self.path}: no message can be read ({error}). Copy or record it again."
                ) from None
            warnings.warn(
                f"{self.path} is truncated or damaged ({error}). Using what can be read.",
                stacklevel=3,
            )

    def _indexed(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        assert self._reader
        chosen = [c for c in self._reader.connections if rooted(c.topic) in topics]
        total = max(sum(connection.msgcount for connection in chosen), 1)
        for count, (connection, nanoseconds, data) in enumerate(self._reader.messages(chosen), 1):
            self.progress = count / total
            message = self._reader.deserialize(data, connection.msgtype)
            yield rooted(connection.topic), nanoseconds / 1e9, message

    def _salvaged(self, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
        decoder = salvage.Decoder()
        for raw in salvage.read(self._files):
            if rooted(raw.topic) in topics:
                yield rooted(raw.topic), raw.nanoseconds / 1e9, decoder.decode(raw)

    def _scratch(self) -> Path:
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory()))

    def _suffixed(self, path: Path) -> Path:
        """rosbags goes by a file's suffix, so a renamed file gets a link with the usual one."""
        suffix = SUFFIXES.get(salvage.format_of(path) or b"") if path.is_file() else None
        if suffix in (None, path.suffix):
            return path
        link = self._scratch() / f"recording{suffix}"
        try:
            link.symlink_to(path.resolve())
        except OSError:  # Windows keeps links for administrators
            shutil.copyfile(path, link)
        return link

    def _unzipped(self) -> Path:
        try:
            with zipfile.ZipFile(self.path) as archive:
                members = [
                    member
                    for member in archive.infolist()
                    if Path(member.filename).suffix in SUFFIXES.values()
                    and not Path(member.filename).name.startswith(".")
                ]
                if len(members) != 1 or members[0].file_size > LARGEST_UNZIPPED:
                    raise zipfile.BadZipFile("it must hold one recording of at most 8 GiB")
                target = self._scratch() / f"recording{Path(members[0].filename).suffix}"
                with archive.open(members[0]) as packed, target.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        except (zipfile.BadZipFile, RuntimeError, EOFError, zlib.error) as error:
            raise ValueError(f"{self.path}: {error}. Unzip it yourself.") from None
        return target


def rooted(topic: str) -> str:
    return "/" + topic.lstrip("/")


def _storage_files(folder: Path) -> list[Path]:
    """The parts of a split recording, with part 10 after part 9."""
    files = [path for path in folder.iterdir() if path.suffix in SUFFIXES.values()]
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.name))
