"""Lists what a console may ask of a running analysis, beside its frames. Importing this loads no NumPy."""

from typing import TypeAlias

from trendtop.core.model.posts import FindPosts, PostPage

Question: TypeAlias = FindPosts
Answer: TypeAlias = PostPage
