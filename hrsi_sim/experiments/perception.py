"""The perceiving half of the pipeline. It gets scans, the robot's pose and its map, no more."""

from crowd import GridMap
from hrsi_sim.world.robot import RobotState
from qtc import EncounterClassifier, EncounterMonitor, FinishedEncounter
from tracking import LegTracker, StaticMap, Track


class Perception:
    STATE = ("tracker", "monitor")

    def __init__(self, grid: GridMap, model: EncounterClassifier | None) -> None:
        self.tracker = LegTracker(StaticMap(grid.free, grid.resolution, grid.origin))
        self.monitor = EncounterMonitor(model)

    def follow(
        self, time: float, robot: RobotState, tracks: list[Track]
    ) -> list[FinishedEncounter]:
        """Take in the tracker's people, and give the encounters that have just ended."""
        ids = [track.id for track in tracks]
        positions = [track.position.tolist() for track in tracks]
        return self.monitor.update(time, robot[:2], robot.yaw, ids, positions)

    def intentions(self) -> dict[int, dict[str, float]]:
        """By track, the probability of each class as the encounters stand now."""
        model = self.monitor.model
        if model is None:
            return {}
        classes = [str(name) for name in model.classes_]
        return {
            track: dict(zip(classes, probabilities.tolist(), strict=True))
            for track, probabilities in self.monitor.active.items()
        }
