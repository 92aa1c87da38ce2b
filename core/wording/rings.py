"""Puts a ring into words. Each sentence says what the accounts did, and none says why, or who ran them."""

from msgspec.structs import replace

from trendtop.core.common.text import clean
from trendtop.core.model.rings import RingMember
from trendtop.core.model.settings import SECONDS_IN
from trendtop.core.model.snapshot import Driver, Ring, Storyline, Topic
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.numerals import counted, percent, period, stamp

NO_RINGS = "No accounts were found to act together."
CAUTION = "Acting together is no proof of bad faith: fans and newsrooms do it too."
MAX_NAMED = 3
MIN_NOTED_SHARE = 0.05
"""A smaller share of a topic's accounts in rings is not worth a reader's attention."""


def same_texts(accounts: int, texts: int, times: int, *, nearly: bool) -> str:
    """Say "104 accounts posted the same 30 texts 2,131 times"."""
    return f"{accounts:,} accounts posted {'nearly ' * nearly}{_the_same(texts, 'text', times, accounts)}"


def same_links(accounts: int, links: int, times: int) -> str:
    """Say "12 accounts shared the same 3 links 40 times"."""
    return f"{accounts:,} accounts shared {_the_same(links, 'link', times, accounts)}"


def same_reposts(accounts: int, posts: int, times: int, *, seconds: float | None) -> str:
    """Say "12 accounts reposted the same 8 posts 90 times", and how soon, if that is given."""
    sentence = f"{accounts:,} accounts reposted {_the_same(posts, 'post', times, accounts)}"
    if seconds is None:
        return sentence
    return f"{sentence}, half of them within {counted(max(int(-(-seconds // 1)), 1), 'second')} of the first"


def one_another(accounts: int, times: int) -> str:
    """Say "12 accounts reposted one another 300 times"."""
    return f"{accounts:,} accounts reposted one another {counted(times, 'time')}"


def amplified(accounts: int, name: str) -> str:
    """Say "908 accounts reposted @name"."""
    return f"{accounts:,} accounts reposted {clean(name)}"


def only_amplifying(ring: Ring, accounts: list[Driver]) -> Ring:
    """Return a ring that names only these of the accounts that it amplifies, in its evidence too."""
    gone = {
        amplified(each.authors, account_name(each.handle, each.id))
        for each in ring.amplified
        if each not in accounts
    }
    return replace(ring, amplified=accounts, evidence=[each for each in ring.evidence if each not in gone])


def one_topic(accounts: int, name: str) -> str:
    """Say "12 accounts posted about #name"."""
    return f"{accounts:,} accounts posted about {clean(name)}"


def one_batch(accounts: int, first: float, last: float) -> str:
    """Say "19 accounts were made within 3 days, from 2014-01-24", given the Unix times of the two ends."""
    days = int(-(-(last - first) // SECONDS_IN["d"]))
    when = "on" if stamp(first, "%F") == stamp(last, "%F") else f"within {counted(days, 'day')}, from"
    return f"{accounts:,} accounts were made {when} {stamp(first, '%Y-%m-%d')}"


def one_app(accounts: int, name: str) -> str:
    """Say "12 accounts used the app TweetDeck"."""
    return f"{accounts:,} accounts used the app {clean(name)}"


def few_followers(accounts: int, limit: int) -> str:
    """Say "800 accounts have under 5 followers"."""
    return f"{accounts:,} accounts have under {limit} followers"


def ring_in_brief(ring: Ring) -> str:
    """Announce a ring by its first topics and its evidence. It names no account."""
    topics = f" on {clean(', '.join(ring.topics[:MAX_NAMED]))}" if ring.topics else ""
    return f"Ring {ring.id}{topics}: {'; '.join(only_amplifying(ring, []).evidence) or size_of(ring)}"


def rings_in_words(rings: list[Ring]) -> str:
    """Give the sizes and first topics of the largest few rings, and say where to learn more."""
    named = (
        f"{ring.accounts:,} accounts" + "".join(f" on {clean(topic)}" for topic in ring.topics[:1])
        for ring in rings[:MAX_NAMED]
    )
    more = ", and more" * (len(rings) > MAX_NAMED)
    return f"{', '.join(named)}{more}. `trendtop rings` shows the evidence."


def size_of(ring: Ring) -> str:
    """Say how large a ring is, and when it posted: "104 accounts, 2,131 posts, … to … UTC"."""
    return f"{ring.accounts:,} accounts, {counted(ring.posts, 'post')}, {period(ring.start, ring.end)}"


def ring_table(rings: list[Ring]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """Return the headings of a table of rings, and a row of plain text for each."""
    rows: list[tuple[str, ...]] = [
        (
            ring.id,
            f"{ring.accounts:,}",
            f"{ring.posts:,}",
            ", ".join(ring.topics[:MAX_NAMED]),
            "; ".join(ring.evidence),
        )
        for ring in rings
    ]
    return ("Ring", "Accounts", "Posts", "Topics", "Evidence"), rows


def member_cells(member: RingMember) -> tuple[str, str, str, str]:
    """Give a member's name, posts, followers and date of creation. What is unknown is empty."""
    followers = "" if member.followers is None else f"{member.followers:,}"
    made = stamp(member.created.timestamp(), "%Y-%m-%d") if member.created else ""
    return account_name(member.handle, member.id), f"{member.posts:,}", followers, made


def unnamed_in_words(accounts: int) -> str:
    """Say how many of a ring's accounts are left unnamed, or return "" if none is."""
    return f"{counted(accounts, 'account')} not named: muted, or asked not to be shown" if accounts else ""


def share_in_words(share: float) -> str:
    """Say what share of a topic's accounts are in rings, and how they are counted."""
    return f"{percent(share)} of its accounts act together; each ring counts as one person"


def notes_on(listed: Storyline | Topic) -> list[str]:
    """Return a topic's marks or, if a ring has only joined it, those and the ring's share: "32% ring"."""
    joined = listed.ring_share >= MIN_NOTED_SHARE and "ring" not in listed.marks
    return [*listed.marks, f"{percent(listed.ring_share)} ring"] if joined else listed.marks


def _the_same(items: int, noun: str, times: int, accounts: int) -> str:
    named = f"the same {noun}" if items == 1 else f"the same {items:,} {noun}s"
    return named if times == accounts else f"{named} {times:,} times"
