import re

import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.writing import to_csv
from crowdlens.votes.show import read_show
from crowdlens.votes.show.seasons import parse_season_label
from tests.core.io.tables.samples import create_text_file
from tests.votes.show.factories import create_file, read_rows

HEADER = "season,week,contestant,score,outcome"
FIRST_WEEK = f"{HEADER}|35,1,Ann,24,safe|35,1,Bob,21,safe|35,1,Cy,18,safe|35,1,Di,15,eliminated"
SHOW = f"{FIRST_WEEK}|35,2,Ann,24,|35,2,Bob,22,|35,2,Cy,19,"


def read_outcomes(rows):
    return " ".join(outcome or "-" for outcome in read_rows(rows).frame["outcome"])


@pytest.mark.parametrize("label", ["Season 35", "S35", "series 035", "35th season", "#35", "35.0"])
def test_spellings_of_a_season_are_one_season(label):
    assert read_rows(SHOW.replace("35,2", f"{label},2")).frame.equals(read_rows(SHOW).frame)


@pytest.mark.parametrize(
    ("label", "number", "year"),
    [
        ("26", 26, None),
        ("DWTS 26", 26, None),
        ("Season 26 (Spring)", 26, None),
        ("2026, season 35", 35, None),
        ("35 (Fall 26)", 35, None),
        ("Fall 26", None, 2026),
        ("DWTS '26", None, 2026),
        ("Sep-26", None, 2026),
        ("26/27", None, 2026),
        ("26 Autumn", None, 2026),
        ("2016-semi1", None, 2016),
        ("All-Stars", None, None),
    ],
)
def test_years_are_not_season_numbers(label, number, year):
    assert parse_season_label(label) == (number, year)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2,Ann,", "2,Ann Lee,", "rows 2 and 6: 'Ann Lee' first appears in week 2, which 'Ann'"),
        ("2,Bob,", "2,Robert,", "'Robert' first appears in week 2, which 'Bob' misses"),
        ("Cy,19,", "Cy,19,|35,2,Di Lee,20,", "'Di Lee' first appears in week 2, which 'Di'"),
        ("15,eliminated", "15,safe", "row 5: Di has no row after week 1"),
        ("35,2,Cy", "53,2,Cy", "row 8: Cy is the only contestant of season 53"),
        ("35,2,", "Autumn,2,", "If these are one season, give them the same label"),
        ("35,2,", "35,3,", "row 6: season 35 has week 3, but no week 2"),
        ("Cy,19,", "Cy,19,absent", "Cy is absent in week 2, but has a score"),
    ],
)
def test_inconsistent_labels_are_rejected(old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_rows(SHOW.replace(old, new))


@pytest.mark.parametrize("length", range(1, len("35,2,Cy,19") + 1))
def test_truncated_last_row_is_rejected(length):
    rows = SHOW.removesuffix("35,2,Cy,19,") + "35,2,Cy,19"[:length]
    with pytest.raises(
        InputError, match=r"row 8: the file ends in the middle|row 4: Cy has no row"
    ):
        read_show(create_file(rows, terminator=""))


def test_trailing_separators_may_be_omitted_on_every_row():
    rows = re.sub(r",(\||$)", r"\1", SHOW)
    assert read_show(create_file(rows, terminator="")).frame.equals(read_rows(SHOW).frame)


@pytest.mark.parametrize(
    "rows",
    [
        SHOW.replace("Cy,19,", "Cy,,absent"),
        SHOW.replace("35,2,", "35,3,") + "|35,2,Ann,,absent",
        "name,result,week1,week2|A,,24,25|B,,21,22|C,,20,absent",
    ],
)
def test_explicit_absences_round_trip(rows):
    show = read_rows(rows)
    assert "absent" not in set(show.frame["outcome"])
    assert read_show(create_text_file(to_csv(show.to_frame()))).frame.equals(show.frame)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Bottom two", "bottom"),
        ("BTM 3", "bottom"),
        ("Dance-off", "bottom"),
        ("Saved by judges", "bottom"),
        ("Out", "eliminated"),
        ("Voted off", "eliminated"),
        ("Eliminated (week 1)", "eliminated"),
        ("Did not qualify", "eliminated"),
        ("3rd place", "eliminated"),
        ("Bottom two (eliminated)", "eliminated"),
        ("Eliminated by judges", "eliminated"),
        ("Saved by public", "bottom"),
        ("Safe (immunity)", "immune"),
        ("Through 🎉", "safe"),
        ("No elimination", "safe"),
        ("Immunity", "immune"),
    ],
)
def test_outcome_synonyms_are_parsed(word, expected):
    assert (
        read_outcomes(f"week,name,outcome|1,A,{word}|1,B,safe|1,C,safe") == f"{expected} safe safe"
    )


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("result", ("safe", "safe", "out", "Winners", "Runners-up")),
        ("result", ("safe", "safe", "3rd", "1st", "Second place")),
        ("result", ("", "", "Third place", "1", "2")),
        ("result,placement", ("safe,", "safe,", "out,", ",1", ",2")),
        ("result,placement", ("safe,1", "safe,2", "out,3", ",1", ",2")),
        ("result,place", ("safe,", "safe,", "out,", "finalist,1", "finalist,2")),
        ("placement", ("1", "2", "3", "1", "2")),
        ("Eliminated,Winner", ("no,", "no,", "yes,", "no,yes", "no,")),
        ("Eliminated,Winner", ("0.0,0", "0.0,0", "1.0,0", "0.0,1", "0.0,0")),
        ("Eliminated,Winner", ("0,1", "0,0", "1,0", "0,1", "0,0")),
        ("Eliminated,placing", ("FALSE,", "FALSE,", "TRUE,", "FALSE,1", "FALSE,2")),
        ("Eliminated?,result", (",", ",", "x,", ",winner", ",")),
        ("Week eliminated,result", (",", ",", "1,", ",winner", ",")),
    ],
)
def test_finished_season_formats_are_equivalent(header, cells):
    keys = ("1,A", "1,B", "1,C", "2,A", "2,B")
    rows = "|".join(f"{key},{cell}" for key, cell in zip(keys, cells, strict=True))
    assert read_outcomes(f"week,name,{header}|{rows}") == "safe safe eliminated winner finalist"


def test_blank_elimination_flags_mark_a_pending_week():
    rows = "week,name,score,eliminated|1,A,24,no|1,B,22,no|1,C,20,yes|2,A,25,|2,B,23,"
    assert read_outcomes(rows) == "safe safe eliminated - -"


@pytest.mark.parametrize(
    "rows",
    [
        "week,name,place,outcome|1,A,1,safe|1,B,2,safe|1,C,3,out|2,A,1,|2,B,2,",
        "week,name,place,outcome|1,A,1,|1,B,2,",
        "name,place,result,week1|A,1,,24|B,2,,21",
    ],
)
def test_weekly_ranks_are_not_final_placements(rows):
    assert read_outcomes(rows).endswith("- -")


def test_flags_that_contradict_the_outcome_are_rejected():
    with pytest.raises(InputError, match="row 2: the outcome of A disagrees"):
        read_rows("week,name,outcome,eliminated|1,A,safe,yes|1,B,safe,no")


def test_broadcast_placements_imply_no_final_above_max_finalists():
    weeks = ((1, "safe"), (2, ""))
    rows = [f"{week},C{n},{outcome},{n}" for week, outcome in weeks for n in range(1, 8)]
    assert read_outcomes("|".join(["week,name,outcome,placement", *rows])).endswith("- - -")


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Eliminated,result", (",Winner", ",Runner-up", "Week 1,")),
        ("Eliminated,placement", (",1", ",2", "1,3")),
        ("placement", ("1", "2", "3")),
        ("result", ("Winners", "Runners-up", "Out")),
    ],
)
def test_results_in_the_wide_layout(header, cells):
    rows = f"name,week1,week2,{header}|A,24,25,{cells[0]}|B,22,23,{cells[1]}|C,20,,{cells[2]}"
    assert read_outcomes(rows) == "safe safe eliminated winner finalist"
