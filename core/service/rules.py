"""The alert rules of the config file, and what each finds in a snapshot (docs/alerts.md)."""

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from trendtop.core.common.errors import SettingsError
from trendtop.core.common.text import fold
from trendtop.core.model.settings import Positive, Settings, parse_duration
from trendtop.core.model.snapshot import Community, Ring, Snapshot, Storyline, Topic
from trendtop.core.model.tracks import parse_track, tracks_of
from trendtop.core.wording.attributes import describe
from trendtop.core.wording.numerals import people, times
from trendtop.core.wording.rings import ring_in_brief

ON_STORYLINES = ("breaking", "volume")
WATCHED_ROWS = 100
"""How far down the list a rule looks, unless it is about the top."""


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """One `[[alerts]]` table of the config file."""

    when: Literal["breaking", "volume", "top", "tracked", "community", "ring", "stall"]
    top: Positive = 5
    topic: str = ""
    """Only this topic, or the storyline that holds it."""
    match: str = ""
    """Only the storyline of the posts that match this query, which is tracked for the purpose."""
    rise: Annotated[float, Meta(gt=1)] = 3.0
    """How many times its usual share of the stream a storyline needs, for `volume`."""
    accounts: Positive = 5
    """How many a ring needs."""
    values: dict[str, str | list[str]] = {}
    """The community to watch for; one that lies within it counts."""
    after: str = "60s"
    """How long a silence is a stall."""
    cooldown: str = "10m"
    webhook: str = ""
    command: str | list[str] = ""


class Finding(NamedTuple):
    """Something of which a rule holds: a storyline, a topic, a ring or, with none, the stream."""

    text: str
    topic: Topic | None = None
    storyline: Storyline | None = None
    ring: Ring | None = None


def parse_rules(tables: Any) -> list[Rule]:
    """Check the `[[alerts]]` tables of the config file. Raises `SettingsError` for a wrong one."""
    try:
        rules = msgspec.convert(tables, list[Rule])
    except msgspec.ValidationError as error:
        raise SettingsError(f"[[alerts]] in the config file: {error}") from None
    for rule in rules:
        parse_duration(rule.after), parse_duration(rule.cooldown), tracks_of([rule.match])
        if rule.when == "community" and not rule.values:
            raise SettingsError(
                'an alert on a community needs values, such as values = { location = ["CA"] }'
            )
        if rule.match and rule.when not in ON_STORYLINES:
            raise SettingsError(
                f'match is for "breaking" and "volume" alerts; give a "{rule.when}" one a topic'
            )
        if rule.webhook and not rule.webhook.startswith(("https://", "http://")):
            raise SettingsError("an alert's webhook must start with https:// or http://")
    return rules


def with_matches_tracked(settings: Settings, rules: Sequence[Rule]) -> Settings:
    """Return settings that also track the phrases which the rules match."""
    phrases = [*settings.track, *(rule.match for rule in rules if rule.match.strip())]
    return settings.changed(track=tuple(dict.fromkeys(phrases)))


def may_hold(rules: Sequence[Rule], any_risen: Callable[[float], bool]) -> bool:
    """Tell whether a snapshot is worth making for these rules. `any_risen` is the engine's."""
    kinds = {rule.when for rule in rules} - {"stall"}
    min_rise = min((rule.rise for rule in rules if rule.when == "volume"), default=inf)
    return bool(kinds) and (not kinds.issubset(ON_STORYLINES) or any_risen(min_rise))


def findings_of(rule: Rule, snapshot: Snapshot) -> Iterator[Finding]:
    """Yield the storylines or topics of a snapshot of which a rule holds. A stall is in no snapshot."""
    if rule.when in ON_STORYLINES:
        yield from _storylines(rule, snapshot)
    elif rule.when == "ring":
        for ring in snapshot.rings:
            if ring.accounts >= rule.accounts and _is_among(rule.topic, ring.topics):
                yield Finding(ring_in_brief(ring), ring=ring)
    elif rule.when != "stall":
        for topic in snapshot.topics:
            if (
                topic.authors
                and _is_among(rule.topic, [topic.topic, *topic.aliases])
                and (text := _text(rule, topic))
            ):
                holding = (each for each in snapshot.storylines if topic.topic in each.topics)
                yield Finding(text, topic, next(holding, None))


def _storylines(rule: Rule, snapshot: Snapshot) -> Iterator[Finding]:
    name = parse_track(rule.match).name if rule.match.strip() else ""
    for storyline in snapshot.storylines:
        risen = storyline.rise >= rule.rise and storyline.authors >= snapshot.window.min_authors
        holds = storyline.breaking if rule.when == "breaking" else risen
        if holds and _is_among(rule.topic, storyline.topics) and _is_among(name, storyline.topics):
            label = "Breaking" if rule.when == "breaking" else "Rising"
            text = f"{label}: {storyline.title} ({people(storyline.authors)}, {times(storyline.rise)} usual)"
            topics = (topic for topic in snapshot.topics if topic.topic in storyline.topics)
            yield Finding(text, max(topics, key=lambda topic: topic.authors, default=None), storyline)


def _text(rule: Rule, topic: Topic) -> str:
    """Say in words that a rule holds of a topic; nothing if it does not."""
    if rule.when == "top":
        return f"{topic.topic} entered the top {rule.top}" * (topic.rank <= rule.top)
    found = [community for community in topic.communities if _lies_within(community, rule.values)]
    if found and (rule.when == "community" or topic.tracked):
        return f"{topic.topic} has a community: {describe(found[0].values, found[0].support)}"
    return ""


def _is_among(wanted: str, names: Sequence[str]) -> bool:
    """Tell whether a name is one of these, in any case and with or without # or $. No name matches all."""
    bare = [fold(" ".join(name.split())).lstrip("#$") for name in (wanted, *names)]
    return not wanted or bare[0] in bare[1:]


def _lies_within(community: Community, wanted: dict[str, str | list[str]]) -> bool:
    """Tell whether a community has the wanted values: one name at any level, or a list from the top."""

    def fits(path: Sequence[str], value: str | list[str]) -> bool:
        names = list(map(fold, path))
        return (
            fold(value) in names if isinstance(value, str) else names[: len(value)] == list(map(fold, value))
        )

    return all(
        any(fits(path, value) for path in community.values.get(name, ())) for name, value in wanted.items()
    )
