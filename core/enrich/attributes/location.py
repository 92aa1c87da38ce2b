"""Where an author is: by the post's coordinates, then its tagged place, then the profile's text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from trendtop.core.enrich.attributes.place_mentions import FLAGS, Mention, mentions_in
from trendtop.core.enrich.attributes.place_names import Trust
from trendtop.core.enrich.attributes.places import NOWHERE, Sense, gazetteer, path_of
from trendtop.core.model.events import Geotag, Post, ValuePath

LONGEST_TEXT = 160
"""Characters read; no service's location field is longer."""

# Differences between priors, which are tenths of a power of ten.
RIVAL = 3
"""A namesake this close to the likeliest place makes a name ambiguous."""
PLAUSIBLE = 10
"""A namesake this close may be meant when the text lists another place in its country."""
WELL_KNOWN = 48
"""A town from this prior up needs only its country, even if its name is a word: "Cali, Colombia"."""
WORLD_FAMOUS = 57
"""A lesser name before a region or a country is taken for a village of the same name there."""
BY_REGION, BY_COUNTRY = 123, 100
"""What it is worth to be confirmed by another name; any confirmation outweighs any prior."""
SAME_CITY_KM = 30

_COORDINATES = re.compile(r"([-\d](?<![\d.].)\d{0,2}\.\d{3,}) ?[, ] ?(-?\d{1,3}\.\d{3,})")
_ALONE = int(Trust.ALONE)


def locations(posts: Sequence[Post]) -> list[ValuePath]:
    return [(post.geotag and _tagged(post.geotag)) or location_of(post.author.location) for post in posts]


@lru_cache(1 << 15)
def location_of(text: str) -> ValuePath:
    """(country, region, city), as far as a profile's text is clear about them."""
    text = text[:LONGEST_TEXT]
    if "." in text and (point := _COORDINATES.search(text)):
        return _at(float(point[1]), float(point[2]), NOWHERE)
    mentions = mentions_in(text)
    return path_of(_resolve(mentions)) if mentions else ()


def _tagged(geotag: Geotag) -> ValuePath:
    country = gazetteer().countries.get(geotag.country.upper(), NOWHERE)
    if geotag.latitude is not None and geotag.longitude is not None:
        path = _at(geotag.latitude, geotag.longitude, country)
        if len(path) > 1:
            return path
    return _named_in(geotag.place, country) if country else location_of(geotag.place)


def _at(latitude: float, longitude: float, country: int) -> ValuePath:
    # Apps with no fix send zeros. The comparisons also refuse NaN.
    if not (abs(latitude) <= 90 and abs(longitude) <= 180) or latitude == longitude == 0:
        return ()
    return _near(round(latitude, 2), round(longitude, 2), country)


@lru_cache(1 << 14)
def _near(latitude: float, longitude: float, country: int) -> ValuePath:
    return path_of(gazetteer().at(latitude, longitude, country))


@lru_cache(1 << 13)
def _named_in(place: str, country: int) -> ValuePath:
    """A service's own name for a place, whose country is certain."""
    mentions = mentions_in(place[:LONGEST_TEXT])
    for mention in mentions:
        mention.senses = [sense for sense in mention.senses if sense.country == country]
        if mention.needs <= _ALONE:
            mention.needs = int(Trust.WORD)
    return path_of(_resolve([mention for mention in mentions if mention.senses]) or country)


def _resolve(mentions: list[Mention]) -> int:
    """The one place that fits all the believable names; `NOWHERE` if they are in two countries."""
    if len(mentions) == 1:
        return _by_itself(mentions[0])
    place, used = _confirmed(mentions)
    if len(used) == len(mentions):
        return place
    others = [mention for mention in mentions if mention not in used and _by_itself(mention)]
    if others and not used:
        # Start from the widest place, since a town before it may be one that the gazetteer lacks.
        others.sort(key=lambda mention: (bool(mention.senses[0].region), -mention.senses[0].prior))
        used = [others.pop(0)]
        place = _by_itself(used[0])
    for mention in others:
        place = place and _beside(place, used, mention)
    return place


def _beside(place: int, used: list[Mention], other: Mention) -> int:
    """What is left of a place, read from the `used` names, when the text names another too."""
    places, likeliest = gazetteer(), other.senses[0]
    same_address = other.address == used[0].address
    if same_address and likeliest.region and likeliest.prior < WORLD_FAMOUS:
        settled = len(used) > 1 or place < places.first_town
        if settled or likeliest.prior <= used[0].senses[0].prior - PLAUSIBLE:
            return place
    narrowest = NOWHERE
    for sense in other.senses:
        if sense.prior >= likeliest.prior - PLAUSIBLE:
            shared = places.common_ancestor(sense.place, place)
            if shared and min(place, sense.place) >= places.first_town:
                shared = place if places.km_between(place, sense.place) < SAME_CITY_KM else shared
            narrowest = max(narrowest, place if shared and shared == sense.place else shared)
    return narrowest


def _by_itself(mention: Mention) -> int:
    """What a name means with nothing to confirm it."""
    senses = mention.senses
    if len(senses) == 1:
        return senses[0].place if senses[0].trust >= mention.needs else NOWHERE
    for best in senses:
        if best.trust >= mention.needs:
            break
    else:
        return NOWHERE
    if mention.follows and best.region:
        # After a town that is not known, "LA" and "New York" are the states.
        for wider in senses:
            if wider.country == best.country and not wider.region and wider.trust >= mention.needs:
                return wider.place
    if best is senses[0] and senses[1].prior <= best.prior - RIVAL:
        return best.place
    return _shared(best, [sense for sense in senses if sense.prior > best.prior - RIVAL and sense.trust])


def _shared(best: Sense, rivals: list[Sense]) -> int:
    """As much of a place as its namesakes have in common with it. A town and its own region agree."""
    place = best.place
    for rival in rivals:
        if rival.place not in (best.place, best.region) and best.place not in (rival.region, rival.country):
            place = gazetteer().common_ancestor(place, rival.place)
    return place


def _confirmed(mentions: list[Mention]) -> tuple[int, list[Mention]]:
    """The best place whose region or country is named too, and the mentions that this accounts for."""
    areas: dict[int, list[tuple[Mention, Sense]]] = {}
    for mention in mentions:
        for sense in mention.senses:
            if sense.place and not sense.region:
                areas.setdefault(sense.place, []).append((mention, sense))
    readings: list[tuple[int, Sense, list[Mention]]] = []
    for mention in mentions if areas else ():
        for sense in mention.senses:
            if sense.country not in areas and sense.region not in areas:
                continue
            in_region, in_country = areas.get(sense.region, ()), areas.get(sense.country, ())
            # An ordinary word that names a village needs more than a country: "Earth, USA".
            if not (in_region or sense.trust or sense.prior >= WELL_KNOWN):
                continue
            score, used = sense.prior, [mention]
            for named, worth in (in_region, BY_REGION), (in_country, BY_COUNTRY):
                for other, meaning in named:
                    if other not in used and _confirms(other, meaning, mention, sense):
                        score += worth
                        used.append(other)
                        break
            if len(used) > 1:
                readings.append((score, sense, used))
    if len(readings) < 2:
        return (readings[0][1].place, readings[0][2]) if readings else (NOWHERE, [])
    top, best, used = max(readings, key=itemgetter(0))
    close = [sense for score, sense, others in readings if score > top - RIVAL and others[0] is used[0]]
    return _shared(best, [sense for sense in close if sense.country == best.country]), used


def _confirms(area: Mention, meaning: Sense, mention: Mention, sense: Sense) -> bool:
    """Whether the name of an area really goes with this sense of a name."""
    if not mention.tidy and sense.trust < _ALONE:
        return False
    likeliest = mention.senses[0]
    if sense.prior < likeliest.prior - PLAUSIBLE:
        # "Paris / Texas" is two places, "Mexico, USA" two countries, and neither means a small town.
        two_countries = likeliest.place == likeliest.country and meaning.place == meaning.country
        if area.address not in (mention.address, FLAGS) or (two_countries and sense.region):
            return False
    if meaning.trust >= _ALONE:
        return area.tidy or meaning.trust > _ALONE or area.number == mention.number + 1
    return area.tidy and area.number > mention.number
