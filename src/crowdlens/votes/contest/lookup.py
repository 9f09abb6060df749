"""Resolution of season labels and contestant names from user input."""

from collections.abc import Iterable, Sequence

from crowdlens.core.errors import InputError, format_suggestion
from crowdlens.core.io.tables import normalize_text
from crowdlens.votes.contest import Contest
from crowdlens.votes.show.seasons import parse_season_label


def find_season(seasons: Iterable[str], label: str | int | None) -> str:
    """Return the season with ``label``, or the only one with its number; the last if None."""
    seasons = list(dict.fromkeys(seasons))
    requested = seasons[-1] if label is None else str(label)
    if requested in seasons:
        return requested
    matches = [season for season in seasons if normalize_text(season) == normalize_text(requested)]
    if not matches and any(map(str.isdigit, requested)):
        parsed = parse_season_label(requested)
        matches = [season for season in seasons if parse_season_label(season) == parsed]
    if len(matches) != 1:
        available = ", ".join(seasons) if len(seasons) < 10 else f"{seasons[0]} to {seasons[-1]}"
        raise InputError(f"Unknown season {requested!r}. The show has {available}.")
    return matches[0]


def find_contestant(contest: Contest, name: str, seasons: Sequence[str]) -> list[tuple[str, str]]:
    """Return the ``(season, contestant)`` of each appearance of ``name`` in ``seasons``.

    Matching ignores case, accents and punctuation, and accepts prefixes of the name's words.
    """
    frame = contest.frame
    appearances = frame.loc[
        frame["season"].isin(seasons), ["season", "contestant"]
    ].drop_duplicates()
    words = {
        candidate: normalize_text(candidate).split() for candidate in appearances["contestant"]
    }
    query_words = normalize_text(name).split()
    for is_match in (
        lambda candidate: candidate == name,
        lambda candidate: "".join(words[candidate]) == "".join(query_words),
        lambda candidate: set(query_words) <= set(words[candidate]),
        lambda candidate: all(
            any(w.startswith(part) for w in words[candidate]) for part in query_words
        ),
    ):
        matches = [
            candidate
            for candidate in words
            if is_match(candidate) and (query_words or candidate == name)
        ]
        if len(matches) > 1:
            raise InputError(
                f"{name!r} could be {' or '.join(matches[:8])}. Give more of the name."
            )
        if matches:
            return [
                (season, candidate)
                for season, candidate in appearances.to_numpy()
                if candidate == matches[0]
            ]
    surnames = {candidate.split()[-1]: candidate for candidate in words}
    hint = format_suggestion(name, words) or format_suggestion(name, surnames)
    scope = f" in season {seasons[0]}" if len(seasons) == 1 else ""
    raise InputError(f"{contest.name} has no contestant {name!r}{scope}.{hint}")
