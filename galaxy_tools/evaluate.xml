<tool id="dcltool_evaluate" name="dcltool evaluate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>a recipe on patients that it has not seen</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#set $test = None if $validation.protocol == 'cross' else $validation.test
$link('input', $input)
$link('test', $test)
@EVALUATE_FILES@
dcltool evaluate input/*
@RECIPE@
$linked('--test', 'test', $test)
#if $validation.protocol == 'retrain'
    --retrain
#end if
#if $validation.protocol != 'frozen'
    $splitting($validation.split)
#end if
@EVALUATE_OPTIONS@
@RESULTS@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="evaluate_fields">
            <expand macro="recipe"/>
        </expand>
        <conditional name="validation">
            <param name="protocol" type="select" label="Score it on">
                <option value="cross" selected="true">This cohort, by cross-validation</option>
                <option value="frozen">A second cohort, with the model from this one</option>
                <option value="retrain">A second cohort. @LABEL_RETRAIN@</option>
            </param>
            <when value="cross">
                <expand macro="splitting"/>
            </when>
            <when value="frozen">
                <expand macro="field_test"/>
            </when>
            <when value="retrain">
                <expand macro="field_test"/>
                <expand macro="splitting" default="loso"/>
            </when>
        </conditional>
        <expand macro="evaluate_outcome"/>
        <expand macro="evaluate_samples"/>
        <expand macro="evaluate_extras"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="result_outputs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="5">
            <param name="input" value="selected.h5ad"/>
            <conditional name="classifier">
                <param name="method" value="svm"/>
                <section name="advanced">
                    <repeat name="tune">
                        <param name="name" value="C"/>
                        <param name="candidates" value="0.1,10"/>
                    </repeat>
                </section>
            </conditional>
            <conditional name="validation">
                <param name="protocol" value="cross"/>
                <conditional name="split">
                    <param name="cv" value="kfold"/>
                    <param name="folds" value="3"/>
                    <param name="repeats" value="1"/>
                </conditional>
            </conditional>
            <section name="extras">
                <param name="permutations" value="2"/>
            </section>
            <expand macro="says" output="metrics">
                <has_json_property_with_value property="folds" value="3"/>
                <has_json_property_with_value property="permutations" value="2"/>
                <has_json_property_with_text property="file" text="selected.h5ad"/>
            </expand>
            <expand macro="says" output="predictions">
                <has_n_lines n="49"/>
            </expand>
            <output_collection name="figures" type="list">
                <element name="permutation" ftype="png">
                    <assert_contents>
                        <has_image_width min="400"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="says" output="report">
                <has_text text="data:image/png;base64"/>
            </expand>
            <expand macro="says">
                <has_text text="anova (n_features=5) → svm (C=0.1 or 10.0)"/>
                <expand macro="high_bsr"/>
            </expand>
        </test>
        <test expect_num_outputs="5">
            <param name="input" value="selected.h5ad"/>
            <param name="features" value="markers.txt"/>
            <conditional name="validation">
                <param name="protocol" value="frozen"/>
                <param name="test" value="new.h5ad"/>
            </conditional>
            <expand macro="says" output="metrics">
                <has_json_property_with_text property="protocol" text="frozen-model"/>
            </expand>
            <expand macro="says">
                <has_text text="Panel: 6 features, chosen elsewhere"/>
                <expand macro="high_bsr"/>
            </expand>
        </test>
        <test expect_num_outputs="5">
            <param name="input" value="selected.h5ad"/>
            <conditional name="validation">
                <param name="protocol" value="retrain"/>
                <param name="test" value="new.h5ad"/>
            </conditional>
            <expand macro="says" output="metrics">
                <has_json_property_with_text property="protocol" text="carried-features"/>
                <has_json_property_with_text property="scheme" text="loso"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It estimates how well a *recipe* diagnoses new patients. The recipe is what **dcltool preprocess**,
**select** and **reduce** recorded in the cohort, followed by a classifier. You can also choose the
methods here; the values in the form then replace the recorded ones.

Some patients are held out, the whole recipe is repeated on the others, and the held-out ones are
diagnosed. So no step has seen the patients that it is scored on.

**Results**

@RESULTS_HELP@

**Classifiers**

@CLASSIFIER_HELP@
    ]]></help>
    <expand macro="citations">
        <expand macro="classifier_citations"/>
    </expand>
</tool>
