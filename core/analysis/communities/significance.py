"""Computes Fisher's one-sided exact test, on arrays and in logarithms.

The paper uses chi-squared (section 4.4), which fails on the small counts that most topics have. For a
table with a holders and b other authors in the topic, and c and d in the background,

    p = sum over i >= 0 of P(a + i, b - i, c - i, d + i)
    P(a, b, c, d) = (a + b)! (c + d)! (a + c)! (b + d)! / (a! b! c! d! (a + b + c + d)!)

SciPy has the test, but importing it would slow every start.
"""

import math

import numpy as np

from trendtop.core.common.arrays import Floats

_SMALL_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(64)])
_TERMS = 12


def fisher_log_p(count: Floats, known: Floats, others: Floats, others_known: Floats) -> Floats:
    """Return log p for `count` holders of `known`, against `others` of `others_known`.

    All the arrays have shape (n,). The result is 0 where the first share is not the greater. The
    tail's first terms are summed and the rest bounded by a geometric series, so p is never too small.
    The sizes are rounded, since missing levels make them fractions.
    """
    a, c = np.rint(count), np.rint(others)
    b, d = np.maximum(np.rint(known) - a, 0), np.maximum(np.rint(others_known) - c, 0)
    excess = a * d > b * c
    a, b, c, d = a[excess], b[excess], c[excess], d[excess]

    margins = log_factorial(a + b) + log_factorial(c + d) + log_factorial(a + c) + log_factorial(b + d)
    cells = log_factorial(a) + log_factorial(b) + log_factorial(c) + log_factorial(d)
    term, tail = np.ones(len(a)), np.zeros(len(a))
    for step in range(_TERMS + 1):
        ratio = np.maximum(b - step, 0) * np.maximum(c - step, 0) / ((a + step + 1) * (d + step + 1))
        tail += term if step < _TERMS else term / (1 - ratio)
        term *= ratio

    log_p = np.zeros(len(excess))
    log_p[excess] = np.minimum(margins - cells - log_factorial(a + b + c + d) + np.log(tail), 0)
    return log_p


def log_factorial(n: Floats) -> Floats:
    """Return log(n!) for each whole number in `n`: from a table, or by Stirling's series beyond it."""
    large = np.maximum(n, len(_SMALL_FACTORIALS))
    series = (large + 0.5) * np.log(large) - large + math.log(2 * math.pi) / 2 + 1 / (12 * large)
    return np.where(n < large, _SMALL_FACTORIALS.take(n.astype(np.int64), mode="clip"), series)
