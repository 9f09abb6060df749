import subprocess
import sys

import pytest

from crowdlens.core import errors
from crowdlens.core.errors import InputError
from crowdlens.core.registry import apply_defaults
from crowdlens.wordle.models import build_count_model, build_outcome_model
from crowdlens.wordle.outcomes.baseline import Baseline


def test_options_are_parsed_to_declared_types_and_override_presets():
    model = build_outcome_model("dirichlet-window:window=7, prior=0.5,weighted=true")
    assert (model.window, model.prior, model.weighted) == (7, (0.5,), True)
    assert build_outcome_model("mean+trend+weekday+window:window=7") == Baseline(
        trend=True, weekday=True, window=7
    )
    assert build_count_model("arima:order=1/0/2").order == (1, 0, 2)


def test_model_instance_is_returned_unchanged():
    model = Baseline(trend=True)
    assert build_outcome_model(model) is model


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("forrest", "Did you mean forest"),
        ("clr:zer=1", "Did you mean zero"),
        ("clr:zero", "option=value"),
        ("clr:zero=lots", "zero is 'lots'"),
        ("clr:zero=nan", "zero must be from"),
        ("dirichlet-window:prior=1/2", "one positive number, or seven"),
        ("arima:order=3/9/1", "d must be from 0 to 2"),
        ("no_such_module:Model", "Could not load Model from no_such_module.py"),
        ("collections:Counter", "no fit"),
        (3, "no fit"),
    ],
)
def test_invalid_spec_raises_input_error(spec, message):
    with pytest.raises(InputError, match=message):
        build_outcome_model(spec)


@pytest.mark.parametrize(
    ("build", "name"), [(build_count_model, "gru"), (build_outcome_model, "arima-lstm")]
)
def test_missing_neural_extra_raises_with_install_command(monkeypatch, build, name):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"pip install .*\[neural\]"):
        build(name)


def test_apply_defaults_sets_only_fields_at_their_default():
    assert (
        apply_defaults(build_outcome_model("forest"), language="es", mode="hard").language == "es"
    )
    assert apply_defaults(build_outcome_model("forest:language=de"), language="es").language == "de"


def test_apply_defaults_accepts_builtin_model_that_is_not_a_dataclass():
    model = type("Plain", (), {"__module__": "crowdlens.wordle.outcomes.plain"})()
    assert apply_defaults(model, language="es") is model


@pytest.mark.parametrize("spec", ["last:Mine", "last.py:Mine"])
def test_user_module_may_share_a_builtin_model_name(tmp_path, monkeypatch, spec):
    (tmp_path / "last.py").write_text("class Mine:\n    def fit(self, days, *, rng): ...\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    assert type(build_count_model(spec)).__name__ == "Mine"
    del sys.modules["last"]


def test_default_count_forecast_imports_no_slow_library():
    script = """
import sys, pandas as pd
from crowdlens.wordle.prediction.counts import forecast_counts
forecast_counts(pd.DataFrame({"date": pd.date_range("2025-01-01", periods=30), "reported": 99}))
print(sorted({"statsmodels", "jax", "sklearn", "scipy.stats"} & sys.modules.keys()))
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.stdout.strip() == "[]", process.stderr
