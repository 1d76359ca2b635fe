"""A puppet with known measures, written as BVH and as ASF/AMC. Y is up, and it heads along Z."""

import numpy as np

THIGH, SHIN, FOOT, HALF_HIPS, TRUNK = 0.44, 0.40, 0.15, 0.09, 0.7  # m
ASF_UNIT = 0.0254 / 0.45  # m


def angles(phase):
    """Degrees about x at hip and knee. The swinging knee bends as it passes the other."""
    return -22 * np.sin(2 * np.pi * phase) - 12, 28 + 24 * np.cos(2 * np.pi * phase)


def frames(speed=1.2, cadence=100, seconds=3.0, rate=30, heading=0.0):
    """Rows of root x, y, z, then degrees: heading, left hip and knee, right hip and knee."""
    times = np.arange(round(seconds * rate)) / rate
    phase, way = times * cadence / 120 + 0.2, np.radians(heading)
    root = speed * times * np.sin(way), 0.9 + 0 * times, speed * times * np.cos(way)
    return np.column_stack([*root, heading + 0 * times, *angles(phase), *angles(phase + 0.5)])


def bvh(rows=None, unit=0.01, rate=30):
    def leg(side, sign):
        bones = {"Hip": (sign * HALF_HIPS, 0, 0), "Knee": (0, -THIGH, 0), "Ankle": (0, -SHIN, 0)}
        text = ""
        for name, offset in bones.items():
            text += f"JOINT {side}{name}\n{{\n{offset_of(offset)}\n"
            text += "CHANNELS 1 Xrotation\n" * (name != "Ankle")
        return text + f"End Site\n{{\n{offset_of((0, 0, FOOT))}\n}}\n}}\n}}\n}}\n"

    def offset_of(metres):
        return "OFFSET " + " ".join(f"{each / unit:.6f}" for each in metres)

    rows = (frames(rate=rate) if rows is None else rows) / [*[unit] * 3, *[1] * 5]
    return (
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\n"
        "CHANNELS 4 Xposition Yposition Zposition Yrotation\n"
        f"{leg('Left', 1)}{leg('Right', -1)}End Site\n{{\n{offset_of((0, TRUNK, 0))}\n}}\n}}\n"
        f"MOTION\nFrames: {len(rows)}\nFrame Time: {1 / rate:.8f}\n"
        + "".join(" ".join(f"{value:.5f}" for value in row) + "\n" for row in rows)
    )


def asf():
    """The thighs have axes of their own, so that their ry is a turn about the body's x."""

    def bone(name, direction, metres, more="axis 0 0 0 XYZ"):
        return (
            f"begin\nname {name}\ndirection {direction}\nlength {metres / ASF_UNIT}\n{more}\nend\n"
        )

    bones, family = bone("trunk", "0 1 0", TRUNK), "root trunk lhip rhip\n"
    for s, sign in ("l", 1), ("r", -1):
        bones += bone(f"{s}hip", f"{sign} 0 0", HALF_HIPS)
        bones += bone(f"{s}thigh", "0 -1 0", THIGH, "axis 0 0 -90 XYZ\ndof ry\nlimits (-90 90)")
        bones += bone(f"{s}shin", "0 -1 0", SHIN, "axis 0 0 0 XYZ\ndof rx")
        bones += bone(f"{s}foot", "0 0 1", FOOT)
        family += f"{s}hip {s}thigh\n{s}thigh {s}shin\n{s}shin {s}foot\n"
    return (
        "# a puppet\n:units\nlength 0.45\nangle deg\n:root\norder TX TY TZ RY\naxis XYZ\n"
        f":bonedata\n{bones}:hierarchy\nbegin\n{family}end\n"
    )


def amc(rows=None):
    text = ":FULLY-SPECIFIED\n:DEGREES\n"
    for number, row in enumerate(frames(rate=120) if rows is None else rows, 1):
        x, y, z = row[:3] / ASF_UNIT
        text += f"{number}\nroot {x:.5f} {y:.5f} {z:.5f} {row[3]}\n"
        names = ("lthigh", "lshin", "rthigh", "rshin")
        text += "".join(f"{n} {angle:.5f}\n" for n, angle in zip(names, row[4:], strict=True))
    return text
