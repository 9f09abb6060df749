"""What ``-o`` may replace."""

from pathlib import Path

import pytest

from crowdlens import votes, wordle
from crowdlens.core.errors import InputError
from crowdlens.votes.alternatives.search import RULE_FORMAT
from crowdlens.votes.alternatives.search.candidates import PAPER_PROPOSAL

COMMANDS = {
    "votes infer show.csv --rules rank --draws 40": ".nc",
    "votes calibrate show.csv --rules rank": ".toml",
    "votes template": ".csv",
    "wordle fit days.csv": ".json",
    "wordle report counts.csv --jobs 1": ".html",
}
SLOW_COMMANDS = {
    "votes design show.csv --rules rank": ".toml",
    "votes report show.csv --rules rank": ".html",
}
EXISTING_CONTENT = 'combine = "rank"\nsave = 2\n'


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    votes.simulate_show(1, 5).to_csv("show.csv", index=False)
    days = wordle.simulate_results(16)
    days.to_csv("days.csv", index=False)
    days[["date", "reported"]].to_csv("counts.csv", index=False)


@pytest.mark.parametrize(("command", "suffix"), (COMMANDS | SLOW_COMMANDS).items())
def test_foreign_file_and_wrong_suffix_are_rejected(cli, command, suffix):
    path = Path("mine" + suffix)
    path.write_text(EXISTING_CONTENT)
    result = cli(*command.split(), "-o", path)
    assert (result.status, "--force" in result.stderr, path.read_text()) == (
        2,
        True,
        EXISTING_CONTENT,
    )
    assert cli(*command.split(), "-o", "new.xlsx", "--force").status == 2
    assert not Path("new.xlsx").exists()


@pytest.mark.parametrize(("command", "suffix"), COMMANDS.items())
def test_force_replaces_any_file_and_own_output_needs_no_force(cli, command, suffix):
    path = Path("mine" + suffix)
    path.write_text(EXISTING_CONTENT)
    assert cli(*command.split(), "-o", path, "--force").status == 0
    assert path.read_bytes() != EXISTING_CONTENT.encode()
    assert cli(*command.split(), "-o", path).status == 0


def test_force_never_replaces_an_input(cli):
    Path("mine.toml").write_text(EXISTING_CONTENT)
    result = cli(
        "votes", "calibrate", "show.csv", "--rules", "mine.toml", "-o", "mine.toml", "--force"
    )
    assert (result.status, Path("mine.toml").read_text()) == (2, EXISTING_CONTENT)


def test_a_designed_rule_is_replaced_until_it_is_edited():
    path, content = Path("rule.toml"), PAPER_PROPOSAL.to_toml()
    path.write_text(content)
    RULE_FORMAT.write_file(path, f"# Agreed in May.\n{content}".encode())
    with pytest.raises(InputError, match="exists already"):
        RULE_FORMAT.write_file(path, content.encode())


def test_the_python_interface_has_the_same_guard():
    Path("mine").write_text(EXISTING_CONTENT)
    with pytest.raises(InputError, match="is not a saved vote fit"):
        votes.infer("show.csv", rules="rank", draws=40).save("mine")
