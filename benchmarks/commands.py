"""The commands behind the figures in the docs, by benchmark."""

from pathlib import Path

from benchmarks.default_model import RECIPE

Command = tuple[str | Path, ...]  # a module and its arguments
TEST_MAPS = ("willow", "g4s_office", "stata_basement")
VALIDATION_MAPS = ("dis_b1", "collection_museum", "aachen_umic")
WALKING = ("social-force", "orca")
PLANNERS = ("hrsi_sim", "compare", "dynamic-window", "human-aware", "--seed=5000000")
SEARCH_OPTIONS = ("--tables=3", "--field-of-view=0.4", "--desks=3", "--misplaced=0.2")
BAG = "laser/leg-tracker-benchmarks/general_tracking_moving_1.bag.zip"
LEARNING = ("--generations=12", "--candidates=24", "--seconds=120", "--tests=30")
PPO = ("--steps=300000", "--tests=100")


def timings(data: Path, out: Path) -> dict[str, list[Command]]:
    """Those that need the machine to themselves."""
    plain = (
        "pipeline",
        "environments",
        "qtc_speed",
        "crowd_speed",
        "tracking_speed",
        "limits",
        "growth",
        "camera_speed",
    )
    return {
        **{name: [(f"benchmarks.{name}",)] for name in plain},
        "releases": [("benchmarks.releases", "--bag", data / BAG)],
        "viewer": [("benchmarks.viewer", "--runs", out / "viewer")],
        "month": [
            ("benchmarks.long_run", "cost", "--out", out / "3-days", "--duration=3d"),
            ("benchmarks.long_run", "cost", "--out", out / "month"),
            ("benchmarks.scaling", out / "month"),
            ("hrsi_sim", "report", out / "month", "--json", "--force"),
        ],
    }


def accuracies(data: Path, out: Path) -> dict[str, list[Command]]:
    """Those that time nothing, the longest first."""
    crowd = ("benchmarks.crowd_validation", data, "--out")
    search = ("hrsi_sim", "object-search", "--seed=2")
    sweep = ("hrsi_sim", "sweep", "examples/localisation_sweep.yaml", "--workers=1")
    return {
        "classifier": _classifier(data, out),
        "crowd_validation": [
            (*crowd, out / "crowd"),
            *((*crowd, out / f"crowd-{dt}", "--quick", "--dt", dt) for dt in ("0.1", "0.02")),
            (*crowd, out / "crowd-untuned", "--only=buildings_with_robot", "--seed=11"),
        ],
        "forecasts": [
            ("benchmarks.real_people", "forecast", data),
            ("benchmarks.forecast_model", data, "--out", out / "rebuilt-forecasts.json"),
        ],
        "controllers": [
            (*PLANNERS, "--episodes=225"),
            (*PLANNERS, "--episodes=100", "--case=blind-corner"),
            *((*PLANNERS, "--episodes=54", f"--people-model={name}") for name in WALKING),
            ("benchmarks.intentions",),
            ("hrsi_sim", "compare", "--suite=social-v1", "--recordings", data / "eth-ucy"),
        ],
        "difficulty": [("benchmarks.difficulty",)],
        "people_search": [("benchmarks.people_search",)],
        "object_search": [
            (*search, "--trials=400"),
            *((*search, "--trials=200", option) for option in SEARCH_OPTIONS),
        ],
        "tracking": [
            ("benchmarks.tracking_accuracy", data / "laser"),
            ("benchmarks.tracking_labels", data / "laser", out / "labels.png"),
            ("benchmarks.tracking_realism", data / "laser"),
            ("benchmarks.tracking_realism", data / "laser", "--walks", "6"),
        ],
        "localisation": [(*sweep, "--out", out / "localisation", "--force")],
        "kills": [("benchmarks.long_run", "kills")],
        "learning": [("examples.learn_to_drive", *LEARNING)],
        "ppo": [("examples.learn_with_ppo", *PPO, f"--seed={seed}") for seed in (0, 1)],
        "curiosity": [
            ("hrsi_sim", "run", "care-home", "--out", out / "care-home", "--force"),
            ("hrsi_sim", "report", out / "care-home", "--json", "--force"),
        ],
        "contacts": [("benchmarks.contacts",)],
        "cameras": [
            ("benchmarks.hog",),
            ("benchmarks.fusion",),
            ("benchmarks.visual_odometry",),
        ],
        "groups": [("benchmarks.groups", data)],
        "periodic": [("benchmarks.periodic", data / "periodic")],
        "gait": [("benchmarks.gait", *sorted(data.glob("cmu-walk/*.bvh")))],
    }


def _classifier(data: Path, out: Path) -> list[Command]:
    def stage(
        folder: Path, count: int, seed: int, maps: tuple[str, ...], *more: str
    ) -> list[Command]:
        # A missing map is named all the same, so that the command says that it is missing.
        files = (min(data.glob(f"maps/{m}/*.yaml"), default=data / "maps" / m) for m in maps)
        options = f"--count={count}", f"--seed={seed}", *more
        return [] if folder.exists() else [(accuracy, "test-set", folder, *files, *options)]

    accuracy, test, validation = "benchmarks.qtc_accuracy", out / "test", out / "validation"
    real, sets = "benchmarks.real_people", [out / name for name in RECIPE]
    on_maps = out / "varied", out / "generated"
    return [
        *stage(test, 600, 1000, TEST_MAPS),
        *stage(validation, 600, 50, VALIDATION_MAPS),
        ("benchmarks.default_model", out, "--out", out / "rebuilt.json"),
        (real, "accuracy", data, *(f"--trees={each}" for each in sets)),
        (real, "replay", data, "--out", out / "replay.png"),
        (real, "update", data),
        (accuracy, "lincoln", data / "lincoln"),
        *(("hrsi_sim", "evaluate", each) for each in (test, validation, data / "navwareset")),
        (accuracy, "simulated", test),
        ("benchmarks.default_model", out, "--social", "--out", out / "rebuilt-social.json"),
        *stage(out / "social", 900, 1001, TEST_MAPS, "--social"),
        *stage(out / "all-round", 900, 1001, TEST_MAPS, "--social", "--all-round"),
        *(("hrsi_sim", "evaluate", out / n, "--model=social") for n in ("social", "all-round")),
        (accuracy, "boosting", out / "social", *sets, "--social"),
        *(
            c
            for name in WALKING
            for c in stage(out / name, 600, 1000, TEST_MAPS, f"--walking={name}")
        ),
        *((accuracy, "simulated", out / name) for name in WALKING),
        (accuracy, "boosting", test, *sets),
        *((accuracy, name) for name in ("continuous", "false-alarms", "robots")),
        (accuracy, "unknown", test, *on_maps),
        (accuracy, "ablation", validation, *on_maps),
    ]
