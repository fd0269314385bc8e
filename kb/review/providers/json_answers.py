"""Tells a model which JSON to answer with, and reads what it sent back."""

import json
import re
from contextlib import suppress
from functools import cache
from typing import TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from kb.base.model_exchange import Reply, Schema
from kb.base.model_failure import Stopped, cited


class Shape(BaseModel, str_strip_whitespace=True, coerce_numbers_to_str=True):
    """Unknown keys are ignored, so a model cannot add to a note's front matter."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: object) -> object:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


S = TypeVar("S", bound=Shape)


def read_answer(reply: Reply, shape: type[S], model: object) -> S:
    """The first JSON object in the reply, whatever fence or sentence stands around it."""
    cause = "it was empty"
    if reply.text.strip():
        # Not quoted: the message is logged, where a purge would not find a run's words again.
        cause = "it is not the JSON that kb asked for"
        start = re.search(r'\{\s*"', reply.text)
        with suppress(ValueError, RecursionError):
            if start:
                return shape.model_validate(
                    json.JSONDecoder(strict=False).raw_decode(reply.text, start.start())[0]
                )
    raise malformed(model, reply.flaw or cause)


def malformed(model: object, cause: str) -> Stopped:
    return Stopped(
        "malformed_response",
        f"The answer of {model} cannot be used: {cause}. Try again, or choose another model.",
    )


def mistake(error: ValidationError) -> str:
    first = error.errors()[0]
    return cited(f"{'.'.join(map(str, first['loc'])) or 'it'}: {first['msg']}")


@cache
def _whole_schema(shape: type[BaseModel]) -> Schema:
    """pydantic makes it anew each time, and sizing a request asks for it again and again."""
    return shape.model_json_schema()


def schema_of(shape: type[BaseModel], *, strict: bool = True) -> Schema:
    """Only the keywords that every provider takes. Their strict modes want every key required."""
    whole = _whole_schema(shape)

    def plain(part: Schema) -> Schema:
        part = whole["$defs"][part["$ref"].rpartition("/")[2]] if "$ref" in part else part
        kept = {key: part[key] for key in ("type", "enum", "required") if key in part}
        if "items" in part:
            kept["items"] = plain(part["items"])
        if "properties" in part:
            kept["properties"] = {name: plain(inner) for name, inner in part["properties"].items()}
            if strict:
                kept |= {"required": list(part["properties"]), "additionalProperties": False}
        return kept

    return plain(whole)
