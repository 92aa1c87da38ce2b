"""Turns events into the columns of a `Batch`.

This runs for every post, so it works a column at a time: a comprehension or a `map` costs a fraction
of a loop's body.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from trendtop.core.common.arrays import Indices
from trendtop.core.common.hashing import Keys, handle_key, handle_keys, key_of, keys_of
from trendtop.core.enrich.attributes.inference import Inference, InferredAttributes
from trendtop.core.enrich.content import ContentReader, PostContents
from trendtop.core.enrich.markup import handles_in
from trendtop.core.enrich.separation import Separated
from trendtop.core.enrich.texts import BatchTexts
from trendtop.core.enrich.topics.extraction import ExtractedTopic, topic_records
from trendtop.core.enrich.tracking import Tracker
from trendtop.core.model import batch
from trendtop.core.model.batch import Batch, Flag, Records
from trendtop.core.model.decency import is_adult_tag
from trendtop.core.model.events import Account, Post, ValuePath
from trendtop.core.model.settings import Settings

MAX_SHOWN_CHARS = 1000
"""This much of a text is kept for display. Topics are read from the whole text."""

_NO_POST = Post("", 0.0, Account())
_pack = msgspec.msgpack.Encoder().encode


class Enriched(NamedTuple):
    """Holds a batch without its profiles and tracked topics, and what was read to make it."""

    batch: Batch
    texts: BatchTexts
    contents: PostContents


class Enricher:
    """Finds posts' topics and attributes, and makes a `Batch`. A post's result depends on it alone."""

    def __init__(self, settings: Settings) -> None:
        self.inference, self.tracker = Inference(settings), Tracker(settings.track)
        self._reader = ContentReader(settings)
        self._adult_flags = np.uint16(Flag.ADULT if settings.adult else Flag.ADULT | Flag.HIDDEN)

    def enriched(self, events: Separated) -> Enriched:
        """Make one batch of events that have been separated."""
        posts, texts = events.posts, BatchTexts(events.posts)
        inferred = self.inference.infer(posts, texts)
        contents = self._reader.read(posts, texts)
        records = _post_records(posts, contents, inferred.automated)
        records["flags"][_rows([(post.repost_of or post).adult for post in posts])] |= self._adult_flags
        self.flag_adult_tags(records, np.arange(len(posts)), contents.topics)
        made = Batch(
            posts=records,
            strings=list(map(_packed_strings, posts, contents.texts, contents.topics)),
            topics=topic_records(enumerate(contents.topics)),
            mentions=_mention_records(posts),
            evidence=np.zeros(0, batch.EVIDENCE),
            controls=events.controls,
            vocabulary=[("", ())],
            values={},
            gaps=events.gaps,
            other=events.other,
            bad=events.bad,
            withheld=events.withheld,
        )
        return Enriched(with_attributes(made, inferred), texts, contents)

    def flag_adult_tags(self, records: Records, rows: Indices, topics: list[list[ExtractedTopic]]) -> None:
        """Flag those of some rows of `POST` records that have an adult tag, given each one's topics."""
        names = {topic.name for own in topics for topic in own}
        if adult := {name for name in names if name[0] == "#" and is_adult_tag(name)}:
            tagged = [at for at, own in enumerate(topics) for topic in own if topic.name in adult]
            records["flags"][rows[tagged]] |= self._adult_flags


class ValueNumbers:
    """Gives attribute values their places in a batch's vocabulary, to which it appends the new ones."""

    def __init__(self, vocabulary: list[tuple[str, ValuePath]]) -> None:
        self._vocabulary = vocabulary
        self._numbers = {entry: index for index, entry in enumerate(vocabulary)}

    def of(self, attribute: str, path: ValuePath) -> int:
        """Return one value's number, which is 0 if it is unknown."""
        number = self._numbers.setdefault((attribute, path), len(self._numbers)) if path else 0
        if number == len(self._vocabulary):
            self._vocabulary.append((attribute, path))
        return number

    def column(self, attribute: str, paths: Sequence[ValuePath]) -> NDArray[np.int32]:
        """Return each value's number, shape (len(paths),)."""
        numbers = {path: self.of(attribute, path) for path in dict.fromkeys(paths)}
        return np.fromiter(map(numbers.__getitem__, paths), np.int32, len(paths))


def with_attributes(made: Batch, inferred: InferredAttributes) -> Batch:
    """Return a batch with these attributes of its posts, beside any others that it has."""
    numbers = ValueNumbers(vocabulary := [*made.vocabulary])
    values = {name: numbers.column(name, paths) for name, paths in inferred.values.items() if any(paths)}
    evidence = [(row, numbers.of(name, path), weight) for row, name, path, weight in inferred.evidence]
    return replace(
        made,
        evidence=np.array(evidence, batch.EVIDENCE),
        vocabulary=vocabulary,
        values=made.values | values,
        word_scores=inferred.word_scores,
    )


def fill_authors(records: Records, rows: Indices, authors: Sequence[Account]) -> None:
    """Write into some rows of `POST` records what their authors' profiles tell. Reposts must be flagged."""
    _fill_accounts(records, rows, "", authors)
    records["created"][rows] = np.clip([author.created for author in authors], 0, 2**32 - 1)
    _flag(records, Flag.AUTOMATED, rows[_rows([author.automated for author in authors])])
    _flag(records, Flag.HIDDEN_AUTHOR, hidden := rows[_rows([author.hidden for author in authors])])
    # A text is hidden for its writer's sake, and a reposter is not its writer.
    _flag(records, Flag.HIDDEN, hidden[records["flags"][hidden] & Flag.REPOST.value == 0])


def fill_writers(records: Records, reposts: Indices, writers: Sequence[Account]) -> None:
    """Write into some reposts' `POST` records what the profiles of their originals' authors tell."""
    _fill_accounts(records, reposts, "origin_", writers)
    _flag(records, Flag.HIDDEN, reposts[_rows([writer.hidden for writer in writers])])


def _fill_accounts(records: Records, rows: Indices, prefix: str, accounts: Sequence[Account]) -> None:
    handles = [account.handle for account in accounts]
    records[prefix + "alias"][rows] = handle_keys(handles) if any(handles) else 0
    records[prefix + "followers"][rows] = [account.followers for account in accounts]
    records[prefix + "lifetime_posts"][rows] = [account.lifetime_posts for account in accounts]


def _flag(records: Records, flag: Flag, rows: Indices) -> None:
    records["flags"][rows] |= np.uint16(flag)


def _post_records(posts: list[Post], contents: PostContents, automated: list[bool]) -> Records:
    """Return a `POST` record for each post."""
    records = np.zeros(len(posts), batch.POST)
    records["origin_followers"] = records["origin_lifetime_posts"] = Account().followers
    records["links"], records["hashtags"] = contents.links.clip(max=255), contents.hashtags.clip(max=255)

    def fill(rows: Indices | slice, key: str, prefix: str, described: list[Post]) -> None:
        """Fill the columns that a post and the original that it reposts both have."""
        records[key][rows] = keys_of([post.id for post in described])
        records[prefix + "time"][rows] = [post.time for post in described]
        ids = keys_of([post.author.id for post in described])
        records[prefix + "author"][rows] = np.where(ids == 0, records[prefix + "alias"][rows], ids)
        records["stated_likes"][rows] = [post.likes for post in described]
        records["stated_reposts"][rows] = [post.reposts for post in described]

    reposts = _rows([post.repost_of is not None for post in posts])
    _flag(records, Flag.REPOST, reposts)
    fill_authors(records, np.arange(len(posts)), [post.author for post in posts])
    fill(slice(None), "key", "", posts)
    records["sketch"], records["link"] = contents.sketches, contents.link_keys
    _flag(records, Flag.AUTOMATED, _rows(automated))
    _flag(records, Flag.HIDDEN, _rows([post.hidden for post in posts]))

    originals = [post.repost_of for post in posts if post.repost_of is not None]
    fill_writers(records, reposts, [original.author for original in originals])
    fill(reposts, "origin", "origin_", originals)
    _flag(records, Flag.REPOSTS_REPLY, reposts[_rows([each.reply_to is not None for each in originals])])
    _flag(records, Flag.HIDDEN, reposts[_rows([each.hidden for each in originals])])
    without_id = reposts[records["origin"][reposts] == 0]
    records["origin"][without_id] = records["origin_author"][without_id] ^ contents.keys[without_id]
    wordless = reposts[contents.keys[reposts] == 0]
    is_bare = [not (contents.texts[row] or contents.topics[row]) for row in wordless.tolist()]
    _flag(records, Flag.UNRESOLVED, wordless[_rows(is_bare)])

    targets = [None if post.repost_of else post.reply_to or post.quote_of for post in posts]
    answers = _rows([target is not None for target in targets])
    records["origin"][answers] = keys_of([target.id for target in targets if target])
    records["origin_author"][answers] = _account_keys([target.author for target in targets if target])
    replies = np.array([posts[row].reply_to is not None for row in answers.tolist()], np.bool_)
    _flag(records, Flag.REPLY, answers[replies])
    _flag(records, Flag.QUOTE, answers[~replies])

    # Posts without words do not share one text: each original counts as a text of its own.
    records["text"] = np.where(contents.keys, contents.keys, records["key"])
    records["text"][wordless] = records["origin"][wordless]
    return records


def _rows(chosen: list[bool]) -> Indices:
    # Stating the type spares NumPy a pass over the list.
    return np.flatnonzero(np.array(chosen, np.bool_))


def _packed_strings(post: Post, text: str, topics: list[ExtractedTopic]) -> bytes:
    """Pack the fields of a post's `Strings`, in their order."""
    names = [topic.name for topic in topics] if topics else ()
    author, original = post.author, post.repost_of or _NO_POST
    own_id, origin_id, writer = post.id, original.id, original.author
    if post.network == "bluesky":
        own_id = batch.short_uri(own_id, author.id)
        origin_id = origin_id and batch.short_uri(origin_id, writer.id)
    shown = text[:MAX_SHOWN_CHARS]
    return _pack(
        (post.network, own_id, author.id, author.handle, shown, names, origin_id, writer.id, writer.handle)
    )


def _mention_records(posts: list[Post]) -> Records:
    rows = [
        (row, key)
        for row, post in enumerate(posts)
        if post.repost_of is None and (post.mentions or "@" in post.text)
        for key in _mentioned(post)
    ]
    return np.array(rows, batch.MENTION)


def _mentioned(post: Post) -> Iterable[int]:
    """Return the keys of the distinct accounts that a post mentions, apart from the one that it answers."""
    if post.mentions is not None:
        accounts = {account.id or account.handle: account for account in post.mentions}
        if post.reply_to:
            accounts.pop(post.reply_to.author.id, None)
        return [key_of(account.id) or handle_key(account.handle) for account in accounts.values()]
    handles = dict.fromkeys(map(str.lower, handles_in(post.text)))
    if post.reply_to:
        # Where the account that is answered has no handle, the text's leading one is taken for it.
        leading = next(iter(handles), "") if post.text[0] == "@" else ""
        handles.pop(post.reply_to.author.handle.lower() or leading, None)
    return map(handle_key, handles)


def _account_keys(accounts: Sequence[Account]) -> Keys:
    """Return each account's key. Where the source gives no id, it is that of the handle."""
    ids = keys_of([each.id for each in accounts])
    unnamed = np.flatnonzero(ids == 0)
    ids[unnamed] = handle_keys([accounts[at].handle for at in unnamed.tolist()])
    return ids
