"""Lays out a topic's story as text for `topic`."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from trendtop.core.analysis.one_post import MIN_ONE_POST_SHARE
from trendtop.core.common.text import clean
from trendtop.core.model.snapshot import Mark, ShownPost
from trendtop.core.story.results import BusyPeriod, PostVolume, Story, StoryFacet
from trendtop.core.wording.accounts import account_name, authority_reason
from trendtop.core.wording.attributes import facet_name
from trendtop.core.wording.numerals import counted, minute, people, percent, percent_with_interval, period
from trendtop.core.wording.phrases import capitalised, members_in_words, shortened, size_in_words
from trendtop.core.wording.rings import MIN_NOTED_SHARE, share_in_words
from trendtop.core.wording.zones import zoned
from trendtop.tui.cli.tables import gap_lines, labelled, render, table_of
from trendtop.tui.console.draw.charts import columns

CHART_ROWS = 6
CHART_WIDTH = 72
MAX_ROWS = 5
MAX_POST_LENGTH = 200


def story_text(story: Story) -> str:
    """Lay out a story in sections."""
    sections = {
        f"Posts per {story.volume.bin_in_words}": _volume(story),
        "Who drove it": _drivers(story),
        "Who cared": _communities(story),
        "How that moved": _phases(story),
        "Whom to read": _authorities(story),
    }
    parts: list[RenderableType] = [*_opening(story), *gap_lines(story.gaps)]
    for title, section in sections.items():
        if lines := list(section):
            parts += ["", Text(title, "bold"), *(Padding.indent(line or " ", 2) for line in lines)]
    return render(*parts)


def _opening(story: Story) -> Iterator[RenderableType]:
    size = size_in_words(story.posts, story.authors, story.start, story.end)
    yield Text.assemble((clean(story.topic), "bold cyan"), f"  {size}")
    yield _breadth(story)
    if story.marks:
        yield labelled("Marked", Text(", ".join(story.marks), "yellow"))
    if story.ring_share >= MIN_NOTED_SHARE:
        yield labelled("Rings", Text(share_in_words(story.ring_share), "yellow"))
    if story.namesakes:
        others = ", ".join(f"{other.topic} ({people(other.authors)})" for other in story.namesakes)
        yield Text(clean(f"Also by that name: {others}."), "dim")
    if first := story.first_post:
        yield labelled("First post", f"{zoned(first.time):%Y-%m-%d %H:%M:%S} ", _post(first))
    peak = f"{counted(story.peak.posts, 'post')} in the {story.volume.bin_in_words}"
    yield labelled("Peak", f"{peak} from {_time(story.peak.start, story.volume)}")


def _breadth(story: Story) -> Text:
    originals = counted(story.originals, "distinct original")
    marks = ", ".join(mark for mark in story.marks if mark != Mark.ONE_POST)
    if not story.one_post:
        label = Text(f"Marked {marks}: ", "yellow") if marks else Text("Broad: " * (story.originals > 1))
        text = Text.assemble(label, originals)
        if story.drivers and (chief := story.drivers[0]).share > 0.5:
            brought = f" brought {percent(chief.share)} of its people"
            text += Text.assemble(", though ", _account(chief.handle, chief.id), brought)
        return text + "."
    reach = min(story.leading_posts[0].reach / story.authors, 1) if story.leading_posts else 0
    # The post itself may be one that cannot be shown.
    share = percent(reach) if reach >= MIN_ONE_POST_SHARE else "nearly all"
    also = (f" Also marked {marks}." * bool(marks), "yellow")
    return Text.assemble(("One post", "yellow"), f" brought {share} of its people; it has {originals}.", also)


def _volume(story: Story) -> Iterator[RenderableType]:
    volume = story.volume
    courses = [_course(volume, stretch) for stretch in volume.stretches]
    cell = max(1, min(3, CHART_WIDTH // max(map(len, courses))))
    for stretch, course in zip(volume.stretches, courses, strict=True):
        # A last column at the peak puts all the stretches on one scale.
        heights = [posts for posts in course for _ in range(cell)] + [story.peak.posts]
        rows = [row[:-1] for row in columns(heights, len(heights), CHART_ROWS)]
        yield from (Text(row, "cyan", no_wrap=True) for row in rows if row.strip())
        first, last = _time(stretch.start, volume), _time(stretch.end, volume)
        last = last.removeprefix(f"{zoned(stretch.start):%Y-%m-%d} ")
        yield Text(f"{first} {'─' * max(len(rows[0]) - len(first) - len(last) - 2, 1)} {last}", "dim")
    if volume.elsewhere:
        yield Text(f"and {counted(volume.elsewhere, 'post')} at other times", "dim")


def _course(volume: PostVolume, stretch: BusyPeriod) -> list[int]:
    step = timedelta(seconds=volume.seconds)
    course = [0] * ((stretch.end - stretch.start) // step)
    for span in volume.within(stretch):
        course[(span.start - stretch.start) // step] = span.posts
    return course


def _drivers(story: Story) -> Iterator[RenderableType]:
    if not story.drivers:
        yield Text("No account that can be named brought anybody else.", "dim")
        return
    drivers, posts = story.drivers[:MAX_ROWS], story.leading_posts[:MAX_ROWS]
    rows = [(_account(each.handle, each.id), f"{each.authors:,}", percent(each.share)) for each in drivers]
    yield table_of(("Account", "People", "Share"), rows)
    # A post that brought only its own writer led nobody.
    leading = [post for post in posts if post.reach > 1] or posts
    post_rows = [(f"{post.reach:,}", minute(post.time), _post(post)) for post in leading]
    yield from ("", table_of(("People", "Leading posts", ""), post_rows))


def _communities(story: Story) -> Iterator[RenderableType]:
    background = "the baseline" if story.input.baseline else "everybody else"
    for community in story.communities:
        yield Text(clean(capitalised(community.description)), "magenta")
        members = members_in_words(community.members, community.known)
        share = percent_with_interval(community.support, community.known)
        yield Text(f"{members}: {share}, against {percent(community.expected)} of {background}")
        if len(community.facets) > 1:
            yield _shares(community.facets)
    if story.communities:
        if others := [facet for number, facet in story.shares() if number is None]:
            yield from ("", Text("Its other commonest values:", "dim"), _shares(others))
        return
    if not story.makeup:
        yield Text("Too little is known about its people to say.")
        return
    if all(share.expected is None for share in story.makeup):
        yield Text(
            "It fills the input, so there is nobody to compare with; name another capture with --baseline."
        )
    else:
        yield Text(f"No community stands out from {background}. Its commonest values:")
    yield _shares(story.makeup)


def _shares(shares: Sequence[StoryFacet]) -> RenderableType:
    rows = [
        (
            facet_name(share),
            f"{share.authors:,} of {share.known:,}",
            percent_with_interval(share.share, share.known),
            "" if share.expected is None else percent(share.expected),
        )
        for share in shares
    ]
    return table_of(("Value", "People", "Share", "Background"), rows)


def _phases(story: Story) -> Iterator[RenderableType]:
    if not (story.phases and (story.communities or any(phase.community for phase in story.phases))):
        return
    rows = [
        (
            period(phase.start, phase.end),
            f"{phase.authors:,}",
            percent_with_interval(phase.anchor.share, phase.anchor.known) if phase.anchor else "",
            phase.community.description if phase.community else Text("no community", "dim"),
        )
        for phase in story.phases
    ]
    heading = facet_name(story.communities[0].facets[0]) if story.communities else ""
    yield table_of(("Those who came", "People", heading, "Their community"), rows)


def _authorities(story: Story) -> Iterator[RenderableType]:
    rows = [
        (str(rank), _account(account.handle, account.id), authority_reason(account))
        for rank, account in enumerate(story.authorities, 1)
    ]
    if rows:
        yield table_of(("#", "Account", "Why"), rows)
    if story.authority_note:
        yield Text(clean(story.authority_note), "dim")


def _post(post: ShownPost) -> Text:
    text = shortened(post.text, MAX_POST_LENGTH)
    return Text.assemble(_account(post.handle, post.author_id), " ", clean(text))


def _account(handle: str, account_id: str) -> Text:
    return Text(clean(account_name(handle, account_id)), "green")


def _time(time: datetime, volume: PostVolume) -> str:
    return minute(time) if volume.seconds >= 60 else f"{zoned(time):%Y-%m-%d %H:%M:%S}"
