"""Sharing out blocks, several at a time."""

import random

import pytest

from accuracy._workers import backlog


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(backlog.time, "monotonic", lambda: now[0])
    return now


def sizes_for(seconds_of, clock, count=500):
    sizes = []
    for share in backlog.Backlog(range(count), 2).shares():
        clock[0] += sum(map(seconds_of, share))
        sizes.append(len(share))
    return sizes


def test_slow_blocks_go_one_at_a_time(clock):
    assert sizes_for(lambda _: 0.2, clock) == [1] * 500


def test_quick_blocks_go_together_but_not_at_the_end(clock):
    sizes = sizes_for(lambda _: 0.005, clock)
    assert (sizes[0], max(sizes), sizes[-8:]) == (1, 16, [1] * 8)


def test_shares_shrink_when_blocks_turn_slow(clock):
    assert sizes_for(lambda index: 1.0 if index > 200 else 0.001, clock).count(1) > 260


@pytest.mark.parametrize("seed", range(5))
def test_each_block_is_taken_once(seed, clock):
    rng, waiting, taken = random.Random(seed), backlog.Backlog(range(3, 300), 3), []
    takers = [waiting.shares() for _ in range(3)]
    while share := next(rng.choice(takers), None):
        clock[0] += rng.choice([0, 0.001, 0.3])
        taken += share
    assert taken == list(range(3, 300))
