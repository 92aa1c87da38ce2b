"""Takes deleted posts, and those of closed accounts, out of frames that were made before they went."""

from collections.abc import Callable, Container, Iterator
from math import inf
from typing import TypeAlias, TypeVar

from msgspec.structs import replace

from trendtop.core.common.text import key_of
from trendtop.core.history.storylines import storylines_in
from trendtop.core.model.messages import Frame, Removed
from trendtop.core.model.rings import RingMember
from trendtop.core.model.snapshot import Authority, Driver, HeadlinePost, ShownPost, Storyline, Topic
from trendtop.core.wording.rings import only_amplifying

Shown: TypeAlias = Authority | Driver | HeadlinePost | RingMember | ShownPost
"""A post, or a row that names an account."""
Item = TypeVar("Item", bound=Shown)


def account_id_of(item: Shown) -> str:
    """Return the id of an authority, a driver or a post's author."""
    return item.id if isinstance(item, Authority | Driver | RingMember) else item.author_id


def on_show(frame: Frame) -> Iterator[Shown]:
    """Yield every post and account in a frame, those that an operator reads first at the start."""
    storylines = storylines_in(frame)
    yield from (storyline.headline for storyline in storylines if storyline.headline)
    if detail := frame.detail:
        yield from detail.topic.authorities
        yield from detail.headlines
        yield from (*detail.spread.posts, *detail.latest, *detail.authority_posts)
        yield from detail.spread.drivers
    for group in frame.interests or ():
        yield from group.accounts
    listed: list[Storyline | Topic] = [*storylines, *frame.snapshot.topics]
    for each in listed:
        yield from each.authorities
    if frame.ring:
        yield from frame.ring.texts
        yield from frame.ring.members
    for ring in frame.snapshot.rings:
        yield from ring.amplified
    for answer in frame.answers:
        yield from answer.posts


def only_showing(frame: Frame, may_show: Callable[[Shown], bool]) -> Frame:
    """Return a copy of a frame with only the posts and accounts that pass a test. Its counts stay."""

    def left(items: list[Item]) -> list[Item]:
        return [item for item in items if may_show(item)]

    def of_storyline(storyline: Storyline) -> Storyline:
        headline = storyline.headline if storyline.headline and may_show(storyline.headline) else None
        return replace(storyline, authorities=left(storyline.authorities), headline=headline)

    snapshot = replace(
        frame.snapshot,
        topics=[replace(topic, authorities=left(topic.authorities)) for topic in frame.snapshot.topics],
        storylines=[*map(of_storyline, frame.snapshot.storylines)],
        rings=[only_amplifying(ring, left(ring.amplified)) for ring in frame.snapshot.rings],
    )
    if opened := frame.ring:
        opened = replace(opened, ring=only_amplifying(opened.ring, left(opened.ring.amplified)))
        frame = replace(frame, ring=opened.only(left(opened.members), left(opened.texts)))
    if detail := frame.detail:
        spread = detail.spread
        detail = replace(
            detail,
            topic=replace(detail.topic, authorities=left(detail.topic.authorities)),
            storyline=detail.storyline and of_storyline(detail.storyline),
            spread=replace(spread, posts=left(spread.posts), drivers=left(spread.drivers)),
            latest=left(detail.latest),
            authority_posts=left(detail.authority_posts),
            headlines=left(detail.headlines),
        )
    answers = [replace(answer, posts=left(answer.posts)) for answer in frame.answers]
    groups = frame.interests and [replace(group, accounts=left(group.accounts)) for group in frame.interests]
    return replace(frame, snapshot=snapshot, detail=detail, answers=answers, interests=groups)


def keys_in(frame: Frame) -> set[int]:
    """Return the keys, as in `Removed`, of every post and account in a frame."""
    return {key_of(name) for item in on_show(frame) for name in (item.id, account_id_of(item))}


class Removals:
    """Remembers which of the posts and accounts that a console holds have gone, and when.

    A removal applies to frames up to its own time, since an account may open again.
    """

    def __init__(self) -> None:
        self._posts: dict[int, float] = {}
        self._accounts: dict[int, float] = {}

    def __len__(self) -> int:
        return len(self._posts) + len(self._accounts)

    def add(self, removed: Removed, time: float, *held: Container[int]) -> bool:
        """Note those of the removals at a stream time whose keys are `held`, and tell whether any were."""
        found = False
        for keys, times in ((removed.posts, self._posts), (removed.accounts, self._accounts)):
            for key in keys:
                if any(key in some for some in held):
                    times[key], found = max(times.get(key, time), time), True
        return found

    def covers(self, item: Shown, time: float) -> bool:
        """Tell whether a post or an account, as it was shown at a stream time, has gone since."""
        deleted = -inf if isinstance(item, Authority | Driver) else self._posts.get(key_of(item.id), -inf)
        return time <= max(deleted, self._accounts.get(key_of(account_id_of(item)), -inf))

    def applied(self, frame: Frame) -> Frame:
        """Return a frame without what has gone. Its counts stay as they were."""
        time = frame.status.clock or 0.0
        affected = len(self) and any(self.covers(item, time) for item in on_show(frame))
        return only_showing(frame, lambda item: not self.covers(item, time)) if affected else frame
