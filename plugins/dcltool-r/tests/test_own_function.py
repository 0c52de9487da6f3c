import json

import numpy as np
import pytest

import dcltool
from dcltool.plugin.registry import registry
from dcltool.testing import contract

SPREAD = """
score_features <- function(x, y) {
  cat("chatter\\n")
  sort(apply(rowsum(x, y) / tabulate(y), 2, var))
}
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Register R code as the selector r-mine."""

    def write(code):
        (tmp_path / "Mine.R").write_text(code)
        registry.cache_clear()

    monkeypatch.setenv("DCLTOOL_R_SELECTORS", str(tmp_path))
    yield write
    registry.cache_clear()


def test_the_plugin_and_a_script_keep_the_contract(script, capfd):
    script(SPREAD)
    checks = contract("dcltool-r")
    assert {check.entry.method.name for check in checks} == {"limma", "r-mine", "cel", "rds"}
    for check in checks:
        check()
    assert capfd.readouterr() == ("", "")


def test_the_function_sees_one_training_fold_and_remembers_none(script, cohort, tmp_path):
    script(
        """score_features <- function(x, y, subject, batch, n_features) {
      seen <- exists("kept")
      kept <<- x
      cat(nrow(x), nlevels(subject), nlevels(batch), n_features, seen, "\\n",
          file = Sys.getenv("LOG"), append = TRUE)
      runif(ncol(x))
    }""".replace('Sys.getenv("LOG")', json.dumps(str(tmp_path / "log")))
    )
    options = {"label": "label", "batch": "batch", "selector": "r-mine", "folds": 4, "repeats": 1}
    first = dcltool.evaluate(cohort, n_features=5, **options).predictions
    assert (tmp_path / "log").read_text() == "36 18 3 5 FALSE \n" * 4
    assert dcltool.evaluate(cohort, n_features=5, jobs=2, **options).predictions.equals(first)


def test_the_seed_decides_and_na_is_last(script, cohort):
    script("score_features <- function(x, y) c(NA, -runif(ncol(x) - 1))")
    ranks = [
        dcltool.select(cohort, "r-mine", label="label", seed=seed, copy=True).var
        for seed in (1, 1, 2)
    ]
    assert ranks[0].equals(ranks[1]) and not ranks[0].equals(ranks[2])
    gap = np.isnan(ranks[0]["score_r-mine"])
    assert ranks[0]["rank"][gap].min() > ranks[0]["rank"][~gap].max()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("score_features <- function(x, y) 1:3", "integer of length 3, and must return a number"),
        ("score_features <- function(x, y) colnames(x)", "returned a character"),
        ("score_features <- function(x, y) x[1, ] * NA", "only NA"),
        ("score_features <- function(x, y) stop('too f\u00e9w')", "too f\u00e9w"),
        ("score_features <- function(x, y) {", "unexpected end of input"),
        ("scores <- function(x, y) 1", "defines no function score_features"),
        ("library(notInstalledHere)", "no package called"),
        ("tools::pskill(Sys.getpid(), 11)", "crashed or quit"),
        ("quit(status = 3)", "crashed or quit"),
    ],
)
def test_a_faulty_script_is_named(script, cohort, code, message):
    script(code)
    with pytest.raises(dcltool.DclError, match=rf"(?s)Mine\.R failed: .*{message}"):
        dcltool.select(cohort, "r-mine", label="label")


@pytest.mark.parametrize("code", ["tools::pskill(Sys.getpid(), tools::SIGKILL)", "numeric(2^50)"])
def test_r_out_of_memory_is_not_the_scripts_fault(script, cohort, code):
    script(code)
    with pytest.raises(MemoryError):
        dcltool.select(cohort, "r-mine", label="label")


def test_a_recipe_cannot_name_a_script(script, cohort, tmp_path):
    script(SPREAD)
    (tmp_path / "sent").mkdir()
    sent = tmp_path / "sent" / "theirs.R"
    sent.write_text(f"file.create({json.dumps(str(tmp_path / 'ran'))}){SPREAD}")
    dcltool.select(cohort, "r-mine", label="label")
    for step in (
        {"method": "r-mine", "params": {"script": str(sent)}},
        {"method": "r-sent/theirs", "params": {}},
        {"method": "r-theirs", "params": {}},
    ):
        cohort.uns["dcltool"]["recipe"] = json.dumps({"selector": step})
        with pytest.raises(dcltool.DclError, match="Unknown"):
            dcltool.evaluate(cohort)
    assert not (tmp_path / "ran").exists()
