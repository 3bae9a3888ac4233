"""A Peewee model for every table, one module for each subject.

The migrations define the schema, with its indexes, defaults and triggers; a test holds the models
to it. A field has the name of its column. Enums, booleans and JSON lists are decoded on reading.
A foreign key reads as the id that it holds and never loads a row.

No model is bound to a database, because one process may hold several stores. Build a query from
the models and hand it to a `Store`, which runs it:

    store.select(ItemRow.select().where(ItemRow.status == Status.ACCEPTED))

Import from the subject's module. This one exports no model, because defining a model takes a third
of a millisecond and a hook, which may be a new process for each prompt, needs few of them.
"""

from functools import cache
from importlib import import_module

from mind_tui.store.models.fields import Table


@cache
def all_models() -> dict[str, type[Table]]:
    """By the name of the table."""
    from pkgutil import iter_modules

    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return {model._meta.table_name: model for model in Table.__subclasses__()}
