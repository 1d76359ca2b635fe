"""Cut a scan into leg-sized clusters, and describe each in metres rather than in beams."""

import math

import numpy as np

from tracking.compiling import inlined, kernel
from tracking.maps import NO_MAP, StaticMap
from tracking.records import LEG, Row
from tracking.scan import Beams, Pose

JUMP = 0.10  # m between neighbouring returns that parts two objects (Bellotto and Hu)
LONGEST_DROPOUT = 3  # beams without a return that a cluster may bridge
WIDEST = 0.55  # m; both legs together, with room for a coat
NARROWEST = 0.03  # m
FARTHEST = 12.0  # m
AXIS_DEPTH = 0.045  # m behind the mean of the returns: 0.79 radii of a leg
MOST_CLUSTERS = 400

# The profile is the nearest return in each of these bands to either side of a cluster's centre.
BANDS = np.array([0.02, 0.04, 0.06, 0.08, 0.105, 0.135, 0.17, 0.21, 0.26, 0.32, 0.39, 0.47, 0.56,
                  0.67, 0.8, 1.0, 1.3, 1.8])  # m  # fmt: skip
EDGE_DEPTH = 0.25  # m; depths are squashed on this scale at the edges
FINEST_DEPTH = 0.05  # m; and on this scale plus the band's offset in the profile
ONE_STRIDE, FEW_STRIDES = 0.7, 1.8  # m within which other things are counted

# The columns of a row of features.
WIDTH, SPACING, RANGE, DEPTH, ROUGHNESS, BULGE, SLANT, FILL = range(8)
PARTNER_DISTANCE, PARTNER_WIDTH, COMPANY, WIDER_COMPANY, NEAR_CLUTTER, FAR_CLUTTER = range(8, 14)
NOISE, RIGHT_EDGE, LEFT_EDGE, PROFILE = range(14, 18)
FEATURES = PROFILE + 2 * len(BANDS)


def find_clusters(beams: Beams, static_map: StaticMap | None) -> tuple[np.ndarray, np.ndarray]:
    """The clusters that the map does not explain, as `LEG` rows, and the features of each."""
    known = static_map or NO_MAP
    legs = np.empty(min(len(beams.ranges), MOST_CLUSTERS), LEG)
    count = cut(beams.directions, beams.ranges, beams.pose, known.walls, known.to_cells, legs)
    legs = legs[:count]
    features = np.empty((count, FEATURES), np.float32)
    describe(beams.directions, beams.ranges, legs, features)
    return legs, features


@inlined
def _on_wall(walls: np.ndarray, to_cells: np.ndarray, x: float, y: float) -> bool:
    column = to_cells[0, 0] * x + to_cells[0, 1] * y + to_cells[0, 2]
    row = to_cells[1, 0] * x + to_cells[1, 1] * y + to_cells[1, 2]
    inside = (row >= 0) & (row < walls.shape[0]) & (column >= 0) & (column < walls.shape[1])
    return walls[np.uintp(int(row)), np.uintp(int(column))] if inside else False


@inlined
def _is_full_circle(directions: np.ndarray) -> bool:
    count = directions.shape[1]
    span = directions[0, count - 1] - directions[0, 0]
    return span * (count + 3) / (count - 1) > math.tau


@inlined
def _emptiest_beam(ranges: np.ndarray) -> int:
    """The farthest return or the longest gap: a full circle cut open there splits no leg."""
    best, emptiest, gap = 0.0, 0, 0
    for beam in range(len(ranges)):
        gap = 0 if ranges[beam] < FARTHEST else gap + 1
        emptiness = ranges[beam] if gap == 0 else FARTHEST * (gap - LONGEST_DROPOUT)
        if emptiness > best:
            best, emptiest = emptiness, beam
    return emptiest


@kernel
def cut(
    directions: np.ndarray,
    ranges: np.ndarray,
    pose: Pose,
    walls: np.ndarray,
    to_cells: np.ndarray,
    legs: np.ndarray,
) -> int:
    """Fill `legs` with the leg-sized runs of returns that lie off the walls, and count them."""
    (laser_x, laser_y, yaw), count = pose, len(ranges)
    if count < 2:
        return 0
    step = (directions[0, count - 1] - directions[0, 0]) / (count - 1)
    start = _emptiest_beam(ranges) if _is_full_circle(directions) else 0
    cos, sin = math.cos(yaw), math.sin(yaw)
    found = returns = first = last = 0
    first_x = first_y = last_x = last_y = sum_x = sum_y = x = y = 0.0
    for index in range(start, start + count + 1):
        closing = index == start + count
        if not closing:
            beam = np.uintp(index if index < count else index - count)  # unsigned is quicker
            if not ranges[beam] < FARTHEST:
                continue
            x = ranges[beam] * (cos * directions[1, beam] - sin * directions[2, beam])
            y = ranges[beam] * (sin * directions[1, beam] + cos * directions[2, beam])
            if _on_wall(walls, to_cells, laser_x + x, laser_y + y):
                continue
            jump = JUMP + 0.5 * step * ranges[beam]
            closing = (
                index - last > LONGEST_DROPOUT + 1
                or (x - last_x) ** 2 + (y - last_y) ** 2 > jump**2
            )
        if closing and returns:
            mean_x, mean_y = sum_x / returns, sum_y / returns
            distance = math.sqrt(mean_x**2 + mean_y**2)
            width = math.sqrt((last_x - first_x) ** 2 + (last_y - first_y) ** 2) + step * distance
            axis_x = laser_x + mean_x * (1 + AXIS_DEPTH / distance)
            axis_y = laser_y + mean_y * (1 + AXIS_DEPTH / distance)
            leg_sized = NARROWEST <= width <= WIDEST and distance > 0
            if leg_sized and found < len(legs) and not _on_wall(walls, to_cells, axis_x, axis_y):
                leg = legs[found]
                leg.x, leg.y, leg.width = axis_x, axis_y, width
                leg.first, leg.last = first % count, first % count + last - first
                leg.span = (last - first) * step * distance
                leg.arrived = leg.appeared = leg.settled = leg.vacant = leg.fixed = 0.0
                leg.bulk, leg.setting, leg.reported = 0.0, 0.0, 0
                found += 1
            returns = 0
        if returns == 0:
            first, first_x, first_y, sum_x, sum_y = index, x, y, 0.0, 0.0
        last, last_x, last_y = index, x, y
        sum_x += x
        sum_y += y
        returns += 1
    return found


@inlined
def _squash(depth: float, scale: float) -> float:
    """Map a depth behind a cluster to -1..1. A beam without a return counts as far behind."""
    return depth / (abs(depth) + scale) if depth < FARTHEST else 1.0


@kernel
def describe(
    directions: np.ndarray, ranges: np.ndarray, legs: np.ndarray, features: np.ndarray
) -> None:
    noise = _range_noise(ranges)
    for index in range(len(legs)):
        row = features[index]
        row[NOISE] = noise
        distance = _describe_outline(directions, ranges, legs[index], row)
        _describe_surroundings(directions, ranges, legs[index], distance, row)
        nearest, partner_width, company, wider_company = 1.0, 0.0, 0, 0
        for other in range(len(legs)):
            apart = (legs[other].x - legs[index].x) ** 2 + (legs[other].y - legs[index].y) ** 2
            wider_company += apart < FEW_STRIDES**2
            if other != index and apart < 1.0:
                company += 1
                if apart < nearest:
                    nearest, partner_width = apart, legs[other].width
        row[PARTNER_DISTANCE] = math.sqrt(nearest)
        row[PARTNER_WIDTH] = partner_width
        row[COMPANY], row[WIDER_COMPANY] = company, wider_company


@inlined
def _range_noise(ranges: np.ndarray) -> float:
    """How rough the whole scan's surfaces look, against which to judge a cluster's outline."""
    total, count = 0.0, 0
    for beam in range(1, len(ranges) - 1, 2):
        kink = abs(ranges[beam - 1] - 2 * ranges[beam] + ranges[beam + 1])
        if kink < JUMP:
            total += kink
            count += 1
    return total / max(count, 1)


@inlined
def _describe_outline(
    directions: np.ndarray, ranges: np.ndarray, leg: Row, row: np.ndarray
) -> float:
    """Fill in the features of the cluster's own returns, and give their mean range."""
    count = len(ranges)
    first, last = leg.first, leg.last % count
    start_x, start_y = ranges[first] * directions[1, first], ranges[first] * directions[2, first]
    chord_x = ranges[last] * directions[1, last] - start_x
    chord_y = ranges[last] * directions[2, last] - start_y
    chord = math.sqrt(chord_x**2 + chord_y**2) + 1e-9
    low, high = min(ranges[first], ranges[last]), max(ranges[first], ranges[last])
    returns, total, bulge, roughness, previous = 0, 0.0, 0.0, 0.0, 0.0
    nearest, farthest = low, high
    for index in range(leg.first, leg.last + 1):
        beam = index if index < count else index - count
        reading = ranges[beam]
        if not low - WIDEST < reading < high + WIDEST:
            continue
        x, y = reading * directions[1, beam] - start_x, reading * directions[2, beam] - start_y
        offset = (chord_x * y - chord_y * x) / chord  # towards the laser
        returns += 1
        total += reading
        bulge += offset
        roughness += abs(offset - previous)
        previous = offset
        nearest, farthest = min(nearest, reading), max(farthest, reading)
    distance = total / returns
    row[WIDTH] = leg.width
    row[SPACING] = distance * (directions[0, count - 1] - directions[0, 0]) / (count - 1)
    row[RANGE] = math.sqrt(distance)
    row[DEPTH] = farthest - nearest
    row[ROUGHNESS] = roughness / returns
    row[BULGE] = bulge / returns
    row[SLANT] = (high - low) / chord
    row[FILL] = returns / (leg.last - leg.first + 1)
    return distance


@inlined
def _describe_surroundings(
    directions: np.ndarray, ranges: np.ndarray, leg: Row, distance: float, row: np.ndarray
) -> None:
    """Fill in the edges, the profile and the clutter, walking outwards to each side in turn."""
    count = len(ranges)
    wraps = _is_full_circle(directions)
    centre = (directions[0, leg.first] + directions[0, leg.last % count]) / 2
    if leg.last >= count:
        centre += math.pi
    first, last, near, far = leg.first, leg.last, 0, 0
    for side in range(2):
        outwards = 2 * side - 1
        edge = (leg.last if side else leg.first) + outwards
        seen = wraps or 0 <= edge < count
        beside = ranges[edge % count] if seen else 0.0
        row[RIGHT_EDGE + side] = _squash(beside - distance, EDGE_DEPTH)

        index = (leg.first + leg.last + side) // 2
        inner, inner_offset = ranges[(index - outwards) % count], 0.0
        for band in range(len(BANDS)):
            nearest, empty, reading, offset = np.inf, True, 0.0, 0.0
            while True:
                if 0 <= index < count:
                    beam, turn = np.uint64(index), 0.0
                elif wraps and -count <= index < 2 * count:
                    beam, turn = np.uint64(index % count), math.copysign(math.tau, index)
                else:
                    reading, offset = 0.0, inner_offset  # out of view is as good as hidden
                    break
                angle = directions[0, beam] + turn
                reading, offset = ranges[beam], outwards * (angle - centre) * distance
                if offset > BANDS[band]:
                    break
                nearest = reading if reading < nearest else nearest
                apart = (reading - distance) ** 2 + offset**2
                other = (index < first) | (index > last)
                near += other & (apart < ONE_STRIDE**2)
                far += other & (apart < FEW_STRIDES**2)
                inner, inner_offset, empty = reading, offset, False
                index += outwards
            if empty:  # the band lies between two beams
                nearest = inner if inner_offset + offset > 2 * BANDS[band] - 0.02 else reading
            depth = _squash(nearest - distance, FINEST_DEPTH + BANDS[band])
            row[PROFILE + side * len(BANDS) + band] = depth
    # How much else there is within a stride, and within a few: furniture comes in crowds.
    row[NEAR_CLUTTER] = math.sqrt(near * row[SPACING])
    row[FAR_CLUTTER] = math.sqrt(far * row[SPACING])
