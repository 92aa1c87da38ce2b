"""The accounts of parties and teams, as rows of attribute, value and account."""

from tools.common import corpus, records, write_rows

SPORT_OF = {"MLB": "baseball", "NBA": "basketball", "NFL": "football", "NHL": "hockey"}
PARTIES = {"Democrat", "Republican", "Libertarian"}


def main() -> None:
    tables = corpus() / "tables"
    teams = records(tables / "sports/teams.csv")
    write_rows("teams.tsv", [(SPORT_OF[team["league"]], team["team"], team["handle"]) for team in teams])


if __name__ == "__main__":
    main()
