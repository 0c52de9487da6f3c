<tool id="dcltool_preprocess" name="dcltool preprocess" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>to set the logarithm, missing values, scaling and batch correction</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@PREPROCESS_FILES@
dcltool preprocess input/*
$parameters('preprocess', $preprocess)
$step('--correct', 'correction', $correction)
@PREPROCESS_OPTIONS@
@JOBS@ --output cohort.h5ad
@SUMMARY@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="preprocess_fields"/>
        <section name="preprocess" title="How values are prepared" expanded="true">
            <expand macro="preparing_fields"/>
        </section>
        <expand macro="optional_method" kind="correction" title="@LABEL_CORRECT@"/>
        <expand macro="preprocess_outcome"/>
        <expand macro="preprocess_samples"/>
    </inputs>
    <outputs>
        <expand macro="cohort_output" title="cohort"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="input" value="cohort.h5ad"/>
            <param name="label" value="label"/>
            <section name="preprocess">
                <param name="max_missing" value="0"/>
                <param name="normalize" value="median"/>
            </section>
            <conditional name="correction">
                <param name="method" value="center"/>
            </conditional>
            <section name="samples">
                <param name="batch" value="batch"/>
            </section>
            <expand macro="says" output="output">
                <has_h5_keys keys="layers/preprocessed"/>
            </expand>
            <expand macro="says">
                <has_text text="preprocess (max_missing=0.0, normalize=median) → center"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It sets how values are prepared for every later step: which features have too many gaps to be kept,
the logarithm, normalisation, what fills a gap, and scaling. **You can skip this tool**; the values
that its form starts with then apply.

@RECIPE_HELP@

It clears any feature selection or dimension reduction from the recipe, so run it before those.

**Batch correction**

Name the batch column under *Patients, batches and subsets*. If each class was measured in a batch
of its own, no correction can tell the batch from the disease.

@CORRECTION_HELP@
    ]]></help>
    <expand macro="citations">
        <expand macro="correction_citations"/>
    </expand>
</tool>
