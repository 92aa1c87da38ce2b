"""Builds parties.tsv and teams.tsv, whose rows are an attribute, a value and an account."""

from tools.common import corpus, records, write_rows

SPORT_OF = {"MLB": "baseball", "NBA": "basketball", "NFL": "football", "NHL": "hockey"}
PARTIES = {"Democrat", "Republican", "Libertarian"}

# From general knowledge, where the public lists of Congress have gaps.
MORE_HANDLES = {
    "Democrat": "barackobama kamalaharris",
    "Republican": "mittromney",
    "Libertarian": "govgaryjohnson jorgensen4potus",
}


def main() -> None:
    """Write both tables."""
    tables = corpus() / "tables"
    teams = records(tables / "sports/teams.csv")
    write_rows("teams.tsv", [(SPORT_OF[team["league"]], team["team"], team["handle"]) for team in teams])

    party_of = {handle: party for party, handles in MORE_HANDLES.items() for handle in handles.split()}
    for row in records(tables / "politics/us_handles.csv") + records(
        tables / "politics/us_bluesky_candidates.csv"
    ):
        if row["party"] in PARTIES:
            party_of.update(dict.fromkeys(filter(None, [row["handle"], row.get("twitter_id")]), row["party"]))
    write_rows("parties.tsv", [("politics", party, account) for account, party in party_of.items()])


if __name__ == "__main__":
    main()
