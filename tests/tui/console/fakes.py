"""Invented frames, and a session that hands out whatever a test gives it."""

import queue
from datetime import UTC, datetime

from msgspec.structs import replace

from trendtop.core.common.text import fold
from trendtop.core.history.storylines import as_topic
from trendtop.core.model.messages import Frame, Status
from trendtop.core.model.settings import Settings
from trendtop.core.model.snapshot import (
    Authority,
    Community,
    Detail,
    Driver,
    Facet,
    Group,
    HeadlinePost,
    InputCounts,
    Phrase,
    ShownPost,
    Snapshot,
    Spread,
    Storyline,
    Topic,
    TopicSummary,
    WindowSummary,
)

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()
NAMES = ("#harbor", "#quilts", "Night Market", "#ferry", "$ACME")
OTTAWA = ("CA", "Ontario", "Ottawa")


def when(time):
    return datetime.fromtimestamp(time, UTC)


def topic(name, rank, *, place=OTTAWA, attribute="location", writer=None):
    writer = writer or "desk_" + "".join(filter(str.isalpha, name)).lower()
    facet = Facet(attribute=attribute, paths=[place], share=0.59, expected=0.21, known=402)
    community = Community(
        values={attribute: [place]}, unknown=["age"], support=0.59, expected=0.21, focus=0.04, p=1e-12,
        rp=0.25, icf=3.5, members=237, known=402, facets=[facet],
    )  # fmt: skip
    authorities = [
        Authority(
            id=f"{index}{handle}", handle=handle, score=0.9 / index, features={"topical_signal": 0.8},
            reason="412 reposters over 9 posts", metrics={"RT2": 9, "RT3": 412},
            link=f"https://example.org/{handle}",
        )
        for index, handle in enumerate((writer, "second_voice"), start=1)
    ]  # fmt: skip
    return Topic(
        rank=rank, topic=name, key=fold(name), aliases=[], posts=900, authors=850 - rank, score=743.0,
        communities=[community], authorities=authorities, trend=[1, 2, 3, 5, 8, 13], makeup=[facet],
    )  # fmt: skip


def summary_of(about):
    values = about.communities[0].values if about.communities else {}
    return TopicSummary(topic=about.topic, key=about.key, authors=about.authors, rise=2.5, community=values)


def detail(about, clock, related, text="The bridge is closed"):
    author = about.authorities[0]
    post = ShownPost(
        id="p1", time=when(clock), author_id=author.id, handle=author.handle, text=text,
        link="https://example.org/p1", reach=77,
    )  # fmt: skip
    driver = Driver(id=author.id, handle=author.handle, authors=77, share=0.09)
    return Detail(
        topic=about, spread=Spread(originals=31, one_post=False, posts=[post], drivers=[driver]),
        latest=[post],
        volume=[1, 4, 9, 3], start=when(clock - 600), end=when(clock), climb=["Seed: " + text],
        places=[Group(attribute="location", path=OTTAWA, authors=237)],
        related=list(map(summary_of, related)),
    )  # fmt: skip


def frame(names=NAMES, *, clock=NOON, topics=None, settings=None, text="The bridge is closed", **status):
    topics = topics or [topic(name, rank) for rank, name in enumerate(names, start=1)]
    window = WindowSummary(
        posts=25_301, authors=20_000, start=when(clock - 600), end=when(clock), min_authors=10,
        candidates=len(topics), coverage={"location": 0.4, "age": 0.02, "device": 1.0},
    )  # fmt: skip
    summaries = list(map(summary_of, topics))
    defaults = {"mode": "replay", "source": "events", "state": "playing", "speed": 60.0, "seekable": True}
    return Frame(
        status=Status(**defaults | {"clock": clock, "first": NOON - 3600, "last": NOON + 3600} | status),
        settings=settings or Settings(),
        snapshot=Snapshot(
            window=window,
            input=InputCounts(posts=25_301),
            topics=topics,
            largest=summaries[-2:],
            rising=summaries[:1],
        ),
        complete=True,
        detail=detail(topics[0], clock, topics[1:3], text) if topics else None,
        coordinates=[(45.4, -75.7, 237)] if topics else [],
        by_community=summaries,
        by_popularity=summaries[::-1],
        groups=[
            Group(attribute="language", path=("ja",), authors=90),
            Group(attribute="location", path=("CA",), authors=900),
        ],
    )


STORIES = {"a1": ("#harbor", "#ferry"), "b2": ("#quilts",), "c3": ("Night Market", "$ACME")}


def storyline(own_id, rank, names, clock, text=None):
    """The one that holds #harbor is breaking."""
    about = topic(names[0], rank)
    post = HeadlinePost(
        text=text or f"News of {names[0]} has come in", handle=f"wire_{own_id}", time=when(clock - 60),
        link=f"https://example.org/{own_id}", id=f"h{own_id}", author_id=f"w{own_id}",
    )  # fmt: skip
    return Storyline(
        rank=rank, id=own_id, title=", ".join(names[:2]), topics=list(names), authors=1200 - rank, posts=1500,
        rise=14.2, breaking="#harbor" in names, since=when(NOON - 390), headline=post, trend=about.trend,
        communities=about.communities, authorities=about.authorities, makeup=about.makeup,
    )  # fmt: skip


def story_frame(stories=STORIES, *, clock=NOON, text=None, **options):
    """A frame with storylines, and the detail of the first."""
    given = frame(clock=clock, **options)
    given.snapshot.storylines = [
        storyline(own_id, rank, names, clock, text) for rank, (own_id, names) in enumerate(stories.items(), 1)
    ]
    first = given.snapshot.storylines[0]
    earlier = replace(first.headline, id="h0", text=text or "A barge is adrift", time=when(clock - 300))
    given.detail = replace(
        given.detail, topic=as_topic(first), storyline=first, headlines=[earlier, first.headline],
        members=[one for one in given.snapshot.topics if one.topic in first.topics],
        phrases=[Phrase(text=text or "barge hit", share=0.41), Phrase(text="long queues", share=0.2)],
        sentiment={"negative": [0, 10, 30, 40], "neutral": [30, 30, 30, 10], "positive": [10, 10, 0, 0]},
    )  # fmt: skip
    return given


class FakeSession:
    def __init__(self):
        self.sent = []
        self.frames = queue.SimpleQueue()

    def send(self, command):
        self.sent.append(command)

    def last(self, kind):
        return [command for command in self.sent if isinstance(command, kind)][-1]

    def receive(self, timeout):
        try:
            item = self.frames.get(timeout=min(timeout, 0.02))
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def close(self):
        pass
