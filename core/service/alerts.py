"""Rules that watch a running analysis, and ring when something changes."""

import time
from collections.abc import Callable, Iterator, Sequence
from math import inf, nextafter
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from trendtop.core.common.callbacks import OnNote
from trendtop.core.common.errors import SettingsError
from trendtop.core.common.text import fold
from trendtop.core.history.courses import Courses
from trendtop.core.model.messages import Status
from trendtop.core.model.settings import Positive, parse_duration
from trendtop.core.model.snapshot import Community, Topic
from trendtop.core.service.delivery import AlertSender
from trendtop.core.wording.attributes import describe

if TYPE_CHECKING:
    from trendtop.core.engine import Engine

WATCHED_TOPICS = 100
"""How far down the ranking a `community` rule looks."""
MAX_COOLING = 100_000
"""Pairs of a rule and a topic whose last alert is remembered."""


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[alerts]]` table of the config file."""

    when: Literal["top", "tracked", "community", "stall"]
    top: Positive = 5
    topic: str = ""
    """Only this topic."""
    values: dict[str, str | list[str]] = {}
    """The community to watch for; one that lies within it counts."""
    after: str = "60s"
    """How long a silence is a stall."""
    cooldown: str = "10m"
    webhook: str = ""
    command: str | list[str] = ""


def parse_rules(tables: Any) -> list[Rule]:
    """Check the `[[alerts]]` tables of the config file. Raises `SettingsError` for a wrong one."""
    try:
        rules = msgspec.convert(tables, list[Rule])
    except msgspec.ValidationError as error:
        raise SettingsError(f"[[alerts]] in the config file: {error}") from None
    for rule in rules:
        parse_duration(rule.after), parse_duration(rule.cooldown)
        if rule.when == "community" and not rule.values:
            raise SettingsError(
                'an alert on a community needs values, such as values = { location = ["CA"] }'
            )
        if rule.webhook and not rule.webhook.startswith(("https://", "http://")):
            raise SettingsError("an alert's webhook must start with https:// or http://")
    return rules


class Alerts:
    """Checks rules against a running analysis, and delivers their alerts.

    A rule fires when it becomes true of a topic, and then not for that topic until it has cooled down.
    """

    def __init__(
        self, rules: Sequence[Rule], on_note: OnNote, wall: Callable[[], float] = time.monotonic
    ) -> None:
        self._rules, self._wall = rules, wall
        self._sender = AlertSender(on_note)
        self._holding: set[tuple[int, str]] = set()
        self._fired: Courses[None] = Courses(max_keys=MAX_COOLING)
        self._last_arrival = (-1, wall())

    def check(self, engine: "Engine", status: Status) -> list[str]:
        """Deliver the alerts that have just become due, and return them in words."""
        if not self._rules:
            return []
        now = self._wall()
        depth = max(WATCHED_TOPICS if rule.when == "community" else rule.top for rule in self._rules)
        snapshot = engine.snapshot(authorities=False, top=depth)
        if snapshot.input.posts != self._last_arrival[0] or status.state != "playing":
            self._last_arrival = (snapshot.input.posts, now)
        holding, fired = set(), []
        for number, rule in enumerate(self._rules):
            for topic, message in _matches(rule, snapshot.topics, silence=now - self._last_arrival[1]):
                subject = (number, topic.key if topic else "")
                holding.add(subject)
                cooling = self._fired.of(
                    subject, nextafter(now - parse_duration(rule.cooldown).total_seconds(), inf)
                )
                if subject in self._holding or cooling:
                    continue
                self._fired.add(subject, now, None)
                fired.append(message)
                alert = {"alert": rule.when, "text": message, "time": snapshot.window.end, "topic": topic}
                about = {"source": status.source, "synthetic": status.mode == "demo"}
                self._sender.send(alert | about, rule.webhook, rule.command)
        self._holding = holding
        return fired

    def close(self) -> None:
        """Give the alerts that are waiting a moment to go out."""
        self._sender.close()


def _matches(rule: Rule, topics: list[Topic], silence: float) -> Iterator[tuple[Topic | None, str]]:
    if rule.when == "stall":
        if silence >= parse_duration(rule.after).total_seconds():
            yield None, f"The stream has stalled: no post for {rule.after}"
        return
    for topic in topics:
        names = [fold(name).lstrip("#$") for name in (topic.topic, *topic.aliases)]
        if not topic.authors or (rule.topic and fold(rule.topic).lstrip("#$") not in names):
            continue
        if rule.when == "top":
            if topic.rank <= rule.top:
                yield topic, f"{topic.topic} entered the top {rule.top}"
        elif rule.when == "community" or topic.tracked:
            found = [community for community in topic.communities if _lies_within(community, rule.values)]
            if found:
                yield topic, f"{topic.topic} has a community: {describe(found[0].values, found[0].support)}"


def _lies_within(community: Community, wanted: dict[str, str | list[str]]) -> bool:
    """One name matches at any level of a path; a list matches from the top."""

    def fits(path: Sequence[str], value: str | list[str]) -> bool:
        names = list(map(fold, path))
        return (
            fold(value) in names if isinstance(value, str) else names[: len(value)] == list(map(fold, value))
        )

    return all(
        any(fits(path, value) for path in community.values.get(name, ())) for name, value in wanted.items()
    )
