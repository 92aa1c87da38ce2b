"""Looks up countries, regions and towns in the gazetteer, by name or by coordinates.

The gazetteer is a few flat arrays (see tools/build_places.py), so it loads at once and a name costs
memory only once somebody has used it.
"""

import math
from bisect import bisect_left
from functools import cache, lru_cache
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from trendtop.core.common.hashing import key_of
from trendtop.core.enrich.attributes.place_names import name_key
from trendtop.core.model.events import ValuePath
from trendtop.core.model.tables import TABLES

NOWHERE = 0
"""Stands for no place, and is the parent of every country."""
PREFIX = 255
"""Stored as a reliability, it marks the start of a longer name. It sorts after that key's candidates."""
BUCKET_SHIFT, KEY_MASK = 48, 0xFFFFFFFF
"""A name's key chooses a bucket by its top bits; the low ones tell the bucket's names apart."""

KM_PER_DEGREE = 111.2


class LocationThresholds(Struct, frozen=True):
    """Holds the thresholds that choose among places. Priors are in the unit of `PlaceCandidate.prior`."""

    rival_gap: int = 3
    """A namesake with over half the likeliest place's people makes a name ambiguous."""
    plausible_gap: int = 10
    """A namesake with a tenth of the people may still be meant, when the text names a place near it."""
    min_well_known_prior: int = 48
    """Such a town needs only its country beside it, even if its name is a word: "Cali, Colombia"."""
    min_famous_prior: int = 57
    """A lesser name before a region or a country is taken for a village of the same name there."""
    region_bonus: int = 123
    """Is added when the text names a town's region, which is better evidence than its country."""
    country_bonus: int = 100
    """Is added when the text names a place's country. It outweighs any prior."""
    same_city_km: int = 30
    """Two towns that are closer than this are a city and its suburb."""
    max_town_km: int = 150
    """Beyond this from every town, a point is at sea or in the wild, and has no place."""
    max_other_words: int = 3
    """With more words than this around it, a name is in a sentence, not an address."""
    max_text_chars: int = 160
    """Only this much is read. No service's location field is longer."""


THRESHOLDS = LocationThresholds()


class PlaceCandidate(Struct, gc=False):
    """Describes one place that a name may mean. Places are given by their numbers in the gazetteer."""

    place: int
    region: int
    """`NOWHERE` unless the place is a town in a known region."""
    country: int
    """A country's own number, for a country."""
    prior: int
    """Ten times the base-10 logarithm of roughly how many people there post."""
    reliability: int
    """The `Reliability` of the name for this place."""


NameMatch: TypeAlias = tuple[list[PlaceCandidate], bool]
"""The places that a name may mean, likeliest first, and whether longer names start with it."""
_NO_MATCH: NameMatch = ([], False)


class Gazetteer:
    """Holds the places, numbered countries first, then regions, then towns from south to north.

    `look_up(name)` gives the `NameMatch` of a plainly spelled name, `countries` maps ISO codes to numbers,
    and `parents[place]` is the region or country that holds a place.
    """

    def __init__(self) -> None:
        with np.load(TABLES / "places.npz") as table:
            arrays = dict(table)
        self.first_region, self.first_town = arrays["firsts"].tolist()
        self._names: bytes = arrays["names"].tobytes()
        self._latitudes, self._longitudes = arrays["latitudes"], arrays["longitudes"]
        self._radii, self._parent_array = arrays["radii"], arrays["parents"]
        # A memoryview gives one Python number several times faster than an array does.
        self._name_bounds, self.parents = arrays["name_bounds"].data, arrays["parents"].data
        self._buckets, self._keys = arrays["buckets"].data, arrays["keys"].data
        self._places, self._priors = arrays["places"].data, arrays["priors"].data
        self._reliabilities = arrays["reliabilities"].data
        self.look_up = lru_cache(1 << 15)(self._look_up)
        self.countries = {self.name(place): place for place in range(1, self.first_region)}

    def _look_up(self, name: str) -> NameMatch:
        """Find a name's rows by binary search within its bucket."""
        key = key_of(name)
        bucket, key, keys = key >> BUCKET_SHIFT, key & KEY_MASK, self._keys
        at = bisect_left(keys, key, self._buckets[bucket], stop := self._buckets[bucket + 1])
        if at == stop or keys[at] != key:
            return _NO_MATCH
        candidates: list[PlaceCandidate] = []
        while at < stop and keys[at] == key:
            if (reliability := self._reliabilities[at]) == PREFIX:
                return candidates, True
            parent = self.parents[place := self._places[at]]
            region, country = (
                (parent, above) if (above := self.parents[parent]) else (NOWHERE, parent or place)
            )
            candidates.append(PlaceCandidate(place, region, country, self._priors[at], reliability))
            at += 1
        return candidates, False

    def common_ancestor(self, one: int, other: int) -> int:
        """Return the smallest place that holds both; `NOWHERE` if they are in different countries."""
        while one != other:
            # A parent's number is below its children's.
            one, other = min(one, other), self.parents[max(one, other)]
        return one

    def position(self, place: int) -> tuple[float, float]:
        """Return a place's latitude and longitude."""
        return self._latitudes.item(place), self._longitudes.item(place)

    def km_between(self, one: int, other: int) -> float:
        """Return the distance between two places, on a flat map, which is good for short distances."""
        (north, east), (north_2, east_2) = self.position(one), self.position(other)
        return KM_PER_DEGREE * math.hypot(north - north_2, (east - east_2) * math.cos(math.radians(north)))

    def at(self, latitude: float, longitude: float, country: int = NOWHERE) -> int:
        """Return a point's town or, out of town, its region. A known `country` decides near a border."""
        # Most points have a town close by, and a narrow band of latitudes is far quicker to search.
        for search_km in (25, THRESHOLDS.max_town_km):
            band = np.array([-search_km, search_km], np.float32) / KM_PER_DEGREE + latitude
            start, stop = self._latitudes[self.first_town :].searchsorted(band) + self.first_town
            east = (self._longitudes[start:stop] - longitude + 180) % 360 - 180
            east *= math.cos(math.radians(latitude))
            km = KM_PER_DEGREE * np.hypot(self._latitudes[start:stop] - latitude, east)
            near = np.flatnonzero(km < search_km)
            towns, km = near + start, km[near]
            regions = self._parent_array[towns]
            if country:
                km[(self._parent_array[regions] != country) & (regions != country)] = np.inf
            if len(km) and km.min() < search_km:
                # The nearest town gives the region; within it, a city reaches further than a village.
                region = regions[km.argmin()]
                reaches = np.where(regions == region, km / self._radii[towns], np.inf)
                return int(towns[reaches.argmin()] if reaches.min() <= 1 else region)
        return country

    def name(self, place: int) -> str:
        """Return a town's or a region's name, or a country's ISO code."""
        return self._names[self._name_bounds[place] : self._name_bounds[place + 1]].decode()


gazetteer = cache(Gazetteer)
"""Returns the one `Gazetteer`, which is loaded on first use."""


@lru_cache(1 << 14)
def path_of(place: int) -> ValuePath:
    """Return the country, region and town of a place's number, as far as it has them."""
    return (*path_of(gazetteer().parents[place]), gazetteer().name(place)) if place else ()


@lru_cache(1 << 12)
def coordinates(path: ValuePath) -> tuple[float, float] | None:
    """Return the latitude and longitude of a town, or of the middle of a region's or a country's people.

    A path that the gazetteer knows only in part gets the position of that part, and an unknown one None.
    """
    if not path:
        return None
    places = gazetteer()
    if len(path) == 1 and path[0] in places.countries:
        return places.position(places.countries[path[0]])
    for candidate in places.look_up(name_key(path[-1]))[0]:
        if path_of(candidate.place) == path:
            return places.position(candidate.place)
    return coordinates(path[:-1])
