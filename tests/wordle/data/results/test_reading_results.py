import numpy as np
import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions
from crowdlens.core.writing import to_csv
from crowdlens.wordle.data.results import SHARES, read_results
from tests.core.io.tables.samples import (
    SERIALIZERS,
    create_csv_file,
    create_results,
    create_text_file,
)

CLEAN = create_results()
TRIES = ["Percent in 1 try", *(f"{n} tries" for n in range(2, 7)), "7 or more tries (X)"]


def assert_clean(source, **options):
    result = read_results(source, **options)
    assert to_csv(result.to_frame()) == to_csv(CLEAN)
    assert result.rounding == 1
    return result


@pytest.mark.parametrize("file_format", SERIALIZERS)
def test_every_file_format_gives_the_same_days(file_format):
    assert_clean(SERIALIZERS[file_format](CLEAN))


@pytest.mark.parametrize(
    "headers",
    [
        ["Date", "Contest number", "Word", "Number of reported results", "Hard mode", *TRIES],
        ["Tag", "Wordle #", "Answer", "Players", "Hard mode", *"123456X"],
        ["日期", "Rätsel", "solution", "n_reported", "n_hard"] + [f"try_{n}" for n in "123456x"],
        ["day", "game", "word", "count", "hard", *(f"{n}/6" for n in "123456X")],
    ],
)
def test_header_aliases(headers):
    file = create_csv_file(CLEAN.set_axis(headers, axis=1))
    if "Rätsel" in headers:
        assert_clean(file, reading=ReadOptions(columns={"puzzle": "Rätsel"}))
    else:
        assert_clean(file)


@pytest.mark.parametrize("format_share", [lambda x: x / 100, "{}%".format, "{:.1f} %".format])
def test_share_formats(format_share):
    assert_clean(create_csv_file(CLEAN.assign(**CLEAN[SHARES].map(format_share))))


@pytest.mark.parametrize("separator", [",", ".", " "])
def test_thousands_separators(separator):
    counts = CLEAN[["reported", "hard_mode"]].map(lambda n: f"{n:,}".replace(",", separator))
    assert_clean(create_csv_file(CLEAN.assign(**counts), sep=";"))


def test_the_input_is_not_changed():
    frame = CLEAN.assign(word=CLEAN["word"].str.upper())
    original = frame.copy()
    assert assert_clean(frame).findings.empty
    pd.testing.assert_frame_equal(frame, original)


def test_counts_become_exact_percentages():
    result = read_results(create_text_file("date,1,2,3,4,5,6,X\n2024-01-01,0,1,2,4,1,0,0\n"))
    assert list(result.days.loc[0, [*SHARES, "sample"]]) == [0, 12.5, 25, 50, 12.5, 0, 0, 8]
    assert result.rounding == 0


def test_sums_near_100_are_disambiguated_by_headers_and_reported():
    frame = CLEAN[:3].assign(fail=CLEAN["fail"][:3] + np.array([0, 1, 20]))
    counted = frame.rename(columns={share: f"n_{share}" for share in SHARES})
    assert list(read_results(counted).days["sample"]) == [100, 101, 120]
    assert "They sum to 120" in read_results(frame[2:]).findings["reason"][0]


def test_an_empty_count_is_zero_when_the_rest_make_up_the_total():
    result = read_results(create_text_file("date,players,1,2,3,4,5,6,X\n2024-01-01,4,,,1,3,,,\n"))
    assert list(result.days.loc[0, SHARES]) == [0, 0, 25, 75, 0, 0, 0]


BY_MODE = (
    "date,word,mode,sample,n_try1,n_try2,n_try3,n_try4,n_try5,n_try6,n_fail\n"
    "2024-01-01,crane,normal,30,0,0,10,20,0,0,0\n"
    "2024-01-01,crane,Hard mode,10,0,0,0,0,0,0,10\n"
    "2024-01-02,moist,normal,30,0,0,10,20,0,0,0\n"
)


def test_modes_are_weighted_by_sample_and_reported_stays_missing():
    pooled = read_results(create_text_file(BY_MODE))
    assert list(pooled.days.loc[0, [*SHARES, "sample"]]) == [0, 0, 25, 50, 0, 0, 25, 40]
    assert pooled.days["reported"].isna().all()
    assert pooled.days.loc[1, SHARES].isna().all()
    assert list(pooled.findings["row"]) == [4]
    assert list(read_results(create_text_file(BY_MODE), mode="hard").days["fail"]) == [100]


def test_a_file_of_counts_alone_has_every_column():
    days = read_results(CLEAN[["date", "reported"]]).days
    assert list(days) == [*CLEAN, "sample"]
    assert list(days.dropna(axis=1)) == ["date", "reported"]


def test_dates_are_derived_from_puzzle_numbers():
    assert (
        "follow from Wordle's puzzle numbers" in assert_clean(CLEAN.drop(columns="date")).notes[0]
    )


def test_unused_column_is_named_when_a_layout_column_is_missing():
    [note] = read_results(CLEAN.rename(columns={"word": "Lösung"})).notes
    assert "no column for word" in note
    assert "Lösung" in note


@pytest.mark.parametrize(("unit", "decimals"), [(0.1, 1), (0.001, 3), (0, 9)])
def test_rounding(unit, decimals):
    shares = np.random.default_rng(0).dirichlet(np.ones(7), len(CLEAN)) * 100
    frame = CLEAN.copy()
    frame[SHARES] = shares.round(decimals)
    assert read_results(frame).rounding == unit


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (CLEAN.drop(columns="try4"), {}, "no column for try4"),
        (CLEAN[["date", "word"]], {}, "no column for reported"),
        (CLEAN.drop(columns=["date", "puzzle"]), {}, "no column for date"),
        (CLEAN.assign(date="soon"), {}, "'soon' is not a date"),
        (CLEAN.assign(try4=0.5), {}, "few rows sum to 100"),
        (CLEAN.assign(mode="expert"), {}, "unknown mode 'expert'"),
        (CLEAN, {"mode": "hard"}, "no rows for hard mode"),
        (CLEAN, {"language": "xx"}, "Unknown language"),
        (pd.concat([CLEAN, CLEAN[:1].assign(reported=5)]), {}, "rows 1 and 41: 2024-01-01 is"),
    ],
)
def test_invalid_tables_raise(frame, options, message):
    with pytest.raises(InputError, match=message):
        read_results(frame, **options)


def test_check_command(cli, tmp_path):
    file = tmp_path / "results.csv"
    CLEAN.drop(index=5)[::-1].to_csv(file, index=False)
    assert cli("wordle", "check", file, "--format", "csv").stdout == to_csv(CLEAN.drop(index=5))
    findings = cli("wordle", "check", file, "--findings", "--format", "csv").frame
    assert list(findings) == ["row", "puzzle", "column", "found", "used", "reason"]
    assert list(findings["found"]) == ["2024-01-06"]
