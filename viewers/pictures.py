"""A widget as an image, or as a PNG, SVG or PDF file."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from qtc.storage import check_file, well_formed, write_whole
from viewers.panels.canvas import Canvas

DOTS_PER_INCH = 96
MOST_PIXELS = 8192  # on a side
LAYOUT_PASSES = 3  # a legend that wraps moves the plot above it, which then fits its contents


def settle(widget: QWidget, size: tuple[int, int] | None = None) -> None:
    """Lay a widget out, as if it were on a screen."""
    if size:
        widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        widget.setFixedSize(*size)
        widget.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        widget.show()
    for _ in range(LAYOUT_PASSES):
        QApplication.sendPostedEvents()


def image_of(widget: QWidget, scale: float = 1.0, behind: QColor | None = None) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(behind or Qt.GlobalColor.transparent)
    _paint(widget, image)
    return image


def png_of(widget: QWidget, scale: float = 1.0) -> bytes:
    with _buffer() as buffer:
        image_of(widget, scale).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg_of(widget: QWidget, scale: float = 1.0) -> bytes:
    # Painted directly, the generator puts the clip of each child widget in the wrong place.
    recording = QPicture()
    _paint(widget, recording)
    with _buffer() as buffer:
        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
        generator.setOutputDevice(buffer)
        generator.setResolution(recording.logicalDpiX())
        generator.setSize(widget.size() * scale)
        generator.setViewBox(QRect(QPoint(), widget.size()))
        generator.setTitle("hrsi-sim")
        with QPainter(generator) as painter:
            recording.play(painter)
    return well_formed(bytes(buffer.data().data()).decode())


def pdf_of(widget: QWidget, scale: float = 1.0) -> bytes:
    with _buffer() as buffer:
        writer = QPdfWriter(buffer)
        writer.setResolution(DOTS_PER_INCH)
        inches = QSizeF(widget.size()) / DOTS_PER_INCH
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, matchPolicy=exactly))
        writer.setPageMargins(QMarginsF())
        _paint(widget, writer)
    return bytes(buffer.data().data())


FORMATS: dict[str, Callable[[QWidget, float], bytes]] = {
    ".png": png_of,
    ".svg": svg_of,
    ".pdf": pdf_of,
}


class Picture:
    """Shows itself in a notebook, and saves itself."""

    def __init__(self, widget: QWidget) -> None:
        self.widget = widget

    def save(self, path: str | os.PathLike[str], scale: float = 2.0, force: bool = False) -> None:
        """Write the picture to a file.

        Args:
            path: a name that ends in .png, .svg or .pdf.
            scale: pixels of the file for each pixel of the layout.
            force: replace a file that exists.
        """
        check_destination(Path(path), FORMATS, force)
        _check_scale(scale)
        write_picture(self.widget, Path(path), scale, force)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        widget = self.widget
        return png_of(widget, 2.0), {"width": widget.width(), "height": widget.height()}


def check_destination(path: Path, suffixes: Collection[str], force: bool) -> None:
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: the name must end in one of {', '.join(suffixes)}.")
    check_file(path, force)


def check_size(size: tuple[int, int], scale: float, smallest: tuple[int, int]) -> None:
    _check_scale(scale)
    if size[0] < smallest[0] or size[1] < smallest[1] or max(size) * scale > MOST_PIXELS:
        raise ValueError(
            f"The size is {size[0]}x{size[1]} at a scale of {scale:g}. Give at least "
            f"{smallest[0]}x{smallest[1]} (a scale under 1 makes a smaller file), and at most "
            f"{MOST_PIXELS} pixels on a side."
        )


def write_picture(widget: QWidget, path: Path, scale: float, force: bool) -> None:
    write_whole(path, FORMATS[path.suffix.lower()](widget, scale), force)


def _check_scale(scale: float) -> None:
    if not 0.25 <= scale <= 8:
        raise ValueError(f"The scale is {scale}. Give 0.25 to 8.")


@contextmanager
def _buffer() -> Iterator[QBuffer]:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    yield buffer
    buffer.close()


def _paint(widget: QWidget, device: QPaintDevice) -> None:
    canvases = widget.findChildren(Canvas)
    for canvas in canvases:
        canvas.keep_pictures(False)
    try:
        with QPainter(device) as painter:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
    finally:
        for canvas in canvases:
            canvas.keep_pictures(True)
    for canvas in canvases:
        canvas.check_painting()
