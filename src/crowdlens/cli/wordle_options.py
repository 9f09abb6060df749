"""The options that say how daily results are read."""

from typing import Annotated

from cyclopts import Parameter

from crowdlens.wordle.schema import Mode as PlayerMode

type Mode = Annotated[
    PlayerMode, Parameter(help="Which players to read from a file that lists the modes apart.")
]
type Language = Annotated[str, Parameter(help="The words' language, such as de or es.")]
type Corrections = Annotated[
    str | None, Parameter(help="Your own table of puzzle,column,found,used,reason.")
]
