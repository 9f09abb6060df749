from .alternatives.changes import Alternative
from .alternatives.comparison import Comparison, compare
from .alternatives.counterfactuals import WhatIf, whatif
from .alternatives.search import Design, design
from .count import count_week
from .drivers import Drivers, find_drivers
from .evaluation.backtesting import Backtest, backtest
from .evaluation.sensitivity_analysis import Sensitivity, sensitivity
from .evaluation.validation import Validation, validate
from .fitting.calibration import Calibration, calibrate
from .fitting.fit import Fit, infer, load_fit
from .forecasting import Forecast, forecast
from .inference.joint import Joint
from .inference.protocol import Posterior, VoteModel
from .inference.rejection import Rejection
from .rules import Rule, Rules, read_rules
from .show import Show, read_show
from .show.templates import template
from .simulation import Truth, simulate_show

__all__ = [
    "Alternative",
    "Backtest",
    "Calibration",
    "Comparison",
    "Design",
    "Drivers",
    "Fit",
    "Forecast",
    "Joint",
    "Posterior",
    "Rejection",
    "Rule",
    "Rules",
    "Sensitivity",
    "Show",
    "Truth",
    "Validation",
    "VoteModel",
    "WhatIf",
    "backtest",
    "calibrate",
    "compare",
    "count_week",
    "design",
    "find_drivers",
    "forecast",
    "infer",
    "load_fit",
    "read_rules",
    "read_show",
    "sensitivity",
    "simulate_show",
    "template",
    "validate",
    "whatif",
]
