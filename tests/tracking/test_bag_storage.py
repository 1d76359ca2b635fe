import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, IndexType, Writer

from tests.tracking.bags import TIMES, Reading, in_time, scans, static, tf, write
from tracking.recordings.scans import is_recording
from tracking.recordings.storage import zstd

DRIVE = in_time(static(), tf("odom", "base_link"), scans())


def assert_whole(path, said=""):
    found = Reading(path)
    assert is_recording(path)
    assert found.times == pytest.approx(TIMES, abs=1e-4)
    assert found.error() < 1e-4
    assert said in found.said if said else not found.said
    assert "damaged" not in found.said


def rewritten(tmp_path, shuffle=list, other=None, encoding=None, **options):
    """The drive as the format's own library writes it."""
    with write(tmp_path / "plain.mcap", DRIVE).open("rb") as file:
        messages = list(make_reader(file).iter_messages())
    with (tmp_path / "drive.mcap").open("wb") as file:
        writer, channels = Writer(file, **{"chunk_size": 2000, **options}), {}
        writer.start("ros2")
        if other:
            schema = writer.register_schema("x/action/Y_FeedbackMessage", other[0], other[1])
            writer.add_message(
                writer.register_channel("/other", other[2], schema), 1, bytes(9000), 1
            )
        for schema, channel, message in shuffle(messages):
            if channel.topic not in channels:
                number = writer.register_schema(
                    schema.name, encoding or schema.encoding, schema.data
                )
                channels[channel.topic] = writer.register_channel(channel.topic, "cdr", number)
            writer.add_message(channels[channel.topic], message.log_time, message.data, 0)
        writer.finish()
    return tmp_path / "drive.mcap"


BARE = {"use_statistics": False, "repeat_channels": False, "repeat_schemas": False}


@pytest.mark.parametrize(
    "options",
    [
        {"index_types": IndexType.CHUNK},
        {"index_types": IndexType.NONE, "use_summary_offsets": False, **BARE},
        {"repeat_schemas": False},
        {"use_chunking": False},
        {"compression": CompressionType.LZ4},
        {"other": ("unknown", b"", "cdr")},
        {"other": ("ros2msg", b"not a definition!", "cdr")},
        {"other": ("jsonschema", b"{}", "json")},
        {"encoding": "unknown"},
    ],
)
def test_every_valid_layout_of_mcap_is_read_whole(tmp_path, options):
    assert_whole(rewritten(tmp_path, **options))


@pytest.mark.parametrize("chunks", [True, False])
@pytest.mark.parametrize(
    "shuffle",
    [
        lambda each: each[::-1],
        lambda each: each[120:] + each[:120],
        lambda each: sorted(each, key=lambda message: message[1].topic),
        lambda each: [each[i] for i in np.random.default_rng(0).permutation(len(each))],
    ],
)
def test_messages_out_of_order_are_put_in_order(tmp_path, shuffle, chunks):
    assert_whole(rewritten(tmp_path, shuffle, use_chunking=chunks))


def test_a_damaged_chunk_costs_only_its_own_scans(tmp_path):
    path = rewritten(tmp_path)
    with path.open("r+b") as file:
        file.seek(make_reader(file).get_summary().chunk_indexes[5].chunk_start_offset + 100)
        file.write(bytes(20))
    found = Reading(path)
    assert (85 < len(found.scans) < 100, "damaged" in found.said) == (True, True)


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


def killed_in_wal_mode(tmp_path, checkpointed):
    folder = tmp_path / "killed #1?"
    with closing(sqlite3.connect(write(tmp_path / "whole", DRIVE) / "whole.db3")) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > ?", [checkpointed]).fetchall()
        with database:
            database.execute("DELETE FROM messages WHERE id > ?", [checkpointed])
        database.execute("PRAGMA journal_mode = WAL")
        with database:
            database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        shutil.copytree(
            tmp_path / "whole", folder, ignore=shutil.ignore_patterns("*.yaml", "*-shm")
        )
    return folder


@pytest.mark.parametrize("checkpointed", [0, 80])
def test_a_write_ahead_log_is_read_and_left_as_it_was(tmp_path, checkpointed):
    folder = killed_in_wal_mode(tmp_path, checkpointed)
    before = contents(folder), folder.stat().st_mtime_ns
    assert_whole(folder)
    assert_whole(folder / "whole.db3")
    assert (contents(folder), folder.stat().st_mtime_ns) == before
    assert_whole(shutil.make_archive(tmp_path / "zipped", "zip", folder))


@pytest.mark.parametrize("name", ["take #2", "50% & more?", "Büro"])
def test_a_path_may_hold_any_character(tmp_path, name):
    assert_whole(write(tmp_path / "drive", DRIVE).rename(tmp_path / name))


def test_the_part_that_was_being_recorded_is_read_too(tmp_path):
    write(tmp_path / "drive_9.bag", DRIVE[:100])
    data = bytearray(write(tmp_path / "last.bag", DRIVE[100:]).read_bytes())
    (tmp_path / "last.bag").unlink()
    place, size = data.index(b"index_pos=") + 10, data.index(b"size=") + 5
    length = int.from_bytes(data[size : size + 4], "little")
    # As rosbag leaves it: no index, and an open chunk whose two lengths are still zero.
    data[place : place + 8], data[size : size + 8] = bytes(8), bytes(8)
    (tmp_path / "drive_10.bag.active").write_bytes(data[: size + 8 + length])
    assert_whole(tmp_path, "drive_10.bag.active was never closed")


def compressed(tmp_path, name):
    path = write(tmp_path / name, DRIVE)
    part = next(path.glob("*.db3")) if path.is_dir() else path
    (tmp_path / "packed").mkdir()
    (tmp_path / "packed" / f"{part.name}.zstd").write_bytes(zstd.compress(part.read_bytes()))
    return tmp_path / "packed" / f"{part.name}.zstd"


@pytest.mark.parametrize("name", ["drive", "drive.mcap"])
def test_compressed_files_need_no_metadata(tmp_path, name):
    part = compressed(tmp_path, name)
    assert_whole(part)
    assert_whole(part.parent)
    part.with_suffix("").write_bytes(zstd.decompress(part.read_bytes()))  # as playing it does
    assert_whole(part.parent)


def test_nor_do_compressed_messages(tmp_path):
    path = write(tmp_path / "drive", DRIVE) / "drive.db3"
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("packed", 1, zstd.compress)
        database.execute("UPDATE messages SET data = packed(data)")
    assert_whole(path)


def test_a_part_that_the_metadata_lists_is_missed(tmp_path):
    folder = write(tmp_path / "drive", DRIVE)
    metadata = "rosbag2_bagfile_information: {relative_file_paths: [drive.db3, drive_1.db3]}"
    (folder / "metadata.yaml").write_text(metadata)
    assert_whole(folder, "lacks drive_1.db3")


@pytest.mark.parametrize("new", [b"MSG:   roslib/Header", b"MSG: missing1/Header"])
def test_old_or_incomplete_definitions_are_read(tmp_path, new):
    path = write(tmp_path / "drive.bag", DRIVE)
    path.write_bytes(path.read_bytes().replace(b"MSG: std_msgs/Header", new))
    assert_whole(path)


@pytest.mark.parametrize(
    ("start", "fix"),
    [(b"#ROSRECORD V1.2\n", "rosbag fix"), (b"#ROSBAG V2.0\nencryptor=rosbag/Aes", "decrypt")],
)
def test_a_bag_that_needs_converting_is_not_called_damaged(tmp_path, start, fix):
    (tmp_path / "a.bag").write_bytes(start)
    with pytest.raises(ValueError, match=fix):
        Reading(tmp_path / "a.bag")


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot remove a file that is open")
def test_a_killed_reader_leaves_nothing_behind(tmp_path):
    with zipfile.ZipFile(tmp_path / "drive.zip", "w") as archive:
        archive.write(write(tmp_path / "drive.bag", DRIVE), "drive.bag")
    paths = tmp_path / "drive.zip", compressed(tmp_path, "drive"), killed_in_wal_mode(tmp_path, 9)
    (tmp_path / "scratch").mkdir()
    script = (
        "import os, sys, tracking; readers = [tracking.read_scans(p) for p in sys.argv[1:]];"
        "[next(reader) for reader in readers]; os.kill(os.getpid(), 9)"
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path / "scratch")}
    assert subprocess.run([sys.executable, "-c", script, *paths], env=environment).returncode == -9
    assert not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("content", [b"", bytes(4096)])
def test_a_blank_last_part_costs_the_others_nothing(tmp_path, content):
    write(tmp_path / "drive_0.mcap", DRIVE)
    (tmp_path / "drive_1.mcap").write_bytes(content)
    found = Reading(tmp_path)
    assert (len(found.scans), "part drive_1.mcap is truncated" in found.said) == (100, True)
