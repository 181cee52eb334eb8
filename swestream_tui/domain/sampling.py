"""What a random sample of verdicts shows about all of them."""

import math

CONFIDENCE = 0.95


def most_wrong(wrong: int, read: int) -> float:
    """The share of wrong verdicts that the sample rules out at `CONFIDENCE`: the one-sided Clopper-Pearson bound."""
    low, high = wrong / read, 1.0
    while high - low > 1e-6:
        share = (low + high) / 2
        so_few = sum(math.comb(read, n) * share**n * (1 - share) ** (read - n) for n in range(wrong + 1))
        low, high = (share, high) if so_few > 1 - CONFIDENCE else (low, share)
    return high


def summary(wrong: int, read: int) -> str:
    bound = math.ceil(100 * most_wrong(wrong, read))
    return f"{wrong:,} wrong in {read:,} read, so under {bound}% with {CONFIDENCE:.0%} confidence"
