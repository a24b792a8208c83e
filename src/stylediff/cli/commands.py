"""Builds a Typer command from a public function's signature."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, get_args, get_origin

import typer

from stylediff.api.options import Argument, Option, switch
from stylediff.base.errors import StyleDiffError

DEFAULT_REPORT = Path("stylediff-report")

Json = Annotated[bool, switch("Print JSON.")]
Keywords = dict[str, Any]
"""The values of a public function's parameters, by name."""


@dataclass(frozen=True)
class Command:
    """`handler` is called with the `Keywords` of `function`, if there is one, and then with its own options.

    A parameter of `function` that has no `Option` or `Argument` is not on the command line.
    """

    handler: Callable[..., None]
    function: Callable[..., object] | None = None

    def flags(self) -> dict[str, str]:
        return {each.name: each.flag for each in self._all() if isinstance(each.about, Option)}

    def callback(self) -> Callable[..., None]:
        passed_on, own = list(_declared(self.function)), list(_declared(self.handler))

        def run(**given: Any) -> None:
            keywords, options = (
                {each.name: each.value(given[each.name]) for each in part} for part in (passed_on, own)
            )
            self.handler(*([keywords] if self.function else []), **options)

        parameters = [each.for_typer() for each in self._all()]
        run.__name__, run.__doc__ = self.handler.__name__, self.handler.__doc__
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    def _all(self) -> list["_Declared"]:
        return [*_declared(self.function), *_declared(self.handler)]


@dataclass(frozen=True)
class _Declared:
    name: str
    parameter: Parameter
    types: tuple[Any, ...]
    about: Argument | Option

    @property
    def flag(self) -> str:
        prefix = "--no-" if self.parameter.default is True else "--" if len(self.name) > 1 else "-"
        return prefix + self.name.replace("_", "-")

    def for_typer(self) -> Parameter:
        about, default = self.about, self.parameter.default
        kind: Any = next((kind for kind in (bool, int, float) if kind in self.types), str)
        kind = Path if {Path, os.PathLike} & {get_origin(each) or each for each in self.types} else kind
        if isinstance(about, Argument):
            kind = list[kind] if self.parameter.kind is Parameter.VAR_POSITIONAL else kind
            default = None if about.metavar.startswith("[") else default
            info = typer.Argument(metavar=about.metavar, help=about.help)
        else:
            flag = f"{self.flag}/--no-{self.flag[2:]}" if kind is bool and default is None else self.flag
            info = typer.Option(*filter(None, [about.short, flag]), metavar=about.metavar, help=about.help)
            if about.required:
                default = Parameter.empty
            elif about.repeatable:
                kind, default = list[kind], None
            elif about.parse:
                default = ",".join(map(str, default)) if isinstance(default, tuple) else default
            elif default is True:
                default = False
        annotation = Annotated[kind | None if default is None else kind, info]  # type: ignore[valid-type]
        return Parameter(self.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    def value(self, given: Any) -> Any:
        """The function's value for what Typer read."""
        if given is None:
            return () if self.parameter.kind is Parameter.VAR_POSITIONAL else self.parameter.default
        if isinstance(self.about, Option) and self.about.parse:
            try:
                return self.about.parse(given)
            except ValueError:
                raise StyleDiffError(f"{self.flag} needs {self.about.parse.__name__}, not '{given}'.") from None
        return not given if self.parameter.default is True else given


def _declared(function: Callable[..., object] | None) -> Iterator[_Declared]:
    for name, parameter in signature(function).parameters.items() if function else ():
        if get_origin(parameter.annotation) is Annotated:
            kind, about = get_args(parameter.annotation)
            yield _Declared(name, parameter, get_args(kind) if isinstance(kind, UnionType) else (kind,), about)
