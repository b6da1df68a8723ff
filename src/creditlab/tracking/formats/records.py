"""Converting objects to stored data and back, by keys that are spelled out.

A stored key never changes. To rename a field, change `"key"` in its `Record` to `key="new_name"`.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass
class Codec(Generic[T]):
    """The conversion of one kind of value to plain data, and back."""

    write: Callable[[T], Any]
    read: Callable[[Any], T]


_AS_IT_IS: Codec[Any] = Codec(lambda value: value, lambda stored: stored)


class Record(Codec[T]):
    """The stored keys of a class.

    Each of `same` is a key that holds the field of the same name. Each of `others` is a key with its field's name,
    its codec, or both. In reading, a key that is absent leaves its field at the default.
    """

    def __init__(self, make: Callable[..., T], *same: str, **others: str | Codec[Any] | tuple[str, Codec[Any]]) -> None:
        super().__init__(self._write, self._read)
        self.make = make
        self.keys = {key: (key, _AS_IT_IS) for key in same}
        for key, how in others.items():
            self.keys[key] = (how, _AS_IT_IS) if isinstance(how, str) else (key, how) if isinstance(how, Codec) else how

    def _write(self, value: T) -> dict[str, Any]:
        get = value.__getitem__ if isinstance(value, Mapping) else value.__getattribute__
        return {key: codec.write(get(field)) for key, (field, codec) in self.keys.items()}

    def _read(self, stored: Mapping[str, Any]) -> T:
        present = {key: how for key, how in self.keys.items() if key in stored}
        return self.make(**{field: codec.read(stored[key]) for key, (field, codec) in present.items()})


def list_of(codec: Codec[T]) -> Codec[list[T]]:
    return Codec(lambda values: list(map(codec.write, values)), lambda stored: list(map(codec.read, stored)))


def dict_of(codec: Codec[T]) -> Codec[dict[str, T]]:
    return Codec(
        lambda values: {name: codec.write(value) for name, value in values.items()},
        lambda stored: {name: codec.read(value) for name, value in stored.items()},
    )


def optional(codec: Codec[T]) -> Codec[T | None]:
    return Codec(
        lambda value: None if value is None else codec.write(value),
        lambda stored: None if stored is None else codec.read(stored),
    )


def as_fields(record: Record[Any]) -> Codec[dict[str, Any]]:
    """Return the codec for an object that the program holds as a dict of its fields."""
    return Codec(record.write, lambda stored: asdict(record.read(stored)))
