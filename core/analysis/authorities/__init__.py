"""This package finds a topic's authorities: the accounts worth reading on it.

Reference: Aditya Pal and Scott Counts, "Identifying Topical Authorities in Microblogs", WSDM 2011, as the
authors' slides give it. In this package "the slides" refers to them. docs/authorities.md lists every
departure from them.

Reading order
-------------
`listing` runs the steps. `interactions` finds who reposted, mentioned and answered whom, and `votes`
discounts bought and traded attention. `applause` adds likes and stated counts. `candidates` picks the
accounts to rank, `metrics` and `features` describe them, and `ranking` orders them with the help of a
`mixture`. The thresholds are in `thresholds`.
"""

from trendtop.core.analysis.authorities.listing import find_authorities

__all__ = ["find_authorities"]
