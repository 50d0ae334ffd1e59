"""Lists the public surface, one fact to a line. To add to the promised one:

python tests/surface.py > tests/data/surface.txt
"""

import inspect
import tempfile
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import citewell
from citewell.cli.commands import app
from citewell.server.access import Access
from citewell.server.app import create_app
from citewell.settings import Settings
from citewell.sheets.form import LayoutHints


def python_names():
    yield from (f"name {name}" for name in citewell.__all__)
    for name, member in vars(citewell.Citewell).items():
        if name.startswith("_") and name != "__init__":
            continue
        yield f"member Citewell.{name}"
        for at, parameter in enumerate(
            [*inspect.signature(member).parameters.values()][1:] if callable(member) else []
        ):
            if parameter.kind is parameter.VAR_KEYWORD:
                yield from (f"argument Citewell.{name} {key}, optional" for key in LayoutHints.__annotations__)
                continue
            place = {parameter.KEYWORD_ONLY: "", parameter.VAR_POSITIONAL: ", any number"}.get(
                parameter.kind, f" at {at}"
            )
            optional = "" if parameter.default is parameter.empty else ", optional"
            yield f"argument Citewell.{name} {parameter.name}{place}{optional}"


def result_fields(kind):
    """Of a result, and of every result within it."""
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield f"field {kind.__name__}.{name}"
            yield from (f"value {kind.__name__}.{name} {value}" for value in choices(field.annotation))
            yield from result_fields(field.annotation)
        own = {name for name in dir(kind) if not name.startswith("_")} - set(dir(BaseModel))
        yield from (f"member {kind.__name__}.{name}" for name in own)
    elif hasattr(kind, "_fields"):
        yield from (f"field {kind.__name__}.{name} at {at}" for at, name in enumerate(kind._fields))
    for inner in get_args(kind):
        yield from result_fields(inner)


def choices(annotation):
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, str) else choices(inner)


def flags(command, path="citewell"):
    yield f"command {path}"
    for parameter in command.params:
        if parameter.param_type_name == "option":
            yield from (f"flag {path} {flag}" for flag in parameter.opts + parameter.secondary_opts)
        else:
            yield f"operand {path} {parameter.name}" + ("" if parameter.required else ", optional")
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def routes():
    description = create_app(None, None, Access("127.0.0.1", "", [])).openapi()
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield f"route {(route := f'{method.upper()} {path}')}"
            yield from (f"parameter {route} {each['name']}" for each in operation.get("parameters", []))
    for name, schema in description["components"]["schemas"].items():
        for field in schema.get("properties", {}):
            yield f"json {name}.{field}"


def settings():
    for name, field in Settings.model_fields.items():
        variables = field.validation_alias.choices if field.validation_alias else [f"CITEWELL_{name.upper()}"]
        yield from (f"setting {variable}" for variable in variables)


def graph():
    with tempfile.TemporaryDirectory() as home, citewell.Citewell(home) as cw:
        yield from (f"node {name}" for name in cw.graph_builder().nodes)


def surface():
    fields = {line for name in citewell.__all__ for line in result_fields(getattr(citewell, name))}
    served = {line for line in routes() if line.replace("json", "field", 1) not in fields}
    return sorted({*python_names(), *fields, *flags(get_command(app)), *served, *settings(), *graph()})


if __name__ == "__main__":
    print("\n".join(surface()))
