"""The command line: parse arguments, call a documented function, print its result."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import walk_packages

from cyclopts import CycloptsError

from crowdlens.cli import commands
from crowdlens.cli.app import app
from crowdlens.core.errors import InputError

# Importing a command module registers its commands with ``app``.
for _module in walk_packages(commands.__path__, prefix=f"{commands.__name__}."):
    import_module(_module.name)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        app(arguments, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        print("Error: out of memory. Raise the limit, or lower --jobs or --draws.", file=sys.stderr)
        return 1
    except OSError as error:
        # Python flushes stdout again at exit, and would report the failure twice.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0
