<tool id="dcltool_discover" name="dcltool discover" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a biomarker panel, its formula, and whether to believe it</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@DISCOVER_FILES@
dcltool discover input/*
$splitting($split)
$option('--selector', $selector)
@DISCOVER_OPTIONS@
@RESULTS@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="discover_fields">
            <param argument="--selector" type="select" label="@LABEL_SELECTOR@" help="The first is the search that discover is made for. Any other gets the same table, formula and report, and takes longer.">
                <expand macro="selector_options"/>
            </param>
        </expand>
        <expand macro="splitting"/>
        <expand macro="discover_outcome"/>
        <expand macro="discover_samples"/>
        <expand macro="discover_extras"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="result_outputs">
            <expand macro="table_output" name="test_predictions" file="results/test_predictions.tsv" title="predictions in the second cohort">
                <filter>test</filter>
            </expand>
            <expand macro="model_output" file="results/model.dcl"/>
            <expand macro="table_output" name="panel" file="results/panel.tsv" title="panel"/>
            <expand macro="table_output" name="formula" file="results/formula.tsv" title="formula"/>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="9">
            <param name="input" value="cohort.h5ad"/>
            <param name="label" value="label"/>
            <param name="max_features" value="2"/>
            <param name="test" value="new.h5ad"/>
            <conditional name="split">
                <param name="cv" value="batch"/>
            </conditional>
            <section name="samples">
                <param name="batch" value="batch"/>
            </section>
            <param name="figure_format" value="pdf"/>
            <expand macro="says" output="metrics">
                <has_json_property_with_text property="scheme" text="batch"/>
            </expand>
            <output_collection name="figures" type="list">
                <element name="heatmap" ftype="pdf">
                    <assert_contents>
                        <has_size min="5000"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="says" output="test_predictions">
                <has_line_matching expression="C1-P.*" n="38"/>
            </expand>
            <expand macro="is_model"/>
            <expand macro="says" output="panel">
                <has_line_matching expression="PROT(06|12|23|32|56|57)\t1\t.*"/>
                <has_n_lines max="3"/>
            </expand>
            <expand macro="says" output="formula">
                <has_line_matching expression="\(intercept\)\tnone\t.*"/>
                <has_line_matching expression="PROT\d\d\t2\t.*" min="1" max="2"/>
            </expand>
            <expand macro="says">
                <expand macro="high_bsr"/>
                <has_text text="Left out 10 samples with too little"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It finds a small panel of features (proteins or probes) that tells the classes apart, gives a formula
for it, and says whether to believe them. A feature enters the panel only if there is evidence for it,
so a weak cohort gets a short panel, or none. The whole search is repeated without the patients that
it is scored on, so the score covers the choosing.

Unless the cohort is large, the search is also repeated with shuffled classes, which gives a p-value.
Only a second cohort shows whether the panel holds in another laboratory.

**Results**

@RESULTS_HELP@

The **panel** has a row for each feature: whether it is up or down, its effect size and false discovery
rate, in what share of the repeated searches it was chosen too, and which other features could stand in
for it. The **formula** is the whole model as a table, and the report explains it with an example.
**dcltool predict** applies the **model** to new samples.
    ]]></help>
    <expand macro="citations"/>
</tool>
