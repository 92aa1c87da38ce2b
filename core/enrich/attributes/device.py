"""Classifies the app that sent a post as a mobile client, a desktop client or an automated app."""

import re
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.common.text import fold
from trendtop.core.formats.fields import client_name
from trendtop.core.model.events import Post, ValuePath

APP = "app"
"""This class holds everything that is not an ordinary client: bots, feeds, games, private apps."""

# Clients that people read and write with, by the first words of their names. An unlisted name is
# taken for an app, because apps are countless and ordinary clients are few.
_MOBILE_CLIENTS = """
    aeris, albatross, amaroq, biyon, blaq, carbon, dabr, echofon, falcon pro, feather, fedilab, feditext,
    fenix, finch app, flamingo, gravity, hamoooooon, hel2um, htc peep, husky, ice cubes, icecubesapp, ivory,
    jigtwi, lg phone, m.tweete.net, mammoth, megalodon, metatext, mona, moshidon, motoblur, neatly, nimbuzz,
    on theworld, openbeak, osfoora, ovi by nokia, owly, pachli, panoramic, pawoo, plume, pocketwit, robird,
    rowi, samsung mobile, seesmic, shootingstar, snaptu, sobacha, social by nokia, socialscope, soicha,
    subway tooter, subwaytooter, tabtter, talon, teewee, theworld, toot!, tootdon, tootle, trunks, tuitwit,
    tusker, tusky, tweecha, tweedle, tweet atok, tweet lanes, tweetbot, tweetcaster, tweetian, tweetie,
    tweetings, tweetlist, tweetlogix, twicca, twidere, twidroid, twidroyd, twidroydpro, twikini, twil2,
    twinkle, twitbeam, twitbird, twitcle, twitpane, twitpaneplus, twitrax, twitrocker, twittelator,
    twitterberry, twitterfon, twitterrific, twittnuker, twtkr, ubersocial, ubertwitter, woolly,
    write longer, yubitter, yuito, übertwitter, ツイタマ, ツイッターするやつ, モバツイ
"""
_DESKTOP_CLIENTS = """
    brizzly, cawbird, choqok, chromed bird, corebird, destroytwitter, digsby, elk, gwibber, hootsuite,
    hotot, hyperspace, janetter, krile, mastodeck, mastonaut, metrotwit, mikutter, mixero, nambu, opentween,
    phanpy, pinafore, power twitter, saezuri, semaphore, sengi, silver bird, thedesk, tokodon, tuba,
    turpial, tween, tweetdeck, tweeten, tweetium, twhirl, twipple, twitterfall, twitterfox, whalebird,
    yoono, yorufukurou, ついっぷる
"""
_MOBILE, _DESKTOP = (
    "|".join(re.escape(name.strip()) for name in names.split(","))
    for names in (_MOBILE_CLIENTS, _DESKTOP_CLIENTS)
)
_THIRD_PARTY = re.compile(
    r"(?!.*(?:\bbot\b|news|feed|auto|alert))"
    rf"(?:(?P<mobile>{_MOBILE})|{_DESKTOP}|\S+(?= for (?:android|iphone|ipad|ios|blackberry|mac|windows)$))"
    r"(?![a-z])"
)
_OFFICIAL = re.compile(r"(?:(?:twitter|x|mastodon|bluesky) for )?(.*?)[ ®]*(?: 10)?")
_PLATFORMS: dict[str, ValuePath] = {
    name: (kind, client)
    for kind, client, names in [
        ("mobile", "iPhone", "iphone"),
        ("mobile", "iPad", "ipad"),
        ("mobile", "iOS", "ios|photos on ios|camera on ios|safari on ios"),
        ("mobile", "Android", "android|android tablets"),
        ("mobile", "BlackBerry", "blackberry"),
        ("mobile", "Windows Phone", "windows phone"),
        ("mobile", "Nokia", "nokia|nokia s40|nokia x"),
        ("mobile", "SMS", "txt|sms|mms|twitter sms|cloudhopper"),
        ("mobile", "mobile web", "mobile web|mobile web (m2)|mobile web (m5)|keitai web|keitai mail"),
        ("mobile", "mobile web", "twitter lite|mobile twitter|mobile browser"),
        ("desktop", "web", "web|twitter web client|twitter web app|x web app|mastodon web|twitter|x"),
        # The buttons on web pages open the ordinary composer, for any site at all.
        ("desktop", "web", "websites|tweet button"),
        ("desktop", "TweetDeck", "tweetdeck|tweetdeck web app|x pro"),
        ("desktop", "Mac", "mac|os x"),
        ("desktop", "Windows", "windows|windows 8"),
    ]
    for name in names.split("|")
}
_ON_DESKTOP = re.compile(r"\b(?:mac|macos|windows(?! phone)|desktop|chrome|firefox|web)\b")
_ON_MOBILE = re.compile(r"\b(?:android|iphone|ipad|i[oο]s|blackberry|mobile)\b")
MAX_NAME_CHARS = 200


@lru_cache(8192)
def device_of(client: str) -> ValuePath:
    """Return the class and the client for an app's name, which may still be in its HTML link."""
    name = " ".join(client_name(client).split())[:MAX_NAME_CHARS]
    if not name:
        return ()
    folded = fold(name)
    if (official := _OFFICIAL.fullmatch(folded)) and official[1] in _PLATFORMS:
        return _PLATFORMS[official[1]]
    known = _THIRD_PARTY.match(folded)
    if not known:
        return (APP, name)
    on_mobile = _ON_MOBILE.search(folded) or (known["mobile"] and not _ON_DESKTOP.search(folded))
    return ("mobile" if on_mobile else "desktop", name[: known.end()])


def devices(posts: Sequence[Post]) -> list[ValuePath]:
    """Return the device of each post; empty where the source names no app."""
    return [device_of(post.client) for post in posts]
