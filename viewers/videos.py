"""A widget over a stretch of its session's clock, as an MP4 or GIF file."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QWidget
from scipy.spatial import KDTree

from qtc.storage import written_whole
from viewers.painting import colour
from viewers.pictures import image_of, settle
from viewers.session import SPEEDS, Session

FRAME_RATES = {".mp4": 30.0, ".gif": 10.0}
MOST_FRAMES = 108_000  # an hour
MOST_GIF_PIXELS = 1_000_000_000  # in all frames, which are held in memory
DEFAULT_SECONDS = 30.0  # where there is no encounter to show
PALETTE_FRAMES = 6
FLAT_COLOURS = 64  # the commonest, which are kept exactly
BLENDED_COLOURS = 128  # for the edges between them


@dataclass(frozen=True, slots=True, kw_only=True)
class Clip:
    """Without a duration, the chosen encounter from start to end. With one, from the present."""

    duration: float | None = None  # s of the source's clock
    speed: float = 1.0
    frame_rate: float | None = None  # Hz; 30 for MP4 and 10 for GIF

    def __post_init__(self) -> None:
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise ValueError(f"The duration is {self.duration} s. Give more than 0.")
        if not SPEEDS[0] <= self.speed <= SPEEDS[-1]:
            raise ValueError(f"The speed is {self.speed}. Give {SPEEDS[0]:g} to {SPEEDS[-1]:g}.")
        if self.frame_rate is not None and not 1 <= self.frame_rate <= 60:
            raise ValueError(f"The frame rate is {self.frame_rate}. Give 1 to 60 a second.")


def write_video(
    widget: QWidget,
    session: Session,
    path: Path,
    clip: Clip,
    scale: float = 1.0,
    progress: Callable[[float], None] | None = None,
    force: bool = True,
) -> None:
    suffix = path.suffix.lower()
    rate = clip.frame_rate or FRAME_RATES[suffix]
    start, seconds = _stretch(session, clip)
    count = math.floor(seconds / clip.speed * rate + 1e-6) + 1
    pixels = widget.width() * widget.height() * scale**2
    most = min(MOST_FRAMES, MOST_GIF_PIXELS // pixels) if suffix == ".gif" else MOST_FRAMES
    if count > most:
        raise ValueError(
            f"{path} would have {count:,} frames, over the limit of {most:,.0f}. "
            "Give a shorter duration, a higher speed or a lower frame rate."
        )
    times = start + np.arange(count) * clip.speed / rate
    session.set_speed(clip.speed)

    def draw(time: float) -> Image.Image:
        session.seek(time)
        settle(widget)
        if session.failure:
            raise session.failure
        image = image_of(widget, scale, colour(session.theme.window))
        return Image.frombytes(
            "RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "BGRX"
        )

    def frames() -> Iterator[Image.Image]:
        for done, time in enumerate(times, 1):
            yield draw(time)
            if progress:
                progress(done / count)

    with written_whole(path, force) as file:
        if suffix == ".gif":
            row = session.row
            samples = [draw(time) for time in times[:: math.ceil(count / PALETTE_FRAMES)]]
            session.select(row, start)
            _write_gif(file, frames(), _palette(samples), rate)
        else:
            _write_mp4(file, frames(), rate)


def _stretch(session: Session, clip: Clip) -> tuple[float, float]:
    """The start and the length of a clip."""
    if clip.duration is None and session.episode:
        start, end = session.episode.span
    else:
        start, end = session.time, session.time + (clip.duration or DEFAULT_SECONDS)
        session.prepare(end)
    if (seconds := min(end, session.span[1]) - start) <= 0:
        raise ValueError(
            "Nothing moves from here on, so there is no video. Save a picture instead."
        )
    return start, seconds


def _palette(samples: list[Image.Image]) -> np.ndarray:
    """One for all frames, so that what stands still is stored once and does not flicker."""
    packed, counts = np.unique([_packed(sample) for sample in samples], return_counts=True)
    colours = _unpacked(packed)
    flat = colours[np.argsort(-counts)[:FLAT_COLOURS]]
    blends = Image.fromarray(np.repeat(colours, np.sqrt(counts).astype(int), axis=0)[None])
    chosen = np.array(blends.quantize(BLENDED_COLOURS).getpalette(), np.uint8).reshape(-1, 3)
    return np.unique(np.vstack([flat, chosen[:BLENDED_COLOURS]]), axis=0)


def _packed(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("RGBX")).view("<u4")[..., 0] & 0xFFFFFF


def _unpacked(packed: np.ndarray) -> np.ndarray:
    return (packed[:, None] >> np.array([0, 8, 16]) & 255).astype(np.uint8)


def _write_gif(
    file: BinaryIO, frames: Iterator[Image.Image], palette: np.ndarray, rate: float
) -> None:
    """Pillow's own mapping to a palette is approximate, and turns white to grey."""
    nearest, tree = np.full(1 << 24, -1, np.int16), KDTree(palette)

    def indexed(frame: Image.Image) -> Image.Image:
        packed = _packed(frame)
        new = np.unique(packed[nearest[packed] < 0])
        nearest[new] = tree.query(_unpacked(new))[1]
        image = Image.fromarray(nearest[packed].astype(np.uint8))
        image.putpalette(palette.tobytes())
        return image

    images = map(indexed, frames)
    next(images).save(
        file, "GIF", save_all=True, append_images=images, duration=1000 / rate, loop=0
    )


def _write_mp4(file: BinaryIO, frames: Iterator[Image.Image], rate: float) -> None:
    import av  # slow to import

    video = io.BytesIO()  # PyAV would wrap the error of a full disk in one of its own
    with av.open(video, "w", format="mp4") as container:
        codec = "libx264" if "libx264" in av.codecs_available else "mpeg4"
        stream = container.add_stream(codec, Fraction(rate).limit_denominator(1001))
        assert isinstance(stream, av.VideoStream)
        stream.pix_fmt, stream.options = "yuv420p", {"crf": "20", "preset": "veryfast"}
        for number, frame in enumerate(frames):
            even = frame.width & ~1, frame.height & ~1  # as this pixel format needs
            if number == 0:
                stream.width, stream.height = even
            container.mux(stream.encode(av.VideoFrame.from_image(frame.crop((0, 0, *even)))))
        container.mux(stream.encode())
    file.write(video.getbuffer())
