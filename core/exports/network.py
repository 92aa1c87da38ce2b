"""Renders rings as a network in GraphML, which Gephi, Cytoscape and NetworkX open.

Each account points to the texts, links and accounts that it shares with its ring. That takes an edge for each
act, where ties between the accounts themselves would take one for each pair.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeAlias
from xml.etree import ElementTree

from trendtop.core.common.text import clean
from trendtop.core.exports.provenance import Provenance, json_text
from trendtop.core.model.rings import RingDetail, RingPost
from trendtop.core.wording.accounts import account_name
from trendtop.core.wording.phrases import shortened

MAX_LABEL_LENGTH = 80
_KEYS = {
    "graph": {"provenance": "string"},
    "node": {"label": "string", "kind": "string", "ring": "string", "posts": "int", "url": "string"},
    "edge": {"weight": "double", "act": "string"},
}

_Values: TypeAlias = dict[str, object]


def to_graphml(rings: Sequence[RingDetail], provenance: Provenance) -> bytes:
    """Render one directed graph of all the rings. An edge's weight is its number of posts."""
    nodes: dict[str, _Values] = {}
    edges = Counter[tuple[str, str, str]]()
    node_of: dict[str, str] = {}
    for detail in rings:
        for member in detail.members:
            name = account_name(member.handle, member.id)
            node_of[member.handle or member.id] = f"account {member.id}"
            own = {"ring": detail.ring.id, "posts": member.posts, "url": member.link}
            nodes[f"account {member.id}"] = {"label": name, "kind": "member", **own}
    for detail in rings:
        for post in detail.posts:
            for target, act, values in _targets(post, detail):
                node = node_of.get(post.reposted, target) if act == "reposted" else target
                nodes.setdefault(node, values)
                edges[f"account {post.author_id}", node, act] += 1

    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, types in _KEYS.items():
        for name, kind in types.items():
            ElementTree.SubElement(
                root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind}
            )
    graph = _element(
        root, "graph", {"edgedefault": "directed"}, {"provenance": json_text(provenance.record())}
    )
    for node, values in nodes.items():
        _element(graph, "node", {"id": clean(node)}, values)
    for (source, target, act), weight in edges.items():
        _element(
            graph, "edge", {"source": clean(source), "target": clean(target)}, {"weight": weight, "act": act}
        )
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _targets(post: RingPost, detail: RingDetail) -> Iterator[tuple[str, str, _Values]]:
    """Yield the node that each act of a post points to, the act, and the node's values."""
    ring = detail.ring
    if post.reposted:
        yield f"amplified {post.reposted}", "reposted", {"label": post.reposted, "kind": "amplified account"}
        return
    if post.same_text:
        label = shortened(post.text, MAX_LABEL_LENGTH) or "(not shown)"
        yield f"text {ring.id} {post.same_text}", "posted", {"label": label, "kind": "text", "ring": ring.id}
    if post.same_link:
        label = next((word for word in post.text.split() if "://" in word), f"link {post.same_link}")
        yield f"link {ring.id} {post.same_link}", "shared", {"label": label, "kind": "link", "ring": ring.id}
    if not (post.same_text or post.same_link):
        for topic in (topic for topic in post.topics if topic in ring.topics):
            yield f"topic {topic}", "wrote about", {"label": topic, "kind": "topic"}


def _element(
    parent: ElementTree.Element, tag: str, attributes: dict[str, str], values: _Values
) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, attributes)
    for key, value in values.items():
        ElementTree.SubElement(element, "data", key=key).text = clean(str(value))
    return element
