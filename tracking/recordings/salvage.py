"""Read a recording from its start until it breaks off.

A recorder writes the index last, so a crash or a cut copy leaves none, and rosbags refuses the
file. The messages are still there, one record after another.
"""

import bz2
import io
import sqlite3
import struct
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ROS1, MCAP, SQLITE = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n", b"SQLite format 3\0"
LARGEST_RECORD = 2**28  # bytes
BROKEN = (struct.error, LookupError, ValueError, EOFError, OSError, RuntimeError, sqlite3.Error,
          zstd.ZstdError)  # fmt: skip
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"  # kinds of record
MCAP_SCHEMA, MCAP_CHANNEL, MCAP_MESSAGE, MCAP_CHUNK = b"\x03", b"\x04", b"\x05", b"\x06"


class RawMessage(NamedTuple):
    topic: str
    type: str
    definition: str | None  # a ROS 1 bag's own; ROS 2 messages use the standard ones
    nanoseconds: int
    data: bytes


class Decoder:
    def __init__(self) -> None:
        self._ros1 = get_typestore(Stores.EMPTY)
        self._ros2 = get_typestore(Stores.ROS2_HUMBLE)

    def decode(self, raw: RawMessage) -> Any:
        if raw.definition is None:
            return self._ros2.deserialize_cdr(raw.data, raw.type)
        if raw.type not in self._ros1.types:
            self._ros1.register(get_types_from_msg(raw.definition, raw.type))
        return self._ros1.deserialize_ros1(raw.data, raw.type)


def format_of(path: Path) -> bytes | None:
    with path.open("rb") as file:
        start = file.read(16)
    return next((magic for magic in (ROS1, MCAP, SQLITE) if start.startswith(magic)), None)


def read(files: Iterable[Path]) -> Iterator[RawMessage]:
    for path in files:
        magic = format_of(path)
        try:
            if magic == SQLITE:
                yield from _sqlite_messages(path)
            elif magic:
                with path.open("rb") as file:
                    file.seek(len(magic))
                    yield from _ros1_messages(file, {}) if magic == ROS1 else _mcap(file, {}, {})
        except BROKEN:
            continue


def _ros1_messages(
    file: BinaryIO, connections: dict[bytes, tuple[str, str, str]], in_chunk: bool = False
) -> Iterator[RawMessage]:
    while header := _ros1_fields(_sized(file)):
        if header["op"] == ROS1_CHUNK and not in_chunk:
            # The chunk that was being written has a length of zero, and runs to the end.
            data = file.read(min(_number(file, "<I") or LARGEST_RECORD, LARGEST_RECORD))
            chunk = _unpacked(data, header["compression"].decode())
            yield from _ros1_messages(chunk, connections, in_chunk=True)
            continue
        data = _sized(file)
        if header["op"] == ROS1_CONNECTION:
            fields = _ros1_fields(data)
            connections[header["conn"]] = (
                header["topic"].decode(),
                normalize_msgtype(fields["type"].decode()),
                fields["message_definition"].decode(),
            )
        elif header["op"] == ROS1_MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            yield RawMessage(*connections[header["conn"]], seconds * 10**9 + nanoseconds, data)


def _ros1_fields(header: bytes) -> dict[str, bytes]:
    file, fields = io.BytesIO(header), {}
    while field := _sized(file):
        name, _, value = field.partition(b"=")
        fields[name.decode()] = value
    return fields


def _mcap(
    file: BinaryIO,
    types: dict[int, str],
    channels: dict[int, tuple[str, str]],
    in_chunk: bool = False,
) -> Iterator[RawMessage]:
    while opcode := file.read(1):
        size = _number(file, "<Q")
        body = file.read(min(size, LARGEST_RECORD))
        record = io.BytesIO(body)
        if opcode == MCAP_CHUNK and not in_chunk:
            record.seek(28)  # past the times, the size and the checksum
            compression = _sized(record).decode()
            record.seek(8, io.SEEK_CUR)
            yield from _mcap(_unpacked(record.read(), compression), types, channels, in_chunk=True)
        elif len(body) < size:
            return
        elif opcode == MCAP_SCHEMA:
            schema = _number(record, "<H")
            types[schema] = _sized(record).decode()
        elif opcode == MCAP_CHANNEL:
            channel, schema = _number(record, "<H"), _number(record, "<H")
            channels[channel] = _sized(record).decode(), types.get(schema, "")
        elif opcode == MCAP_MESSAGE:
            channel, _, nanoseconds, _ = struct.unpack("<HIQQ", record.read(22))
            yield RawMessage(*channels[channel], None, nanoseconds, record.read())


def _sqlite_messages(path: Path) -> Iterator[RawMessage]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        # SQLite otherwise refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        # SQLite fills a page that was cut short with zeros, so the last page's worth is withheld.
        (page,) = database.execute("PRAGMA page_size").fetchone()
        doubtful = page if path.stat().st_size % page else 0
        held: deque[RawMessage] = deque()
        for topic, nanoseconds, data in database.execute(query):
            name, type_ = topics[topic]
            if not (isinstance(name, str) and isinstance(data, bytes)):
                return  # SQLite lets any cell hold any type, so it does not notice this damage
            held.append(RawMessage(name, type_, None, nanoseconds, data))
            while held and sum(len(later.data) for later in held) - len(held[0].data) >= doubtful:
                yield held.popleft()


def _unpacked(data: bytes, compression: str) -> BinaryIO:
    """As much of a chunk as there is."""
    if compression == "bz2":
        data = bz2.BZ2Decompressor().decompress(data, LARGEST_RECORD)
    elif compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, LARGEST_RECORD)
    elif compression == "zstd":
        data = zstd.ZstdDecompressor().decompress(data, LARGEST_RECORD)
    return io.BytesIO(data)


def _number(file: BinaryIO, layout: str) -> int:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))[0]


def _sized(file: BinaryIO) -> bytes:
    """A run of bytes that follows its 32-bit length; nothing at a clean end of the file."""
    prefix = file.read(4)
    size = struct.unpack("<I", prefix)[0] if prefix else 0
    data = file.read(min(size, LARGEST_RECORD))
    if len(data) < size:
        raise EOFError
    return data
