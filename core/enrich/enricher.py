"""Events to columns.

This runs in the worker processes for every post, so it works a column at a time: a comprehension
or a `map` costs a fraction of a loop's body.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, handle_keys, keys_of
from trendtop.core.enrich.attributes import Inference
from trendtop.core.enrich.content import ContentReader, PostContents
from trendtop.core.enrich.topics.extraction import Found, handles_in
from trendtop.core.formats.fields import TYPED_REPOST
from trendtop.core.model.batch import (
    CONTROL,
    EVIDENCE,
    MENTION,
    POST,
    TOPIC,
    Batch,
    ControlEvent,
    Flag,
    KnownProfile,
    Records,
)
from trendtop.core.model.events import Account, AccountGone, Delete, Event, Follow, Post, Profile, ValuePath
from trendtop.core.model.settings import Settings

LONGEST_KEPT_TEXT = 1000
"""Characters kept for showing; topics are read from the whole text."""

_NO_POST = Post("", 0.0, Account())
_pack = msgspec.msgpack.Encoder().encode


class Enricher:
    """Turns events into a `Batch`. The result for a post depends on that post alone."""

    def __init__(self, settings: Settings) -> None:
        self._inference = Inference(settings)
        self._reader = ContentReader(settings)

    def __call__(self, events: Sequence[Event], other: int = 0, bad: int = 0) -> Batch:
        posts, notices, looked_up, unknown = _sort_out(events)
        inferred = self._inference.infer(posts)
        contents = self._reader.read(posts)
        vocabulary = _Vocabulary()
        values = {
            name: vocabulary.column(name, paths) for name, paths in inferred.values.items() if any(paths)
        }
        evidence = [
            (at, vocabulary.number(name, path), weight) for at, name, path, weight in inferred.evidence
        ]
        return Batch(
            posts=_post_records(posts, contents, inferred.automated),
            strings=_strings(posts, contents),
            topics=_topic_records(contents.topics),
            mentions=_mention_records(posts),
            evidence=np.array(evidence, EVIDENCE),
            controls=notices,
            vocabulary=list(vocabulary.numbers),
            values=values,
            word_scores=inferred.word_scores,
            profiles=[self._known_profile(account) for account in looked_up],
            other=other + unknown,
            bad=bad,
        )

    def _known_profile(self, account: Account) -> KnownProfile:
        values = self._inference.profile(account)
        return KnownProfile(account.handle, account.followers, account.lifetime_posts, account.hidden, values)


class _Vocabulary:
    """Numbers the values that one batch uses."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[str, ValuePath], int] = {("", ()): 0}

    def number(self, attribute: str, path: ValuePath) -> int:
        return self.numbers.setdefault((attribute, path), len(self.numbers)) if path else 0

    def column(self, attribute: str, paths: list[ValuePath]) -> NDArray[np.int32]:
        numbers = {path: self.number(attribute, path) for path in dict.fromkeys(paths)}
        return np.fromiter(map(numbers.__getitem__, paths), np.int32, len(paths))


def _sort_out(events: Sequence[Event]) -> tuple[list[Post], Records, list[Account], int]:
    """The posts, the `CONTROL` records, the accounts looked up, and how many events were none of these."""
    posts: list[Post] = []
    notices: list[tuple[int, int, str, str]] = []
    looked_up: list[Account] = []
    unknown, delete = 0, ControlEvent.DELETE.value
    for event in events:
        if type(event) is Delete:
            notices.append((len(posts), delete, event.id, ""))
        elif type(event) is Post:
            if event.replaces:
                notices += [
                    (len(posts), ControlEvent.SUPERSEDE, old, "") for old in event.replaces if old != event.id
                ]
            unmarked = event.repost_of is None and event.reply_to is None
            posts.append(_with_typed_references(event) if unmarked and "@" in event.text[:4] else event)
        elif type(event) is Follow:
            kind = ControlEvent.UNFOLLOW if event.undone else ControlEvent.FOLLOW
            notices.append((len(posts), kind, event.follower, event.followed))
        elif type(event) is AccountGone:
            notices.append((len(posts), ControlEvent.ACCOUNT_GONE, event.id, ""))
        elif type(event) is Profile:
            notices.append((len(posts), ControlEvent.PROFILE, event.account.id, ""))
            looked_up.append(event.account)
        else:
            unknown += 1
    records = np.zeros(len(notices), CONTROL)
    if notices:
        records["post"], records["kind"], ids, other_ids = zip(*notices, strict=True)
        records["key"], records["other"] = keys_of(ids), keys_of(other_ids) if any(other_ids) else 0
        records["other"][records["kind"] == ControlEvent.PROFILE] = np.arange(len(looked_up))
    return posts, records, looked_up, unknown


def _with_typed_references(post: Post) -> Post:
    """Where the source marks no repost or reply, a leading "RT @name:" or "@name" does."""
    if typed := TYPED_REPOST.match(post.text):
        original = Post("", 0.0, Account(handle=typed[1]), post.text[typed.end() :], language=post.language)
        return msgspec.structs.replace(post, repost_of=original)
    if post.mentions is None and post.text.startswith("@") and (handles := handles_in(post.text)):
        return msgspec.structs.replace(post, reply_to=Post("", 0.0, Account(handle=handles[0])))
    return post


def _post_records(posts: list[Post], contents: PostContents, automated: list[bool]) -> Records:
    records = np.zeros(len(posts), POST)
    records["origin_followers"] = records["origin_lifetime_posts"] = Account().followers
    flags = np.array(automated, np.uint8) * np.uint8(Flag.AUTOMATED)

    def raise_flag(flag: Flag, rows: Indices | slice, where: Sequence[bool] | bool = True) -> None:
        flags[rows] |= np.array(where, np.uint8) * np.uint8(flag)

    def describe(rows: Indices | slice, key: str, prefix: str, described: list[Post]) -> None:
        """The same facts are kept of a post and of the original that it reposts."""
        authors = [post.author for post in described]
        records[key][rows] = keys_of([post.id for post in described])
        records[prefix + "time"][rows] = [post.time for post in described]
        records[prefix + "author"][rows], records[prefix + "alias"][rows] = _account_keys(authors)
        records[prefix + "followers"][rows] = [author.followers for author in authors]
        records[prefix + "lifetime_posts"][rows] = [author.lifetime_posts for author in authors]

    describe(slice(None), "key", "", posts)
    records["links"], records["hashtags"] = contents.links.clip(max=255), contents.hashtags.clip(max=255)

    reposts = _rows([post.repost_of is not None for post in posts])
    originals = [post.repost_of for post in posts if post.repost_of is not None]
    describe(reposts, "origin", "origin_", originals)
    raise_flag(Flag.REPOST, reposts)
    raise_flag(Flag.REPOSTS_REPLY, reposts, [original.reply_to is not None for original in originals])
    unnamed = reposts[records["origin"][reposts] == 0]
    records["origin"][unnamed] = records["origin_author"][unnamed] ^ contents.keys[unnamed]
    wordless = reposts[contents.keys[reposts] == 0]
    raise_flag(
        Flag.UNRESOLVED, wordless, [not (contents.texts[row] or contents.topics[row]) for row in wordless]
    )

    targets = [None if post.repost_of else post.reply_to or post.quote_of for post in posts]
    answers = _rows([target is not None for target in targets])
    records["origin"][answers] = keys_of([target.id for target in targets if target])
    records["origin_author"][answers] = _account_keys([target.author for target in targets if target])[0]
    replies = np.array([posts[row].reply_to is not None for row in answers.tolist()], np.bool_)
    raise_flag(Flag.REPLY, answers[replies])
    raise_flag(Flag.QUOTE, answers[~replies])

    raise_flag(Flag.HIDDEN, reposts, [original.hidden or original.author.hidden for original in originals])
    for row in [row for row, post in enumerate(posts) if post.hidden or post.author.hidden]:
        post = posts[row]
        flags[row] |= Flag.HIDDEN_AUTHOR * post.author.hidden | Flag.HIDDEN * (
            post.hidden or not post.repost_of
        )
    records["flags"] = flags

    # Posts without words are as many texts as they are originals.
    records["text"] = np.where(contents.keys, contents.keys, records["key"])
    records["text"][wordless] = records["origin"][wordless]
    return records


def _rows(chosen: list[bool]) -> Indices:
    return np.flatnonzero(np.array(chosen, np.bool_))


def _strings(posts: list[Post], contents: PostContents) -> list[bytes]:
    originals = [post.repost_of or _NO_POST for post in posts]
    return [
        _pack(
            (
                post.network,
                post.id,
                post.author.id,
                post.author.handle,
                text[:LONGEST_KEPT_TEXT],
                [topic.name for topic in topics] if topics else (),
                original.id,
                original.author.id,
                original.author.handle,
            )
        )
        for post, original, text, topics in zip(
            posts, originals, contents.texts, contents.topics, strict=True
        )
    ]


def _topic_records(topics: list[list[Found]]) -> Records:
    found = [topic for each in topics for topic in each]
    records = np.empty(len(found), TOPIC)
    records["post"] = np.repeat(np.arange(len(topics)), list(map(len, topics)))
    records["key"] = [topic.key for topic in found]
    records["spelling"] = [topic.spelling for topic in found]
    records["kind"] = [topic.kind for topic in found]
    return records


def _mention_records(posts: list[Post]) -> Records:
    typed: list[tuple[int, str]] = []
    given: list[tuple[int, Account]] = []
    for row, post in enumerate(posts):
        if post.repost_of is not None:
            continue
        if post.mentions:
            addressee = post.reply_to.author.id if post.reply_to else None
            distinct = {account.id or account.handle: account for account in post.mentions}
            given += [(row, account) for name, account in distinct.items() if name != addressee]
        elif post.mentions is None and "@" in post.text:
            handles = dict.fromkeys(map(str.lower, handles_in(post.text)))
            if post.reply_to is not None:
                # Where the addressee has no handle, the text's leading one is theirs.
                leading = next(iter(handles), "") if post.text[0] == "@" else ""
                handles.pop(post.reply_to.author.handle.lower() or leading, None)
            typed += [(row, handle) for handle in handles]
    records = np.empty(len(typed) + len(given), MENTION)
    records["post"] = [row for row, _ in [*typed, *given]]
    by_handle, by_id = handle_keys([name for _, name in typed]), _account_keys([each for _, each in given])[0]
    records["account"] = np.append(by_handle, by_id)
    return records[np.argsort(records["post"], kind="stable")]


def _account_keys(accounts: Sequence[Account]) -> tuple[Keys, Keys]:
    """Each account's key, and that of its handle. Where the source gives no id, they are the same."""
    ids, handles = keys_of([each.id for each in accounts]), handle_keys([each.handle for each in accounts])
    return np.where(ids == 0, handles, ids), handles
