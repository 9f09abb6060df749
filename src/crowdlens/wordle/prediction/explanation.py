"""The causes of a word's difficulty, from counterfactual simulations."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from crowdlens.core.arrays import Floats
from crowdlens.core.errors import check_level
from crowdlens.core.io.reading import ReadOptions, Source
from crowdlens.core.io.tables import share_read_options
from crowdlens.core.result import Result, TableFactories
from crowdlens.wordle.crowd.calibration import to_day_numbers
from crowdlens.wordle.crowd.fitted import REFERENCE_ANSWER_COUNT, FittedCrowd
from crowdlens.wordle.crowd.word_simulation import WordSimulation
from crowdlens.wordle.data.results import Results
from crowdlens.wordle.fitting import FitSource
from crowdlens.wordle.prediction.crowd_options import CrowdOptions
from crowdlens.wordle.prediction.schedules import build_schedule, validate_schedule
from crowdlens.wordle.prediction.words import DRAW_COUNT, summarize_forecast
from crowdlens.wordle.schema import Mode

MAX_DISPLAYED_WORDS = 10
MIN_CAUSE_EFFECT = 0.03
"""A cause is omitted if its absolute effect on mean guesses is less than this."""

# Every feature that is in neither of these belongs to the cause "spelling".
_FEATURES_BY_CAUSE = {
    "frequency": ("frequency", "rare", "everyday"),
    "repeats": ("repeats", "double_letter", "first_letter_again"),
    "grammar": ("plural", "past", "verb"),
}
_EXCLUDED_FEATURES = ("answer", "doubtful", "favourite", "popularity")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Explanation(Result):
    """One word's difficulty, and its causes. Tiles are G for green, Y for yellow and - for grey.

    Attributes
    ----------
    summary
        One row: ``word``, ``percentile`` (the percentage of likely answers that are easier), and
        all of a prediction's columns, with each level's probability.
    causes
        ``cause, guesses, sentence``. ``guesses`` is what the cause adds to the mean, estimated
        by simulating without it. Causes overlap, so their effects are not additive.
    wasted
        ``word, tiles, players``: the percentage who play each consistent but wrong word.
    traps
        ``pattern, guesses_lost, words``: nearly green boards, and each player's wrong guesses at
        them on average.
    openers
        ``opener, tiles, players, candidates, mean_guesses, fail``: the percentage who start with
        it, the listed words that it leaves, and those players' expected results.
    games
        ``game, turn, guess, tiles, squares, move`` for a quick, a usual and a slow game.
    main_cause
        The fact behind the largest cause, as a clause, or None if there is no cause to report.
    """

    summary: pd.DataFrame
    causes: pd.DataFrame
    wasted: pd.DataFrame
    traps: pd.DataFrame
    openers: pd.DataFrame
    games: pd.DataFrame
    level: float
    main_cause: str | None = None

    def get_table_factories(self) -> TableFactories:
        names = ("causes", "summary", "wasted", "traps", "openers", "games")
        return {name: partial(getattr, self, name) for name in names}


def explain(
    word: str,
    *,
    data: Source | Results | None = None,
    fit: FitSource | None = None,
    mode: Mode | None = None,
    language: str | None = None,
    lexicon: Source | None = None,
    corrections: Source | None = None,
    level: float = 0.9,
    seed: int = 0,
    jobs: int | None = None,
    reading: ReadOptions = ReadOptions(),
) -> Explanation:
    """Return the difficulty of ``word`` relative to likely answers, and its causes.

    The options select the crowd, as in ``predict``.

    Examples
    --------
    >>> explain("watch").traps["pattern"][0]
    '_atch'
    """
    check_level(level)
    crowd_options = CrowdOptions(
        data=data, fit=fit, mode=mode, language=language, lexicon=lexicon, corrections=corrections
    )
    reading = share_read_options(reading, *crowd_options.input_files)
    crowd, notes = crowd_options.resolve_crowd([word], seed=seed, jobs=jobs, reading=reading)
    game_lexicon = crowd.game.lexicon
    dated_words = build_schedule(word, None, None, reading)
    dated_words, input_warnings = validate_schedule(
        dated_words, game_lexicon.language, game_lexicon.length, crowd.period
    )
    word = dated_words["word"].item()
    rng = np.random.default_rng(seed)
    forecast = crowd.forecast(dated_words, draws=DRAW_COUNT, rng=rng)
    summary = summarize_forecast(forecast, crowd.levels, level)
    percentile = 100 * np.mean(crowd.reference_mean_guesses < summary["mean_guesses"].item())
    summary.insert(0, "word", word)
    summary.insert(2, "percentile", percentile)

    simulation = WordSimulation(crowd, word, to_day_numbers(dated_words["date"]).item(), seed)
    traps = simulation.find_traps()
    causes = [
        *_compute_feature_causes(crowd, simulation, word),
        *_compute_trap_cause(simulation, traps),
    ]
    causes = [cause for cause in causes if abs(cause[1]) >= MIN_CAUSE_EFFECT]
    causes.sort(key=lambda cause: -abs(cause[1]))
    rows = [
        ("overall", np.nan, _describe_difficulty(summary.iloc[0])),
        *((name, cost, f"{fact}, which {_describe_effect(cost)}.") for name, cost, fact in causes),
        ("openers", np.nan, _describe_openers(crowd, simulation, word)),
        *_describe_wasted_guesses(simulation.wasted_guesses),
    ]
    return Explanation(
        summary=summary,
        causes=pd.DataFrame(rows, columns=["cause", "guesses", "sentence"]),
        wasted=simulation.wasted_guesses.head(MAX_DISPLAYED_WORDS),
        traps=traps.head(3).assign(
            words=lambda table: [
                " ".join(words.split()[:MAX_DISPLAYED_WORDS]) for words in table["words"]
            ]
        ),
        openers=simulation.compare_openers(MAX_DISPLAYED_WORDS),
        games=simulation.sample_typical_games(rng),
        level=level,
        main_cause=causes[0][2] if causes else None,
        notes=(*notes, *input_warnings, "All causes and games come from simulated players."),
    )


def _describe_difficulty(summary: pd.Series) -> str:
    return (
        f"{summary['word'].upper()} is {summary['difficulty']}: harder than "
        f"{summary['percentile']:.0f}% of likely answers, with {summary['mean_guesses']:.2f} "
        f"guesses on average and {summary['fail']:.1f}% failing."
    )


def _compute_feature_causes(
    crowd: FittedCrowd, simulation: WordSimulation, word: str
) -> list[tuple[str, float, str]]:
    """Return ``(cause, guesses, fact)`` for each group of features.

    ``guesses`` is the effect of that group relative to its mean over the reference answers.
    """
    game, names = crowd.game, np.array(crowd.game.feature_names)
    sample = game.lexicon.select_likely_answers(REFERENCE_ANSWER_COUNT)
    word_features = game.compute_answer_features([word])[0]
    mean_features = game.compute_answer_features(sample).mean(axis=0)
    groups = {
        cause: np.isin(names, group_features)
        for cause, group_features in _FEATURES_BY_CAUSE.items()
    }
    is_grouped = np.any(list(groups.values()), axis=0)
    groups["spelling"] = ~np.isin(names, _EXCLUDED_FEATURES) & ~is_grouped
    costs = {
        cause: simulation.compute_feature_cost(np.where(mask, mean_features, word_features))
        for cause, mask in groups.items()
    }

    entry = game.lexicon.get_entries([word])[0]
    repeated_letters = sorted({letter.upper() for letter in word if word.count(letter) > 1})
    only = "only " * (costs["repeats"] < 0)
    form = "a plural" if entry["plural"] else "a past tense" if entry["past"] else None
    facts = {
        "frequency": _describe_frequency(entry["zipf"], game.lexicon.get_entries(sample)["zipf"]),
        "repeats": f"It repeats {only}{' and '.join(repeated_letters)}"
        if repeated_letters
        else "It repeats no letter",
        "grammar": f"It is {form}, and players expect none"
        if form
        else f"It {'can' if entry['verb'] else 'cannot'} be a verb",
        "spelling": "Its letters and their order come to mind "
        f"{'less' if costs['spelling'] > 0 else 'more'} readily than most",
    }
    return [(cause, cost, facts[cause]) for cause, cost in costs.items()]


def _describe_frequency(zipf: float, reference_zipf: Floats) -> str:
    rarer_percent = 100 * np.mean(reference_zipf > zipf)
    comparison = (
        f"rarer than {rarer_percent:.0f}"
        if rarer_percent > 50
        else f"commoner than {100 - rarer_percent:.0f}"
    )
    return f"In print it is {comparison}% of likely answers"


def _compute_trap_cause(
    simulation: WordSimulation, traps: pd.DataFrame
) -> list[tuple[str, float, str]]:
    if traps.empty:
        return []
    pattern, words = traps["pattern"][0], traps["words"][0].split()
    suffix = " and others" * (len(words) > 5)
    fact = f"{pattern.upper()} also fits {', '.join(words[:5]).upper()}{suffix}"
    return [("trap", simulation.compute_candidate_cost(words), fact)]


def _describe_openers(crowd: FittedCrowd, simulation: WordSimulation, word: str) -> str:
    colored_counts = simulation.compute_mean_colored_tiles(
        [word, *crowd.game.lexicon.select_likely_answers(REFERENCE_ANSWER_COUNT)]
    )
    return (
        f"A first guess lights {colored_counts[0]:.1f} of its tiles on average, "
        f"against {colored_counts[1:].mean():.1f} for a likely answer."
    )


def _describe_wasted_guesses(wasted: pd.DataFrame) -> list[tuple[str, float, str]]:
    common = wasted[wasted["players"] >= 1].head(3)
    labels = [f"{row.word.upper()} ({row.players:.0f}%)" for row in common.itertuples()]
    sentence = f"Players most often lose a guess to {', '.join(labels)}."
    return [("wasted", np.nan, sentence)] if labels else []


def _describe_effect(guesses: float) -> str:
    return f"{'adds' if guesses > 0 else 'saves'} {abs(guesses):.2f} guesses"
