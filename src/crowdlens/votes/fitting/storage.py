"""Saved fits: NetCDF files in ArviZ's layout, which hold data and no code."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from crowdlens.core.errors import InputError
from crowdlens.core.io.outputs import OutputFormat
from crowdlens.votes.constants import MAX_VALUES
from crowdlens.votes.contest import KEYS, Contest
from crowdlens.votes.inference.protocol import Posterior
from crowdlens.votes.priors import Prior
from crowdlens.votes.rules import parse_rules

FILE_KIND, FORMAT_VERSION = "crowdlens votes fit", 1

_SAMPLE_DIMS = ("chain", "draw")

# Each maps a name in format 1 to the Python attribute that it holds.
_CONTEST_FIELDS = {
    "has_evidence": "has_evidence",
    "open_final": "open_final",
    "warnings": "warnings",
}
_REPLAY_FIELDS = {"turnout": "turnout", "lagged": "lagged", "bottom": "bottom"}
_DIAGNOSTIC_FIELDS = {"ess": "ess", "r_hat": "r_hat"}


class StoredFit(NamedTuple):
    """The fields of a fit that are stored in its file."""

    contest: Contest
    posterior: Posterior
    prior: Prior
    model: str


def _is_saved_fit(path: Path) -> bool:
    with xr.open_dataset(path, engine="h5netcdf", phony_dims="access") as root:
        return root.attrs["kind"] == FILE_KIND


FIT_FORMAT = OutputFormat(
    description="a saved vote fit",
    suffixes=(".nc", ".nc4", ".cdf", ".h5", ".hdf5"),
    recognize=_is_saved_fit,
)


def write_fit(fit: StoredFit, path: str | PathLike[str], *, force: bool = False) -> None:
    """Write ``fit``. Draws for unexplained weeks go in ``set_aside``, and are NaN in ``share``."""
    contest, posterior = fit.contest, fit.posterior
    chain_count, draw_count, row_count = posterior.share.shape
    parameters = posterior.parameters
    is_explained = ~np.isin(contest.week_indices, list(posterior.unexplained))
    values = np.array(list(parameters.values())).reshape(len(parameters), chain_count, draw_count)
    share = (
        posterior.share if is_explained.all() else np.where(is_explained, posterior.share, np.nan)
    )
    labels = {key: ("performance", contest.frame[key].tolist()) for key in KEYS}
    coords = {
        "chain": range(chain_count),
        "draw": range(draw_count),
        "performance": range(row_count),
    } | labels
    groups = {
        "posterior": xr.Dataset(
            {
                "share": ((*_SAMPLE_DIMS, "performance"), share),
                "value": ((*_SAMPLE_DIMS, "parameter"), np.moveaxis(values, 0, -1)),
            },
            coords=coords | {"parameter": np.array(list(parameters), dtype=str)},
        ),
        "replay": xr.Dataset(
            {
                "turnout": ((*_SAMPLE_DIMS, "show_week"), posterior.turnout),
                "lagged": ((*_SAMPLE_DIMS, "show_week"), posterior.lagged),
                "bottom": ((*_SAMPLE_DIMS, "performance"), posterior.bottom),
                "set_aside": ((*_SAMPLE_DIMS, "unexplained"), posterior.share[..., ~is_explained]),
            }
        ),
        "diagnostics": xr.Dataset(
            {"ess": ("performance", posterior.ess), "r_hat": ("performance", posterior.r_hat)}
        ),
        "constant_data": xr.Dataset(
            {
                "table": json.dumps(contest.table.to_dict(orient="list")),
                "rules": contest.rules.to_toml(),
                "prior": fit.prior.model_dump_json(),
                "reading": json.dumps(
                    {key: getattr(contest, name) for key, name in _CONTEST_FIELDS.items()}
                ),
                "unexplained": json.dumps(posterior.unexplained),
            }
        ),
    }
    tree = xr.DataTree.from_dict(groups)
    tree.attrs = {
        "kind": FILE_KIND,
        "format_version": FORMAT_VERSION,
        "model": fit.model,
        "show": contest.name,
    }
    # HDF5 cannot recover from a failed write, so the file is serialized in memory first.
    FIT_FORMAT.write_file(path, tree.to_netcdf(engine="h5netcdf"), force=force)


def read_fit(path: str | PathLike[str]) -> StoredFit:
    """Read a file that ``write_fit`` wrote."""
    try:
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            if tree.attrs.get("kind") != FILE_KIND:
                raise InputError(f"{path} is not a fit saved by crowdlens votes infer.")
            if (version := tree.attrs["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} has fit format {version}. Upgrade crowdlens to read it.")
            if tree.nbytes > 2 * 8 * MAX_VALUES:
                raise InputError(f"{path} holds more than {MAX_VALUES:,} shares.")
            return _deserialize_fit(tree)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist.") from error
    except (OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not a saved fit: {error}") from error


def _deserialize_fit(tree: Any) -> StoredFit:
    text = {name: value.item() for name, value in tree["constant_data"].data_vars.items()}
    rules = parse_rules(text["rules"].encode(), tree.attrs["show"])
    table = pd.DataFrame(json.loads(text["table"]))
    fields = {_CONTEST_FIELDS[key]: value for key, value in json.loads(text["reading"]).items()}
    contest = Contest(tree.attrs["show"], table, rules, **fields)
    unexplained = {int(week): reason for week, reason in json.loads(text["unexplained"]).items()}
    draws, replay = tree["posterior"], tree["replay"]
    share = draws["share"].to_numpy()
    share[..., np.isin(contest.week_indices, list(unexplained))] = replay["set_aside"].to_numpy()
    values = np.moveaxis(draws["value"].to_numpy(), -1, 0)
    posterior = Posterior(
        share=share,
        **{name: replay[key].to_numpy() for key, name in _REPLAY_FIELDS.items()},
        **{name: tree["diagnostics"][key].to_numpy() for key, name in _DIAGNOSTIC_FIELDS.items()},
        parameters=dict(zip(draws["parameter"].to_numpy().tolist(), values, strict=True)),
        unexplained=unexplained,
    )
    return StoredFit(
        contest, posterior, Prior.model_validate_json(text["prior"]), tree.attrs["model"]
    )
