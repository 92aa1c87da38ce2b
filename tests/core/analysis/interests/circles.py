"""A synthetic network of circles, whose people like each other's posts."""

import random

from trendtop.core import Account, Engine, Like, Post, Settings

START = 1_800_000_000
TAGS = {"a": ("#photography", "#landscape"), "b": ("#QuiltGuild", "#Patchwork"), "c": ("#gamedev", "#godot")}
PEOPLE = 120


def member(circle, number):
    return Account(f"{circle}{number}", f"{circle}{number}.example")


def network(seed=0, posts=900, tags=TAGS, start=START, language=None):
    chance, events, recent = random.Random(seed), [], {circle: [] for circle in tags}
    for number in range(posts):
        circle = chance.choice(list(tags))
        # The first of each circle writes a tenth of its posts.
        author = member(circle, chance.randrange(PEOPLE) * (chance.random() > 0.1))
        text = f"a short note about item {chance.randrange(10**9)} " + chance.choice(tags[circle]) * (
            chance.random() < 0.3
        )
        spoken = (language or {}).get(circle, "en")
        recent[circle].append(Post(f"{seed}/{number}", start + number, author, text, language=spoken))
        events.append(recent[circle][-1])
        for _ in range(5):
            post = chance.choice(recent[circle][-60:])
            liker = member(
                circle if chance.random() < 0.9 else chance.choice(list(tags)), chance.randrange(PEOPLE)
            )
            events.append(Like(liker.id, post.id, post.author.id))
    return events


def saying(tag, authors, time=START + 900, **fields):
    return [
        Post(f"{tag}/{author.id}", time + n / 10, author, f"some plain words {n} about {tag}", **fields)
        for n, author in enumerate(authors)
    ]


def fed(events, **settings):
    engine = Engine(Settings(top=0, **settings))
    engine.feed(events)
    return engine


def interests_of(engine, name):
    communities = engine.detail(name).topic.communities
    return [path for community in communities for path in community.values.get("interest", ())]


def group_names(engine):
    return sorted(group.path[0] for group in engine.interests())
