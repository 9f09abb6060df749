"""The two contest files. They may not be redistributed, so each user downloads them once."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pandas as pd

from crowdlens.core.errors import InputError, get_choice
from crowdlens.core.progress import track_progress
from crowdlens.core.result import Result, TableFactories

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Dataset:
    """A file at one commit of a public repository."""

    content: str
    repository: str
    commit: str
    file: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.file}"

    @property
    def path(self) -> Path:
        """The file's path in the user's cache directory."""
        import platformdirs

        return platformdirs.user_cache_path("crowdlens") / "data" / self.file

    @property
    def cached(self) -> bool:
        """Whether ``path`` exists and has the expected checksum."""
        return self.path.is_file() and sha256(self.path.read_bytes()).hexdigest() == self.sha256


DATASETS = {
    "dwts": Dataset(
        "Dancing with the Stars, seasons 1 to 34 (COMAP, MCM 2026 Problem C)",
        "MIKASA0007/2026-MCM",
        "1b380cd44fa7e2a15c73db7ccc1cf6d80aca47a6",
        "2026_MCM_Problem_C_Data.csv",
        "7ac55aac1319e7f0c43d94144f927650cdf0b94089331b4fa9218ed51bd2dc67",
    ),
    "wordle-2022": Dataset(
        "Wordle results shared on Twitter in 2022 (COMAP, MCM 2023 Problem C)",
        "decsnow/2023_MCM-ICM_Problems",
        "be5e0fed00b09a6e86b38010e9cc37245c400bb6",
        "Problem_C_Data_Wordle.xlsx",
        "ef554b7136543c10fb2eba65e6a163c8b76e459c8eb3c9a72d35cf8e901c538c",
    ),
}


def fetch_dataset(name: str) -> Path:
    """Return the path of ``dwts`` or ``wordle-2022``, downloading it unless it is cached."""
    dataset = get_choice("data set", name, DATASETS)
    if not dataset.cached:
        _download(name, dataset)
    return dataset.path


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Catalogue(Result):
    """Each data set's ``name``, whether it is ``cached``, its ``path``, ``content`` and ``url``."""

    frame: pd.DataFrame

    def get_table_factories(self) -> TableFactories:
        return {
            "files": lambda: self.frame[["name", "cached", "path"]],
            "sources": lambda: self.frame[["name", "content", "url"]],
        }


def fetch_data(*names: str, download: bool = True) -> Catalogue:
    """Download the named data sets, or all of them, and return their cache paths."""
    selected = {name: get_choice("data set", name, DATASETS) for name in names or DATASETS}
    failures = []
    for name in selected if download else ():
        try:
            fetch_dataset(name)
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join(failures))
    rows = [(name, d.cached, str(d.path), d.content, d.url) for name, d in selected.items()]
    return Catalogue(frame=pd.DataFrame(rows, columns=["name", "cached", "path", "content", "url"]))


def _download(name: str, dataset: Dataset) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        with track_progress(f"Downloading {name}"):
            pooch.retrieve(
                dataset.url,
                known_hash=f"sha256:{dataset.sha256}",
                fname=dataset.file,
                path=dataset.path.parent,
                downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS),
            )
    except (OSError, ValueError) as error:
        checksum_hint = " The file that is there now has another checksum." * dataset.path.exists()
        raise InputError(
            f"{name} could not be downloaded: {_describe_failure(error)}. "
            f"Get {dataset.url} another way, and save it as {dataset.path} "
            f"or give its path in place of {name}.{checksum_hint}"
        ) from error


def _describe_failure(error: OSError | ValueError) -> str:
    if not isinstance(error, OSError):
        return "what the server sent has the wrong checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code} {response.reason}"
    return error.strerror or "the server could not be reached"
