"""Defines the dialogs that show text: the help, this run's messages, an authority and a post."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from typing import ClassVar

from textual.binding import Binding

from trendtop.core.model.snapshot import Authority, ShownPost
from trendtop.core.wording import numerals
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import Line, cell, fit, hanging, paragraph
from trendtop.tui.console.keys import SECTIONS, key_label
from trendtop.tui.console.screens.dialog import Bindings, TextDialog
from trendtop.tui.console.view import View, identity_of, name_of

KEY_WIDTH = 9
LEGEND = (
    ("●", "alarm", "breaking: a storyline has far more than its usual share of the stream"),
    ("▸6", "dim", "the topics in a storyline, which u unfolds"),
    ("▲2 ▼1 new", "good", "ranks gained or lost lately, and newcomers to the list"),
    ("↑", "good", "rising: at least twice its earlier rate"),
    ("━━┃━━──", "place", "a value's share of the topic; the tick is its share of everyone else"),
    ("2.8× n=40", "text", "how many times commoner here, and for how many people it is known"),
    ("* ⊥", "text", "an attribute with no focus, and one of which too little is known"),
    ("+412", "good", "the people that a post brought to the topic"),
    ("412×", "good", "how often a post that a search found was reposted"),
    ("◆", "warn", "on the timeline, a break-out; digits open the demo's chapters"),
    ("╳╳", "bad", "on the timeline, a gap from which posts are missing"),
    ("ε", "text", "focus: the share of a community's people who miss one of its values"),
    ("ξ", "text", "support: the least share of a topic that a community must hold"),
    ("rp icf", "text", "how much of the community the topic draws, and how rarely topics do"),
)
FEATURE_MEANINGS = {
    "topical_signal": "its share of posts on the topic",
    "signal_strength": "originals rather than reposts",
    "non_chat_signal": "posts rather than conversation",
    "repost_impact": "how often, and how widely, reposted",
    "mention_impact": "mentioned more than it mentions",
    "information_diffusion": "others post after it, not before",
    "network_score": "followed by the topic's people",
    "link_rate": "posts with a link",
    "hashtag_rate": "hashtags a post",
    "self_similarity": "repeats itself (lower is better)",
}


def _key_sections(*names: str) -> Iterator[Line]:
    for name in names:
        yield [(name, "strong")]
        for key in SECTIONS[name]:
            yield [*cell(key_label(key), KEY_WIDTH, "accent"), (key.description, "text")]
        yield []


def help_text(width: int) -> list[Line]:
    """Return the help's lines: the keys in two columns, and then what the marks on the screen mean."""
    rows = zip_longest(_key_sections("Look", "Time"), _key_sections("Control", "Move"))
    lines = [fit(left or [], width // 2) + (right or []) for left, right in rows]
    lines.append([("Reading the screen", "strong")])
    for mark, role, meaning in LEGEND:
        lines += hanging(cell(mark, KEY_WIDTH, role), paragraph(meaning, width - KEY_WIDTH - 1, "text"))
    return lines


def messages_text(view: View, width: int) -> list[Line]:
    """Return the lines of this run's alerts and warnings, with their stream times, newest first."""
    lines = []
    for text, role, clock in reversed(view.messages):
        stamp = cell("" if clock is None else numerals.stamp(clock), 8, "dim")
        lines += hanging(stamp, paragraph(text, width - 9, role))
    return lines or paragraph("None so far. Alert rules go in the config file.", width)


class AccountDialog(TextDialog):
    """This dialog shows a whole post, or why an account is an authority on the selected topic."""

    BINDINGS: ClassVar[Bindings] = [Binding("y", "app.copy_link"), Binding("m", "app.mute")]
    HINT = "y copy link · m mute account · esc close"

    def __init__(self, view: View, item: Authority | ShownPost) -> None:
        # The view moves on while the dialog is read.
        self.item, self._topic, self._detail = item, view.topic, view.detail
        self._opened, self._removals_seen = view.clock, len(view.history.removals)
        is_post = isinstance(item, ShownPost)
        title = [("Post " if is_post else "Authority ", "title"), (name_of(item), "strong")]
        if self._topic and not is_post:
            title.append((f" on {self._topic.topic}", "dim"))
        super().__init__(view, title, 76 if is_post else 90, self._text)

    def redraw(self) -> None:
        """Take out whatever has been deleted since the dialog opened."""
        if self._removals_seen != len(self.view.history.removals):
            self._removals_seen = len(self.view.history.removals)
            self.reload()
        super().redraw()

    def _text(self, width: int) -> list[Line]:
        """Return the post and its link, or the authority's reason, features and posts."""
        item, topic, detail = self.item, self._topic, self._detail
        gone = partial(self.view.history.removals.covers, time=self._opened)
        if gone(item):
            return paragraph("This has been deleted, or its account closed or hidden.", width)
        link = paragraph(item.link, width, "accent")
        if isinstance(item, ShownPost):
            return _post_lines(item, width) + link
        followers = "" if item.followers is None else f" · {numerals.counted(item.followers, 'follower')}"
        lines = [*paragraph(item.reason, width, "strong"), [(f"score {item.score:.2f}{followers}", "text")]]
        lines += [*paragraph(item.caution, width, "warn"), *link, []]
        lines += _feature_lines(item, topic.authorities if topic else [])
        lines += paragraph(topic.authority_note if topic else "", width)
        if self.view.numbers:
            lines += paragraph(" ".join(f"{name}={value:g}" for name, value in item.metrics.items()), width)
        posts = [*detail.authority_posts, *detail.spread.posts, *detail.latest] if detail else []
        for post in {
            identity_of(post): post for post in posts if post.author_id == item.id and not gone(post)
        }.values():
            lines += [[], *_post_lines(post, width)]
        return lines


def _feature_lines(authority: Authority, peers: list[Authority]) -> list[Line]:
    lines = [[("Features", "strong"), (" against the highest in this list", "dim")]]
    for name, value in authority.features.items():
        highest = max(peer.features.get(name, 0.0) for peer in (authority, *peers))
        line = cell(name.replace("_", " "), 21)
        line += cell(f"{value:.2f}" if abs(value) < 100 else f"{value:,.0f}", 6, "strong", right=True)
        line += bar(max(value, 0) / highest if highest > 0 else 0, 8, "accent")
        lines.append([*line, (FEATURE_MEANINGS.get(name, ""), "dim")])
    return lines


def _post_lines(post: ShownPost, width: int) -> list[Line]:
    when = numerals.stamp(post.time.timestamp(), "%Y-%m-%d %H:%M:%S")
    reach: Line = [(f"  brought {post.reach:,} people", "good")] if post.reach > 1 else []
    return [[(when, "dim"), *reach], *paragraph(post.text, width, "text")]
