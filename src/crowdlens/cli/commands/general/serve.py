"""The command that runs the local web app."""

from typing import Annotated

from cyclopts import Parameter

from crowdlens.cli.app import app
from crowdlens.cli.display import print_note
from crowdlens.cli.options import Compute, Reading
from crowdlens.cli.show_options import SavedFit, ShowRules
from crowdlens.core.errors import InputError


@app.command(name="serve")
def serve_app(
    *shows: str,
    port: int = 8000,
    open_browser: Annotated[bool, Parameter(name="--open")] = False,
    fit: SavedFit = None,
    wordle_fit: str | None = None,
    rules: ShowRules = ShowRules(),
    reading: Reading = Reading(),
    compute: Compute = Compute(),
) -> None:
    """Try words, rules and scores in a browser, on this machine only.

    Parameters
    ----------
    shows
        Shows to open. A simulated one is always there, and others can be uploaded.
    port
        The port on 127.0.0.1, or 0 for any that is free.
    open_browser
        Open the app in your browser.
    wordle_fit
        A fit saved by wordle fit, in place of the shipped one.
    """
    import webbrowser

    from crowdlens import web

    def announce_url(url: str) -> None:
        print_note(f"crowdlens is at {url} (Ctrl+C stops it).")
        if open_browser:
            webbrowser.open(url)

    if compute.cluster:
        raise InputError("serve runs on this machine, so it takes no --cluster.")
    web_app = web.create_app(
        shows, fit=fit, wordle_fit=wordle_fit, **rules.to_keywords(reading, compute)
    )
    web.serve(web_app, port=port, ready=announce_url)
