"""Parses R's serialization format into plain data, and steps over any code in it.

R itself must not open a stranger's file: `readRDS` restores promises and active bindings, which
run when touched, and loads the packages that the file names. The library rdata fails on raw
vectors and on most saved functions, and cuts falling sequences short.
The format is that of "Serialization Formats" in the manual R Internals.
"""

import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from dcltool.limits import MAX_CELLS, SMALL_ARRAYS, check_packed
from dcltool_r.rds import compact
from dcltool_r.rds.node import NULL, Node

_CHUNK = 1 << 20
# The bytes that Python needs for even the smallest item.
_OBJECT = 128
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


class Parser:
    """Raises `EOFError`, `ValueError`, `LookupError` or the like if the stream is damaged.

    `parse` takes memory in proportion to the bytes that it reads. It leaves compact vectors empty,
    for `expand` to fill.
    """

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.file, self.path = file, path
        self.reads = 0
        self.references: list[Node] = []
        self.encoding = "utf-8"
        self.size = 0
        self.objects: list[Node] = []
        self.compacted: list[tuple[Node, str, Node]] = []

    def parse(self) -> Node:
        version = struct.unpack(">2xi8x", self._bytes(14))[0]
        if version == 3 and (native := self._bytes(self._int()).decode()).startswith(("CP", "ISO")):
            self.encoding = native
        node = self._item()
        self.file.read(1)  # Reaching the end makes a compressed file verify its checksum.
        return node

    def expand(self) -> None:
        compact.expand(self.compacted, self.objects, self.size)

    def _bytes(self, size: int) -> bytearray:
        if not 0 <= size <= 8 * MAX_CELLS:
            raise ValueError("a vector is longer than can be read")
        self.reads += 1
        if not self.reads % 10_000:
            check_packed(self.path, self.reads * _OBJECT, SMALL_ARRAYS)
        # In chunks, since `read` allocates what it is asked for, however little is there.
        data = bytearray()
        while len(data) < size:
            if not (chunk := self.file.read(min(size - len(data), _CHUNK))):
                raise EOFError("it ends early")
            data += chunk
        self.size += size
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
        node = self._compact() if code == _ALTREP else self._content(code)
        if code == _ALTREP or flags & _ATTRIBUTES:
            node.attributes = dict(self._item().items("pairlist"))
        return node

    def _compact(self) -> Node:
        form, state = self._item().value[0][1].value, self._item()
        if form not in compact.KINDS:
            return Node("code")
        self.compacted.append((node := Node(compact.KINDS[form]), form, state))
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
            self.objects.append(node := Node("S4"))
            return node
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
        for bucket in (frame, *table.items("list")):
            node.value.update(bucket.items("pairlist"))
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
