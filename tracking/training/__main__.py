import argparse
from importlib.util import find_spec
from pathlib import Path

from tracking.training.fit import train

CREDIT = (
    "Trained on simulation, on the leg_tracker training recordings (A. Leigh, J. Pineau, "
    "N. Olmedo, H. Zhang, ICRA 2015; BSD 3-Clause, copyright 2018 Angus Leigh) and on "
    "dataset_lidar2D_legs (PouceHeure, 2020). Rebuild with: python -m tracking.training DATA "
    "--out tracking/leg_trees.json"
)

parser = argparse.ArgumentParser("python -m tracking.training", description="Train the leg model.")
parser.add_argument("data", type=Path, help="the folder of public laser recordings")
parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--force", action="store_true", help="replace the file if it exists")
arguments = parser.parse_args()
if arguments.out.exists() and not arguments.force:
    parser.error(f"{arguments.out} exists. Add --force to replace it.")
if find_spec("sklearn") is None:
    parser.error("Training needs scikit-learn. Install it with: pip install scikit-learn")
try:
    train(arguments.data, seed=arguments.seed).save(arguments.out, CREDIT)
except (ValueError, OSError) as error:
    parser.error(str(error))
