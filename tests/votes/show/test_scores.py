import re

import pytest

from crowdlens.core.errors import InputError
from tests.votes.show.factories import create_week, read_rows


def read_scores(rows, **columns):
    return read_rows(rows, **columns).frame["judge_score"].tolist()


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("24/30", 24),
        ("24 out of 30", 24),
        ('"24 (8, 8, 8)"', 24),
        ("24 (8+8+8)", 24),
        ('"24.5 (8.5, 8, 8)[a]"', 24.5),
        ("24 pts", 24),
        ("21+24", 45),
        ("=21 + 24", 45),
        ("21+24=45", 45),
        ('"21 (7, 7, 7) 24 (8, 8, 8)"', 45),
        ("21/30 + 24/30", 45),
        ("190!", 190),
        ("2.4!", 2.4),
        ("8", 8),
        ("3", 3),
        ("0", 0),
    ],
)
def test_score_formats_are_parsed(cell, expected):
    assert read_scores(create_week("score", cell, 22, 19)) == [expected, 22, 19]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("21 24", "holds more than one number"),
        ('"21, 24"', "holds more than one number"),
        ("21-24", "holds more than one number"),
        ("21 & 24", "holds more than one number"),
        ('"21,24"', "could be two scores or a decimal"),
        ("21/24", "not a score out of a round maximum"),
        ("42/30", "not a score out of a round maximum"),
        ('"24 (8, 8, 7)"', "marks that add up to 23"),
        ("21+24=44", "adds up to 45"),
        ("2.4", "2.4 is far off the scale"),
        ("2", "write 2! to confirm"),
        ("190", "190 is far off the scale"),
        ("2124", "2124 is far off the scale"),
    ],
)
def test_ambiguous_scores_are_rejected(cell, message):
    with pytest.raises(InputError, match=f"row 2.*{re.escape(message)}"):
        read_rows(create_week("score", cell, 22, 19))


def test_season_median_identifies_the_outlier_of_two():
    with pytest.raises(InputError, match=r"row 6.*280 is far off"):
        read_rows("week,name,score,outcome|1,A,24,|1,B,22,|1,C,20,out|2,A,27,|2,B,280,")


@pytest.mark.parametrize(
    "scores", [(211, 320, 130, 1, 43, 7), (120, 110, 100, 0, 2), (3, 9, 8, 1), (60, 20, 21)]
)
def test_dispersed_scores_are_accepted(scores):
    assert read_scores(create_week("score", *scores)) == list(scores)


def test_decimal_comma_is_inferred_from_the_column():
    assert read_scores(create_week("score", '"21,25"', '"22,5"')) == [21.25, 22.5]


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("judge_score,bonus", "24,", "19,10", [24, 29]),
        ("score,Marathon points", "24,2", "19,10", [26, 29]),
        ("score,Dance-off bonus,penalty", "24,+3,0", "19,0,2", [27, 17]),
        ("judge_score,second dance", "24,27", "19,21", [51, 40]),
        ("dance1,dance2", "24,27", "19,21", [51, 40]),
        ("score1,score2", "24,27", "19,21", [51, 40]),
        ("score,Team dance", "24,27", "19,21", [51, 40]),
        ("judge_score,guest_judge", "24,8", "19,7", [32, 26]),
        ("judge1,judge2,Guest", "8,8,9", "6,0,7", [25, 13]),
        ("Judge Frank,Judge Stefan", "8,8", "6,7", [16, 13]),
        ("judge1,judge2,total", "8,8,16", "6,7,13", [16, 13]),
        ("Judge #1,Judge number 2", "8,8", "6,7", [16, 13]),
        ("judge1,judge2,total", "8,-,16", "6,7,13", [16, 13]),
        ("judge1,judge2,total", ",,16", "6,7,13", [16, 13]),
        ("judge1,judge2,judge_score,bonus", "8,8,16,2", "6,7,13,0", [18, 13]),
        ("judge1,judge2,bonus,judge_score", "8,8,2,18", "6,7,0,13", [18, 13]),
        ("score,bonus,total", "24,2,26", "19,0,19", [26, 19]),
        ("Score,Bonus,Total with bonus", "24,3,27", "19,0,19", [27, 19]),
        ("Score before bonus,Bonus,judge_score", "24,3,27", "19,0,19", [27, 19]),
        ("Dance score,Bonus,Judges total", "24,3,27", "19,0,19", [27, 19]),
        ("Score,Score 2,Total", "24,25,49", "19,20,39", [49, 39]),
        ("Score (out of 30),Bonus (max 5)", "24,3", "19,5", [27, 24]),
        ("score,Best dance bonus,Dance-off", "24,3,2", "19,0,5", [29, 24]),
        ("score,Dance two,Instant dance", "24,25,26", "19,20,21", [75, 60]),
        ("Judges,Score", "3,24", "3,21", [24, 21]),
        ("Judge Ann,Judge Max Smith", "8,8", "6,7", [16, 13]),
        ("judge1,judge2,score", "8,9,8.5", "6,7,6.5", [17, 13]),
        ("d1_j1,d1_j2,dance1,d2_j1,d2_j2,dance2", "8,8,16,9,9,18", "6,7,13,7,7,14", [34, 27]),
        ("Kim,Lou,judge_score", "8,8,16", "6,7,13", [16, 13]),
        ("total_points,jury,televote", "300,100,200", "200,150,50", [100, 150]),
        ("Points,Jury points,Public points", "300,100,200", "200,150,50", [100, 150]),
    ],
)
def test_columns_of_points_are_added_once(header, first, second, expected):
    show = read_rows(create_week(header, first, second))
    assert show.frame["judge_score"].tolist() == expected
    assert set(show.covariates) <= {"public_points"}


@pytest.mark.parametrize(
    "header", ["guest_judge", "dance2", "bonus", "average_score", "popularity_score", "dance_order"]
)
def test_labels_and_other_numbers_are_not_added(header):
    cells = ("Kim", "Lou") if header in ("guest_judge", "dance2", "bonus") else (7, 8)
    show = read_rows(create_week(f"score,{header}", f"24,{cells[0]}", f"19,{cells[1]}"))
    assert (show.frame["judge_score"].tolist(), show.covariates) == ([24, 19], (header,))


@pytest.mark.parametrize(
    ("header", "cells", "message"),
    [
        ("judge1,judge2", ("8,-", "6,7"), "row 2, column 'judge2': the mark is missing"),
        ("judge1,judge2,total", ("8,,8", "6,7,13"), "row 2, column 'judge2': the mark is missing"),
        ("score,guest", ("24,", "19,7"), "row 2, column 'guest': the mark is missing"),
        ("judge1,judge2,total", ("8,8,17", "6,7,13"), "total is 17, but its parts add up to 16"),
        ("Kim,Lou,score", ("8,8,19", "6,7,13", "7,7,14"), "row 2, column 'score': the total is 19"),
        ("score,bonus,total", ("24,2,28", "19,0,19", "20,1,21"), "the total is 28"),
        ("judge1,judge2", ("8,80", "6,7"), "column 'judge2': 80 is far off"),
        ("dance1,dance2", ("24,2.7", "19,21", "20,22"), "column 'dance2': 2.7 is far off"),
        ("dance1,dance2", ("24,", "19,21", "20,22"), "row 2, column 'dance2': the score is miss"),
        ("total,bonus", ("24,2", "19,0"), "it may already include"),
        ("total_points,televote", ("300,200", "200,50"), "may include the public's points"),
        ("Judges total,Guest judge", ("32,8", "28,7"), "it may already include"),
        ("score,guest", ("32/40,8", "28/40,7"), "it may already include"),
        ("Kim,Lou,Public,Total", ("8,8,10,26", "7,7,20,34"), "may include the public's points"),
        ("Head judge,Kim", ("8,5", "7,4"), "column 'Kim': its values look like the marks"),
        ("judge1,judge2,Total (incl. bonus)", ("8,8,19", "6,7,13"), "the total is 19"),
        ("score,points", ("24,3", "19,2"), "both 'score' and 'points'"),
        ("score,tango_score", ("24,27", "19,21"), "column 'tango_score': it may hold points"),
        ("score,bonsu", ("24,2", "19,0"), "column 'bonsu': it may hold points"),
        ("judge1,judge2,Max", ("8,8,9", "6,7,6"), "column 'Max': its values look like the marks"),
        ("score,bonus", (",2", "19,0"), "row 2"),
        ("score", ("24/30", "21/25", "19/30"), "row 3: B is scored out of 25"),
    ],
)
def test_ambiguous_columns_are_rejected(header, cells, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_rows(create_week(header, *cells))


def test_columns_option_maps_marks_and_totals():
    named = create_week("Kim,Lou", "8,8", "6,7")
    assert read_scores(named, judge1="Kim", judge2="Lou") == [16, 13]
    assert read_scores(create_week("total,bonus", "24,2", "19,0"), judge_score="total") == [26, 19]


def test_guest_judge_may_score_only_one_week():
    rows = "week,name,j1,j2,guest,outcome|1,A,8,8,,safe|1,B,7,7,,safe|2,A,8,8,9,|2,B,7,7,6,"
    assert read_scores(rows) == [16, 14, 25, 20]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,A,Samba,27,winner|1,A,Tango,28,winner|1,B,Jive,25,|1,B,Waltz,26,finalist", [55, 51]),
        ("1,A,Samba,27,winner|1,A,Tango,27,winner|1,B,Jive,25,finalist", [54, 25]),
        ("1,A,Samba,27,|1,B,Jive,25,|1,C,Jive,24,|1,C,Marathon,2,", [27, 25, 26]),
        ("1,A,Samba,27,|1,A,Tango,28,|1,A,Total,55,|1,B,Jive,25,|1,B,Waltz,26,", [55, 51]),
        ("1,Al,Samba,27,|1,al.,Tango,28,|1,B,Jive,25,|1,B,Waltz,26,", [55, 51]),
        ("1,A,Samba,27,|1,A,Samba,27,|1,B,Jive,25,", [27, 25]),
        ("1,A,Samba,27,|1,A,Tango,28,|1,A,Combined,55,|1,B,Jive,25,|1,B,Waltz,26,", [55, 51]),
        ("1,A,Samba,27,|1,A,Opening,,|1,B,Jive,25,", [27, 25]),
    ],
)
def test_dance_rows_are_summed(rows, expected):
    assert read_scores(f"week,contestant,dance,score,outcome|{rows}") == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,A,Samba,27,safe|1,A,Tango,28,out|1,B,Jive,25,safe", "rows 2 and 3: the dances of A"),
        ("1,A,Samba,27,|1,A,Samba,28,|1,B,Jive,25,", "rows 2 and 3: A is in week 1"),
        ("1,A,Samba,27,|1,A,Tango,28,|1,B,Jive,25,", "row 4: B has fewer scored dances"),
        ("1,A,Samba,27,|1,A,Tango,28,|1,A,Total,56,", "row 4: the total of A is 56"),
        (
            "|".join(
                f"1,{name},{dance},5{name}," for name in "1234" for dance in ("Jive", "Tango")
            ),
            "may be the week's total",
        ),
    ],
)
def test_inconsistent_dance_rows_are_rejected(rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_rows(f"week,contestant,dance,score,outcome|{rows}")


def test_a_weekly_total_on_each_dance_counts_once():
    rows = "week,name,dance,score,Judges total,outcome|1,A,Jive,24,50,|1,A,Tango,26,50,"
    assert read_scores(f"{rows}|1,B,Jive,20,41,|1,B,Tango,21,41,") == [50, 41]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("guest_judge", (1, 1)),
        ("has_bonus", (0, 1)),
        ("team_dance", (1, 0)),
        ("marks", ("8-8-8", "6-6-7")),
    ],
)
def test_flags_and_breakdowns_are_not_added(header, cells):
    rows = create_week(f"judge_score,{header}", f"24,{cells[0]}", f"19,{cells[1]}")
    assert read_scores(rows) == [24, 19]


def test_rows_that_differ_in_an_extra_column_are_not_duplicates():
    with pytest.raises(InputError, match="name each in a dance column"):
        read_rows("week,name,notes,score,outcome|1,A,Samba,27,|1,A,Tango,27,|1,B,Jive,25,")


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("week1,week1_bonus", "24,2", "19,0", [26, 19]),
        ("w1_j1,w1_j2,w1_guest,w1_total", "8,8,9,25", "6,7,7,20", [25, 20]),
        ("week1_dance1,week1_dance2", "24,27", "19,21", [51, 40]),
        ("Week 1", "21+24", '"19 (6, 6, 7)"', [45, 19]),
        ("w1_j1,w1_j2", "8,0!", "6,7", [8, 13]),
    ],
)
def test_the_wide_layout_adds_the_same_columns(header, first, second, expected):
    assert read_scores(f"name,result,{header}|A,,{first}|B,,{second}") == expected


@pytest.mark.parametrize(
    ("header", "first", "second", "message"),
    [
        ("w1_j1,w1_j2,w1_total", "8,8,18", "6,7,13", "the total is 18"),
        ("w1_j1,w1_j2", "8,0", "6,7", "write 0! if it counted"),
        ("week1_kim,week1_lou", "8,8", "6,7", "no column of scores for week 1"),
        ("Week 1,Semi-final", "24,25", "19,21", "column 'Semi-final': its week is unknown"),
        ("week1,week2", "24,240", "19,21", "240 is far off"),
    ],
)
def test_the_wide_layout_has_the_same_checks(header, first, second, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_rows(f"name,result,{header}|A,,{first}|B,,{second}")
