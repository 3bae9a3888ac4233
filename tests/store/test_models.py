from contextlib import closing

import pytest
from peewee import ForeignKeyField, fn

from mind_tui.domain.items import Kind, Status
from mind_tui.errors import ConstraintViolated, DuplicateRow
from mind_tui.store.database import Store
from mind_tui.store.models import all_models
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.work import ProjectRow
from mind_tui.store.statements import among, compile_query, param, prepared

MODELS = all_models().values()
TYPES = {"AUTO": "INTEGER", "INT": "INTEGER", "BOOL": "INTEGER", "FLOAT": "REAL", "DEFAULT": ""}


@pytest.fixture
def store(home):
    with closing(Store(home)) as opened:
        yield opened


def add_item(store, **values):
    given = {"uuid": "u", "kind": Kind.DIRECTIVE, "status": Status.ACCEPTED, "text": "Use tabs"}
    return store.insert(ItemRow.insert(created_at=1, updated_at=1, **given | values))


def test_every_table_has_one_model(store):
    tables = store.sql.rows(
        "SELECT name FROM sqlite_master WHERE type = 'table' "
        "AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'index_postings*'"
    )
    assert sorted(m._meta.table_name for m in MODELS) == sorted(table.name for table in tables)


def test_each_model_has_the_columns_and_keys_of_its_table(store):
    for model in MODELS:
        table, fields = model._meta.table_name, model._meta.sorted_fields
        columns = store.sql.rows(f"PRAGMA table_info({table})")
        assert [(f.name, TYPES.get(f.field_type, f.field_type), f.null) for f in fields] == [
            (column.name, column.type, not (column.notnull or column.pk)) for column in columns
        ], table
        assert all(field.column_name == field.name for field in fields), table
        key = sorted((column.pk, column.name) for column in columns if column.pk)
        assert [f.name for f in model._meta.get_primary_keys()] == [name for _, name in key], table
        assert {
            (f.name, f.rel_model._meta.table_name, f.rel_field.name, f.on_delete or "NO ACTION")
            for f in fields
            if isinstance(f, ForeignKeyField)
        } == {
            (getattr(key, "from"), key.table, key.to, key.on_delete)
            for key in store.sql.rows(f"PRAGMA foreign_key_list({table})")
        }, table


def test_rows_are_decoded_by_name_and_stored_as_plain_values(store):
    project = store.insert(ProjectRow.insert(uuid="p", name="shop", root="/shop"))
    add_item(store, project_id=project, paths=("é/",), pinned=True)
    assert store.sql.rows("SELECT kind, paths, pinned FROM items") == [("directive", '["é/"]', 1)]
    other = ItemRow.alias()
    joined = other.select(other.kind, other.paths, other.pinned, other.project_id)
    for row in (*store.select(ItemRow.select()), store.row(joined), store.row(joined + joined)):
        assert row.kind is Kind.DIRECTIVE and row.pinned is True
        assert (row.paths, row.project_id) == (("é/",), project)


def test_one_prepared_query_serves_two_stores(store, tmp_path):
    @prepared
    def counted():
        wanted = among(ItemRow.text, param("texts")) & (ItemRow.uuid != "it's")
        return ItemRow.select(fn.count(ItemRow.id)).where(wanted)

    add_item(store)
    with closing(Store(tmp_path / "other")) as other:
        assert [one.scalar(counted(), texts=["Use tabs"]) for one in (store, other)] == [1, 0]
        assert [one.count(ItemRow.select()) for one in (store, other)] == [1, 0]
        assert [one.exists(ItemRow.select()) for one in (store, other)] == [True, False]


def test_enums_are_written_into_the_sql_so_that_partial_indexes_apply():
    wanted = (ItemRow.status == Status.ACCEPTED) & (ItemRow.text == "words")
    statement = compile_query(ItemRow.select(ItemRow.id).where(wanted))
    assert "'accepted'" in statement.sql and statement.bound == ["words"]


def test_the_sql_is_what_peewee_itself_would_write(store):
    other = ItemRow.alias()
    older = other.select(other.id).where(other.created_at < ItemRow.created_at)
    named = ItemRow.select(ItemRow.id).join(ProjectRow).where(ProjectRow.name == "shop")
    for query in (
        named.where(fn.EXISTS(older)),
        (named + named).order_by(ItemRow.id),
        ItemRow.update(worth=ItemRow.worth + 1).where(ItemRow.id.in_(named)),
        ItemRow.delete().where(fn.EXISTS(older)),
        ProjectRow.insert(name="a").on_conflict(
            conflict_target=[ProjectRow.name], update={ProjectRow.root: "b"}
        ),
    ):
        assert compile_query(query)[:2] == store.db.get_sql_context().parse(query)


def test_a_broken_constraint_has_its_own_error(store):
    add_item(store)
    with pytest.raises(DuplicateRow):
        add_item(store)
    with pytest.raises(ConstraintViolated) as caught:
        add_item(store, uuid="v", project_id=7)
    assert not isinstance(caught.value, DuplicateRow)
