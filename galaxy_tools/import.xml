<tool id="dcltool_import" name="dcltool import" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a table or a vendor's file, with its sample sheet</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#for $number, $file in enumerate($files, 1)
    $link('file/%05d' % $number, $file)
#end for
@IMPORT_FILES@
dcltool import file/*/*
#set $detect = $reader.method == '_detect'
#if not $detect
    $option('--format', $reader.method)
#end if
#for $name, $value, $tuned in $settings($reader)
    ## A vendor's format would refuse the plain table's fields, even at their defaults.
    #if not ($detect and $value in ('', 'auto'))
        $argument('--param', '%s=%s' % ($name, $value))
    #end if
#end for
@IMPORT_OPTIONS@
@JOBS@ --output cohort.h5ad
@SUMMARY@
    ]]></command>
    <inputs>
        <param name="files" type="data" format="data" multiple="true" label="Measurements" help="A table or workbook, or the output of MaxQuant, DIA-NN, Olink and others. Several files, such as plates, are merged. With CEL files, also choose the chip's CDF."/>
        <expand macro="import_fields"/>
        <expand macro="method" kind="reader" title="@LABEL_FORMAT@" help="Choose the format to see its own options, such as which quantity to take.">
            <token name="options">
                <option value="_detect" selected="true">Recognise it by its content</option>
            </token>
            <token name="cases">
                <when value="_detect">
                    <section name="advanced" title="If a table is not understood" expanded="false">
                        <expand macro="table_fields"/>
                    </section>
                </when>
            </token>
        </expand>
        <expand macro="import_outcome"/>
        <expand macro="import_more"/>
        <expand macro="import_text"/>
    </inputs>
    <outputs>
        <expand macro="cohort_output" title="cohort"/>
        <expand macro="summary_output"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="files" value="proteins.csv"/>
            <param name="sheet" value="samples.tsv"/>
            <param name="label" value="label"/>
            <param name="label_free" value="true"/>
            <expand macro="says" output="output">
                <has_h5_keys keys="X,obs/label,obs/subject,uns/dcltool/roles"/>
            </expand>
            <expand macro="says">
                <has_text text="Read 'proteins.csv' as table: 48 samples × 60 features"/>
                <has_text text="Label-free"/>
                <has_text text="case (24), control (24)"/>
            </expand>
        </test>
        <test expect_num_outputs="2">
            <param name="files" value="proteins.csv"/>
            <conditional name="reader">
                <param name="method" value="table"/>
                <param name="samples_in" value="columns"/>
                <param name="values" value="*-V1"/>
            </conditional>
            <section name="more">
                <repeat name="patterns">
                    <param name="pattern" value="(?P&lt;donor&gt;P\d+)"/>
                </repeat>
            </section>
            <expand macro="says">
                <has_text text="24 samples × 60 features"/>
                <has_text text="donor: 24 different values"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It turns your measurements into a *cohort*, the dataset that the other dcltool tools take. The next
step is usually **dcltool discover**.

Read the **summary** before you go on. It gives the numbers of samples and features (proteins or
probes), the sample columns, and all that was dropped or decided.

**A plain table and its sample sheet**

Samples may be the rows or the columns. Empty cells and NA are missing values.

======= ==== ==== ====
Protein S1   S2   S3
======= ==== ==== ====
ALB     8121 7904 8550
CRP     12   NA   340
======= ==== ==== ====

====== ========= =======
sample diagnosis patient
====== ========= =======
S1     healthy   P1
S2     healthy   P1
S3     sepsis    P2
====== ========= =======

Here the column with each sample's class is ``diagnosis``. Names must match exactly; their order
plays no part.

Where a file can be read in two ways, the job stops and names the field that settles it, such as
*Samples in*. Look for it under *If a table is not understood*.

**Formats**

@READER_HELP@

A CEL file's sample is named after its dataset in the history, without ``.CEL``.
    ]]></help>
    <expand macro="citations">
        <expand macro="reader_citations"/>
    </expand>
</tool>
