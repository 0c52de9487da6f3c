<tool id="dcltool_export" name="dcltool export" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a cohort for R and Bioconductor</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@EXPORT_FILES@
dcltool export input/*
@EXPORT_OPTIONS@
@JOBS@ --output cohort.rds
@SUMMARY@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="export_fields"/>
    </inputs>
    <outputs>
        <data name="output" format="rds" from_work_dir="cohort.rds" label="${tool.name} on ${on_string}: SummarizedExperiment"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="input" value="selected.h5ad"/>
            <output name="output" ftype="rds" decompress="true">
                <assert_contents>
                    <has_text text="SummarizedExperiment"/>
                    <has_text text="selected_anova"/>
                    <has_text text="PROT60"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It writes a cohort as a SummarizedExperiment. Download that, and open it in R::

    se <- readRDS("cohort.rds")
    panel <- rownames(se)[rowData(se)$selected]

The measurements are ``assay(se, "X")``, the sample sheet is ``colData(se)``, and a map from
**dcltool reduce** is a column of that, such as ``se$X_pca``.

The panel and the map were fitted on all samples. Cross-validating a model on them in R would give a
score that is too high; **dcltool evaluate** gives the true one.

This tool needs dcltool's R plugin on the server.
    ]]></help>
    <expand macro="citations"/>
</tool>
