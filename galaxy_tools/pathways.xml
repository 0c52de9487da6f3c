<tool id="dcltool_pathways" name="dcltool pathways" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>that the selected features belong to</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@PATHWAYS_FILES@
dcltool pathways input/*
@PATHWAYS_OPTIONS@
@PLOT@ --output scores.tsv
@SUMMARY@
@KEEP_PLOT@
    ]]></command>
    <inputs>
        <expand macro="cohort_input" help="From dcltool select."/>
        <expand macro="pathways_fields"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="table_output" name="scores" file="scores.tsv" title="scores"/>
        <expand macro="plot_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="input" value="selected.h5ad"/>
            <param name="gmt" value="sets.gmt"/>
            <expand macro="says" output="scores">
                <has_line_matching expression="TRUE_MARKERS\tcase\t\t0\.83\d*\t5\t6\t.*"/>
                <has_line_matching expression="FIRST_OTHERS\tcase\t\t0\.0\t0\t10\t.*"/>
            </expand>
            <expand macro="is_png"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It scores each gene set against the features that **dcltool select** chose. After ifr-ssvm, each pair
of classes is scored on its own features.

The **score** is the share of a set's genes that were selected, and favours small sets. The
**p_value** and **fdr** ask whether the overlap is larger than for as many measured genes drawn at
random. Genes in a set move together, which the test ignores, so read it as a ranking.

The **plot** is a heat map of the 25 sets with the smallest p-values.
    ]]></help>
    <expand macro="citations"/>
</tool>
