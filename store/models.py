"""The base of every Peewee model."""

from peewee import Model


class Table(Model):
    """Bound to no database, since one process may hold several stores: pass `store.db` to run."""
