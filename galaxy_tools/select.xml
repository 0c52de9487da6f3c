<tool id="dcltool_select" name="dcltool select" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a panel of features by a method of your choice</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@SELECT_FILES@
dcltool select input/*
$step('--method', 'selector', $selector)
@SELECT_OPTIONS@
--table ranking.tsv $with_groups @PLOT@
@JOBS@ --output cohort.h5ad
@SUMMARY@
@KEEP_PLOT@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="select_fields"/>
        <expand macro="method" kind="selector" title="Method"/>
        <expand macro="select_outcome"/>
        <expand macro="select_samples"/>
        <param name="with_groups" argument="--groups" type="boolean" truevalue="--groups groups.tsv" falsevalue="" checked="false" label="Also list the features that are up and down in each class" help="Only for methods with signed scores, such as dcldl and ifr-ssvm."/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="cohort_output" title="cohort"/>
        <expand macro="table_output" name="ranking" file="ranking.tsv" title="ranking"/>
        <expand macro="table_output" name="groups" file="groups.tsv" title="up and down">
            <filter>with_groups</filter>
        </expand>
        <expand macro="plot_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="input" value="cohort.h5ad"/>
            <param name="label" value="label"/>
            <conditional name="selector">
                <param name="method" value="dcldl"/>
                <param name="n_features" value="4"/>
                <param name="hidden" value="16-8"/>
                <section name="advanced">
                    <param name="epochs" value="50"/>
                    <param name="balanced" value="false"/>
                </section>
            </conditional>
            <param name="with_groups" value="true"/>
            <expand macro="says" output="ranking">
                <has_text_matching expression="\tTrue\t.*\tTrue\tcase\t"/>
                <has_text text="score_control"/>
            </expand>
            <expand macro="says" output="groups">
                <has_line_matching expression="case\t\tup\t1\tPROT.*"/>
            </expand>
            <expand macro="is_png"/>
            <expand macro="says">
                <has_text text="Selected 4 of 60 features"/>
                <has_text text="dcldl (n_features=4, hidden=16-8, epochs=50, balanced=false)"/>
            </expand>
        </test>
        <test expect_num_outputs="4">
            <param name="input" value="cohort.h5ad"/>
            <param name="label" value="label"/>
            <conditional name="selector">
                <param name="method" value="limma"/>
                <param name="n_features" value="5"/>
            </conditional>
            <param name="figure_format" value="pdf"/>
            <expand macro="says" output="ranking">
                <has_line_matching expression="PROT(06|12|23|32|56|57)\t\d\t[^\t]+\tTrue\t.*" n="5"/>
            </expand>
            <output name="plot" ftype="pdf">
                <assert_contents>
                    <has_size min="5000"/>
                </assert_contents>
            </output>
            <expand macro="says">
                <has_text text="limma (n_features=5)"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It ranks the features (proteins or probes) by how well they tell the classes apart, and chooses a
panel. If you have no method in mind, use **dcltool discover**, which also chooses the method.

The **ranking** lists every feature from best to worst, and the **plot** draws the panel. Take the
**cohort** on to **dcltool reduce**, **evaluate** or **pathways**.

A ranking is no evidence: even random classes give one.
@RECIPE_HELP@

**Methods**

@SELECTOR_HELP@
    ]]></help>
    <expand macro="citations">
        <expand macro="selector_citations"/>
    </expand>
</tool>
