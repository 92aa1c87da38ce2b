import pytest
from msgspec.json import encode

from trendtop.core import Engine
from trendtop.core.formats.networks import mastodon
from trendtop.core.formats.networks.bio_location import stated_location
from trendtop.core.formats.unresolved import LocalDelete
from trendtop.fixtures.loopback.mastodon import mastodon_status
from trendtop.fixtures.loopback.traffic import Item

STATUS = mastodon_status(Item("post", 7, 1.7e9, 50, "doors open #expo"))


def post_of(**changes):
    return mastodon.decode(encode(STATUS | changes))[-1]


def test_html_becomes_text():
    markup = '<p>1 &lt; 2<br/>see <a href="x"><span class="invisible">https://</span>a.example</a></p><p>&amp;lt;b&gt;</p>'
    assert mastodon.plain_text(markup) == "1 < 2\nsee https://a.example\n&lt;b>"


def test_names_are_global():
    post = post_of()
    assert (post.id, post.author.id) == (STATUS["uri"], "https://social.example/@synthetic50")
    assert (post.author.handle, post.author.location) == ("synthetic50@social.example", "Lima, Peru")


def test_a_tag_is_added_only_where_the_text_lacks_it():
    assert post_of(content="#Expo", tags=[{"name": "expo"}, {"name": "art"}]).tags == ["#art"]


def test_replies_boosts_and_quotes():
    mention = {"id": "9", "acct": "bo@far.example", "url": "https://far.example/@bo"}
    assert post_of(in_reply_to_account_id="9", mentions=[mention]).reply_to.author.id == mention["url"]
    assert post_of(reblog=STATUS, content="").repost_of == post_of()
    assert post_of(quote={"state": "accepted", "quoted_status": STATUS}).quote_of == post_of()


@pytest.mark.parametrize("change", [{"sensitive": True}, {"visibility": "direct"}])
def test_sensitive_and_private_posts_are_hidden(change):
    assert post_of(**change).hidden
    assert not post_of().hidden


@pytest.mark.parametrize(
    ("flags", "hidden"),
    [
        ({}, False),
        ({"discoverable": None}, False),
        ({"noindex": False, "indexable": True, "discoverable": True}, False),
        ({"noindex": True, "indexable": True, "discoverable": True}, True),
        ({"indexable": False, "discoverable": True}, True),
        ({"discoverable": False}, True),
    ],
)
def test_an_account_that_opted_out_is_hidden_on_any_server(flags, hidden):
    assert post_of(account={"acct": "bo@far.example", **flags}).author.hidden == hidden


def test_a_link_is_one_topic_with_or_without_a_card():
    card = {"url": "https://news.example/moved", "title": "Kite Fair Opens Early"}
    spellings = [
        ("https://news.example/Kite-Fair?id=1&amp;p=2", None),
        ("http://www.News.example/Kite-Fair/?id=1&amp;utm_source=x&amp;p=2#top", None),
        ("https://news.example/Kite-Fair?id=1&amp;p=2", card),
        ("https://news.example/Kite-Fair?id=2", card),
    ]
    engine = Engine()
    for number, (href, card) in enumerate(spellings * 10):
        content = f'<p>look <a rel="nofollow" href="{href}">here</a></p>'
        changes = {"uri": f"u{number}", "account": {"acct": f"a{number}"}, "tags": []}
        engine.feed([post_of(content=content, card=card, **changes)])
    found = {topic.topic.split()[0]: topic.authors for topic in engine.snapshot().topics}
    assert found == {"news.example/Kite-Fair?id=1&p=2": 30, "news.example/Kite-Fair?id=2": 10}


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="https://far.example/@bo" class="u-url mention">@<span>bo</span></a>',
        '<a href="https://far.example/users/bo"><span>@bo</span></a>',
        '<a href="https://far.example/tags/art" rel="tag">art</a>',
        '<a href="https://far.example/tags/art">#art</a>',
        '<p class="quote-inline">RE: <a href="https://far.example/@bo/1">far.example/@bo/1</a></p>',
        '<a href="mailto:bo@far.example">write</a>',
    ],
)
def test_mentions_tags_and_quotes_are_no_links(markup):
    assert post_of(content=markup).card is None
    assert post_of(content=markup + '<a href="https://a.example/b">b</a>').card.title == "a.example/b"


def test_a_payload_may_be_wrapped_or_not():
    for payload in STATUS, encode(STATUS).decode():
        assert mastodon.decode(encode({"event": "update", "payload": payload}))[-1] == post_of()
    for payload in 7, "7":
        assert mastodon.decode(encode({"event": "delete", "payload": payload})) == (LocalDelete("7"),)


@pytest.mark.parametrize(
    ("bio", "location"),
    [
        ("she/her | 📍 Portland, OR | cats", "Portland, OR"),
        ("Nurse living in New York. Opinions mine", "New York"),
        ("Toronto-based writer", "Toronto"),
        ("Dad • Austin, TX • runner", "Austin, TX"),
        ("Moro em Rio de Janeiro e gosto de samba", "Rio de Janeiro"),
        ("Location: St. Louis. Likes tea", "St. Louis"),
        ("大阪在住です", "大阪"),
        ("living in hope", ""),
        ("Writer, Mother", ""),
        ("I love Paris", ""),
    ],
)
def test_a_location_is_taken_only_where_it_is_stated(bio, location):
    assert stated_location(bio) == location


def test_a_tag_that_the_server_lists_without_its_accents_is_not_a_second_tag():
    tags = [{"name": "flache"}, {"name": "unseen"}]
    (post,) = mastodon.decode(encode(STATUS | {"content": "<p>#Fläche</p>", "tags": tags}))[1:]
    assert post.tags == ["#unseen"]
