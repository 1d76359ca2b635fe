"""Writing a data set's folder, which a user may keep files of their own in."""

import os
import re
import shutil
import sys
from pathlib import Path

from qtc.files.listings import Listing, write_index
from qtc.storage import check_folder, holds, in_the_way, locked, read_document, write_document

VERSION = 1
MARKER, INDEX = "dataset.json", "index.csv"
DRAFT = f".{0:032}.part"  # one is enough, as only the holder of the lock writes


def own_files(folder: Path, force: bool) -> list[Path]:
    """The files of an earlier data set that may be replaced. Raises if none may be written here."""
    if not holds(folder / MARKER, rb'"format":\s*"hrsi-sim data set"'):
        check_folder(folder, "data set", ())
        return []
    if not force:
        raise FileExistsError(f"{folder} already holds a data set. Give --force to replace it.")
    count = read_document(folder / MARKER, "data set", VERSION).get("count")
    index = (folder / INDEX).read_bytes() if (folder / INDEX).is_file() else b""
    numbered = [
        path
        for part in ("encounters", "truths")
        for path in folder.glob(f"{part}/{'[0-9]' * 6}.csv")
        if int(path.stem) in range(count if isinstance(count, int) else 0)
    ]
    listed = set(re.findall(rb"\w+/\d{6}\.csv", index))
    named = [path for path in numbered if f"{path.parent.name}/{path.name}".encode() in listed]
    return [*named, folder / INDEX, folder / MARKER]


def write_folder(folder: Path, listing: Listing, force: bool) -> None:
    """Nothing in the folder changes until the whole of the new data set is on the disk."""
    own_files(folder, force)
    with locked(folder):
        earlier = own_files(folder, force)  # another process may have been quicker
        draft = folder / DRAFT
        shutil.rmtree(draft, ignore_errors=True)  # of a process that was killed
        try:
            names = write_index(draft / INDEX, listing)
            write_document(draft / MARKER, "data set", VERSION, {"count": len(listing.labels)})
            for path in sorted({folder / name for name in names} - set(earlier)):
                if os.path.lexists(path) or path.parent.is_file():
                    raise in_the_way(path if os.path.lexists(path) else path.parent)
            if earlier and sys.platform != "win32":
                os.sync()
            for path in earlier[:-1]:
                path.unlink(missing_ok=True)
            # In this order, a stop at any point leaves only files that the folder lists as ours.
            for name in MARKER, INDEX, *names:
                (folder / name).parent.mkdir(exist_ok=True)
                (draft / name).replace(folder / name)
        except OSError as error:
            if error.errno:  # the draft's name would mean nothing to the user
                raise OSError(error.errno, error.strerror, str(folder)) from None
            raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
