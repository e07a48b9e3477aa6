"""Every setting is a flag, a variable and a key in a TOML file. They win in that order."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from formgrove.daemon.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])

SETTING_NAMES: set[str] = set()
_REPEATABLE: set[str] = set()
_STRONGEST_FIRST = (
    ParameterSource.COMMANDLINE,
    ParameterSource.ENVIRONMENT,
    ParameterSource.DEFAULT_MAP,
    ParameterSource.DEFAULT,
)


def setting(flag: str, meaning: str, **attributes: Any) -> Callable[[F], F]:
    """An option that can also be set as `FORMGROVE_NAME`, or as `name` in the file.

    Its default is that of the same name in `Settings`.
    """
    name = flag.partition("/")[0].removeprefix("--").replace("-", "_")
    SETTING_NAMES.add(name)
    if attributes.get("multiple"):
        _REPEATABLE.add(name)
    elif (default := getattr(Settings, name, None)) is not None:
        attributes["default"] = default
    attributes.setdefault("show_default", True)
    return click.option(flag, envvar=f"FORMGROVE_{name.upper()}", help=meaning, **attributes)


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Apply several options as one."""

    def apply(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def outranks(name: str, other: str) -> bool:
    """Whether one setting of the running command came by a stronger way than another."""
    origin = click.get_current_context().get_parameter_source
    return _STRONGEST_FIRST.index(origin(name)) < _STRONGEST_FIRST.index(origin(other))


def _load(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise click.BadParameter(f"{path} is not TOML: {error}.") from error
    values = {key.lower().replace("-", "_"): value for key, value in written.items()}
    if unknown := sorted(values.keys() - SETTING_NAMES):
        raise click.BadParameter(f"{path} has no such setting as {unknown[0]!r}.")
    ctx.default_map = {key: _as_text(path, key, value) for key, value in values.items()}


def _as_text(path: Path, key: str, value: object) -> str | list[str]:
    """Turn a TOML value into text, so that it gets the same checks as a flag does."""
    items = value if key in _REPEATABLE and isinstance(value, list) else [value]
    if any(isinstance(item, list | dict) for item in items):
        takes = "a value or a list of them" if key in _REPEATABLE else "one value, as its flag does"
        raise click.BadParameter(f"in {path}, {key!r} takes {takes}.")
    return [str(item) for item in items] if key in _REPEATABLE else str(value)


config_option = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="FORMGROVE_CONFIG",
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="A TOML file of settings.",
)
