<tool id="dcltool_compare" name="dcltool compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>several recipes on the same patients</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="version"/>
    <command detect_errors="exit_code"><![CDATA[
@FUNCTIONS@
#def recipe($row)
    #set $items = []
    #for $slot in ('selector', 'reducer', 'classifier')
        #silent $items.append('%s=%s' % ($slot, $row[$slot]['method'].value))
        #for $name, $value, $tuned in $settings($row[$slot])
            #silent $items.append('%s.%s=%s' % ($slot, $name, $value))
        #end for
    #end for
    #return ' '.join($items)
#end def

$link('input', $input)
@COMPARE_FILES@
dcltool compare input/*
#if $contest.which == 'chosen'
    $contest.with_discover
    #for $row in $contest.recipes
        $argument('--recipe', $recipe($row))
    #end for
#end if
$splitting($split)
@COMPARE_OPTIONS@
@RESULTS@
    ]]></command>
    <inputs>
        <expand macro="cohort_input"/>
        <expand macro="compare_fields"/>
        <conditional name="contest">
            <param name="which" type="select" label="@LABEL_RECIPES@">
                <option value="common" selected="true">Five common ones, and the cohort's own</option>
                <option value="chosen">Those that I choose</option>
            </param>
            <when value="common"/>
            <when value="chosen">
                <param name="with_discover" type="boolean" truevalue="--recipe discover" falsevalue="" checked="true" label="Include the search of dcltool discover"/>
                <repeat name="recipes" title="Recipe" min="1">
                    <expand macro="optional_method" kind="selector" title="@LABEL_SELECTOR@"/>
                    <expand macro="optional_method" kind="reducer" title="@LABEL_REDUCER@"/>
                    <expand macro="method" kind="classifier" title="@LABEL_CLASSIFIER@"/>
                </repeat>
            </when>
        </conditional>
        <expand macro="splitting"/>
        <expand macro="compare_outcome"/>
        <expand macro="compare_samples"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="result_outputs" json="comparison.json" title="summary">
            <expand macro="table_output" name="differences" file="results/differences.tsv" title="differences"/>
            <expand macro="table_output" name="scores" file="results/comparison.tsv" title="scores"/>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="7">
            <param name="input" value="selected.h5ad"/>
            <conditional name="contest">
                <param name="which" value="chosen"/>
                <repeat name="recipes">
                    <conditional name="selector">
                        <param name="method" value="anova"/>
                        <param name="n_features" value="2"/>
                    </conditional>
                </repeat>
                <repeat name="recipes">
                    <conditional name="reducer">
                        <param name="method" value="pca"/>
                    </conditional>
                    <conditional name="classifier">
                        <param name="method" value="svm"/>
                        <param name="C" value="0.5"/>
                    </conditional>
                </repeat>
            </conditional>
            <expand macro="says" output="differences">
                <has_n_lines n="4"/>
            </expand>
            <expand macro="says" output="scores">
                <has_line_matching expression="discover\t.*"/>
                <has_line_matching expression="anova \(n_features=2\) → logistic\t2\t(1\.0|0\.9).*"/>
                <has_line_matching expression="pca → svm \(C=0\.5\)\t.*"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

It scores several recipes as **dcltool evaluate** would, all on the same held-out patients. A recipe
is a feature selection, a dimension reduction and a classifier, of which the first two are optional.

The five common ones are logistic regression and a random forest on all features, and logistic
regression after anova, svm-rfe or dcldl.

**Results**

- **summary** and **scores**: each recipe's balanced accuracy (BSR), which is the share of each
  class that is recognised, averaged over the classes.
- **differences**: for each pair of recipes. Where the interval includes 0, your data cannot tell
  which is better.
- **report**: the same with a figure. If Galaxy shows it as source text, download it and open it in
  your browser.

The winner's score is optimistic, since the same patients picked it.
    ]]></help>
    <expand macro="citations">
        <expand macro="classifier_citations"/>
    </expand>
</tool>
