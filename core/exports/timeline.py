"""The page's chart of episodes. It has a column for each snapshot, so that idle months take no room."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from trendtop.core.exports.charts import columns
from trendtop.core.exports.markup import Markup, tag
from trendtop.core.history.episodes import Episode, shown_topics, time_of
from trendtop.core.model.snapshot import Snapshot
from trendtop.core.wording.attributes import brief
from trendtop.core.wording.numerals import counted

CHARTED_EPISODES = 24
LABEL_WIDTH = 0.085
"""The share of the axis that a label needs."""


def timeline(snapshots: Sequence[Snapshot], episodes: Sequence[Episode]) -> Markup:
    timed = [
        (time, snapshot) for snapshot in snapshots if shown_topics(snapshot) and (time := time_of(snapshot))
    ]
    sizes = [
        (time, {key: topic.authors for key, topic in shown_topics(snapshot).items()})
        for time, snapshot in timed
    ]
    posts = [snapshot.window.posts for _, snapshot in timed]
    cells = _row("All posts", posts, "", grey=True)
    largest = sorted(episodes, key=lambda episode: -episode.authors)[:CHARTED_EPISODES]
    for episode in sorted(largest, key=lambda episode: (episode.rise, episode.peak)):
        course = [size.get(episode.key, 0) * (episode.rise <= time <= episode.end) for time, size in sizes]
        who = [brief(episode.community.values)] if episode.community else []
        cells += _row(episode.topic, course, "; ".join([*who, *episode.marks]), grey=not who)
    caption = (
        f"People over time in the {counted(len(largest), 'largest episode')}, each scaled to its peak. "
        "Grey ones had no listed community at their peak. A gap is a time out of the list; "
        "times with no topic at all are left out of the axis."
    )
    chart = tag("div.timeline", *cells, tag("span"), _axis([time for time, _ in timed]))
    return tag("figure", chart, tag("figcaption.note", caption))


def _row(name: str, course: Sequence[int], remark: str, *, grey: bool) -> list[Markup]:
    chart = tag("div.grey" if grey else "div", columns(course, f"{name} over time"))
    return [tag("bdi", name), chart, tag("span.n", f"{max(course):,}"), tag("bdi.note", remark, title=remark)]


def _axis(times: Sequence[datetime]) -> Markup:
    """Labels go where time leaps furthest, then wherever there is room."""
    room = LABEL_WIDTH * len(times)
    leaps = {place: times[place] - times[place - 1] for place in range(1, len(times))}
    labelled = [0]
    for place in sorted(leaps, key=leaps.__getitem__, reverse=True):
        # A label just before a greater leap would seem to date what follows that leap.
        if all(abs(place - other) >= room for other in (*labelled, len(times))) and all(
            leaps[later] <= leaps[place] for later in range(place, place + int(room))
        ):
            labelled.append(place)
    forms = ("%b %d", "%H:%M") if times[0].year == times[-1].year else ("%b %d", "%H:%M", "%Y")
    labels = (
        tag("span", *(tag("div", times[place].strftime(form)) for form in forms), style=f"flex:{end - place}")
        for place, end in pairwise([*sorted(labelled), len(times)])
    )
    return tag("div.axis", *labels)
