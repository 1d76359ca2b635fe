"""What each difficulty asks of a building."""

from dataclasses import asdict, astuple, dataclass
from numbers import Integral

DIFFICULTIES = range(1, 10)
WIDTHS = ("corridor", "door", "gap")


@dataclass(frozen=True, slots=True)
class Level:
    area: float  # m² within the outer walls
    corridor: float  # m wide
    door: float  # m wide
    gap: float  # m that furniture leaves open on the way between a room's doors
    room: float  # m; the usual width
    hall_chance: float  # that a large block stays one room
    bend_chance: float  # that a long corridor has a dog-leg
    loop_chance: float  # that a room has a second way out
    fire_doors: float  # in a metre of corridor
    obstacles: float  # in a metre of corridor
    clutter: float  # share of a room's floor under furniture
    visits: float  # rooms that the patrol enters


EASIEST = Level(
    area=320,
    corridor=3.3,
    door=1.8,
    gap=1.8,
    room=6.5,
    hall_chance=0.4,
    bend_chance=0.2,
    loop_chance=0.9,
    fire_doors=0.0,
    obstacles=0.0,
    clutter=0.05,
    visits=1,
)
HARDEST = Level(
    area=840,
    corridor=1.5,
    door=0.9,
    gap=0.9,
    room=4.0,
    hall_chance=0.1,
    bend_chance=0.9,
    loop_chance=0.05,
    fire_doors=0.07,
    obstacles=0.14,
    clutter=0.22,
    visits=5,
)


def level(difficulty: int) -> Level:
    """Figures move in equal steps from the easiest level to the hardest.

    For widths it is the inverse that does: half a metre less matters more in a narrow place.
    """
    if not isinstance(difficulty, Integral) or difficulty not in DIFFICULTIES:
        raise ValueError(f"The difficulty is {difficulty!r}. Give a whole number from 1 to 9.")
    share = DIFFICULTIES.index(difficulty) / (len(DIFFICULTIES) - 1)
    figures = {}
    for (name, easy), hard in zip(asdict(EASIEST).items(), astuple(HARDEST), strict=True):
        power = -1 if name in WIDTHS else 1
        figures[name] = ((1 - share) * easy**power + share * hard**power) ** power
    return Level(**figures)
