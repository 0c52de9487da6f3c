<tool id="dcltool_reduce" name="dcltool reduce" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the samples to a map of their classes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@REDUCE_FILES@
dcltool reduce input/*
$step('--method', 'reducer', $reducer)
@REDUCE_OPTIONS@
@PLOT@
@JOBS@ --output cohort.h5ad
@SUMMARY@
@KEEP_PLOT@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="reduce_fields"/>
        <expand macro="method" kind="reducer" title="Method"/>
        <expand macro="reduce_outcome"/>
        <expand macro="reduce_samples"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="cohort_output" title="cohort"/>
        <expand macro="plot_output"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="input" value="selected.h5ad"/>
            <conditional name="reducer">
                <param name="method" value="pca"/>
                <param name="n_components" value="3"/>
            </conditional>
            <expand macro="says" output="output">
                <has_h5_keys keys="obsm/X_pca"/>
            </expand>
            <expand macro="is_png"/>
            <expand macro="says">
                <has_text text="anova (n_features=5) → pca (n_components=3)"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It places each sample on a map, so that similar samples lie close together. After **dcltool select**
it uses only the selected features.

A map that was made with the classes, by its own method or by a selection, separates them even if
they are random. Its **plot** then has a second panel, made without a quarter of the patients, who are
drawn as triangles. **Judge the map by the triangles.**

@RECIPE_HELP@

**Methods**

@REDUCER_HELP@
    ]]></help>
    <expand macro="citations">
        <expand macro="reducer_citations"/>
    </expand>
</tool>
