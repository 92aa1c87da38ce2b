"""Profiles are kept in arrays, and must answer as a dictionary would."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.common.arrays import among
from trendtop.core.common.hashing import handle_keys, keys_of
from trendtop.core.model.batch import KnownProfile
from trendtop.core.model.hierarchy import Hierarchy
from trendtop.core.window.profiles import Profiles

ACCOUNTS = keys_of(["", *(f"did:{n}" for n in range(20))])


def invented(rng):
    values = {"plan": (rng.choice("abc"),)} if rng.random() < 0.5 else {}
    return KnownProfile(
        rng.choice(["", "Ana.example", "bo"]), rng.randrange(9), 0, rng.random() < 0.3, values
    )


@given(st.integers(0, 10**6))
def test_profiles_answer_as_a_dictionary_of_the_latest_would(seed):
    rng, profiles, latest, plans = random.Random(seed), Profiles(), {}, Hierarchy()
    for step in range(10):
        keys = rng.choices(ACCOUNTS.tolist(), k=rng.randrange(1, 8))
        new, stamps = [invented(rng) for _ in keys], np.full(len(keys), step)
        profiles.add(np.array(keys, np.uint64), new, stamps, stamps.astype(float))
        latest |= {key: (step, each) for key, each in zip(keys, new, strict=True) if key}
        expired = {key for key, (came, _) in latest.items() if came < step - 2}
        assert {*profiles.expire(step - 2, -np.inf).tolist()} == expired
        latest = {key: latest[key] for key in latest.keys() - expired}

        unknown = 0, KnownProfile("", -1, -1, False, {})
        known = {key: latest.get(key, unknown)[1] for key in ACCOUNTS.tolist()}
        assert [*map(profiles.handle, known)] == [each.handle for each in known.values()]
        assert profiles.counts(ACCOUNTS)["followers"].tolist() == [each.followers for each in known.values()]
        nodes = profiles.values(ACCOUNTS, {"plan": plans}).get("plan", [0] * len(known))
        assert [plans.paths[n] for n in nodes] == [each.values.get("plan", ()) for each in known.values()]
        withheld = {key for key, each in known.items() if each.hidden or each.handle == "bo"}
        assert {*profiles.withheld(handle_keys(["Bo"])).tolist()} == withheld
        named = {key for key, each in known.items() if each.handle == "Ana.example"}
        assert {*profiles.with_handle("ana").tolist()} == named


@given(st.integers(0, 10**6), st.sampled_from([4, 20, 64]), st.sampled_from([0, 1, 300, 70_000]))
def test_among_finds_what_isin_does(seed, bits, size):
    rng = np.random.default_rng(seed)
    pool = rng.integers(0, 2**bits, 500, np.uint64)
    keys, wanted = rng.choice(pool, size), rng.choice(pool, rng.integers(0, 400))
    assert np.array_equal(among(keys, wanted), np.flatnonzero(np.isin(keys, wanted)))
