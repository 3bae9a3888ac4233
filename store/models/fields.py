"""The base of the models, and the fields that Peewee does not have."""

from __future__ import annotations

import json
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, Literal, TypeVar, overload

from peewee import Field, ForeignKeyField, Model

_E = TypeVar("_E", bound=StrEnum)
_OnDelete = Literal["CASCADE", "SET NULL"] | None

CASCADE: _OnDelete = "CASCADE"
SET_NULL: _OnDelete = "SET NULL"


class Table(Model):
    """Bound to no database: a `Store` runs its queries."""

    class Meta:
        table_name = "none"
        primary_key = False  # or Peewee copies one for each model, at 40% of its whole cost


class EnumField(Field):
    """A `StrEnum`, stored as its value."""

    field_type = "TEXT"

    def __init__(self, enum: type[StrEnum], null: bool) -> None:
        super().__init__(null=null)
        self._enum = enum

    def python_value(self, value: str | None) -> StrEnum | None:
        return None if value is None else self._enum(value)


class JsonListField(Field):
    """A JSON array of strings, read as a tuple. A string is taken to be encoded already."""

    field_type = "TEXT"

    def __init__(self, null: bool, ensure_ascii: bool) -> None:
        super().__init__(null=null)
        self._ensure_ascii = ensure_ascii

    def adapt(self, value: Sequence[str]) -> str:
        if isinstance(value, str):
            return value
        return json.dumps(value, ensure_ascii=self._ensure_ascii)

    def python_value(self, value: str | None) -> tuple[str, ...] | None:
        if value is None:
            return None
        return () if value == "[]" else tuple(json.loads(value))


class _IdField(ForeignKeyField):
    def bind(self, model: type[Model], name: str, set_attribute: bool = True) -> None:
        self.column_name = name  # Peewee would append `_id`
        super().bind(model, name, set_attribute)


@overload
def enum_field(enum: type[_E]) -> Field[_E]: ...
@overload
def enum_field(enum: type[_E], *, null: Literal[True]) -> Field[_E | None]: ...
def enum_field(enum: type[_E], *, null: bool = False) -> Field[Any]:
    return EnumField(enum, null)


@overload
def json_list_field(*, ensure_ascii: bool = False) -> Field[tuple[str, ...]]: ...
@overload
def json_list_field(*, null: Literal[True]) -> Field[tuple[str, ...] | None]: ...
def json_list_field(*, null: bool = False, ensure_ascii: bool = False) -> Field[Any]:
    return JsonListField(null, ensure_ascii)


@overload
def foreign_key(
    to: type[Table], on_delete: _OnDelete = None, *, primary_key: bool = False
) -> Field[int]: ...
@overload
def foreign_key(
    to: type[Table] | Literal["self"], on_delete: _OnDelete = None, *, null: Literal[True]
) -> Field[int | None]: ...
def foreign_key(to: Any, on_delete: _OnDelete = None, **options: Any) -> Field[Any]:
    """A `ForeignKeyField` that reads as the id, and adds no back reference."""
    return _IdField(to, on_delete=on_delete, lazy_load=False, backref="+", **options)
