"""Puts attribute values, and the communities that they define, into words."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeAlias

from trendtop.core.common.text import clean
from trendtop.core.model.attributes import BUILT_IN, INTEREST, LANGUAGE, SPORTS
from trendtop.core.model.events import ValuePath
from trendtop.core.model.snapshot import Facet
from trendtop.core.model.tables import rows_of

Values: TypeAlias = Mapping[str, Sequence[ValuePath]]
"""The paths of each attribute, as in `Community.values`. Several paths mean any one of them."""


_PEOPLE = {"female": "women", "male": "men", "nonbinary": "non-binary people"}
_SUPPORTERS = {
    "Democrat": "Democrats",
    "Republican": "Republicans",
    "Libertarian": "Libertarians",
    "Green": "Greens",
}
_DEVICE_CLASSES = {"mobile": "mobile", "desktop": "desktop", "app": "other apps"}
_CLIENTS_IN_A_SENTENCE = {"web": "the web", "mobile web": "the mobile web"}
_TAKES_THE = ("United ", "Netherlands", "Philippines", "Bahamas", "Maldives", "Gambia", "District of ")
_ENDS_TAKING_THE = (" Republic", " Islands", " Territories", " Territory")
_TWO_WORD_NICKNAMES = ("Sox", "Jays", "Blazers", "Jackets", "Wings", "Leafs", "Knights")


def value_name(attribute: str, path: ValuePath) -> str:
    """Name one value of an attribute: ("CA",) is "Canada", and the empty path is "unknown"."""
    if not path:
        return "unknown"
    name = path[-1]
    if len(path) == 1:
        if attribute in ("location", "language"):
            name = _code_names().get((attribute, name), name)
        elif attribute == "device":
            name = _DEVICE_CLASSES.get(name, name)
        elif attribute == "gender":
            name = _PEOPLE.get(name, name)
    elif attribute == INTEREST and not name.startswith(_themes()):
        name = ": ".join(path)  # A subgroup's topics mean little without its group.
    return clean(name)


def describe_briefly(values: Values) -> str:
    """Name a community in few enough words for a table's cell: "Canada, iPad"."""
    parts = []
    for attribute, paths in in_order(values):
        names = _names(attribute, paths)
        if attribute in SPORTS:
            parts.append(f"{_either([_nickname(name) for name in names])} fans")
        elif attribute == "politics":
            parts.append(_either([_SUPPORTERS.get(name, name) for name in names]))
        elif attribute == "age":
            parts.append(f"age {_either(names)}")
        elif attribute in BUILT_IN:
            parts.append(_either(names))
        else:
            # A value such as "pro" or "20 to 50" means little without its attribute's name.
            parts.append(f"{_label(attribute)} {_either(names)}")
    return ", ".join(parts)


def facet_name(facet: Facet) -> str:
    """Name a facet's value as `describe_briefly` does: "Ottawa", "Bruins fans"."""
    return describe_briefly({facet.attribute: facet.paths})


def describe(values: Values, support: float = 1.0) -> str:
    """Describe a community in a phrase: "mostly women in Boston, negative".

    `support` is its share of the topic. Under a half, the phrase says "many" in place of "mostly".
    """
    most = support >= 0.5
    names = {attribute: _names(attribute, paths) for attribute, paths in in_order(values)}
    tone = _either(names.pop("sentiment", []))
    if not names:
        return f"{'mostly' if most else 'often'} {tone}" if tone else ""
    who = _who(names)
    phrases = []
    if groups := names.pop(INTEREST, None):
        phrases.append(f"in the {_either(groups)} group")
    if places := names.pop("location", None):
        phrases.append("in " + _either([_with_article(place) for place in places]))
    if languages := names.pop("language", None):
        phrases.append("writing in " + _either(languages))
    if clients := names.pop("device", None):
        by_app = all(path[:1] == ("app",) for path in values["device"])
        phrases.append(
            ("posting through " if by_app else "on ")
            + _either([_CLIENTS_IN_A_SENTENCE.get(name, name) for name in clients])
        )
    if names:
        phrases.append(" and ".join(f"whose {_label(name)} is {_either(names[name])}" for name in names))
    return " ".join(["mostly" if most else "many", who, *phrases]) + (f", {tone}" if tone else "")


def _who(names: dict[str, list[str]]) -> str:
    """Build the phrase's subject, and remove from `names` the attributes that it uses."""
    genders, parties = names.pop("gender", []), names.pop("politics", [])
    teams = " and ".join(_either(names.pop(sport)) for sport in SPORTS if sport in names)
    if teams:
        adjectives = {noun: adjective for adjective, noun in _PEOPLE.items()}
        words = [_either([adjectives.get(name, name) for name in genders]), _either(parties), teams, "fans"]
    elif genders:
        words = [_either(parties), _either(genders), "" if set(genders) <= {*_PEOPLE.values()} else "people"]
    elif set(parties) - _SUPPORTERS.keys():
        words = [_either(parties), "supporters"]
    else:
        words = [_either([_SUPPORTERS[party] for party in parties]) or "people"]
    if ages := names.pop("age", None):
        words += ["aged", _either(ages)]
    return " ".join(filter(None, words))


def in_order(values: Values) -> list[tuple[str, Sequence[ValuePath]]]:
    """Order the attributes: the built-in ones, then the user's own, then sentiment.

    A language is left out if the interest group's name already has it.
    """
    order = [*BUILT_IN[:-1], *sorted(values.keys() - {*BUILT_IN}), "sentiment"]
    groups = " ".join(name for path in values.get(INTEREST, ()) for name in path)
    if all(value_name(LANGUAGE, path) in groups for path in values.get(LANGUAGE, ())):
        order.remove(LANGUAGE)
    return [(attribute, values[attribute]) for attribute in order if values.get(attribute)]


def _names(attribute: str, paths: Sequence[ValuePath]) -> list[str]:
    names = [value_name(attribute, path) for path in paths]
    if attribute == INTEREST:
        # Several groups of one theme, "US politics" and "US politics 2", are just that theme.
        themes = [re.sub(r" (\(.*\)|\d+)$", "", name) for name in names]
        return [
            *dict.fromkeys(
                theme if themes.count(theme) > 1 else name for name, theme in zip(names, themes, strict=True)
            )
        ]
    return [
        f"{name} ({value_name(attribute, path[:-1])})" if names.count(name) > 1 and len(path) > 1 else name
        for name, path in zip(names, paths, strict=True)
    ]


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _label(attribute: str) -> str:
    return clean(attribute).replace("_", " ")


def _with_article(place: str) -> str:
    return f"the {place}" if place.startswith(_TAKES_THE) or place.endswith(_ENDS_TAKING_THE) else place


def _nickname(team: str) -> str:
    """The Boston Red Sox are the Red Sox; a team that is not built in keeps its name."""
    if team not in _teams():
        return team
    return " ".join(team.split()[-2 if team.endswith(_TWO_WORD_NICKNAMES) else -1 :])


@cache
def _teams() -> frozenset[str]:
    return frozenset(team for _, team, _ in rows_of("teams.tsv"))


@cache
def _themes() -> tuple[str, ...]:
    return tuple(theme for theme, _ in rows_of("themes.tsv"))


@cache
def _code_names() -> dict[tuple[str, str], str]:
    return {(attribute, code): name for attribute, code, name in rows_of("code_names.tsv")}
