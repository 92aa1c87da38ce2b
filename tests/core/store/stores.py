"""Makes stores without a service, from synthetic traffic."""

from contextlib import closing, suppress
from itertools import islice

from msgspec.json import encode

from trendtop.core.common.streams import zstd
from trendtop.core.formats.networks.jetstream import FOLLOWS, LIKES
from trendtop.core.live.recorder import Recorder, RecordingPlan
from trendtop.core.store.folder import Manifest, Part, StorePlan, write_manifest
from trendtop.core.store.ownership import owning
from trendtop.fixtures.loopback.bluesky import did, jetstream_frame, uri
from trendtop.fixtures.loopback.traffic import Item, traffic

START = 1_789_999_980
SECRET = "zyxquorble"
"""A word that only the posts to be deleted have."""


def some_items(count, rate=10, seed=0):
    return list(islice(traffic(START, rate, seed, story_at=START + count / rate / 2, story_share=0.2), count))


def secret_post(number, time, author=999_999):
    return Item("post", number, time, author, f"a regrettable {SECRET} about the #harbor, take {number}")


def deletion(post, time):
    return Item("delete", post.number, time, post.author)


def closure(author, time):
    event = {"did": did(author), "kind": "account", "account": {"active": False, "status": "deleted"}}
    return Item("post", 0, time, author, captured=encode(event))


def ties_of(author, time):
    """A like, its withdrawal, a follow, its end and a new handle, each with the `SECRET` in it."""
    subjects = {LIKES: {"uri": uri(secret_post(1, time))}, FOLLOWS: did(5)}
    events = [{"kind": "identity", "identity": {"handle": f"{SECRET}.example"}}]
    for collection, subject in subjects.items():
        for rkey, operation in ((SECRET, "create"), (f"{SECRET}2", "create"), (SECRET, "delete")):
            commit = {"operation": operation, "collection": collection, "rkey": rkey}
            events.append({"kind": "commit", "commit": commit | {"record": {"subject": subject}}})
    return [Item("post", 0, time, author, captured=encode({"did": did(author)} | each)) for each in events]


def lines_of(items):
    return b"".join(
        each if isinstance(each, bytes) else encode(jetstream_frame(each)) + b"\n" for each in items
    )


def record(store, *parts, frame=50):
    """Add a part for each list of items."""
    with owning(store):
        write_manifest(store, Manifest(service="bluesky"))
        for items in parts:
            plan = RecordingPlan(Part(1, store).path, store=StorePlan(store))
            with closing(Recorder(plan, "bluesky")) as recorder:
                for at in range(0, len(items), frame):
                    recorder.write(lines_of(items[at : at + frame]))
    return store


def files_holding(store, text):
    """Name the files that have a text, compressed or not."""
    found = []
    for path in filter(lambda path: path.is_file(), store.rglob("*")):
        data = path.read_bytes()
        with suppress(zstd.ZstdError):
            data = zstd.decompress(data)
        if text.encode() in data:
            found.append(str(path.relative_to(store)))
    return found
