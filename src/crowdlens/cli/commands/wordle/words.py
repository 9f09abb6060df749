"""Commands about words: fit the crowd, then predict, explain and rank."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from crowdlens.cli.app import wordle
from crowdlens.cli.display import print_note, print_result
from crowdlens.cli.options import Compute, File, Force, Level, Output, Reading
from crowdlens.cli.wordle_options import Corrections, Language, Mode
from crowdlens.wordle.schema import Mode as PlayerMode

type OptionalPath = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Players")
@dataclass(frozen=True, kw_only=True)
class PlayerOptions:
    """Whose results are forecast.

    Parameters
    ----------
    data
        Results to fit first. Without this or --fit, the players are the New York Times's.
    fit
        A file from `wordle fit`.
    mode
        All players (the default), or those of normal or hard mode.
    language
        The words' language, such as de or es; en by default.
    lexicon
        A file of the words that your game accepts, in place of the language's own.
    """

    data: OptionalPath = None
    fit: str | None = None
    mode: PlayerMode | None = None
    language: str | None = None
    lexicon: Annotated[str | None, Parameter(name="--words")] = None
    corrections: Corrections = None


def _build_keywords(
    players: PlayerOptions, level: float, reading: Reading, compute: Compute
) -> dict[str, Any]:
    return vars(players) | {
        "level": level,
        "seed": compute.seed,
        "jobs": compute.jobs,
        "reading": reading.options,
    }


@wordle.command(name="fit")
def fit_crowd(
    file: File,
    /,
    *,
    output_path: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    force: Force = False,
    mode: Mode = "all",
    language: Language = "en",
    words: str | None = None,
    openers: str | None = None,
    prior: str | None = None,
    name: str | None = None,
    corrections: Corrections = None,
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Fit simulated players to a game's results.

    Parameters
    ----------
    output_path
        Save the fit to this JSON file, for the --fit of predict, explain and rank.
    words
        A file of the words that your game accepts, in place of the language's own.
    openers
        A table of word,count and perhaps mode: how often each first guess is played.
    prior
        An earlier fit to start from, perhaps to other players.
    name
        What forecasts should call these players.
    """
    from crowdlens.wordle.crowd.storage import FIT_FORMAT
    from crowdlens.wordle.fitting import fit

    if output_path is not None:
        FIT_FORMAT.validate_path(
            output_path, [file, words, openers, prior, corrections], force=force
        )
    with compute.activate():
        result = fit(
            file, mode=mode, language=language, corrections=corrections, lexicon=words,
            openers=openers, prior=prior, name=name, level=level, seed=compute.seed,
            jobs=compute.jobs, reading=reading.options,
        )  # fmt: skip
    if output_path is not None:
        result.save(output_path, force=force)
    print_result(result, output)
    if output_path is None:
        print_note("Nothing was saved: to keep the fit, pass -o FILE.")
    else:
        print_note(f"Saved {output_path}.")


@wordle.command(name="predict")
def predict_words(
    *word: str,
    date: str | None = None,
    schedule: OptionalPath = None,
    model: str = "crowd",
    openers: str | None = None,
    players: PlayerOptions = PlayerOptions(),
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Forecast how many will solve each word in one to six tries, or fail.

    Parameters
    ----------
    word
        Words of 4 to 8 letters.
    date
        The day on which they would run, as YYYY-MM-DD; by default today.
    schedule
        A table of date,word, in place of words and --date.
    model
        With --data: a published model such as forest or clr, or your own module:Class.
    openers
        With --data: a table of word,count that says how often each first guess is played.
    """
    from crowdlens.wordle.prediction.words import predict

    keywords = _build_keywords(players, level, reading, compute)
    with compute.activate():
        result = predict(
            word, date=date, schedule=schedule, model=model, openers=openers, **keywords
        )
    print_result(result, output, extra_tables=["levels"])


@wordle.command(name="explain")
def explain_word(
    word: str,
    /,
    *,
    players: PlayerOptions = PlayerOptions(),
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Say how hard a word is and why, with its traps, openers and typical games.

    Parameters
    ----------
    word
        A word of 4 to 8 letters.
    """
    from crowdlens.wordle.prediction.explanation import explain

    with compute.activate():
        result = explain(word, **_build_keywords(players, level, reading, compute))
    print_result(result, output, extra_tables=["wasted", "traps", "openers", "games"])


@wordle.command(name="rank")
def rank_words(
    candidates: OptionalPath = None,
    /,
    *,
    schedule: OptionalPath = None,
    exclude: tuple[str, ...] = (),
    base_forms: bool = False,
    difficulty: tuple[str, ...] = (),
    min_fail: float = 0,
    max_fail: float = 100,
    top: int | None = None,
    length: int | None = None,
    games: int | None = None,
    players: PlayerOptions = PlayerOptions(),
    level: Level = 0.9,
    output: Output = Output(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Put words in order of difficulty, or flag the risky days of a schedule.

    Parameters
    ----------
    candidates
        A file of words; by default, every listed word of the game.
    schedule
        A table of date,word to check, in place of candidates.
    exclude
        A word list or a results file of words already used. May be repeated.
    base_forms
        Leave out English plurals and past tenses in -ed.
    difficulty
        Keep only these levels: very-easy, easy, medium, hard, very-hard. May be repeated.
    min_fail
        Keep only words on which at least this percentage will fail.
    max_fail
        Keep only words on which at most this percentage will fail.
    top
        Keep only this many rows.
    length
        The number of letters, from 4 to 8; by default that of most of your words, or 5.
    games
        The games played on each word; by default 4,000, and fewer on a long list.
    """
    from crowdlens.wordle.prediction.ranking import rank

    keywords = _build_keywords(players, level, reading, compute)
    with compute.activate():
        result = rank(
            candidates, schedule=schedule, exclude_files=exclude, base_forms=base_forms,
            difficulty=difficulty, min_fail=min_fail, max_fail=max_fail, top=top, length=length,
            games=games, **keywords,
        )  # fmt: skip
    print_result(result, output)
