"""Start a Galaxy on this machine with dcltool's tools and workflow. Ctrl-C stops it."""

import argparse
import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

from settings import USER, secret, write_settings

TOOLS = Path(__file__).resolve().parents[1]
HOME = TOOLS.parent / ".tools" / "galaxy"
HOST = "127.0.0.1"
_PATIENCE_S = 600


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/galaxy", description=__doc__)
    parser.add_argument("--port", type=int, default=8080, help="0 takes a free one (default: 8080)")
    parser.add_argument(
        "--data",
        type=Path,
        default=HOME / "data",
        metavar="DIR",
        help="where histories are kept (default: .tools/galaxy/data)",
    )
    parser.add_argument(
        "--slots",
        type=int,
        default=max(1, (os.cpu_count() or 1) // 2),
        metavar="N",
        help="cores for each of two jobs at a time (default: half of them)",
    )
    return parser.parse_args()


def free_port(wanted: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, wanted))
        except (OSError, OverflowError) as error:
            sys.exit(f"Cannot listen on port {wanted}: {error}. Choose another with --port.")
        return int(probe.getsockname()[1])


def api(url: str, path: str, key: str = "", body: dict[str, Any] | None = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"} | ({"x-api-key": key} if key else {})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(f"{url}/api/{path}", data, headers), timeout=60) as got:
        return json.load(got)


def is_up(url: str, server: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + _PATIENCE_S
    while server.poll() is None and time.monotonic() < deadline:
        try:
            return bool(api(url, "version"))
        except OSError:
            time.sleep(0.5)
    return False


def furnish(url: str, folder: Path) -> None:
    """Give the user an API key, and the workflows that they lack."""
    admin = secret(folder / "admin-key")
    users = api(url, "users", admin)
    user = next((user for user in users if user["email"] == USER), None)
    user = user or api(url, "users", admin, {"remote_user_email": USER})
    key = api(url, f"users/{user['id']}/api_key", admin)
    (folder / "user-key").write_text(key)
    present = {workflow["name"] for workflow in api(url, "workflows", key)}
    for path in sorted(TOOLS.glob("workflow/*.gxwf.yml")):
        text = path.read_text(encoding="utf-8")
        if not any(f"\nlabel: {name}\n" in text for name in present):
            api(url, "workflows", key, {"workflow": {"yaml_content": text}})


def start(settings: Path, port: int, log: Path) -> subprocess.Popen[bytes]:
    galaxy = HOME / "server"
    environment = os.environ | {
        "VIRTUAL_ENV": str(galaxy),
        "no_proxy": "*",  # A proxy on this machine would be a way out.
        "PATH": f"{galaxy / 'bin'}:{os.environ['PATH']}",
        # Galaxy is installed without bytecode, so the first start compiles what it needs.
        "PYTHONDONTWRITEBYTECODE": "",
    }
    python, script = galaxy / "bin" / "python", Path(__file__).with_name("offline.py")
    with log.open("wb") as file:
        return subprocess.Popen(
            [python, "-P", script, "--config", settings, "--bind", f"{HOST}:{port}"],
            cwd=settings.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )


def stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(30)
    except (subprocess.TimeoutExpired, SystemExit):
        os.killpg(server.pid, signal.SIGKILL)


def main() -> None:
    given = options()
    folder, port = given.data.resolve(), free_port(given.port)
    url, log = f"http://{HOST}:{port}", folder / "galaxy.log"
    os.umask(0o077)  # The folder holds keys and patients' data.
    folder.mkdir(parents=True, exist_ok=True)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(0))
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Another Galaxy uses {folder}. Stop it, or name another folder with --data.")
        print(f"Starting Galaxy, which takes a minute or so. Its log is {log}.", file=sys.stderr)
        server = start(write_settings(folder, HOME / "server", TOOLS, url, given.slots), port, log)
        try:
            if is_up(url, server):
                furnish(url, folder)
                print(f"Galaxy is ready at {url}", flush=True)
                server.wait()
            sys.exit(f"Galaxy did not start, or has stopped. The end of {log} says why.")
        finally:
            stop(server)


if __name__ == "__main__":
    main()
