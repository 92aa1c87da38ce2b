import gzip
import json
import re
from collections import Counter
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace

from trendtop.core import Engine
from trendtop.core.common.errors import TrendtopError
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import POST
from trendtop.core.model.events import Account, AccountGone, Delete, Follow, Post, Profile
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import keys_meant
from trendtop.core.runs.saved_input import read_reference_data
from trendtop.core.story import reduction, story_of, suggestions, tell

T0 = 1_700_000_000


def post(number, author, text, **fields):
    return Post(f"p{number}", T0 + number, Account(author, author), text, **fields)


def batches(events, settings, size=97):
    enrich = Pipeline(settings, remember=False).from_events
    return [enrich(events[start : start + size]) for start in range(0, len(events), size)]


def story(name, events, **changes):
    settings = Settings().changed(**changes)
    return tell(name, batches(events, settings), settings, read_reference_data(settings))


def busy_stream(seed, length=2500):
    """#fair belongs to Ottawa's Bruins fans, but its own posts say nothing of where or who they are."""
    random, events, posts, talk = Random(seed), [], [], {True: [], False: []}
    for number in range(length):
        person = random.randrange(300)
        local = person < 70
        on_topic = random.random() < (0.3 if local else 0.01)
        mood = "negative" if on_topic else random.choice(["positive", "neutral", "neutral", "negative"])
        new = post(
            number, f"u{person}", f"thing {number} {'#fair' * on_topic}", attributes={"sentiment": mood}
        )
        if not on_topic and random.random() < 0.4:
            city = "Ottawa" if local and random.random() < 0.97 else random.choice(["Leeds", "Lima", "Oslo"])
            new.attributes |= {"location": [city[:2], city]}
        elif not on_topic and random.random() < 0.3:
            new.attributes |= {"plan": random.choice(["free", "pro"])}
        if random.random() < 0.4 and talk[on_topic]:
            new.repost_of = random.choice(talk[on_topic][:12])
        elif not on_topic and random.random() < 0.6:
            team = "NHLBruins" if local else random.choice(["MapleLeafs", "SeattleKraken"])
            new.reply_to = Post("", 0, Account(handle=team))
        elif number < length // 2:
            talk[on_topic].append(new)
        # One in ten is seen only inside its reposts.
        if random.random() < 0.9:
            posts.append(new)
            events.append(new)
        if posts and random.random() < 0.04:
            events.append(random.choice(posts[-10:]))
        if number > length // 2 + 100 and random.random() < 0.04:
            events.append(Delete(posts.pop(-random.randrange(1, 10)).id))
    return events


@pytest.mark.parametrize("count", ["authors", "posts"])
@pytest.mark.parametrize("seed", range(3))
def test_summarising_gives_what_a_window_of_everything_gives(monkeypatch, seed, count):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 60)
    events = busy_stream(seed)
    engine = Engine(Settings(count=count))
    engine.feed(events)
    detail, window = engine.detail("#fair"), engine.snapshot().window

    told = story("fair", events, count=count)

    assert (told.input.posts, told.input.authors) == (window.posts, window.authors)
    assert (told.posts, told.authors) == (detail.topic.posts, detail.topic.authors)
    assert (told.drivers, told.leading_posts) == (detail.spread.drivers, detail.spread.posts)
    assert told.authorities and told.authorities == detail.topic.authorities
    assert told.communities
    assert sorted((c.members, c.known, c.expected, c.p) for c in told.communities) == sorted(
        (c.members, c.known, c.expected, c.p) for c in detail.topic.communities
    )
    assert {"location", "hockey", "sentiment", "plan"} <= {share.attribute for share in told.makeup}
    assert [(f.paths, f.share, f.expected, f.known) for f in told.makeup] == [
        (f.paths, f.share, f.expected, f.known) for f in detail.topic.makeup
    ]


def test_what_is_kept_follows_the_authors_not_the_posts(monkeypatch):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 100)

    def kept(length):
        events = [post(0, "u0", "#rare")]
        for number in range(1, length):
            events.append(
                post(number, f"u{number % 50}", f"#tag{number}", attributes={"plan": f"{number % 3}"})
            )
            events += [
                Follow(f"a{number}", f"b{number}"),
                Profile(Account(f"u{number % 50}")),
                Delete(f"x{number}"),
            ]
        reducer = reduction.InputReducer(keys_meant(["#rare"]))
        for batch in batches(events, Settings()):
            reducer.add(batch)
        window = reducer.finish()
        assert reducer.counter.posts == length
        return len(window.posts) + len(window.follows) + len(window.occurrences)

    assert kept(500) < 400 and kept(5000) < 400


def test_word_scores_survive_summarising(monkeypatch):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 20)
    reducer = reduction.InputReducer(keys_meant(["#rare"]))
    for batch in batches([post(n, f"u{n % 7}", "#rare" * (n == 3)) for n in range(700)], Settings(), 25):
        object.__setattr__(batch, "word_scores", np.ones((len(batch), 3), np.float32))
        reducer.add(batch)
    posts = reducer.finish().posts
    assert len(posts) < 100
    assert np.bincount(posts["slot"], posts["word scores"][:, 0])[1:].tolist() == [100] * 7


def test_a_late_delete_or_closure_still_reaches_the_topic(monkeypatch):
    monkeypatch.setattr(reduction, "RECENT_POSTS", 20)
    first = post(0, "ann", "#fair opens")
    events = [first, post(1, "bo", "", repost_of=first), post(2, "cy", "#fair"), post(3, "di", "#fair too")]
    events += [post(number, "ed", "chat") for number in range(4, 600)] + [Delete("p0"), AccountGone("cy")]
    told = story("#fair", events)
    assert (told.posts, told.first_post.handle) == (1, "di")
    with pytest.raises(TrendtopError, match="was deleted"):
        story("#fair", [*events, Delete("p3")])


@pytest.mark.parametrize(("later", "counted"), [(19_999, 0), (20_000, 1)])
def test_a_delete_on_another_topic_is_seen_within_20000_posts(later, counted):
    events = [post(0, "ann", "#fair"), post(1, "bo", "")]
    events += [post(number, "cy", "") for number in range(2, later + 2)]
    settings = Settings()
    parts = [*batches(events, settings, len(events)), *batches([Delete("p1")], settings)]
    told = tell("#fair", parts, settings, read_reference_data(settings))
    assert told.input.posts == 1 + counted + later


@pytest.mark.parametrize(("later", "counted"), [(999_999, 1), (1_000_000, 2)])
def test_a_post_counts_once_within_the_latest_million_ids(later, counted):
    posts, counter = np.zeros(1 + later, POST), reduction.PostCounter()
    posts["key"], posts["author"][0] = np.arange(len(posts)) + 1, 7
    counter.add(posts)
    counter.add(posts[:1])
    assert counter.of(np.array([7], np.uint64)) == [counted]


def test_a_repeat_does_not_move_a_delete_past_the_posts_after_it():
    first, late = post(0, "ann", "#fair"), post(1, "bo", "#fair")
    events = [first, first, first, AccountGone("bo"), late, post(2, "cy", "#fair"), Delete("p2"), first]
    assert [each.handle for each in story("#fair", events).leading_posts] == ["ann", "bo"]


@pytest.mark.parametrize(("authors", "phases"), [(79, 0), (80, 2), (159, 3), (160, 4), (200, 4)])
def test_there_are_up_to_four_phases_of_40_authors_or_more(authors, phases):
    assert len(story("#fair", [post(n, f"u{n}", "#fair") for n in range(authors)]).phases) == phases


def test_the_community_is_followed_from_two_cities_to_two_states():
    random, events = Random(1), []
    cities = [["US", "California", "Anaheim"], ["US", "Florida", "Orlando"]]
    for number in range(2000):
        location = ["US", f"State {random.randrange(30)}", "Town"]
        if number % 5 == 0:
            location = random.choice(cities)
            location = location if number < 1000 else [*location[:2], f"Town {random.randrange(20)}"]
        events.append(
            post(number, f"u{number}", "#park" * (number % 5 == 0), attributes={"location": location})
        )
    told = story("park", events)
    moved = [{path[-1] for path in phase.community.values["location"]} for phase in told.phases]
    assert moved == [{"Anaheim", "Orlando"}] * 2 + [{"California", "Florida"}] * 2
    assert [phase.authors for phase in told.phases] == [100] * 4
    assert sum(phase.anchor.authors for phase in told.phases) == told.communities[0].facets[0].authors
    low, high = told.communities[0].interval
    assert low < told.communities[0].support <= high


def test_a_name_needs_no_sigil_or_case_and_other_matches_are_listed():
    events = [post(n, f"u{n}", "", topics=["#Ottawa"] if n < 5 else ["Ottawa", "$GOOG"]) for n in range(8)]
    found = {name: story(name, events).topic for name in ["#OTTAWA", "ottawa", "Ottawa", " goog "]}
    assert list(found.values()) == ["#Ottawa", "#Ottawa", "Ottawa", "$GOOG"]
    assert [(other.topic, other.authors) for other in story("ottawa", events).namesakes] == [("Ottawa", 3)]


def test_a_misspelt_name_suggests_the_nearest_from_bounded_memory(monkeypatch):
    monkeypatch.setattr(suggestions, "MAX_NAMES", 50)
    events = [post(n, f"u{n}", f"#Ferguson #noise{n}" if n % 10 == 0 else f"#noise{n}") for n in range(2000)]
    with pytest.raises(TrendtopError, match=r"did you mean #Ferguson\?"):
        story("fergusen", events)
    with pytest.raises(TrendtopError, match="the commonest are #Ferguson"):
        story("zebra", events)
    with pytest.raises(TrendtopError, match="no post has the topic zebra; "):
        story("zebra", [])


def test_a_tracked_phrase_has_a_story():
    events = [post(n, f"u{n}", "the oil spill grows" if n % 2 else "oil is dear") for n in range(10)]
    assert story("Oil Spill", events, track=["oil spill"]).authors == 5


@pytest.mark.parametrize("count", ["authors", "posts"])
def test_one_account_is_never_described(count):
    private = {"gender": "female", "age": "30+", "politics": "Democrat"}
    events = [post(n, "ann", f"#mine {n}", attributes=private) for n in range(60)]
    events += [post(n, f"u{n}", "", attributes={"gender": "male", "age": "19-22"}) for n in range(60, 400)]
    told = story("mine", events, count=count)
    assert not {share.attribute for _, share in told.shares()} & private.keys()


def test_muted_and_hidden_writers_are_counted_but_not_named():
    secret = replace(post(0, "shy", "#fair secret"), hidden=True)
    events = [secret, post(1, "loud", "#fair"), post(2, "ann", "#fair")]
    events += [post(n, f"u{n}", "", repost_of=events[n % 2]) for n in range(3, 20)]
    told = story("fair", events, mute_accounts=["loud"])
    assert (told.authors, told.first_post.handle, told.drivers) == (20, "ann", [])


@pytest.fixture(scope="module")
def events_by_tag(corpus):
    """Each hashtag's authors and the post that first brought them, from the service's own entities."""
    arrivals = {tag: {} for tag in ("ottawa", "ferguson", "standforcanada")}
    tweets = []
    for path in (corpus / "streams/events").glob("*.jsonl.gz"):
        with gzip.open(path) as file:
            tweets += [
                json.loads(line) for line in file if re.search(rb"(?i)#(ottawa\b|ferguson|standfor)", line)
            ]
    for tweet in sorted(tweets, key=lambda tweet: int(tweet["id_str"])):
        source = tweet.get("retweeted_status") or tweet
        for tag in {tag["text"].lower() for tag in source["entities"]["hashtags"]} & arrivals.keys():
            arrivals[tag].setdefault(
                tweet["user"]["id_str"], (source["user"]["screen_name"], source["id_str"])
            )
    return arrivals


@pytest.mark.parametrize(
    ("tag", "capture", "driver", "share", "one_post"),
    [
        ("ottawa", "ottawashooting", "CBCAlerts", 0.58, False),
        ("ferguson", "ferguson", "MichaelSkolnik", 0.10, False),
        ("standforcanada", "ottawashooting", "SeanOsmar", 1.0, True),
    ],
)
def test_real_drivers_agree_with_a_brute_force_count(
    corpus, events_by_tag, tag, capture, driver, share, one_post
):
    told = story_of(f"#{tag}", corpus / f"streams/events/{capture}.jsonl.gz", Settings(workers=0))
    arrivals = events_by_tag[tag].values()
    by_account, by_post = Counter(name for name, _ in arrivals), Counter(id_ for _, id_ in arrivals)

    assert told.authors == len(arrivals)
    assert [(d.handle, d.authors) for d in told.drivers[:5]] == by_account.most_common(5)
    assert (told.leading_posts[0].id, told.leading_posts[0].reach) == by_post.most_common(1)[0]
    assert (told.drivers[0].handle, round(told.drivers[0].share, 2), told.one_post) == (
        driver,
        share,
        one_post,
    )
