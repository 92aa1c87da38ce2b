import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.analysis.authorities.streams import tangle
from trendtop.core.analysis.authorities.features import compute_features
from trendtop.core.analysis.authorities.interactions import Interactions
from trendtop.core.analysis.authorities.metrics import compute_metrics, self_similarity
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.hashing import key_of
from trendtop.core.model.authority_weights import FEATURES
from trendtop.core.model.events import Follow, Post


def pairwise_similarity(texts):
    sets = [set(text.split()) for text in texts if text]
    pairs = [len(earlier & later) / len(later) for earlier, later in combinations(sets, 2)]
    return sum(pairs) / len(pairs) if pairs else 0


def brute_force(events):
    """The 17 metrics of each account, from their definitions."""
    posts = [event for event in events if isinstance(event, Post)]
    own = [post for post in posts if not post.repost_of]
    written = sorted(
        {(post.repost_of or post).id: post.repost_of or post for post in posts}.values(),
        key=lambda post: post.time,
    )
    reposts = [
        (post.author.id, post.repost_of.author.id, post.repost_of.id) for post in posts if post.repost_of
    ]
    reposts = [repost for repost in reposts if repost[0] != repost[1]]
    replies = [(post.author.id, post.reply_to.author.id, post.time) for post in own if post.reply_to]
    mentions = [
        (post.author.id, account.id)
        for post in own
        for account in [*(post.mentions or ()), *([post.quote_of.author] if post.quote_of else ())]
        if account.id != post.author.id and not (post.reply_to and account.id == post.reply_to.author.id)
    ]
    began = {}
    for post in sorted(posts + written, key=lambda post: -post.time):
        began[post.author.id] = post.time

    def among_accounts(pairs):
        return {(one, other) for one, other, *_ in pairs if one != other and one in began and other in began}

    follows = [(event.follower, event.followed) for event in events if isinstance(event, Follow)]
    edges = among_accounts(follows) or among_accounts(reposts + replies)

    def responds(post):
        """Nobody knows whom a reply answered if it is seen only inside a repost."""
        me, other = post.author.id, post.reply_to.author.id
        mine = [time for *pair, time in replies if pair == [me, other]]
        return post in own and any(pair == [other, me] and time < min(mine) for *pair, time in replies)

    for me in began:
        mine = [post for post in written if post.author.id == me]
        chats = [post for post in mine if post.reply_to and post.reply_to.author.id != me]
        originals = [post for post in mine if post not in chats]
        texts = [post.text.replace("https://example.org", "") for post in originals[-20:]]
        yield me, {
            "OT1": len(originals),
            "OT2": sum(post.text.count("https://") for post in originals),
            "OT3": pairwise_similarity(texts),
            "OT4": sum(post.text.count("#") for post in originals),
            "CT1": len(chats),
            "CT2": sum(not responds(post) for post in chats),
            "RT1": sum(actor == me for actor, _, _ in reposts),
            "RT2": len({original for _, writer, original in reposts if writer == me}),
            "RT3": len({actor for actor, writer, _ in reposts if writer == me}),
            "M1": sum(actor == me for actor, _ in mentions),
            "M2": len({named for actor, named in mentions if actor == me}),
            "M3": sum(named == me for _, named in mentions),
            "M4": len({actor for actor, named in mentions if named == me}),
            "G1": sum(followed == me for _, followed in edges),
            "G2": sum(follower == me for follower, _ in edges),
            "G3": sum(followed == me and began[follower] > began[me] for follower, followed in edges),
            "G4": sum(follower == me and began[followed] < began[me] for follower, followed in edges),
        }  # fmt: skip


@pytest.mark.parametrize("seed", range(30))
def test_the_metrics_are_their_definitions(seed):
    stream = tangle(seed, follows=seed % 2)
    topic = OriginalPosts(stream.topic())
    metrics = compute_metrics(topic, Interactions(topic), np.arange(len(topic.accounts)))
    expected = dict(brute_force(stream.events))
    assert sorted(map(key_of, expected)) == topic.accounts.tolist()
    for account, values in expected.items():
        index = topic.accounts.tolist().index(key_of(account))
        assert {name: column[index] for name, column in metrics.items()} == pytest.approx(values), account


def test_the_features_follow_the_papers_formulas():
    counts = {"OT1": 6, "OT2": 3, "OT3": 0.25, "OT4": 9, "CT1": 3, "CT2": 1, "RT1": 2, "RT2": 4, "RT3": 19}
    counts |= {"M1": 2, "M2": 1, "M3": 7, "M4": 4, "G1": 9, "G2": 1, "G3": 5, "G4": 2}
    features = compute_features(
        {name: np.array([value, 0.0]) for name, value in counts.items()}, np.array([22, 0])
    )
    assert tuple(features) == FEATURES
    assert [column[0] for column in features.values()] == pytest.approx(
        [0.5, 0.75, 6 / 9 + 0.05 * 2 / 4, 4 * math.log(20), 7 * math.log(5) - 2 * math.log(2),
         math.log(2), math.log(5), 0.5, 1.5, 0.25]
    )  # fmt: skip
    assert all(column[1] == 0 for column in features.values())


@given(st.lists(st.lists(st.sampled_from(["kelp", "otter", "urchin", "прилив", "currents"])).map(" ".join)))
def test_self_similarity_is_the_mean_over_pairs(texts):
    assert self_similarity(texts) == pytest.approx(pairwise_similarity(texts))


def test_self_similarity_sees_through_links_numbers_and_case():
    assert (
        self_similarity(
            ["BUY kelp now 17 https://a.example/1 @one", "buy Kelp at 23 http://b.example @other"]
        )
        == 1
    )
    assert self_similarity(["昆布を買おう今すぐ", "昆布を買おう今すぐ！"]) == 1
    assert self_similarity(["昆布を買おう", "明日は晴れます"]) == 0
