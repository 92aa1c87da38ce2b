"""Names groups from invented subjects, in which one subgroup accounts for a theme."""

from trendtop.core.analysis.interests.grouping import FoundGroup
from trendtop.core.analysis.interests.naming import Name, names_of
from trendtop.core.analysis.interests.subjects import Subject
from trendtop.core.model.topics import topic_key

PHOTOS = {"#photography": 90, "#landscape": 40}
BOOKS = {"#booksky": 40, "#books": 20}
CYCLING = {"#cycling": 80, "#bikesky": 30}


def names(*groups, earlier=()):
    found = [
        FoundGroup(
            parent,
            number if earlier else -1,
            authors,
            [Subject(topic_key(name), voices, voices) for name, voices in subjects.items()],
            "",
            False,
            [],
        )
        for number, (parent, authors, subjects) in enumerate(groups)
    ]
    spellings = {topic_key(name): name for *_, subjects in groups for name in subjects}
    return [name.text for name in names_of(found, spellings, [*earlier])]


def test_a_theme_of_one_small_subgroup_does_not_name_the_whole_group():
    subgroups = (0, 200, PHOTOS), (0, 150, BOOKS)
    assert names((-1, 2000, PHOTOS | BOOKS), *subgroups) == ["photography & books", "photography", "books"]
    assert names((-1, 2000, PHOTOS | CYCLING), subgroups[0]) == ["cycling", "photography"]
    assert names((-1, 2000, PHOTOS | BOOKS), (0, 1500, PHOTOS)) == ["photography", ""]


def test_a_second_group_of_a_theme_is_set_apart_by_what_lasts():
    second = {"#photography": 70, "Harbour Fire": 30, "#macro": 25, "#landscape": 20}
    assert names((-1, 900, PHOTOS), (-1, 500, second)) == ["photography", "photography (#macro)"]
    twins = [Name("photography", ("photography",))] * 2
    assert names((-1, 900, PHOTOS), (-1, 500, second), earlier=twins)[1] == "photography (#macro)"
    assert names((-1, 900, PHOTOS), (-1, 500, PHOTOS), earlier=twins) == ["photography"] * 2
