"""A controller of your own, compared with a built-in one on the same episodes."""

import math

import hrsi_sim
from hrsi_sim.controllers import Briefing, Command, Situation


class KeepRight:
    """Follows its route, moves to the right while anyone is near, and stops for a blocker."""

    STATE = ("lane",)  # what a checkpoint must keep

    def __init__(self, briefing: Briefing, offset: float = 0.6) -> None:
        self.body, self.step, self.offset = briefing.body, briefing.step, offset
        self.lane = 0.0  # m to the left of the route

    def command(self, situation: Situation) -> Command:
        pose, route, along = situation.pose, situation.route, situation.along
        nearest = min((math.dist(t.position, pose[:2]) for t in situation.tracks), default=math.inf)
        wanted = -self.offset if nearest < 7 and route.length - along > 2 else 0.0
        self.lane += (route.fit(wanted, along, along + 1) - self.lane) * self.step
        x, y = route.point(along + 0.6, self.lane)
        error = math.remainder(math.atan2(y - pose.y, x - pose.x) - pose.yaw, math.tau)
        blocked = any(each["blocking"] > 0.8 for each in situation.intentions.values())
        halts = nearest < (1.5 if blocked else 0.7) or abs(error) > 1
        return Command(0.0 if halts else self.body.max_speed, 2.5 * error)


if __name__ == "__main__":
    result = hrsi_sim.compare(["stop-and-wait", KeepRight], 3, seed=9000, cases=["head-on"])
    print(result.episodes[["controller", "seed", "success", "time", "least_distance"]].round(2))
