"""Builds first_names.tsv: the names in nomquamgender that nearly always go with one gender.

Build the common words first.
"""

from collections import defaultdict

from tools.common import corpus, records, write_rows
from trendtop.core.enrich.attributes.gender import THRESHOLDS
from trendtop.core.enrich.attributes.place_names import name_key
from trendtop.core.model.tables import rows_of

MIN_GENDER_SHARE = 0.93
"""At least this share of the people with a name must be of one gender."""
MIN_JOINABLE_PEOPLE = 50_000
"""People counted with a name before it is looked for at the start of a longer word."""

NAMES_BEFORE_WORDS = """
    mark bill rob jack frank nick bob matt mike dan ben tom tim sam ted ray jon josh jay ken ian carl don
    max lee grace rose sue ana eva ella lily holly ruby maria sara anna jean ali juan luis jose ivan omar
    emma amy
"""
# In a display name these are more often a place, a brand, a title or a figure of speech.
NOT_NAMES = """
    america asia india china africa france paris london virginia georgia carolina florida dallas houston
    austin denver boston orlando cleveland sydney israel kenya brasil santa san king prince princess queen
    lady miss mister baby angel jesus christian god lord junior major royal chelsea mercedes disney tesla
    alpha nova stock cash venus june april august
"""
# The source has names in Latin letters only.
OTHER_SCRIPTS = {
    "female": """анна мария елена ольга наталья татьяна ирина екатерина светлана юлия анастасия дарья марина
        виктория ксения алина полина настя катя маша даша лена оля аня юля
        فاطمة مريم عائشة سارة نورة ريم هند زينب ليلى منى أمل رنا دانة لمى شهد أم بنت""",
    "male": """александр сергей дмитрий андрей алексей максим иван михаил владимир николай евгений игорь артем
        роман павел денис антон олег кирилл илья виктор юрий дима
        محمد أحمد علي خالد عبدالله عبدالعزيز عبدالرحمن فهد سعد عمر إبراهيم يوسف حسن حسين سلطان فيصل ناصر
        محمود مصطفى سعود بدر ماجد صالح تركي أبو""",
}


def main() -> None:
    """Write the table. A row is a gender, whether the names may open a longer word, and the names."""
    words = {name_key(word) for (word,) in rows_of("common_words.txt")}
    left_out = words - set(NAMES_BEFORE_WORDS.split()) | set(NOT_NAMES.split())
    groups: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for row in records(corpus() / "tables/first-names/names.csv"):
        name, female, count = row["name"], float(row["p_female"]), int(row["count"])
        if (
            name not in left_out
            and max(female, 1 - female) >= MIN_GENDER_SHARE
            and (len(name) > 3 or count >= 10_000)
        ):
            joinable = count >= MIN_JOINABLE_PEOPLE and len(name) >= THRESHOLDS.min_joined_letters
            groups["female" if female > 0.5 else "male", "joinable" if joinable else "whole", name[0]].add(
                name
            )
    for gender, names in OTHER_SCRIPTS.items():
        groups[gender, "whole", ""].update(map(name_key, names.split()))
    write_rows(
        "first_names.tsv",
        [(gender, use, " ".join(sorted(names))) for (gender, use, _), names in groups.items()],
    )


if __name__ == "__main__":
    main()
