"""The export for people: one HTML file with no script, that asks the network for nothing."""

from collections.abc import Iterator, Sequence
from importlib.resources import files

from trendtop.core.exports import contents as words
from trendtop.core.exports.charts import columns, share_bar
from trendtop.core.exports.contents import NUMERIC, TIMES, Export, Table
from trendtop.core.exports.markup import Markup, joined, tag
from trendtop.core.exports.timeline import CHARTED_EPISODES, timeline
from trendtop.core.history.episodes import time_of
from trendtop.core.model.snapshot import Authority, Facet, Snapshot, Topic
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.attributes import brief, describe
from trendtop.core.wording.numerals import counted, percent

SHOWN_AUTHORITIES = 5

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def to_html(contents: Export) -> bytes:
    style = Markup(files(__package__).joinpath("page.css").read_text("utf-8"))
    title = tag("title", f"trendtop: {', '.join(contents.provenance.input_names())}")
    body = tag("body", *(Markup(f"\n{block}") for block in _blocks(contents)))
    page = tag("html", tag("head", _HEAD, title, tag("style", style)), body, lang="en")
    return f"<!doctype html>\n{page}\n".encode()


def _blocks(contents: Export) -> Iterator[Markup]:
    yield tag("header", tag("p.brand", "trendtop"), tag("h1", words.TITLE), tag("p.note", contents.summary))
    if contents.provenance.synthetic:
        yield tag("p.warning", words.SYNTHETIC)
    many = len(contents.snapshots) > 1
    if contents.episodes:
        yield tag("h2", "Episodes")
        yield timeline(contents.snapshots, contents.episodes)
        listing = _table(words.episode_table(contents.episodes))
        if len(contents.episodes) > CHARTED_EPISODES:
            listing = tag("details", tag("summary", f"All {len(contents.episodes):,} episodes"), listing)
        yield listing
    if snapshot := contents.featured:
        yield tag("h2", "The busiest window" if many else "Topics")
        yield from _snapshot(snapshot)
    if many:
        yield tag("section.screen", tag("h2", "Every window with topics"), *_windows(contents.snapshots))
    yield tag("h2", "How this was made")
    yield tag("p.note", words.KEY)
    yield _facts(contents.provenance.in_words())


def _snapshot(snapshot: Snapshot) -> Iterator[Markup]:
    yield tag("p.note", words.window_in_words(snapshot))
    yield _facts(words.headlines(snapshot))
    if not snapshot.topics:
        yield tag("p", words.NO_TOPICS)
        return
    table = words.topic_table(snapshot)
    rows = [
        (rank, tag("a", tag("bdi", name), href=f"#topic-{place}"), people, _trend(topic), *rest[:-1])
        for place, (topic, (rank, name, people, *rest)) in enumerate(
            zip(snapshot.topics, table.rows, strict=True)
        )
    ]
    yield _table(Table((*table.headings[:3], "Trend", *table.headings[3:-1]), list(rows)))
    yield tag("h2", "Who cared, and whom to read")
    yield tag(
        "p.note",
        *(tag("i.key.share"), "share of the topic's people, with its 95% interval"),
        *(tag("i.key.background"), "share of the background"),
    )
    yield from (_card(topic, place) for place, topic in enumerate(snapshot.topics))


def _trend(topic: Topic) -> Markup:
    return columns(topic.trend, "Posts over the window")


def _card(topic: Topic, place: int) -> Markup:
    size = f"{counted(topic.authors, 'person', 'people')}, {counted(topic.posts, 'post')}"
    heading = tag(
        "h3",
        tag("span.rank", str(topic.rank)),
        tag("bdi", topic.topic),
        tag("span.note", size),
        *(tag("span.mark", mark) for mark in topic.marks),
    )
    readers = tag("ol", *map(_authority, topic.authorities[:SHOWN_AUTHORITIES]))
    advice = tag("div", readers, tag("p.note", "" if topic.authorities else topic.authority_note))
    return tag("article", heading, tag("div", *_communities(topic)), advice, id=f"topic-{place}")


def _communities(topic: Topic) -> Iterator[Markup]:
    for community in topic.communities:
        words_for = describe(community.values, community.support)
        count = f" {community.members:,} of the {community.known:,} for whom it can be told."
        yield tag("p", tag("strong", f"{words_for[:1].upper()}{words_for[1:]}."), tag("span.note", count))
        yield _facets(community.facets)
    if not topic.communities:
        yield tag(
            "p",
            tag("strong", "No community."),
            tag("span.note", " Its commonest values:" * bool(topic.makeup)),
        )
        yield _facets(sorted(topic.makeup, key=lambda facet: (facet.expected or 0) - facet.share)[:3])


def _facets(facets: Sequence[Facet]) -> Markup:
    cells = []
    for facet in facets:
        against = "" if facet.expected is None else f" against {percent(facet.expected)}"
        cells += [
            tag("bdi", brief({facet.attribute: facet.paths})),
            share_bar(facet),
            tag("span", percent(facet.share), tag("span.note", f"{against}, n = {facet.known:,}")),
        ]
    return tag("div.facets", *cells)


def _authority(authority: Authority) -> Markup:
    name = tag("bdi", account_name(authority.handle, authority.id))
    # A saved snapshot may hold anything in place of an address.
    if authority.link.startswith(("https://", "http://")):
        name = tag("a", name, href=authority.link, rel="noreferrer")
    return tag(
        "li", name, " ", tag("span.note", "; ".join(filter(None, (authority.reason, authority.caution))))
    )


def _windows(snapshots: Sequence[Snapshot]) -> Iterator[Markup]:
    days: dict[str, list[Markup]] = {}
    for snapshot in snapshots:
        if snapshot.topics and (end := time_of(snapshot)):
            leaders = ", ".join(topic.topic for topic in snapshot.topics[:4])
            summary = tag("summary", f"{end:%H:%M:%S} ", tag("bdi.note", leaders))
            inside = joined(
                tag("p.note", words.window_in_words(snapshot)), _table(words.topic_table(snapshot))
            )
            days.setdefault(f"{end:%Y-%m-%d}", []).append(tag("details", summary, inside))
    for day, windows in days.items():
        yield tag(
            "details", tag("summary", f"{day} ", tag("span.note", counted(len(windows), "window"))), *windows
        )


def _table(table: Table) -> Markup:
    kinds = [
        ".n" if heading in NUMERIC else ".time" if heading in TIMES else "" for heading in table.headings
    ]

    def row(cell: str, values: Sequence[str]) -> Markup:
        return tag("tr", *(tag(cell + kind, value) for kind, value in zip(kinds, values, strict=True)))

    body = tag("tbody", *(row("td", values) for values in table.rows))
    return tag("div.scroll", tag("table", tag("thead", row("th", table.headings)), body))


def _facts(facts: dict[str, str]) -> Markup:
    return tag("dl", *(joined(tag("dt", name), tag("dd", value)) for name, value in facts.items()))
