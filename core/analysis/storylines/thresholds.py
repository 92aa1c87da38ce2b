"""Holds every threshold of the storylines, with the reason for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class StorylineThresholds:
    """Sets when topics are one story, when a story is breaking, and which post may head it."""

    # Words
    min_topic_texts: int = 24
    """The different texts that are read of a small topic. With fewer, few of its words would recur."""
    max_topic_texts: int = 128
    """A large topic is read more, since its errors cost more, but only up to this."""
    texts_factor: float = 3.5
    """Between the two, a topic is read for this many texts times the square root of its authors."""
    background_posts: int = 1500
    """About this many posts are read of the window's main language, to learn how common words are."""
    min_usual_share: float = 0.001
    """Added to each word's usual share, since the sample cannot tell rarer words apart."""
    min_lift: float = 3.0
    """A word describes a topic if it is this many times commoner there than in the window."""
    min_telling_lift: float = 10.0
    """With this much, it shows that some texts are about one thing, and not merely of one kind."""
    max_words: int = 28
    """A topic's best words. The rest are mostly chance."""
    max_topics_per_word: int = 60
    """A word links only the topics in which it weighs most. This bounds the pairs to compare."""
    max_centre_words: int = 48
    """The words by which headlines are judged. A sentence needs more than those that tell stories apart."""
    max_telling_share: float = 0.3
    """A word in more of the window's texts, such as "the", says nothing of what a headline is about."""

    # Grouping
    min_similarity: float = 0.31
    """The mean cosine between two groups' topics at which they are one story."""
    min_centre_similarity: float = 0.22
    """The cosine between two of those groups' centres at which a tiny one joins a large one after all."""
    peer_similarity: float = 0.5
    """Added to that, times the ratio of their sizes. Two large groups are more often two like stories."""
    min_inside_similarity: float = 0.15
    """So much will do, at any size, if the larger one also has `min_repeated_share` of its posts."""
    min_host_focus: float = 0.08
    """And has this focus. With less it is a subject, such as a president, that many stories name."""
    max_subject_overlap: float = 0.3
    """Unless one story has this share of its people, and is what it stands for at present."""
    min_side_share: float = 0.2
    """A name may be shared by two stories if each has a topic with this share of its authors."""
    min_side_authors: int = 100
    """Smaller topics have too few texts to show that they differ."""
    max_side_overlap: float = 0.2
    """A topic with more of its posts under the name is a part of its story."""
    max_side_similarity: float = 0.1
    """The name is shared if those two are less alike than this, as the name alone would make them."""
    max_burst_share: float = 0.05
    """A topic is a burst if its authors lie this near its middle, in shares of the window. Steady is 0.25."""
    burst_factor: float = 2.5
    """Multiplies the similarity of two bursts as near as that, since so few words are known of new topics."""
    max_steady_rise: float = 2.0
    """A breaking topic does not join a far larger one with less of a rise, in which it would be lost."""
    min_drowning_ratio: float = 5.0
    """How much larger that is. A story's own new names are seldom so much smaller than its old ones."""
    max_days_apart: float = 14.0
    """Topics whose posts are further apart are different stories, even if both are shootings."""
    max_earlier_share: float = 0.25
    """A topic recurs if more of its authors came before a silence of that many days."""
    max_later_share: float = 0.01
    """It also recurs if more came after one. Even a few would make an old story look alive."""
    min_dominant_share: float = 0.3
    """A story with this share of the posts between two such silences is what the stream was collected for."""
    min_dominant_tie: float = 0.3
    """The share of a group's texts that must name such a story, or be in it, for the group to join."""
    min_dominant_similarity: float = 0.15
    """Or its topics must be this like one of the story's. It is low, since the stream holds little else."""
    min_repeated_share: float = 0.5
    """A label or a recurring topic is no row of its own if larger topics have this share of its posts."""

    # Breaking
    span_seconds: float = 180.0
    """People are counted once in each span of this length. A shorter one holds too few of them."""
    min_spans: int = 5
    """A window too short for so many spans, as on a whole firehose, gets shorter ones."""
    min_span_seconds: float = 20.0
    """Posts that are sent on a schedule would fill a still shorter span."""
    recent_spans: tuple[int, ...] = (1, 2, 4, 8)
    """The lengths of "lately" that are tried. The longest is how long a story stays breaking."""
    previous_spans: int = 20
    """A rise must also hold against the hour before it, so that a long story does not break all day."""
    min_past_windows: int = 6
    """With `--every`, a story also breaks against so many earlier intervals. A cluster reads them twice."""
    min_past_people: int = 500
    """A sparse stream needs more of them, until they hold this many people."""
    max_past_windows: int = 200
    """But no more than this."""
    min_people: int = 8
    """Fewer independent voices are a conversation, not news."""
    min_stream_share: float = 0.0007
    """Of the people in a span. In a large stream, some dozen are always suddenly on one subject."""
    min_texts: int = 3
    """Fewer different texts are a popular post, not a story."""
    min_lone_text_share: float = 0.5
    """Even one text is news if it has this share of the stream's recent people."""
    min_rise: float = 4.0
    """How many times its usual share a story must have. Daily rhythms move a share by less."""
    min_rise_without_loudest: float = 2.5
    """What must be left of that without the most echoed account. One joke can lift a steady topic."""
    min_latest_share: float = 0.25
    """Of its recent share, what it must still have in the latest span. A rise that died down is no news."""
    min_surprise: float = 11.0
    """The log-likelihood ratio of the rise. Chance gives it about once in 700,000 tests."""
    witness_texts: int = 32
    """The different texts of a rise that are read, to tell news from chatter."""
    min_reports: int = 2
    """So many of them must state the same thing, unless there is a crowd."""
    min_report_form: float = 0.19
    """A text with less reads too little like a report: it has three of a headline's flaws."""
    min_report_share: float = 0.25
    """Those must be this share of the texts, and so must the texts with each word that they share."""
    crowd_factor: float = 4.0
    """With this many times the least people, a rise needs no reports: "Did anyone feel that?" is news."""
    min_crowd_share: float = 0.02
    """Nor does one with this share of a small stream's people."""
    min_reading_share: float = 0.25
    """If this share of the texts are rows of numbers, the rise is of instruments that post on the hour."""

    # Order
    half_life_share: float = 0.1
    """An author's weight in the order halves with each such share of the window's time."""
    min_half_life: float = 600.0
    """In seconds. In a short window, a quicker decay would only shuffle the rows."""
    max_half_life: float = 172_800.0
    """In a window of months, last month's news must still sink."""
    ordinary_interest: float = 0.1
    """What a story with no community scores, where one with a clear community scores up to about 1."""
    focus_ranks: tuple[int, int] = (3, 8)
    """Which of a topic's commonest telling words give its focus. The first are its name and its parts."""
    full_focus: float = 0.2
    """An event's texts have about this much, and lose nothing in the order. A country's have a quarter."""
    min_focus_weight: float = 0.2
    """What a subject that is always talked of keeps."""
    min_piled_tags: int = 3
    """People who add so many tags seek an audience, every day alike. News seldom has more than two."""
    piled_weight: float = 0.2
    """What such an author weighs in the order."""
    min_adult_use: float = 0.3
    """A topic with this many pornographic words for each text comes last, and has no headline."""
    min_current_share: float = 0.01
    """A story is over, and follows the others, if less of it is within `current_half_lives` of now."""
    current_half_lives: int = 8
    """That is most of an ordinary window, and about two weeks of a long one."""

    # Titles and headlines
    max_title_names: int = 3
    max_title_chars: int = 48
    """A further name is added only if the title still fits a narrow list."""
    min_title_share: float = 0.2
    """A further name must be used by this share of as many authors as the first."""
    headline_texts: int = 32
    """The texts that are considered for a headline."""
    link_standing: float = 1.3
    """Multiplies the merit of a post with a link, which is more often a report than a remark."""
    earlier_standing: float = 0.3
    """What is left of the merit of a text that nobody has carried since the story broke."""
    repeated_merit: float = 0.2
    """What is left of a text's merit once it heads a higher row."""
    rival_storylines: int = 20
    """A text that is nearer to another of the first so many rows tells that story, and not this one."""
    min_rival_nearness: float = 1.25
    """How many times as near it must be. A report often touches two stories."""
    rival_merit: float = 0.5
    """What is left of its merit."""
    min_kept_merit: float = 0.6
    """A headline stays while it has this share of the best one's merit, so that it does not flicker."""

    # A running console's detail
    max_carried_refreshes: int = 10
    """Its authorities are at most so old, as those of the list's rows are."""
    max_carried_change: float = 0.05
    """They are found again sooner if this share of its posts have come or gone, as in a story that breaks."""


THRESHOLDS = StorylineThresholds()
