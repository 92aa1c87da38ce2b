"""Names in running text, found by their capitals.

Most capitalised words are no names, so this is mostly about what to leave out.
"""

import re
from functools import cache, lru_cache
from importlib import resources

from trendtop.core.text import fold

LONGEST_NAME = 4
"""Words. A longer run of capitals is a headline."""

_CAPITALS = "".join(
    letter for letter in map(chr, [*range(0x530), *range(0x1E00, 0x1F00)]) if letter.isupper()
)
_REST_OF_WORD = r"\w*+(?:[-'’&]\w++)*+"
_LINKING_WORDS = ("of", "de", "da", "do", "del", "van", "von", "bin")
# The run's first letter comes first, so that the regex engine can skip ahead to it.
_RUN = re.compile(
    rf"([{_CAPITALS}](?<![\w#＃$/.'’&-].)(?<=([\w,]) .)?{_REST_OF_WORD}"
    rf"(?: (?:(?:{'|'.join(_LINKING_WORDS)}) )?[{_CAPITALS}]{_REST_OF_WORD})*+)(?!…|\.\w)"
)
_POSSESSIVE = re.compile(r"['’][sS]\b.*")
_LETTERS = re.compile(rf"[a-zß-ɏͰ-ԯḀ-ỿ{_CAPITALS}0-9 '’&-]+")

_NEVER_IN_A_NAME = frozenset(
    """
    a an the this that these those my your our his her their its i i'm i’m im i've i'll i'd we you he she it they
    me us is are was were be am do does did don't can will just so and but or if when what why how who where
    in on at to for from with by as of about after before via not no yes oh hey hi hello dear please thanks thank
    all some every more most now today tonight tomorrow yesterday here there then also still only very
    happy good best get got go check watch read see love follow join meet let's rt mt dm lol omg
    breaking update updated live video photo photos pic pics report exclusive urgent alert developing latest
    mr mrs ms dr sir prof sen rep gov cpl sgt lt col gen pres
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec gmt utc est edt pst pdt cst cet pm et
    el la los las un una y o e os um uma en em de da do del que por para con com se si yo eu mi tu es
    feliz buenos buenas buen bom boa hola gracias le les une et je der die das ein eine und im
    """.split()  # noqa: SIM905
)
# These may end a name ("Independence Day", "Theresa May") or open one ("New York"), but are none alone.
_NOT_A_NAME_ALONE = frozenset(
    {"may", "inc", "corp", "ltd", "llc", "plc", "ceo", "cfo", "god", "dios", "deus"}
)
_OPEN_PLACE_NAMES = frozenset({"el", "la", "los", "las", "le"})


def entities_in(prose: str, language: str) -> list[str]:
    """The names in a text from which links and mentions were removed."""
    runs = _RUN.findall(prose)
    if not runs or _mostly_capitals(prose, runs):
        return []
    # German capitalises every noun; and only English has a word list full enough to trust a first word.
    lone_words, first_words = language != "de", language == "en"
    return [
        name for run, before in runs if (name := _name_in(run, lone_words and (first_words or bool(before))))
    ]


def _mostly_capitals(prose: str, runs: list[tuple[str, str]]) -> bool:
    """Shouted or Title Cased, so that its capitals say nothing."""
    capitalised = sum([run.count(" ") + 1 for run, _ in runs])
    if capitalised <= LONGEST_NAME:
        return False
    return capitalised > 2 * sum([word.islower() and word.isalpha() for word in prose.split()])


@lru_cache(maxsize=1 << 15)
def _name_in(run: str, lone_word_counts: bool) -> str:
    words = _POSSESSIVE.sub("", run).split(" ")
    if len(words) > LONGEST_NAME + 1 or not _LETTERS.fullmatch(run):
        return ""
    whole = len(words)
    while words and _is_filler(words[0]) and not _opens_place_name(words):
        del words[0]
    while words and _is_filler(words[-1]):
        del words[-1]
    if len(words) == 1:
        return words[0] if lone_word_counts and whole <= 2 and _is_lone_name(words[0]) else ""
    name = " ".join(words)
    has_filler = any(_is_filler(word) for word in words[1:-1] if word not in _LINKING_WORDS)
    return "" if has_filler or name.isupper() or len(words) > LONGEST_NAME else name


def _is_filler(word: str) -> bool:
    folded = fold(word)
    shouted = len(word) > 2 and word.isupper() and folded in _common_words()
    return shouted or len(word) == 1 or folded in _NEVER_IN_A_NAME


def _opens_place_name(words: list[str]) -> bool:
    """Los Angeles, but not "La Vida"."""
    return len(words) > 1 and words[0].lower() in _OPEN_PLACE_NAMES and _is_lone_name(words[1])


def _is_lone_name(word: str) -> bool:
    folded = fold(word).replace("’", "'")
    if len(word) < 3 or (word.isupper() and len(word) > 6) or folded in _NOT_A_NAME_ALONE:
        return False
    common = _common_words()
    parts = re.split("[-']", folded)
    laughter = len(set(folded)) <= len(folded) // 2 - (len(folded) > 7) or re.search(r"(.)\1\1", folded)
    return not (laughter or folded in common or all(part in common or len(part) < 3 for part in parts))


@cache
def _common_words() -> frozenset[str]:
    """Words that are usually written in lower case."""
    table = resources.files("trendtop.core.attributes") / "tables" / "common_words.txt"
    return frozenset(table.read_text("utf-8").split())
