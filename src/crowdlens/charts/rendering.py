"""Calls to vl-convert, in a child process.

Its JavaScript engine reserves more than 64 GB of address space, and aborts the whole process
where a memory limit forbids that.
"""

import gzip
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any

import altair as alt
import platformdirs

from crowdlens.core.errors import InputError
from crowdlens.core.processes import ChildProcessDiedError, call_isolated
from crowdlens.core.writing import replacing

_VEGA_LITE_VERSION = alt.SCHEMA_VERSION.rpartition(".")[0]
_PNG_SCALE = 2


def render_chart(specification: dict[str, Any], file_format: str) -> bytes:
    """Return a Vega-Lite ``specification`` as the content of an svg, png or pdf file."""
    options = {"scale": _PNG_SCALE} if file_format == "png" else {}
    content = _call_converter(f"vegalite_to_{file_format}", specification, **options)
    return content.encode() if isinstance(content, str) else content


@cache
def load_vega_bundle() -> str:
    """Return Vega, Vega-Lite and Vega-Embed as one script. It is built once and cached on disk."""
    file_name = f"vega-{_VEGA_LITE_VERSION}-{version('vl-convert-python')}.js.gz"
    path = platformdirs.user_cache_path("crowdlens") / file_name
    with suppress(OSError, EOFError, zlib.error):
        if script := gzip.decompress(path.read_bytes()).decode():
            return script

    # The bundle declares short global names, which the enclosing function keeps local.
    script = f"(() => {{{_call_converter('javascript_bundle')}}})();"
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary_path:
            temporary_path.write_bytes(gzip.compress(script.encode(), compresslevel=1))
    return script


def _call_converter(function_name: str, *args: Any, **kwargs: Any) -> Any:
    try:
        return call_isolated(
            f"vl_convert:{function_name}", *args, vl_version=_VEGA_LITE_VERSION, **kwargs
        )
    except ChildProcessDiedError as error:
        raise InputError(
            "The chart renderer, vl-convert, was aborted. It cannot run under a limit on virtual "
            "memory: remove the limit (ulimit -v unlimited), or free some memory, and run again."
        ) from error
