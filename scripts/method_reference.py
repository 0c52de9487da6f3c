"""Print docs/reference.md from the built-in methods' declarations."""

from dcltool.options.simulation import SIMULATION
from dcltool.plugin import Param
from dcltool.plugin.declaration import KINDS
from dcltool.plugin.registry import registry
from dcltool.preprocessing import PREPROCESS


def table(params: tuple[Param, ...]) -> list[str]:
    rows = [
        f"| `{p.name}` | {p.show(p.default)} | {p.expects.replace(' | ', ', ')} | {p.help} |"
        for p in params
    ]
    header = ["| Parameter | Default | Takes | Meaning |", "|---|---|---|---|"]
    return [*header, *rows, ""] if rows else []


def main() -> None:
    lines = [
        "# Method reference",
        "",
        "Set a parameter with `-p name=value`. This page is made from the methods' declarations by",
        "`python scripts/method_reference.py > docs/reference.md`.",
        "",
        "## Preprocessing",
        "",
        *table(PREPROCESS.params),
    ]
    built_in = [entry for entry in registry().entries.values() if entry.package == "dcltool"]
    for kind in KINDS:
        lines += [f"## {kind.capitalize()}s", ""]
        for method in (entry.method for entry in built_in if entry.kind == kind):
            about = [method.summary]
            if method.supervised and kind in ("selector", "reducer", "classifier", "evaluator"):
                about += [f"Targets: {', '.join(method.all_targets)}."]
            about += [f"At most {method.max_samples:,} samples."] if method.max_samples else []
            about += ["Its model holds the training samples."] if method.keeps_samples else []
            about += [f"{method.citation}."] if method.citation else []
            lines += [f"### `{method.name}`", "", " ".join(about), "", *table(method.params)]
    print("\n".join([*lines, "## `example simulated`", "", *table(SIMULATION)]), end="")


if __name__ == "__main__":
    main()
