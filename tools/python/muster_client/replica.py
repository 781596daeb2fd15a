"""A copy of a watched list."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from .codec import decode
from .groups import Delta

Item = TypeVar("Item")


def _ignore(*_: object) -> None:
    pass


class Replica(Mapping[int, Item]):
    """Items by their ids. Only `apply` changes them, and the callbacks may read the replica.

    Each callback gets the id and the item. `after_change` also gets the item as it was, last.
    """

    def __init__(
        self,
        item_type: type[Item],
        *,
        before_removal: Callable[[int, Item], object] = _ignore,
        after_addition: Callable[[int, Item], object] = _ignore,
        after_change: Callable[[int, Item, Item], object] = _ignore,
    ) -> None:
        self._item_type = item_type
        self._before_removal = before_removal
        self._after_addition = after_addition
        self._after_change = after_change
        self._items: dict[int, Item] = {}
        self._changes: dict[int, int] = {}

    def __getitem__(self, id: int) -> Item:
        return self._items[id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def changes(self, id: int) -> int:
        """How often the item has changed since it was added, as the server counts."""
        return self._changes[id]

    def apply(self, delta: Delta) -> None:
        for id in delta.removed:
            self._remove(id)
        if delta.is_snapshot:
            for id in sorted(self._items.keys() - {entry.id for entry in delta.entries}):
                self._remove(id)
        for entry in delta.entries:
            item = decode(self._item_type, entry.record, entry.text_ids)
            self._put(entry.id, entry.changes, item)

    def _remove(self, id: int) -> None:
        if id in self._items:
            self._before_removal(id, self._items[id])
            del self._items[id], self._changes[id]

    def _put(self, id: int, changes: int, item: Item) -> None:
        old_item, old_changes = self._items.get(id), self._changes.get(id)
        self._items[id], self._changes[id] = item, changes
        if old_item is None:
            self._after_addition(id, item)
        elif (item, changes) != (old_item, old_changes):  # A snapshot repeats unchanged items.
            self._after_change(id, item, old_item)
