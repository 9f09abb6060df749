from .analysis.attributes import Attributes, analyse_attributes
from .analysis.level_study import LevelStudy, compare_levels
from .backtesting import Backtest, backtest
from .counts.protocol import CountForecast, CountModel
from .crowd.model import Crowd
from .data.results import Results, read_results
from .fitting import Fit, fit
from .outcomes.protocol import OUTCOMES, OutcomeForecast, OutcomeModel
from .prediction.counts import Counts, forecast_counts
from .prediction.explanation import Explanation, explain
from .prediction.ranking import Ranking, rank
from .prediction.words import Prediction, predict
from .simulation import simulate_results

__all__ = [
    "OUTCOMES",
    "Attributes",
    "Backtest",
    "CountForecast",
    "CountModel",
    "Counts",
    "Crowd",
    "Explanation",
    "Fit",
    "LevelStudy",
    "OutcomeForecast",
    "OutcomeModel",
    "Prediction",
    "Ranking",
    "Results",
    "analyse_attributes",
    "backtest",
    "compare_levels",
    "explain",
    "fit",
    "forecast_counts",
    "predict",
    "rank",
    "read_results",
    "simulate_results",
]
