"""The local web app: parse a request, call a documented function, render its result."""

from crowdlens.web.app import create_app
from crowdlens.web.server import serve, serving

__all__ = ["create_app", "serve", "serving"]
