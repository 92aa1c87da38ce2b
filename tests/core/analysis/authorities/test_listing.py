import math
import subprocess
import sys

import msgspec
import pytest

from tests.core.analysis.authorities.streams import TOPIC, Stream, tangle
from trendtop.core.common.errors import SettingsError
from trendtop.core.model.authority_weights import DEFAULT_WEIGHTS, FEATURES, resolve_weights
from trendtop.core.model.events import Account, Follow

EXPERTS = {"ada", "bo", "cy"}
ESTABLISHED = {"followers": 400, "lifetime_posts": 9000}


def with_experts(**counts):
    stream = Stream()
    for expert in sorted(EXPERTS):
        stream.publish(expert, 6, 8, elsewhere=2, **counts)
    return stream


def test_an_authority_comes_with_its_evidence():
    stream = Stream()
    writer = Account("77", "ada", followers=5000)
    for _ in range(4):
        stream.repost(stream.post(writer, carried=False, network="x"), *stream.strangers(3), network="x")
    stream.post("bo", f"ask @ada about {TOPIC}")
    stream.post(writer, "something else", network="x")
    (ada,), note = stream.authorities()
    assert (ada.id, ada.handle, ada.followers, ada.link) == ("77", "ada", 5000, "https://x.com/ada")
    assert ada.reason == "12 reposters over 4 posts, mentioned by 1, 80% on topic"
    assert tuple(ada.features) == FEATURES
    assert len(ada.metrics) == 17
    assert (
        note
        == "no other writer was reposted or mentioned by 2 people; reposts and replies stand in for follows"
    )


def test_follows_replace_interactions_as_edges():
    stream = with_experts()
    stream.events += [Follow("bo", "ada"), Follow("cy", "ada")]
    found, note = stream.authorities()
    assert {one.handle: one.metrics["G1"] for one in found} == {"ada": 2, "bo": 0, "cy": 0}
    assert "follows" not in note


@pytest.mark.parametrize("ranking", ["gaussian", "list"])
def test_experts_come_before_a_celebrity_a_newswire_and_a_spammer(ranking):
    stream = with_experts()
    stream.publish("star", 1, 600, elsewhere=30)
    stream.publish("wire", 6, 25, elsewhere=200)
    for number in range(60):
        spam = stream.post(
            "spam", f"cheap {TOPIC} deals here today #deal #sale #win https://example.org/{number}"
        )
        stream.repost(spam, *stream.strangers(number % 12 == 0))
    assert set(stream.handles(authority_rank=ranking)[:3]) == EXPERTS


@pytest.mark.parametrize("crowd", [30, 80, 400])
def test_experts_who_share_a_small_crowd_are_no_farm(crowd):
    stream = Stream()
    people = stream.strangers(crowd)
    for expert in EXPERTS:
        for _ in range(15):
            stream.repost(stream.post(expert), *stream.random.sample(people, 15))
    stream.publish("star", 1, 0, elsewhere=30)
    stream.repost(stream.post("star"), *people)
    for event in stream.events:  # People take their time.
        event.time += stream.random.expovariate(1 / 600) * bool(event.repost_of)
    found, _ = stream.authorities()
    assert {one.handle for one in found[:3]} == EXPERTS
    assert not any(one.caution for one in found)


@pytest.mark.parametrize("reach", [11, 5], ids=["clique", "cycle"])
def test_a_ring_is_left_out_without_follower_counts(reach):
    stream = with_experts()
    ring = [f"ring{number}" for number in range(12)]
    for index, member in enumerate(ring):
        for _ in range(2):
            stream.repost(stream.post(member), *(ring * 2)[index + 1 : index + 1 + reach])
    found, note = stream.authorities()
    assert {one.handle for one in found} == EXPERTS
    assert "12 accounts left out (in a ring)" in note


@pytest.mark.parametrize(
    ("counts", "client", "words"),
    [
        ({"followers": 0, "lifetime_posts": 3}, "", "reposters are in a ring"),
        ({"followers": 90, "lifetime_posts": 300}, "", "few reposters are established"),
        (ESTABLISHED, "RoundTeam", "reposters are in a ring"),
    ],
)
def test_a_bought_audience_is_left_out(counts, client, words):
    stream = with_experts(**ESTABLISHED)
    for _ in range(8):
        stream.repost(stream.post("buyer"), *stream.strangers(50, **counts), client=client)
    found, note = stream.authorities()
    assert {one.handle for one in found} == EXPERTS
    assert words in note


def test_a_farm_that_reposts_everything_is_left_out():
    stream = with_experts()
    stream.publish("star", 1, 200, elsewhere=30)
    puppets = stream.strangers(40)
    for _ in range(12):
        stream.repost(stream.post("client"), *puppets)
    found, note = stream.authorities()
    assert "client" not in [one.handle for one in found]
    assert "reposters are in a ring" in note


def test_a_partly_empty_audience_counts_for_less_and_says_so():
    stream = with_experts(**ESTABLISHED)
    for _ in range(6):
        stream.repost(
            stream.post("half"), *stream.strangers(4, **ESTABLISHED), *stream.strangers(4, followers=0)
        )
    found, _ = stream.authorities()
    assert [one.caution for one in found] == ["", "", "", "many reposters are in a ring"]
    assert found[-1].metrics["RT3"] == found[0].metrics["RT3"]
    assert found[-1].features["repost_impact"] < found[0].features["repost_impact"]


def test_counts_that_are_zero_for_everybody_say_nothing():
    assert set(with_experts(followers=0, lifetime_posts=0).handles()) == EXPERTS


def test_attention_to_oneself_earns_nothing():
    stream = Stream()
    for _ in range(20):
        stream.repost(stream.post("vain", f"{stream.prose()} @vain {TOPIC}"), "vain")
    assert stream.authorities() == ([], "no writer was reposted or mentioned by 2 people or more")


def test_being_named_in_a_quarrel_makes_no_authority():
    stream = Stream()
    opening = stream.post("ada")
    stream.post("troll", reply_to=opening)
    for person in stream.strangers(5):
        stream.post(person, f"@ada @troll enough {TOPIC}", reply_to=opening)
    assert stream.handles() == []


def test_the_muted_and_the_hidden_are_never_named_and_move_nobody():
    stream = with_experts()
    stream.publish(Account("shy", "shy", hidden=True), 7, 9)
    stream.repost(stream.post(Account("coy", "coy", hidden=True), carried=False), *stream.strangers(30))
    everybody, _ = stream.authorities()
    assert {one.handle for one in everybody} == EXPERTS
    assert stream.authorities(mute_accounts=("@Bo",))[0] == [one for one in everybody if one.handle != "bo"]
    assert stream.authorities(mute_accounts=tuple(EXPERTS)) == (
        [],
        "its authorities are muted or ask not to be shown",
    )


def test_the_mixture_keeps_the_barely_noticed_off_the_list():
    stream = Stream()
    for number in range(12):
        stream.publish(f"desk{number}", 10 + number, 4, elsewhere=150)
    for number in range(80):
        stream.publish(f"lucky{number}", 1, 3 + number % 3, elsewhere=number % 5)
    unclustered = (
        ("topical_signal", 0.0),
        ("repost_impact", 0.0),
        ("mention_impact", 0.0),
        ("hashtag_rate", 1.0),
    )
    assert all(handle.startswith("desk") for handle in stream.handles())
    assert len(stream.handles(limit=30)) == 30
    assert len(stream.handles(weights=unclustered)) == 10


def test_weights_change_the_order():
    stream = Stream()
    stream.publish("narrow", 4, 5)
    stream.publish("wide", 12, 30, elsewhere=150)
    assert stream.handles(weights=(("repost_impact", 0.0),)) == ["narrow", "wide"]
    assert stream.handles(weights=(("topical_signal", 0.0),)) == ["wide", "narrow"]
    assert stream.handles(weights=(("repost_impact", 1e308), ("network_score", 1e308))) == ["wide", "narrow"]


@pytest.mark.parametrize("seed", range(25))
def test_any_tangle_gives_a_valid_list(seed):
    stream = tangle(seed, follows=seed % 2)
    for post in stream.events[:12]:
        stream.repost(getattr(post, "repost_of", None) or stream.events[0], *stream.strangers(seed % 7))
    settings = {"authority_rank": ["gaussian", "list"][seed % 2]}
    found, note = stream.authorities(**settings)
    assert found or note
    assert msgspec.json.encode(stream.authorities(**settings)) == msgspec.json.encode((found, note))
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
    for one in found:
        assert 0 <= one.score <= 1
        assert one.metrics["RT3"] + one.metrics["M4"] >= 2
        assert all(map(math.isfinite, one.features.values()))


def test_weights_are_read_as_people_spell_them():
    assert resolve_weights([("Retweet-Impact", 9)]) == DEFAULT_WEIGHTS | {"repost_impact": 9}


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ([("charisma", 1)], "no feature is called 'charisma'; weigh one of topical_signal"),
        ([("link_rate", -1)], "from 0 up"),
        ([("link_rate", math.nan)], "from 0 up"),
        ([(name, 0) for name in FEATURES], "at least one"),
    ],
)
def test_wrong_weights_are_refused(changed, words):
    with pytest.raises(SettingsError, match=words):
        resolve_weights(changed)


def test_weights_are_checked_without_numpy():
    script = "import sys, trendtop.core.model.authority_weights; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_accounts_that_trade_single_reposts_are_left_out_but_are_no_ring():
    stream = with_experts()
    circle = [f"friend{number}" for number in range(12)]
    for index, member in enumerate(circle):
        stream.repost(stream.post(member), *(circle * 2)[index + 1 : index + 5])
    for event in stream.events:
        event.time += stream.random.expovariate(1 / 600) * bool(event.repost_of)
    found, note = stream.authorities()
    assert {one.handle for one in found} == EXPERTS
    assert "12 accounts left out (reposts are traded within a circle)" in note
    assert not len(stream.topic().rings.accounts)


def test_a_tidy_post_with_few_reposters_is_listed_after_those_with_many():
    stream = Stream()
    for number in range(5):
        stream.publish(f"desk{number}", 1, 40, elsewhere=30)
    stream.publish("tidy", 3, 1)
    found, _ = stream.authorities()
    assert [one.handle for one in found][5:] == ["tidy"]
    assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
