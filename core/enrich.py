"""Events to columns. This runs in the worker processes, once for every post, so it is kept lean."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from trendtop.core.attributes import Inference
from trendtop.core.batch import EVIDENCE, MENTION, NOTICE, POST, TOPIC, Batch, Flag, KnownProfile, Notice
from trendtop.core.hashing import account_key, handle_key, key_of
from trendtop.core.post import Account, AccountGone, Delete, Event, Follow, Post, Profile, ValuePath
from trendtop.core.settings import Settings
from trendtop.core.topics import Found, Tracker, card_topics, handles_in, named_topics, prose_of, topics_in

LONGEST_KEPT_TEXT = 1000
"""Characters kept for showing; topics are read from the whole text."""
REMEMBERED_ORIGINALS = 4096

_TYPED_REPOST = re.compile(r"RT @(\w+):? *")
_NO_ORIGIN = (0, 0, 0.0, 0, -1, -1)
# Plain integers: arithmetic on enum members is many times slower.
_REPOST, _REPLY, _QUOTE, _HIDDEN, _UNRESOLVED, _REPOSTS_REPLY, _AUTOMATED, _HIDDEN_AUTHOR = map(int, Flag)
_DELETE = int(Notice.DELETE)
_pack = msgspec.msgpack.Encoder().encode


class Content(NamedTuple):
    """What a text says; a repost shares its original's."""

    key: int
    topics: Sequence[Found]
    links: int
    hashtags: int


class Enricher:
    """Turns events into a `Batch`. The result for a post depends on that post alone."""

    def __init__(self, settings: Settings) -> None:
        self._inference = Inference(settings)
        self._tracker = Tracker(settings.track) if settings.track else None
        self._mention_topics = settings.mention_topics
        self._originals: dict[tuple[str, str], Content] = {}

    def __call__(self, events: Sequence[Event], other: int = 0, bad: int = 0) -> Batch:
        posts: list[Post] = []
        notices: list[tuple[int, int, int, int]] = []
        profiles: list[KnownProfile] = []
        for event in events:
            if type(event) is Delete:
                notices.append((len(posts), _DELETE, key_of(event.id), 0))
            elif type(event) is Post:
                if event.replaces:
                    earlier = [key_of(version) for version in event.replaces if version != event.id]
                    notices += [(len(posts), Notice.SUPERSEDE, key, 0) for key in earlier]
                posts.append(_with_typed_references(event) if event.text.startswith(("@", "RT @")) else event)
            elif type(event) is Follow:
                kind = Notice.UNFOLLOW if event.undone else Notice.FOLLOW
                notices.append((len(posts), kind, key_of(event.follower), key_of(event.followed)))
            elif type(event) is AccountGone:
                notices.append((len(posts), Notice.ACCOUNT_GONE, key_of(event.id), 0))
            elif type(event) is Profile:
                notices.append((len(posts), Notice.PROFILE, account_key(event.account), len(profiles)))
                profiles.append(self._known_profile(event.account))
            else:
                other += 1

        inferred = self._inference.infer(posts)
        vocabulary = _Vocabulary()
        values = {
            name: vocabulary.column(name, paths) for name, paths in inferred.values.items() if any(paths)
        }
        evidence = [
            (at, vocabulary.number(name, path), weight) for at, name, path, weight in inferred.evidence
        ]
        rows, strings, topics, mentions = self._columns(posts)
        records = np.array(rows, POST)
        records["flags"] |= np.array(inferred.automated, np.uint8) * np.uint8(_AUTOMATED)
        return Batch(
            posts=records,
            strings=strings,
            topics=np.array(topics, TOPIC),
            mentions=np.array(mentions, MENTION),
            evidence=np.array(evidence, EVIDENCE),
            notices=np.array(notices, NOTICE),
            vocabulary=list(vocabulary.numbers),
            values=values,
            word_scores=inferred.word_scores,
            profiles=profiles,
            other=other,
            bad=bad,
        )

    def _columns(self, posts: list[Post]) -> tuple[list[Any], list[bytes], list[Any], list[Any]]:
        """Records of `POST`, packed `Strings`, and records of `TOPIC` and `MENTION`."""
        rows: list[Any] = []
        strings: list[bytes] = []
        topics: list[Any] = []
        mentions: list[Any] = []
        for index, post in enumerate(posts):
            author, original = post.author, post.repost_of
            key, alias = key_of(post.id), handle_key(author.handle)
            flags = _HIDDEN_AUTHOR if author.hidden else 0
            if original is None:
                source, writer = post, author
                content = self._content(post)
                origin, named = _NO_ORIGIN, ("", "", "")
                target = post.reply_to or post.quote_of
                if target is not None:
                    flags |= _QUOTE if post.reply_to is None else _REPLY
                    origin = (key_of(target.id), account_key(target.author), 0.0, 0, -1, -1)
                if post.mentions or "@" in post.text:
                    mentions += [(index, account) for account in _mentioned(post)]
            else:
                # Some sources give the original's id alone, and put its text in the repost.
                source = original if original.text or original.card or original.topics else post
                writer = original.author
                content = self._reposted_content(source, post)
                flags |= _REPOST if original.reply_to is None else _REPOST | _REPOSTS_REPLY
                if source is post and not (post.text or content.topics):
                    flags |= _UNRESOLVED
                writer_alias = handle_key(writer.handle)
                writer_key = key_of(writer.id) or writer_alias
                origin_key = key_of(original.id) or writer_key ^ content.key
                origin = (origin_key, writer_key, original.time, writer_alias, writer.followers, writer.lifetime_posts)  # fmt: skip
                named = (original.id, writer.id, writer.handle)
            if post.hidden or writer.hidden or (original is not None and original.hidden):
                flags |= _HIDDEN
            # Posts without words are as many texts as they are originals.
            text_key = content.key or (key if original is None else origin[0])
            rows.append(
                (key, post.time, key_of(author.id) or alias, alias, author.followers, author.lifetime_posts,
                 text_key, flags, content.links, content.hashtags, *origin)
            )  # fmt: skip
            names = []
            for topic_key, spelling, kind, name in content.topics:
                topics.append((index, topic_key, spelling, kind))
                names.append(name)
            shown = source.text or (source.card.title if source.card else "")
            strings.append(
                _pack(
                    (
                        post.network,
                        post.id,
                        author.id,
                        author.handle,
                        shown[:LONGEST_KEPT_TEXT],
                        names,
                        *named,
                    )
                )
            )
        return rows, strings, topics, mentions

    def _content(self, post: Post) -> Content:
        text, language = post.text, post.language[:2]
        prose = prose_of(text)
        if post.topics is not None:
            topics = named_topics(post.topics)
        else:
            topics = topics_in(prose, language)
            if post.card is not None:
                topics += card_topics(post.card, language)
            if post.quote_of is not None:
                topics += self._reposted_content(post.quote_of, post.quote_of).topics
        if post.tags:
            topics += named_topics(post.tags)
        if self._mention_topics:
            topics += named_topics(["@" + handle for handle in handles_in(text)])
        if self._tracker is not None:
            topics += self._tracker.find(f"{prose} | {post.card.title}" if post.card else prose)
        return Content(
            key_of(prose.strip("|: \n").lower()),
            _distinct(topics) if len(topics) > 1 else topics,
            min(text.count("://") or post.card is not None, 255),
            min(prose.count("#"), 255),
        )

    def _reposted_content(self, source: Post, repost: Post) -> Content:
        """A popular post comes again and again, so its content is remembered."""
        if source.tags or source.card or source.quote_of or source.topics is not None:
            content = self._content(source)
        elif (known := self._originals.get((source.text, source.language))) is not None:
            content = known
        else:
            if len(self._originals) >= REMEMBERED_ORIGINALS:
                self._originals.clear()
            content = self._originals[source.text, source.language] = self._content(source)
        if repost is source or not (repost.tags or repost.topics is not None):
            return content
        topics = content.topics if repost.topics is None else named_topics(repost.topics)
        tracked = self._tracker.find(source.text) if self._tracker else []
        return content._replace(topics=_distinct([*topics, *named_topics(repost.tags), *tracked]))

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


def _distinct(topics: list[Found]) -> list[Found]:
    return list({topic.key: topic for topic in topics}.values())


def _with_typed_references(post: Post) -> Post:
    """Where the source marks no repost or reply, a leading "RT @name:" or "@name" does."""
    if post.repost_of is not None or post.reply_to is not None:
        return post
    if typed := _TYPED_REPOST.match(post.text):
        original = Post("", 0.0, Account(handle=typed[1]), post.text[typed.end() :], language=post.language)
        return msgspec.structs.replace(post, repost_of=original)
    if post.mentions is None and (handles := handles_in(post.text)):
        return msgspec.structs.replace(post, reply_to=Post("", 0.0, Account(handle=handles[0])))
    return post


def _mentioned(post: Post) -> list[int]:
    if post.mentions is None:
        accounts = dict.fromkeys(map(handle_key, handles_in(post.text)))
    else:
        accounts = dict.fromkeys(map(account_key, post.mentions))
    if post.reply_to is not None:
        addressee = post.reply_to.author
        # Where the addressee has no handle, the text's leading one is theirs.
        leading = handles_in(post.text)[:1] if not addressee.handle and post.text.startswith("@") else []
        for key in chain([key_of(addressee.id)], map(handle_key, [addressee.handle, *leading])):
            accounts.pop(key, None)
    return list(accounts)
