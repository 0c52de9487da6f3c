<tool id="dcltool_calibrate" name="dcltool calibrate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a model to another laboratory</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('trained', $trained)
$link('input', $input)
@CALIBRATE_FILES@
dcltool calibrate trained/* input/*
@CALIBRATE_OPTIONS@
@JOBS@ --output model.dcl
@SUMMARY@
    ]]></command>
    <inputs>
        <param name="trained" type="data" format="npz" label="Model" help="From dcltool discover or fit."/>
        <param name="input" type="data" format="h5ad" label="Local samples" help="From dcltool import: ten or more people, measured in the new laboratory. Say what they are in one of the next three fields."/>
        <expand macro="calibrate_fields"/>
        <expand macro="calibrate_outcome"/>
        <expand macro="calibrate_samples"/>
    </inputs>
    <outputs>
        <expand macro="model_output" file="model.dcl"/>
        <expand macro="table_output" name="formula" file="model.formula.tsv" title="formula, if the model is linear"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="trained" value="model.dcl"/>
            <param name="input" value="new.h5ad"/>
            <param name="controls" value="true"/>
            <section name="samples">
                <repeat name="subsets">
                    <param name="only" value="label=control"/>
                </repeat>
            </section>
            <expand macro="is_model"/>
            <expand macro="says" output="formula">
                <has_line_matching expression="PROT\d\d\t2\t.*" n="5"/>
            </expand>
            <expand macro="says">
                <has_text text="Calibrated on 12 subjects, all taken to be control"/>
            </expand>
        </test>
        <test expect_num_outputs="3">
            <param name="trained" value="model.dcl"/>
            <param name="input" value="new.h5ad"/>
            <repeat name="mix_list">
                <param name="mix" value="case=0.5"/>
            </repeat>
            <expand macro="says">
                <has_text text="50% case and 50% control"/>
            </expand>
        </test>
        <test expect_failure="true">
            <param name="trained" value="model.dcl"/>
            <param name="input" value="new.h5ad"/>
            <assert_stderr>
                <has_text text="Say what the local samples are"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

In another laboratory, all values may read higher or lower, so that a model's cut-off is in the wrong
place. This tool adapts the model, from ten or more samples that were measured there. They need only
the panel's features.

Say what those samples are: name their class column, or say that all are controls, or give the share of
each class. If the shares are wrong, so is the cut-off.

The new **model** and its **formula** are in that laboratory's units. With **dcltool predict**, they
score one patient at a time.
    ]]></help>
    <expand macro="citations"/>
</tool>
