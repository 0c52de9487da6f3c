<tool id="dcltool_qc" name="dcltool qc" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>for failed samples, duplicates and batch effects</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
$link('input', $input)
@QC_FILES@
dcltool qc input/*
@QC_OPTIONS@
@RESULTS@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="qc_fields"/>
        <expand macro="qc_outcome"/>
        <expand macro="qc_samples"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <data name="findings" format="json" from_work_dir="results/qc.json" label="${tool.name} on ${on_string}: findings"/>
        <expand macro="table_output" name="table" file="results/samples.tsv" title="samples"/>
        <collection name="figures" type="list" label="${tool.name} on ${on_string}: figures">
            <discover_datasets pattern="__designation_and_ext__" directory="figures"/>
        </collection>
        <data name="report" format="html" from_work_dir="results/report.html" label="${tool.name} on ${on_string}: report"/>
        <expand macro="summary_output" title="verdict"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="input" value="selected.h5ad"/>
            <expand macro="says" output="table">
                <has_line_matching expression="sample\t.*\toutlier\treason\tduplicate_set\tdetected\t.*"/>
            </expand>
            <expand macro="says" output="report">
                <has_text text="Principal components"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It looks at a cohort before modelling, and changes nothing. It shows each sample's detections and
intensities, the missing values of each class, batch and cohort, and the principal components. It
flags outliers and duplicates, and checks whether a batch or the gaps could pass for the disease.

**Results**

- **verdict**: read this first. It says what needs attention, and what to do about it.
- **report**: the same with figures. If Galaxy shows it as source text, download it and open it in
  your browser.
- **samples**, **figures** and **findings**: the report's parts, one by one.
    ]]></help>
    <expand macro="citations"/>
</tool>
