"""Independent normal priors on the population parameters. The values are not fitted to data."""

from crowdlens.wordle.crowd.simulator.features import is_letter_feature

IMPOSSIBLE_LOG_ODDS = -30.0
"""The log odds that disable a move."""

# Coefficients of a word's log recall, and of a move's log odds against solving.
_PRIOR_MEANS: dict[str, dict[str, float]] = {
    "opener": {
        "frequency": 1, "doubtful": -1, "plural": -1, "past": -1, "repeats": -3,
        "common_letters": 1,
    },
    "recall": {
        "frequency": 0.5, "doubtful": -1, "plural": -2, "past": -1, "repeats": -0.5,
        "common_letters": 0.2, "usual_pairs": 0.2,
    },
    "late": {"common_letters": -0.1, "repeats": 0.2},
    "probe": {
        "turn1": IMPOSSIBLE_LOG_ODDS, "turn2": -0.5, "turn3": -1.5, "turn4": -2, "turn5": -2.5,
        "turn6": IMPOSSIBLE_LOG_ODDS,
        "recall": -0.3, "candidates": 0.3, "style": 1, "greens": -0.3, "yellows": -0.3,
    },
    "stall": {
        "turn1": IMPOSSIBLE_LOG_ODDS, "turn2": -1, "turn3": -1.5, "turn4": -1.5, "turn5": -2,
        "turn6": -2,
        "recall": -0.3, "candidates": -0.3, "skill": -0.5,
    },
    "look_up": {"turn1": -6, "turn2": -4, "turn3": -4, "turn4": -4, "turn5": -3, "turn6": -2},
}  # fmt: skip

_PRIOR_SDS = {"opener": 0.3, "recall": 0.4, "late": 0.2, "probe": 0.3, "stall": 0.3}
_LETTER_PRIOR_SDS = {"opener": 0.2, "recall": 0.15, "late": 0.05}


def get_prior(name: str, *, hard_mode: bool = False) -> tuple[float, float]:
    """Return the prior mean and standard deviation of a parameter such as ``recall.plural``.

    A standard deviation of zero fixes the parameter at its mean. ``hard_mode`` disables probes.
    """
    group, _, term = name.partition(".")
    if hard_mode and group == "probe":
        return (IMPOSSIBLE_LOG_ODDS if term.startswith("turn") else 0.0), 0.0
    mean = float(_PRIOR_MEANS[group].get(term, 0))
    if mean == IMPOSSIBLE_LOG_ODDS or (term in ("favourite", "popularity") and group != "opener"):
        return mean, 0.0
    if term.startswith("turn"):
        return mean, 1.0
    return mean, (_LETTER_PRIOR_SDS if is_letter_feature(term) else _PRIOR_SDS).get(group, 0.0)
