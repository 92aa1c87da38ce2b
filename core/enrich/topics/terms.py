"""Splits a text into terms: the words, pairs of words and tags that could burst."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from trendtop.core.common.text import fold
from trendtop.core.enrich.markup import ANY_LINK, FULL_MENTION

MAX_TOKENS = 120
"""Only this many words and signs of a post are counted, which bounds what a long post can cost."""
MAX_TEXT_CHARS = 3000
"""Only this much of a post is read and remembered. It is the most that a Bluesky post may have."""

_HAN = "\u4e00-\u9fff"
_KANA = "\u3040-\u30ff"
# Letters, with the combining marks of Hebrew, Arabic, Thai and the Indic scripts, which `\w` leaves out.
_LETTER = rf"(?:[^\W\d_{_KANA}{_HAN}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0e4e])"
_TOKEN = re.compile(
    rf"( ?)(?:([A-Za-z]++(?![\w'’-])|{_LETTER}++(?:['’-]{_LETTER}++)*+|[\u30a1-\u30fa\u30fc]{{3,}}+)"
    rf"|([{_HAN}]{{2,}}+)|([#$]\w++)|{FULL_MENTION}|\w|[^\w\s]|\n)"
)
_LAUGHTER = re.compile(r"(..?)\1\1|^(?:[hj][aei]){2}")

# A language's own function words never burst, being always frequent. These are for posts whose
# language is wrongly given, and to keep "the earthquake" from being a pair.
STOP_WORDS = frozenset(
    """
    about after again all also and any are back because been before being but can can't could did didn't
    does doesn't don't even ever for from get gets getting going gonna got had has have her here here's
    him his how i'd i'll i'm i've into isn't it's its just let let's like lmao lol may more most much not
    now off omg one only other our out over really right said says see she should some still such than
    that that's the their them then there there's these they they're this those through too very was
    wasn't way we're well were what what's when where which while who why will with won't would wow wtf
    yeah yes yet you you're your anyone everyone someone else today tonight good morning night happy
    thanks thank please breaking
    ahora algo como con cuando del desde donde ella ese eso esta está este esto hay hoy las los más muy
    nos para pero por porque que qué sin sobre son sus también todo todos una uno buenos días buenas
    agora aqui até bom boa com das dia dos ela ele essa esse foi gente isso mais mas meu minha muito nem
    não pela pelo pra quando quem sem ser seu sua são tem tudo uma vai você
    aber als auch auf aus bei bin dann dass dem den der des die doch ein eine einen für gerade guten hab
    habe haben hat heute hier ich ist jetzt kann mal man mich mir mit morgen nach nicht noch nur oder
    schon sich sie sind und vom von war wenn wie wir wird zum zur
    aux avec bien bonjour c'est ces cette comme dans elle est fait ils j'ai les mais même mon nous ont par
    pas plus pour qui sont sur tous tout très une vous
    aan dat deze dit een heb het maar met naar niet nog ook van voor wat wel zijn
    alla anche che cosa della gli nel non per più questo sono
    ama ben bir biz çok daha değil gibi için ile kadar sen var yok
    ada aja aku dan dari dengan ini itu juga kamu tidak untuk yang
    czy jak jest już nie się tak tym att det för har inte jag med och som är
    без был была все всё вот для его если есть еще ещё или как когда меня мне нет они так там тут уже что это
    """.split()  # noqa: SIM905
)


def terms_of(text: str, link: str = "") -> dict[str, str]:
    """Map each term of a text, folded, to its spelling. A `link` is added as a last term, with none."""
    terms: dict[str, str] = {}
    text, previous, previous_spelling = text[:MAX_TEXT_CHARS], "", ""
    if "/" in text:  # The pattern is slow, so it is kept from the words that cannot be links.
        text = " ".join([ANY_LINK.sub("|", part) if "/" in part else part for part in text.split(" ")])
    for space, word, han, tag in _TOKEN.findall(text)[:MAX_TOKENS]:
        spelling = word or tag
        term = spelling.lower() if spelling.isascii() else fold(spelling).replace("’", "'")
        # Two syllables of Hangul make a word; two letters of an alphabet seldom do.
        if word and term not in STOP_WORDS and (len(word) > 2 or (len(word) == 2 and word >= "\uac00")):
            terms[term] = word
            if previous and space:
                terms[f"{previous} {term}"] = f"{previous_spelling} {word}"
            previous, previous_spelling = term, word
            continue
        previous = ""
        if tag:
            terms[term] = tag
        elif han:
            # Chinese and Japanese have no spaces, and most of their words are two characters long.
            terms |= {han[at : at + 2]: han[at : at + 2] for at in range(min(len(han), MAX_TOKENS) - 1)}
    if link:
        terms[link] = ""
    return terms


@lru_cache(1 << 10)
def joined_terms(text: str) -> str:
    """Return the terms of a text, one to a line, which is quick to pass between processes."""
    return "\n".join(terms_of(text))


def is_laughter(term: str) -> bool:
    """Tell whether a term is laughter or a drawn-out word, such as "jajaja" or "nooo"."""
    return bool(_LAUGHTER.search(term))


def whole_word(name: str, texts: Sequence[str], min_texts: float) -> str:
    """Extend a term of Han characters by the neighbours that at least `min_texts` of the texts agree on."""
    while re.fullmatch(f"[{_HAN}]{{2,7}}", name):
        sides = (f"{name}[{_HAN}]", f"[{_HAN}]{name}")
        longer = Counter(match[0] for text in texts for side in sides if (match := re.search(side, text)))
        if not longer or max(longer.values()) < min_texts:
            break
        name = longer.most_common(1)[0][0]
    return name
