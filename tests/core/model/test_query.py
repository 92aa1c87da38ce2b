import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trendtop.core.common.errors import SettingsError
from trendtop.core.live.x_rules import rule_for_track
from trendtop.core.model.query import AllOf, AnyOf, Not, QueryError, Value, Words, parse_query
from trendtop.core.model.tracks import parse_track, track_for, tracks_of

A, B, C = Words("a"), Words("b"), Words("c")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("", AllOf()),
        ("A  b", AllOf((A, B))),
        ("a AND b", AllOf((A, B))),
        ("a b OR c", AllOf((A, AnyOf((B, C))))),
        ("(a b) OR -c", AnyOf((AllOf((A, B)), Not(C)))),
        ("a or b", AllOf((A, Words("or"), B))),
        ("“Oil   OR spill”", Words("oil or spill")),
        ('"oil sp"*', Words("oil sp", prefix=True)),
        ("covid-19", Words("covid-19")),
        ("10:30", Words("10:30")),
        ("https://news.test/a", Words("https://news.test/a")),
        ("@did:plc:abc", Words("@did:plc:abc")),
        ('"gender:female"', Words("gender:female")),
        ("LANG:PT", Value("language", "pt")),
        ('-location:"New York"', Not(Value("location", "new york"))),
    ],
)
def test_a_query_is_read(text, query):
    assert parse_query(text) == query


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ('oil >>>"spill', "never closed"),
        ('oil >>>spill"', "never opened"),
        ("a >>>(b c", "never closed"),
        ("a>>>) b", "never opened"),
        ("a >>>()", "empty"),
        ('>>>" "', "empty"),
        (">>>OR a", "before"),
        ("a >>>OR", "after"),
        ("a >>>OR OR b", "after"),
        ("a >>>- b", "after"),
        (">>>*ing", "only end a word"),
        ("a >>>sentiment: negative", "needs a value"),
        (">>>language:p*", "whole"),
        ("a ->>>Gender:female", "private"),
        ("a OR >>>ａｇｅ:30+", "private"),
        (">>>politics:Democrat", "private"),
        ('>>>interest:"Ink art"', "private"),
        (">>>hockey:Bruins", "private"),
    ],
)
def test_a_malformed_query_is_marked_where_it_goes_wrong(marked, problem):
    with pytest.raises(QueryError, match=problem) as caught:
        parse_query(marked.replace(">>>", ""))
    assert str(caught.value).endswith(f"at character {marked.index('>>>') + 1} of the query: {marked}")


@pytest.mark.parametrize("text", ["(" * 500 + "a", "-" * 900 + "a", "a " * 600])
def test_a_query_past_the_limits_is_refused(text):
    with pytest.raises(QueryError, match=r"deep|1,000 characters"):
        parse_query(text)


@pytest.mark.parametrize(
    "phrase",
    ["Oil spill", "#Expo", "@ana", "re:Invent", "Foo (band)", "a - b", "f*ck", '5" nails', "a.test/w?v=1"],
)
def test_a_tracked_phrase_stays_one_phrase(phrase):
    assert parse_track(phrase) == (phrase, Words(phrase.lower()))


def test_bare_words_stay_a_phrase_within_a_tracked_query():
    assert parse_track("Spills = a b OR c -b a") == ("Spills", AllOf((AnyOf((Words("a b"), C)), Not(B), A)))
    assert parse_track("a AND b") == ("a AND b", AllOf((A, B)))
    assert [*tracks_of(["x=a", " ", "X=b"]).values()] == [("x", AnyOf((A, B)))]
    for text in ("x=", "x=gender:female", "age:30+"):
        with pytest.raises(QueryError):
            parse_track(text)


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'ab-*"()=#@: ', " ", " ", " OR ", "plan:", "AND"]), min_size=1, max_size=9))
def test_any_text_is_refused_or_can_be_tracked_as_it_was_searched(pieces):
    try:
        query = parse_query(text := "".join(pieces))
    except QueryError as error:
        assert ">>>" in str(error)
    else:
        assert not text.strip() or parse_track(track_for(text)).query == query


@pytest.mark.parametrize(
    ("track", "rule"),
    [
        ("Oil spill", '"Oil spill"'),
        ("s=oil spill OR #slick -olive language:pt", '(("oil spill" OR #slick) -olive lang:pt)'),
        ("@ana delay* sentiment:negative", "((@ana OR from:ana))"),
    ],
)
def test_x_is_asked_for_at_least_what_matches(track, rule):
    assert rule_for_track(track) == rule


def test_x_cannot_be_asked_for_the_start_of_a_word_alone():
    with pytest.raises(SettingsError, match="whole word"):
        rule_for_track("delay* OR late")
    assert rule_for_track("delay*", required=False) == ""
