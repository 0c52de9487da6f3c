from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import table

import dcltool
from dcltool.engine.classes.enrichment import score_sets
from dcltool.io.genes import read_gene_map, read_gmt


def test_the_papers_score_and_the_test_by_hand():
    sets = {"one": set("abcX"), "two": set("defg")}
    pairs = {("1", "2"): set("ab"), ("1", "3"): set("bcd"), ("2", "3"): set()}
    pairs = {pair: set(map(frozenset, genes)) for pair, genes in pairs.items()}
    found = score_sets(sets, set(map(frozenset, "abcdefghij")), pairs).set_index(
        ["class", "versus", "gene_set"]
    )
    assert found.loc[("1", "2", "one"), "score"] == 2 / 4
    assert found.loc[("1", "", "one"), "score"] == 2 / 4 + 2 / 4
    assert found.loc[("3", "", "two"), "score"] == 1 / 4
    assert found.loc[("1", "", "one"), "genes"] == "a,b,c"
    p = comb(3, 2) / comb(10, 2)
    assert found.loc[("1", "2", "one"), ["p_value", "fdr"]].tolist() == pytest.approx([p, 2 * p])
    p = (comb(3, 2) * 7 + 1) / comb(10, 3)
    assert found.loc[("1", "3", "one"), "p_value"] == pytest.approx(p)
    assert found.loc[("2", "3", "one"), "p_value"] == 1


def test_several_probes_of_a_gene_count_once_and_one_probe_may_name_two(cli):
    y = np.arange(30) % 2
    X = np.random.default_rng(0).normal(size=(30, 12)) + 5 * y[:, None] * (np.arange(12) < 3)
    X[:, 11] = 1  # Constant, so it could never be selected.
    table(X, label=y).write_h5ad("in.h5ad")
    genes = ["AAA", "AAA", "BBB /// ccc", "---", "", *"DEFGHIJ"]
    pd.DataFrame({"ID": [f"f{i:04}" for i in range(12)], "Gene Symbol": genes}).to_csv("map.csv")
    Path("sets.gmt").write_text(
        "hit\t\tAAA,1.0\tCCC\tD\tZZZ\nmiss\tabout\tE\tF\nforeign\t\tYYY\tJ\n"
    )
    cli("select in.h5ad --method anova --label label --n-features 3 -o a.h5ad")
    cli("pathways a.h5ad --gmt sets.gmt --map map.csv --plot heat.png -o scores.tsv")
    rows = pd.read_csv("scores.tsv", sep="\t").dropna(subset="versus")
    assert rows["gene_set"].tolist() == ["hit", "miss"] and Path("heat.png").exists()
    hit = rows.iloc[0]
    assert hit[["score", "genes"]].tolist() == [0.5, "AAA,CCC"]
    assert hit[["overlap", "measured", "selected"]].tolist() == [2, 3, 2]
    assert hit["p_value"] == pytest.approx(comb(3, 2) / comb(8, 2))
    adata = dcltool.read("a.h5ad")
    with pytest.raises(dcltool.DclError, match="lost 9 features"):
        dcltool.pathways(adata[:, adata.var["selected"]], "sets.gmt", gene_map="map.csv")
    message = cli("pathways a.h5ad --gmt sets.gmt -o other.tsv", ok=False).stderr
    assert "'F0000'" in message and "--map" in message and not Path("other.tsv").exists()
    assert "Run select first" in cli("pathways in.h5ad --gmt sets.gmt -o o.tsv", ok=False).stderr


@pytest.mark.parametrize("method", ["ifr-ssvm", "anova"])
def test_each_classs_markers_point_to_its_gene_set(method):
    adata = dcltool.example("simulated", classes=3, features=200, markers=12, effect=3)
    adata.var["Gene name"] = "g" + adata.var_names
    sets = {c: adata.var["Gene name"][adata.var["marker_of"] == c] for c in ("type1", "type2")}
    dcltool.select(adata, method, label="label", n_features=12)
    found = dcltool.pathways(adata, sets).set_index(["class", "versus", "gene_set"])["score"]
    if method == "anova":
        assert sorted(found.index) == [("", "", "type1"), ("", "", "type2")] and found.min() > 0.8
    else:
        assert found["control", "type1", "type1"] > max(0.6, found["control", "type1", "type2"])
    assert dcltool.plot_pathways(dcltool.pathways(adata, sets)).axes[0].images


@pytest.mark.parametrize(
    "text",
    [
        "p1\tA /// B\np2\tC\n",
        "symbol\tchromosome\np1\tA;B\t1\np2\tC\tX\n",
        '\ufeff"ID","symbol"\r\n"p1","A /// B"\r\n\r\n"p2","C"\r\n',
        "My map\n\nGENE;Probe\nA;p1\nB;p1\n;\n c ; p2\n",
        "#ID = probe, as named\nID\tTitle\tGene Symbol\np1\tx, y\tA;B\np2\tz\tC\np9\tw\tD\n",
    ],
)
def test_a_map_as_people_save_it(tmp_path, text):
    (tmp_path / "map").write_bytes(text.encode())
    assert read_gene_map(tmp_path / "map", ["p1", "p2", "p3"]) == {"p1": {"A", "B"}, "p2": {"C"}}


@pytest.mark.parametrize(
    ("reader", "text", "phrase"),
    [
        (read_gene_map, "ID,a,b\np1,X,Y\n", "Head it 'symbol'"),
        (read_gene_map, "ID,symbol\nq1,X\n", "holds this file's feature names"),
        (read_gmt, "set,about,A,B\n", "separated by tabs"),
        (read_gmt, "s\t\tA\ns\t\tB\n", "line 2"),
    ],
)
def test_unusable_files_name_their_cause(tmp_path, reader, text, phrase):
    (tmp_path / "file").write_text(text)
    with pytest.raises(dcltool.DclError, match=phrase):
        reader(tmp_path / "file", *([["p1"]] if reader is read_gene_map else []))


def test_a_real_probe_map_and_gene_sets(real):
    path = real("bladder")
    adata, data = dcltool.read(path), path.parents[1]
    dcltool.select(adata, "anova", label="label", only="label=Cancer,Normal", n_features=300)
    gmt, gene_map = data / "genesets/hallmark.v7.0.symbols.gmt", data / "raw/geo/GPL571.csv"
    assert read_gene_map(gene_map, adata.var_names)["1007_s_at"] == {"DDR1", "MIR4640"}
    found = dcltool.pathways(adata, gmt, gene_map=gene_map)
    assert len(found) == 3 * 50 and (found["measured"] / found["set_size"]).mean() > 0.85


def test_interferon_leads_the_flu_response(real):
    path = real("flu_h3n2")
    adata = dcltool.read(path)
    dcltool.select(adata, "ifr-ssvm", label="hours", bins="0,24,72", only="symptomatic=yes")
    found = dcltool.pathways(adata, path.parents[1] / "genesets/hallmark.v7.0.symbols.gmt")
    assert "INTERFERON" in found.nsmallest(1, "p_value")["gene_set"].item()
