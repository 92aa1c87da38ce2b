"""Who drove a topic, which is another question than whom to read.

Each of a topic's distinct authors is credited once: to the writing through which they first came,
their own or the one they reposted, and so to its writer.
"""

from datetime import UTC, datetime

import numpy as np

from trendtop.core.arrays import Indices
from trendtop.core.snapshot import Driver, ShownPost, Spread
from trendtop.core.text import clean
from trendtop.core.topic_posts import TopicPosts, post_link
from trendtop.core.writings import Writings

LISTED = 10
ONE_POST = 0.8
"""The share of a topic's authors that one post must bring for the topic to be that post."""


def spread_of(topic: TopicPosts) -> Spread:
    """Hidden posts and unlisted accounts are counted, but not shown."""
    arrivals = _Arrivals(topic)
    writings, reach = arrivals.writings, arrivals.reach
    authors = int(reach.sum())
    leading = np.flatnonzero(writings.shown & (reach > 0))
    leading = leading[np.lexsort((writings.time[leading], -reach[leading]))[:LISTED]]
    signatures = writings.signatures()
    drivers = []
    for account in arrivals.drivers(signatures):
        byline, brought = writings.byline(signatures[account]), int(arrivals.brought[account])
        drivers.append(
            Driver(id=byline.author_id, handle=byline.handle, authors=brought, share=brought / authors)
        )
    return Spread(
        originals=len(reach),
        one_post=authors > 1 and int(reach.max()) >= ONE_POST * authors,
        posts=[arrivals.show(writing) for writing in leading],
        drivers=drivers,
    )


def latest_posts(topic: TopicPosts, limit: int) -> list[ShownPost]:
    """The newest writings first, each once however often it was reposted."""
    arrivals = _Arrivals(topic)
    return [arrivals.show(writing) for writing in arrivals.shown_in_time()[::-1][:limit]]


def earliest_post(topic: TopicPosts) -> ShownPost | None:
    """The oldest writing that may be shown, which can be older than any post in the window."""
    arrivals = _Arrivals(topic)
    oldest = arrivals.shown_in_time()[:1]
    return arrivals.show(oldest[0]) if len(oldest) else None


def brought_by(topic: TopicPosts) -> Indices:
    """For each post, the place in `Spread.drivers` of whoever brought its author; -1 for anybody else."""
    arrivals = _Arrivals(topic)
    writings = arrivals.writings
    drivers = arrivals.drivers(writings.signatures())
    places = np.full(len(writings.accounts), -1)
    places[drivers] = np.arange(len(drivers))
    return places[writings.writer[arrivals.entrance[writings.author]]]


class _Arrivals:
    def __init__(self, topic: TopicPosts) -> None:
        self.writings = writings = Writings(topic)
        in_time = np.argsort(topic.posts["time"], kind="stable")
        first = np.full(len(writings.accounts), len(in_time))
        np.minimum.at(first, writings.author[in_time], np.arange(len(in_time)))
        self.entrance: Indices = np.append(writings.of_post[in_time], -1)[first]
        """The writing by which each account came; -1 for one that is seen only inside reposts."""
        entrances = self.entrance[self.entrance >= 0]
        self.reach = np.bincount(entrances, minlength=len(writings.row))
        self.brought = np.bincount(writings.writer[entrances], minlength=len(writings.accounts))

    def drivers(self, signatures: Indices) -> Indices:
        """Those who may be named and brought somebody besides themselves, the greatest first."""
        came_alone = (self.entrance >= 0) & (
            self.writings.writer[self.entrance] == np.arange(len(signatures))
        )
        named = np.flatnonzero((signatures >= 0) & (self.brought > came_alone))
        return named[np.argsort(-self.brought[named], kind="stable")[:LISTED]]

    def shown_in_time(self) -> Indices:
        writings = self.writings
        shown = np.flatnonzero(writings.shown)
        return shown[np.lexsort((writings.row[shown], writings.time[shown]))]

    def show(self, writing: int) -> ShownPost:
        byline = self.writings.byline(writing)
        return ShownPost(
            id=byline.id,
            time=datetime.fromtimestamp(self.writings.time[writing], UTC),
            author_id=byline.author_id,
            handle=byline.handle,
            text=clean(byline.text),
            link=post_link(byline.network, byline.id, byline.handle),
            reach=int(self.reach[writing]),
        )
