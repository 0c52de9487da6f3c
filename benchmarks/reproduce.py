"""Rebuild one case's tables in docs/reproduction.md: `python benchmarks/reproduce.py CASE`."""

import argparse
import logging
import re
from pathlib import Path

from reproduction import clinical, flu, iris, mnist

PAGE = Path(__file__).parents[1] / "docs" / "reproduction.md"
CASES = {
    "iris": iris.tables,
    "mnist": mnist.tables,
    "covid": clinical.covid,
    "scleroderma": clinical.scleroderma,
    "flu": flu.tables,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    case = parser.parse_args().case
    logging.disable(logging.WARNING)
    tables = "\n\n".join(CASES[case]())
    print(tables)
    section = re.compile(f"(?<=<!-- {case} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(section.sub(lambda _: f"{tables}\n", page, count=1), encoding="utf-8")


if __name__ == "__main__":
    main()
