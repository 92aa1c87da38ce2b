"""Counts attention that comes as no post: likes, and the counts that a source states.

The slides know only reposts and mentions. Bluesky has six likes for each repost, and a Mastodon timeline or
a table has no reposts at all, only their number. Both are turned into so many more reposters.
"""

import numpy as np

from trendtop.core.analysis.authorities.interactions import sum_by
from trendtop.core.analysis.authorities.thresholds import LIMITS
from trendtop.core.analysis.original_posts import OriginalPosts
from trendtop.core.common.arrays import PAIRED_KEY_BITS, Floats, distinct, locate, paired


class Applause:
    """Applause holds the likes and the stated counts of a topic's originals and accounts.

    Unless `stated`, the source's own counts are left out.

    Attributes
    ----------
    likers : shape (accounts,)
        The people who were seen to like each account's posts on the topic.
    stated_likes, stated_reposts : shape (accounts,)
        The sums of the stated counts, where they are more than was seen.
    of_originals : shape (originals,)
        What each original's likes and stated reposts are worth, in reposts.
    """

    def __init__(self, originals: OriginalPosts, *, stated: bool) -> None:
        posts, writers, count = originals.topic.posts, originals.writer, len(originals.accounts)
        keys = np.where(originals.embedded, posts["origin"][originals.row], posts["key"][originals.row])
        likers, liked_keys = originals.topic.likes(keys)
        order = np.argsort(keys)
        liked = order[locate(keys[order], liked_keys)]
        others = likers != originals.accounts[writers[liked]]
        likers, liked = likers[others], liked[others]
        pairs = distinct(paired(writers[liked], likers))
        self.likers: Floats = sum_by(pairs >> PAIRED_KEY_BITS, None, count)

        seen = sum_by(liked, None, len(keys)), sum_by(originals.of_post[originals.reposts], None, len(keys))
        likes, reposts = np.zeros((2, len(keys)))
        for counts, column, observed in zip(
            (likes, reposts), ("stated_likes", "stated_reposts"), seen, strict=True
        ):
            if stated:
                np.maximum.at(counts, originals.of_post, posts[column].astype(np.float64))
                counts[counts <= observed] = 0
        self.stated_likes = sum_by(writers, likes, count)
        self.stated_reposts = sum_by(writers, reposts, count)
        unseen_likes, unseen_reposts = (likes - seen[0]).clip(min=0), (reposts - seen[1]).clip(min=0)
        self._unseen = sum_by(writers, LIMITS.like_vote * unseen_likes + unseen_reposts, count)
        self.of_originals: Floats = LIMITS.like_vote * (seen[0] + unseen_likes) + unseen_reposts

    def votes(self, trust_in_likes: Floats | float = 1, trust_in_counts: Floats | float = 1) -> Floats:
        """Return what each account's applause is worth, in reposters; shape (accounts,)."""
        return LIMITS.like_vote * self.likers * trust_in_likes + self._unseen * trust_in_counts
