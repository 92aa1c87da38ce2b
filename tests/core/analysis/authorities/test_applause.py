from trendtop.core import Account, Engine, Like, Post

START = 1_800_000_000


def posts(**counts):
    return [
        Post(f"p{n}", START + n, Account(f"u{n}", f"u{n}"), f"thought {n} on #kites")
        if f"u{n}" not in counts
        else Post(f"p{n}", START + n, Account(f"u{n}", f"u{n}"), f"news {n} of #kites", **counts[f"u{n}"])
        for n in range(15)
    ]


def authorities(events):
    engine = Engine()
    engine.feed(events)
    listed, detailed = engine.snapshot().topics[0].authorities, engine.detail("#kites").topic.authorities
    assert listed == detailed
    return [(each.handle, each.reason) for each in listed]


def test_likes_make_authorities_and_each_person_counts_once():
    likes = [Like(f"fan{n}", "p1", "u1") for n in range(40)] + [Like(f"fan{n}", "p2", "u2") for n in range(8)]
    likes += (
        [Like(f"fan{n}", "p3", "u3") for n in range(7)]
        + [Like("u3", "p3", "u3")]
        + [Like("one", "p4", "u4")] * 50
    )
    assert authorities(posts() + likes) == [("u1", "liked by 40"), ("u2", "liked by 8")]


def test_withdrawn_likes_do_not_count():
    likes = [Like(f"fan{n}", "p1", "u1", "1") for n in range(10)]
    assert authorities(posts() + likes + [Like(f"fan{n}", id="1", undone=True) for n in range(5)]) == []


def test_stated_counts_stand_in_where_a_source_has_only_those():
    events = posts(u1={"reposts": 3, "likes": 1}, u2={"reposts": 120, "likes": 900}, u3={"likes": 3})
    assert authorities(events) == [("u2", "120 reposts, 900 likes"), ("u1", "3 reposts, 1 like")]


def test_stated_counts_do_not_displace_reposts_that_were_seen():
    events = posts(u9={"reposts": 5000})
    events += [Post(f"r{n}", START + 20, Account(f"r{n}"), repost_of=events[n % 3]) for n in range(12)]
    assert {handle for handle, _ in authorities(events)} == {"u0", "u1", "u2"}
