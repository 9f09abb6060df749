"""The kernel cache, on a copy of ``core`` with two small kernels of its own."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest
from numba.core.dispatcher import Dispatcher

import crowdlens
from crowdlens.core.kernel_cache import read_kernel_sources

PACKAGE_DIRECTORY = Path(crowdlens.__file__).parent
KERNEL = "from crowdlens.core.compiled import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "crowdlens"
    shutil.copytree(PACKAGE_DIRECTORY / "core", package / "core", ignore=lambda *_: ["__pycache__"])
    (package / "__init__.py").touch()
    (package / "constants.py").write_text("OFFSET = 10\n")
    (package / "callee.py").write_text(
        KERNEL.format("from crowdlens.constants import OFFSET", "inner", "OFFSET + 1")
    )
    (package / "caller.py").write_text(
        KERNEL.format("from crowdlens.callee import inner", "outer", "inner()")
    )
    return package


def call_kernel(package, **variables):
    """Return the outer kernel's value and its number of cache hits, in a new process."""
    script = "from crowdlens.caller import outer; print(outer(), outer.stats.cache_hits.total())"
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, "-B", "-c", script]
    output = subprocess.check_output(command, cwd=package.parent, env=env | variables)
    return tuple(map(int, output.split()))


@pytest.mark.parametrize(
    ("name", "old", "new"), [("callee", "+ 1", "+ 2"), ("constants", "10", "11")]
)
def test_change_in_a_dependency_invalidates_the_cache(package, name, old, new):
    assert [call_kernel(package), call_kernel(package)] == [(11, 0), (11, 1)]
    path = package / f"{name}.py"
    path.write_text(path.read_text().replace(old, new))
    assert call_kernel(package) == (12, 0)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "corrupt",
    [lambda data: b"", lambda data: data[:-40] + bytes(20) + data[-20:]],
    ids=["empty", "zeroed"],
)
def test_corrupt_cache_is_recompiled_once(package, suffix, corrupt):
    call_kernel(package)
    for path in package.rglob(f"*.{suffix}"):
        path.write_bytes(corrupt(path.read_bytes()))
    assert [call_kernel(package), call_kernel(package)] == [(11, 0), (11, 1)]


def test_kernels_run_where_no_directory_is_writable(package):
    blocker = package / "__pycache__"
    blocker.touch()
    assert call_kernel(package, HOME=str(blocker), XDG_CACHE_HOME=str(blocker)) == (11, 0)


def test_every_constant_that_a_kernel_reads_is_defined_in_a_hashed_file():
    sources = read_kernel_sources()
    text = b"\n".join(sources.values()).decode()
    names = set()
    for path in sources:
        parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
        for kernel in vars(import_module(".".join(parts))).values():
            if isinstance(kernel, Dispatcher):
                scope = kernel.py_func.__globals__
                referenced = {
                    name: scope[name] for name in kernel.py_func.__code__.co_names if name in scope
                }
                names |= {
                    n
                    for n, value in referenced.items()
                    if not (callable(value) or isinstance(value, ModuleType))
                }
    assert len(names) > 10
    assert [
        name for name in names if not re.search(rf"^[\w, ]*\b{name}\b[\w, :]*=", text, re.M)
    ] == []
