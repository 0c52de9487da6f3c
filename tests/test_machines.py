"""Too little memory, a narrow terminal, and a GPU that PyTorch cannot use."""

import os
import signal
import subprocess
import sys

import pytest
import torch

import dcltool
from dcltool.engine.device import pick_device
from dcltool.engine.model import Model


def test_a_killed_worker_exits_as_a_killed_job_does(cli, cohort, monkeypatch):
    dcltool.write(cohort, "in.h5ad")

    def die(*_):
        os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr("dcltool.validation.scoring._run_together", die)
    done = cli("evaluate in.h5ad --label label --jobs 2 -o out", ok=False)
    assert done.exit_code == 137 and "Out of memory" in done.stderr


@pytest.mark.parametrize("allocate", [bytearray, torch.empty])
def test_so_does_an_allocation_that_fails(cli, cohort, monkeypatch, allocate):
    dcltool.write(cohort, "in.h5ad")
    monkeypatch.setattr(Model, "fit", lambda *_, **__: allocate(2**58))
    assert cli("evaluate in.h5ad --label label -o out", ok=False).exit_code == 137


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "cp437"])
def test_a_terminal_that_lacks_a_character(tmp_path, cohort, encoding):
    cohort.obs["label"] = cohort.obs["label"].cat.rename_categories({"case": "IL-1β"})
    dcltool.write(cohort, tmp_path / "in.h5ad")
    command = [sys.executable, "-m", "dcltool", "fit", "in.h5ad", "--label", "label", "-o", "β"]
    env = {**os.environ, "PYTHONIOENCODING": encoding}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True)
    assert done.returncode == 0 and b"logistic" in done.stdout
    assert encoding == "ascii" or b"preprocess -> logistic" in done.stdout


def test_a_gpu_on_which_nothing_runs_is_passed_over(monkeypatch):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert pick_device("auto").type == "cpu"
    with pytest.raises(dcltool.DclError, match=r"no kernel image.*--device cpu"):
        pick_device("cuda")
