"""The gazetteer: countries, regions and towns, found by name or by coordinates.

It is a few flat arrays (see tools/build_places.py), so it loads at once and a name costs memory
only once somebody has used it.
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
"""The place above all countries."""
OPENS_A_NAME = 255
"""In place of a trust: these words are the start of a longer name. It sorts after their senses."""
BUCKET_SHIFT, KEY_MASK = 48, 0xFFFFFFFF
"""A name's key chooses a bucket by its top bits; the low ones tell the bucket's names apart."""

KM_A_DEGREE = 111.2
FARTHEST_TOWN_KM = 150
"""Beyond this from every town, a point is at sea or in the wild, and has no place."""


class Sense(Struct, gc=False):
    """One place that a name may mean."""

    place: int
    region: int
    """`NOWHERE` unless the place is a town in a known region."""
    country: int
    """A country's own number, for a country."""
    prior: int
    """Tenths of a power of ten: roughly how many of the people who post live there."""
    trust: int


Entry: TypeAlias = tuple[list[Sense], bool]
_NO_ENTRY: Entry = ([], False)


class Gazetteer:
    """Places are numbered countries first, then regions, then towns from south to north."""

    def __init__(self) -> None:
        with np.load(TABLES / "places.npz") as table:
            arrays = dict(table)
        self.first_region, self.first_town = arrays["firsts"].tolist()
        self._names: bytes = arrays["names"].tobytes()
        self._latitudes, self._longitudes = arrays["latitudes"], arrays["longitudes"]
        self._radii, self._parent_array = arrays["radii"], arrays["parents"]
        # A memoryview gives one Python number several times faster than an array does.
        self._name_bounds, self._parents = arrays["name_bounds"].data, arrays["parents"].data
        self._buckets, self._keys = arrays["buckets"].data, arrays["keys"].data
        self._places, self._priors = arrays["places"].data, arrays["priors"].data
        self._trusts = arrays["trusts"].data
        self.look_up = lru_cache(1 << 15)(self._look_up)
        self.countries = {self._name(place): place for place in range(1, self.first_region)}

    def _look_up(self, name: str) -> Entry:
        """What a plainly spelled name may mean, likeliest first, and whether longer names start with it."""
        key = key_of(name)
        bucket, key, keys = key >> BUCKET_SHIFT, key & KEY_MASK, self._keys
        at = bisect_left(keys, key, self._buckets[bucket], stop := self._buckets[bucket + 1])
        if at == stop or keys[at] != key:
            return _NO_ENTRY
        senses: list[Sense] = []
        parents = self._parents
        while at < stop and keys[at] == key:
            if (trust := self._trusts[at]) == OPENS_A_NAME:
                return senses, True
            parent = parents[place := self._places[at]]
            if country := parents[parent]:
                senses.append(Sense(place, parent, country, self._priors[at], trust))
            else:
                senses.append(Sense(place, NOWHERE, parent or place, self._priors[at], trust))
            at += 1
        return senses, False

    def path(self, place: int) -> ValuePath:
        return (*path_of(self._parents[place]), self._name(place)) if place else ()

    def common_ancestor(self, one: int, other: int) -> int:
        while one != other:
            # A parent's number is below its children's.
            one, other = min(one, other), self._parents[max(one, other)]
        return one

    def position(self, place: int) -> tuple[float, float]:
        return self._latitudes.item(place), self._longitudes.item(place)

    def km_between(self, one: int, other: int) -> float:
        (north, east), (other_north, other_east) = self.position(one), self.position(other)
        return KM_A_DEGREE * math.hypot(
            north - other_north, (east - other_east) * math.cos(math.radians(north))
        )

    def at(self, latitude: float, longitude: float, country: int = NOWHERE) -> int:
        """The town that a point is in or, out of town, its region. A known `country` settles borders."""
        for reach_km in (25, FARTHEST_TOWN_KM):
            band = np.array([-reach_km, reach_km], np.float32) / KM_A_DEGREE + latitude
            start, stop = self._latitudes[self.first_town :].searchsorted(band) + self.first_town
            east = (self._longitudes[start:stop] - longitude + 180) % 360 - 180
            east *= math.cos(math.radians(latitude))
            km = KM_A_DEGREE * np.hypot(self._latitudes[start:stop] - latitude, east)
            near = np.flatnonzero(km < reach_km)
            towns, km = near + start, km[near]
            regions = self._parent_array[towns]
            if country:
                km[(self._parent_array[regions] != country) & (regions != country)] = np.inf
            if len(km) and km.min() < reach_km:
                # The nearest town gives the region; within it, a city reaches further than a village.
                region = regions[km.argmin()]
                reaches = np.where(regions == region, km / self._radii[towns], np.inf)
                return int(towns[reaches.argmin()] if reaches.min() <= 1 else region)
        return country

    def _name(self, place: int) -> str:
        return self._names[self._name_bounds[place] : self._name_bounds[place + 1]].decode()


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer()


@lru_cache(1 << 14)
def path_of(place: int) -> ValuePath:
    return gazetteer().path(place)


@lru_cache(1 << 12)
def coordinates(path: ValuePath) -> tuple[float, float] | None:
    """Latitude and longitude: a town's own, or the middle of a region's or a country's people.

    A path that the gazetteer knows only in part gets the position of that part.
    """
    if not path:
        return None
    places = gazetteer()
    senses, _ = places.look_up(name_key(path[-1]))
    found = [sense.place for sense in senses if path_of(sense.place) == path]
    if len(path) == 1 and path[0] in places.countries:
        found = [places.countries[path[0]]]
    return places.position(found[0]) if found else coordinates(path[:-1])
