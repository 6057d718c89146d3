"""Tallies of costly work. Tests guard speed by these, because timings vary and counts do not."""

from collections import Counter

work: Counter[str] = Counter()
