"""Builds small synthetic streams in which some accounts act together."""

import random
from itertools import count

from trendtop.core import Account, Engine, Post, Settings

START, DAY = 1_700_000_000, 86_400


class Scene:
    """Starts with ordinary accounts, made over ten years, that each post once within an hour."""

    def __init__(self, ordinary=600, seed=0):
        self.random, self.posts, self._numbers = random.Random(seed), [], count(1)
        for person in self.accounts("person", ordinary):
            self.post(person)

    def accounts(self, prefix, number, **fields):
        def one(name):
            usual = {
                "followers": self.random.randint(30, 900),
                "created": START - self.random.uniform(1, 3650) * DAY,
            }
            return Account(name, name, **usual | fields)

        return [one(f"{prefix}{next(self._numbers)}") for _ in range(number)]

    def text(self, words=14):
        return " ".join("".join(self.random.choices("bdgklmnprstaeiou", k=6)) for _ in range(words))

    def post(self, author, text=None, at=None, **fields):
        time = START + (self.random.uniform(0, 3600) if at is None else at)
        self.posts.append(Post(str(next(self._numbers)), time, author, text or self.text(), **fields))
        return self.posts[-1]

    def paste(self, accounts, texts, ending=""):
        for text in [self.text() + ending for _ in range(texts)]:
            for account in accounts:
                self.post(account, text)
        return accounts

    def repost(self, accounts, original, within=3000, **fields):
        for account in accounts:
            at = original.time - START + self.random.uniform(0, within)
            self.post(account, original.text, at, repost_of=original, **fields)
        return accounts

    def events(self):
        return sorted(self.posts, key=lambda post: post.time)

    def engine(self, **settings):
        engine = Engine(Settings(**settings))
        engine.feed(self.events())
        engine.finish()
        return engine

    def rings(self):
        engine = self.engine()
        return [{member.id for member in engine.ring(ring.id).members} for ring in engine.rings()]


def ids(accounts):
    return {account.id for account in accounts}
