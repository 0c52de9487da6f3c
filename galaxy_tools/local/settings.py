"""The configuration of a Galaxy for one person on one machine."""

import json
import os
import secrets
import shlex
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from dcltool.cli import main

USER = "user@localhost.localdomain"
# Galaxy clears a job's environment.
_PASSED_ON = ("R_HOME", "R_LIBS", "R_LIBS_USER", "DCLTOOL_R_SELECTORS", "CUDA_VISIBLE_DEVICES")

_NO_DOWNLOADS = {
    "conda_auto_init": False,
    "conda_auto_install": False,
    "involucro_auto_init": False,
    "enable_mulled_containers": False,
    "dependency_resolvers": [],
    "tool_training_recommendations": False,
    "gtn_database_refresh_interval": 0,
    "iwc_manifest_refresh_interval": 0,
    "enable_old_display_applications": False,
}


def secret(path: Path) -> str:
    """Random at first, and the same after a restart."""
    if not path.exists():
        path.write_text(secrets.token_hex(16))
    return path.read_text()


def write_settings(folder: Path, galaxy: Path, tools: Path, url: str, slots: int) -> Path:
    """Write galaxy.yml and the files that it names. `galaxy` is the server's environment."""
    ids = _write_toolbox(folder / "tool_conf.xml", galaxy, tools)
    files = {
        "sanitize_allowlist_file": ("sanitize_allowlist.txt", "\n".join(ids)),
        # Galaxy's samples of these two name outside hosts.
        "tool_sheds_config_file": ("tool_sheds_conf.xml", "<tool_sheds/>"),
        "tool_data_table_config_path": ("tool_data_table_conf.xml", "<tables/>"),
    }
    for name, text in files.values():
        (folder / name).write_text(text + "\n")
    settings = {
        "brand": "dcltool",
        "data_dir": str(folder),
        "managed_config_dir": str(folder),
        "tool_config_file": str(folder / "tool_conf.xml"),
        **{setting: str(folder / name) for setting, (name, _) in files.items()},
        "galaxy_infrastructure_url": url,
        "single_user": USER,
        "bootstrap_admin_api_key": secret(folder / "admin-key"),
        "id_secret": secret(folder / "id-secret"),
        "job_config": _jobs(folder, slots),
        "display_builtin_converters": False,
        "toolbox_auto_sort": False,
        "expose_dataset_path": True,  # Also shows each job's command.
        "log_level": "INFO",
        "enable_celery_tasks": False,
        "job_handler_monitor_sleep": 0.5,
        **_NO_DOWNLOADS,
    }
    path = folder / "galaxy.yml"
    path.write_text(json.dumps({"galaxy": settings}, indent=2))  # JSON is YAML.
    return path


def _write_toolbox(path: Path, galaxy: Path, tools: Path) -> list[str]:
    box = ElementTree.Element("toolbox", monitor="false")
    (upload,) = galaxy.glob("lib/*/site-packages/galaxy/tools/bundled/data_source/upload.xml")
    ElementTree.SubElement(box, "tool", file=str(upload))
    section = ElementTree.SubElement(box, "section", id="dcltool", name="dcltool")
    # In the order of `dcltool --help`, which starts with the usual route.
    names = [name for name in main.commands if (tools / f"{name}.xml").exists()]
    for name in names:
        ElementTree.SubElement(section, "tool", file=str(tools / f"{name}.xml"))
    ElementTree.ElementTree(box).write(path)
    return [f"dcltool_{name}" for name in names]


def _jobs(folder: Path, slots: int) -> dict[str, Any]:
    dcltool = shlex.quote(str(Path(sys.executable).with_name("dcltool")))
    programs = {
        # Not its whole folder, whose Python would hide Galaxy's.
        "dcltool": f'exec {dcltool} "$@"',
        # A job ends by importing Galaxy into a new process, for seconds, to describe its outputs.
        # Where that leaves no result, the server describes them itself, which takes no time.
        "galaxy-set-metadata": "exit 0",
    }
    (binaries := folder / "bin").mkdir(exist_ok=True)
    for name, script in programs.items():
        (binaries / name).write_text(f"#!/bin/sh\n{script}\n")
        (binaries / name).chmod(0o700)
    variables = {
        "PATH": f"{binaries}:$PATH",
        # Each job has an empty home, where it would list the fonts and compile UMAP anew.
        "MPLCONFIGDIR": str(folder / "cache" / "matplotlib"),
        "NUMBA_CACHE_DIR": str(folder / "cache" / "numba"),
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
        # These choose the routines for matrices, and with them the last digits of a result.
        **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_")},
    }
    environment = {
        "runner": "local",
        "local_slots": slots,
        "use_metadata_binary": True,
        "retry_metadata_internally": True,
        "env": [{"name": name, "value": value} for name, value in variables.items()],
    }
    return {
        "runners": {"local": {"load": "galaxy.jobs.runners.local:LocalJobRunner", "workers": 2}},
        "execution": {"default": "local", "environments": {"local": environment}},
    }
