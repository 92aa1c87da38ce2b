import pytest

from trendtop.core.wording.attributes import describe, describe_briefly, value_name

BOSTON = ("US", "Massachusetts", "Boston")


@pytest.mark.parametrize(
    ("values", "short", "long"),
    [
        ({}, "", ""),
        ({"sentiment": [("negative",)]}, "negative", "mostly negative"),
        (
            {"sentiment": [("negative",)], "gender": [("female",)], "location": [BOSTON]},
            "Boston, women, negative",
            "mostly women in Boston, negative",
        ),
        (
            {"device": [("desktop", "web")], "location": [("US",)], "language": [("es",)]},
            "United States, Spanish, web",
            "mostly people in the United States writing in Spanish on the web",
        ),
        (
            {"location": [("US", "California", "Anaheim"), ("US", "Florida", "Orlando")]},
            "Anaheim or Orlando",
            "mostly people in Anaheim or Orlando",
        ),
        (
            {"location": [("US", "Maine", "Portland"), ("US", "Oregon", "Portland")]},
            "Portland (Maine) or Portland (Oregon)",
            "mostly people in Portland (Maine) or Portland (Oregon)",
        ),
        (
            {"baseball": [("Boston Red Sox",)], "gender": [("male",)], "age": [("19-22",)]},
            "men, age 19-22, Red Sox fans",
            "mostly male Boston Red Sox fans aged 19-22",
        ),
        ({"politics": [("Democrat",)]}, "Democrats", "mostly Democrats"),
        ({"politics": [("Labour",)]}, "Labour", "mostly Labour supporters"),
        (
            {"politics": [("Republican",)], "gender": [("female",)]},
            "women, Republicans",
            "mostly Republican women",
        ),
        ({"device": [("app", "Peing")]}, "Peing", "mostly people posting through Peing"),
        ({"price_plan": [("pro",)]}, "price plan pro", "mostly people whose price plan is pro"),
    ],
)
def test_communities_in_words(values, short, long):
    assert (describe_briefly(values), describe(values)) == (short, long)


def test_a_minority_is_not_called_most():
    assert describe({"location": [BOSTON]}, support=0.3) == "many people in Boston"


def test_a_users_value_cannot_steer_the_terminal():
    assert "\x1b" not in describe({"a\x1b[2J": [("b\x1b[2J",)]}) + value_name("location", ("\x1b[2J",))
