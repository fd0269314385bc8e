"""Checks settings against their types and limits. It stands apart because pydantic is slow to load."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from kb.base.errors import Invalid

_Checked = TypeVar("_Checked")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked(kind: type[_Checked], values: Mapping[str, object]) -> _Checked:
    try:
        settings: _Checked = _adapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(f"`{first['loc'][0]}` cannot be {first['input']!r}. {first['msg']}.") from None
    return settings
