"""Small invented streams on one topic."""

import random
from itertools import count

from trendtop.core import Engine
from trendtop.core.analysis.authorities import find_authorities
from trendtop.core.model.events import Account, Follow, Post
from trendtop.core.model.settings import Settings

TOPIC = "#kelp"


class Stream:
    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.events = []
        self._numbers = count(1)

    def prose(self):
        return " ".join("".join(self.random.choices("abcdefgh", k=6)) for _ in range(6))

    def post(self, author, text=None, *, carried=True, **fields):
        number = next(self._numbers)
        account = Account(author, author) if isinstance(author, str) else author
        text = f"{self.prose()} {TOPIC}" if text is None else text
        post = Post(str(number), 1_700_000_000 + number, account, text, **fields)
        if carried:
            self.events.append(post)
        return post

    def repost(self, original, *people, **fields):
        for person in people:
            self.post(person, original.text, repost_of=original, **fields)

    def strangers(self, number, **counts):
        names = [f"stranger{next(self._numbers)}" for _ in range(number)]
        return [Account(name, name, **counts) for name in names]

    def publish(self, author, posts, reposts, *, elsewhere=0, **counts):
        for _ in range(posts):
            self.repost(self.post(author), *self.strangers(reposts, **counts))
        for _ in range(elsewhere):
            self.post(author, self.prose())

    def topic(self, **settings):
        engine = Engine(Settings(**settings))
        engine.feed(self.events)
        return engine.topic_posts(TOPIC)

    def authorities(self, limit=10, **settings):
        return find_authorities(self.topic(**settings), Settings(**settings), limit)

    def handles(self, limit=10, **settings):
        return [authority.handle for authority in self.authorities(limit, **settings)[0]]


def tangle(seed, follows=False):
    """A few people who do everything to one another and to themselves. Every post is on the topic."""
    stream = Stream(seed)
    pick, people = stream.random.choice, [f"p{number}" for number in range(stream.random.randint(2, 25))]
    written = [stream.post(pick(people))]
    for _ in range(stream.random.randint(1, 150)):
        kind = pick(
            ["original", "original", "unseen", "reply", "reply", "quote", "repost", "repost", "repost"]
        )
        if kind == "repost":
            stream.repost(pick(written), pick(people))
            continue
        words = stream.random.sample(
            ["alpha", "bravo", "delta", "gamma", "omega", "#tide", "https://example.org"], 3
        )
        named = [
            Account(name, name) for name in stream.random.sample([*people, "outsider"], pick([0, 0, 1, 2]))
        ]
        references = (
            {f"{kind}_{'to' if kind == 'reply' else 'of'}": pick(written)}
            if kind in ("reply", "quote")
            else {}
        )
        author = pick([*people, "unseen"]) if kind == "unseen" else pick(people)
        written.append(
            stream.post(
                author, " ".join([*words, TOPIC]), carried=kind != "unseen", mentions=named, **references
            )
        )
    if follows:
        stream.events += [Follow(pick(people), pick([*people, "outsider"])) for _ in range(60)]
    return stream
