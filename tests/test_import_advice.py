"""Every option that a refusal prints is run as printed, and must get the import further."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from tables import in_columns, in_rows, text, wide, workbook

import dcltool
from dcltool.cli import main

# An option that is followed by a value. One that is only named is followed by a full stop or comma.
ADVICE = re.compile(r"""(?<!\S)(?:--[a-z-]+|-p)[= ](?:(?:'[^']*'|"'")+|\S+?(?=[.,]?(?:\s|$)))""")
ADDS = ("--annotations", "--values", "--missing", "--samples", "-p")


def follow(words, earlier=()):
    """How many of the ways that the messages offer end in an import."""
    result = CliRunner().invoke(main, ["import", *words, "-o", "out.h5ad"], catch_exceptions=False)
    if not result.exit_code:
        return 1
    said = result.stderr.strip()
    assert said not in earlier and len(earlier) < 5, f"{words} lead in a circle: {said}"
    assert not earlier or not re.search("Unknown|which is (not )?in|given twice", said), said
    named = re.findall(r"(?<!goes to )(?<!map to )(?<!\S)(?:--[a-z-]+|-p)\b", said)
    ways, offers = 0, ADVICE.findall(said)
    assert len(named) == len(offers), f"An option has no value: {said}"
    for offer in map(shlex.split, offers):
        at = words.index(offer[0]) if offer[0] in words and offer[0] not in ADDS else len(words)
        ways += follow([*words[:at], *words[at + 2 :], *offer], (*earlier, said))
    return ways


def edited(*cells):
    rows = in_columns()
    for row, column, value in cells:
        rows[row][column] = value
    return text(rows)


def clinical(*names):
    return wide(**{name: (0, np.linspace(18, 23.5, 12)) for name in names})


GENES = wide().T.rename_axis("Accession")
TABLES = {
    "several limits": edited((3, 4, "<0.5"), (4, 4, "<0,7"), (5, 5, "n.q."), (6, 5, "-Inf")),
    "a quote in a word": edited((3, 4, "can't, say")),
    "a code": text(
        [
            *in_columns(),
            *([f"G{i}", "x", -999, 1200.5, -999, 1100.5, 1300.5, 1250.5] for i in range(9)),
        ]
    ),
    "repeated features": edited((3, 0, "P1;P2")),
    "either mark": "Protein\ta\tb\nALB\t1,234\t850\nHP\t2,500\t12,000\n",
    "odd names": clinical("a, b", "it's [x]", "-ve", "t: 1", "w*").to_csv(),
    "an annotation inside": wide(
        T4=(0, np.linspace(1812.3, 2367.8, 12)), age=(30, range(12))
    ).to_csv(),
    "two quantities": GENES.join(GENES, lsuffix=" Area", rsuffix=" LFQ").to_csv(),
    "two sheets": workbook(first=in_columns(), second=in_rows()),
    "no header": wide().T.to_csv(header=False),
    "no names": wide().mul(1000).astype(int).to_csv(index=False),
    "one column": "ID,x\na,1.5\nb,2.5\n",
    "cp1252": edited((2, 1, "µ")).encode("cp1252"),
}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def is_refused_then_imported(*words):
    words = [*map(str, words)]
    assert CliRunner().invoke(main, ["import", *words, "-o", "out.h5ad"]).exit_code == 1
    return follow(words) > 0


@pytest.mark.parametrize("name", TABLES)
def test_advice_on_plain_tables(name):
    content = TABLES[name]
    Path("in").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert is_refused_then_imported("in")


@pytest.mark.parametrize(
    "sheet",
    [
        "one,other\ns0,s1\ns1,s0\n",
        "sample,group\ns0,a\ns1,b\n\nsample,group\ns2,a\ns3,b\n",
        "who,age\np,61\nq,40\n",
    ],
)
def test_advice_on_sheets(sheet):
    Path("in").write_text(wide(patient=(0, [*"pq"] * 6)).to_csv())
    Path("sheet").write_text(sheet)
    assert is_refused_then_imported("in", "--samples", "sheet")


def test_advice_on_every_file_that_is_easy_to_get_wrong(import_case):
    ways = {path.name: follow([str(path)]) for path in sorted(import_case("").iterdir())}
    dead_ends = {"fp_peptide.tsv", "stray.xlsx", "seq.rds"}
    assert {name for name, count in ways.items() if not count} == dead_ends


@pytest.mark.parametrize(
    "words",
    [
        "covid/Shu_S3.xlsx",
        "metabolon/classic.xlsx --table 9",
        "maxquant/proteinGroups.txt --quantity ratio",
        "olink/target_long.txt.gz --quantity quantified",
    ],
)
def test_advice_on_real_files(raw, words):
    name, *options = words.split()
    assert is_refused_then_imported(raw(name), *options)


def test_the_advised_measurements_leave_out_the_annotations_among_them(cli):
    Path("in").write_text(TABLES["an annotation inside"])
    said = cli("import in -o out.h5ad", ok=False).stderr
    cli("import in -o out.h5ad", ADVICE.findall(said)[-1])
    assert list(dcltool.read("out.h5ad").obs) == ["age"]


def test_a_repeated_option_adds_to_the_first_or_is_refused(cli):
    Path("in").write_text(clinical("a", "b").to_csv())
    cli("import in --annotations a --annotations b --label a --label a -o out.h5ad")
    assert list(dcltool.read("out.h5ad").obs) == ["b", "a"]
    for twice in ("--label a --label b", "-o x", "--annotations a -p annotations=b"):
        assert "given twice" in cli("import in -o y", twice, ok=False).stderr
    assert "given twice" in cli("evaluate out.h5ad --test a --test b -o r", ok=False).stderr
