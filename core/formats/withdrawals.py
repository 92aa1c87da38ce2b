"""This module tells which records of a recording hold something that its author has since withdrawn."""

from collections.abc import Sequence

from trendtop.core.common.text import key_of
from trendtop.core.formats.json.records import RecordDecoder
from trendtop.core.formats.layout import Decoded
from trendtop.core.formats.unresolved import LocalDelete, LocalEdit, LocalId, LookedUpPost
from trendtop.core.model.events import AccountGone, Delete, Event, Post, Profile


class Withdrawals:
    """Is shown the records that withdraw something, and then tells which others they cover.

    A *position* is any number above 0 that grows from each record to the next.
    """

    def __init__(self) -> None:
        self.positions: dict[int, int] = {}
        """For the key of each post or account, the position of the last record that withdraws it."""

    def note(self, events: Sequence[Event], position: int) -> None:
        """Take a record's events. Records must come in order."""
        for event in events:
            if isinstance(event, Delete | AccountGone):
                self.positions[key_of(event.id)] = position
            elif isinstance(event, LocalDelete):
                self.positions[key_of(event.local_id)] = position

    def covers(self, events: Sequence[Event], position: int) -> bool:
        """Tell whether the record with these events is to be removed."""
        latest = max((self.positions.get(key, 0) for key in keys_held(events)), default=0)
        if not latest or sum(isinstance(event, Post) for event in events) > 1:
            return False  # Several posts are a page of search results, which is no stream's record.
        # A look-up's answer can come after the delete; anything else that does was made anew.
        return latest > position or any(isinstance(event, LookedUpPost | Profile) for event in events)


def events_of(line: bytes, decoder: RecordDecoder) -> list[Event] | None:
    """Return the events in one line, or None if it cannot be read."""
    decoded = decoder.decoded = Decoded()
    if not line.isspace():
        decoder.add(line, 0)
    return None if decoded.bad else decoded.events


def keys_held(events: Sequence[Event]) -> list[int]:
    """Return the keys of the posts and accounts whose words or details a record holds."""
    return [key_of(name) for event in events for name in _names(event) if name]


def _names(event: Event) -> Sequence[str]:
    if type(event) is Post:
        if (original := event.repost_of) and original.text:
            return event.id, event.author.id, original.id, original.author.id
        return event.id, event.author.id
    match event:
        case LookedUpPost(post):
            return _names(post)
        case Profile(account):
            return (account.id,)
        case LocalId(local_id) | LocalEdit(local_id):
            return (local_id,)
    return ()
