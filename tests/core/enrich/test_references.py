import random
from itertools import islice

import pytest
from msgspec.json import encode

from trendtop.core.common.cache import LruCache
from trendtop.core.common.text import key_of
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.enrich.references import resolver
from trendtop.core.enrich.references.follows import RecentFollows
from trendtop.core.enrich.sifting import sift
from trendtop.core.formats.networks import jetstream, recording
from trendtop.core.formats.unresolved import FollowEnded, FollowMade, LocalId
from trendtop.core.model.batch import ControlEvent, Flag, unpack_strings
from trendtop.core.model.events import Account, Delete, Follow, Like, Post, Profile
from trendtop.core.model.settings import Settings
from trendtop.core.window.sliding import Window
from trendtop.fixtures.loopback.bluesky import (
    bluesky_profile,
    bluesky_record,
    did,
    jetstream_frame,
    resync,
    uri,
)
from trendtop.fixtures.loopback.mastodon import mastodon_frame, mastodon_status
from trendtop.fixtures.loopback.traffic import Item, old_post, traffic
from trendtop.fixtures.loopback.wire import iso

POST = Item("post", 2000, 1.7e9, 1, "doors open #expo", link=4)
DELETE = Item("delete", 2000, 1.7e9, 1)


def line_of(record):
    if isinstance(record, Item):
        record = jetstream_frame(record)
    return record if isinstance(record, bytes) else encode(record)


def resolved(*records):
    batch = Pipeline(Settings()).from_lines(b"\n".join(map(line_of, records)))
    assert not batch.bad
    return batch


def strings_of(*records):
    return [*map(unpack_strings, resolved(*records).strings)]


def repost(target):
    return Item("repost", 3000, 1.7e9, 2, target=target)


def looked_up(post):
    view = {
        "uri": uri(post),
        "author": bluesky_profile(post.author),
        "record": bluesky_record(post),
    }
    return recording.encode("bluesky.post", view)


def test_a_repost_and_a_quote_take_their_originals_words_and_card():
    quote = jetstream_frame(Item("post", 3001, 1.7e9, 3, "look"))
    quote["commit"]["record"]["embed"] = {"record": {"uri": uri(POST)}}
    post, reposted, quoted = strings_of(POST, repost(POST), quote)
    assert "#expo" in post.topics and len(post.topics) > 1
    assert (reposted.text, reposted.topics, quoted.text, quoted.topics) == (
        post.text,
        post.topics,
        "look",
        post.topics,
    )


def test_a_looked_up_original_resolves_later_reposts_and_is_no_post():
    old = old_post(5)
    early, late = strings_of(repost(old), looked_up(old), repost(old))
    assert (early.text, early.origin_author_id) == ("", did(6))
    assert (late.text, late.origin_handle) == (old.text, "synthetic6.example")


def test_what_was_withdrawn_does_not_come_back():
    closing = {"did": did(1), "time_us": 1, "account": {"active": False, "status": "takendown"}}
    for records in (POST, DELETE), (DELETE, looked_up(POST)), (POST, closing):
        assert not strings_of(*records, repost(POST))[-1].text
    assert not resolved(DELETE, looked_up(POST)).profiles


def test_a_look_up_hides_an_account_that_was_known_only_by_its_new_handle():
    hidden = Item("post", 2000, 1.7e9, 97, "hello")
    renaming = {"did": did(97), "time_us": 1, "identity": {"handle": "new.example"}}
    assert resolved(renaming, looked_up(hidden), repost(hidden)).posts["flags"][-1] & Flag.HIDDEN


def test_a_profile_is_added_to_later_posts_and_survives_a_new_handle():
    renaming = {"did": did(4850), "time_us": 1, "identity": {"handle": "new.example"}}
    profile = recording.encode("bluesky.profile", bluesky_profile(4850))
    batch = resolved(profile, renaming, Item("post", 1, 1.7e9, 4850))
    assert unpack_strings(batch.strings[0]).handle == "new.example" and batch.posts["flags"][0] & Flag.HIDDEN
    assert batch.vocabulary[batch.values["location"][0]][1][0] == "PE"


def test_old_posts_after_a_sync_are_passed_over_and_nobody_elses():
    stream = [*resync(7, 1.8e9, 5000), Item("post", 9000, 1.8e9 + 1, 7, "back"), *resync(8, 1.8e9 + 2, 1)[1:]]
    batch = resolved(*(jetstream_frame(item, seq) for seq, item in enumerate(stream)))
    assert batch.posts["author"].tolist() == [key_of(did(7)), key_of(did(8))]
    assert batch.other == len(stream) - 2


def test_a_bots_posts_are_automated_before_and_after_its_look_up():
    posts = [Item("post", 2000 + at, 1.7e9, author, "hi") for at, author in enumerate([88, 1, 88, 88])]
    lines = [
        *map(line_of, posts[:3]),
        recording.encode("bluesky.profile", bluesky_profile(88)),
        line_of(posts[3]),
    ]
    window, pipeline = Window(10, None), Pipeline(Settings())
    for part in lines[:2], lines[2:4], lines[4:]:
        window.add(pipeline.from_lines(b"\n".join(part)))
    assert (window.posts["flags"] & Flag.AUTOMATED != 0).tolist() == [True, False, True, True]


def test_an_unfollow_finds_whom_it_followed():
    follow, unfollow = Item("follow", 1, 1.7e9, 1, followed=2), Item("unfollow", 1, 1.7e9, 1)
    batch = Pipeline(Settings()).from_lines(b"\n".join(map(line_of, [follow, POST, unfollow, unfollow])))
    pair = key_of(did(1)), key_of(did(2))
    assert batch.controls.tolist() == [
        (0, ControlEvent.FOLLOW, *pair, 0, 0),
        (1, ControlEvent.UNFOLLOW, *pair, 0, 0),
    ]
    assert batch.other == 1


def test_an_unfollow_reaches_back_so_many_follows_however_the_events_are_cut():
    rng, recent, made, undone = random.Random(0), RecentFollows(5), [], 0
    for _ in range(300):
        events, expected = [], []
        for _ in range(rng.randrange(9)):
            record, whom = str(rng.randrange(8)), str(rng.random())
            if rng.random() < 0.6:
                events.append(FollowMade("ana", whom, record))
                made.append([record, whom])
            else:
                events.append(FollowEnded("ana", record))
                follow = next((each for each in made[:-6:-1] if each[0] == record), [record, ""])
                whom, follow[1] = follow[1], ""
                undone += bool(whom)
            expected.append((key_of(whom), not whom))
        recent.resolve(ties := sift(events).ties)
        assert [(other, liked != 0) for other, liked in ties[["other", "liked"]].tolist()] == expected
    assert undone > 100


def test_likes_and_follows_keep_their_places_among_posts_and_deletes():
    rng, events, expected, posts = random.Random(0), [], [], 0
    for name in map(str, range(500)):
        event, kind = rng.choice(
            [
                (Post(name, 1.0, Account("ana")), None),
                (LocalId(name, name), None),
                (Like(name, "1", "bo"), ControlEvent.LIKE),
                (Like(name, id="3k", undone=True), ControlEvent.UNLIKE),
                (Follow(name, "bo", undone=True), ControlEvent.UNFOLLOW),
                (Delete(name), ControlEvent.DELETE),
            ]
        )
        events.append(event)
        expected += [] if kind is None else [(posts, kind, key_of(name))]
        posts += type(event) is Post
    assert Pipeline(Settings()).from_events(events).controls[["post", "kind", "key"]].tolist() == expected


@pytest.mark.parametrize("seed", range(10))
def test_likes_and_follows_in_columns_give_what_they_do_one_by_one(seed):
    rng, lines = random.Random(seed), []
    for item in islice(traffic(1.7e9), 40):
        lines.append(line_of(item))
        for _ in range(rng.randrange(4)):
            subject = rng.choice([uri(POST), uri(POST), "at://did:plc:bo/app.bsky.feed.generator/1"])
            commit = {"operation": rng.choice(["create", "create", "delete"]), "rkey": rng.choice("ab")}
            commit |= {"collection": jetstream.LIKES, "record": {"subject": {"uri": subject}}}
            if rng.random() < 0.3:
                commit |= {"collection": jetstream.FOLLOWS, "record": {"subject": rng.choice([did(5), ""])}}
            lines.append(encode({"did": did(rng.randrange(3)), "time_us": 1, "commit": commit}))
    each = [*map(jetstream.decode, lines)]
    bulk = sift(*jetstream.decode_all(b"\n".join(lines)))
    single = sift([event for events in each for event in events], each.count(()))
    assert (bulk.events, bulk.ties.tolist(), bulk.other) == (
        single.events,
        single.ties.tolist(),
        single.other,
    )


def test_mastodon_edits_and_deletes_follow_the_local_id():
    def edit(minute):
        status = mastodon_status(POST) | {
            "edited_at": iso(POST.time + 60 * minute),
            "content": "new",
        }
        return {"stream": ["public"], "event": "status.update", "payload": encode(status).decode()}

    posted = mastodon_frame(POST)
    batch = resolved(edit(1), posted, edit(1), posted, edit(2), mastodon_frame(DELETE))
    post, first, _, second = batch.posts["key"].tolist()
    assert batch.other == 1 and unpack_strings(batch.strings[1]).text == "new"
    assert batch.controls[["post", "kind", "key"]].tolist() == [
        (1, ControlEvent.SUPERSEDE, post),
        (3, ControlEvent.SUPERSEDE, first),
        (4, ControlEvent.DELETE, second),
    ]


def test_the_posts_that_were_used_last_are_remembered(monkeypatch):
    def post(name, **details):
        return Post(name, 1.0, Account("ana"), network="bluesky", **details)

    def reposts(*names):
        return [post("r", repost_of=post(name)) for name in names]

    monkeypatch.setattr(resolver, "LIMITS", resolver.ResolverLimits(max_posts=3))
    a, b, c, d = (post(name, text=name) for name in "abcd")
    events = [a, Profile(b.author, b), c, *reposts("a"), d, *reposts(*"abcd")]
    batch = Pipeline(Settings()).from_events(events)
    assert [unpack_strings(each).text for each in batch.strings[-4:]] == ["a", "", "c", "d"]


def test_the_cache_forgets_what_was_used_longest_ago():
    rng, cache, model = random.Random(0), LruCache(5), {}
    for step in range(1, 2000):
        name = str(rng.randrange(12))
        expected = model.pop(name, None)
        if rng.random() < 0.5:
            assert cache.put(name, step) == (expected is None)
            expected = step
        else:
            assert cache.get(name) == expected
        model = dict(list((model | ({name: expected} if expected else {})).items())[-5:])
