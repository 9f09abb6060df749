"""Types and constants shared by the Wordle modules. Imports only the standard library."""

from typing import Literal, get_args

type Mode = Literal["all", "normal", "hard"]
MODES: tuple[Mode, ...] = get_args(Mode.__value__)

OUTCOMES = ("try1", "try2", "try3", "try4", "try5", "try6", "fail")
