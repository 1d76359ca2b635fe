"""Files and notebook pictures."""

import io
from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PIL import Image, ImageColor

import viewers
from tests.viewers.scenes import head_on
from viewers import Clip, View
from viewers.theme import THEMES


@pytest.fixture(autouse=True)
def _application(qapp):
    """Tests with windows share this process, and its one application."""


def where(image, colour, tolerance=0):
    """The columns of the pixels that have a colour."""
    differences = np.abs(np.asarray(image.convert("RGB"), int) - ImageColor.getrgb(colour))
    return np.nonzero(differences.max(axis=2) <= tolerance)[1]


@pytest.mark.parametrize("panel", [None, "world", "timeline", "intention", "graph", "encounters"])
def test_each_panel_is_saved_at_its_size_and_in_its_theme(run, tmp_path, panel):
    viewers.save(
        run, tmp_path / "a.PNG", View(theme="dark"), panel=panel, size=(1100, 620), scale=0.5
    )
    image = Image.open(tmp_path / "a.PNG")
    assert image.size == (550, 310)
    assert len(where(image, THEMES["dark"].card)) > 5000
    assert len(image.getcolors(10**6)) > 50


def test_an_svg_has_shapes_and_text_and_keeps_markup_as_text(run, tmp_path):
    run.name = "<b>R&D</b>\x1b"
    viewers.save(run, tmp_path / "a.svg", View(encounter=2, time=24.0))
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    texts = {each.text for each in root.findall(".//{*}text")}
    assert {"<b>R&D</b>\ufffd", "state 1", "blocking 0.60"} <= texts
    assert not root.findall(".//{*}image")


def test_a_pdf_has_fonts_and_no_pixels(run, tmp_path):
    viewers.save(run, tmp_path / "a.pdf", panel="world")
    data = (tmp_path / "a.pdf").read_bytes()
    assert data.startswith(b"%PDF") and b"/FontFile" in data and b"/Subtype /Image" not in data


@pytest.mark.parametrize("suffix", [".gif", ".mp4"])
def test_a_video_shows_the_robot_drive_on(run, tmp_path, suffix):
    path, clip = tmp_path / f"a{suffix}", Clip(speed=3, frame_rate=2)
    viewers.save(run, path, View(encounter=1), panel="world", size=(601, 401), clip=clip)
    with av.open(str(path)) as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.5, 1, 1.5, 2])
    robot = [np.median(where(frame.to_image(), THEMES["light"].robot, 30)) for frame in frames]
    assert (np.diff(robot) > 10).all()


def test_a_plot_shows_in_a_notebook_and_saves(tmp_path):
    picture = viewers.plot(head_on().encode())
    png, shown = picture._repr_png_()
    image = Image.open(io.BytesIO(png))
    assert image.size == (2 * shown["width"], 2 * shown["height"])
    assert len(where(image, THEMES["light"].human)) > 10_000
    picture.save(tmp_path / "a.svg")
    assert "towards" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_charts_of_an_evaluation_show_its_numbers(tmp_path):
    viewers.plot_confusion([[17, 3, 1], [0, 29, 0]], ["a", "b"], ["a", "b", "missed"]).save(
        tmp_path / "c.svg"
    )
    viewers.plot_accuracy([0, 1, 2], {"HMM": [1, 0.8, np.nan]}, "s <before>").save(
        tmp_path / "t.svg"
    )
    confusion, accuracy = (
        {each.text for each in ElementTree.parse(tmp_path / name).findall(".//{*}text")}
        for name in ("c.svg", "t.svg")
    )
    assert {"17", "29", "missed", "46 of 50 right"} <= confusion
    assert {"HMM", "100%"} <= accuracy and any("<before>" in text for text in accuracy)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda path: viewers.plot("-0-0").save(path, scale=0), "0.25 to 8"),
        (lambda path: viewers.plot_confusion([[np.nan]], ["a"], ["a"]).save(path), "from 0 up"),
        (lambda path: viewers.plot_accuracy([np.nan], {"a": [1]}).save(path), "A time is"),
    ],
)
def test_a_picture_of_bad_numbers_is_refused(tmp_path, draw, message):
    with pytest.raises(ValueError, match=message):
        draw(tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


def test_a_part_that_could_not_be_read_does_not_stop_a_video_of_another(user, run, tmp_path):
    run.table = lambda *_: (tmp_path / "missing.parquet").read_bytes()
    user.session.seek(39.0)
    assert user.session.failure
    del run.table
    user.session.select(0)
    user.session.set_speed(30)
    user.window.export(user.viewer.timeline, tmp_path / "a.gif")
    assert (tmp_path / "a.gif").exists()


def test_the_window_exports_a_video_and_returns_to_its_moment(user, tmp_path):
    user.session.seek(4.0)
    user.session.set_speed(30)
    user.window.export(user.viewer.timeline, tmp_path / "a.gif")
    assert Image.open(tmp_path / "a.gif").n_frames == 3
    assert len(where(Image.open(tmp_path / "a.gif"), "white")) > 10_000
    assert user.session.time == 4.0


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("a.bmp", {}, "must end in one of .png"),
        ("a.png", {"panel": "map"}, "Choose from world"),
        ("a.png", {"size": (90_000, 600)}, "at most 8192"),
        ("a.png", {"view": View(encounter=9)}, "There are: 1, 2, 3"),
        ("a.png", {"view": View(time=50.0)}, "ends at 40 s"),
        ("a.png", {"view": View(theme="pink")}, "light or dark"),
        ("a.png", {"view": View(flow="sum", goal=(99, 99))}, "goal"),
        ("a.png", {"view": View(classes=("blocking",))}, "no model or data set"),
        ("a.gif", {"clip": Clip(speed=0.1, frame_rate=60)}, "over the limit"),
    ],
)
def test_a_bad_request_says_what_to_do_and_writes_nothing(run, tmp_path, name, settings, message):
    with pytest.raises(ValueError, match=message):
        viewers.save(run, tmp_path / name, **settings)
    assert not list(tmp_path.iterdir())


def test_a_file_survives_a_refusal_and_an_interrupted_replacement(run, tmp_path):
    def interrupt(done):
        raise KeyboardInterrupt

    (tmp_path / "a.mp4").write_text("mine")
    with pytest.raises(FileExistsError, match="--force"):
        viewers.save(run, tmp_path / "a.mp4")
    with pytest.raises(KeyboardInterrupt):
        viewers.save(run, tmp_path / "a.mp4", force=True, progress=interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
