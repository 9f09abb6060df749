"""Model construction from a spec: a name, ``name:option=value`` or ``module:Class``."""

import inspect
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from crowdlens.core.errors import InputError, describe_validation_error, get_choice


@dataclass(frozen=True)
class Registry:
    """The models of one kind, each imported on first use.

    Attributes
    ----------
    package
        The package that contains the models' modules.
    entries
        Each name's ``module:Class``, with ``:option=value,...`` if the name sets options.
    methods
        The signatures of the methods, by name, of which a model must have at least one.
    """

    package: str
    entries: Mapping[str, str]
    methods: Mapping[str, str] = field(default_factory=lambda: {"fit": "(days, *, rng)"})

    def build_model(self, spec: object) -> Any:
        """Return the model that ``spec`` describes, or ``spec`` itself if it is a model."""
        model = self._parse_spec(spec) if isinstance(spec, str) else spec
        if isinstance(model, type):
            model = _instantiate_model(model, {}, model.__name__)
        if not any(callable(getattr(model, method, None)) for method in self.methods):
            method = "".join(next(iter(self.methods.items())))
            raise InputError(f"{get_model_label(spec)} is not a model: it has no {method} method.")
        return model

    def _parse_spec(self, spec: str) -> object:
        name, _, suffix = spec.strip().partition(":")
        class_name, _, options = suffix.partition(":")
        # A user's module may share a name with a built-in model, whose options are lower case.
        if class_name.isidentifier() and (name not in self.entries or class_name[0].isupper()):
            model_class = _import_user_class(name.removesuffix(".py"), class_name)
            return _instantiate_model(model_class, _parse_options(options, spec), spec)
        module, class_name, *preset = get_choice("model", name, self.entries).split(":")
        settings = _parse_options("".join(preset), spec) | _parse_options(suffix, spec)
        return _instantiate_model(
            resolve_name(f"{self.package}.{module}:{class_name}"), settings, name
        )


def get_model_label(spec: object) -> str:
    """Return the label of ``spec`` in tables and messages."""
    if isinstance(spec, str):
        return spec.strip()
    return spec.__name__ if isinstance(spec, type) else type(spec).__name__


def is_builtin_model(model: object) -> bool:
    """Whether the class of ``model`` is defined in crowdlens."""
    return type(model).__module__.startswith("crowdlens.")


def apply_defaults(model: Any, **settings: object) -> Any:
    """Return a built-in ``model`` with each field that is None taken from ``settings``."""
    options = fields(model) if is_builtin_model(model) and is_dataclass(type(model)) else ()
    unset = {option.name for option in options if getattr(model, option.name) is None}
    changes = {name: value for name, value in settings.items() if name in unset}
    return replace(model, **changes) if changes else model


def _parse_options(options: str, spec: str) -> dict[str, str]:
    """Split ``window=7,prior=0.5`` into names and values."""
    pairs = [pair.partition("=") for pair in options.split(",")] if options else []
    if not all(value.strip() for _, _, value in pairs):
        raise InputError(f"Model {spec!r}: write options as NAME:option=value,option=value.")
    return {name.strip().replace("-", "_"): value.strip() for name, _, value in pairs}


def _import_user_class(module: str, name: str) -> Any:
    if (working_directory := str(Path.cwd())) not in sys.path:
        sys.path.append(working_directory)
    try:
        return resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(
            f"Could not load {name} from {module}.py in {working_directory}: {error}. "
            "Specify a custom model as module:Class, from a file in this directory whose name "
            "no other module has."
        ) from error


def _instantiate_model(model_class: Any, options: dict[str, str], name: str) -> object:
    """Call ``model_class`` with ``options`` converted to the types of its dataclass fields."""
    if not options:
        try:
            return model_class()
        except TypeError as error:
            raise InputError(
                f"Model {name} could not be built without options: {error}."
            ) from error
    parameters = inspect.signature(model_class).parameters
    if not (parameters and is_dataclass(model_class)):
        raise InputError(f"Model {name} takes no options: only a dataclass with fields does.")
    values = {}
    for option, text in options.items():
        is_list = "tuple" in str(get_choice(f"{name} option", option, parameters).annotation)
        values[option] = text.split("/") if is_list else text

    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(model_class).validate_python(values)
    except ValidationError as error:
        raise InputError(f"Model {name}: {describe_validation_error(error)}") from error
