"""Trajectories and their files, qualitative relations, and models of their sequences.

`encode` turns two paths into QTC states, `HiddenMarkovModel` models sequences of them, and
`EncounterClassifier` and `EncounterMonitor` tell what a person means to do, afterwards or live.
Any `Predictor` of your own can take the classifier's place.
`relations` holds the other calculi, and `encode_relation` applies one to an encounter.
"""

from qtc import relations
from qtc.dataset import Dataset
from qtc.encoder import StateSequence, encode
from qtc.encounter import Encounter, Trajectory
from qtc.evaluation.report import evaluate
from qtc.files.options import ReadOptions
from qtc.files.trajectories import read_encounter, read_encounters, read_trajectories
from qtc.hmm.model import HiddenMarkovModel
from qtc.intention.classifier import EncounterClassifier
from qtc.intention.monitor import EncounterMonitor, FinishedEncounter, MonitorSettings
from qtc.intention.predictors import Predictor
from qtc.pairs import encode_pairs
from qtc.relation_spans import encode_relation
from qtc.smoothing import Smoothing
from qtc.states import State, neighbourhood, sequence_distance, state_labels
from qtc.streaming import StreamingEncoder

__all__ = [
    "Dataset",
    "Encounter",
    "EncounterClassifier",
    "EncounterMonitor",
    "FinishedEncounter",
    "HiddenMarkovModel",
    "MonitorSettings",
    "Predictor",
    "ReadOptions",
    "Smoothing",
    "State",
    "StateSequence",
    "StreamingEncoder",
    "Trajectory",
    "encode",
    "encode_pairs",
    "encode_relation",
    "evaluate",
    "neighbourhood",
    "read_encounter",
    "read_encounters",
    "read_trajectories",
    "relations",
    "sequence_distance",
    "state_labels",
]
