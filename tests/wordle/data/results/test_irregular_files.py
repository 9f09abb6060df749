import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions
from crowdlens.wordle import forecast_counts, read_results
from tests.core.io.tables.samples import (
    create_csv_file,
    create_results,
    create_text_file,
    create_workbook_file,
)

CLEAN = create_results(30)
EXPECTED = read_results(CLEAN).days


def create_counts(counts):
    return pd.DataFrame(
        {"date": pd.date_range("2024-03-04", periods=len(counts)), "reported": counts}
    )


@pytest.mark.parametrize("level", [40, 1000])
@pytest.mark.parametrize(
    "outage",
    [
        [26, 27],
        [27],
        [0, 1, 2],
        [12, 13, 14, 15, 16],
        [5, 6, 8, 9],
        [19, 20, 26, 27],
        list(range(6, 22)),
    ],
)
def test_outage_is_logged_and_does_not_affect_the_forecast(level, outage):
    counts = np.random.default_rng(0).poisson(level, 28)
    counts[outage] = 0
    days = create_counts(counts)
    assert np.flatnonzero(read_results(days).days["reported"].isna()).tolist() == outage
    if len(outage) < 14:
        result = forecast_counts(days)
        assert result.forecast["reported"][0] == pytest.approx(level, rel=0.25)
        assert result.forecast["reported_high"].max() < 5 * level
        assert f"reported is zero on {days['date'][outage[0]]:%Y-%m-%d}" in result.notes[0]


@pytest.mark.parametrize("level", [0.3, 1, 3, 6])
def test_zeros_of_a_small_audience_are_kept(level):
    counts = np.random.default_rng(1).poisson(level, 200)
    counts[100:104] = 0
    days = read_results(create_counts(counts)).days
    assert days["reported"][counts == 0].eq(0).all()


def test_regular_weekend_zeros_are_kept():
    counts = np.random.default_rng(0).poisson(30, 42) * (np.arange(42) % 7 < 5)
    assert read_results(create_counts(counts)).days["reported"].tolist() == counts.tolist()
    result = forecast_counts(create_counts(counts))
    assert result.forecast["reported"][:7].tolist() == pytest.approx([30] * 5 + [0] * 2, rel=0.2)
    assert len(result.to_frame("weekdays")) == 7


def test_a_partial_day_is_part_of_an_outage():
    counts = [*np.random.default_rng(0).poisson(1000, 25), 0, 0, 0, 0, 3]
    assert forecast_counts(create_counts(counts)).forecast["reported"][0] == pytest.approx(
        1000, rel=0.1
    )


@pytest.mark.parametrize("header", [False, ["Date", "No.", "Players"]])
def test_puzzle_numbers_with_skipped_days_are_not_counts(header):
    columns = ["date", "puzzle", "reported"]
    days = read_results(create_csv_file(CLEAN[columns][::2], header=header)).days
    pd.testing.assert_frame_equal(days[columns], EXPECTED[columns][::2].reset_index(drop=True))


def test_forecast_interval_of_a_small_audience_includes_zero():
    days = create_counts(np.random.default_rng(0).poisson(1.5, 60))
    assert forecast_counts(days).forecast["reported_low"][0] == 0


@pytest.mark.parametrize(
    "columns",
    [
        list(CLEAN),
        ["date", "reported"],
        ["reported", "date"],
        ["puzzle", "reported"],
        ["date", "hard_mode", "reported"],
        ["word", "date", "try1", "try2", "try3", "try4", "try5", "try6", "fail", "reported"],
    ],
)
@pytest.mark.parametrize(
    "serialize",
    [create_csv_file, lambda frame, **options: create_workbook_file({"A": frame}, **options)],
)
def test_a_file_with_no_header(columns, serialize):
    days = read_results(serialize(CLEAN[columns][::-1], header=False)).days
    pd.testing.assert_frame_equal(days[columns], EXPECTED[columns])


@pytest.mark.parametrize("choice", ["3", "column 3", str(CLEAN["reported"][0])])
def test_headerless_columns_are_selected_by_number(choice):
    file = create_csv_file(CLEAN[["date", "hard_mode", "reported", "try3"]], header=False)
    with pytest.raises(InputError, match="has no header"):
        read_results(file)
    days = read_results(file, reading=ReadOptions(columns={"reported": choice})).days
    assert days["reported"].equals(EXPECTED["reported"])


@pytest.mark.parametrize(
    "headers",
    [
        "dt,no,wrd,rep,hm,t1,t2,t3,t4,t5,t6,tx",
        "Day,Puz #,Ans,Num rptd,Num hrd,g1,g2,g3,g4,g5,g6,F",
        "Date,Contest no.,Word,No. of rep. res.,No. in hard m.,1,2,3,4,5,6,X",
        "date,#,sol,nRep,nHard,1,2,3,4,5,6,dnf",
        "date,id,word,Num,Hard,1,2,3,4,5,6,7+",
        "date,pzl,word,Total,HM cnt,1,2,3,4,5,6,X",
        "date,puzzle,word,Number of reported r,Number in hard mo,1,2,3,4,5,6,X",
    ],
)
def test_abbreviated_headers(headers):
    columns = [column for column in EXPECTED if column != "puzzle" or ",id," not in headers]
    days = read_results(create_csv_file(CLEAN, header=headers.split(","))).days
    pd.testing.assert_frame_equal(days[columns], EXPECTED[columns])


@pytest.mark.parametrize(("header", "values"), [("streak", 3), ("total", 100), ("repeats", 1)])
def test_other_numbers_are_not_the_count(header, values):
    result = read_results(CLEAN.drop(columns=["reported", "hard_mode"]).assign(**{header: values}))
    assert result.days["reported"].isna().all()
    assert header in result.notes[0]


def test_a_row_of_data_is_never_the_header():
    with pytest.raises(InputError, match="Its headers are: id, rounds, amount"):
        read_results(create_text_file("id,rounds,amount\n179,2,8\n179,3,17\n180,X,5\n"))


@pytest.mark.parametrize(
    "cells",
    [
        ["Wordle 999", "Wordle 1,000", "Wordle 1,001", "Wordle 1,002"],
        ["#999", "No. 1000", "Puzzle #1001", "W1002"],
        ["999", "1.000", "1,001", "1 002"],
        [999, 1000, 1.001, 1.002],
        [999, 1000, 1000, 1002],
        [999, 1001, 1001, 1002],
    ],
)
@pytest.mark.parametrize("has_dates", [False, True])
def test_forms_of_a_puzzle_number(cells, has_dates):
    dates = pd.date_range("2024-03-14", periods=4)
    frame = pd.DataFrame({"date": dates, "puzzle": cells, "reported": [20, 21, 22, 23]})
    days = read_results(frame if has_dates else frame.drop(columns="date")).days
    assert days["puzzle"].tolist() == [999, 1000, 1001, 1002]
    assert days["date"].tolist() == dates.tolist()


def test_counts_with_mixed_separators():
    file = create_text_file("date;reported\n2024-03-01;1.000\n2024-03-02;1,005\n2024-03-03;1.010\n")
    assert read_results(file).days["reported"].tolist() == [1000, 1005, 1010]


def test_last_value_of_a_truncated_file_is_excluded():
    file = create_text_file(
        "date,reported,hard_mode\n2024-03-01,1000,90\n2024-03-02,1005,91\n2024-03-03,101"
    )
    assert read_results(file).days["reported"].dropna().tolist() == [1000, 1005]
