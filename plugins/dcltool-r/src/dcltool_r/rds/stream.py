"""Parses R's serialization format into plain data, and steps over any code in it.

R itself must not open a stranger's file: `readRDS` restores promises and active bindings, which
run when touched, and loads the packages that the file names. The library rdata fails on raw
vectors and on most saved functions, and cuts falling sequences short.
The format is that of "Serialization Formats" in the manual R Internals.
"""

import struct
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np

from dcltool.limits import MAX_CELLS

NA_INTEGER = -(2**31)
_ARRAYS = {
    10: ("logical", ">i4"),
    13: ("integer", ">i4"),
    14: ("double", ">f8"),
    15: ("complex", ">c16"),
    24: ("raw", "u1"),
}
_SYMBOL, _PAIRLIST, _ENVIRONMENT, _CALL, _STRING, _STRINGS, _LIST = 1, 2, 4, 6, 9, 16, 19
_EXPRESSIONS, _BYTECODE, _POINTER, _WEAK, _S4, _ALTREP = 20, 21, 22, 23, 25, 238
_NULL, _REFERENCE, _SHARED_USE, _SHARED = 254, 255, 243, 244
_LINKED = (_PAIRLIST, 3, 5, _CALL, 17)  # Also functions, promises and dots.
_PRIMITIVES, _PACKAGES, _CONSTANTS = (7, 8), (247, 248, 249), (241, 242, 250, 251, 252, 253)
_CELLS, _CELLS_WITH_ATTRIBUTES = (_PAIRLIST, _CALL, _SHARED_USE, _SHARED), (239, 240)
_ATTRIBUTES, _TAG, _LATIN1, _UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15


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

    @property
    def classes(self) -> list[str]:
        return self["class"].value or []


NULL = Node("NULL")


class Parser:
    """Raises `EOFError`, `ValueError`, `LookupError` or the like if the stream is damaged."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.references: list[Node] = []
        self.encoding = "utf-8"

    def parse(self) -> Node:
        version = struct.unpack(">2xi8x", self._bytes(14))[0]
        if version == 3 and (native := self._bytes(self._int()).decode()).startswith(("CP", "ISO")):
            self.encoding = native
        node = self._item()
        self.file.read(1)  # Reaching the end makes a compressed file verify its checksum.
        return node

    def _bytes(self, size: int) -> bytes:
        if not 0 <= size <= 8 * MAX_CELLS:
            raise ValueError("a vector is longer than can be read")
        if len(data := self.file.read(size)) < size:
            raise EOFError("it ends early")
        return data

    def _int(self) -> int:
        return int.from_bytes(self._bytes(4), signed=True)

    def _text(self, flags: int) -> str | None:
        if flags & 0xFF != _STRING:
            raise ValueError("text was expected")
        if (size := self._int()) == -1:
            return None
        data = self._bytes(size)
        try:
            return data.decode(
                "utf-8" if flags & _UTF8 else "cp1252" if flags & _LATIN1 else self.encoding
            )
        except UnicodeDecodeError:
            return data.decode("latin-1")

    def _texts(self) -> list[str | None]:
        return [self._text(self._int()) for _ in range(self._int())]

    def _remembered(self, node: Node) -> Node:
        self.references.append(node)
        return node

    def _item(self, flags: int | None = None) -> Node:
        flags = self._int() if flags is None else flags
        code = flags & 0xFF
        if code == _NULL:
            return NULL
        if code in _CONSTANTS:
            return Node("code")
        if code == _REFERENCE:
            return self.references[(flags >> 8 or self._int()) - 1]
        if code == _SYMBOL:
            return self._remembered(Node("symbol", self._text(self._int())))
        if code in _PACKAGES:
            self._int(), self._texts()
            return self._remembered(Node("code"))
        if code in _LINKED:
            pairs = self._pairs(flags)
            return Node("pairlist", pairs) if code == _PAIRLIST else Node("code")
        if code == _ENVIRONMENT:
            return self._environment()
        if code == _ALTREP:
            node = _expanded(self._item().value[0][1].value, self._item())
            return Node(node.kind, node.value, dict(self._item().value or ()))
        node = self._content(code)
        if flags & _ATTRIBUTES:
            node.attributes = dict(self._item().value or ())
        return node

    def _content(self, code: int) -> Node:
        if code in _ARRAYS:
            kind, dtype = _ARRAYS[code]
            data = self._bytes(self._int() * np.dtype(dtype).itemsize)
            return Node(kind, np.frombuffer(data, dtype))
        if code == _STRINGS:
            return Node("character", self._texts())
        if code in (_LIST, _EXPRESSIONS):
            items = [self._item() for _ in range(self._int())]
            return Node("list", items) if code == _LIST else Node("code")
        if code == _S4:
            return Node("S4")
        node = Node("code")
        if code in (_POINTER, _WEAK):
            self._remembered(node)
            if code == _POINTER:
                self._item(), self._item()
        elif code in _PRIMITIVES:
            self._bytes(self._int())
        elif code == _BYTECODE:
            self._int()
            self._skip_bytecode()
        else:
            raise ValueError(f"it holds an object of the unknown type {code}")
        return node

    def _pairs(self, flags: int) -> list[tuple[Any, Node]]:
        """The names and values of a linked list, with a last one if it does not end in NULL."""
        pairs = []
        while True:
            if flags & _ATTRIBUTES:
                self._item()
            tag = self._item() if flags & _TAG else NULL
            pairs.append((tag.value if tag.kind == "symbol" else None, self._item()))
            if (flags := self._int()) & 0xFF != _PAIRLIST:
                return [*pairs, (None, last)] if (last := self._item(flags)) else pairs

    def _environment(self) -> Node:
        node = self._remembered(Node("environment", {}))
        self._int()
        _, frame, table, _ = (self._item() for _ in range(4))
        for bucket in (frame, *(table.value or ())):
            node.value.update(bucket.value or ())
        return node

    def _skip_bytecode(self) -> None:
        self._item()
        for _ in range(self._int()):
            if (code := self._int()) == _BYTECODE:
                self._skip_bytecode()
            else:
                self._skip_constant(code)

    def _skip_constant(self, code: int) -> None:
        while code in _CELLS + _CELLS_WITH_ATTRIBUTES:
            if code in (_SHARED_USE, _SHARED):
                self._int()
                if code == _SHARED_USE:
                    return
                code = self._int()
            if code in _CELLS_WITH_ATTRIBUTES:
                self._item()
            self._item()
            self._skip_constant(self._int())
            code = self._int()
        self._item()


def _expanded(name: str, state: Node) -> Node:
    """The vector behind one of base R's compact forms. A package's own would need its code."""
    if name in ("compact_intseq", "compact_realseq"):
        length, start, step = state.value
        if not 0 <= length <= MAX_CELLS:
            raise ValueError("a vector is longer than can be read")
        values = start + step * np.arange(int(length))
        return Node("integer", values.astype(int)) if "int" in name else Node("double", values)
    if name.startswith("wrap_"):
        return state.value[0] if state.kind == "list" else state.value[0][1]
    if name == "deferred_string":
        (_, numbers), (_, penalty) = state.value
        missing = numbers.value == NA_INTEGER if numbers.kind == "integer" else None
        missing = np.isnan(numbers.value) if missing is None else missing
        texts = (_as_character(n, int(penalty.value[0])) for n in numbers.value.tolist())
        return Node("character", [None if m else t for m, t in zip(missing, texts, strict=True)])
    return Node("code")


def _as_character(number: float, penalty: int) -> str:
    """R writes a double with 15 digits, and with an exponent if that is shorter.

    >>> _as_character(7.0, 0), _as_character(100000.0, 0), _as_character(100000, 0)
    ('7', '1e+05', '100000')
    """
    if isinstance(number, int):
        return str(number)
    rounded = float(f"{number:.15g}")
    fixed = np.format_float_positional(rounded, trim="-")
    scientific = np.format_float_scientific(rounded, trim="-")
    return scientific if len(fixed) > len(scientific) + penalty else fixed
