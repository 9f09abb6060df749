import pytest

from crowdlens import votes
from crowdlens.core.errors import InputError
from crowdlens.core.io.reading import ReadOptions
from crowdlens.votes.contest import read_contest
from crowdlens.votes.show import read_show
from crowdlens.votes.show.evidence import read_evidence
from tests.core.io.tables.samples import create_long_show, create_text_file

SHOW = read_show(create_long_show())


def read_evidence_rows(*rows):
    return read_evidence(
        create_text_file("\n".join(["season,week,contestant,outcome", *rows])), SHOW
    )[0]


def test_names_are_normalized_and_other_seasons_are_dropped():
    rows = read_evidence_rows(
        "2,1,ZOE MULLER,Immune", "1.0,2,contestant b,bottom", "9,1,Nobody,bottom"
    )
    assert rows.to_numpy().tolist() == [
        ["1", 2, "Contestant B", "bottom"],
        ["2", 1, "Zoë Müller", "immune"],
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["1,1,Jose Pina,bottom"], "row 2: .* Did you mean José Peña"),
        (["1,2,José Peña,bottom"], "has no 'José Peña' in week 2 of season 1"),
        (["1,1,Contestant B,safe"], "Choose from: bottom, immune"),
        (["9,1,Nobody,bottom"], "row 2, column 'season': .* has no season '9'"),
        (
            ["1,1,Contestant B,bottom", "Fall 26,1,Contestant B,bottom"],
            "row 3.*no season 'Fall 26'",
        ),
        (["1,1,Contestant B,"], "the outcome is missing"),
        (["1,1,Contestant B,N/A"], "the outcome is missing"),
        (["1,1,José Peña,immune"], "row 2: José Peña is immune, but the DataFrame has them elim"),
        (["1,1,Contestant B,immune", "1,1,Contestant B,bottom"], "rows 2 and 3: .* both"),
    ],
)
def test_invalid_evidence_is_rejected(rows, message):
    with pytest.raises(InputError, match=message):
        read_evidence_rows(*rows)


def test_dwts_evidence_matches_the_dwts_file(real_data):
    show = read_show(real_data / "votes/2026_MCM_Problem_C_Data.csv")
    assert len(read_evidence(real_data / "votes/dwts_announced.csv", show)[0]) == 133


@pytest.mark.parametrize(
    ("in_show", "in_evidence"),
    [("35", "Season 35"), ("Series 7", "S07"), ("DWTS 35", "35"), ("Fall 26", "fall 2026")],
)
def test_a_season_matches_under_another_spelling(in_show, in_evidence):
    show = create_long_show().query("season == '1'").assign(season=in_show)
    announced = create_text_file(
        f"season,week,contestant,outcome\n{in_evidence},1,Contestant B,Bottom two"
    )
    table = read_contest(show, "rank", evidence=announced).table
    assert table.query("week == 1 and contestant == 'Contestant B'")["outcome"].item() == "bottom"


def test_dropped_seasons_are_reported():
    announced = create_text_file(
        "season,week,contestant,outcome\n1,1,Contestant B,bottom\n9,1,A,bottom"
    )
    (note,) = read_evidence(announced, SHOW)[1]
    assert "1 row not used, as the DataFrame lacks season 9" in note


def test_bottom_group_in_pending_week_is_rejected():
    show = create_text_file("week,contestant,score,outcome\n1,A,20,\n1,B,21,\n1,C,22,")
    with pytest.raises(InputError, match="row 2: week 1 has no result yet"):
        read_contest(show, "rank", evidence=create_text_file("week,contestant,outcome\n1,A,bottom"))


@pytest.mark.parametrize("function", [votes.infer, votes.calibrate, votes.validate, votes.compare])
def test_read_options_apply_to_evidence(function):
    announced = create_text_file("season,week,Paar,outcome\n1,1,Zoé Miller,bottom\n", "mac-roman")
    reading = ReadOptions(columns={"contestant": "Paar"}, encoding="mac-roman")
    with pytest.raises(InputError, match="has no 'Zoé Miller' in week 1"):
        function(create_long_show(), rules="rank", evidence=announced, reading=reading)
