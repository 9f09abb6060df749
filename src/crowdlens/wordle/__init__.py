"""Wordle: how a crowd fares on a word, and how many report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
