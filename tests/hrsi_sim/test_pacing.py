import math

from hrsi_sim.pacing import BUDGET, MOST_BEHIND, Pacer


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    def work(self, seconds):
        self.now += seconds


def test_a_short_stall_is_made_up():
    pacer, steps = Pacer(0.1, clock=(clock := Clock())), 0
    for pause in [0.016] * 100 + [0.4] + [0.016] * 100:
        clock.work(pause)
        steps += pacer.catch_up(lambda: clock.work(0.001))
    assert (steps, pacer.lost) == (int(clock.now / 0.1), 0)


def test_steps_that_are_too_slow_do_not_pile_up():
    pacer, turns = Pacer(0.01, clock=(clock := Clock())), []
    for _ in range(200):
        clock.work(0.01)
        turns.append(pacer.catch_up(lambda: clock.work(0.03)))
    assert max(turns) == math.ceil(BUDGET / 0.03)
    assert clock.now - pacer.lost - 0.01 * sum(turns) < MOST_BEHIND + 0.1
