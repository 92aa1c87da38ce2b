"""This module chooses a table's column for each role, by its usual names and its first values."""

import re
from collections.abc import Sequence

from trendtop.core.common.errors import SettingsError
from trendtop.core.formats.errors import quoted
from trendtop.core.formats.fields import status_link
from trendtop.core.formats.tables.cells import MISSING, cell_id, were_padded
from trendtop.core.formats.tables.thresholds import THRESHOLDS
from trendtop.core.formats.times import is_clock, is_time

_USUAL_NAMES = {
    "time": """
        created_at tweet_created_at tweet_created status_created_at timestamp datetime date_time posted_at
        posted_time post_date tweet_date tweet_time tweet_timestamp tweet_datetime date_created create_time
        creation_date created created_utc published_at published time_utc date_utc date_time_utc
        timestamp_utc tweet_date_utc tweet_posted_time_utc posted sent_at timestamp_ms timestamp_epochs date
        day time""",
    "clock": "time hour time_of_day time_utc tweet_time",
    "text": """
        text tweet_text tweet raw_content content tweet_content body message post post_text status_text
        original_tweet tweets status comment full_text""",
    "full_text": "extended_tweet.full_text note_tweet.text full_text",
    "author": """
        screen_name user.screen_name author.screen_name author.username author.user_name user.username
        author_handle user_handle twitter_handle handle from_user username account.acct acct author user
        account posted_by author_name name""",
    "author_id": "user.id_str user_id author_id from_user_id_str from_user_id account_id",
    "id": "id_str tweet_id status_id post_id id",
    "url": "status_url tweet_url tweet_link post_url permalink link url",
    "name": "user.displayname user_display_name display_name full_name author.name name user.name",
    "location": """
        user_location author.location tweet_location user_reported_location profile_location location""",
    "bio": "user_description author.description user_profile_description user_bio bio description",
    "followers": """
        author.public_metrics.followers_count user.followers_count user_followers author.followers
        followers_count follower_count followers""",
    "posts": "author.public_metrics.tweet_count user.statuses_count statuses_count user_tweets",
    "account_created": """
        user.created_at author.created_at account_created_at account_creation_date user_created""",
    "language": "lang tweet_language language",
    "client": "source_label tweet_source status_source tweet_client_name client source device",
    "latitude": "latitude lat",
    "longitude": "longitude long lon lng",
    "point": "geo_coords tweet_coord geo.coordinates",
    "geojson": "geo.coordinates.coordinates coordinates.coordinates coords_coords",
    "country": "geo.country_code place.country_code country_code",
    "place": "geo.full_name place.full_name place_name",
    "repost_id": """
        referenced_tweets.retweeted.id retweeted_status.id_str retweeted_status.id retweet_status_id
        retweet_tweet_id retweet_id repost_of repost_id""",
    "repost_author_id": """
        retweeted_status.user.id_str retweeted_user_id retweet_user_id user_rt_id repost_author_id""",
    "repost_author": """
        retweeted_status.user.screen_name retweeted_username retweet_screen_name repost_author""",
    "repost_text": """
        retweeted_status.extended_tweet.full_text retweeted_status.full_text retweeted_status.text
        retweet_text repost_text""",
    "quote_id": "referenced_tweets.quoted.id quoted_status_id_str quoted_status_id quote_of quote_id",
    "quote_author_id": "quoted_status.user.id_str quoted_user_id quote_author_id",
    "quote_author": "quoted_status.user.screen_name quoted_username quoted_screen_name quote_author",
    "quote_text": "quoted_status.full_text quoted_status.text quoted_text quote_text",
    "quote_url": "quote_url",
    "reply_id": """
        referenced_tweets.replied_to.id in_reply_to_status_id_str in_reply_to_status_id in_reply_to_tweet_id
        reply_to_status_id reply_to_sid in_response_to_tweet_id parent_tweet_id reply_id""",
    "reply_author_id": """
        in_reply_to_user_id_str in_reply_to_user_id reply_to_user_id reply_to_uid reply_author_id""",
    "reply_author": """
        in_reply_to_screen_name in_reply_to_username reply_to_screen_name reply_to_sn reply_author""",
}
"""Each role's names, best first. Case and punctuation do not count, and earlier roles choose first."""

_ABOUT_ACCOUNTS = re.compile("user|account|author|profile|join|retriev|collect|scrap")
_PUNCTUATION = re.compile(r"[\W_]+")


def simplified(name: str) -> str:
    """Return a column's name without case or punctuation, which is how names are compared."""
    return _PUNCTUATION.sub("", name).casefold()


_NAMES = {role: [simplified(name) for name in names.split()] for role, names in _USUAL_NAMES.items()}
_ANY_NAME = frozenset(name for names in _NAMES.values() for name in names)


def usual_names_in(cells: Sequence[str]) -> int:
    """Count the usual column names among a row's cells."""
    return len(_ANY_NAME.intersection(simplified(cell) for cell in cells if len(cell) < 60))


def column_named(header: Sequence[str], name: str) -> int | None:
    """Return a column's index given its name, even loosely spelled, or its number from 1; else None."""
    for spellings, wanted in ((header, name), ([simplified(cell) for cell in header], simplified(name))):
        if wanted and wanted in spellings:
            return spellings.index(wanted)
    return int(name) - 1 if name.isdecimal() and len(name) < 6 and 0 < int(name) <= len(header) else None


def choose_columns(
    header: Sequence[str], sample: Sequence[Sequence[str]], chosen: Sequence[tuple[str, str]]
) -> dict[str, int]:
    """Return the index of the column for each role that has one, judged from the header and the first rows.

    `chosen` holds the user's (role, column) pairs. They come first, and a column that is not in the header
    leaves its role empty. Raises `SettingsError` for an unknown role.
    """
    for role, _ in chosen:
        if role not in _NAMES:
            raise SettingsError(f"--column: {quoted(role)} is not a role; the roles are {', '.join(_NAMES)}")
    columns = {role: at for role, name in chosen if (at := column_named(header, name)) is not None}
    names = [simplified(cell) for cell in header]
    for role in _NAMES:
        if role in dict(chosen):
            continue
        free = [at for usual in _NAMES[role] for at, name in enumerate(names) if name == usual]
        values = {at: column_values(sample, at) for at in free if at not in columns.values()}
        fitting = [at for at in values if values[at] and _fits(role, values[at])]
        # A column that is empty at first may fill later, and a bad time is worth a message of its own.
        doubtful = [at for at in values if role == "time" or not (values[at] or role == "url")]
        if fitting or doubtful:
            columns[role] = (fitting or doubtful)[0]
    if "time" not in columns and "time" not in dict(chosen):
        dated = (at for at, name in enumerate(names) if _holds_dates(name, column_values(sample, at)))
        if (at := next(dated, None)) is not None:
            columns["time"] = at
    if "id" in columns and "id" not in dict(chosen) and not _identifies_posts(columns, sample):
        del columns["id"]
    return columns


def column_values(sample: Sequence[Sequence[str]], at: int) -> list[str]:
    """Return the trimmed cells of the column at this index, leaving out the missing ones."""
    return [cell for row in sample if at < len(row) and (cell := row[at].strip()) not in MISSING]


def _fits(role: str, values: list[str]) -> bool:
    checks = {"time": is_time, "clock": is_clock, "url": lambda value: bool(status_link(value)[1])}
    few = values[: THRESHOLDS.checked_cells]
    return role not in checks or sum(map(checks[role], few)) * 2 >= len(few)


def _holds_dates(name: str, values: list[str]) -> bool:
    """Whether a column of an unusual name holds the posts' times, and not ids or the days people joined."""
    written = [value for value in values if ":" in value]
    return len(written) * 2 > len(values) and not _ABOUT_ACCOUNTS.search(name) and _fits("time", written)


def _identifies_posts(columns: dict[str, int], sample: Sequence[Sequence[str]]) -> bool:
    """Posts that share an id are merged, so a column of row numbers or of accounts must not pass for ids."""
    at, text = columns["id"], columns.get("text", columns["id"])
    pairs = [(cell_id(row[at].strip()), row[text]) for row in sample if max(at, text) < len(row)]
    pairs = [pair for pair in pairs if pair[0] not in MISSING]
    ids = list(dict.fromkeys(post_id for post_id, _ in pairs))
    if len(set(pairs)) > THRESHOLDS.max_texts_per_id * len(ids) and not were_padded(ids):
        return False
    is_referred_to = not {"repost_id", "quote_id", "reply_id"}.isdisjoint(columns)
    counted = [[str(number) for number in range(first, first + len(ids))] for first in (0, 1)]
    return is_referred_to or not ids or ids not in counted
