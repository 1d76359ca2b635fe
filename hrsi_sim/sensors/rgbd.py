"""A camera that makes pictures: colour, depth, and the id of what each pixel shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from hrsi_sim import imaging
from hrsi_sim.bodies.robot import Pose
from hrsi_sim.imaging.scene import CEILING_HEIGHT, Eye, Scene3D
from hrsi_sim.sensors.mounting import Mount, Name, SensorModel, Surroundings, mounted
from hrsi_sim.sensors.panning import Panning
from hrsi_sim.sensors.response import Points, Rate
from tracking.depth import DepthImage, FloorPlane, Intrinsics

Side = Annotated[int, Field(ge=2, le=4096)]  # pixels
FieldOfView = Annotated[float, Field(ge=0.01, le=2.8)]  # rad, from the left edge to the right
Small = Annotated[float, Field(ge=-1, le=1)]

# docs/cameras.md gives the source of each figure.
_PRIMESENSE = {
    "min_range": 0.8,
    "depth_noise": (0.001504, -0.00152, 0.0019),  # 0.0012 + 0.0019 (z - 0.4)²
    "lateral_noise": 0.0014,
    "quantisation": 0.00287,  # an eighth of a pixel, at 580 pixels and 75 mm
    "baseline": 0.075,
}
PRESETS: dict[str, dict[str, Any]] = {
    "xtion": _PRIMESENSE | {"field_of_view": 1.0123, "max_range": 3.5},
    "kinect": _PRIMESENSE | {"field_of_view": 0.9948, "max_range": 4.0, "max_tilt": 0.4712},
    "realsense-d435": {
        "resolution": (848, 480),
        "field_of_view": 1.5708,
        "min_range": 0.17,
        "max_range": 10.0,
        "depth_noise": (0.0, 0.0, 0.00377),  # 0.08 of a pixel, at 424 pixels and 50 mm
        "quantisation": 0.00147,  # a 32nd of one
        "baseline": 0.05,
    },
    "usarsim": {
        "resolution": (320, 240),
        "field_of_view": 1.3963,
        "zoom": (0.3491, 2.0944),
        "rate": 15.0,
    },
}


class DepthFaults(NamedTuple):
    """The settings of an `RgbdModel` that turn the true depth into the one that is read."""

    min_range: float
    max_range: float
    depth_noise: tuple[float, float, float]
    lateral_noise: float
    quantisation: float
    baseline: float
    distortion: Points


class RgbdModel(SensorModel):
    """A camera's data sheet and its place on the robot. The default has no faults.

    A preset's name may stand for one, or be given as `preset` beside the settings that differ.
    """

    SHORTHANDS: ClassVar = ("preset",)

    name: Name = "Rgbd"
    rate: Rate = 30.0
    mount: Mount = (0.0, 0.0, 0.0)
    height: Annotated[float, Field(ge=0.02, le=CEILING_HEIGHT - 0.02)] = 1.4  # m above the floor
    tilt: Annotated[float, Field(ge=-1.571, le=1.571)] = 0.0  # rad upwards, at the start
    resolution: tuple[Side, Side] = (640, 480)  # width and height
    field_of_view: FieldOfView = 1.0
    zoom: tuple[FieldOfView, FieldOfView] | None = None  # the narrowest and the widest
    max_pan: Annotated[float, Field(ge=0, le=math.pi + 1e-3)] = math.pi  # rad to either side
    max_tilt: Annotated[float, Field(ge=0, le=1.571)] = 1.571  # rad up or down
    pan_rate: Annotated[float, Field(gt=0, le=100)] = 1.0  # rad/s, of the tilt too
    sweeps: bool = False  # it pans from side to side by itself
    min_range: Annotated[float, Field(ge=0, le=10)] = 0.0  # m of depth
    max_range: Annotated[float, Field(gt=0, le=500)] = 65.0
    depth_noise: tuple[Small, Small, Small] = (0.0, 0.0, 0.0)  # a + b z + c z² m, one deviation
    lateral_noise: Annotated[float, Field(ge=0, le=0.1)] = 0.0  # rad, one deviation
    quantisation: Annotated[float, Field(ge=0, le=0.1)] = 0.0  # m at 1 m; it grows with z²
    baseline: Annotated[float, Field(ge=0, le=1)] = 0.0  # m to the projector, on the left

    @classmethod
    def preset(cls, name: str, /, **changes: Any) -> Self:
        """Such as `RgbdModel.preset("xtion", height=1.7)`."""
        return cls.model_validate({"preset": name} | changes)

    @model_validator(mode="before")
    @classmethod
    def _look_up(cls, values: Any) -> Any:
        values = {"preset": values} if isinstance(values, str) else values
        if not (isinstance(values, dict) and "preset" in values):
            return values
        if str(name := values["preset"]) not in PRESETS:
            raise ValueError(f'there is no camera "{name}". Choose from {", ".join(PRESETS)}')
        return PRESETS[name] | {key: value for key, value in values.items() if key != "preset"}

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.min_range >= self.max_range:
            raise ValueError(f"min_range is {self.min_range:g}. Keep it under max_range")
        if abs(self.tilt) > self.max_tilt:
            raise ValueError(f"tilt is {self.tilt:g}. Keep it within max_tilt, {self.max_tilt:g}")
        if self.zoom and not self.zoom[0] <= self.field_of_view <= self.zoom[1]:
            raise ValueError(
                f"zoom is {list(self.zoom)}. Give the narrowest and the widest view, with "
                f"field_of_view, {self.field_of_view:g}, between them"
            )
        return self


@dataclass(frozen=True, eq=False)
class RgbdFrame:
    """One exposure. Each image is drawn when it is first asked for, and shows that moment."""

    time: float  # s
    pan: float  # rad
    mount: Pose  # the camera on the robot, with its pan
    eye: Eye  # where it truly was on the map
    intrinsics: Intrinsics
    scene: Scene3D
    faults: DepthFaults
    seed: int  # of the noise

    @cached_property
    def picture(self) -> "imaging.Picture":
        """What a perfect camera would have seen. Its `depth` is the true one."""
        return imaging.Picture(self.scene, self.eye, self.intrinsics)

    @property
    def colour(self) -> np.ndarray:
        """(height, width, 3) bytes: red, green and blue."""
        return self.picture.colour

    @cached_property
    def depth(self) -> np.ndarray:
        """(height, width) float32 metres along the optical axis, and NaN where none is read."""
        from hrsi_sim.sensors.depth_noise import measured  # its kernel is for cameras alone

        return measured(self.picture.depth, self.intrinsics, self.faults, self.seed)

    @property
    def millimetres(self) -> np.ndarray:
        """The depth as ROS's 16-bit millimetres, with 0 where none is read."""
        counts = np.rint(self.depth * 1000)
        return np.where(counts < 2**16, counts, 0).astype(np.uint16)

    @property
    def categories(self) -> np.ndarray:
        """(height, width) bytes: the `Category` of each pixel."""
        return self.picture.categories

    @property
    def ids(self) -> np.ndarray:
        """(height, width) ids of people and robots, rows of furniture and objects, or else -1."""
        return self.picture.ids

    def depth_image(self, pose: Sequence[float]) -> DepthImage:
        """The depth for a detector, from a robot that believes itself to be at `pose`."""
        floor = FloorPlane.below(self.eye.z, self.eye.tilt)
        return DepthImage(self.time, self.depth, self.intrinsics, floor, mounted(pose, self.mount))

    def resized(self, width: int, height: int) -> Self:
        """The same exposure, to be drawn in another number of pixels."""
        return replace(self, intrinsics=self.intrinsics.resized(width, height))

    def rows(self) -> Iterator[tuple[str, Sequence[float]]]:
        """What a run records: the pan, the tilt and the field of view, in rad."""
        yield "view", (self.pan, self.eye.tilt, self.intrinsics.field_of_view)


class RgbdCamera(Panning):
    """A rendered camera for colour and depth.

    Its `pan`, `tilt` and `field_of_view` are in radians, as of the latest frame.

    Args:
        model: its settings, or a preset's name.
        seed: a seed or a generator, for its noise.
    """

    model: RgbdModel

    def __init__(
        self, model: RgbdModel | str | None = None, seed: int | np.random.Generator = 0
    ) -> None:
        super().__init__(RgbdModel.model_validate(model or {}), seed)
        self.tilt = self._wanted_tilt = self.model.tilt
        self.field_of_view = self.model.field_of_view
        self._faults = DepthFaults(*(getattr(self.model, name) for name in DepthFaults._fields))

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.of(*self.model.resolution, self.field_of_view)

    def tilt_to(self, angle: float, at_once: bool = False) -> None:
        """Turn towards `angle` rad above the level, within the limits; `at_once` takes no time."""
        if not math.isfinite(angle):
            raise ValueError(f"The tilt angle is {angle}. Give a finite number of radians.")
        self._wanted_tilt = min(max(float(angle), -self.model.max_tilt), self.model.max_tilt)
        if at_once:
            self.tilt = self._wanted_tilt

    def zoom_to(self, field_of_view: float | None) -> None:
        """Set `field_of_view`, in rad, as far as `zoom` allows. None restores the model's."""
        usual = self.model.field_of_view
        if not math.isfinite(wanted := usual if field_of_view is None else field_of_view):
            raise ValueError(f"The field of view is {wanted}. Give a finite number of radians.")
        narrowest, widest = self.model.zoom or (usual, usual)
        self.field_of_view = min(max(float(wanted), narrowest), widest)

    def see(self, time: float, pose: Sequence[float], scene: Scene3D) -> RgbdFrame:
        """Turn for the time since the last frame, and expose a new one.

        Args:
            time: in s.
            pose: the robot's x and y in m, and its yaw in rad.
            scene: what there is to see.

        Returns:
            A frame, whose images are drawn when they are first asked for.
        """
        model, swing = self.model, self._turn_until(time)
        self.tilt += min(max(self._wanted_tilt - self.tilt, -swing), swing)
        mount = (*model.mount[:2], model.mount[2] + self.pan)
        x, y, yaw = mounted(pose, mount)
        # One draw a frame, so that the noise does not depend on which frames are looked at.
        eye, seed = Eye(x, y, model.height, yaw, self.tilt), int(self.random.integers(2**53))
        return RgbdFrame(time, self.pan, mount, eye, self.intrinsics, scene, self._faults, seed)

    def read(self, around: Surroundings) -> RgbdFrame:
        """Expose a frame of the world `around` the robot."""
        scene = around.scene() if around.scene else Scene3D.of(around.walls)
        return self.see(around.time, around.pose, scene)
