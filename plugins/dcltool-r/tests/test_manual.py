import os
import re
import sys
from pathlib import Path

PAGE = Path(__file__).parents[3] / "docs" / "r.md"


def test_the_manuals_r_code_runs(rscript, tmp_path, monkeypatch):
    selector, *session = re.findall(r"```r\n(.*?)```", PAGE.read_text(), re.DOTALL)
    folder = tmp_path / "a folder's name"
    (folder / "selectors").mkdir(parents=True)
    (folder / "selectors" / "median-gap.R").write_text(selector)
    checks = """stopifnot(
      metrics$metrics$bsr$value > 0.7, metrics$recipe$selector$method == "r-median-gap",
      nrow(predictions) == 3 * ncol(se), all(paste0("P", 1:5) %in% panel), nrow(embedding) == 40
    )"""
    (folder / "session.R").write_text("\n".join([*session, checks]))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    rscript(folder / "session.R", folder)
