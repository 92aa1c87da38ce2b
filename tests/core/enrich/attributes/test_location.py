import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trendtop.core.enrich.attributes.location import location_of, locations
from trendtop.core.enrich.attributes.places import coordinates, gazetteer, path_of
from trendtop.core.model.events import Account, Geotag, Post

OTTAWA = ("CA", "Ontario", "Ottawa")


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("Ottawa, ON", "CA/Ontario/Ottawa"),
        ("  ottawa ontario canada!! ", "CA/Ontario/Ottawa"),
        ("London", "GB/England/London"),
        ("London, Ontario", "CA/Ontario/London"),
        ("London, CA", "CA/Ontario/London"),
        ("Ontario, CA", "US/California/Ontario"),
        ("Paris, Texas", "US/Texas/Paris"),
        ("Tbilisi, Georgia", "GE/Tbilisi/Tbilisi"),
        ("Athens, Georgia", "US/Georgia/Athens"),
        ("Mobile, AL", "US/Alabama/Mobile"),
        ("Perth, WA", "AU/Western Australia/Perth"),
        ("Belém - PA", "BR/Pará/Belém"),
        ("Cali, Colombia", "CO/Valle del Cauca/Cali"),
        ("N.Y.C.", "US/New York/New York City"),
        ("Brooklyn, NY", "US/New York/New York City"),
        ("L.A.", "US/California/Los Angeles"),
        ("Tinyvale, LA", "US/Louisiana"),
        ("Tinyvale GA", "US/Georgia"),
        ("florida", "US/Florida"),
        ("usa", "US"),
        ("Puerto Rico, USA", "PR"),
        ("Trinidad & Tobago", "TT"),
        ("Springfield", "US"),
        ("Toronto / Ottawa", "CA/Ontario"),
        ("NYC ✈ LA", "US"),
        ("İSTANBUL", "TR/Istanbul/Istanbul"),
        ("München, Deutschland", "DE/Bavaria/Munich"),
        ("Москва, Россия", "RU/Moscow/Moscow"),
        ("جده", "SA/Mecca Region/Jeddah"),
        ("神奈川県横浜市中区", "JP/Kanagawa/Yokohama"),
        ("埼玉の端っこ", "JP/Saitama"),
        ("경기도 수원시", "KR/Gyeonggi-do/Suwon"),
        ("จ.เชียงใหม่", "TH/Chiang Mai/Chiang Mai"),
        ("Ｔｏｋｙｏ", "JP/Tokyo/Tokyo"),
        ("🇧🇷", "BR"),
        ("Valencia 🇻🇪", "VE/Carabobo/Valencia"),
        ("ÜT: 45.4201,-75.7003", "CA/Ontario/Ottawa"),
    ],
)
def test_profile_text(text, path):
    assert location_of(text) == tuple(path.split("/"))


@pytest.mark.parametrize(
    "text",
    [
        *[
            "",
            "the",
            "she/her",
            "Hogwarts",
            "Mars",
            "Planet Earth",
            "in my own world",
            "Europe",
            "地球",
            "18",
        ],
        *["South America", "not in London", "wishing I was in Paris", "0.00000,0.00000", "or", "follow ME"],
        *["USA / Canada", "London and Lagos", "Paris / Texas", "Mexico, USA", "🇺🇸🇲🇽", "Tokyo, Berlin"],
    ],
)
def test_jokes_and_two_countries_give_nothing(text):
    assert location_of(text) == ()


PIECES = ["paris", "in", "TX", "東京", "new", "york", "🇫🇷", "usa", "earth", "45.1234", *"県,/ .-\u0301ﷺ'"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
def test_any_text_gives_a_place_on_the_map_or_nothing(text):
    path = location_of(text)
    assert not path or (len(path) <= 3 and path[0] in gazetteer().countries)


def located(geotag):
    return locations([Post("1", 0, Account("a", location="Lisbon"), geotag=geotag)])[0]


def test_coordinates_come_before_the_place_and_the_place_before_the_profile():
    assert located(Geotag(45.42, -75.70, "", "Paris, France")) == OTTAWA
    assert located(Geotag(country="US", place="Paris, TX")) == ("US", "Texas", "Paris")
    assert located(Geotag(country="CA", place="London")) == ("CA", "Ontario", "London")
    assert located(Geotag(country="US", place="Normal")) == ("US", "Illinois", "Normal")
    assert located(Geotag(country="FR", place="Somebody's café")) == ("FR",)
    assert located(None)[0] == "PT"


@pytest.mark.parametrize("point", [(0, 0), (math.nan, 3), (91, 0), (-40, -120)])
def test_a_point_that_is_nowhere_leaves_the_profile(point):
    assert located(Geotag(*point))[0] == "PT"


def test_a_known_country_settles_a_border():
    assert located(Geotag(42.32, -83.04, "US"))[:2] == ("US", "Michigan")
    assert located(Geotag(42.32, -83.04, "CA"))[:2] == ("CA", "Ontario")


def test_a_point_in_a_district_is_in_its_city():
    assert located(Geotag(40.758, -73.986)) == ("US", "New York", "New York City")


@given(st.floats(-60, 70), st.floats(-180, 180))
def test_a_point_is_in_the_region_of_the_nearest_town(latitude, longitude):
    places = gazetteer()
    towns = slice(places.first_town, None)
    east = ((places._longitudes[towns] - longitude + 180) % 360 - 180) * math.cos(math.radians(latitude))
    km = 111.2 * ((places._latitudes[towns] - latitude) ** 2 + east**2) ** 0.5
    expected = path_of(places.first_town + int(km.argmin()))[:2] if km.min() < 150 else ()
    assert path_of(places.at(latitude, longitude))[:2] == expected


def test_paths_have_positions():
    assert coordinates(OTTAWA) == pytest.approx((45.41, -75.70), abs=0.05)
    assert (
        coordinates(("CA", "Ontario", "Unheard of")) == coordinates(("CA", "Ontario")) != coordinates(("CA",))
    )
    assert coordinates(("JP",)) == pytest.approx((35.5, 137.5), abs=2)
    assert coordinates(("Narnia",)) is coordinates(()) is None
