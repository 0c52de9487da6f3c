"""Run galaxy-web so that it can look up no host but this one. Needs Galaxy's own Python.

Settings switch off most of Galaxy's requests, but none stops it from resolving a tool's DOIs.
"""

import gc
import runpy
import socket
import sys
from pathlib import Path
from typing import Any

_look_up = socket.getaddrinfo


def _only_here(host: Any, *args: Any, **keywords: Any) -> Any:
    if host not in (None, "localhost", "127.0.0.1", "::1", socket.gethostname()):
        # One write with its newline, or another thread's message may land inside the line.
        sys.stderr.write(f"Refused to look up {host}\n")
        raise socket.gaierror(socket.EAI_NONAME, "This Galaxy contacts no other host")
    return _look_up(host, *args, **keywords)


if __name__ == "__main__":
    socket.getaddrinfo = _only_here
    gc.set_threshold(100_000)  # Galaxy starts by making millions of objects that all stay.
    runpy.run_path(str(Path(sys.executable).with_name("galaxy-web")), run_name="__main__")
