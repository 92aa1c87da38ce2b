import pytest

from trendtop.core.common.hashing import handle_key
from trendtop.core.enrich.pipeline import Pipeline
from trendtop.core.model.batch import Flag, unpack_strings
from trendtop.core.model.events import Account, Card, Post
from trendtop.core.model.settings import Settings
from trendtop.core.model.topics import topic_key


def enriched(text, settings=None, **fields):
    return Pipeline(settings or Settings(), remember=False).from_events(
        [Post("1", 1e9, Account("ana"), text, **fields)]
    )


def topics(text, settings=None, **fields):
    return list(unpack_strings(enriched(text, settings, **fields).strings[0]).topics)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#one, (#two) and #ONE", ["#ONE", "#two"]),
        ("#質問箱 ＃全角 #हिन्दी #น้ำท่วม", ["#質問箱", "#全角", "#हिन्दी", "#น้ำท่วม"]),
        ("we're #1, a#b &#39; https://example.org/#part", []),
        ("#2027plan #cut…", ["#2027plan"]),
        ("#gluedhttps://example.org", ["#glued"]),
        ("$ZZZ and $BRK.B. not A$AP, $5 or $toolongname", ["$ZZZ", "$BRK.B"]),
    ],
)
def test_tags(text, expected):
    assert topics(text) == expected


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("police are at Parliament Hill in Ottawa", "en", ["Parliament Hill", "Ottawa"]),
        ("The White House said nothing on Friday, LOL. Love it", "en", ["White House"]),
        ("flying to Los Angeles with Coca-Cola's staff", "en", ["Los Angeles", "Coca-Cola"]),
        ("a loan from Bank of America", "en", ["Bank of America"]),
        ("Full Story: https://example.org", "en", []),
        ("WHY IS OTTAWA SO COLD TODAY", "en", []),
        ("Shares Fall as Zorblax Warns on Chips in Ottawa", "en", []),
        ("Happy Birthday to an American hero, Hahaha", "en", []),
        ("die Fluggesellschaft nennt die Freie Universität", "de", ["Freie Universität"]),
        ("Zorblax es grande, como Quuxia", "es", ["Quuxia"]),
        ("@ana Zorblax é grande", "pt", []),
    ],
)
def test_entities(text, language, expected):
    assert topics(text, language=language) == expected


@pytest.mark.parametrize(
    ("counts", "does_not"),
    [
        ("Zorb Quux Blat Frob", "Zorb Quux Blat Frob Grue"),
        ("Zqx", "Zq"),
        ("ZQXJKV", "ZQXJKVW"),
    ],
    ids=["four words", "three letters", "six capitals"],
)
def test_the_size_of_an_entity(counts, does_not):
    assert topics(f"they were talking about {counts} today", language="en") == [counts]
    assert topics(f"they were talking about {does_not} today", language="en") == []


def test_over_three_capitalised_words_for_each_long_plain_one_are_a_headline():
    names = ["Zorb", "Quux", "Blat", "Frob", "Grue", "Plugh", "Xyzzy"]
    assert topics(", ".join(names[:6]) + " were there", language="en") == names[:6]
    assert topics(", ".join(names) + " were there", language="en") == []


def test_1000_characters_are_kept_for_display_and_all_are_read():
    strings = unpack_strings(enriched("a" * 1000 + " #late").strings[0])
    assert (strings.text, strings.topics) == ("a" * 1000, ["#late"])


@pytest.mark.parametrize(
    ("hidden", "reposted", "flags"),
    [
        ("post", False, Flag.HIDDEN),
        ("author", False, Flag.HIDDEN | Flag.HIDDEN_AUTHOR),
        ("author", True, Flag.REPOST | Flag.HIDDEN_AUTHOR),
        ("original", True, Flag.REPOST | Flag.HIDDEN),
        ("writer", True, Flag.REPOST | Flag.HIDDEN),
    ],
)
def test_a_text_is_hidden_for_its_own_label_or_its_writer(hidden, reposted, flags):
    original = Post("0", 1e9, Account("bo", hidden=hidden == "writer"), "hi", hidden=hidden == "original")
    post = Post("1", 1e9, Account("ana", hidden=hidden == "author"), "hi", hidden=hidden == "post")
    post.repost_of = original if reposted else None
    assert Pipeline(Settings(), remember=False).from_events([post]).posts["flags"].tolist() == [flags]


def test_spellings_fold_to_one_key():
    assert len({topic_key(name) for name in ["#Café", "#CAFE\u0301", "#ｃａｆé"]}) == 1
    assert topic_key("#İstanbul") == topic_key("#istanbul")


def test_tracked_phrases_match_whole_words():
    tracking = Settings(track=("oil spill", "地震"))
    assert topics("an OIL  spill, 大地震です", tracking) == ["oil spill", "地震"]
    assert topics("soil spillage", tracking) == []


def test_given_topics_replace_extraction():
    assert topics("#ignored", topics=["kept", "\x1b[31m"]) == ["kept", "[31m"]


def test_links_are_named_by_their_cards():
    assert topics("", card=Card("https://example.org/a", "Floods reach Ottawa")) == [
        "Ottawa",
        "Floods reach Ottawa",
    ]
    assert topics("", card=Card("https://example.org/a", "Home")) == ["Home (example.org/a)"]


def test_reposts_and_quotes_take_their_originals_topics():
    original = Post("0", 1e9, Account("bo"), "the whole text #end")
    assert topics("RT @bo: the whole…", repost_of=original) == ["#end"]
    assert topics("so #true", quote_of=original) == ["#true", "#end"]


def test_typed_reposts_and_replies_stand_in_for_missing_fields():
    repost = enriched("RT @Bo: hello @cy")
    assert (repost.posts["flags"][0], repost.posts["origin_author"][0]) == (Flag.REPOST, handle_key("bo"))
    assert len(repost.mentions) == 0
    reply = enriched("@bo ask @cy, not me@example.org")
    assert reply.posts["flags"][0] == Flag.REPLY
    assert reply.mentions["account"].tolist() == [handle_key("cy")]
