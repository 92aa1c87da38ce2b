"""Holds every threshold of the storylines, with the reason for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StorylineThresholds:
    """Sets when topics are one story, when a story is breaking, and which post may head it."""

    # Words
    topic_texts: int = 48
    """The texts that are read of each topic. More cost time, and hardly change its commonest words."""
    background_posts: int = 3000
    """About this many posts are read of the window's main language, to learn how common words are."""
    min_lift: float = 3.0
    """A word describes a topic if it is this many times commoner there than in the window."""
    max_words: int = 24
    """A topic's best words. The rest are mostly chance."""
    max_topics_per_word: int = 60
    """A word links only the topics in which it weighs most. This bounds the pairs to compare."""

    # Grouping
    min_similarity: float = 0.16
    """The mean cosine between two groups' topics at which they are one story."""
    max_days_apart: float = 14.0
    """Topics whose posts are further apart are different stories, even if both are shootings."""
    min_dominant_share: float = 0.3
    """A story with this share of the posts of its days is what the stream was collected for."""
    min_dominant_mentions: float = 0.2
    """The share of a topic's texts that must name such a story for the topic to be part of it."""

    # Breaking
    span_seconds: float = 180.0
    """People are counted once in each span of this length. A shorter one holds too few of them."""
    recent_spans: tuple[int, ...] = (1, 2, 4, 8)
    """The lengths of "lately" that are tried. The longest is how long a story stays breaking."""
    previous_spans: int = 20
    """A rise must also hold against the hour before it, so that a long story does not break all day."""
    min_people: int = 8
    """Fewer are a conversation, not news."""
    min_texts: int = 3
    """Fewer different texts are a popular post, not a story."""
    min_rise: float = 4.0
    """How many times its usual share a story must have. Daily rhythms move a share by less."""
    min_surprise: float = 11.0
    """The log-likelihood ratio of the rise. Chance gives it about once in 700,000 tests."""

    # Order
    half_life_share: float = 0.1
    """An author's weight in the order halves with each such share of the window's time."""
    min_half_life_seconds: float = 600.0
    """In a short window, a quicker decay would only shuffle the rows."""
    min_presence: float = 0.02
    """A story whose authors weigh less than this, against the window's, is over and follows the others."""

    # Titles and headlines
    max_title_names: int = 3
    max_title_chars: int = 48
    """A further name is added only if the title still fits a narrow list."""
    min_title_share: float = 0.15
    """A further name must be used by this share of as many authors as the first."""
    headline_texts: int = 32
    """The texts that are considered for a headline."""
    min_kept_merit: float = 0.6
    """A headline stays while it has this share of the best one's merit, so that it does not flicker."""


THRESHOLDS = StorylineThresholds()
