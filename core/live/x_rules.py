"""Turns a tracked query into a rule for X's filtered stream, which delivers at least the posts that match."""

from trendtop.core.common.errors import SettingsError
from trendtop.core.live.services import rule_for
from trendtop.core.model.query import AllOf, AnyOf, Not, Query, Value, Words
from trendtop.core.model.topics import topic_name
from trendtop.core.model.tracks import parse_track


def rule_for_track(text: str, *, required: bool = True) -> str:
    """Return the rule for a value of `Settings.track`.

    X cannot search for the start of a word or for a sentiment, so such a term is applied to what it delivers.
    If that leaves X nothing to look for, this raises `SettingsError` or, unless `required`, returns "".
    """
    query = parse_track(text).query
    if isinstance(query, Words) and query.text == topic_name(text).lower():
        return rule_for(text)
    if not (rule := _rule(query)) and required:
        raise SettingsError(f"X needs a whole word to look for in {text!r}; add one, or give a --rule too")
    return rule


def _rule(query: Query) -> str:
    """Return a rule that can stand by itself, or "" if the query has none."""
    if isinstance(query, AnyOf):
        rules = [*map(_rule, query.parts)]
        return f"({' OR '.join(rules)})" if all(rules) else ""
    if isinstance(query, AllOf):
        rules = [*filter(None, map(_rule, query.parts))]
        return f"({' '.join([*rules, *filter(None, map(_narrowing, query.parts))])})" if rules else ""
    if not isinstance(query, Words) or query.prefix:
        return ""
    rule = rule_for(query.text)
    return f"({rule} OR from:{rule[1:]})" if rule.startswith("@") else rule


def _narrowing(query: Query) -> str:
    """Return an operator that X takes only beside a word. It spares posts that would be paid for."""
    if isinstance(query, Not) and isinstance(query.part, Words) and not query.part.prefix:
        return f"-{rule_for(query.part.text)}"
    is_code = isinstance(query, Value) and query.attribute == "language" and len(query.value) == 2
    return f"lang:{query.value}" if isinstance(query, Value) and is_code and query.value.isalpha() else ""
