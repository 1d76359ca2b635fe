from itertools import product

import numpy as np
import pytest

import qtc


@pytest.fixture(params=["numba", "pomegranate"])
def backend(request):
    if request.param == "pomegranate":
        pytest.importorskip("pomegranate", reason="needs the extra hrsi-sim[pomegranate]")
    return request.param


def doctor(backend="numba", prior=0.0):
    """Healthy or feverish, and feeling normal, cold or dizzy."""
    hmm = qtc.HiddenMarkovModel(2, 3, backend=backend, prior=prior)
    hmm.start, hmm.transitions = [0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]]
    hmm.emissions = [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]]
    return hmm


def random_sequences(symbols, count=45):
    random = np.random.default_rng(0)
    return [random.integers(symbols, size=random.choice([1, 2, 9, 12, 30])) for _ in range(count)]


def test_a_case_that_can_be_checked_on_paper(backend):
    hmm = doctor(backend)
    assert np.exp(hmm.score([[0, 1, 2], [0], []])) == pytest.approx([0.03628, 0.34, 1])
    assert hmm.filter([0, 1])[:, 0] == pytest.approx([0.3 / 0.34, 0.0904 / 0.1246])
    path, log_probability = hmm.viterbi([0, 1, 2])
    assert (path.tolist(), np.exp(log_probability)) == ([0, 0, 1], pytest.approx(0.01512))


@pytest.mark.parametrize("states", [3, 8, 11])
def test_training_and_scoring_agree_with_hmmlearn(backend, states):
    hmmlearn = pytest.importorskip("hmmlearn.hmm")
    sequences = random_sequences(7)
    hmm = qtc.HiddenMarkovModel(states, 7, backend=backend, prior=0)
    peer = hmmlearn.CategoricalHMM(states, n_features=7, n_iter=5, tol=-np.inf, init_params="")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = hmm.start, hmm.transitions, hmm.emissions
    peer.fit(np.concatenate(sequences)[:, None], [len(each) for each in sequences])
    hmm.fit(sequences, iterations=5)
    assert hmm.start == pytest.approx(peer.startprob_)
    assert hmm.transitions == pytest.approx(peer.transmat_)
    assert hmm.emissions == pytest.approx(peer.emissionprob_)
    assert hmm.score(sequences) == pytest.approx([peer.score(each[:, None]) for each in sequences])


@pytest.mark.parametrize("states", [2, 9])
def test_streams_multiply(backend, states):
    hmm = qtc.HiddenMarkovModel(states, (2, 3), backend=backend)
    sequence = np.array([[0, 2], [1, 0], [1, 1]])
    hmm.fit([sequence, sequence[::-1]], iterations=2)
    emitted = hmm.emissions[:, sequence[:, 0]] * hmm.emissions[:, 2 + sequence[:, 1]]
    every_path = sum(
        hmm.start[a]
        * hmm.transitions[a, b]
        * hmm.transitions[b, c]
        * emitted[[a, b, c], [0, 1, 2]].prod()
        for a, b, c in product(range(states), repeat=3)
    )
    assert hmm.score([sequence])[0] == pytest.approx(np.log(every_path))


def test_an_unseen_symbol_stays_possible_with_a_prior(backend):
    hmm = qtc.HiddenMarkovModel(3, 5, backend=backend).fit([[0, 1, 0, 1]])
    assert np.isfinite(hmm.score([[4, 4]])).all()


def test_impossible_sequences_and_unvisited_states_give_no_nan(backend):
    hmm = doctor(backend)
    hmm.start, hmm.transitions, hmm.emissions = [1, 0], np.eye(2), [[0.5, 0.5, 0], [0, 0, 1]]
    hmm.fit([[0, 0, 0, 1], [0, 2, 0, 0]], iterations=2)
    assert hmm.emissions == pytest.approx(np.array([[0.75, 0.25, 0], [0, 0, 1]]))
    assert hmm.score([[2, 0], [0, 0]]).tolist() == [-np.inf, pytest.approx(2 * np.log(0.75))]
    assert hmm.filter([0, 2, 0]).tolist() == [[1, 0], [0, 0], [0, 0]]
    assert hmm.viterbi([2])[1] == -np.inf


@pytest.mark.parametrize("states", [2, 9])
def test_a_state_that_fits_well_but_cannot_be_reached_does_not_overflow(states):
    hmm = qtc.HiddenMarkovModel(states, 2, prior=0)
    hmm.start, hmm.transitions = np.eye(states)[0], np.eye(states)
    hmm.emissions = np.array([[0.001, 0.999]] + [[1, 0]] * (states - 1))
    hmm.fit([[0] * 2000], iterations=1)
    assert hmm.history == pytest.approx([2000 * np.log(0.001)])
    assert hmm.emissions[0].tolist() == [1, 0]


def test_a_million_samples_give_back_the_model():
    symbols, states = doctor().sample(1_000_000, seed=0)
    assert np.mean(states == 0) == pytest.approx(4 / 7, abs=0.005)
    hmm = doctor().fit([symbols], iterations=1)
    assert hmm.emissions == pytest.approx(np.array(doctor().emissions), abs=0.005)
    assert -np.log(3) < hmm.score([symbols])[0] / len(symbols) < -1


def test_likelihood_rises_and_restarts_and_tolerance_work():
    sequences = [doctor().sample(50, seed)[0] for seed in range(20)]
    once = qtc.HiddenMarkovModel(3, 3, prior=0).fit(sequences, 15)
    assert (np.diff(once.history) > 0).all()
    best = qtc.HiddenMarkovModel(3, 3, prior=0).fit(sequences, 15, restarts=5)
    assert best.score(sequences).sum() > once.score(sequences).sum()
    assert len(qtc.HiddenMarkovModel(3, 3).fit(sequences, 500, tolerance=1.0).history) < 20


def test_the_qtc_topology_never_learns_an_illegal_transition():
    hmm = qtc.HiddenMarkovModel.over_states("c").fit(random_sequences(81), iterations=3)
    assert ((hmm.transitions > 0) == (qtc.neighbourhood("c") | np.eye(81, dtype=bool))).all()


def test_models_convert_to_and_from_pomegranate():
    torch = pytest.importorskip("torch", reason="needs the extra hrsi-sim[pomegranate]")
    pytest.importorskip("pomegranate", reason="needs the extra hrsi-sim[pomegranate]")
    theirs = doctor().to_pomegranate()
    symbols = torch.tensor([[[0], [1], [2]]])
    assert theirs.log_probability(symbols).exp().item() == pytest.approx(0.03628, rel=1e-5)
    back = qtc.HiddenMarkovModel.from_pomegranate(theirs)
    assert np.exp(back.score([[0, 1, 2]])) == pytest.approx([0.03628])


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="Sequence 1, frame 2: 81 is not a symbol"):
        qtc.HiddenMarkovModel().score([[0], [1, 2, 81]])
    with pytest.raises(ValueError, match="put a single one in a list"):
        doctor().score([0, 1])
    hmm = doctor()
    hmm.start = [0.5, 0.4]
    with pytest.raises(ValueError, match="sum to 1"):
        hmm.score([[0]])
