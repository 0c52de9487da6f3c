"""What the name of a column or row says about its content."""

import re
from functools import lru_cache

_SAMPLE = (
    r"(samples?|specimen|run|(raw ?)?file|array|library|experiment|aliquot|gsm|geo accession)"
    r"( ?(id|identifier|names?|code|no|nr|number))?|id ?sample"
)
PERSON = "subject|u?subj|patient|participant|donor|individual|animal"
# pandas adds x or y, and GEO adds ch1.
_PEOPLE = rf"(id)?({PERSON})s?(id|identifier|no|nr|num|number|name|code)?(x|y|ch1)?"
_FEATURE = (
    r"((majority |master )?proteins?( ?groups?)?|genes?|probes?( ?set)?|features?|uniprot|ensembl"
    r"( gene)?|entrez( gene)?|peptides?|metabolites?|compounds?|analytes?|assay|transcripts?|"
    r"biomarker|marker|variable|seq|olink|mirna|lipid)( ?(ids?|names?|symbols?|accessions?))?|"
    r"accessions?( (no|number))?|symbol|hgnc symbol|hugo symbol|id ref|entry( name)?"
)
_COUNTER = r"|index|idx|row( ?(no|nr|number|id))?|no|nr|n|num|number|x|s ?no|unnamed 0|rank|order"

# Words in the name of an annotation, which may well be a number. Gene symbols such as AGER, BMI1,
# SEX1 and CD4 are other words, since letters and digits stay together.
_OF_SAMPLES = re.compile(
    r"\b(age|sex|gender|bmi|weight|height|race|ethnicity|smok(er|ing)|label|class|target|y|outcome|"
    r"group|condition|diagnosis|disease|status|phenotype|severity|stage|grade|case|response|"
    r"responder|treatment|arm|dose|cohort|batch|plate|well|site|cent(er|re)|visit|time|timepoint|"
    r"(hour|day|week|month|year)s?|date|duration|survival|event|death|dead|relapse|score|"
    r"replicate|rep|injection|mrn|barcode|(sample|subject|patient|participant|donor) ?(id|no)?)\b"
)
_OF_FEATURES = re.compile(
    r"\b(description|peptides?|psms?|sequences?|coverage|(mol(ecular)? )?weight|mw|mass|kda|length|"
    r"aas|pi|score|significance|probability|(adj )?[pq] ?val(ue)?|padj|fdr|(log ?2? ?)?fc|"
    r"(log ?2? ?)?fold ?change|aveexpr|basemean|entrez\w*|(gene|protein) ?(id|name|symbol|group)s?|"
    r"chr(omosome)?|start|end|strand|m z|mz|rt|retention|charge|unique( ?intensity)?|gweight|"
    r"(reference|razor|total) ?intensity|protein probability)\b"
)
_SUMMARY = re.compile(r"\b(total|sum|mean|average|avg|median|sd|stdev|std|cv)\b")

_QUANTITY = re.compile(
    r"\b(lfq|ibaq|intensity|abundance|area|quantity|ms1|ms2|normali[sz]ed|scaled|log2|ratio|count|"
    r"spectra|peptide|coverage|tpm|fpkm|pval|detection)"
)

FEATURE_ID = re.compile(
    r"((sp|tr)\|)?([OPQ]\d[A-Z\d]{3}\d|A0A[A-Z\d]{7})([-|;_].*)?|ENS[A-Z]*\d{11}.*|.+_(at|st)|"
    r"ILMN_\d+|cg\d{8}|OID\d{5}|A_\d\d_P\d+|[NXY][MPR]_\d+(\.\d+)?|seq\.\d+\.\d+|hsa-(miR|let)-.+"
)
# The rows in which HTSeq and STAR count the reads that belong to no gene.
COUNTING_SUMMARIES = {
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
    *(
        prefix + name
        for name in (
            "no_feature",
            "ambiguous",
            "too_low_aQual",
            "not_aligned",
            "alignment_not_unique",
        )
        for prefix in ("", "__")
    ),
}
# The keys of what a sample has once for each panel or run.
PER_PANEL = ("plateid", "qcwarning", "sampleqc", "rowcheck")
SAMPLE_ID = re.compile(r"(?i)GSM\d+.*|TCGA-.+|[SE]RR\d+|(sample|patient|subject)[ _.-]?\d+.*")


def words(name: str) -> str:
    """A name in lower case, with single spaces between its words.

    >>> words("Protein.IDs"), words("ageAtOnset"), words("IL-6 (pg/mL)")
    ('protein ids', 'age at onset', 'il 6 pg ml')
    """
    spaced = re.sub(r"(?<=[A-Za-z][a-z])(?=[A-Z][a-z])", " ", name)
    return re.sub(r"[\W_]+", " ", spaced).strip().casefold()


def key(heading: str) -> str:
    """A vendor's heading, however a spreadsheet or R has respelt it."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def keys(header: list[str]) -> frozenset[str]:
    """Those of a header's two ends, which is where the annotations of a wide table stand."""
    return _keys(tuple(header[:200] + header[200:][-200:]))


@lru_cache(maxsize=512)  # Each reader in turn looks at the same first rows of a file.
def _keys(headings: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(key, headings))


def is_summary(name: str) -> bool:
    return key(name) in ("total", "totals", "grandtotal", "sum", "mean", "average", "median")


def names_samples(heading: str) -> bool:
    return bool(re.fullmatch(_SAMPLE, words(heading)))


def names_people(heading: str) -> bool:
    return bool(re.fullmatch(_PEOPLE, key(heading)))


def names_features(heading: str) -> bool:
    return bool(re.fullmatch(_FEATURE, words(heading)))


def names_rows(heading: str) -> bool:
    """Whether a column of this name holds identifiers, of whatever they may be."""
    plain = words(heading) in ("id", "ids", "name", "names", "identifier", "code", "row names")
    return plain or names_samples(heading) or names_people(heading) or names_features(heading)


def counts_rows(heading: str) -> bool:
    return bool(re.fullmatch(_COUNTER, words(heading)))


def summarises(name: str) -> bool:
    return bool(re.search(r"\b(total|sum|mean|average|avg|median)\b", words(name)))


def quantities(name: str) -> frozenset[str]:
    """The words of a column's name that say which of a program's quantities it holds."""
    return frozenset(_QUANTITY.findall(words(name)))


def describes(name: str, what: str) -> bool:
    """Whether a name has a word that suggests an annotation of `what`: samples or features."""
    pattern = _OF_SAMPLES if what == "samples" else _OF_FEATURES
    return bool(pattern.search(words(name)) or _SUMMARY.search(words(name)))


def only_describes(name: str, what: str) -> bool:
    """Whether the name is that of an annotation and nothing else, but for a unit in brackets.

    >>> [only_describes(n, "samples") for n in ("Age (years)", "Blood group antigen", "BMI1")]
    [True, False, False]
    """
    pattern = _OF_SAMPLES if what == "samples" else _OF_FEATURES
    plain = words(re.sub(r"[(\[].*[)\]]", "", name))
    rest = _SUMMARY.sub("", pattern.sub("", plain))
    return len(plain) > 1 and not set(rest.split()) - {"at", "of", "in", "to", "id", "no", "number"}
