"""Says what a file without posts holds instead. Each phrase follows the file's name."""

from typing import Any

from trendtop.core.formats.roles import roles_named

_SIGNATURES = {
    b"window.YTD.": "is a part of a personal X archive that holds no public posts; those are in tweets.js",
    b"SQLite format": "is an SQLite database; export its posts as CSV or JSON Lines",
    b"{'": "holds Python's printout of dictionaries, not JSON; write each post with json.dumps",
    b"{u'": "holds Python's printout of dictionaries, not JSON; write each post with json.dumps",
    b"[{'": "holds Python's printout of dictionaries, not JSON; write the posts with json.dumps",
    b"[[": 'holds rows with no column names; from pandas, save it with orient="records"',
    b"RDX": "is R's own data; write its posts with write.csv or jsonlite::stream_out",
    b"X\n\0\0\0": "is R's own data; write its posts with write.csv or jsonlite::stream_out",
    b"<": "is HTML or XML, not posts in JSON or a table",
}
_KINDS = (
    ({"version", "window", "topics"}, "trendtop's own snapshots", "; open them with trendtop replay"),
    ({"start", "end", "tweet_count"}, "counts of posts", ""),
    ({"start", "end", "post_count"}, "counts of posts", ""),
    ({"id", "action"}, "the results of a compliance job", ""),
    ({"id", "username"}, "accounts", ""),
    ({"screen_name", "followers_count"}, "accounts", ""),
    ({"acct", "followers_count"}, "accounts", ""),
    ({"did", "handle", "displayName"}, "accounts", ""),
    ({"name", "member_count"}, "lists", ""),
)


def describe_start(head: bytes) -> str | None:
    """Say what a file is from its first bytes, or return None if they do not tell."""
    return next((words for signature, words in _SIGNATURES.items() if head.startswith(signature)), None)


def describe_record(record: dict[str, Any]) -> str | None:
    """Say what kind of record this is if it is a known kind other than a post, or return None."""
    for keys, kind, hint in _KINDS:
        if keys <= record.keys() and not any("text" in roles_named(key) for key in record):
            return f"holds {kind}, not posts{hint}"
    return None
