<tool id="dcltool_fit" name="dcltool fit" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a recipe on all samples, and save the model</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@FIT_FILES@
dcltool fit input/*
@RECIPE@
@FIT_OPTIONS@
@JOBS@ --output model.dcl
@SUMMARY@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="fit_fields">
            <expand macro="recipe"/>
        </expand>
        <expand macro="fit_outcome"/>
        <expand macro="fit_samples"/>
    </inputs>
    <outputs>
        <expand macro="model_output" file="model.dcl"/>
        <expand macro="table_output" name="formula" file="model.formula.tsv" title="formula, if the model is linear"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="input" value="selected.h5ad"/>
            <conditional name="selector">
                <param name="method" value="anova"/>
                <param name="n_features" value="3"/>
            </conditional>
            <conditional name="classifier">
                <param name="method" value="gaussian"/>
            </conditional>
            <expand macro="is_model"/>
            <expand macro="says">
                <has_text text="anova (n_features=3) → gaussian"/>
            </expand>
        </test>
        <test expect_num_outputs="3">
            <param name="input" value="selected.h5ad"/>
            <conditional name="classifier">
                <param name="method" value="lda"/>
            </conditional>
            <expand macro="says" output="formula">
                <has_line_matching expression="\(intercept\)\tnone\t.*"/>
            </expand>
        </test>
        <test expect_failure="true">
            <param name="input" value="selected.h5ad"/>
            <conditional name="reducer">
                <param name="method" value="isomap"/>
            </conditional>
            <assert_stderr>
                <has_text text="keeps every training sample's values"/>
            </assert_stderr>
        </test>
        <test expect_num_outputs="3">
            <param name="input" value="selected.h5ad"/>
            <conditional name="reducer">
                <param name="method" value="isomap"/>
            </conditional>
            <param name="allow_patient_data" value="true"/>
            <expand macro="is_model"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It fits the cohort's recipe on all its samples, and saves a **model** for **dcltool predict**. The
recipe is what **dcltool preprocess**, **select** and **reduce** recorded, followed by a classifier.
A linear model also gets a **formula**, which a laboratory can work out without dcltool. For any other
model, that table is empty.

It gives no score. To learn how good the model is, run **dcltool evaluate** with the same choices.
It does check whether missing values or a batch could explain the classes, and the model remembers that.

**Classifiers**

@CLASSIFIER_HELP@
    ]]></help>
    <expand macro="citations">
        <expand macro="classifier_citations"/>
    </expand>
</tool>
