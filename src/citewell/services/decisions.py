"""A chat model's decision as a validated object, read from a reply as models really write them."""

import json
import re
from contextlib import suppress
from typing import Any, Self, get_origin

from pydantic import BaseModel, ValidationError, ValidationInfo, field_validator

BOUNDS = "maxItems", "minItems", "maxLength", "minLength", "maximum", "minimum", "exclusiveMaximum", "exclusiveMinimum"

_THINKING_STARTS = re.compile(r"<think(?:ing)?>")
_THINKING_ENDS = re.compile(r"</think(?:ing)?>")
_OBJECTS_TRIED = 200


class UnfinishedThoughtError(ValueError):
    """The reply is all reasoning, so JSON within it is no decision."""


class ChatReply(BaseModel):
    """A field may have a default for lax servers. The schema that is sent requires them all."""

    @field_validator("*", mode="before")
    @classmethod
    def _decode_list(cls, value: Any, field: ValidationInfo) -> Any:
        if isinstance(value, str) and get_origin(cls.model_fields[field.field_name or ""].annotation) is list:
            with suppress(ValueError):
                value = json.loads(value)
            return value if isinstance(value, list) else [value]
        return value

    @classmethod
    def strict_schema(cls) -> dict[str, Any]:
        """Self-contained, with every field required and no other allowed, as strict servers demand."""
        schema = cls.model_json_schema()
        return {"title": cls.__name__, **_strict(schema, schema.pop("$defs", {}))}

    @classmethod
    def read(cls, reply: str) -> Self:
        """Raises ValueError, with what to tell the model, unless the reply holds exactly one such decision."""
        with suppress(ValidationError):
            return cls.model_validate_json(reply)
        text = _THINKING_ENDS.split(reply)[-1]
        if _THINKING_STARTS.search(text):
            raise UnfinishedThoughtError
        found: list[Self] = []
        problem, position = "it holds no JSON object", 0
        for opening in list(re.finditer(r"\{", text))[:_OBJECTS_TRIED]:
            if opening.start() < position:
                continue
            try:
                value, position = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
                found.append(cls.model_validate(value))
            except ValidationError as exc:
                error = exc.errors()[0]
                problem = f"{'.'.join(map(str, error['loc']))}: {error['msg']}"
            except (ValueError, RecursionError):
                continue
        if not found or any(other != found[0] for other in found):
            raise ValueError("it holds two different JSON objects" if found else problem)
        return found[0]


def shape_of(schema: dict[str, Any]) -> str:
    """A schema in a fraction of its tokens, for a server that shows the model none: {"ok":boolean,"why":[string]}."""
    if "anyOf" in schema:
        return "|".join(map(shape_of, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return "|".join(json.dumps(value, ensure_ascii=False) for value in schema.get("enum") or [schema["const"]])
    if "properties" in schema:
        return "{" + ",".join(f'"{name}":{shape_of(field)}' for name, field in schema["properties"].items()) + "}"
    return f"[{shape_of(schema['items'])}]" if "items" in schema else str(schema.get("type", "any"))


def without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    """Only a server that decodes by a grammar is sure to take limits on length and size."""
    kept = {key: value for key, value in schema.items() if key not in BOUNDS}
    if "items" in kept:
        kept["items"] = without_bounds(kept["items"])
    if "anyOf" in kept:
        kept["anyOf"] = [without_bounds(each) for each in kept["anyOf"]]
    if "properties" in kept:
        kept["properties"] = {name: without_bounds(field) for name, field in kept["properties"].items()}
    return kept


def without_thoughts(reply: str) -> str:
    return _THINKING_STARTS.split(_THINKING_ENDS.split(reply)[-1])[0]


def _strict(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    strict = {key: value for key, value in schema.items() if key not in ("title", "default", "description")}
    if "items" in strict:
        strict["items"] = _strict(strict["items"], definitions)
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(each, definitions) for each in strict["anyOf"]]
    if "properties" in strict:
        strict["properties"] = {name: _strict(field, definitions) for name, field in strict["properties"].items()}
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
