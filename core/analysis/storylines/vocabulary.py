"""Lists the few words that the storylines treat specially. All are folded."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LABELS = _words(
    """
    breaking breakingnews news update updates urgent alert live watch video photo exclusive developing
    rt retweet trending viral urgente ultimahora últimahora noticias notícias eilmeldung eil sondakika
    новости срочно 速報 ニュース 속보
    """
)
"""Tags that say what kind of post it is, and nothing of its subject."""

PERSONAL = _words(
    """
    i im me my mine myself we us our you your yours u ur lol lmao omg wtf haha wow please pls
    yo mi mis eu meu minha você vc je moi mon ich mir mich mein я мне меня
    """
)
"""Words of somebody who speaks of themselves or to the reader, rather than of what happened."""

PROMOTIONAL = _words(
    """
    rt retweet repost follow followback subscribe giveaway click join signup discount coupon promo dm
    """
)
"""Words that ask the reader to do something."""

LEANING_OPENERS = _words(
    """
    i we you my he she they it this that these those his her their its there here but and so or also
    because cause then yeah yes yep yup no nope nah not oh ah well ok okay hey wait look like maybe same
    exactly true agreed re if why how what who imagine remember let lets funny glad love honestly anyway
    """
)
"""First words of a text that answers another, or muses, and so does not stand alone."""

OPINION = _words(
    """
    should shouldn must ought never always ever really literally actually basically totally absolutely
    obviously clearly definitely probably apparently even anything everything nothing everyone everybody
    anyone nobody guy guys folks gonna wanna gotta kinda stuff thing things think thought feel guess hope
    hate love stupid dumb idiot idiots moron morons clown clowns evil crazy insane disgusting pathetic
    ridiculous awful amazing awesome cool don doesn didn isn aren wasn ain ll ve
    someone somebody frankly honestly seriously maybe cuz coz oops ugh sure
    """
)
"""Words of judgement and of casual talk. Contractions are listed by the part that tells them."""

REPORTING = _words(
    """
    say says said tell tells told report reports reported reportedly according announce announces announced
    confirm confirms confirmed deny denies denied warn warns warned claims claimed accuses accused urges
    orders ordered rules ruled blocks blocked rejects rejected approves approved passes passed signs signed
    appoints appointed names named elected resigns resigned fired quits sues sued files filed charged
    arrested detained convicted sentenced killed kills dies died dead injured wounded missing rescued
    evacuated attacked struck hits crashes crashed collapsed closed cancelled canceled suspended banned
    declares declared launches launched unveils unveiled reveals revealed releases released wins won defeats
    threatens threatened imposes imposed proposes proposed asks slams criticises criticizes criticized
    faces seeks vows halts halted bans fires finds arrives arrived begins ends resumes withdraws
    agrees agreed acquires officials police authorities spokesman spokeswoman spokesperson breaking
    anuncia anunció confirma según dice disse diz segundo muere morre muertos mortos annonce selon morts
    laut sagt tote заявил заявила сообщил сообщает погибли
    """
)
"""Words with which news says what happened, or who says so."""

STATES = _words("is are will would could can cannot might want wants need needs thinks knows seems")
"""Verbs that say what somebody is like or may do."""

ABUSE = _words(
    """
    nazi nazis fascist fascists commie commies traitor traitors scum filth vermin trash garbage liar liars
    grifter grifters cult pedo pedos groomer groomers zionist zionists libtard magat magats
    """
)
"""Name-calling. A report can need these words, so they count only against a text that is none."""
