"""The speed of the HMMs against hmmlearn and pomegranate, and of the encoder against NumPy.

OMP_NUM_THREADS=1 python -m benchmarks.qtc_speed [--without-pomegranate]
"""

import argparse
import logging
import time
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
from hmmlearn.hmm import CategoricalHMM

import qtc

ITERATIONS = 3


def best_seconds(*jobs: Callable[[], object], rounds: int = 3) -> list[float]:
    """The least CPU time of each job. They take turns, and the first round compiles."""
    best = [np.inf] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.process_time()
            job()
            best[index] = min(best[index], time.process_time() - start)
    return best


def compare_hmms(states: int, count: int, lengths: tuple[int, int], pomegranate: bool) -> None:
    random = np.random.default_rng(0)
    sequences = [random.integers(81, size=random.integers(*lengths)) for _ in range(count)]
    packed = np.concatenate(sequences)[:, None], [len(each) for each in sequences]

    def ours(backend: str = "numba") -> qtc.HiddenMarkovModel:
        return qtc.HiddenMarkovModel(states, 81, backend=backend, prior=0)

    def peer() -> CategoricalHMM:
        first = ours()
        hmm = CategoricalHMM(states, n_iter=ITERATIONS, tol=-np.inf, init_params="", n_features=81)
        hmm.set_params(implementation="scaling")
        hmm.startprob_, hmm.transmat_ = first.start, first.transitions
        hmm.emissionprob_ = first.emissions
        return hmm

    trained, trained_peer = ours().fit(sequences, ITERATIONS), peer().fit(*packed)
    np.testing.assert_allclose(trained.score(sequences).sum(), trained_peer.score(*packed))
    jobs = {
        "train": (lambda: ours().fit(sequences, ITERATIONS), lambda: peer().fit(*packed)),
        "score": (lambda: trained.score(sequences), lambda: trained_peer.score(*packed)),
    }
    others = {}
    if pomegranate:
        other = ours("pomegranate")
        other.score(sequences[:1])  # imports torch
        others["train"], others["score"] = best_seconds(
            lambda: other.fit(sequences, ITERATIONS), lambda: other.score(sequences), rounds=1
        )
        np.testing.assert_allclose(other.emissions, trained.emissions)
    for name, pair in jobs.items():
        mine, theirs = best_seconds(*pair, rounds=2 + 80 // states)
        print(
            f"{name} {states:2} states, {count:4} sequences of {lengths[0]}-{lengths[1]}: "
            f"{mine * 1e3:7.1f} ms, hmmlearn {theirs * 1e3:7.1f} ms ({theirs / mine:4.1f}x)"
            + (f", pomegranate {others[name] * 1e3:.0f} ms" if others else "")
        )


def encode_with_numpy(human: np.ndarray, robot: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Collapsed and validated QTC_C symbols, with no loop."""
    sight = (robot - human)[:-1]
    x, y = (sight / np.maximum(np.linalg.norm(sight, axis=1, keepdims=True), 1e-300)).T
    (hx, hy), (rx, ry) = np.diff(human, axis=0).T, np.diff(robot, axis=0).T
    values = np.column_stack([-x * hx - y * hy, x * rx + y * ry, y * hx - x * hy, x * ry - y * rx])
    band = 0.05 * np.diff(times)[:, None]
    signs = (values > band).astype(np.int8) - (values < -band)
    signs = signs[np.append(True, (signs[1:] != signs[:-1]).any(axis=1))]
    before, after = signs[:-1], signs[1:]
    changed = before != after
    stops, starts = ((changed & (side == 0)).any(axis=1) for side in (after, before))
    illegal = np.flatnonzero((before * after < 0).any(axis=1) | (stops & starts))
    signs = np.insert(signs, illegal + 1, after[illegal] * ~changed[illegal], axis=0)
    return (signs + 1) @ np.array([27, 9, 3, 1])


def compare_encoders(frames: int) -> None:
    steps = np.random.default_rng(0).normal(0, 0.02, (2, frames, 2))
    paths = (*steps.cumsum(axis=1), np.arange(frames) * 0.1)
    np.testing.assert_array_equal(qtc.encode(*paths).symbols, encode_with_numpy(*paths))
    repeats = range(max(1, 300_000 // frames))
    mine, theirs = best_seconds(
        lambda: [qtc.encode(*paths) for _ in repeats],
        lambda: [encode_with_numpy(*paths) for _ in repeats],
        rounds=5,
    )
    scale = 1e6 / len(repeats)
    print(
        f"encode {frames:9,} frames: {mine * scale:8.1f} us, "
        f"NumPy {theirs * scale:8.1f} us ({theirs / mine:.1f}x)"
    )


def time_online_updates() -> None:
    model = qtc.EncounterClassifier.default()
    rows = [(step / 10, (4 - step / 10, 1.0), (step / 20, 0.0)) for step in range(60)] * 50

    def predict() -> None:
        for row in rows:
            if row[0] == 0:
                online = model.online()
            online.update(*row)

    def monitor(read_probabilities: bool) -> None:
        watcher = qtc.EncounterMonitor(model)
        for now, (x, y), robot in rows:
            if now == 0:
                watcher.finish()
            watcher.update(now, robot, 0.0, [1, 2, 3], [(x, y), (x, -y), (x, 2 * y)])
            if read_probabilities:
                _ = watcher.active

    names = ("one online update", "monitor tick, 3 people", "the same, reading .active")
    times = best_seconds(predict, lambda: monitor(False), lambda: monitor(True), rounds=5)
    for name, seconds in zip(names, times, strict=True):
        print(f"{name}: {seconds / len(rows) * 1e6:.1f} us")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-pomegranate", action="store_true")
    pomegranate = not parser.parse_args().without_pomegranate and bool(find_spec("pomegranate"))
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    for states in (8, 81):
        compare_hmms(states, 1000, (10, 50), pomegranate)
        compare_hmms(states, 100, (200, 400), pomegranate=False)
    for frames in (100, 10_000, 1_000_000):
        compare_encoders(frames)
    time_online_updates()


if __name__ == "__main__":
    main()
