"""Options that several commands take together, and receive as one value."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

import msgspec

Command = Callable[..., None]


def option_group(
    parameter: str, kind: type[msgspec.Struct], options: Mapping[str, Any], without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Replace a command's `parameter` by `options`: a typer annotation for each field of `kind`."""
    defaults = msgspec.structs.asdict(kind())
    fields = {f"{parameter}_{field}": field for field in options if field not in without}
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None if defaults[field] == () else defaults[field],
            annotation=options[field],
        )
        for name, field in fields.items()
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def expanded(**arguments: Any) -> None:
            given = {field: arguments.pop(name) for name, field in fields.items()}
            group = msgspec.convert(
                {field: value for field, value in given.items() if value is not None}, kind
            )
            command(**arguments, **{parameter: group})

        parameters = [
            each
            for own in inspect.signature(command).parameters.values()
            for each in (added if own.name == parameter else [own.replace(kind=own.KEYWORD_ONLY)])
        ]
        expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        expanded.__annotations__ = {each.name: each.annotation for each in parameters}
        return expanded

    return decorate
