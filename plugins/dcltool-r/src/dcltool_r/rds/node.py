"""An R object as plain data."""

from dataclasses import dataclass, field
from typing import Any

NA_INTEGER = -(2**31)


@dataclass(eq=False, repr=False)
class Node:
    """An R object. Slots are attributes, and an environment's value is a dict."""

    kind: str
    value: Any = None
    attributes: dict[str, "Node"] = field(default_factory=dict)

    def __getitem__(self, name: str) -> "Node":
        """An attribute, or NULL, which a slot holds as a special symbol."""
        found = self.attributes.get(name, NULL)
        return NULL if found.kind == "symbol" and found.value == "\x01NULL\x01" else found

    def __bool__(self) -> bool:
        return self.kind != "NULL"

    def items(self, kind: str) -> Any:
        """The content of a list, text or environment that must be of this kind, or else NULL."""
        if self and self.kind != kind:
            raise ValueError(f"it holds the type {self.kind} where {kind} belongs")
        return self.value or []

    @property
    def classes(self) -> list[str]:
        return self["class"].items("character")


NULL = Node("NULL")
