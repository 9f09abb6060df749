"""Serialization of a fitted crowd: versioned JSON, with every parameter named.

The field aliases are the stored keys (format 1), and must not change.
"""

import datetime
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crowdlens.core.errors import InputError, describe_validation_error
from crowdlens.core.io.outputs import OutputFormat, read_prefix
from crowdlens.core.io.reading import Upload
from crowdlens.wordle.crowd.calibration import HazardCalibration, to_day_numbers
from crowdlens.wordle.crowd.error_model import LARGE_AUDIENCE_SIZE, ErrorModel
from crowdlens.wordle.crowd.fitted import FittedCrowd
from crowdlens.wordle.crowd.simulator.game import Game
from crowdlens.wordle.difficulty import DifficultyLevels
from crowdlens.wordle.lexicon import load_lexicon
from crowdlens.wordle.schema import Mode

FORMAT_VERSION = 1
MAX_FILE_BYTES = 20_000_000
DECIMALS = 6

type _Effect = Annotated[float, Field(ge=-40, le=40)]
type _TurnEffects = Annotated[list[_Effect], Field(min_length=6, max_length=6)]


class _Header(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, serialize_by_alias=True)

    format_name: Literal["crowdlens wordle fit"] = Field(alias="format")
    version: int = Field(alias="version")


class _SavedFit(_Header):
    source: str = Field(alias="source")
    day_count: int = Field(alias="days")
    mode: Mode = Field(alias="mode")
    language: str = Field(alias="language")
    length: int = Field(alias="length")
    thresholds: list[float] = Field(alias="levels", min_length=4, max_length=4)
    population: dict[str, tuple[_Effect, float]] = Field(alias="population")
    level: dict[datetime.date, _TurnEffects] = Field(alias="level", min_length=2)
    effects: dict[str, _TurnEffects] = Field(alias="effects")
    covariance: list[_TurnEffects] = Field(alias="covariance", min_length=6, max_length=6)
    player_count: Annotated[int, Field(gt=0, le=LARGE_AUDIENCE_SIZE)] | None = Field(
        alias="audience"
    )
    openers: dict[str, Annotated[float, Field(gt=0)]] = Field(alias="openers")
    words: list[str] | None = Field(alias="words")


FIT_FORMAT = OutputFormat(
    description="a saved Wordle fit",
    suffixes=(".json",),
    recognize=lambda path: bool(_Header.model_validate_json(read_prefix(path, MAX_FILE_BYTES))),
)


def serialize_crowd(crowd: FittedCrowd) -> str:
    """Return ``crowd`` as the JSON text that ``load_crowd`` reads."""
    game, calibration = crowd.game, crowd.calibration

    def label_rows(names: list, values: np.ndarray) -> dict:
        return dict(zip(names, values.round(DECIMALS).tolist(), strict=True))

    document = {
        "format": "crowdlens wordle fit",
        "version": FORMAT_VERSION,
        "source": crowd.source,
        "days": crowd.day_count,
        "mode": crowd.mode,
        "language": game.lexicon.language,
        "length": game.lexicon.length,
        "levels": np.round(crowd.levels.thresholds, DECIMALS).tolist(),
        "population": label_rows(
            game.parameter_names, np.column_stack([crowd.population, crowd.population_sd])
        ),
        "level": label_rows(calibration.knots.astype("datetime64[D]").tolist(), calibration.level),
        "effects": label_rows(game.feature_names, calibration.effects),
        "covariance": crowd.error_model.covariance.round(DECIMALS).tolist(),
        "audience": crowd.error_model.player_count,
        "openers": game.openers,
        "words": game.lexicon.words.tolist() if game.lexicon.is_custom else None,
    }
    return _SavedFit.model_validate(document).model_dump_json(indent=1) + "\n"


def load_crowd(source: str | PathLike[str] | Upload) -> FittedCrowd:
    """Read a saved fit; raise ``InputError`` if it is invalid or has a newer format version."""
    name = source.name if isinstance(source, Upload) else str(source)
    try:
        content = (
            source.content
            if isinstance(source, Upload)
            else read_prefix(Path(source), MAX_FILE_BYTES)
        )
        if (version := _Header.model_validate_json(content).version) > FORMAT_VERSION:
            raise InputError(
                f"it has format version {version}, and this crowdlens reads up to "
                f"{FORMAT_VERSION}. Upgrade crowdlens, or run `wordle fit` again."
            )
        return _build_crowd(_SavedFit.model_validate_json(content))
    except OSError as error:
        raise InputError(f"{name} could not be read: {error.strerror}.") from error
    except ValidationError as error:
        cause = describe_validation_error(error)
        raise InputError(
            f"{name} is damaged, or did not come from `wordle fit`: {cause}"
        ) from error
    except InputError as error:
        raise InputError(f"{name} cannot be used: {error}") from error


def _build_crowd(saved: _SavedFit) -> FittedCrowd:
    lexicon = load_lexicon(saved.language, saved.length, saved.words)
    game = Game(lexicon.extend_words(lexicon.validate_words(saved.openers)), saved.openers)
    mismatched_names = {*game.parameter_names} ^ {*saved.population}
    mismatched_names |= {*game.feature_names} ^ {*saved.effects}
    if mismatched_names:
        raise InputError(f"its parameter {min(mismatched_names)!r} is missing or unknown.")
    covariance = np.array(saved.covariance)
    if np.linalg.eigvalsh(covariance).min() <= 0 or saved.thresholds != sorted(saved.thresholds):
        raise InputError("its covariance or its levels are damaged.")
    population, population_sd = np.array(
        [saved.population[name] for name in game.parameter_names]
    ).T
    dates = sorted(saved.level)
    level = np.array([saved.level[date] for date in dates])
    return FittedCrowd(
        game=game,
        population=population,
        population_sd=population_sd,
        calibration=HazardCalibration(
            to_day_numbers(dates), level, game.stack_feature_effects(saved.effects)
        ),
        error_model=ErrorModel(covariance, saved.player_count),
        levels=DifficultyLevels(tuple(saved.thresholds)),
        mode=saved.mode,
        source=saved.source,
        day_count=saved.day_count,
    )
