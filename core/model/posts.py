"""Defines a search of the window's posts, and what it finds. Importing this loads no NumPy."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from trendtop.core.model.snapshot import ShownPost

PostOrder: TypeAlias = Literal["newest", "oldest", "reposts"]

PAGE_SIZE = 200


class FindPosts(Struct, frozen=True, tag=True):
    """Asks for one page of the window's original posts that match a query."""

    query: str = ""
    """In the language of docs/posts.md. If it is empty, every post matches."""
    within: str | None = None
    """A topic's name or a `storyline_key`, to search only its posts."""
    order: PostOrder = "newest"
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=0)] = PAGE_SIZE
    mute: tuple[str, ...] = ()
    """Topics whose posts are left out, beside those that the settings mute."""
    before: int | None = None
    """The first page's `PostPage.before`, so that posts which come meanwhile do not shift the later pages."""


class FoundPost(ShownPost, kw_only=True):
    """Holds an original post that a search found, by itself or inside a repost."""

    reach: int = 0
    reposts: int = 0
    """Those in the window, or in the input."""
    link_title: str = ""
    """The title of the link that it shares, which is searched too."""


class PostPage(Struct, kw_only=True, tag=True):
    """Holds one page of a search's results. Its counts are of all the pages."""

    request: FindPosts
    posts: list[FoundPost] = []
    total: int = 0
    """The original posts that match and may be shown."""
    reposts: int = 0
    before: int = 0
    """How many posts the window had taken in when it was searched."""
    languages: list[str] = []
    """The codes of the commonest languages among them, commonest first."""
    problem: str = ""
    """Why the query could not be answered, or why it finds nothing."""
