"""A Peewee model for every table, one module for each subject.

The migrations define the schema, with its indexes, defaults and triggers; a test holds the models
to it. A field has the name of its column. Enums, booleans and JSON lists are decoded on reading.
A foreign key reads as the id that it holds and never loads a row.

No model is bound to a database, because one process may hold several stores. Build a query from
the models and hand it to a `Store`, which runs it:

    store.select(ItemRow.select().where(ItemRow.status == Status.ACCEPTED))

Import from the subject's module. This one exports nothing, because defining a model takes a third
of a millisecond and a hook, which may be a new process for each prompt, needs few of them.
"""
