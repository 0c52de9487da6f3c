"""The cases of docs/reproduction.md. Each returns Markdown tables."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return (
            "| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |"
        )

    return "\n".join([f"{title}:", "", line(header), "|---" * len(header) + "|", *map(line, rows)])
