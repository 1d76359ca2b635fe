"""What is measured of an encounter in each frame.

Stored models rely on what each measure means, so never change one: add another at the end. The
kernels in `observer` and `ways` compile these numbers in, and numba's cache misses a change here.
"""

from enum import IntEnum, auto

STEP = 0.1  # s between frames


class Measure(IntEnum):
    """The columns of a frame. Ahead, left and angles are relative to the way the robot faces."""

    TIME = 0
    STATE = auto()  # the QTC_C symbol
    DWELL = auto()  # s that the state has lasted
    DISTANCE = auto()  # m
    AHEAD = auto()  # m
    LEFT = auto()  # m
    SPEED = auto()  # m/s of the person
    HEADING = auto()  # rad of the person's motion
    STEADY_SPEED = auto()
    STEADY_HEADING = auto()
    SIDESTEP = auto()  # m/s of the person to the left
    SWERVE = auto()  # m/s by which that exceeds the steady value
    AIM = auto()  # rad from the person's motion to their line of sight to the robot
    MISS = auto()  # m by which the two would miss each other; the sign gives the side
    TIME_TO_CLOSEST = auto()  # s, negative once they part
    ROBOT_SPEED = auto()  # m/s
    ROBOT_TURN = auto()  # rad by which the robot's heading has lately changed
    ADVANCE = auto()  # m that the person has moved ahead since first seen
    DRIFT = auto()  # m that they have moved to the left
    COURSE = auto()  # rad of that displacement
    TRAVEL = auto()  # m of that displacement
    PACE = auto()  # the person's share of the displacements of both
    STANDING_TIME = auto()  # s for which the person has stood
    LANE_TIME = auto()  # s for which they have been in the robot's way
    LEAST_DISTANCE = auto()  # m so far, negative if that was on the right
    PARTED = auto()  # 1 while they are well beyond that, else 0
    AGE = auto()  # s since first seen
    FIRST_BEARING = auto()  # rad at which they were first seen
    FIRST_HEADING = auto()  # rad of their motion over their first steps
    LEVEL_SIDE = auto()  # m to the left when the two were first level
    LEVEL_MOTION = auto()  # then: 0 not yet, 1 oncoming, 2 standing, 3 slower, 4 faster
    CROSSING_HEADING = auto()  # rad, when they last cut across the robot's line; 0 if never
    CROSSING_DISTANCE = auto()  # m ahead at which they did
    HELD_TIME = auto()  # s in all that they have lingered just ahead of the robot
    FACING = auto()  # rad on the map
    ROBOT_STEADY_SPEED = auto()  # m/s
    GOAL_BEARING = auto()  # rad to the robot's goal

    # These are relative to the way that the robot has been taking.
    WAY_LEFT = auto()  # m
    WAY_AHEAD = auto()  # m
    WAY_HEADING = auto()  # rad of the person's steady motion
    WALK_HEADING = auto()  # the same, when they last walked
    ROBOT_OFFSET = auto()  # m that the robot has swerved to the left
    CRUISE = auto()  # m/s, the robot's speed when it was last unhindered
    ROBOT_SLOWING = auto()  # its speed as a share of that
    NEARNESS = auto()  # the distance, as a share of that at which people mind a robot so fast
    GAIN = auto()  # m/s by which the person goes along the way faster than the robot
    LEVEL_LEFT = auto()  # m to the left at which they would draw level
    CUT_TIME = auto()  # s until they would cut across the way
    CUT_HEADING = auto()  # rad when they last did, ahead of the robot or behind it
    CUT_AHEAD = auto()  # m at which they did
    PEAK_SPEED = auto()  # m/s, the person's greatest steady speed
    SLOWING = auto()  # their speed as a share of that
    STOOD_OFFSET = auto()  # m, the nearest to the way that they have lingered before the robot
    LINGER_TIME = auto()  # s in all that they have lingered in it
    LED_TIME = auto()  # s in all that they have walked ahead in it
    SINCE_CLOSEST = auto()  # s
    APPROACH = auto()  # m by which the two had drawn nearer by then
    CLOSEST_LEFT = auto()  # m
    CLOSEST_NEARNESS = auto()
    CLOSEST_HEADING = auto()  # rad
    CLOSEST_GAIN = auto()  # m/s
    CLOSEST_SPEED = auto()  # m/s
    OVER = auto()  # 1 once they are well past it, else 0

    # And these to the line from the robot to its goal.
    GOAL_LEFT = auto()  # m
    GOAL_HEADING = auto()  # rad
    GOAL_STOOD_OFFSET = auto()  # m
    GOAL_LINGER_TIME = auto()  # s

    # Signs of an interest in the robot, each in s over the whole encounter.
    COMPANY_TIME = auto()  # near it and at its velocity, while it drives
    CLOSE_TIME = auto()  # within arm's reach of it, and hardly moving
    HALTED_TIME = auto()  # standing, having walked before
