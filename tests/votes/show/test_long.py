import re

import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions
from crowdlens.core.writing import to_csv
from crowdlens.votes.contest import read_contest
from crowdlens.votes.show import read_show
from tests.core.io.tables.samples import (
    SERIALIZERS,
    create_csv_file,
    create_long_show,
    create_text_file,
)

LONG = create_long_show()


def parse_show(rows, header="week,contestant,judge_score,outcome"):
    """Read rows that are written with spaces between them."""
    return read_show(create_text_file("\n".join([header, *rows.split()])))


def format_rows(show):
    return " ".join(to_csv(show.frame.drop(columns="season")).split()[1:])


@pytest.mark.parametrize("file_format", SERIALIZERS)
def test_every_file_format_gives_the_same_show(file_format):
    show = read_show(SERIALIZERS[file_format](LONG))
    assert to_csv(show.frame) == to_csv(LONG)
    assert (show.wide, show.covariates) == (False, ("age",))


def test_spellings_of_names_weeks_and_outcomes():
    frame = LONG.assign(
        week="Week " + LONG["week"].astype(str), outcome=LONG["outcome"].str.upper()
    )
    frame.loc[3, "contestant"] = "zoe  muller"
    assert to_csv(read_show(frame).frame) == to_csv(LONG)


def test_merged_season_and_week_cells_are_forward_filled():
    merged = {key: LONG[key].mask(LONG[key] == LONG[key].shift()) for key in ("season", "week")}
    assert to_csv(read_show(create_csv_file(LONG.assign(**merged))).frame) == to_csv(LONG)


def test_seasons_are_labels_in_natural_order():
    show = parse_show(
        "10,1,A,safe 2.0,1,A,safe 2016-b,1,A,safe 1.10,1,A,safe", "series,week,name,outcome"
    )
    assert list(show.frame["season"]) == ["1.10", "2", "10", "2016-b"]
    assert "judge_score" not in show.frame


def test_judge_columns_are_summed():
    show = parse_show("1,A,7,8,safe 1,B,0,0,eliminated", "week,contestant,judge1,judge_2,outcome")
    assert format_rows(show) == "1,A,15,safe 1,B,0,eliminated"


def test_misspelled_score_header_is_rejected_until_mapped():
    file = create_csv_file(LONG.rename(columns={"judge_score": "jugde_score"}))
    with pytest.raises(InputError, match="judge_score=jugde_score"):
        read_contest(file, "percent")
    show = read_show(file, reading=ReadOptions(columns={"judge_score": "jugde_score"}))
    assert to_csv(show.frame) == to_csv(LONG)


@pytest.mark.parametrize(
    "rows",
    [
        "1,A,0,safe 1,B,5,eliminated",
        "1,Lea,7,safe 1,Léa,5,eliminated",
        "1,A,7,safe 1,B,5,safe 2,A,,winner 2,B,,finalist",
        "1,A,7,safe 1,B,5,safe 2,A,6,finalist 2,B,6,finalist",
        "1,A,7,safe 1,B,5,safe 1,C,5,safe 2,A,6, 2,B,6,immune 2,C,,withdrew",
        "1,A,7,safe 2,B,5,safe 3,A,6,winner 3,B,6,finalist",
        "1,A,7,safe 1,B,5,bottom 2,A,, 2,B,,",
    ],
    ids=[
        "zero",
        "accented name",
        "votes-only final",
        "no winner",
        "unfinished",
        "split",
        "no scores yet",
    ],
)
def test_valid_seasons_are_unchanged(rows):
    show = parse_show(rows)
    assert format_rows(show) == rows
    assert show.findings.empty


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,A,7,safe 1,A,7,safe", "1,A,7,safe"),
        ("1,A,7, 1,B,5,eliminated 2,A,6,", "1,A,7,safe 1,B,5,eliminated 2,A,6,"),
        ("1,A,7,winner 1,B,5,", "1,A,7,winner 1,B,5,finalist"),
        ("1,A,7,safe 1,B,N/A,safe 2,A,7,safe 2,B,5,safe", "1,A,7,safe 2,A,7,safe 2,B,5,safe"),
        ("1,A,7,safe 1,B,5,withdrew 2,A,6,", "1,A,7,safe 1,B,5,safe 2,A,6, 2,B,,withdrew"),
        ("1,A,7, 1,B,5,withdrew", "1,A,7, 1,B,,withdrew"),
        (
            "1,A,7,safe 1,B,5,eliminated 2,A,6, 2,B,, 3,A,, 3,B,,",
            "1,A,7,safe 1,B,5,eliminated 2,A,6,",
        ),
    ],
    ids=["repeat", "safe", "finalist", "absent", "withdrew", "withdrew in pending week", "unused"],
)
def test_corrections_are_recorded_as_findings(rows, expected):
    show = parse_show(rows)
    assert format_rows(show) == expected
    assert not show.findings.empty


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,A,7,winner 1,B,5,winner", "rows 2 and 3: season current has more than one winner"),
        ("1,A,7,eliminated 1,B,5,safe 2,A,6,safe", "rows 2 and 4: A is marked 'eliminated'"),
        ("1,A,7,safe 1,A,8,safe", "rows 2 and 3: A is in week 1 of season current twice"),
        ("1,A,-7,safe", "row 2, column 'judge_score': -7 is negative"),
        ("1,A,seven,safe", "'seven' is not a number"),
        ("1,A,7,eliminted", "Did you mean eliminated? Choose from: safe, bottom, immune,"),
        ("1,A,7,winner 1,B,5,safe 2,B,5,safe", "row 2: A is a winner in week 1, but"),
        ("1,A,7,safe 1,B,,eliminated", "row 3: B has no score in week 1"),
        ("1,A,7,safe 1,B,5,", "row 3: B has no outcome in week 1"),
        ("1,A,7,safe 1,B,5, 2,A,6,", "row 3: B has no row after week 1"),
        ("1.5,A,7,safe", "'1.5' is not a week's number"),
        ("101,A,7,safe", "the limit of 100"),
        ("1,,7,safe", "the contestant is missing"),
        ("1,Marianne,7,safe 2,Mariane,7,safe 3,Marianne,7,winner", "'Mariane' first appears"),
        (" ".join(f"1,C{n},7,safe" for n in range(101)), "limit of 100 contestants in season"),
    ],
)
def test_inconsistencies_are_reported_with_row_numbers(rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_show(rows)


def test_placement_is_broadcast_and_validated():
    header = "week,contestant,outcome,placement"
    assert list(parse_show("1,A,safe, 2,A,winner,1st", header).frame["placement"]) == [1, 1]
    with pytest.raises(InputError, match="rows 2 and 3: A has more than one final placement"):
        parse_show("1,A,safe,2 2,A,winner,1", header)
    with pytest.raises(InputError, match="row 3: B is marked 'finalist' in season current, but"):
        parse_show("1,A,winner,1 1,B,finalist,1", header)


def test_covariates_are_numbers_or_labels_with_one_spelling():
    rows = "1,A,safe,30,Pop,x 1,B,safe,N/A,POP,y 1,C,safe,41.5,-,z"
    show = parse_show(rows, "week,contestant,outcome,Age,Music genre,notes")
    expected = pd.DataFrame({"age": [30, None, 41.5], "music_genre": ["Pop", "Pop", None]})
    pd.testing.assert_frame_equal(show.frame[list(show.covariates)], expected)


@pytest.mark.parametrize("name", ["strictly_21", "x_factor_5_9", "eurovision_2016_2018"])
def test_published_long_files_are_read_unchanged(real_data, name):
    file = real_data / f"votes/{name}.csv"
    show = read_show(file)
    assert show.findings.empty
    assert sorted(to_csv(show.frame).splitlines()) == sorted(to_csv(pd.read_csv(file)).splitlines())


def test_check_command(cli, tmp_path):
    file = tmp_path / "show.csv"
    pd.concat([LONG, LONG[:1]]).to_csv(file, index=False)
    assert cli("votes", "check", file, "--format", "csv").stdout == to_csv(LONG)
    assert list(cli("votes", "check", file, "--findings", "--format", "csv").frame["row"]) == [20]
    assert cli("votes", "check", tmp_path / "none.csv").status == 2
