"""The words and word pairs of a text that could name a story."""

import re
from collections import Counter
from collections.abc import Sequence

from trendtop.core.common.text import fold

MOST_TOKENS = 120
LONGEST_TEXT = 3000
"""Characters that are read, and remembered: the most that a Bluesky post may have."""
SHARED = 0.8
"""The share of a story's posts that must hold a term for it to name them all."""

_HAN = "\u4e00-\u9fff"
_KANA = "\u3040-\u30ff"
# Letters, with the combining marks of Hebrew, Arabic, Thai and the Indic scripts, which `\w` leaves out.
_LETTER = rf"(?:[^\W\d_{_KANA}{_HAN}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0e4e])"
_TOKEN = re.compile(
    rf"( ?)(?:([A-Za-z]++(?![\w'’-])|{_LETTER}++(?:['’-]{_LETTER}++)*+|[\u30a1-\u30fa\u30fc]{{3,}}+)"
    rf"|([{_HAN}]{{2,}}+)|([#$]\w++)|@[\w.@-]++|\w|[^\w\s]|\n)"
)
_ADDRESS = re.compile(r"https?://\S+|\b[\w-]{1,63}+\.[a-z]{2,6}/\S*")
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


def terms_of(text: str) -> dict[str, str]:
    """Each folded term with its spelling: words, pairs of neighbouring words, and tags."""
    terms: dict[str, str] = {}
    text, previous, previous_spelling = text[:LONGEST_TEXT], "", ""
    for space, word, han, tag in _TOKEN.findall(_ADDRESS.sub("|", text) if "/" in text else text)[
        :MOST_TOKENS
    ]:
        term = fold(word or tag).replace("’", "'")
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
            terms |= {han[at : at + 2]: han[at : at + 2] for at in range(min(len(han), MOST_TOKENS) - 1)}
    return terms


def says_nothing(term: str) -> bool:
    return bool(_LAUGHTER.search(term))


def whole_name(name: str, texts: Sequence[str]) -> str:
    """Grow two Han characters into the word that nearly all the texts have around them."""
    while re.fullmatch(f"[{_HAN}]{{2,7}}", name):
        sides = (f"{name}[{_HAN}]", f"[{_HAN}]{name}")
        longer = Counter(found[0] for text in texts for side in sides if (found := re.search(side, text)))
        if not longer or max(longer.values()) < SHARED * len(texts):
            break
        name = longer.most_common(1)[0][0]
    return name
