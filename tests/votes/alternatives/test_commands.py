import pytest

from crowdlens.votes.fitting.fit import infer

EXPECTED_COLUMNS = {
    "compare": ["rule", "weeks", "match", "match_low", "match_high"],
    "whatif": ["season", "contestant", "rule", "real_placement", "placement"],
    "design": ["rule", "role", "on_front", "false_elimination", "false_elimination_low"],
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory, show):
    directory = tmp_path_factory.mktemp("alternatives")
    show.query("season <= '2'").to_csv(directory / "show.csv", index=False)
    show.query("season > '4'").to_csv(directory / "other.csv", index=False)
    infer(directory / "show.csv", rules="percent", draws=80).save(directory / "fit.nc")
    return directory


@pytest.mark.parametrize("command", EXPECTED_COLUMNS)
def test_command_accepts_only_a_fit_of_the_same_data(cli, directory, command):
    options = ("--fit", directory / "fit.nc", "--draws", 40, "--format", "csv")
    table = cli("votes", command, directory / "show.csv", *options).frame
    assert list(table)[:5] == EXPECTED_COLUMNS[command]
    rejected = cli("votes", command, directory / "other.csv", *options)
    assert rejected.status == 2
    assert "other data" in rejected.stderr


@pytest.mark.parametrize("command", EXPECTED_COLUMNS)
def test_the_published_method_needs_no_fit(cli, directory, command):
    result = cli(
        "votes", command, directory / "show.csv", "--rules", "percent", "--method", "published"
    )
    assert result.status == 0
    assert "The paper's method" in result.stderr
    assert "[" not in result.stdout


def test_overrides_apply_to_each_requested_rule(cli, directory):
    arguments = (
        "votes",
        "whatif",
        directory / "show.csv",
        "--fit",
        directory / "fit.nc",
        "--format",
        "csv",
    )
    table = cli(
        *arguments, "--to", "rank", "--to", "percent", "--save", 2, "--contestant", "1a"
    ).frame
    assert table["rule"].tolist() == ["rank + save", "percent + save"]
    assert set(cli(*arguments, "--judges-weight", 0).frame["rule"]) == {"actual + judges 0%"}


def test_design_writes_nothing_when_it_recommends_nothing(cli, directory):
    arguments = (
        "votes",
        "design",
        directory / "show.csv",
        "--fit",
        directory / "fit.nc",
        "--draws",
        40,
    )
    assert "was not written" in cli(*arguments, "-o", directory / "new.toml").stderr
    assert not (directory / "new.toml").exists()
    assert "is an input" in cli(*arguments, "-o", directory / "fit.nc").stderr
