"""Lists words that are often capitalised but are not names, beyond those in common_words.txt."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKING_WORDS = ("of", "de", "da", "do", "del", "van", "von", "bin")
"""In lower case, these join the parts of one name."""
PLACE_ARTICLES = _words("el la los las le")

NEVER_IN_A_NAME = _words(
    """
    a an the this that these those my your our his her their its i'm im i've i'll i'd we you he she it they
    me us is are was were be am do does did don't can will just so and but or if when what why how who where
    in on at to for from with by as of about after before via not no yes oh hey hi hello dear please thanks
    thank all both each another some every more most now today todays tonight tomorrow yesterday here there
    then also still only very happy good best get got go check watch read see love follow join meet let's
    rt mt dm lol omg icymi asap fyi
    breaking update updates updated live video photo photos pic pics report reports exclusive urgent alert
    developing latest top
    mr mrs ms dr sir prof sen rep gov cpl sgt lt col gen pres president senator governor
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec gmt utc est edt pst pdt cst cet wib pm et
    el la los las un una y o e os um uma en em de da do del que por para con com se si yo eu mi tu es
    feliz buenos buenas buen bom boa hola gracias le les une et je der die das ein eine und im
    """
)

NOT_A_NAME_ALONE = _words(
    """
    may inc corp ltd llc plc ceo cfo god lord allah jesus dios deus señor senhor tuhan
    african american arab arabic argentine asian australian brazilian british canadian chinese dutch egyptian
    english european filipino french german greek indian indonesian iranian iraqi irish israeli italian
    japanese korean mexican nigerian pakistani palestinian polish portuguese russian saudi scottish spanish
    swedish swiss syrian thai turkish ukrainian christian catholic hindu islamic jew jewish muslim
    """
)
"""These are part of many names (Theresa May, French Alps), but are not topics alone."""
