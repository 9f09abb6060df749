import pytest

from crowdlens.votes.show import read_show
from tests.core.io.tables.samples import create_text_file


def test_the_example_is_a_valid_show_with_a_week_to_forecast(cli):
    show = read_show(create_text_file(cli("votes", "template").stdout))
    assert show.findings.empty
    assert set(show.frame.query("week == 2")["outcome"]) == {""}


def test_named_contestants_get_empty_rows(cli):
    out = cli("votes", "template", "A", "B", "--weeks", 2, "--season", 35, "--no-judges").stdout
    assert out.split() == [
        "season,week,contestant,outcome",
        "35,1,A,",
        "35,1,B,",
        "35,2,A,",
        "35,2,B,",
    ]


def test_saved_template_round_trips_and_is_not_overwritten(cli, tmp_path):
    file = tmp_path / "season.csv"
    assert cli("votes", "template", "=1+1", "Zoë", "--weeks", 3, "-o", file).status == 0
    assert list(read_show(file).frame["contestant"]) == ["=1+1", "Zoë"]
    before = file.read_bytes()
    assert "exists already" in cli("votes", "template", "-o", file).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize("arguments", [["A"], ["A", "a"], ["--weeks", 3], ["A", "B", "--weeks", 0]])
def test_invalid_arguments_are_rejected(cli, arguments):
    assert cli("votes", "template", *arguments).status == 2
