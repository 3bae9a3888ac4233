"""A derived index from the terms of a belief's subject to the belief."""

from collections.abc import Callable, Iterable

from mind_tui.domain.items import Kind
from mind_tui.language.tokens import fold
from mind_tui.store.database import Store
from mind_tui.store.models.items import ItemRow
from mind_tui.store.models.subjects import FoldedTextRow, SubjectDueRow, SubjectTermRow
from mind_tui.store.statements import Expr, among, param, prepared

_PER_TERM = 200
_GLOBAL = 0


class SubjectIndex:
    def __init__(self, store: Store, terms_of: Callable[[str], Iterable[str]]) -> None:
        self._store = store
        self._terms_of = terms_of

    def due(self) -> int:
        return self._store.count(SubjectDueRow.select())

    def catch_up(self, limit: int = 2000) -> int:
        store = self._store
        with store.writing():
            if not (items := store.rows(_due(), limit=limit)):
                return 0
            for model in (SubjectTermRow, SubjectDueRow):
                store.execute(_delete(model), items=[item.id for item in items])
            store.execute_many(
                _add_term(),
                (
                    {"term": term, "scope": item.project_id or _GLOBAL, "item": item.id}
                    for item in items
                    if item.kind is not Kind.SKILL
                    for term in self._terms_of(item.text)
                ),
            )
            store.execute_many(
                _set_folded(),
                (
                    {"item": one.id, "text": fold(one.text)}
                    for one in items
                    if not one.text.isascii()
                ),
            )
        return len(items)

    def rebuild(self) -> None:
        everything = SubjectDueRow.insert_from(ItemRow.select(ItemRow.id), [SubjectDueRow.item_id])
        with self._store.writing():
            self._store.execute(SubjectTermRow.delete())
            self._store.execute(everything.on_conflict_ignore())

    def near(self, text: str, project_id: int | None, limit: int = 60) -> list[int]:
        """The beliefs in scope that share most with the text; a rare term counts for more.

        Only a term's newest entries are read, so the cost does not grow with the store.
        """
        self.catch_up()
        scores: dict[int, float] = {}
        for term in self._terms_of(text):
            for scope in {_GLOBAL, project_id or _GLOBAL}:
                items = self._store.scalars(_newest_with_term(), term=term, scope=scope)
                for item in items:
                    scores[item] = scores.get(item, 0) + len(items) ** -0.5
        return sorted(scores, key=lambda item: (-scores[item], -item))[:limit]


@prepared
def _due() -> Expr:
    return (
        SubjectDueRow.select(ItemRow.id, ItemRow.project_id, ItemRow.text, ItemRow.kind)
        .join(ItemRow, on=ItemRow.id == SubjectDueRow.item_id)
        .order_by(SubjectDueRow.item_id.desc())
        .limit(param("limit"))
    )


@prepared
def _delete(model: type[SubjectTermRow] | type[SubjectDueRow]) -> Expr:
    return model.delete().where(among(model.item_id, param("items")))


@prepared
def _add_term() -> Expr:
    query = SubjectTermRow.insert(term=param("term"), scope=param("scope"), item_id=param("item"))
    return query.on_conflict_ignore()


@prepared
def _set_folded() -> Expr:
    return FoldedTextRow.replace(item_id=param("item"), text=param("text"))


@prepared
def _newest_with_term() -> Expr:
    row = SubjectTermRow
    query = row.select(row.item_id).where(row.term == param("term"), row.scope == param("scope"))
    return query.order_by(row.item_id.desc()).limit(_PER_TERM)
