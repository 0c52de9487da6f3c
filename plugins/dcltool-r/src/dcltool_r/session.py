"""Calls the functions in R/, in a process of their own that starts on first use.

R inside this process would hold up Ctrl-C and SIGTERM, print from C to stdout, change the
environment, and take Python down with it when a damaged file crashes one of its parsers.
"""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import Any

from dcltool.errors import DclError

_DEBIAN = {"statmod": "r-cran-statmod"}
_SETTINGS = {
    # Text is UTF-8, and sorts the same everywhere.
    "LC_ALL": "C.UTF-8",
    # Sums round differently on different numbers of threads.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class RError(DclError):
    """R stopped or crashed. `reason` is what it said."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"R stopped: {self.reason}"


class _Host:
    """The process that runs host.py. It ends by itself once this one has."""

    def __init__(self) -> None:
        # R runs the .Rprofile of the folder that it starts in, so it starts in an empty one.
        self.folder = tempfile.mkdtemp(prefix="dcltool-r-")
        # In ABI mode rpy2 loads the R that is installed now, whichever it was built against.
        env = {"RPY2_CFFI_MODE": "ABI", **os.environ, **_SETTINGS, "TMPDIR": self.folder}
        with Path(self.folder, "log").open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("host.py"), self.folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.folder,
                env=env,
                start_new_session=True,
            )

    def ask(self, request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump(request, self.process.stdin, protocol=5)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def last_words(self) -> str:
        lines = Path(self.folder, "log").read_text(errors="replace").strip().splitlines()
        return lines[-1].strip().rstrip(".") if lines else "no message"

    def was_killed(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(timeout=5)
        return self.process.returncode == -signal.SIGKILL

    def stop(self) -> None:
        with contextlib.suppress(OSError), self.process:
            self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


# By process id, since a forked child must not talk to its parent's R.
_hosts: dict[int, _Host] = {}
_lock = threading.Lock()


def call_r(function: str, packages: list[str], /, **arguments: Any) -> Any:
    """Call a function from R/ that needs these packages. The arguments reach it as data."""
    with _lock:
        starting = os.getpid() not in _hosts
        if starting and not (os.environ.get("R_HOME") or shutil.which("R")):
            raise DclError(
                "This needs R, and there is no R on the PATH. Install it, or set R_HOME. "
                + _how_to_install(packages, "r-base-core")
            )
        host = _hosts.pop(os.getpid(), None) or _Host()
        try:
            if starting:
                host.ask(("require_packages", {"packages": []}))
                starting = False
            absent = _value(host.ask(("require_packages", {"packages": packages})))
            reply = None if len(absent) else host.ask((function, arguments))
        except BaseException as error:
            ended = isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError)
            reason, killed = host.last_words(), ended and host.was_killed()
            host.stop()
            if not ended:
                raise
            if killed:
                raise MemoryError("The system killed the R process.") from None
            if starting:
                raise DclError(
                    f"R could not be started ({reason}). Check that R runs, and that R_HOME is "
                    "its folder or unset. Then: pip install --force-reinstall 'rpy2>=3.5.17,<3.6'"
                ) from None
            raise RError(f"it crashed or quit ({reason})") from None
        _hosts[os.getpid()] = host
    if len(absent):
        raise DclError(
            f"This needs the R package {' and '.join(absent)}, which R cannot load. "
            + _how_to_install(list(absent))
        )
    return _value(reply)


def _value(reply: Any) -> Any:
    if "error" in reply:
        if "cannot allocate" in reply["error"][0]:
            raise MemoryError(f"R {reply['error'][0].strip()}")
        raise RError(reply["error"][0].strip().rstrip("."))
    for text in reply["warnings"]:
        warnings.warn(f"R: {text.strip()}", stacklevel=3)
    return reply["value"]


def _how_to_install(packages: list[str], *more: str) -> str:
    debian = [*more, *(_DEBIAN.get(name, f"r-bioc-{name.lower()}") for name in packages)]
    names = ", ".join(f'"{name}"' for name in packages)
    in_r = f'In R: install.packages("BiocManager"); BiocManager::install(c({names})). '
    return f"{in_r if packages else ''}On Debian or Ubuntu: apt install {' '.join(debian)}"
