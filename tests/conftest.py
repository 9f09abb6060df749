import io
import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

from crowdlens.cli import run

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

REAL_DATA_DIRECTORY = Path(
    os.environ.get("CROWDLENS_TEST_DATA", Path(__file__).parents[2] / "shared/data")
)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Count a skipped test as a failure.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def real_data():
    """The directory of real files, which may not be redistributed with the project."""
    if not REAL_DATA_DIRECTORY.is_dir():
        pytest.skip(f"the real data is not at {REAL_DATA_DIRECTORY}; set CROWDLENS_TEST_DATA")
    return REAL_DATA_DIRECTORY


@pytest.fixture(autouse=True)
def disable_downloads(monkeypatch):
    """Point downloads at a closed port on this machine."""
    monkeypatch.setattr("crowdlens.core.io.datasets.HOST", "http://127.0.0.1:9")


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def frame(self):
        assert self.status == 0, self.stderr
        return pd.read_csv(io.StringIO(self.stdout), keep_default_na=False, na_values=[""])


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def run_command(*arguments):
        status = run([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_command
