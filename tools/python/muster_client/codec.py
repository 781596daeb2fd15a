"""Turns dataclasses into the protocol's bytes and back, by the types of their fields.

`str` and `bytes` are both `text`, `list[T]` is `T[]`, `T | None` is `T?`, a dataclass is a record,
and a `Choice` is a `u8`. Numbers say their width with the aliases below. A `PlayerId` is a `u64`,
or with `text_ids` a `text`.
"""

import dataclasses
import struct
from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from .codes import OpenEnum
from .errors import Malformed

Record = TypeVar("Record")


class Choice(OpenEnum):
    pass


class HoldsRecord:
    """It keeps another record as bytes, and so has to know how players are written there."""

    text_ids = False


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._offset = 0

    def remaining(self) -> int:
        return len(self._data) - self._offset

    def take(self, size: int) -> bytes:
        if size > self.remaining():
            raise Malformed("a record ends inside a field")
        self._offset += size
        return self._data[self._offset - size:self._offset]


@dataclasses.dataclass(frozen=True)
class _Format:
    write: Callable[[Any], bytes]
    read: Callable[[_Reader], Any]
    # Every type writes its zero as this many zero bytes, and nothing else as only zero bytes.
    zero_size: int


def _number(letter: str, convert: Callable[[Any], object]) -> _Format:
    layout = struct.Struct("<" + letter)

    def write(value: Any) -> bytes:
        try:
            return layout.pack(value)
        except struct.error as error:
            raise ValueError(f"{value!r} does not fit its field: {error}") from None

    return _Format(
        write, lambda reader: convert(layout.unpack(reader.take(layout.size))[0]), layout.size
    )


def _write_key(key: bytes) -> bytes:
    if len(key) != 16:
        raise ValueError(f"a key has 16 bytes, not {len(key)}")
    return key


_BOOL = _number("?", bool)
_COUNT = _number("I", int)

U16 = Annotated[int, _number("H", int)]
U32 = Annotated[int, _COUNT]
U64 = Annotated[int, _number("Q", int)]
I32 = Annotated[int, _number("i", int)]
PlayerId = Annotated[Any, "an int, or with text_ids a str"]
Key = Annotated[bytes, _Format(_write_key, lambda reader: reader.take(16), 16)]


def _sized(to_bytes: Callable[[Any], bytes], from_bytes: Callable[[bytes], object]) -> _Format:
    def write(value: Any) -> bytes:
        data = to_bytes(value)
        return _COUNT.write(len(data)) + data

    return _Format(write, lambda reader: from_bytes(reader.take(_COUNT.read(reader))), 4)


def _list(item: _Format) -> _Format:
    return _Format(
        lambda items: _COUNT.write(len(items)) + b"".join(map(item.write, items)),
        lambda reader: [item.read(reader) for _ in range(_COUNT.read(reader))],
        4,
    )


def _optional(item: _Format) -> _Format:
    return _Format(
        lambda value: b"\0" if value is None else b"\1" + item.write(value),
        lambda reader: item.read(reader) if _BOOL.read(reader) else None,
        1,
    )


_PLAIN = {
    bool: _BOOL,
    float: _number("d", float),
    bytes: _sized(lambda data: memoryview(data).tobytes(), bytes),
    # The server may quote another client's bytes, which must not stop this one from reading.
    str: _sized(str.encode, lambda data: data.decode(errors="replace")),
}


def _text_id_bytes(player: object) -> bytes:
    if player == "":
        raise ValueError("a player's id cannot be empty")
    return str(player).encode()


def _format_of(hint: Any, text_ids: bool) -> _Format:
    if hint == PlayerId:
        return _sized(_text_id_bytes, bytes.decode) if text_ids else _number("Q", int)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        annotation: _Format = arguments[1]
        return annotation
    if origin is list:
        return _list(_format_of(arguments[0], text_ids))
    if origin in (Union, UnionType):
        return _optional(_format_of(arguments[0], text_ids))
    if hint in _PLAIN:
        return _PLAIN[hint]
    if issubclass(hint, Choice):
        return _number("B", hint)
    return _sized(lambda record: encode(record, text_ids),
                  lambda data: decode(hint, data, text_ids))


_known_fields: dict[tuple[type, bool], list[tuple[str, _Format]]] = {}


def _fields_of(record_type: Any, text_ids: bool) -> list[tuple[str, _Format]]:
    if (record_type, text_ids) not in _known_fields:
        hints = get_type_hints(record_type, include_extras=True)
        _known_fields[record_type, text_ids] = [
            (field.name, _format_of(hints[field.name], text_ids))
            for field in dataclasses.fields(record_type)
        ]
    return _known_fields[record_type, text_ids]


def encode(record: object, text_ids: bool = False) -> bytes:
    """The record's fields without its length, and without the zeros at its end."""
    fields = [form.write(getattr(record, name))
              for name, form in _fields_of(type(record), text_ids)]
    while fields and not any(fields[-1]):
        fields.pop()
    return b"".join(fields)


def decode(record_type: type[Record], data: bytes, text_ids: bool = False) -> Record:
    """Missing fields are zero, whatever the class's defaults, and extra ones are skipped."""
    reader = _Reader(data)
    record = record_type(**{
        name: form.read(reader if reader.remaining() else _Reader(bytes(form.zero_size)))
        for name, form in _fields_of(record_type, text_ids)
    })
    if isinstance(record, HoldsRecord):
        record.text_ids = text_ids
    return record
