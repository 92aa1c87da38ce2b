"""A resolved batch equals that of posts which came with their profiles and originals, however it is cut."""

import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.unresolved import Renamed
from trendtop.core.model.batch import POST, Batch, Flag, unpack_strings
from trendtop.core.model.events import Account, AccountGone, Card, Delete, Post, Profile
from trendtop.core.model.settings import Settings

TEXTS = (
    "I love this wonderful harbor, says Ana Example #expo",
    "what a terrible awful day, I hate the Lantern Festival",
    "look at this one #porn",
    "a page at https://example.org/a for @friend",
    "el puerto está cerrado hoy #puerto",
)
TRACK = ("harbor lang:en", "@user1.example", "#expo -#puerto", "location:PE", "example.org", "-day -look")


def bare(post):
    return Post(post.id, 0.0, Account(post.author.id), network="bluesky")


def random_events(rng):
    def profile(number):
        details = (
            rng.choice(["Maria", "John", ""]),
            rng.choice(["Lima, Peru", ""]),
            rng.choice(["I'm 25", ""]),
        )
        flags = rng.random() < 0.2, rng.random() < 0.2
        return Account(f"did:{number}", f"user{number}.example", *details, rng.randrange(99), 7, *flags)

    events, posts = [], []
    for at in range(400):
        number, roll = rng.randrange(12), rng.random()
        post = Post(f"p{at}", 1e9 + at, Account(f"did:{number}"), network="bluesky", mentions=())
        if roll < 0.4 or not posts:
            post.text, post.language = rng.choice(TEXTS), rng.choice(["en", "es", ""])
            post.hidden, post.adult = rng.random() < 0.1, rng.random() < 0.1
            post.card = Card("https://example.org/b", "News from Harbor Town") if rng.random() < 0.2 else None
            post.reply_to = bare(rng.choice(posts)) if posts and rng.random() < 0.2 else None
            post.quote_of = bare(rng.choice(posts)) if posts and rng.random() < 0.3 else None
            posts.append(post)
            # A post that came with the tracked handle stays tracked after a renaming, unlike a whole one.
            if rng.random() < 0.1 and number != 1:
                post.author = profile(number)
                events.append(Profile(post.author, post))
            elif rng.random() < 0.9:
                events.append(post)
        elif roll < 0.85:
            events.append(replace(post, repost_of=bare(rng.choice(posts))))
        else:
            removals = [Delete(rng.choice(posts).id), AccountGone(f"did:{number}")]
            renaming = Renamed(f"did:{number}", f"user{rng.randrange(12)}.example")
            events.append(rng.choice([Profile(profile(number)), renaming, *removals]))
    return events


def written_out(events):
    """Return the posts as a service would send them that names nothing by its id alone."""
    profiles, posts, closed, written = {}, {}, set(), []

    def known(post):
        return profiles.get(post.author.id, post.author)

    def whole(other):
        kept = other and other.author.id not in closed and posts.get(other.id)
        return other and replace(kept or other, author=known(other))

    def keep(post):
        posts[post.id] = replace(post, quote_of=None, hidden=post.hidden or known(post).hidden)

    for event in events:
        match event:
            case Post():
                closed.discard(event.author.id)
                keep(event)
                others = {"repost_of": whole(event.repost_of), "quote_of": whole(event.quote_of)}
                written.append(replace(event, author=known(event), **others))
            case Profile(account, post) if not post or account.id not in closed:
                profiles[account.id] = account
                if post:
                    keep(post)
            case Renamed(did, handle):
                profiles[did] = replace(profiles.get(did, Account(did)), handle=handle)
            case Delete(uri):
                posts[uri] = None
            case AccountGone(did):
                profiles.pop(did, None)
                closed.add(did)
    return written


def rows_of(batch):
    values = {name: batch.paths(name, np.arange(len(batch))) for name in batch.values}
    for row, strings in enumerate(map(unpack_strings, batch.strings)):
        topics = batch.topics[batch.topics["post"] == row][["key", "spelling", "kind"]].tolist()
        evidence = batch.evidence[batch.evidence["post"] == row].tolist()
        yield (
            {name: batch.posts[name][row].tolist() for name in POST.names},
            replace(strings, topics=sorted(zip(strings.topics, topics, strict=True))),
            {name: paths[row] for name, paths in values.items() if paths[row]},
            sorted((batch.vocabulary[value], weight) for _, value, weight in evidence),
        )


@pytest.mark.parametrize("seed", range(8))
def test_resolving_gives_what_whole_posts_do(tmp_path, seed):
    (accounts := tmp_path / "accounts.csv").write_text(
        "account,attribute,value\nuser1.example,team,red\nuser2.example,team,blue\n"
    )
    (profiles := tmp_path / "profiles.csv").write_text("account,plan\nuser3.example,pro\n")
    tables = {"accounts": (str(accounts),), "profiles": (str(profiles),)}
    settings = Settings(track=TRACK, mention_topics=seed % 2 == 0, adult=seed % 3 == 0, **tables)
    rng = random.Random(seed)
    events, cuts = random_events(rng), sorted(rng.sample(range(380), 6 * seed))
    pipeline, worker, batches = Pipeline(settings), Pipeline(settings, remember=False), []
    for start, stop in pairwise([0, *cuts, None]):
        pending = pickle.loads(pickle.dumps(worker.pending(Decoded(events[start:stop]), ())))
        pending.burst_inputs[:] = [
            each and replace(each, hidden=True) for each in pending.burst_inputs
        ]  # No bursts
        batches.append(pipeline.resolved(pending))
    batch = Batch.join(batches)
    for found, expected in zip(rows_of(batch), rows_of(worker.from_events(written_out(events))), strict=True):
        assert found == expected
    assert len(batch.evidence) and {"gender", "age", "location"} <= batch.values.keys()
    reposts = batch.posts["flags"] & (Flag.REPOST | Flag.UNRESOLVED)
    assert (reposts == Flag.REPOST).sum() > 50 and (reposts > Flag.REPOST).any()
