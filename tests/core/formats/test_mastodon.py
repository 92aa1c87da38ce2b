import pytest
from msgspec.json import encode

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
