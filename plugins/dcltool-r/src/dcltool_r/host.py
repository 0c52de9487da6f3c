"""The process in which R runs, through rpy2. It answers `session.py` until its input closes."""

import os
import pickle
import queue
import shutil
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO

# R comes first: numpy would load the system's C++ library, which is too old for conda's R.
import rpy2.rinterface as r

# isort: split
import numpy as np


def to_r(value: Any) -> Any:
    """A dict becomes a named list, and a list an unnamed one. `None` among text is NA."""
    if value is None:
        return r.NULL
    if isinstance(value, dict):
        named = to_r(list(value.values()))
        return r.baseenv["names<-"](named, r.StrSexpVector(list(value)))
    if isinstance(value, list):
        return r.ListSexpVector([to_r(item) for item in value])
    array = np.asarray(value)
    flat = array.ravel(order="F")
    if flat.dtype.kind == "b":
        vector = r.BoolSexpVector(flat.tolist())
    elif flat.dtype.kind in "iu":
        vector = r.IntSexpVector(flat.tolist())
    elif flat.dtype.kind == "f":
        vector = r.FloatSexpVector.from_memoryview(memoryview(flat.astype(float, copy=False).data))
    else:
        vector = r.StrSexpVector(flat.tolist())
    if array.ndim > 1:
        vector.do_slot_assign("dim", r.IntSexpVector(array.shape))
    return vector


def from_r(value: Any) -> Any:
    """The functions in R/ return named lists of text and of double vectors and matrices."""
    if value.typeof == r.RTYPES.NILSXP:
        return None
    if value.typeof == r.RTYPES.VECSXP:
        return {n: from_r(item) for n, item in zip(value.do_slot("names"), value, strict=True)}
    if value.typeof == r.RTYPES.STRSXP:
        return list(value)
    shape = tuple(value.do_slot("dim")) if "dim" in value.list_attrs() else -1
    flat = r.baseenv["as.double"](value)
    return np.array(flat.memoryview() if len(flat) else []).reshape(shape, order="F")


def listen(source: BinaryIO, requests: queue.SimpleQueue, folder: str) -> None:
    """Runs beside R, so that the end of the parent also ends a long computation."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def main(folder: str) -> None:
    # The pipes move aside, so that whatever R prints goes to the log, and it can read nothing.
    source, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=listen, args=(source, requests, folder), daemon=True).start()

    r.embedded.set_initoptions(("dcltool", "--quiet", "--no-save", "--no-restore"))
    r.initr(interactive=False)
    functions = r.baseenv["new.env"](parent=r.globalenv)
    for script in sorted(Path(__file__).with_name("R").glob("*.R")):
        r.baseenv["sys.source"](str(script), functions)
    while True:
        name, arguments = requests.get()
        reply = functions["attempt"](functions[name], to_r(arguments))
        pickle.dump(from_r(reply), replies, protocol=5)
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
