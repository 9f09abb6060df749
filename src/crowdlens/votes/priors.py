"""The prior distributions of the ``joint`` model, as tables of a rule file."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

type Number = Annotated[float, Field(ge=-100, le=100)]
type Positive = Annotated[float, Field(gt=0, le=100)]


class StrictModel(BaseModel):
    """A table of a rule file: frozen, with no unknown keys.

    Each field's ``alias`` is its key in rule files and saved fits, and must never change.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Normal(StrictModel):
    """A normal distribution."""

    mean: Number = Field(alias="mean")
    sd: Positive = Field(alias="sd")


class Scale(StrictModel):
    """A log-normal distribution of a standard deviation."""

    median: float = Field(alias="median", ge=0.001, le=5)
    log_sd: float = Field(alias="log_sd", default=0.35, gt=0, le=1.5)


class ScoreModel(StrictModel):
    """The model of judges' scores in weeks that a contestant has not performed.

    Attributes
    ----------
    memory
        The slope of a week's z-score on the contestant's mean z-score so far.
    noise
        The residual standard deviation of that regression.
    convergence
        The scores' coefficient of variation is proportional to ``contestant_count ** convergence``.
    """

    memory: Number = Field(alias="memory", default=0.7)
    noise: Positive = Field(alias="noise", default=0.7)
    convergence: Number = Field(alias="convergence", default=0.5)


class Prior(StrictModel):
    """The prior of the ``joint`` model. The defaults are generic and fitted to nothing.

    Attributes
    ----------
    level, drift, noise
        The standard deviations of log popularity between contestants, of its weekly random-walk
        step, and of its independent weekly noise.
    save_merit, save_lowest
        In a save, the decrease in the log odds of elimination per standard deviation of score,
        and per rank above the lowest total.
    last_week
        Where the timing is unknown, the log odds that an elimination depends on last week's
        performances.
    form, performance
        The response of log popularity to the mean z-score so far, and to this week's z-score
        less that mean.
    covariates
        The columns that predict log popularity, where a file has them.
    effects
        Their effects, keyed ``column`` (per unit) or ``column=label``. Others are centred on 0.
    seasons, casts
        The seasons that this prior was fitted on: their labels, and hashes of their line-ups.
    """

    level: Scale = Field(alias="level", default=Scale(median=0.5))
    drift: Scale = Field(alias="drift", default=Scale(median=0.2))
    noise: Scale = Field(alias="noise", default=Scale(median=0.2))
    save_merit: Normal = Field(alias="save_merit", default=Normal(mean=1, sd=1))
    save_lowest: Normal = Field(alias="save_lowest", default=Normal(mean=0, sd=1))
    last_week: Normal = Field(alias="last_week", default=Normal(mean=0, sd=1.5))
    form: Normal = Field(alias="form", default=Normal(mean=0.2, sd=0.2))
    performance: Normal = Field(alias="performance", default=Normal(mean=0.1, sd=0.1))
    covariates: tuple[str, ...] = Field(alias="covariates", default=())
    effects: dict[str, Normal] = Field(alias="effects", default={})
    scores: ScoreModel = Field(alias="scores", default=ScoreModel())
    seasons: tuple[str, ...] = Field(alias="seasons", default=())
    casts: tuple[str, ...] = Field(alias="casts", default=())

    def rescale_popularity(self, factor: float) -> Prior:
        """Return a copy with the median of each of ``SCALES`` multiplied by ``factor``."""
        scales: dict[str, Scale] = {name: getattr(self, name) for name in SCALES}
        return self.model_copy(
            update={
                name: scale.model_copy(update={"median": scale.median * factor})
                for name, scale in scales.items()
            }
        )


SCALES = ("level", "drift", "noise")
PARAMETERS = (*SCALES, "save_merit", "save_lowest", "last_week")
"""The order of the sampler's parameter vector, in which the scales are logarithms."""

LEVEL_INDEX, DRIFT_INDEX, NOISE_INDEX, SAVE_SCORE_INDEX, SAVE_RANK_INDEX, LAST_WEEK_INDEX = range(6)
SCALE_COUNT, BEHAVIOUR_COUNT = len(SCALES), len(PARAMETERS) - len(SCALES)

RESPONSES = ("form", "performance")
