"""Sample sheets, lists of recipes and parameters, as people save and type them."""

import json
import re
import zipfile
from pathlib import Path

SHEET = "id,file,test,label\none,a.h5ad,b.h5ad,\ntwo,b.h5ad,,stage\n"
SAME_SHEET = {
    "Excel's CSV UTF-8": ("\ufeff" + SHEET.replace("\n", "\r\n")).encode(),
    "Excel's Unicode text": SHEET.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac": SHEET.replace("\n", "\r").encode(),
    "semicolons": ("sep=;\n" + SHEET.replace(",", ";")).encode(),
    "headings": SHEET.replace("id,file,test", "ID, File ,TEST").encode(),
    "empty rows": ("\n,,,\n" + SHEET.replace("\n", ",,\n,,,\n\n")).encode(),
    "quotes": re.sub(r"([^,\n]+)", r'"\1"', SHEET).encode(),
    "short rows, no last line end": b"file,id,label,test\na.h5ad,one,,b.h5ad\nb.h5ad,two,stage",
    "title": ("Cohorts; plasma, 2024\n\n" + SHEET).encode(),
    "padded title": ("Notes;;;\nSaved 1,2,3;;;\n" + SHEET.replace(",", ";")).encode(),
    "notes": b"id,file,test,label,Notes\none,a.h5ad,b.h5ad,,\ntwo,b.h5ad,,stage,ask; again\n",
    "no-break spaces": SHEET.replace("one", "one\xa0").encode(),
}
BAD_SHEET = {
    "is empty": b"\n\n",
    "only its headings": b"id,file\n",
    "unknown heading 'lable'. Did you mean label": b"file,lable\na.h5ad,x\n",
    "unknown heading 'a.h5ad'": b"a.h5ad\nb.h5ad\n",
    "unknown heading 'files'. Did you mean file": b"Cohorts\nid,files\none,a.h5ad\n",
    "Row 1 .* above the headings, which are in row 2": b"a,a.h5ad\nid,file\nz,b.h5ad\n",
    "needs the heading 'file'": b"id\none\n",
    "heading 'file' twice": b"file,File\na.h5ad,b.h5ad\n",
    "row 3 .* file is empty": b"id,file\n\none,\n",
    "row 2 .* test is 'c.h5ad', but .*data/c.h5ad does not exist": b"file,test\na.h5ad,c.h5ad\n",
    "which is a folder": b"file\n.\n",
    "'8' is under no heading": b"file,bins\na.h5ad,0,8,16\n",
    "Two data sets .* named 'a'": b"file,id\na.h5ad,\nb.h5ad,A\n",
    "too large.*dcltool import": b"1.5," * 2_000_000,
    "not UTF-8": "id,file\nGenève,a.h5ad\n".encode("cp1252"),
}
# What Nextflow makes of a command line, that line as it records it, and the refusal.
BAD_PARAMETERS = [
    ({"input": None}, "", "with --input"),
    ({"input": "data/book.xlsx"}, "", "is a workbook"),
    ({"input": "data/*.h5ad"}, "", "does not exist"),
    ({"Label": "x"}, "--Label x", "Unknown parameter --Label. Did you mean label"),
    ({"label": True}, "--label -resume", "--label needs a value"),
    ({"label": True}, "--label  --seed 1", "--label needs a value"),
    ({"label": "b"}, "--label a --label b", "takes one value"),
    ({"positive": True}, "-params-file p.yml", "not text. Put it in quotes"),
    ({"shards": 0}, "--shards 0", "at least 1"),
    ({"shards": 2.5}, "--shards 2.5", "a whole number"),
    ({"maxMissing": 2}, "--max-missing 2", "at most 1"),
    ({"cv": "loo"}, "--cv loo", "one of kfold, loso, batch"),
    ({"selector": "anova,boruta"}, "--selector anova,boruta", "svm-rfe.*go in --recipe"),
    ({"outdir": 7}, "--outdir 007", "reads --outdir '007' as '7'"),
    ({"selector": "anova", "max_features": 5}, "", "is for the recipe discover"),
    ({"recipes": "data/none.txt"}, "", "holds no recipe"),
]
RECIPES = '\ufeff# Mine\r\n\r\n"classifier=svm C=0.1,1"\r\nselector=anova\tn_features=3\r\ndiscover'


def test_inputs_are_read_alike_or_refused_by_name(nextflow, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    for name in ("a.h5ad", "b.h5ad", "galaxy.dat"):
        (data / name).write_bytes(b"\x89HDF\r\n")
    with zipfile.ZipFile(data / "book.xlsx", "w") as book:
        book.writestr("sheet", SHEET)
    (data / "none.txt").write_text("# discover\n")
    (data / "recipes.txt").write_bytes(RECIPES.encode())

    cases = {}

    def case(name, line="", **params):
        cases[name] = {"params": {"input": "data/a.h5ad"} | params, "line": f"nextflow run {line}"}

    for number, (name, text) in enumerate(
        {"plain": SHEET.encode(), **SAME_SHEET, **BAD_SHEET}.items()
    ):
        (data / f"{number}.txt").write_bytes(text)
        case(name, input=f"data/{number}.txt", label="state", cv="loso", shards=3)
    for number, (params, line, _) in enumerate(BAD_PARAMETERS):
        case(number, line, **params)
    case("listed", recipes="data/recipes.txt", recipe=["discover"])
    case("crossed", selector="anova, none", classifier="svm,rf")
    case(
        "typed",
        "--positive 1.10 --cut -2 --only a=1 --only 'b=x y '",
        positive=1.1,
        cut=-2,
        only="b=x y",
    )
    case("allowed", "--allow_patient_data --max-absent 1", allow_patient_data=True, maxAbsent=1)
    case("not allowed", "--allow_patient_data false", allow_patient_data=False)
    case("any name", input="data/galaxy.dat")
    Path("cases.json").write_text(json.dumps(list(cases.values())))
    printed = nextflow("tests/read_inputs.nf", NXF_SYNTAX_PARSER="v2").printed()
    found = {name: outcome for name, (outcome,) in zip(cases, printed, strict=True)}

    a, b, within = str(data / "a.h5ad"), str(data / "b.h5ad"), "--cv=loso"
    assert [(j["id"], j["h5ad"], j["test"], j["options"], j["shards"]) for j in found["plain"]] == [
        ("one.own", a, None, ["--label=state", within], 3),
        ("one.own.test", a, b, ["--label=state"], 1),
        ("one.discover", a, b, ["--label=state", within], 3),
        ("two.own", b, None, ["--label=stage", within], 3),
        ("two.discover", b, None, ["--label=stage", within], 3),
    ]
    for name in SAME_SHEET:
        assert found[name] == found["plain"], name
    for message in BAD_SHEET:
        assert re.search(message, found[message]), found[message]
    for number, (*_, message) in enumerate(BAD_PARAMETERS):
        assert re.search(message, found[number]), found[number]

    assert [job["options"] for job in found["listed"]] == [
        [],
        ["--recipe=classifier=svm C=0.1,1"],
        ["--recipe=selector=anova n_features=3"],
    ]
    assert {job["options"][0] for job in found["crossed"]} == {
        f"--recipe=selector={s} classifier={c}" for s in ("anova", "none") for c in ("svm", "rf")
    }
    typed = ["--positive=1.10", "--only=a=1", "--only=b=x y ", "--cut=-2"]
    assert found["typed"][0]["options"] == typed
    assert [job["options"] for job in found["allowed"]] == [
        ["--max-absent=1"],
        ["--max-absent=1", "--allow-patient-data"],
    ]
    assert [job["options"] for job in found["not allowed"]] == [[], []]
    assert found["any name"][0]["name"] == "galaxy.dat"
