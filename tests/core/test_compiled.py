import os
import subprocess
import sys

from crowdlens.votes.simulation import simulate_show


def test_compiled_and_cached_kernels_agree(tmp_path):
    simulate_show(3, 12).to_csv(tmp_path / "show.csv", index=False)
    command = [sys.executable, "-m", "crowdlens", "votes", "infer", tmp_path / "show.csv"]
    command += ["--rules", "percent", "--format", "csv"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (subprocess.check_output(command, env=environment) for _ in range(2))
    assert first == second
