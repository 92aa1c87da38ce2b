"""Why an account is an authority on the selected topic."""

from trendtop.core.model.snapshot import Authority
from trendtop.core.wording import numerals
from trendtop.tui.console.app import ConsoleApp
from trendtop.tui.console.draw.charts import bar
from trendtop.tui.console.draw.lines import Line, cell, joined, paragraph
from trendtop.tui.console.screens.post import AccountReader, post_lines

MEANINGS = {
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


class AuthorityReader(AccountReader):
    TITLE = "Authority"
    WIDTH = 90

    def __init__(self, authority: Authority) -> None:
        super().__init__(authority.id, authority.handle, authority.link)
        self._authority = authority
        topic, detail = self.view.topic, self.view.detail
        self._topic = topic.topic if topic else ""
        self._note = topic.authority_note if topic else ""
        self._peers = [authority, *(topic.authorities if topic else [])]
        posts = [*detail.authority_posts, *detail.spread.posts, *detail.latest] if detail else []
        self._posts = list({post.id: post for post in posts if post.author_id == authority.id}.values())

    def heading(self) -> Line:
        return [*super().heading(), (f" on {self._topic}", "dim")]

    def text(self, width: int) -> list[Line]:
        authority = self._authority
        followers = "" if authority.followers is None else numerals.counted(authority.followers, "follower")
        facts = [(f"score {authority.score:.2f}", "text"), (followers, "text")]
        lines = paragraph(authority.reason, width, "strong")
        lines.append(joined(([fact] for fact in facts if fact[0]), " · "))
        for text, role in ((authority.caution, "warn"), (authority.link, "accent")):
            lines += paragraph(text, width, role) if text else []
        lines += [[], [("Features", "strong"), (" against the highest in this list", "dim")]]
        lines += [self._feature(name, value) for name, value in authority.features.items()]
        lines += paragraph(self._note, width) if self._note else []
        if self.view.numbers:
            lines += paragraph(
                " ".join(f"{name}={value:g}" for name, value in authority.metrics.items()), width
            )
        for post in self._posts:
            lines += [[], *post_lines(post, width)]
        return lines

    def _feature(self, name: str, value: float) -> Line:
        highest = max(peer.features.get(name, 0.0) for peer in self._peers)
        return [
            *cell(name.replace("_", " "), 21),
            *cell(f"{value:.2f}" if abs(value) < 100 else f"{value:,.0f}", 6, "strong", right=True),
            *bar(max(value, 0) / highest if highest > 0 else 0, 8, "accent"),
            (MEANINGS.get(name, ""), "dim"),
        ]


def show(app: ConsoleApp, authority: Authority) -> None:
    AuthorityReader(authority).pop_up()
