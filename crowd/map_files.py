"""Reading and writing ROS map_server files: a YAML description and an image."""

import contextlib
import io
import math
import re
import uuid
import warnings
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml
from boltons.fileutils import atomic_save
from charset_normalizer import from_bytes
from PIL import Image

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
MAX_CELLS = 64_000_000
MAX_YAML_BYTES = 16_384
MAX_YAML_DEPTH = 8
MIN_RESOLUTION, MAX_RESOLUTION = 0.001, 10.0  # m
MAX_ORIGIN = 1e8  # m; UTM coordinates fit

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "utf_16_le", "utf_16_be"]
_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "TIFF", "JPEG", "GIF")
_EXAMPLES = {
    "image": "map.pgm",
    "resolution": "0.05",
    "origin": "[0.0, 0.0, 0.0]",
    "negate": "0",
    "occupied_thresh": "0.65",
    "free_thresh": "0.196",
}
_FLAGS = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}

Origin = tuple[float, float, float]


def read_map(path: Path) -> tuple[np.ndarray, float, Origin]:
    """Give a map's occupancy (row 0 at the bottom), resolution and origin."""
    settings = _Settings(path)
    resolution = settings.number("resolution", MIN_RESOLUTION, MAX_RESOLUTION)
    origin = settings.origin()
    occupied_above = settings.number("occupied_thresh", 0.0, 1.0)
    free_below = settings.number("free_thresh", 0.0, 1.0)
    if free_below > occupied_above:
        raise settings.error("free_thresh", f"Keep it under occupied_thresh, {occupied_above:g}.")
    negate = _FLAGS[settings.choice("negate", tuple(_FLAGS))]
    mode = settings.choice("mode", ("trinary", "scale", "raw"))

    # Each level is judged once, so that a large image is never held as floats.
    levels, per_grey, opaque = _read_image(settings.image())
    grey = np.arange(255 * per_grey + 1) / per_grey
    if mode == "raw":
        percent = np.round(grey)
        chance, known = percent / 100, percent <= 100
    else:
        chance, known = (grey if negate else 255 - grey) / 255, np.array(True)
    verdicts = np.full(grey.shape, UNKNOWN, np.int8)
    verdicts[known & (chance > occupied_above)] = OCCUPIED
    verdicts[known & ((chance < free_below) | (chance == 0))] = FREE
    occupancy = verdicts[levels]
    if opaque is not None and mode != "raw":
        occupancy[~opaque] = UNKNOWN
    return occupancy[::-1], resolution, origin


def write_map(path: Path, occupancy: np.ndarray, resolution: float, origin: Origin) -> None:
    """Write `path` and, beside it, a PNG image of the same name."""
    if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
        raise ValueError(f"{path}: name the map's YAML file, such as map.yaml.")
    image_path = path.with_suffix(".png")
    grey = np.full(occupancy.shape, 205, np.uint8)
    grey[occupancy == FREE] = 254
    grey[occupancy == OCCUPIED] = 0
    settings = {
        "image": image_path.name,
        "mode": "trinary",
        "resolution": resolution,
        "origin": list(origin),
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    text = yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(grey[::-1]).save(image := io.BytesIO(), "PNG")
    for target, content in (image_path, image.getvalue()), (path, text.encode()):
        draft = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with atomic_save(str(target), part_file=draft.name) as file:
                file.write(content)
        except OSError as error:  # a full disk names no file
            draft.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(target)) from None


def is_map(path: Path) -> bool:
    """Whether a YAML file is meant as a map, even if it lacks a key."""
    try:
        return bool({"image", "resolution", "origin"} & set(map_keys(path)))
    except (ValueError, OSError):
        return False


def map_keys(path: Path) -> list[str]:
    """All those of a map's YAML file, in lower case."""
    return [_name_of(key) for key, _ in _parse_yaml(path).value]


def image_of_map(path: Path) -> Path:
    return _Settings(path).image()


def tidied(text: str) -> str:
    """A map's text as YAML allows it, with every character at its index.

    OpenCV writes a directive of its own, and people type tabs and paste no-break spaces.
    """
    return re.sub(r"\A%(?=YAML:)", "#", text).replace("\t", " ").replace("\xa0", " ")


class _Settings:
    """The keys of a map's YAML file, read as text so that `1e-2` and `no` keep their meaning."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = {"mode": "trinary"}
        self._lines: dict[str, int] = {}
        for key, node in _parse_yaml(path).value:
            name, line = _name_of(key), key.start_mark.line + 1
            if name in self._lines:
                raise ValueError(f"{path}, line {line}: {name!r} is given twice. Keep one.")
            is_list = isinstance(node, yaml.SequenceNode)
            self._values[name] = [item.value for item in node.value] if is_list else node.value
            self._lines[name] = line
        for name, example in _EXAMPLES.items():
            if name not in self._values:
                raise ValueError(f"{path}: {name} is missing. Add a line like '{name}: {example}'.")

    def error(self, key: str, fix: str) -> ValueError:
        place = f"{self._path}, line {self._lines[key]}"
        return ValueError(f"{place}: {key} is {self._values[key]!r:.80}. {fix}")

    def number(self, key: str, low: float, high: float) -> float:
        value = _to_number(self._values[key])
        if not low <= value <= high:
            raise self.error(key, f"Give a number from {low:g} to {high:g}.")
        return value

    def choice(self, key: str, allowed: tuple[str, ...]) -> str:
        value = str(self._values[key]).strip().lower()
        if value not in allowed:
            raise self.error(key, f"Give one of {', '.join(allowed)}.")
        return value

    def origin(self) -> Origin:
        given = self._values["origin"]
        numbers = [_to_number(item) for item in given] if isinstance(given, list) else []
        if len(numbers) != 3 or not all(abs(number) <= MAX_ORIGIN for number in numbers):
            raise self.error("origin", "Give [x, y, yaw] in metres and radians.")
        return numbers[0], numbers[1], numbers[2]

    def image(self) -> Path:
        """Find the image as named or, if it was named on another computer, beside the YAML."""
        name = self._values["image"]
        if not isinstance(name, str) or not name.strip() or "\0" in name:
            raise self.error("image", "Give the name of the map's image file.")
        name = name.strip()
        for spelling in (name, name.replace("\\", "/"), PureWindowsPath(name).name):
            with contextlib.suppress(OSError):  # too long a name, or someone else's home folder
                if (self._path.parent / spelling).is_file():
                    return self._path.parent / spelling
        fix = "There is no such file. Put the image beside the YAML file, or correct the name."
        raise FileNotFoundError(str(self.error("image", fix)))


def _name_of(key: yaml.Node) -> str:
    return str(key.value).strip().lower()


def _to_number(text: Any) -> float:
    try:
        return float(text.replace(",", "."))
    except (AttributeError, ValueError):
        return math.nan


def _parse_yaml(path: Path) -> yaml.MappingNode:
    if not path.is_file():
        raise FileNotFoundError(f"{path}: there is no such map file. Give a map's YAML file.")
    not_a_map = f"{path}: this is not a map's YAML file, with keys such as image and resolution."
    with path.open("rb") as file:
        content = file.read(MAX_YAML_BYTES + 1)
    if len(content) > MAX_YAML_BYTES:
        raise ValueError(f"{not_a_map} It is over the limit of {MAX_YAML_BYTES:,} bytes.")
    # The library ranks readings by how much they look like prose. A map's has many keys.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    ranked = sorted(readings, key=lambda reading: _ENCODINGS.index(reading.encoding))
    text = max(map(str, ranked), key=lambda text: text.count(": "), default="").lstrip("\ufeff")
    text = tidied(text)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_YAML_DEPTH or isinstance(event, yaml.AliasEvent):
                raise ValueError(f"{not_a_map} It has aliases or over {MAX_YAML_DEPTH} levels.")
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ValueError(f"{path}, line {line}: {error.problem}. Correct the YAML.") from None
    except yaml.YAMLError:
        raise ValueError(not_a_map) from None
    if not isinstance(root, yaml.MappingNode):
        raise ValueError(not_a_map)
    return root


def _read_image(path: Path) -> tuple[np.ndarray, int, np.ndarray | None]:
    """Give whole levels, how many make one of 255 greys, and which pixels are opaque."""
    too_large = f"{path}: the image has over {MAX_CELLS:,} pixels. Crop it or make it coarser."

    def decoding(action: Callable[[], Any]) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return action()
        except Image.DecompressionBombError:
            raise ValueError(too_large) from None
        except (OSError, ValueError, SyntaxError, OverflowError) as error:
            fix = "Save it again as PGM or PNG."
            raise ValueError(f"{path}: the image cannot be read ({error}). {fix}") from None

    with decoding(lambda: Image.open(path, formats=_IMAGE_FORMATS)) as image:
        if image.width * image.height > MAX_CELLS:
            raise ValueError(too_large)
        decoding(image.load)
        if image.mode.startswith("I"):
            return np.asarray(image).clip(0, 65535), 257, None
        if image.mode == "L" and not image.has_transparency_data:
            return np.asarray(image), 1, None
        pixels = np.asarray(image.convert("RGBA"))
    total = pixels[..., 0].astype(np.uint16) + pixels[..., 1] + pixels[..., 2]
    return total, 3, pixels[..., 3] == 255
