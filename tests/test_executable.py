"""The ``crowdlens`` process in unusual environments."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from crowdlens import votes, wordle

COMMAND = [sys.executable, "-m", "crowdlens"]


RESTORE_SIGINT = ["env", "--default-signal=INT"] if sys.platform == "linux" else []
"""A test run in the background of a shell inherits an ignored SIGINT."""

LIMIT_ADDRESS_SPACE = ["bash", "-c", 'ulimit -v 8000000; exec "$@"', "bash"]


def run_command(*arguments, prefix=(), env=None, **options):
    arguments = [*prefix, *COMMAND, *map(str, arguments)]
    return subprocess.run(arguments, capture_output=True, env=os.environ | (env or {}), **options)


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
def test_piped_output_is_utf8(tmp_path, output_format):
    path = tmp_path / "show.csv"
    path.write_text("week,name,score,outcome\n1,Łucja,20,winner\n1,Zoë,19,finalist\n", "utf-8")
    result = run_command(
        "votes", "check", path, "--format", output_format, env={"PYTHONIOENCODING": "cp1252"}
    )
    assert {"Łucja", "Zoë"} <= set(
        result.stdout.decode().replace('"', " ").replace(",", " ").split()
    )


@pytest.mark.parametrize("module", ["cyclopts", "numpy", "numba"])
@pytest.mark.parametrize("wrapper", ["raise", "raise ImportError from error"])
def test_an_interrupt_during_an_import_prints_nothing(module, wrapper):
    script = f"""
import runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                {wrapper}

sys.meta_path.insert(0, Interrupter())
sys.argv[1:] = ["wordle", "predict", "eerie"]
runpy.run_module("crowdlens", run_name="__main__")
"""
    result = subprocess.run([*RESTORE_SIGINT, sys.executable, "-c", script], capture_output=True)
    assert (result.returncode, result.stderr) == (130, b"")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_worker_processes_exit_with_their_parent(tmp_path, signal_number):
    wordle.simulate_results(100).to_csv(tmp_path / "days.csv", index=False)
    arguments = [
        *RESTORE_SIGINT,
        *COMMAND,
        "wordle",
        "backtest",
        tmp_path / "days.csv",
        "--jobs",
        "2",
    ]
    options = {"start_new_session": True, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, **options) as parent:
        while not any(
            "LokyProcess" in str(c.cmdline()) for c in psutil.Process(parent.pid).children()
        ):
            assert parent.poll() is None
            time.sleep(0.01)
        time.sleep(0.1)
        (os.killpg if signal_number == signal.SIGINT else os.kill)(parent.pid, signal_number)
        # This returns only once every child has closed its copy of the pipe.
        _, errors = parent.communicate(timeout=60)
    assert parent.returncode == (130 if signal_number == signal.SIGINT else -signal.SIGKILL)
    assert signal_number == signal.SIGKILL or errors == b""


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v is enforced on Linux only")
def test_a_report_under_a_memory_limit_fails_clearly_or_uses_the_cached_script(tmp_path):
    work_directory = tmp_path / "work"
    work_directory.mkdir()
    wordle.simulate_results(40)[["date", "reported"]].to_csv(tmp_path / "days.csv", index=False)
    arguments = ("wordle", "report", tmp_path / "days.csv", "--jobs", "1")
    options = {"cwd": work_directory, "env": {"XDG_CACHE_HOME": str(tmp_path / "cache")}}

    rejected = run_command(*arguments, prefix=LIMIT_ADDRESS_SPACE, timeout=120, **options)
    assert (rejected.returncode, rejected.stderr.count(b"\n")) == (2, 1)
    assert b"ulimit -v" in rejected.stderr
    assert list(work_directory.iterdir()) == []

    assert run_command(*arguments, **options).returncode == 0
    assert run_command(*arguments, prefix=LIMIT_ADDRESS_SPACE, **options).returncode == 0
    assert [path.name for path in work_directory.iterdir()] == ["wordle-report.html"]


def test_standard_input_is_never_replaced(tmp_path):
    path = tmp_path / "show"
    votes.simulate_show(1, 5).to_csv(path, index=False)
    content = path.read_bytes()
    arguments = ("votes", "infer", "-", "--rules", "rank", "-o", path, "--force")
    with path.open("rb") as stream:
        results = [run_command(*arguments, stdin=stream), run_command(*arguments, input=content)]
    assert [(r.returncode, b"is an input" in r.stderr) for r in results] == [(2, True)] * 2
    assert path.read_bytes() == content


@pytest.mark.parametrize("language", ["de_DE.UTF-8", "th_TH.UTF-8", "C"])
def test_holiday_names_do_not_follow_the_locale(language):
    script = """
import json
from crowdlens.wordle.dates import get_holiday_names
dates = ["2024-12-25", "2024-04-01", "2024-08-26"]
countries = ("US", "DE", "GB", "GB-SCT")
print(json.dumps([get_holiday_names(dates, c).dropna().tolist() for c in countries]))
"""
    env = os.environ | dict.fromkeys(["LANG", "LANGUAGE", "LC_ALL"], language)
    assert json.loads(subprocess.check_output([sys.executable, "-c", script], env=env)) == [
        ["Christmas Day"],
        ["Christmas Day", "Easter Monday"],
        ["Christmas Day", "Easter Monday", "Late Summer Bank Holiday"],
        ["Christmas Day"],
    ]
