"""Builds code_names.tsv: English names for country and language codes, from the Unicode CLDR in Babel."""

from babel import Locale

from tools.common import write_rows

SHORTER = {
    "HK": "Hong Kong",
    "MO": "Macao",
    "MM": "Myanmar",
    "PS": "Palestine",
    "CD": "DR Congo",
    "CG": "Congo",
    "tl": "Tagalog",
    "bn": "Bengali",
}
THREE_LETTER_LANGUAGES = {"ckb", "yue", "ceb", "haw", "kab", "ast", "gsw", "sco", "tok", "chr", "nds", "szl"}


def main() -> None:
    """Write the table."""
    english = Locale("en")
    countries = [code for code in english.territories if code.isalpha()]
    languages = [code for code in english.languages if len(code) == 2 or code in THREE_LETTER_LANGUAGES]
    write_rows(
        "code_names.tsv",
        [("location", code, SHORTER.get(code, english.territories[code])) for code in countries]
        + [("language", code, SHORTER.get(code, english.languages[code])) for code in languages],
    )


if __name__ == "__main__":
    main()
