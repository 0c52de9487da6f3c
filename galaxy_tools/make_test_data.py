"""Write test-data/ from `dcltool example simulated`."""

from pathlib import Path

import dcltool

FOLDER = Path(__file__).with_name("test-data")


def main() -> None:
    cohort, new = (
        dcltool.example("simulated", seed=seed, subjects=24, features=60, markers=6, effect=3)
        for seed in (0, 1)
    )
    table = cohort.to_df().T.rename_axis("Protein")
    table.to_csv(FOLDER / "proteins.csv", float_format="%.6g", lineterminator="\n")
    cohort.obs.rename_axis("sample").to_csv(FOLDER / "samples.tsv", sep="\t", lineterminator="\n")
    dcltool.write(cohort, FOLDER / "cohort.h5ad")
    dcltool.write(new, FOLDER / "new.h5ad")

    markers = list(cohort.var_names[cohort.var["true_marker"]])
    others = list(cohort.var_names[~cohort.var["true_marker"]])
    (FOLDER / "markers.txt").write_text("\n".join(markers) + "\n")
    sets = {"TRUE_MARKERS": markers, "FIRST_OTHERS": others[:10], "LAST_OTHERS": others[-10:]}
    lines = ["\t".join([name, "simulated", *members]) for name, members in sets.items()]
    (FOLDER / "sets.gmt").write_text("\n".join(lines) + "\n")

    dcltool.select(cohort, "anova", label="label", n_features=5)
    dcltool.write(cohort, FOLDER / "selected.h5ad")
    dcltool.fit(cohort).write(FOLDER / "model.dcl")


if __name__ == "__main__":
    main()
