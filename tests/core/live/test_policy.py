import random
from bisect import bisect_right

import pytest

from trendtop.core.live.policy import MASTODON_POLICY, X_POLICY, Interrupted, Retries


def delays(kind, count, wait=0.0):
    retries, now, found = Retries(X_POLICY, random.Random(0)), 0.0, []
    for _ in range(count):
        found.append(retries.delay(Interrupted(kind, "", wait), now))
        now += found[-1]
    return found


@pytest.mark.parametrize(
    ("kind", "least"),
    [
        ("network", [0.25, 0.5, 0.75, 1]),
        ("server", [5, 10, 20, 40, 80, 160, 320, 320]),
        ("limit", [60, 120, 240]),
    ],
)
def test_delays_follow_the_rules_of_x_with_jitter(kind, least):
    ratios = [delay / floor for delay, floor in zip(delays(kind, len(least)), least, strict=True)]
    assert all(1 <= ratio <= 1.25 for ratio in ratios)
    assert len(set(ratios)) == len(ratios)


def test_a_wait_that_the_service_asks_for_is_kept_unless_absurd():
    assert delays("limit", 1, wait=700) == [700]
    assert delays("limit", 1, wait=1e9) == [3600]


@pytest.mark.parametrize(("policy", "allowed", "span"), [(X_POLICY, 50, 900), (MASTODON_POLICY, 150, 300)])
@pytest.mark.parametrize("seed", range(5))
def test_attempts_stay_inside_the_limit_even_when_each_connection_works_briefly(policy, allowed, span, seed):
    chance = random.Random(seed)
    retries, attempts = Retries(policy, chance), [0.0]
    for _ in range(1000):
        now = attempts[-1] + (chance.uniform(0, 2000) if chance.random() < 0.02 else 0)
        if chance.random() < 0.9:
            retries.succeeded()
        attempts.append(now + retries.delay(Interrupted("network", ""), now))
    busiest = max(bisect_right(attempts, start + span) - index for index, start in enumerate(attempts))
    assert 0.6 * allowed < busiest <= allowed
