"""Lists what the docs offer to a program, one fact to a line. To add to the promised list:

python tests/surface.py > tests/data/surface.txt
"""

import inspect
import re
import tempfile
from pathlib import Path
from typing import get_args

from pydantic import BaseModel
from typer.main import get_command

import citewell
from citewell.cli.commands import app
from citewell.server.access import Access
from citewell.server.app import create_app
from citewell.settings import Settings
from citewell.sheets.form import LayoutHints

PAGES = {page.name: page.read_text("utf-8") for page in (Path(__file__).parent.parent / "docs").glob("*.md")}
EXPORTED = {name: getattr(citewell, name) for name in citewell.__all__}


def code_words(text):
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.DOTALL))))


ANYWHERE = {word for page in PAGES.values() for word in code_words(page)}


def named_with(name):
    """The words of code on the pages that name a class."""
    return {word for words in map(code_words, PAGES.values()) if name in words for word in words}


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


def result_fields(kind, path, named):
    """A class that is not exported has no public name, so its fields go by their path."""
    if kind in EXPORTED.values() and "." in path:
        yield f"holds {path} {kind.__name__}"
    elif inspect.isclass(kind) and issubclass(kind, BaseModel):
        for name in named & kind.model_fields.keys():
            annotation = kind.model_fields[name].annotation
            yield f"field {path}.{name}"
            yield from (f"value {path}.{name} {value}" for value in choices(annotation) if value in ANYWHERE)
            yield from result_fields(annotation, f"{path}.{name}", named)
    elif hasattr(kind, "_fields"):
        yield from (f"field {path}.{name} at {at}" for at, name in enumerate(kind._fields))
    for inner in get_args(kind):
        yield from result_fields(inner, path, named)


def choices(annotation):
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, str) else choices(inner)


def flags(command, path="citewell"):
    yield f"command {path}"
    options = [each for each in command.params if each.param_type_name == "option"]
    yield from (f"flag {path} {flag}" for each in options for flag in each.opts + each.secondary_opts)
    for at, operand in enumerate(each for each in command.params if each not in options):
        yield f"operand {path} at {at}" + ("" if operand.required else ", optional")
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{path} {name}")


def routes():
    description = create_app(None, None, Access("127.0.0.1", "", [])).openapi()
    schemas = description["components"]["schemas"]
    for path, methods in description["paths"].items():
        # The docs offer /v1 as OpenAI's protocol, and so with all its fields.
        named = None if path.startswith("/v1") else code_words(" ".join(rows_on(path)))
        for method, operation in methods.items():
            yield f"route {(route := f'{method.upper()} {unnamed(path)}')}"
            queries = {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
            yield from (f"parameter {route} {name}" for name in queries if named is None or name in named)
            yield from json_fields(operation.get("requestBody"), f"{route} body", named, schemas)
            for status, reply in operation["responses"].items():
                if status.startswith("2"):
                    yield from json_fields(reply, f"{route} reply", named, schemas)
                else:
                    yield from json_fields(reply, f"/{path.split('/')[1]} failure", None, schemas)


def unnamed(path):
    return re.sub(r"\{\w+\}", "{}", path)


def rows_on(path):
    """The rows of the table of routes that name this one, in full or by its end."""
    for row in unnamed(PAGES["server.md"]).splitlines():
        for name in re.findall(r"`(?:(?:GET|PUT|POST|DELETE) |(?=\w+/\{))(\S+)`", row) if row.startswith("|") else ():
            if unnamed(path) == f"/api/{name}" or (name.startswith("…") and path.endswith(name[1:])):
                yield row


def json_fields(node, path, named, schemas):
    """Those that are `named`, or all for None. The names of the schemas are private."""
    if isinstance(node, dict) and "$ref" in node:
        title = node["$ref"].rpartition("/")[2]
        bases = [name for name, kind in EXPORTED.items() if title in (each.__name__ for each in kind.__subclasses__())]
        if exported := [title] if title in EXPORTED else bases:
            yield from (f"holds {path} {name}" for name in exported)
            return
        for name, field in schemas[title].get("properties", {}).items():
            if named is None or name in named:
                yield f"json {path}.{name}"
                yield from json_fields(field, f"{path}.{name}", named, schemas)
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from json_fields(inner, path, named, schemas)


def settings():
    for name, field in Settings.model_fields.items():
        variables = field.validation_alias.choices if field.validation_alias else [f"CITEWELL_{name.upper()}"]
        yield from (f"setting {variable}" for variable in variables)


def graph():
    with tempfile.TemporaryDirectory() as home, citewell.Citewell(home) as cw:
        yield from (f"node {name}" for name in cw.graph_builder().nodes)


def surface():
    fields = {line for name, kind in EXPORTED.items() for line in result_fields(kind, name, named_with(name))}
    return sorted({*python_names(), *fields, *flags(get_command(app)), *routes(), *settings(), *graph()})


if __name__ == "__main__":
    print("\n".join(surface()))
