"""From a topic's posts to its list of authorities."""

import numpy as np

from trendtop.core.authorities.audience import Audience
from trendtop.core.authorities.features import derive
from trendtop.core.authorities.metrics import measure
from trendtop.core.authorities.ranking import gaussian_scores, merits
from trendtop.core.authorities.weights import resolve_weights
from trendtop.core.settings import Settings
from trendtop.core.snapshot import Authority
from trendtop.core.topic_posts import TopicPosts, profile_link
from trendtop.core.writings import Writings


def list_authorities(topic: TopicPosts, settings: Settings, limit: int) -> tuple[list[Authority], str]:
    writings = Writings(topic)
    audience = Audience(writings)
    signatures = writings.signatures()
    votes = audience.attention.received(audience.credit)[: len(signatures)]
    chosen = np.flatnonzero((votes >= 2) & (signatures >= 0))
    if not len(chosen):
        return [], "nobody here was reposted or mentioned by several people"
    metrics = measure(writings, audience, chosen)
    features = derive(writings, audience, chosen, metrics)
    scores = gaussian_scores(merits(features), np.array(list(resolve_weights(settings.weights).values())))
    authorities = []
    for place in np.argsort(-scores, kind="stable")[:limit]:
        byline = writings.byline(signatures[chosen[place]])
        authorities.append(
            Authority(
                id=byline.author_id,
                handle=byline.handle,
                score=float(scores[place]),
                features={name: float(column[place]) for name, column in features.items()},
                metrics={name: float(column[place]) for name, column in metrics.items()},
                reason=f"{metrics['RT3'][place]:,.0f} reposters over {metrics['RT2'][place]:,.0f} posts",
                link=profile_link(byline.network, byline.author_id, byline.handle),
            )
        )
    return authorities, "" if len(topic.follows) else "reposts and replies stand in for follows"
