<tool id="dcltool_predict" name="dcltool predict" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the class of new samples</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('model', $model)
$link('input', $input)
@PREDICT_FILES@
dcltool predict model/* input/*
@PREDICT_OPTIONS@
@JOBS@ --output predictions.tsv
@SUMMARY@
    ]]></command>
    <inputs>
        <param name="model" type="data" format="npz" label="Model" help="From dcltool discover or fit."/>
        <param name="input" type="data" format="h5ad" label="New samples" help="From dcltool import, in the same units as the samples that trained the model."/>
        <expand macro="predict_fields"/>
    </inputs>
    <outputs>
        <expand macro="table_output" name="predictions" file="predictions.tsv" title="predictions"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="model" value="model.dcl"/>
            <param name="input" value="new.h5ad"/>
            <expand macro="says" output="predictions">
                <has_text text="score_case"/>
                <has_line_matching expression="C1-P\d+-V\d\t(case|control)\t.*" n="48"/>
            </expand>
            <expand macro="says">
                <has_text_matching expression="\(BSR\) is (1\.0|0\.9)"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It applies a model to new samples. They need only the panel's features, under the same names and in
the same units as in the training cohort.

The **predictions** have a row for each sample, with its predicted class and a score for each class.
Where ``outside_range`` is true, the sample is unlike those that trained the model, so do not trust
its prediction. Where ``cohort_shifted`` is true, adapt the model with **dcltool calibrate** first.

Read the **summary** too. It repeats any check that the model failed in training. If the new samples
have the class column, it says how many were right, and whether the model held.
    ]]></help>
    <expand macro="citations"/>
</tool>
