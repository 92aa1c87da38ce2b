"""Tells the tags and words that are adult or offensive. Every word here is folded. It loads no NumPy."""

import re
from functools import lru_cache

from trendtop.core.common.text import fold


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ADULT = _words(
    """
    nsfw nsfwsky realnsfw nsfwart porn porno pornhub xxx hentai nude nudes onlyfans fansly milf horny cum
    cumshot blowjob handjob anal cock cocks pussy tits titties boobs dildo bdsm findom femdom paypig gooning
    gooner creampie camgirl sexcam yiff lewd slut sluts gayporn bokep sange putaria sikiş порно
    야동 무료야동 조건만남 성인사이트 섹스 섹트 セフレ オナニー 裏垢 巨乳 约炮 เย็ด
    """
)
"""Words of pornography. Those that news needs, such as "sex" and "rape", are not among them."""

ADULT_TAGS = (ADULT - {"gooner"}) | _words(
    """
    sex sexy sexo naked nudity nudist erotic erotica homoerotic smut kink kinky fetish bondage shibari r18
    rule34 r34 ecchi futa futanari ahegao oppai vore abdl goon goonsky joi cuck cuckold hotwife sissy bbw
    pawg thicc ass bigass booty dick bigdick penis bulge bareback twink chastity pegging spanking orgasm
    masturbation squirt threesome gangbang nipples topless lingerie bimbo escort escorts sexwork sexting
    adultcontent spicysky manyvids chaturbate loyalfans findomme finsub domme mistress footfetish
    feetpics pupplay tetas culo verga pajas gostosa safada buceta punheta siririca salope baise seks ifşa
    azgın sürtük секс 섹블 섹파 일탈계 오프남 초대남 변녀 암캐 자위 エロ エロ垢
    裏垢女子 裏垢男子 おっぱい ちんぽ 射精 調教 调教
    色情 做爱 แตกใน ควย เงี่ยน นัดเย็ด سكس نيك
    """
)
"""Words that mark a post as adult when they are its tag. Arsenal's fans call themselves Gooners."""
_ADULT_PART = re.compile(
    r"nsfw|hentai|onlyfans|fansly|findom|femdom|bdsm|blowjob|cumshot|cumslut|gooning|fetish|erotic|boobs"
    r"|^porn|(?:gay|furry|ai|amateur|trans|lesbian|anime|3d|free|real|milf|teen)porn|^sex(?:y|cam|chat|video)"
    r"|^(?:big|huge)(?:cock|dick|tit)|^xxx[^ivl\d]|섹트|섹스|야동|裏垢|セフレ|オナニー|约炮|เย็ด"
)
"""Parts that mark any tag. "porn" by itself would not do, since there are #foodporn and #skyporn."""

OFFENSIVE = _words(
    """
    fuck fucks fucked fucker fuckers fuckin fucking motherfucker motherfuckers shit shits shitty bullshit
    cunt cunts bitch bitches asshole assholes ass dick dicks whore whores twat wanker bastard bastards
    scumbag scumbags nigga niggas nigger niggers faggot faggots fag retard retards retarded tranny kike
    penis vagina clit booty wank masturbate masturbating orgasm piss pissed damn goddamn cú culo
    puta putas mierda pendejo verga caralho porra buceta merda foda putain merde connard salope scheiße
    scheisse arschloch cazzo orospu amk блять бля сука хуй пиздец
    """
)
"""Swearing, slurs and lewd words, which no operator wants across the top of a shared screen."""
_SLURS = _words(
    """
    fags dyke dykes homo homos poof shemale trannies troon troons kikes yid yids chink chinks gook gooks jap
    japs spic spics wetback wetbacks beaner beaners coon coons negro negroes paki pakis raghead ragheads
    towelhead gyppo gypsy gypsies pikey redskin redskins squaw tard tards spaz mong groomer groomers
    maricón maricon maricones sudaca viado traveco bicha pédé bougnoule nègre neger kanake schwuchtel
    zigeuner frocio ibne пидор пидоры хохлы хохол жид жиды чурки москали nazi nazis hitler pedo pedos
    """
)
"""More slurs and insults. Some have an innocent sense too, so they bar a group's name but not a post."""
_OFFENSIVE_PART = re.compile(
    r"fuck|shit(?!ake)|nigg|fagg|bitch|whore|tranny|retard|(?:lib|trump|con)tard|^cunt"
)
_SWEARING_PART = re.compile(r"fuck|(?:bull|horse|bat|dip|dog|ape)shit|shit(?:show|hole|head|bag|stain)")
"""Parts that no innocent word has. "shit" by itself would not do, since there is Matsushita."""


@lru_cache(1 << 13)
def is_unfit_word(word: str) -> bool:
    """Tell whether a folded word is swearing, a slur or pornography.

    >>> is_unfit_word("clusterfuck"), is_unfit_word("matsushita")
    (True, False)
    """
    return word in ADULT or word in OFFENSIVE or _SWEARING_PART.search(word) is not None


@lru_cache(1 << 13)
def is_adult_tag(name: str) -> bool:
    """Tell whether a topic, spelled as shown, is a hashtag of adult content.

    >>> is_adult_tag("#FurryNSFW"), is_adult_tag("#foodporn"), is_adult_tag("#Sussex")
    (True, False, False)
    """
    word = fold(name[1:])
    return name[0] == "#" and (word in ADULT_TAGS or _ADULT_PART.search(word) is not None)


def is_unfit_name(name: str, *, adult: bool = False) -> bool:
    """Tell whether a topic has a slur, swearing or, unless `adult`, pornography, and can name no group."""
    words = set(re.findall(r"\w+", fold(name))) | {*map(fold, re.findall(r"[A-Z]?[a-z]+", name))}
    if words & (OFFENSIVE | _SLURS) or _OFFENSIVE_PART.search(fold(name.lstrip("#"))):
        return True
    return not adult and (is_adult_tag(name) or not words.isdisjoint(ADULT & ADULT_TAGS))
