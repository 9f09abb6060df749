"""The paper's section 7: its regressions on age, industry, partner and home state."""

from dataclasses import replace

import numpy as np
import pandas as pd

from crowdlens.core.parallel import parallel_map
from crowdlens.core.stats.claims import Claim
from crowdlens.votes.drivers.published import Regressions, build_regressions
from crowdlens.votes.replay.methods import PlugInMethod
from crowdlens.votes.reproduction.claims import check_numeric_claim, check_text_claim

SOCIAL_MEDIA = "Social Media Personality"
PUBLISHED_INDUSTRY_EFFECTS = {
    SOCIAL_MEDIA: (0.49, 2.53),
    "TV Personality": (0.05, 0.65),
    "Athlete": (0.18, -0.004),
    "Model": (0.01, -0.31),
    "Racing Driver": (-0.06, -1.45),
}
"""The paper's coefficients for the judges and for the fans."""

EFFECT_TOLERANCE = 0.1
UNSTATED_BASELINE_REASON = (
    "The paper does not say which labels make up its base group, or which controls it used."
)
MIXED_SCALE_REASON = (
    "The paper does not say how it put mean ranks and shares on one scale. "
    "Left unconverted, which confuses support with the rule in force, they give {:.3g}."
)


def check_driver_claims(plug_in: PlugInMethod, jobs: int | None) -> list[Claim]:
    """Check the paper's regression coefficients for the judges and for the fans."""
    base_covariates = ["age", "industry"]
    base_model, partner_model, home_model = (
        build_regressions(plug_in, base_covariates + extra_covariates)
        for extra_covariates in ([], ["partner"], ["home_state"])
    )
    mixed_scale_model = replace(base_model, popularity=plug_in.support)
    models = [base_model, mixed_scale_model, partner_model, home_model]
    base_table, mixed_scale_table, partner_table, home_table = parallel_map(
        _tabulate_coefficients, models, label="Regressions", jobs=jobs
    )

    def check_effect(title: str, term: tuple[str, str], judges: float, fans: float) -> list[Claim]:
        effects = base_table["effect"].xs(term, level=["covariate", "term"])
        reason = MIXED_SCALE_REASON.format(mixed_scale_table["effect"]["fans", *term])
        return [
            check_numeric_claim(
                f"Judges: {title}",
                judges,
                effects["judges"],
                within=EFFECT_TOLERANCE,
                why=UNSTATED_BASELINE_REASON,
            ),
            check_numeric_claim(
                f"Fans: {title}", fans, effects["fans"], within=EFFECT_TOLERANCE, why=reason
            ),
        ]

    claims = check_effect("slope of age, per standard deviation", ("age", "per sd"), -0.40, -0.09)
    for label, published in PUBLISHED_INDUSTRY_EFFECTS.items():
        claims += check_effect(f"effect of {label}", ("industry", label), *published)

    social_media_effects = (
        base_table["effect"].xs(SOCIAL_MEDIA, level="term").droplevel("covariate")
    )
    peak_claim = check_numeric_claim(
        "Fans: age at which support peaks",
        49.7,
        base_model.find_peak("age"),
        within=2,
        why=MIXED_SCALE_REASON.format(mixed_scale_model.find_peak("age")),
    )
    is_significant_home = home_table["p_value"]["fans", "home_state"] < 0.05
    return [
        *claims,
        check_numeric_claim(
            "Social-media stars: fan effect over judge effect",
            6.2,
            social_media_effects["fans"] / social_media_effects["judges"],
            within=0.5,
            why="It rests on nine people, and the paper's own 2.53 over 0.49 is 5.2.",
        ),
        replace(peak_claim, ours="no peak")
        if np.isnan(base_model.find_peak("age"))
        else peak_claim,
        check_numeric_claim(
            "Judges: effect of Derek Hough as partner",
            0.45,
            partner_table["effect"]["judges", "partner", "Derek Hough"],
            within=EFFECT_TOLERANCE,
            why=UNSTATED_BASELINE_REASON,
        ),
        _check_upper_bound(
            "Fans: partial R-squared of the partner",
            0.03,
            1
            - _compute_residual_sum_of_squares(partner_model)
            / _compute_residual_sum_of_squares(base_model),
            why="Counting each week as a new person lets a partner stand in for their stars.",
        ),
        _check_upper_bound(
            "Fans: home states with p below 0.05",
            0,
            is_significant_home.sum(),
            why="Counting each week as a new person makes chance differences look significant.",
        ),
    ]


def _tabulate_coefficients(models: Regressions) -> pd.DataFrame:
    return models.estimate_effects(0.95).set_index(["side", "covariate", "term"]).sort_index()


def _compute_residual_sum_of_squares(models: Regressions) -> float:
    """Return the residual sum of squares of the OLS regression of fan support on ``models.x``."""
    x = np.column_stack([np.ones(len(models.regressors)), models.regressors])
    return float(((models.popularity - x @ np.linalg.lstsq(x, models.popularity)[0]) ** 2).sum())


def _check_upper_bound(title: str, limit: float, value: float, *, why: str) -> Claim:
    published = f"at most {limit:g}" if limit else "none"
    return check_text_claim(title, published, f"{value:.3g}", value <= limit, why)
