import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.writing import to_csv
from crowdlens.wordle.data.results import SHARES, read_results
from tests.core.io.tables.samples import create_results, create_text_file

CLEAN = create_results()
DAY_INDEX = 20  # Row 21 of the table, puzzle 946.


def create_modified_days(**values):
    frame = CLEAN.astype(object)
    frame.loc[DAY_INDEX, list(values)] = list(values.values())
    return frame


def find_excluded_cells(result):
    """Return each missing (day, column), and assert that all other values equal ``CLEAN``."""
    days = result.days[CLEAN.columns]
    assert ((days == CLEAN) | days.isna()).all(axis=None)
    return {key for key, missing in days.isna().stack().items() if missing}


@pytest.mark.parametrize(
    ("values", "columns"),
    [
        ({"word": "marxh"}, ["word"]),
        ({"word": "clen"}, ["word"]),
        ({"word": "cr4ne"}, ["word"]),
        ({"reported": 2100}, ["reported"]),
        ({"reported": 210_000}, ["reported"]),
        ({"reported": 0, "hard_mode": 0}, ["reported", "hard_mode"]),
        ({"reported": -5}, ["reported"]),
        ({"reported": "many"}, ["reported"]),
        ({"hard_mode": "10%"}, ["hard_mode"]),
        ({"hard_mode": 3100}, ["hard_mode"]),
        ({"hard_mode": 99_999}, ["hard_mode"]),
        ({"try6": 45}, SHARES),
        ({"try4": None}, SHARES),
        ({"try1": -1}, SHARES),
        ({"puzzle": 9460}, ["puzzle"]),
        ({"puzzle": 944}, ["puzzle"]),
    ],
)
def test_suspect_value_is_logged_and_excluded_without_its_row(values, columns):
    result = read_results(create_modified_days(**values))
    assert find_excluded_cells(result) == {(DAY_INDEX, column) for column in columns}
    assert set(result.findings["row"]) == {DAY_INDEX + 1}
    assert set(result.findings["used"]) == {""}


@pytest.mark.parametrize("date", ["2023-01-21", "2024-01-22", "", "21 Jan"])
def test_wrong_date_is_corrected_from_the_puzzle_number(date):
    result = read_results(create_modified_days(date=date))
    assert not find_excluded_cells(result)
    assert list(result.findings["used"]) == ["2024-01-21"]


def test_dates_with_day_and_month_swapped_are_corrected():
    frame = create_results(90)
    raw_dates = [day.strftime("%Y-%d-%m" if day.day <= 12 else "%d/%m/%Y") for day in frame["date"]]
    assert list(read_results(frame.assign(date=raw_dates)).days["date"]) == list(frame["date"])


def test_wrong_year_is_corrected():
    frame = create_results(start="2023-11-27")
    raw_dates = frame["date"].dt.strftime("2023-%m-%d")
    assert list(read_results(frame.assign(date=raw_dates)).days["date"]) == list(frame["date"])


def test_isolated_date_is_excluded():
    result = read_results(create_modified_days(date="2042-01-21").drop(columns="puzzle"))
    assert list(result.days["date"]) == list(CLEAN["date"].drop(DAY_INDEX))
    assert list(result.findings["found"]) == ["2042-01-21", "2024-01-21"]


def test_puzzle_numbers_that_restart_each_year_move_no_date():
    frame = create_results(400, start="2022-01-01")
    days = read_results(frame.assign(puzzle=frame["date"].dt.day_of_year)).days
    assert list(days["date"]) == list(frame["date"])


def test_a_game_that_skips_days_keeps_its_dates():
    for dates in (pd.bdate_range("2024", periods=40), pd.date_range("2024", periods=41).delete(30)):
        days = read_results(CLEAN.assign(date=dates)).days
        assert list(days["date"]) == list(dates)
        assert list(days["puzzle"]) == list(CLEAN["puzzle"])


@pytest.mark.parametrize(
    "factors",
    [
        np.where(np.arange(40) == DAY_INDEX, 0.7, 1),
        np.where(np.arange(40) >= DAY_INDEX, 10, 1),
        1.3 ** np.arange(40),
        np.where(np.arange(40) % 7 > 4, 0.4, 1),
    ],
    ids=["holiday", "new level", "viral growth", "quiet weekends"],
)
def test_genuine_audience_changes_are_kept(factors):
    counts = CLEAN[["reported", "hard_mode"]].mul(factors, axis=0).round()
    assert read_results(CLEAN.assign(**counts)).findings.empty


def test_small_sample_noise_is_kept():
    rng = np.random.default_rng(0)
    reported = rng.poisson(6, 400)
    frame = create_results(400)[["date"]].assign(
        reported=reported, hard_mode=rng.binomial(reported, 0.1)
    )
    assert read_results(frame).findings.empty


def test_copied_row_is_excluded_on_both_days():
    columns = ["reported", "hard_mode", *SHARES]
    result = read_results(create_modified_days(**CLEAN.loc[DAY_INDEX + 2, columns]))
    assert find_excluded_cells(result) == {
        (day, column) for day in (DAY_INDEX, DAY_INDEX + 2) for column in columns
    }


def test_a_repeated_row_counts_once():
    result = read_results(pd.concat([CLEAN, CLEAN[3:4]]))
    assert not find_excluded_cells(result)
    assert list(result.findings["row"]) == [41]


@pytest.mark.parametrize(
    ("words", "language"),
    [
        (["crane"] * 39 + ["sposh"], "en"),
        (["null", "true", "none", "word"], "en"),
        (["absolute", "question", "mountain"], "en"),
        (["żółty", "łatwy", "książ"], "pl"),
        (["kuuma", "talvi", "lintu", "hyppy"], "en"),
    ],
)
def test_rare_foreign_short_and_long_words_are_kept(words, language):
    words = list(np.resize(words, len(CLEAN)))
    assert list(read_results(CLEAN.assign(word=words), language=language).days["word"]) == words


def test_a_known_correction_needs_both_the_puzzle_and_the_wrong_value():
    frame = create_results(3).assign(puzzle=[313, 314, 315])
    assert read_results(frame.assign(word=["crane", "tash", "moist"])).days["word"][1] == "trash"
    assert read_results(frame.assign(word=["crane", "stash", "moist"])).findings.empty
    assert "trash" not in set(read_results(frame.assign(word="tash")[::2]).days["word"])


def test_user_corrections_replace_verify_and_exclude():
    frame = create_modified_days(word="marxh", reported=2100)
    corrections = create_text_file(
        "puzzle,column,found,used\n946,word,MARXH,marxh\n946,reported,2100,21000\n"
        f"926,hard mode,{CLEAN['hard_mode'][0]},\n927,word,other,thing\n"
    )
    result = read_results(frame, corrections=corrections)
    assert list(result.days.loc[DAY_INDEX, ["word", "reported"]]) == ["marxh", 21000]
    assert np.isnan(result.days["hard_mode"][0])
    assert "puzzle 927 does not have other as its word" in result.notes[0]
    with pytest.raises(InputError, match=r"row 2: 'wort2' cannot be corrected"):
        read_results(frame, corrections=create_text_file("puzzle,column,found,used\n1,wort2,a,b\n"))


@pytest.mark.parametrize("last", [5, DAY_INDEX - 1, DAY_INDEX, DAY_INDEX + 1, DAY_INDEX + 5])
def test_until_equals_reading_a_file_that_ends_there(last):
    frame = create_modified_days(word="marxh", reported=400_000)
    frame.loc[DAY_INDEX + 1 :, "reported"] *= 20
    actual, expected = (
        read_results(frame).until(CLEAN["date"][last]),
        read_results(frame[: last + 1]),
    )
    pd.testing.assert_frame_equal(actual.days, expected.days)
    assert to_csv(actual.findings) == to_csv(expected.findings)


def test_until_raises_before_the_first_date():
    with pytest.raises(InputError, match="starts on 2024-01-01"):
        read_results(CLEAN).until("2023-12-31")
