import re

import pandas as pd
import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.writing import to_csv
from crowdlens.votes.show import read_show
from tests.core.io.tables.samples import (
    SERIALIZERS,
    create_csv_file,
    create_long_show,
    create_text_file,
    create_wide_show,
)

WIDE, LONG = create_wide_show(), to_csv(create_long_show())


def read_as_long_rows(*contestant_rows):
    """Read contestants with a result and three weeks' scores, as ``week,name,score,outcome``."""
    frame = read_show(
        create_text_file("\n".join(["name,result,week1,week2,week3", *contestant_rows]))
    ).frame
    return " ".join(to_csv(frame.drop(columns="season")).split()[1:])


@pytest.mark.parametrize("file_format", SERIALIZERS)
def test_every_file_format_gives_the_same_show(file_format):
    show = read_show(SERIALIZERS[file_format](WIDE))
    assert to_csv(show.frame) == LONG
    assert show.wide


@pytest.mark.parametrize("absent", ["", "N/A", "n/a", "-", "0.0"])
def test_spellings_of_an_absent_score(absent):
    assert to_csv(read_show(create_csv_file(WIDE.astype(object).replace(0, absent))).frame) == LONG


def test_merged_week_headers_are_read():
    upper = "," * 5 + ",".join(f"Week {week},," for week in (1, 2, 3)) + "\n"
    headers = [*WIDE.columns[:5], *["Judge 1", "Judge 2", "Judge 3"] * 3]
    assert to_csv(read_show(create_csv_file(WIDE, before=upper, header=headers)).frame) == LONG


def test_weekly_total_is_not_added_to_its_marks():
    show = read_show(
        WIDE.assign(week1_total=WIDE.filter(like="week1").sum(axis=1), week1_dance="x")
    )
    assert to_csv(show.frame) == LONG
    assert "columns not read: week1_dance" in show.notes[0]


def test_truncated_fractions_sum_exactly():
    file = create_text_file(
        "name,result,w1_j1,w1_j2,w1_j3\nA,,8.3333,8.3333,8.3333\nB,,8,8,9\nC,,8.1,8.2,8.7"
    )
    assert list(read_show(file).frame["judge_score"]) == [25, 25, 25]


def test_missing_mark_is_rejected():
    frame = WIDE.copy()
    frame.loc[1, "week2_judge3_score"] = None
    with pytest.raises(InputError, match="row 2, column 'week2_judge3_score': the mark is missing"):
        read_show(frame)


@pytest.mark.parametrize(
    ("contestant_row", "rows"),
    [
        ("B,Withdrew,5,0,0", "1,B,5,safe 2,B,,withdrew"),
        ("B,Eliminated Week 2,5,0,0", "1,B,5,eliminated"),
        ("B,3rd Place,5,6,0", "1,B,5,safe 2,B,6,eliminated"),
        ("B,ELIMINATED week 3,5,0,6", "1,B,5,safe 3,B,6,eliminated"),
        ("B,Runner-up,0,5,6", "2,B,5,safe 3,B,6,finalist"),
    ],
)
def test_scores_determine_the_exit_week(contestant_row, rows):
    actual = read_as_long_rows("A,1st Place,7,8,9", contestant_row).split()
    assert [row for row in actual if ",B," in row] == rows.split()


def test_an_unfinished_season():
    eliminated_row = "C,Eliminated Week 1,4,0,0"
    first_week = "1,A,7,safe 1,B,5,safe 1,C,4,eliminated"
    assert read_as_long_rows("A,,7,,", "B,,5,,", eliminated_row) == first_week
    assert (
        read_as_long_rows("A,,7,8,", "B,Still in,5,6,", eliminated_row)
        == f"{first_week} 2,A,8, 2,B,6,"
    )


@pytest.mark.parametrize(
    ("contestant_row", "message"),
    [
        ("B,1st Place,5,6,7", "rows 2 and 3: season current has more than one winner"),
        ("B,Eliminated Week 1,5,6,0", "row 3: B is 'Eliminated Week 1', but has scores in week 2"),
        ("B,2nd Place,5,-6,7", "row 3, column 'week2': -6 is negative"),
        ("B,Gone fishing,5,0,0", "unknown outcome 'Gone fishing'"),
        ("B,Bottom two,5,0,0", "Write a result like: Eliminated Week 3"),
        ("B,,0,0,0", "row 3: B has no score in any week"),
        ("a,1st Place,7,8,8", "rows 2 and 3"),
        ("B,,5,0,0", "Did they leave?"),
    ],
)
def test_inconsistencies_are_reported_with_row_numbers(contestant_row, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_as_long_rows("A,1st Place,7,8,9", contestant_row)


def test_partner_aliases_are_merged_but_relatives_are_not():
    partners = {
        "Alex Example": "Alexander Example",
        "Alexander Example": "Alexander Example",
        "Alexander Example (Guest A week 9)": "Alexander Example",
        "Dan Example/Guest B (week 9)": "Dan Example",
        "Dana Example": "Dana Example",
    }
    frame = create_wide_show(1, list("ABCDE")).assign(ballroom_partner=list(partners))
    assert list(read_show(frame).frame["partner"][:5]) == list(partners.values())


def test_dwts_file_is_read(real_data):
    show = read_show(real_data / "votes/2026_MCM_Problem_C_Data.csv")
    frame = show.frame
    assert frame["judge_score"].count() == 2777
    assert frame.groupby(["season", "contestant"]).ngroups == 421
    assert frame["outcome"].value_counts()[["winner", "withdrew"]].tolist() == [34, 10]
    assert frame["partner"].nunique() == 52
    assert show.covariates == ("age", "industry", "partner", "home_state", "home_country")
    assert frame[frame["industry"] == "Social Media Personality"]["contestant"].nunique() == 9
    last_rows = frame.groupby("contestant")[["week", "outcome"]].last()
    assert tuple(last_rows.loc["Diana Nyad"]) == (1, "eliminated")
    assert tuple(last_rows.loc["Joey McIntyre"]) == (5, "eliminated")
    assert tuple(last_rows.loc["Sara Evans"]) == (6, "withdrew")
    assert show.findings["reason"].str.contains("final week, but not placed").sum() == 7
    pd.testing.assert_frame_equal(
        read_show(create_text_file(to_csv(frame))).frame, frame, check_exact=True
    )
