"""Infers where an author is, from the post's coordinates, its tagged place, or else the profile's text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

from trendtop.core.enrich.attributes.place_names import Reliability
from trendtop.core.enrich.attributes.places import NOWHERE, THRESHOLDS, PlaceCandidate, gazetteer, path_of
from trendtop.core.enrich.attributes.toponyms import FLAGS, Toponym, toponyms_in
from trendtop.core.model.events import Geotag, Post, ValuePath

_COORDINATES = re.compile(r"([-\d](?<![\d.].)\d{0,2}\.\d{3,}) ?[, ] ?(-?\d{1,3}\.\d{3,})")
_ALONE = int(Reliability.ALONE)


def locations(posts: Sequence[Post]) -> list[ValuePath]:
    """Return the location of each post's author; empty where it is unknown."""
    return [(post.geotag and _tagged(post.geotag)) or location_of(post.author.location) for post in posts]


@lru_cache(1 << 15)
def location_of(text: str) -> ValuePath:
    """Return the country, region and town in a profile's text, as far as it is clear about them."""
    text = text[: THRESHOLDS.max_text_chars]
    if "." in text and (point := _COORDINATES.search(text)):
        return _at(float(point[1]), float(point[2]), NOWHERE)
    toponyms = toponyms_in(text)
    return path_of(_resolve(toponyms)) if toponyms else ()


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
    """Resolve a service's own name for a place, whose country is certain."""
    toponyms = toponyms_in(place[: THRESHOLDS.max_text_chars])
    for toponym in toponyms:
        toponym.candidates = [each for each in toponym.candidates if each.country == country]
        # The service names only real places, so even a name that is also a word is believed.
        if toponym.min_reliability <= _ALONE:
            toponym.min_reliability = Reliability.WORD
    return path_of(_resolve([toponym for toponym in toponyms if toponym.candidates]) or country)


def _resolve(toponyms: list[Toponym]) -> int:
    """Return the one place that fits all the believable names; `NOWHERE` if they are in two countries."""
    if len(toponyms) == 1:
        return _unconfirmed(toponyms[0])
    place, used = _confirmed(toponyms)
    if len(used) == len(toponyms):
        return place
    others = [toponym for toponym in toponyms if toponym not in used and _unconfirmed(toponym)]
    if others and not used:
        # Start from the widest place, since a town before it may be one that the gazetteer lacks.
        others.sort(key=lambda toponym: (bool(toponym.candidates[0].region), -toponym.candidates[0].prior))
        used = [others.pop(0)]
        place = _unconfirmed(used[0])
    for toponym in others:
        place = place and _combine(place, used, toponym)
    return place


def _combine(place: int, used: list[Toponym], other: Toponym) -> int:
    """Widen or narrow a place, which was read from the `used` names, to fit one more name."""
    places, likeliest = gazetteer(), other.candidates[0]
    same_address = other.address == used[0].address
    if same_address and likeliest.region and likeliest.prior < THRESHOLDS.min_famous_prior:
        certain = len(used) > 1 or place < places.first_town
        if certain or likeliest.prior <= used[0].candidates[0].prior - THRESHOLDS.plausible_gap:
            return place
    narrowest = NOWHERE
    for candidate in other.candidates:
        if candidate.prior >= likeliest.prior - THRESHOLDS.plausible_gap:
            shared = places.common_ancestor(candidate.place, place)
            if shared and min(place, candidate.place) >= places.first_town:
                shared = (
                    place if places.km_between(place, candidate.place) < THRESHOLDS.same_city_km else shared
                )
            narrowest = max(narrowest, place if shared and shared == candidate.place else shared)
    return narrowest


def _unconfirmed(toponym: Toponym) -> int:
    """Return the place that a name means when no other name confirms it."""
    candidates, needed = toponym.candidates, toponym.min_reliability
    if len(candidates) == 1:
        return candidates[0].place if candidates[0].reliability >= needed else NOWHERE
    believed = [each for each in candidates if each.reliability >= needed]
    if not believed:
        return NOWHERE
    best = believed[0]
    if toponym.follows and best.region:
        # After a town that is not known, "LA" and "New York" are the states.
        for wider in believed:
            if wider.country == best.country and not wider.region:
                return wider.place
    floor = best.prior - THRESHOLDS.rival_gap
    if best is candidates[0] and candidates[1].prior <= floor:
        return best.place
    return _shared(best, [each for each in candidates if each.prior > floor and each.reliability])


def _shared(best: PlaceCandidate, rivals: list[PlaceCandidate]) -> int:
    """Return as much of a place as its namesakes have in common with it. A town and its region agree."""
    place = best.place
    for rival in rivals:
        if rival.place not in (best.place, best.region):
            place = gazetteer().common_ancestor(place, rival.place)
    return place


def _confirmed(toponyms: list[Toponym]) -> tuple[int, list[Toponym]]:
    """Return the best place whose region or country is named too, and the toponyms that it accounts for."""
    areas: dict[int, list[tuple[Toponym, PlaceCandidate]]] = {}
    for toponym in toponyms:
        for candidate in toponym.candidates:
            if candidate.place and not candidate.region:
                areas.setdefault(candidate.place, []).append((toponym, candidate))
    within_areas = [
        (toponym, candidate)
        for toponym in toponyms
        for candidate in toponym.candidates
        if candidate.country in areas or candidate.region in areas
    ]
    readings: list[tuple[int, PlaceCandidate, list[Toponym]]] = []
    well_known, rival_gap = THRESHOLDS.min_well_known_prior, THRESHOLDS.rival_gap
    for toponym, candidate in within_areas:
        in_region, in_country = areas.get(candidate.region, ()), areas.get(candidate.country, ())
        # An ordinary word that names a village needs more than a country: "Earth, USA".
        if in_region or candidate.reliability or candidate.prior >= well_known:
            score, used = candidate.prior, [toponym]
            for named, bonus in (in_region, THRESHOLDS.region_bonus), (in_country, THRESHOLDS.country_bonus):
                for other, meaning in named:
                    if other not in used and _confirms(other, meaning, toponym, candidate):
                        score += bonus
                        used.append(other)
                        break
            if len(used) > 1:
                readings.append((score, candidate, used))
    if len(readings) < 2:
        return (readings[0][1].place, readings[0][2]) if readings else (NOWHERE, [])
    top, best, used = max(readings, key=itemgetter(0))
    close = [each for score, each, names in readings if score > top - rival_gap and names[0] is used[0]]
    return _shared(best, [each for each in close if each.country == best.country]), used


def _confirms(area: Toponym, meaning: PlaceCandidate, toponym: Toponym, candidate: PlaceCandidate) -> bool:
    """Tell whether `area`, read as `meaning`, really goes with this candidate for `toponym`."""
    if not toponym.isolated and candidate.reliability < _ALONE:
        return False
    likeliest = toponym.candidates[0]
    if candidate.prior < likeliest.prior - THRESHOLDS.plausible_gap:
        # "Paris / Texas" is two places, "Mexico, USA" two countries, and neither means a small town.
        two_countries = likeliest.place == likeliest.country and meaning.place == meaning.country
        if area.address not in (toponym.address, FLAGS) or (two_countries and candidate.region):
            return False
    if meaning.reliability >= _ALONE:
        return area.isolated or meaning.reliability > _ALONE or area.index == toponym.index + 1
    return area.isolated and area.index > toponym.index
