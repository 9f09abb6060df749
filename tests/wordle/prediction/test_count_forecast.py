import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.wordle.prediction.counts import forecast_counts
from tests.wordle.factories import make_count_days, make_dates, make_full_days

COLUMNS = [
    f"{name}{suffix}" for name in ("reported", "hard_share") for suffix in ("", "_low", "_high")
]


def test_command_forecasts_each_day_after_the_last_date(cli, tmp_path):
    make_full_days(59).to_csv(tmp_path / "days.csv", index=False)
    table = cli(
        "wordle", "counts", tmp_path / "days.csv", "--until", "2025-03-10", "--format", "csv"
    ).frame
    assert list(table) == ["date", *COLUMNS]
    assert table["date"].tolist() == [f"2025-03-{day:02}" for day in range(1, 11)]
    assert table["hard_share"].between(0.095, 0.105).all()
    assert (table["hard_share_low"].lt(0.1) & table["hard_share_high"].gt(0.1)).all()


def test_hard_mode_trend_is_extrapolated():
    share = 1 / (1 + np.exp(3 - 0.005 * np.arange(230)))
    days = make_count_days(np.zeros(200))
    days["hard_mode"] = np.random.default_rng(0).binomial(days["reported"].astype(int), share[:200])
    table = forecast_counts(days, until=make_dates(230)[-1]).to_frame()
    np.testing.assert_allclose(table["hard_share"], share[200:], rtol=0.03)


def test_only_dates_and_counts_are_required():
    result = forecast_counts(make_count_days(np.zeros(50)).drop(index=[7, 8, 30]))
    assert result.to_frame()["hard_share"].isna().all()
    assert any("hard_share is empty" in note for note in result.notes)
    assert all(len(result.to_frame(table)) for table in result.tables)


def test_weekday_table_recovers_a_weekend_effect_in_percent():
    log_counts = np.log(0.8) * (make_dates(210).day_of_week >= 5)
    result = forecast_counts(make_count_days(log_counts), holidays="none")
    weekdays = result.to_frame("weekdays").set_index("weekday")
    assert weekdays["effect"]["Sunday"] == pytest.approx(100 * (0.8 ** (5 / 7) - 1), abs=1)
    assert weekdays["effect_low"]["Monday"] > 0 > weekdays["effect_high"]["Saturday"]
    assert result.to_frame("holidays").empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": "2025-01-30"}, "ends on 2025-01-30"),
        ({"until": "9999-01-01"}, "1 to 3,660 days later"),
        ({"until": "1/3/25"}, "a date such as"),
        ({"holidays": "Narnia"}, "No holiday calendar"),
        ({"model": "gru"}, "At least 34 days"),
    ],
)
def test_invalid_options_raise_input_error(options, message):
    with pytest.raises(InputError, match=message):
        forecast_counts(make_count_days(np.zeros(30)), **options)


def test_error_for_missing_counts_names_the_file(real_data):
    with pytest.raises(InputError, match=r"nyt_2023_2024.csv: .* days with reported"):
        forecast_counts(real_data / "wordle/nyt_2023_2024.csv")


def test_the_contest_files_intervals_widen_and_christmas_is_a_holiday(real_data):
    result = forecast_counts(real_data / "wordle/Problem_C_Data_Wordle.xlsx", until="2023-03-01")
    table = result.to_frame()
    width = table["reported_high"] - table["reported_low"]
    assert width.iloc[-1] > 1.3 * width.iloc[0]
    history = result.to_frame("history").set_index("date")
    assert history["remark"][pd.Timestamp("2022-12-25")] == "Christmas Day"


def test_tables_use_the_models_holidays_option():
    result = forecast_counts(make_count_days(np.zeros(130)), model="audience:holidays=GB")
    assert "Good Friday" in result.to_frame("holidays")["holiday"].tolist()
