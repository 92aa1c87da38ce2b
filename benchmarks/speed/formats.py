"""Writes a tweet as each format would hold it. All but Twitter v1.1 have only the fields that are read."""

import csv
import io
import json
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.speed.templates import ISO_TIME, MILLISECONDS, SERIAL, Record, number

_EARLIER = "2019-07-03T06:00:00.000Z"


class Format(NamedTuple):
    """Says how to write a file: its `head`, a `line` for each record, and its `tail`."""

    line: Callable[[Record], str]
    head: bytes = b""
    tail: bytes = b""
    has_deletes: bool = False


def _json(convert: Callable[[Record], Record]) -> Callable[[Record], str]:
    return lambda tweet: json.dumps(convert(tweet), separators=(",", ":")) + "\n"


def _text(tweet: Record) -> str:
    return str(tweet.get("extended_tweet", {}).get("full_text", tweet["text"]))


def _client(tweet: Record) -> str:
    return str(tweet["source"].partition(">")[2].partition("<")[0])


def _twitter(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")).replace("/", "\\/") + "\r\n"


def _x_post(tweet: Record, time: str) -> Record:
    post = {
        "id": tweet["id_str"],
        "text": _text(tweet),
        "created_at": time,
        "author_id": tweet["user"]["id_str"],
    }
    return post | {"lang": tweet["lang"], "source": _client(tweet)}


def _x_user(user: Record) -> Record:
    metrics = {"followers_count": user["followers_count"], "tweet_count": user["statuses_count"]}
    profile = {name: user[name] for name in ("name", "location", "description") if user[name]}
    return {"id": user["id_str"], "username": user["screen_name"], "public_metrics": metrics} | profile


def _x(tweet: Record) -> Record:
    post, includes = _x_post(tweet, ISO_TIME), {"users": [_x_user(tweet["user"])]}
    if original := tweet.get("retweeted_status"):
        post["referenced_tweets"] = [{"type": "retweeted", "id": original["id_str"]}]
        includes["tweets"] = [_x_post(original, _EARLIER)]
        includes["users"].append(_x_user(original["user"]))
    return {"data": post, "includes": includes}


def _snscrape(tweet: Record, time: str = ISO_TIME) -> Record:
    user, original = tweet["user"], tweet.get("retweeted_status")
    author = {"id": user["id"], "username": user["screen_name"], "displayname": user["name"]}
    author |= {"rawDescription": user["description"], "location": user["location"]}
    post = {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": tweet["id"],
        "date": time,
        "rawContent": _text(tweet),
    }
    post |= {"user": author | {"followersCount": user["followers_count"]}, "lang": tweet["lang"]}
    return post | {
        "sourceLabel": _client(tweet),
        "retweetedTweet": original and _snscrape(original, _EARLIER),
    }


def _gnip(tweet: Record, time: str = ISO_TIME) -> Record:
    user, original = tweet["user"], tweet.get("retweeted_status")
    actor = {"id": f"id:twitter.com:{user['id_str']}", "preferredUsername": user["screen_name"]}
    actor |= {
        "displayName": user["name"],
        "summary": user["description"],
        "followersCount": user["followers_count"],
    }
    actor |= {"location": {"displayName": user["location"]}} if user["location"] else {}
    post = {"id": f"tag:search.twitter.com,2005:{tweet['id_str']}", "objectType": "activity", "actor": actor}
    post |= {"verb": "share" if original else "post", "postedTime": time, "body": _text(tweet)}
    post |= {"generator": {"displayName": _client(tweet)}, "twitter_lang": tweet["lang"]}
    return post | ({"object": _gnip(original, _EARLIER)} if original else {})


def _jetstream(tweet: Record) -> Record:
    kind, record = "post", {"text": _text(tweet), "langs": [tweet["lang"]]}
    if original := tweet.get("retweeted_status"):
        uri = f"at://did:plc:{original['user']['id_str']}/app.bsky.feed.post/{original['id_str']}"
        kind, record = "repost", {"subject": {"uri": uri}}
    record |= {"$type": f"app.bsky.feed.{kind}", "createdAt": ISO_TIME}
    commit = {"operation": "create", "collection": record["$type"], "rkey": tweet["id_str"], "record": record}
    did = f"did:plc:{tweet['user']['id_str']}"
    return {"did": did, "time_us": number(MILLISECONDS + "000"), "kind": "commit", "commit": commit}


def _mastodon(tweet: Record, time: str = ISO_TIME) -> Record:
    user, original = tweet["user"], tweet.get("retweeted_status")
    home = f"https://social.example/users/{user['screen_name']}"
    account = {"id": user["id_str"], "acct": user["screen_name"], "url": home, "display_name": user["name"]}
    account |= {"note": f"<p>{user['description'] or ''}</p>", "followers_count": user["followers_count"]}
    status = {"id": tweet["id_str"], "uri": f"{home}/statuses/{tweet['id_str']}", "created_at": time}
    status |= {"language": tweet["lang"], "visibility": "public", "account": account, "tags": []}
    content = "" if original else f"<p>{_text(tweet)}</p>"
    return status | {"content": content, "reblog": original and _mastodon(original, _EARLIER)}


def _plain(tweet: Record, more_text: str = "") -> Record:
    original = tweet.get("retweeted_status")
    post = {"id": tweet["id_str"], "time": ISO_TIME, "author": tweet["user"]["screen_name"]}
    post |= {"text": _text(original or tweet) + more_text}
    post |= {"attributes": {"language": tweet["lang"], "device": _client(tweet)}}
    origin = original and {"id": original["id_str"], "author": original["user"]["screen_name"]}
    return post | ({"repost_of": origin} if origin else {})


def _row(tweet: Record) -> str:
    user, line = tweet["user"], io.StringIO()
    cells = [tweet["id_str"], ISO_TIME, user["id_str"], user["screen_name"], _text(tweet), tweet["lang"]]
    csv.writer(line).writerow([*cells, _client(tweet), user["name"], user["location"], user["description"]])
    return line.getvalue()


_HEADER = b"status_id,created_at,user_id,screen_name,text,lang,source,name,location,description\r\n"

FORMATS = {
    "twitter": Format(_twitter, has_deletes=True),
    "twitter-array": Format(lambda tweet: _twitter(tweet).rstrip() + ",", b"[", b"{}]"),
    "x": Format(_json(_x)),
    "snscrape": Format(_json(_snscrape)),
    "gnip": Format(_json(_gnip)),
    "jetstream": Format(_json(_jetstream)),
    "mastodon": Format(_json(_mastodon)),
    "plain": Format(_json(_plain)),
    "csv": Format(_row, _HEADER),
}
SHAPES = {
    "one-topic": Format(_json(lambda tweet: _plain(tweet, " #everyone"))),
    "distinct-topics": Format(_json(lambda tweet: _plain(tweet) | {"topics": [f"#only{SERIAL}"]})),
}
