"""From a Peewee query to the SQL that a `Store` runs, and the expressions that Peewee lacks.

Members of enums and booleans are written into the SQL, not bound, so that SQLite sees at once that
a partial index applies. Use `literal` for any other constant that such an index names.

Building and compiling a query takes from 0.2 ms for a simple one to 5 ms for the largest, which
is more than SQLite needs to answer it. Where that counts, compile it once:

    @prepared
    def _named():
        return ProjectRow.select(ProjectRow.id).where(ProjectRow.name == param("name"))

    store.scalar(_named(), name="mind")
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple, ParamSpec, cast

from peewee import (
    SCOPE_VALUES,
    SQL,
    BaseQuery,
    BooleanField,
    ColumnBase,
    CompoundSelectQuery,
    Context,
    Expression,
    Field,
    FieldAlias,
    Node,
    NodeList,
    SelectQuery,
    SqliteDatabase,
    fn,
)

from mind_tui.store.models.fields import EnumField, JsonListField, Table

Expr = Any
"""A Peewee expression or query. Its stubs give these no common type, and most operators none."""

_P = ParamSpec("_P")
_Decoders = tuple[tuple[int, Callable[[Any], Any]], ...]
_DECODED = (BooleanField, EnumField, JsonListField)
_encode = json.JSONEncoder(ensure_ascii=False).encode
_DIALECT = SqliteDatabase(None).get_context_options()


class CompiledQuery(NamedTuple):
    """A compiled query."""

    sql: str
    bound: Sequence[Any]
    decoders: _Decoders
    """For each selected column that needs it, its position and its decoder."""

    def arguments(self, params: Mapping[str, Any]) -> Sequence[Any] | Mapping[str, Any]:
        """A list, tuple or set is passed as JSON, for `among` or a `JsonListField`."""
        if not params:
            return self.bound
        if self.bound:
            raise TypeError("Only a prepared query takes parameters by name.")
        return {
            name: _json(value) if isinstance(value, list | tuple | set | frozenset) else value
            for name, value in params.items()
        }

    def decode(self, rows: list[Any]) -> list[Any]:
        if not self.decoders:
            return rows
        decoded = list(map(list, rows))
        for position, decoder in self.decoders:
            for row in decoded:
                row[position] = decoder(row[position])
        return decoded


class _Compiler(Context):
    def __init__(self, inline_all: bool) -> None:
        super().__init__(**_DIALECT)
        self._inline_all = inline_all

    def sql(self, obj: Any) -> Any:
        # A shortcut to the same text. Peewee's way through four nodes is a third of all compiling.
        if (
            isinstance(obj, Field)
            and not isinstance(obj, FieldAlias)
            and self.scope != SCOPE_VALUES
        ):
            table = self.alias_manager[obj.model._meta.table]
            return self.literal(f'"{table}"."{obj.column_name}"')
        return Context.sql(self, obj)

    def value(self, value: Any, converter: Any = None, add_param: bool = True) -> Any:
        if not isinstance(value, Node) and (self._inline_all or isinstance(value, Enum | bool)):
            converter = self.state.converter if converter is None else converter
            value, converter = literal(converter(value) if converter else value), False
        return super().value(value, converter, add_param)


def compile_query(query: BaseQuery | CompiledQuery, inline_all: bool = False) -> CompiledQuery:
    if isinstance(query, CompiledQuery):
        return query
    compiler: Context = _Compiler(inline_all)
    sql, bound = compiler.parse(query)
    return CompiledQuery(sql, bound, _decoders(query))


def prepared(build: Callable[_P, BaseQuery]) -> Callable[_P, CompiledQuery]:
    """Compile the query on first use, once for each set of arguments.

    Every value in it becomes a constant. What varies from call to call must be a `param`.
    """

    def compile_once(*args: _P.args, **kwargs: _P.kwargs) -> CompiledQuery:
        return compile_query(build(*args, **kwargs), inline_all=True)

    return cast(Callable[_P, CompiledQuery], lru_cache(maxsize=512)(compile_once))


@prepared
def inserting(model: type[Table], *names: str) -> BaseQuery:
    """An insert that takes each of these fields as a parameter."""
    return model.insert(**{name: param(name) for name in names})


def param(name: str) -> SQL:
    """A value of a prepared query, given by name when it is run."""
    return SQL(f":{name}")


def literal(value: str | float | None) -> SQL:
    """A constant of the program, never a person's words."""
    if isinstance(value, str):
        return SQL("'" + value.replace("'", "''") + "'")
    if value is None:
        return SQL("NULL")
    return SQL(repr(value if isinstance(value, float) else int(value)))


def among(column: ColumnBase, values: Iterable[str | int] | SQL) -> Expression:
    """`IN` for any number of values, passed as one JSON array, or for a `param` that is one."""
    array = values if isinstance(values, SQL) else _json(values)
    each = NodeList((SQL("SELECT value FROM"), fn.json_each(array)), parens=True)
    return Expression(column, "IN", each)


def same(column: ColumnBase, value: object) -> Expression:
    """`IS`: equality under which NULL equals NULL."""
    return Expression(column, "IS", value)


def unindexed(column: ColumnBase) -> NodeList:
    """`+column`, which keeps SQLite from choosing an index by this term."""
    return NodeList((SQL("+"), column), glue="")


def indexed_by(model: type[Table], index: str | None) -> NodeList:
    """For `from_`: the table read through this index, or with None by its rowid alone."""
    return NodeList((model, SQL(f"INDEXED BY {index}" if index else "NOT INDEXED")))


def named(description: Sequence[Sequence[Any]] | None, rows: list[Any]) -> list[Any]:
    """The rows of a cursor, with their columns as attributes."""
    if not (rows and description):
        return []
    return list(map(_row_type(tuple(column[0] for column in description)), rows))


@lru_cache(maxsize=512)
def _row_type(names: tuple[str, ...]) -> type:
    # A tenth of the cost of `namedtuple`, which a hook would pay for each of its queries.
    columns = {name: property(itemgetter(position)) for position, name in enumerate(names)}

    def as_dict(row: tuple[Any, ...]) -> dict[str, Any]:
        return dict(zip(names, row, strict=True))

    return type("Row", (tuple,), {"__slots__": (), "_asdict": as_dict, **columns})


def _decoders(query: BaseQuery) -> _Decoders:
    while isinstance(query, CompoundSelectQuery):
        query = query.lhs
    selected = getattr(query, "selected_columns", None) if isinstance(query, SelectQuery) else None
    fields = (node.unwrap() if isinstance(node, Node) else None for node in selected or ())
    return tuple(
        (position, field.python_value)
        for position, field in enumerate(fields)
        if isinstance(field, _DECODED)
    )


def _json(values: Iterable[Any]) -> str:
    return _encode(list(values))
