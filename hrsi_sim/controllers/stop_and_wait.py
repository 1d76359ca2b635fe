"""The simplest safe controller, and the baseline for the others."""

import math
from typing import Annotated

from pydantic import Field

from hrsi_sim.controllers.protocol import Briefing, Command, Situation
from hrsi_sim.robots.lookout import Lookout
from hrsi_sim.robots.patrol import CRAWL, LANE_MARGIN, LOOK_AHEAD, steer_towards
from hrsi_sim.settings import Settings


class StopAndWaitSettings(Settings):
    stop_gap: Annotated[float, Field(ge=0, le=2)] = 0.5  # m from its front to what it stops for
    headway: Annotated[float, Field(ge=0.1, le=10)] = 1.0  # s that it keeps from that stop
    patience: Annotated[float, Field(gt=0)] = 30.0  # s that it waits before it gives up


class StopAndWait:
    """Keeps to its route, and stands while the laser sees anything in its lane."""

    def __init__(self, briefing: Briefing, settings: StopAndWaitSettings) -> None:
        self.waited = 0.0  # s
        self._body, self._step, self._settings = briefing.body, briefing.step, settings
        self._lookout = Lookout(briefing.grid, briefing.body.radius + LANE_MARGIN)

    def command(self, situation: Situation) -> Command:
        body, settings = self._body, self._settings
        free = self._lookout.watch(situation.scan).in_lane + body.laser_offset - body.radius
        gap = max(free - settings.stop_gap, 0.0)
        speed = min(gap / settings.headway, math.sqrt(body.max_acceleration * gap), body.max_speed)
        if speed < CRAWL:
            speed, self.waited = 0.0, self.waited + self._step
        else:
            self.waited = max(self.waited - 2 * self._step, 0.0)
        if self.waited > settings.patience:
            self.waited = 0.0
            return Command(gives_up=True)
        target = situation.route.point(situation.along + LOOK_AHEAD)
        return Command(*steer_towards(situation.pose, target, speed))
