<macros>
    <import>methods.xml</import>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.0</token>

    <!-- No requirement is named, since no package index has dcltool. It must be on the PATH. -->
    <xml name="version">
        <version_command>dcltool --version</version_command>
    </xml>

    <!--
        Galaxy's sanitizers would rewrite names such as "patient's group", and cannot let all of
        Unicode through. These functions take the text as typed and quote it for the shell.
        Users' text must reach a command through them only.
    -->
    <token name="@FUNCTIONS@"><![CDATA[
#import shlex

#def argument($flag, $text)
    #return shlex.quote('%s=%s' % ($flag, $text))
#end def

## An empty field passes nothing, so what the file remembers stays in force.
#def option($flag, $field)
    #return '' if $field.value in (None, '') else $argument($flag, $field.value)
#end def

## Galaxy's files are all named .dat. This puts one alone in a folder, under its name in the history.
#def link($folder, $data)
    #if $data
        #set $name = $data.element_identifier
        #set $name = $data.unsanitized.name if $name == $data.name else $name
        #set $name = $name.replace('/', '_').lstrip('.').encode()[:255].decode(errors='ignore')
        mkdir -p $folder && ln -s '$data' ${shlex.quote($folder + '/' + ($name or 'unnamed'))} &&
    #end if
#end def

#def linked($flag, $folder, $data)
    #return '%s %s/*' % ($flag, $folder) if $data else ''
#end def

## The parameters in a form from methods.xml, as (name, value, whether the value lists candidates).
#def settings($form)
    #set $advanced = $form['advanced'] if 'advanced' in $form else {}
    #set $rows = $advanced['tune'] if 'tune' in $advanced else []
    #set $found = [(row['name'].value, row['candidates'].value, True) for row in $rows]
    #set $tuned = [each[0] for each in $found]
    #for $part in ($form, $advanced)
        #for $key in $part
            #set $name = $key.rstrip('_')
            #if $key not in ('method', 'advanced', 'tune', '__current_case__') and $name not in $tuned
                #silent $found.append(($name, '' if $part[$key].value is None else $part[$key].value, False))
            #end if
        #end for
    #end for
    #return $found
#end def

#def parameters($slot, $form)
    #for $name, $value, $tuned in $settings($form)
        $argument('--tune' if $tuned else '--param', '%s.%s=%s' % ($slot, $name, $value))
    #end for
#end def

#def step($flag, $slot, $form)
    #if $form['method'].value != '_file'
        $option($flag, $form['method']) $parameters($slot, $form)
    #end if
#end def

#def splitting($form)
    $option('--cv', $form['cv'])
    #if $form['cv'] == 'kfold'
        $option('--folds', $form['folds']) $option('--repeats', $form['repeats'])
    #end if
#end def

## Messages then name the form's fields in place of the command's flags.
export DCLTOOL_INTERFACE=galaxy &&
    ]]></token>

    <token name="@JOBS@"><![CDATA[--jobs "\${GALAXY_SLOTS:-1}"]]></token>

    <!-- A history item shows only the first 255 characters, so an error goes before the notes. -->
    <token name="@SUMMARY@"><![CDATA[
> said.txt 2> notes.txt
|| { status=\$?; sed -n '/^Error: /,\$p' notes.txt >&2; sed '/^Error: /,\$d' notes.txt >&2; exit \$status; }
&& sed '/^Report: results/d' said.txt | tee '$summary'
&& if [ -s notes.txt ]; then { printf '\nNotes\n'; cat notes.txt; } >> '$summary'; cat notes.txt >&2; fi
    ]]></token>
    <xml name="summary_output" token_title="summary">
        <data name="summary" format="txt" label="${tool.name} on ${on_string}: @TITLE@"/>
    </xml>

    <xml name="cohort_input" token_help="From dcltool import, or from a later step.">
        <param name="input" type="data" format="h5ad" label="Cohort" help="@HELP@"/>
    </xml>
    <xml name="cohort_output" tokens="title">
        <data name="output" format="h5ad" from_work_dir="cohort.h5ad" label="${tool.name} on ${on_string}: @TITLE@"/>
    </xml>
    <xml name="table_output" tokens="name,file,title">
        <data name="@NAME@" format="tabular" from_work_dir="@FILE@" label="${tool.name} on ${on_string}: @TITLE@">
            <yield/>
        </data>
    </xml>
    <xml name="model_output" tokens="file">
        <data name="model" format="npz" from_work_dir="@FILE@" label="${tool.name} on ${on_string}: model"/>
    </xml>

    <!-- Methods. No method can be named _file or _detect. -->
    <xml name="method" tokens="kind,title" token_help="">
        <conditional name="@KIND@">
            <param name="method" type="select" label="@TITLE@" help="@HELP@">
                <yield name="options"/>
                <expand macro="@KIND@_options"/>
            </param>
            <yield name="cases"/>
            <expand macro="@KIND@_cases"/>
        </conditional>
    </xml>
    <xml name="optional_method" tokens="kind,title">
        <expand macro="method" kind="@KIND@" title="@TITLE@">
            <token name="options">
                <option value="none" selected="true">None</option>
            </token>
            <token name="cases">
                <when value="none"/>
            </token>
        </expand>
    </xml>
    <xml name="remembered_method" tokens="kind,title,tool">
        <expand macro="method" kind="@KIND@" title="@TITLE@">
            <token name="options">
                <option value="_file" selected="true">As set by dcltool @TOOL@, if that was run</option>
                <option value="none">None</option>
            </token>
            <token name="cases">
                <when value="_file"/>
                <when value="none"/>
            </token>
        </expand>
    </xml>
    <xml name="tuning">
        <repeat name="tune" title="Parameter to tune" help="Each training fold chooses among the candidates, so the score covers the choosing. They replace the value above.">
            <param name="name" type="select" label="Parameter">
                <yield/>
            </param>
            <param name="candidates" type="text" optional="false" label="Candidates" help="Separated by commas, such as 5,10,50.">
                <validator type="regex" message="Give two or more values, separated by commas.">^[^,]+(,[^,]+)+$</validator>
            </param>
        </repeat>
    </xml>
    <xml name="recipe">
        <expand macro="remembered_method" kind="selector" title="@LABEL_SELECTOR@" tool="select"/>
        <expand macro="remembered_method" kind="reducer" title="@LABEL_REDUCER@" tool="reduce"/>
        <expand macro="method" kind="classifier" title="@LABEL_CLASSIFIER@"/>
    </xml>
    <token name="@RECIPE@"><![CDATA[
$step('--selector', 'selector', $selector)
$step('--reducer', 'reducer', $reducer)
$step('--classifier', 'classifier', $classifier)
    ]]></token>

    <!-- Validation -->
    <xml name="splitting" token_default="kfold">
        <conditional name="split">
            <expand macro="field_cv_@DEFAULT@"/>
            <when value="kfold">
                <expand macro="field_folds"/>
                <expand macro="field_repeats"/>
            </when>
            <when value="loso"/>
            <when value="batch"/>
        </conditional>
    </xml>

    <!-- Figures and reports -->
    <xml name="figure_format">
        <param name="figure_format" type="select" label="Format of figures">
            <option value="png" selected="true">PNG</option>
            <option value="pdf">PDF</option>
        </param>
    </xml>
    <token name="@PLOT@">--plot 'plot.$figure_format'</token>
    <token name="@KEEP_PLOT@"><![CDATA[&& mv 'plot.$figure_format' plot]]></token>
    <xml name="plot_output">
        <data name="plot" format="png" from_work_dir="plot" label="${tool.name} on ${on_string}: plot">
            <change_format>
                <when input="figure_format" value="pdf" format="pdf"/>
            </change_format>
        </data>
    </xml>
    <token name="@RESULTS@"><![CDATA[
@JOBS@ --output results
@SUMMARY@
&& mkdir figures && mv results/*.'$figure_format' figures
    ]]></token>
    <xml name="result_outputs" token_json="metrics.json" token_title="verdict">
        <data name="metrics" format="json" from_work_dir="results/@JSON@" label="${tool.name} on ${on_string}: metrics"/>
        <expand macro="table_output" name="predictions" file="results/predictions.tsv" title="held-out predictions"/>
        <collection name="figures" type="list" label="${tool.name} on ${on_string}: figures">
            <discover_datasets pattern="__designation_and_ext__" directory="figures"/>
        </collection>
        <yield/>
        <data name="report" format="html" from_work_dir="results/report.html" label="${tool.name} on ${on_string}: report"/>
        <expand macro="summary_output" title="@TITLE@"/>
    </xml>

    <token name="@RECIPE_HELP@"><![CDATA[
The measurements are never changed. The cohort only remembers this step, as part of its *recipe*.
**dcltool evaluate** then repeats the recipe without the patients that it is scored on.
    ]]></token>
    <token name="@RESULTS_HELP@"><![CDATA[
- **verdict**: read this first. It says in plain text whether the classes can be told apart, and
  warns if missing values, a batch or a duplicated sample could be the reason.
- **report**: the same with figures, and a paragraph for a paper's methods. If Galaxy shows it as
  source text, download it and open it in your browser.
- **figures**, **held-out predictions** and **metrics**: the report's parts, one by one.

The main score is the balanced accuracy (BSR): the share of each class that is recognised,
averaged over the classes. With two classes, guessing gives 0.5.
    ]]></token>
    <xml name="citations">
        <citations>
            <citation type="doi">10.1016/j.isci.2023.108006</citation>
            <citation type="doi">10.1038/s41598-023-30306-7</citation>
            <yield/>
        </citations>
    </xml>

    <!-- Tests -->
    <xml name="says" token_output="summary">
        <output name="@OUTPUT@">
            <assert_contents>
                <yield/>
            </assert_contents>
        </output>
    </xml>
    <xml name="high_bsr">
        <has_text_matching expression="\(BSR\) +(1\.0|0\.9)"/>
    </xml>
    <xml name="is_model">
        <expand macro="says" output="model">
            <has_archive_member path="dcltool-model.npy"/>
        </expand>
    </xml>
    <xml name="is_png">
        <output name="plot" ftype="png">
            <assert_contents>
                <has_image_width min="400"/>
            </assert_contents>
        </output>
    </xml>
</macros>
