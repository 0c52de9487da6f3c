<macros>
    <!-- Written by generate.py. Change the declarations, not this file. -->
    <token name="@TOOL_VERSION@">0.1.0</token>
    <xml name="preparing_fields">
        <param name="max_missing" type="float" label="Largest share of gaps" help="Keep a feature missing in at most this share of any one class. Takes a number, at least 0, at most 1. (max_missing)" value="0.5" min="0.0" max="1.0" />
        <param name="log" type="select" label="Logarithm" help="Its base. auto takes log2 of values that look unlogged. (log)">
            <option value="auto" selected="true">auto</option>
            <option value="none">none</option>
            <option value="2">2</option>
            <option value="10">10</option>
        </param>
        <param name="normalize" type="select" label="Normalisation" help="tmm corrects read counts for depth and drops rare genes; auto does so if the values look like counts. Or give every sample the same median, or the same distribution. (normalize)">
            <option value="auto" selected="true">auto</option>
            <option value="none">none</option>
            <option value="tmm">tmm</option>
            <option value="median">median</option>
            <option value="quantile">quantile</option>
        </param>
        <param name="impute" type="select" label="What fills a gap" help="auto is a low value for label-free data, else the median. (impute)">
            <option value="auto" selected="true">auto</option>
            <option value="median">median</option>
            <option value="min">min</option>
            <option value="zero">zero</option>
        </param>
        <param name="scale" type="select" label="Scaling" help="zscore is per feature; minmax maps the whole matrix to 0-1, as Tsai et al. do. (scale)">
            <option value="zscore" selected="true">zscore</option>
            <option value="minmax">minmax</option>
            <option value="minmax-feature">minmax-feature</option>
            <option value="none">none</option>
        </param>
        <section name="advanced" title="Advanced parameters" expanded="false">
            <expand macro="tuning">
                <option value="max_missing">Largest share of gaps</option>
                <option value="log">Logarithm</option>
                <option value="normalize">Normalisation</option>
                <option value="impute">What fills a gap</option>
                <option value="scale">Scaling</option>
            </expand>
        </section>
    </xml>
    <xml name="table_fields">
        <param name="samples_in" type="select" label="Samples in" help="Whether each row or each column is a sample. (samples_in)">
            <option value="auto" selected="true">auto</option>
            <option value="rows">rows</option>
            <option value="columns">columns</option>
        </param>
        <param name="header" type="select" label="Header" help="Whether the first line names the columns. (header)">
            <option value="auto" selected="true">auto</option>
            <option value="yes">yes</option>
            <option value="no">no</option>
        </param>
        <param name="id_column" type="text" label="ID column" help="The column that names the rows. (id_column)" value="" optional="true" />
        <param name="annotations" type="text" label="Annotations" help="Columns or rows that are no measurements: A,B,FIRST:LAST. (annotations)" value="" optional="true" />
        <param name="values" type="text" label="Values" help="The only ones that are: FIRST:LAST, or a wildcard: '* Area'. (values)" value="" optional="true" />
        <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
        <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
        <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
            <option value="auto" selected="true">auto</option>
            <option value="point">point</option>
            <option value="comma">comma</option>
        </param>
        <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
            <option value="utf-8" selected="true">utf-8</option>
            <option value="utf-16">utf-16</option>
            <option value="cp1252">cp1252</option>
            <option value="cp1250">cp1250</option>
            <option value="cp1251">cp1251</option>
            <option value="mac-roman">mac-roman</option>
            <option value="gbk">gbk</option>
            <option value="cp932">cp932</option>
        </param>
    </xml>
    <xml name="selector_options">
        <option value="forward">forward: Among the features that are related to the outcome, add one at a time the one that adds most to those before it. It may keep nothing.</option>
        <option value="ifr-ssvm">ifr-ssvm: Iterative feature removal with sparse SVMs: one feature set per pair of classes.</option>
        <option value="anova">anova: Rank each feature on its own, by the one-way ANOVA F statistic.</option>
        <option value="stability">stability: Keep what is picked on subsamples more often than decoys are. It may keep nothing.</option>
        <option value="svm-rfe">svm-rfe: Fit a linear SVM, remove the features with the smallest weights, and repeat.</option>
        <option value="rf-rfe">rf-rfe: Fit a random forest, remove the least important features, and repeat.</option>
        <option value="rf-mdg">rf-mdg: Rank by a random forest's mean decrease in Gini impurity.</option>
        <option value="dcldl">dcldl: Trace the largest weights of center-loss networks from each class back to features.</option>
        <option value="lasso">lasso: Keep the features to which the lasso gives a weight. It may keep nothing.</option>
        <option value="elastic-net">elastic-net: Keep the features to which the elastic net gives a weight. It may keep nothing.</option>
        <option value="univariate">univariate: Rank each feature on its own, by how it follows a number or the risk of an event.</option>
        <option value="limma">limma: Rank each feature by limma's moderated t or F statistic. Needs R.</option>
    </xml>
    <xml name="selector_cases">
        <when value="forward">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel; 0 chooses it. Takes a whole number, at least 0, at most 500. (n_features)" value="0" min="0" max="500" />
            <param name="max_features" type="integer" label="Maximum features" help="Largest size to choose. Takes a whole number, at least 1, at most 500. (max_features)" value="20" min="1" max="500" />
            <param name="fdr" type="float" label="FDR" help="Highest false discovery rate of a candidate; 1 admits all. Takes a number, above 0, at most 1. (fdr)" value="0.2" max="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="max_features">Maximum features</option>
                    <option value="fdr">FDR</option>
                </expand>
            </section>
        </when>
        <when value="ifr-ssvm">
            <param name="n_features" type="integer" label="Number of features" help="Size of the whole panel; 0 searches for each pair's. Takes a whole number, at least 0. (n_features)" value="0" min="0" />
            <param name="C" type="float" label="C" help="Cost of a margin violation. Takes a number, above 0. (C)" value="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <param name="cutoff" type="float" label="Cutoff" help="Validation BSR that a round must reach. Takes a number, at least 0, at most 1. (cutoff)" value="0.75" min="0.0" max="1.0" />
            <param name="repeats" type="integer" label="Repeats" help="Times the subjects are partitioned. Takes a whole number, at least 1, at most 1000. (repeats)" value="10" min="1" max="1000" />
            <param name="max_rounds" type="integer" label="Maximum rounds" help="Most rounds in a partition. Takes a whole number, at least 1, at most 10000. (max_rounds)" value="20" min="1" max="10000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="folds" type="integer" label="Folds" help="Partitions in each repeat. Takes a whole number, at least 2. (folds)" value="5" min="2" />
                <param name="class_weight" type="select" label="Class weight" help="balanced gives both classes of a pair the same total cost. (class_weight)">
                    <option value="none">none</option>
                    <option value="balanced" selected="true">balanced</option>
                </param>
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="C">C</option>
                    <option value="cutoff">Cutoff</option>
                    <option value="folds">Folds</option>
                    <option value="repeats">Repeats</option>
                    <option value="max_rounds">Maximum rounds</option>
                    <option value="class_weight">Class weight</option>
                </expand>
            </section>
        </when>
        <when value="anova">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                </expand>
            </section>
        </when>
        <when value="stability">
            <param name="n_features" type="integer" label="Number of features" help="Most features to keep; 0 sets no limit. Takes a whole number, at least 0. (n_features)" value="0" min="0" />
            <param name="fdr" type="float" label="FDR" help="Highest estimated false share. Takes a number, above 0, at most 1. (fdr)" value="0.1" max="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <param name="decoy_sets" type="integer" label="Decoy sets" help="Shuffled copies of the features. Takes a whole number, at least 1, at most 1000. (decoy_sets)" value="20" min="1" max="1000" />
            <param name="subsamples" type="integer" label="Subsamples" help="Halves fitted for each set. Takes a whole number, at least 5, at most 1000. (subsamples)" value="20" min="5" max="1000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="fdr">FDR</option>
                    <option value="decoy_sets">Decoy sets</option>
                    <option value="subsamples">Subsamples</option>
                </expand>
            </section>
        </when>
        <when value="svm-rfe">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <param name="C" type="float" label="C" help="Cost of a margin violation. Takes a number, above 0. (C)" value="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="step" type="float" label="Step" help="Features removed per round: a share of those left if below 1, else a count. Takes a number, above 0. (step)" value="0.1">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="C">C</option>
                    <option value="step">Step</option>
                </expand>
            </section>
        </when>
        <when value="rf-rfe">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <param name="n_trees" type="integer" label="Number of trees" help="Trees in the forest. Takes a whole number, at least 1, at most 100000. (n_trees)" value="200" min="1" max="100000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="step" type="float" label="Step" help="Features removed per round: a share of those left if below 1, else a count. Takes a number, above 0. (step)" value="0.4">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="n_trees">Number of trees</option>
                    <option value="step">Step</option>
                </expand>
            </section>
        </when>
        <when value="rf-mdg">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <param name="n_trees" type="integer" label="Number of trees" help="Trees in the forest. Takes a whole number, at least 1, at most 100000. (n_trees)" value="500" min="1" max="100000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="n_trees">Number of trees</option>
                </expand>
            </section>
        </when>
        <when value="dcldl">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <param name="top_units" type="integer" label="Top units" help="Units followed per sign in each layer. Takes a whole number, at least 1. (top_units)" value="4" min="1" />
            <param name="top_features" type="integer" label="Top features" help="Features taken per sign from a unit. Takes a whole number, at least 1. (top_features)" value="10" min="1" />
            <param name="hidden" type="text" label="Hidden" help="Units in each layer before the one with a unit per class. Takes layer sizes, such as 64-16. (hidden)" value="32" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="lam" type="float" label="Lam" help="Weight of the center loss; 0 gives the plain network. Takes a number, at least 0. (lam)" value="0.1" min="0.0" />
            <param name="n_models" type="integer" label="Number of models" help="Networks in the ensemble. Takes a whole number, at least 1, at most 10000. (n_models)" value="20" min="1" max="10000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="epochs" type="integer" label="Epochs" help="Full-batch Adam steps. Takes a whole number, at least 1, at most 1000000. (epochs)" value="300" min="1" max="1000000" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's first step size. Takes a number, above 0. (learning_rate)" value="0.02">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.1" min="0.0" />
                <param name="output" type="select" label="Output" help="Activation of the last layer; the paper's is relu. (output)">
                    <option value="linear" selected="true">linear</option>
                    <option value="relu">relu</option>
                </param>
                <param name="balanced" type="boolean" label="Balanced" help="Give each class the same total weight. (balanced)" checked="true" />
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="top_units">Top units</option>
                    <option value="top_features">Top features</option>
                    <option value="hidden">Hidden</option>
                    <option value="lam">Lam</option>
                    <option value="n_models">Number of models</option>
                    <option value="epochs">Epochs</option>
                    <option value="learning_rate">Learning rate</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="output">Output</option>
                    <option value="balanced">Balanced</option>
                </expand>
            </section>
        </when>
        <when value="lasso">
            <param name="n_features" type="integer" label="Number of features" help="Most features to keep; 0 sets no limit. Takes a whole number, at least 0. (n_features)" value="0" min="0" />
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty (glmnet's lambda); 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="penalty">Penalty</option>
                </expand>
            </section>
        </when>
        <when value="elastic-net">
            <param name="n_features" type="integer" label="Number of features" help="Most features to keep; 0 sets no limit. Takes a whole number, at least 0. (n_features)" value="0" min="0" />
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty (glmnet's lambda); 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <param name="l1_ratio" type="float" label="L1 ratio" help="Share of the penalty that is the lasso's (glmnet's alpha). Takes a number, at least 0.01, at most 1. (l1_ratio)" value="0.5" min="0.01" max="1.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="penalty">Penalty</option>
                    <option value="l1_ratio">L1 ratio</option>
                </expand>
            </section>
        </when>
        <when value="univariate">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                </expand>
            </section>
        </when>
        <when value="limma">
            <param name="n_features" type="integer" label="Number of features" help="Size of the panel. Takes a whole number, at least 1. (n_features)" value="20" min="1" />
            <param name="trend" type="boolean" label="Trend" help="Let the prior variance follow the mean. Needs --scale none. (trend)" checked="false" />
            <param name="robust" type="boolean" label="Robust" help="Keep features with outlying variances out of the prior. (robust)" checked="false" />
            <param name="visits" type="select" label="Visits" help="A subject's samples are averaged by class, modelled as correlated (slow), or counted as independent. (visits)">
                <option value="average" selected="true">average</option>
                <option value="correlated">correlated</option>
                <option value="independent">independent</option>
            </param>
            <param name="adjust_batch" type="boolean" label="Adjust batch" help="Put the --batch column into the linear model. (adjust_batch)" checked="false" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_features">Number of features</option>
                    <option value="trend">Trend</option>
                    <option value="robust">Robust</option>
                    <option value="visits">Visits</option>
                    <option value="adjust_batch">Adjust batch</option>
                </expand>
            </section>
        </when>
    </xml>
    <xml name="selector_citations">
        <citation type="doi">10.1038/s41598-023-30306-7</citation>
        <citation type="doi">10.1111/j.1467-9868.2010.00740.x</citation>
        <citation type="doi">10.1038/s41587-023-02033-x</citation>
        <citation type="doi">10.1023/A:1012487302797</citation>
        <citation type="doi">10.1023/A:1010933404324</citation>
        <citation type="doi">10.1016/j.isci.2023.108006</citation>
        <citation type="doi">10.1093/nar/gkv007</citation>
    </xml>
    <token name="@SELECTOR_HELP@">
- **forward**: Among the features that are related to the outcome, add one at a time the one that adds most to those before it. It may keep nothing.
- **ifr-ssvm**: Iterative feature removal with sparse SVMs: one feature set per pair of classes. At most 10,000 samples. Sharma et al. 2023, doi:10.1038/s41598-023-30306-7.
- **anova**: Rank each feature on its own, by the one-way ANOVA F statistic.
- **stability**: Keep what is picked on subsamples more often than decoys are. It may keep nothing. Meinshausen and Bühlmann 2010, doi:10.1111/j.1467-9868.2010.00740.x; Hédou et al. 2024, doi:10.1038/s41587-023-02033-x.
- **svm-rfe**: Fit a linear SVM, remove the features with the smallest weights, and repeat. At most 10,000 samples. Guyon et al. 2002, doi:10.1023/A:1012487302797.
- **rf-rfe**: Fit a random forest, remove the least important features, and repeat. Breiman 2001, doi:10.1023/A:1010933404324.
- **rf-mdg**: Rank by a random forest's mean decrease in Gini impurity. Breiman 2001, doi:10.1023/A:1010933404324.
- **dcldl**: Trace the largest weights of center-loss networks from each class back to features. Tsai et al. 2023, doi:10.1016/j.isci.2023.108006.
- **lasso**: Keep the features to which the lasso gives a weight. It may keep nothing.
- **elastic-net**: Keep the features to which the elastic net gives a weight. It may keep nothing.
- **univariate**: Rank each feature on its own, by how it follows a number or the risk of an event.
- **limma**: Rank each feature by limma's moderated t or F statistic. Needs R. Ritchie et al. 2015, doi:10.1093/nar/gkv007.
</token>
    <xml name="reducer_options">
        <option value="dcldl">dcldl: The last layer of center-loss networks: one dimension per class.</option>
        <option value="ce">ce: The bottleneck of a Centroid-Encoder, which maps samples to their class's centroid.</option>
        <option value="pca">pca: Principal components. A new sample is projected on them.</option>
        <option value="mds">mds: Metric multidimensional scaling. A new sample minimises its own stress.</option>
        <option value="isomap">isomap: Isomap. A new sample is projected by its geodesic distances.</option>
        <option value="lle">lle: Locally linear embedding. A new sample is rebuilt from its neighbours.</option>
        <option value="tsne">tsne: t-SNE. A new sample goes to a weighted mean of its nearest ones.</option>
        <option value="umap">umap: UMAP, by scanpy. A new sample goes to a weighted mean of its nearest ones.</option>
    </xml>
    <xml name="reducer_cases">
        <when value="dcldl">
            <param name="hidden" type="text" label="Hidden" help="Units in each layer before the one with a unit per class. Takes layer sizes, such as 64-16. (hidden)" value="32" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="lam" type="float" label="Lam" help="Weight of the center loss; 0 gives the plain network. Takes a number, at least 0. (lam)" value="0.1" min="0.0" />
            <param name="n_models" type="integer" label="Number of models" help="Networks in the ensemble. Takes a whole number, at least 1, at most 10000. (n_models)" value="20" min="1" max="10000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="epochs" type="integer" label="Epochs" help="Full-batch Adam steps. Takes a whole number, at least 1, at most 1000000. (epochs)" value="100" min="1" max="1000000" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's first step size. Takes a number, above 0. (learning_rate)" value="0.02">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.1" min="0.0" />
                <param name="output" type="select" label="Output" help="Activation of the last layer; the paper's is relu. (output)">
                    <option value="linear" selected="true">linear</option>
                    <option value="relu">relu</option>
                </param>
                <param name="balanced" type="boolean" label="Balanced" help="Give each class the same total weight. (balanced)" checked="true" />
                <expand macro="tuning">
                    <option value="hidden">Hidden</option>
                    <option value="lam">Lam</option>
                    <option value="n_models">Number of models</option>
                    <option value="epochs">Epochs</option>
                    <option value="learning_rate">Learning rate</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="output">Output</option>
                    <option value="balanced">Balanced</option>
                </expand>
            </section>
        </when>
        <when value="ce">
            <param name="n_components" type="integer" label="Number of components" help="Units in the bottleneck. Takes a whole number, at least 1, at most 10000. (n_components)" value="2" min="1" max="10000" />
            <param name="hidden" type="text" label="Hidden" help="Units in each ReLU layer. Takes layer sizes, such as 64-16. (hidden)" value="500" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="optimizer" type="select" label="Optimizer" help="Scaled conjugate gradient, as in the paper, or Adam. (optimizer)">
                <option value="scg" selected="true">scg</option>
                <option value="adam">adam</option>
            </param>
            <param name="iterations" type="integer" label="Iterations" help="Full-batch steps in each stage. Takes a whole number, at least 1, at most 1000000. (iterations)" value="60" min="1" max="1000000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="pretrain" type="boolean" label="Pretrain" help="First train layer by layer. (pretrain)" checked="false" />
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.001" min="0.0" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's step size. Takes a number, above 0. (learning_rate)" value="0.003">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="hidden">Hidden</option>
                    <option value="pretrain">Pretrain</option>
                    <option value="optimizer">Optimizer</option>
                    <option value="iterations">Iterations</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="learning_rate">Learning rate</option>
                </expand>
            </section>
        </when>
        <when value="pca">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 1000. (n_components)" value="2" min="1" max="1000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                </expand>
            </section>
        </when>
        <when value="mds">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 1000. (n_components)" value="2" min="1" max="1000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                </expand>
            </section>
        </when>
        <when value="isomap">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 1000. (n_components)" value="2" min="1" max="1000" />
            <param name="n_neighbors" type="integer" label="Number of neighbors" help="Size of a sample's neighbourhood. Takes a whole number, at least 2. (n_neighbors)" value="10" min="2" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="n_neighbors">Number of neighbors</option>
                </expand>
            </section>
        </when>
        <when value="lle">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 1000. (n_components)" value="2" min="1" max="1000" />
            <param name="n_neighbors" type="integer" label="Number of neighbors" help="Size of a sample's neighbourhood. Takes a whole number, at least 2. (n_neighbors)" value="10" min="2" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="n_neighbors">Number of neighbors</option>
                </expand>
            </section>
        </when>
        <when value="tsne">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 3. (n_components)" value="2" min="1" max="3" />
            <param name="perplexity" type="float" label="Perplexity" help="Effective number of neighbours. Takes a number, at least 1. (perplexity)" value="30.0" min="1.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="n_anchors" type="integer" label="Number of anchors" help="Training samples that place a new sample. Takes a whole number, at least 1. (n_anchors)" value="5" min="1" />
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="perplexity">Perplexity</option>
                    <option value="n_anchors">Number of anchors</option>
                </expand>
            </section>
        </when>
        <when value="umap">
            <param name="n_components" type="integer" label="Number of components" help="Dimensions of the embedding. Takes a whole number, at least 1, at most 1000. (n_components)" value="2" min="1" max="1000" />
            <param name="n_neighbors" type="integer" label="Number of neighbors" help="Size of a sample's neighbourhood. Takes a whole number, at least 2. (n_neighbors)" value="15" min="2" />
            <param name="min_dist" type="float" label="Minimum dist" help="How tightly points may pack. Takes a number, at least 0, at most 1. (min_dist)" value="0.5" min="0.0" max="1.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="n_anchors" type="integer" label="Number of anchors" help="Training samples that place a new sample. Takes a whole number, at least 1. (n_anchors)" value="5" min="1" />
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="n_neighbors">Number of neighbors</option>
                    <option value="min_dist">Minimum dist</option>
                    <option value="n_anchors">Number of anchors</option>
                </expand>
            </section>
        </when>
    </xml>
    <xml name="reducer_citations">
        <citation type="doi">10.1016/j.isci.2023.108006</citation>
        <citation type="doi">10.1038/s41598-023-30306-7</citation>
        <citation type="doi">10.1007/BF02289565</citation>
        <citation type="doi">10.1126/science.290.5500.2319</citation>
        <citation type="doi">10.1126/science.290.5500.2323</citation>
        <citation type="doi">10.48550/arXiv.1802.03426</citation>
    </xml>
    <token name="@REDUCER_HELP@">
- **dcldl**: The last layer of center-loss networks: one dimension per class. Tsai et al. 2023, doi:10.1016/j.isci.2023.108006.
- **ce**: The bottleneck of a Centroid-Encoder, which maps samples to their class's centroid. Ghosh and Kirby, JMLR 23; Sharma et al. 2023, doi:10.1038/s41598-023-30306-7.
- **pca**: Principal components. A new sample is projected on them.
- **mds**: Metric multidimensional scaling. A new sample minimises its own stress. At most 10,000 samples. Kruskal 1964, doi:10.1007/BF02289565.
- **isomap**: Isomap. A new sample is projected by its geodesic distances. At most 10,000 samples. Tenenbaum et al. 2000, doi:10.1126/science.290.5500.2319.
- **lle**: Locally linear embedding. A new sample is rebuilt from its neighbours. At most 10,000 samples. Roweis and Saul 2000, doi:10.1126/science.290.5500.2323.
- **tsne**: t-SNE. A new sample goes to a weighted mean of its nearest ones. At most 10,000 samples. van der Maaten and Hinton 2008, JMLR 9:2579.
- **umap**: UMAP, by scanpy. A new sample goes to a weighted mean of its nearest ones. At most 10,000 samples. McInnes et al. 2018, doi:10.48550/arXiv.1802.03426.
</token>
    <xml name="classifier_options">
        <option value="logistic">logistic: Logistic regression with an L2 penalty.</option>
        <option value="lda">lda: Linear discriminant analysis with outliers clipped and correlations shrunk. Inner cross-validation calibrates its probabilities.</option>
        <option value="gaussian">gaussian: Regularised linear and quadratic discriminants, blended and calibrated by inner cross-validation.</option>
        <option value="svm">svm: Linear support vector machine, one for each pair of classes.</option>
        <option value="rf">rf: Random forest.</option>
        <option value="ssvm">ssvm: Sparse (L1) support vector machine, one for each pair of classes.</option>
        <option value="ann">ann: A feed-forward neural network.</option>
        <option value="ce">ce: Centroid-Encoder, with a softmax layer attached and fine-tuned.</option>
        <option value="dcldl">dcldl: An ensemble of neural networks trained with a center loss.</option>
        <option value="lasso">lasso: Logistic, linear or Cox regression with an L1 penalty, whose strength is by default chosen by inner cross-validation.</option>
        <option value="elastic-net">elastic-net: The lasso with an L2 penalty too. The strength of both is by default chosen by inner cross-validation.</option>
        <option value="pls-da">pls-da: Logistic regression on partial least squares components, whose number is by default chosen by inner cross-validation.</option>
        <option value="ridge">ridge: Linear or Cox regression with an L2 penalty, by default chosen by leaving out one subject at a time.</option>
        <option value="robust-ridge">robust-ridge: Ridge or ridge Cox regression for a selected panel, with outliers clipped and a penalty that allows for the selection.</option>
        <option value="cox">cox: Cox's proportional hazards model with no penalty, for a few features.</option>
    </xml>
    <xml name="classifier_cases">
        <when value="logistic">
            <param name="C" type="float" label="C" help="Inverse strength of the penalty. Takes a number, above 0. (C)" value="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="C">C</option>
                </expand>
            </section>
        </when>
        <when value="lda" />
        <when value="gaussian" />
        <when value="svm">
            <param name="C" type="float" label="C" help="Cost of a margin violation. Takes a number, above 0. (C)" value="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="C">C</option>
                </expand>
            </section>
        </when>
        <when value="rf">
            <param name="n_trees" type="integer" label="Number of trees" help="Trees in the forest. Takes a whole number, at least 1, at most 100000. (n_trees)" value="300" min="1" max="100000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_trees">Number of trees</option>
                </expand>
            </section>
        </when>
        <when value="ssvm">
            <param name="C" type="float" label="C" help="Cost of a margin violation. Takes a number, above 0. (C)" value="1.0">
                <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
            </param>
            <param name="class_weight" type="select" label="Class weight" help="balanced gives both classes of a pair the same total cost. (class_weight)">
                <option value="none" selected="true">none</option>
                <option value="balanced">balanced</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="C">C</option>
                    <option value="class_weight">Class weight</option>
                </expand>
            </section>
        </when>
        <when value="ann">
            <param name="hidden" type="text" label="Hidden" help="Units in each ReLU layer. Takes layer sizes, such as 64-16. (hidden)" value="500-500" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="optimizer" type="select" label="Optimizer" help="Scaled conjugate gradient, as in the paper, or Adam. (optimizer)">
                <option value="scg" selected="true">scg</option>
                <option value="adam">adam</option>
            </param>
            <param name="iterations" type="integer" label="Iterations" help="Full-batch steps in each stage. Takes a whole number, at least 1, at most 1000000. (iterations)" value="60" min="1" max="1000000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.001" min="0.0" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's step size. Takes a number, above 0. (learning_rate)" value="0.003">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <expand macro="tuning">
                    <option value="hidden">Hidden</option>
                    <option value="optimizer">Optimizer</option>
                    <option value="iterations">Iterations</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="learning_rate">Learning rate</option>
                </expand>
            </section>
        </when>
        <when value="ce">
            <param name="n_components" type="integer" label="Number of components" help="Units in the bottleneck. Takes a whole number, at least 1, at most 10000. (n_components)" value="100" min="1" max="10000" />
            <param name="hidden" type="text" label="Hidden" help="Units in each ReLU layer. Takes layer sizes, such as 64-16. (hidden)" value="500" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="optimizer" type="select" label="Optimizer" help="Scaled conjugate gradient, as in the paper, or Adam. (optimizer)">
                <option value="scg" selected="true">scg</option>
                <option value="adam">adam</option>
            </param>
            <param name="iterations" type="integer" label="Iterations" help="Full-batch steps in each stage. Takes a whole number, at least 1, at most 1000000. (iterations)" value="60" min="1" max="1000000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="pretrain" type="boolean" label="Pretrain" help="First train layer by layer. (pretrain)" checked="false" />
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.001" min="0.0" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's step size. Takes a number, above 0. (learning_rate)" value="0.003">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                    <option value="hidden">Hidden</option>
                    <option value="pretrain">Pretrain</option>
                    <option value="optimizer">Optimizer</option>
                    <option value="iterations">Iterations</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="learning_rate">Learning rate</option>
                </expand>
            </section>
        </when>
        <when value="dcldl">
            <param name="hidden" type="text" label="Hidden" help="Units in each layer before the one with a unit per class. Takes layer sizes, such as 64-16. (hidden)" value="32" optional="false">
                <validator type="regex" message="Give layer sizes, such as 64-16.">^(none|\d+(-\d+)*)$</validator>
            </param>
            <param name="lam" type="float" label="Lam" help="Weight of the center loss; 0 gives the plain network. Takes a number, at least 0. (lam)" value="0.1" min="0.0" />
            <param name="n_models" type="integer" label="Number of models" help="Networks in the ensemble. Takes a whole number, at least 1, at most 10000. (n_models)" value="20" min="1" max="10000" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="epochs" type="integer" label="Epochs" help="Full-batch Adam steps. Takes a whole number, at least 1, at most 1000000. (epochs)" value="100" min="1" max="1000000" />
                <param name="learning_rate" type="float" label="Learning rate" help="Adam's first step size. Takes a number, above 0. (learning_rate)" value="0.02">
                    <validator min="0" exclude_min="true" message="Give a number above 0." type="in_range" />
                </param>
                <param name="weight_decay" type="float" label="Weight decay" help="L2 penalty on the weights. Takes a number, at least 0. (weight_decay)" value="0.1" min="0.0" />
                <param name="output" type="select" label="Output" help="Activation of the last layer; the paper's is relu. (output)">
                    <option value="linear" selected="true">linear</option>
                    <option value="relu">relu</option>
                </param>
                <param name="balanced" type="boolean" label="Balanced" help="Give each class the same total weight. (balanced)" checked="true" />
                <expand macro="tuning">
                    <option value="hidden">Hidden</option>
                    <option value="lam">Lam</option>
                    <option value="n_models">Number of models</option>
                    <option value="epochs">Epochs</option>
                    <option value="learning_rate">Learning rate</option>
                    <option value="weight_decay">Weight decay</option>
                    <option value="output">Output</option>
                    <option value="balanced">Balanced</option>
                </expand>
            </section>
        </when>
        <when value="lasso">
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty (glmnet's lambda); 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="penalty">Penalty</option>
                </expand>
            </section>
        </when>
        <when value="elastic-net">
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty (glmnet's lambda); 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <param name="l1_ratio" type="float" label="L1 ratio" help="Share of the penalty that is the lasso's (glmnet's alpha). Takes a number, at least 0.01, at most 1. (l1_ratio)" value="0.5" min="0.01" max="1.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="penalty">Penalty</option>
                    <option value="l1_ratio">L1 ratio</option>
                </expand>
            </section>
        </when>
        <when value="pls-da">
            <param name="n_components" type="integer" label="Number of components" help="Number of components; 0 chooses it. Takes a whole number, at least 0, at most 100. (n_components)" value="0" min="0" max="100" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="n_components">Number of components</option>
                </expand>
            </section>
        </when>
        <when value="ridge">
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty, per sample or event; 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="penalty">Penalty</option>
                </expand>
            </section>
        </when>
        <when value="robust-ridge">
            <param name="penalty" type="float" label="Penalty" help="Strength of the penalty, per sample or event; 0 chooses it. Takes a number, at least 0. (penalty)" value="0.0" min="0.0" />
            <section name="advanced" title="Advanced parameters" expanded="false">
                <expand macro="tuning">
                    <option value="penalty">Penalty</option>
                </expand>
            </section>
        </when>
        <when value="cox" />
    </xml>
    <xml name="classifier_citations">
        <citation type="doi">10.1080/01621459.1989.10478752</citation>
        <citation type="doi">10.1007/BF00994018</citation>
        <citation type="doi">10.1023/A:1010933404324</citation>
        <citation type="doi">10.1038/s41598-023-30306-7</citation>
        <citation type="doi">10.1016/j.isci.2023.108006</citation>
    </xml>
    <token name="@CLASSIFIER_HELP@">
- **logistic**: Logistic regression with an L2 penalty.
- **lda**: Linear discriminant analysis with outliers clipped and correlations shrunk. Inner cross-validation calibrates its probabilities.
- **gaussian**: Regularised linear and quadratic discriminants, blended and calibrated by inner cross-validation. Friedman 1989, doi:10.1080/01621459.1989.10478752.
- **svm**: Linear support vector machine, one for each pair of classes. At most 10,000 samples. Cortes and Vapnik 1995, doi:10.1007/BF00994018.
- **rf**: Random forest. Breiman 2001, doi:10.1023/A:1010933404324.
- **ssvm**: Sparse (L1) support vector machine, one for each pair of classes. At most 10,000 samples. Sharma et al. 2023, doi:10.1038/s41598-023-30306-7.
- **ann**: A feed-forward neural network. Sharma et al. 2023, doi:10.1038/s41598-023-30306-7.
- **ce**: Centroid-Encoder, with a softmax layer attached and fine-tuned. Ghosh and Kirby, JMLR 23; Sharma et al. 2023, doi:10.1038/s41598-023-30306-7.
- **dcldl**: An ensemble of neural networks trained with a center loss. Tsai et al. 2023, doi:10.1016/j.isci.2023.108006.
- **lasso**: Logistic, linear or Cox regression with an L1 penalty, whose strength is by default chosen by inner cross-validation.
- **elastic-net**: The lasso with an L2 penalty too. The strength of both is by default chosen by inner cross-validation.
- **pls-da**: Logistic regression on partial least squares components, whose number is by default chosen by inner cross-validation.
- **ridge**: Linear or Cox regression with an L2 penalty, by default chosen by leaving out one subject at a time.
- **robust-ridge**: Ridge or ridge Cox regression for a selected panel, with outliers clipped and a penalty that allows for the selection.
- **cox**: Cox's proportional hazards model with no penalty, for a few features.
</token>
    <xml name="correction_options">
        <option value="center">center: Move each batch's mean to the mean of the training batches' means.</option>
        <option value="limma">limma: Remove batch and covariate effects as limma's removeBatchEffect does. Needs R.</option>
    </xml>
    <xml name="correction_cases">
        <when value="center" />
        <when value="limma">
            <param name="covariates" type="text" label="Covariates" help="Columns whose effect is removed too. (covariates)" value="" optional="true" />
        </when>
    </xml>
    <xml name="correction_citations">
        <citation type="doi">10.1093/nar/gkv007</citation>
    </xml>
    <token name="@CORRECTION_HELP@">
- **center**: Move each batch's mean to the mean of the training batches' means.
- **limma**: Remove batch and covariate effects as limma's removeBatchEffect does. Needs R. Ritchie et al. 2015, doi:10.1093/nar/gkv007.
</token>
    <xml name="reader_options">
        <option value="h5mu">h5mu: MuData's HDF5 file, with several omics.</option>
        <option value="h5ad">h5ad: AnnData's HDF5 file.</option>
        <option value="geo">geo: A GEO series matrix, with its samples' characteristics.</option>
        <option value="somascan">somascan: A SomaScan ADAT file.</option>
        <option value="gct">gct: A GCT file of version 1.2 or 1.3.</option>
        <option value="perseus">perseus: A matrix that Perseus saved, with its groups.</option>
        <option value="olink">olink: Olink's long or wide table, or its Parquet file.</option>
        <option value="metabolon">metabolon: Metabolon's workbook.</option>
        <option value="nightingale">nightingale: Nightingale's workbook.</option>
        <option value="maxquant">maxquant: MaxQuant's proteinGroups.txt.</option>
        <option value="fragpipe-tmt">fragpipe-tmt: FragPipe's TMT report, such as abundance_protein_MD.tsv.</option>
        <option value="fragpipe">fragpipe: FragPipe's combined_protein.tsv.</option>
        <option value="spectronaut">spectronaut: A Spectronaut pivot report, or a long one.</option>
        <option value="diann">diann: DIA-NN's main report, or a matrix such as its pg_matrix.</option>
        <option value="proteome-discoverer">proteome-discoverer: The proteins table of Proteome Discoverer.</option>
        <option value="peaks">peaks: The proteins table of PEAKS Studio or PEAKS Online.</option>
        <option value="counts">counts: A file of read counts for each sample, from HTSeq, STAR, salmon and others.</option>
        <option value="featurecounts">featurecounts: The table of featureCounts, with a column for each sample.</option>
        <option value="table">table: Any table of samples and features: CSV, TSV or a workbook, with samples in rows or columns.</option>
        <option value="cel">cel: Affymetrix CEL files, with their CDF file, summarised by RMA. Needs R.</option>
        <option value="rds">rds: An ExpressionSet or SummarizedExperiment that R saved with saveRDS.</option>
    </xml>
    <xml name="reader_cases">
        <when value="h5mu" />
        <when value="h5ad">
            <param name="layer" type="text" label="Layer" help="Of an .h5ad file, the layer to take in place of X, or raw. (layer)" value="" optional="true" />
        </when>
        <when value="geo">
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="somascan">
            <param name="controls" type="select" label="Controls" help="Control samples and control assays. (controls)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="gct">
            <param name="samples_in" type="select" label="Samples in" help="Whether each row or each column is a sample. (samples_in)">
                <option value="auto" selected="true">auto</option>
                <option value="rows">rows</option>
                <option value="columns">columns</option>
            </param>
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="perseus">
            <param name="samples_in" type="select" label="Samples in" help="Whether each row or each column is a sample. (samples_in)">
                <option value="auto" selected="true">auto</option>
                <option value="rows">rows</option>
                <option value="columns">columns</option>
            </param>
            <param name="values" type="text" label="Values" help="Of the main columns, the only ones to take. (values)" value="" optional="true" />
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="olink">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="npx">npx</option>
                <option value="quantified">quantified</option>
                <option value="pc-normalized">pc-normalized</option>
            </param>
            <param name="controls" type="select" label="Controls" help="Control samples and control assays. (controls)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="lookalikes" type="select" label="Samples named like controls" help="Samples such as NC1 or PC1, which may be the plate's controls or patients. (lookalikes)">
                <option value="auto" selected="true">auto</option>
                <option value="drop">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="metabolon">
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="nightingale">
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="maxquant">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="lfq">lfq</option>
                <option value="reporter">reporter</option>
                <option value="ratio">ratio</option>
                <option value="intensity">intensity</option>
                <option value="ibaq">ibaq</option>
            </param>
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="fragpipe-tmt">
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="fragpipe">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="maxlfq">maxlfq</option>
                <option value="intensity">intensity</option>
                <option value="spectral-count">spectral-count</option>
            </param>
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="spectronaut">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="quantity">quantity</option>
                <option value="ms2">ms2</option>
                <option value="ms1">ms1</option>
                <option value="log2">log2</option>
            </param>
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="diann">
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="proteome-discoverer">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="normalized">normalized</option>
                <option value="abundance">abundance</option>
                <option value="scaled">scaled</option>
            </param>
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="peaks">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="area">area</option>
                <option value="intensity">intensity</option>
            </param>
            <param name="contaminants" type="select" label="Contaminants" help="Contaminant lists hold human albumin and keratins too. (contaminants)">
                <option value="drop" selected="true">drop</option>
                <option value="keep">keep</option>
            </param>
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="counts">
            <param name="quantity" type="select" label="Quantity" help="The values to take; auto is the first of these that the file has. (quantity)">
                <option value="auto" selected="true">auto</option>
                <option value="unstranded">unstranded</option>
                <option value="forward">forward</option>
                <option value="reverse">reverse</option>
            </param>
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="featurecounts">
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="table">
            <param name="samples_in" type="select" label="Samples in" help="Whether each row or each column is a sample. (samples_in)">
                <option value="auto" selected="true">auto</option>
                <option value="rows">rows</option>
                <option value="columns">columns</option>
            </param>
            <param name="header" type="select" label="Header" help="Whether the first line names the columns. (header)">
                <option value="auto" selected="true">auto</option>
                <option value="yes">yes</option>
                <option value="no">no</option>
            </param>
            <param name="id_column" type="text" label="ID column" help="The column that names the rows. (id_column)" value="" optional="true" />
            <param name="annotations" type="text" label="Annotations" help="Columns or rows that are no measurements: A,B,FIRST:LAST. (annotations)" value="" optional="true" />
            <param name="values" type="text" label="Values" help="The only ones that are: FIRST:LAST, or a wildcard: '* Area'. (values)" value="" optional="true" />
            <param name="table" type="text" label="Table" help="Of several tables or sheets, its number or title. (table)" value="" optional="true" />
            <param name="missing" type="text" label="Missing" help="More cells that mean a gap, such as &amp;lt;LOD,0. &amp;lt;* is any that starts with &amp;lt;. (missing)" value="" optional="true" />
            <param name="decimal" type="select" label="Decimal mark" help="As in 1.5 or 1,5. (decimal)">
                <option value="auto" selected="true">auto</option>
                <option value="point">point</option>
                <option value="comma">comma</option>
            </param>
            <section name="advanced" title="Advanced parameters" expanded="false">
                <param name="encoding" type="select" label="Encoding" help="Of the measurements' files. Excel on Windows writes cp1252, or utf-16 as Unicode Text. (encoding)">
                    <option value="utf-8" selected="true">utf-8</option>
                    <option value="utf-16">utf-16</option>
                    <option value="cp1252">cp1252</option>
                    <option value="cp1250">cp1250</option>
                    <option value="cp1251">cp1251</option>
                    <option value="mac-roman">mac-roman</option>
                    <option value="gbk">gbk</option>
                    <option value="cp932">cp932</option>
                </param>
            </section>
        </when>
        <when value="cel" />
        <when value="rds">
            <param name="assay" type="text" label="Assay" help="The assay to use; auto is X, exprs or the first. (assay)" value="auto" optional="true" />
        </when>
    </xml>
    <xml name="reader_citations">
        <citation type="doi">10.1093/biostatistics/4.2.249</citation>
    </xml>
    <token name="@READER_HELP@">
- **h5mu**: MuData's HDF5 file, with several omics.
- **h5ad**: AnnData's HDF5 file.
- **geo**: A GEO series matrix, with its samples' characteristics.
- **somascan**: A SomaScan ADAT file.
- **gct**: A GCT file of version 1.2 or 1.3.
- **perseus**: A matrix that Perseus saved, with its groups.
- **olink**: Olink's long or wide table, or its Parquet file.
- **metabolon**: Metabolon's workbook.
- **nightingale**: Nightingale's workbook.
- **maxquant**: MaxQuant's proteinGroups.txt.
- **fragpipe-tmt**: FragPipe's TMT report, such as abundance\_protein\_MD.tsv.
- **fragpipe**: FragPipe's combined\_protein.tsv.
- **spectronaut**: A Spectronaut pivot report, or a long one.
- **diann**: DIA-NN's main report, or a matrix such as its pg\_matrix.
- **proteome-discoverer**: The proteins table of Proteome Discoverer.
- **peaks**: The proteins table of PEAKS Studio or PEAKS Online.
- **counts**: A file of read counts for each sample, from HTSeq, STAR, salmon and others.
- **featurecounts**: The table of featureCounts, with a column for each sample.
- **table**: Any table of samples and features: CSV, TSV or a workbook, with samples in rows or columns.
- **cel**: Affymetrix CEL files, with their CDF file, summarised by RMA. Needs R. Irizarry et al. 2003, doi:10.1093/biostatistics/4.2.249.
- **rds**: An ExpressionSet or SummarizedExperiment that R saved with saveRDS.
</token>
    <xml name="import_fields">
        <param name="sheet" type="data" label="Sample sheet" help="A table or workbook with a row for each sample: its name, diagnosis, patient and so on." optional="true" argument="--samples" format="data" />
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
        <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
        <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
        <param type="boolean" label="Zero means not detected" help="For a plain table from label-free mass spectrometry, where a gap is a low value. Vendors' files are recognised as such." checked="false" argument="--label-free" truevalue="--label-free" falsevalue="" />
    </xml>
    <xml name="import_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
        </section>
    </xml>
    <xml name="import_more">
        <section name="more" title="Matching names" expanded="false">
            <repeat name="member_list" title="Of a zip archive, the file to take">
                <param type="text" label="Of a zip archive, the file to take" help="Its name, or a wildcard such as '*.csv'. By default, the only one that holds measurements." value="" optional="false" argument="--member">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <repeat name="modality_list" title="Name of each file's modality">
                <param type="text" label="Name of each file's modality" help="For several omics of the same patients, such as rna,protein for two files. The result is a MuData file." value="" optional="false" argument="--modality">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="The sheet's column of sample names" help="By default, the one that matches the most." value="" optional="true" argument="--sample-column" />
            <param type="text" label="Join the sheet on this column, not on the samples' names" help="Such as subject, for a sheet with a row for each patient." value="" optional="true" argument="--match" />
            <param type="text" label="Of several tables in the sheet, the one to take" help="Its number or title." value="" optional="true" argument="--samples-table" />
            <repeat name="patterns" title="Columns from the samples' names">
                <param type="text" label="Columns from the samples' names" help="A regular expression, whose named groups each become a column. For a sample F1T2, '(?P&amp;lt;subject&amp;gt;(?P&amp;lt;label&amp;gt;[A-Z])\d+)' gives the subject F1 and the label F." value="" optional="false" argument="--pattern">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="select" label="If a name occurs twice" help="" argument="--duplicates">
                <option value="refuse" selected="true">Stop and say which</option>
                <option value="mean">Take the mean</option>
            </param>
            <param type="select" label="If a spreadsheet has turned gene names into dates" help="" argument="--gene-dates">
                <option value="refuse" selected="true">Stop and say which</option>
                <option value="drop">Leave those genes out</option>
                <option value="keep">Keep the dates</option>
            </param>
            <param name="gene_map" type="data" label="Table of features and their genes" help="Such as a microarray's probe annotation." optional="true" argument="--map" format="txt" />
            <param type="boolean" label="Match features by gene symbol" help="For joining files from different platforms, which name the same gene or protein differently." checked="false" argument="--by-symbol" truevalue="--by-symbol" falsevalue="" />
        </section>
    </xml>
    <xml name="import_text">
        <section name="text" title="If the job stopped at a cell or an encoding" expanded="false">
            <param type="text" label="Cells that look like missing values but are real" help="Such as NA,9999." value="" optional="true" argument="--literal" />
            <param type="select" label="Encoding of the sample sheet" help="For text that is not UTF-8. Excel on Windows writes cp1252, or utf-16 as Unicode Text." argument="--samples-encoding">
                <option value="utf-8" selected="true">utf-8</option>
                <option value="utf-16">utf-16</option>
                <option value="cp1252">cp1252</option>
                <option value="cp1250">cp1250</option>
                <option value="cp1251">cp1251</option>
                <option value="mac-roman">mac-roman</option>
                <option value="gbk">gbk</option>
                <option value="cp932">cp932</option>
            </param>
            <param type="select" label="Encoding of the table of features and their genes" help="" argument="--map-encoding">
                <option value="utf-8" selected="true">utf-8</option>
                <option value="utf-16">utf-16</option>
                <option value="cp1252">cp1252</option>
                <option value="cp1250">cp1250</option>
                <option value="cp1251">cp1251</option>
                <option value="mac-roman">mac-roman</option>
                <option value="gbk">gbk</option>
                <option value="cp932">cp932</option>
            </param>
        </section>
    </xml>
    <token name="@IMPORT_FILES@">
$link('samples', $sheet)
$link('gene_map', $more.gene_map)
</token>
    <token name="@IMPORT_OPTIONS@">
$linked('--samples', 'samples', $sheet)
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $subject)
$option('--batch', $batch)
$option('--cohort', $cohort)
#for $row in $more.member_list
$option('--member', $row.member)
#end for
#for $row in $more.modality_list
$option('--modality', $row.modality)
#end for
$label_free
$option('--sample-column', $more.sample_column)
$option('--match', $more.match)
$option('--samples-table', $more.samples_table)
#for $row in $more.patterns
$option('--pattern', $row.pattern)
#end for
$option('--duplicates', $more.duplicates)
$option('--gene-dates', $more.gene_dates)
$linked('--map', 'gene_map', $more.gene_map)
$more.by_symbol
$option('--literal', $text.literal)
$option('--samples-encoding', $text.samples_encoding)
$option('--map-encoding', $text.map_encoding)
</token>
    <xml name="qc_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="text" label="Further columns to colour by" help="Such as age,sex. The outcome, batch and cohort are always shown." value="" optional="true" argument="--color" />
    </xml>
    <xml name="qc_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
        </section>
    </xml>
    <xml name="qc_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
        </section>
    </xml>
    <token name="@QC_FILES@">
</token>
    <token name="@QC_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--color', $color)
</token>
    <xml name="discover_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <param type="integer" label="Largest panel" help="The search takes fewer if there is no evidence for more." value="20" min="1" max="500" argument="--max-features" />
        <yield />
        <param type="data" label="Second cohort" help="Other patients on whom the final model is scored, with the same names for features, columns and classes." optional="true" argument="--test" format="h5ad" />
        <param type="data" label="Choose only among these features" help="One on each line, such as those that both cohorts measure." optional="true" argument="--features" format="txt" />
    </xml>
    <xml name="discover_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="discover_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
            <repeat name="test_cohort_list" title="Cohort to set aside">
                <param type="text" label="Cohort to set aside" help="A value of the column of cohorts. Its patients have no part in the model, which is then scored on them." value="" optional="false" argument="--test-cohort">
                    <validator type="empty_field" />
                </param>
            </repeat>
        </section>
    </xml>
    <xml name="discover_extras">
        <section name="extras" title="Permutation test and clinical use" expanded="false">
            <param type="text" label="Clinical columns to put into the model" help="Such as age,sex. The panel is chosen for what it adds to them, and new samples need them too." value="" optional="true" argument="--include" />
            <param type="integer" label="Runs with shuffled classes" help="These give a p-value. Each takes as long as the real run, and 999 allow p = 0.001. By default, discover shuffles until the answer is settled, unless the cohort is large, and evaluate does not shuffle." optional="true" min="0" max="100000" argument="--permutations" />
            <param type="float" label="Share of cases where the test would be used" help="Such as 0.05. Predictive values and the decision curve are given for it. By default, it is the share in this cohort." optional="true" min="1e-06" max="0.999999" argument="--prevalence" />
            <param type="float" label="Specificity to aim for" help="Such as 0.9. A threshold is set for it, which takes six times as long." optional="true" min="0.01" max="0.999" argument="--specificity" />
            <param type="text" label="Clinical columns to compare with" help="Such as age,sex. Shows what the measurements add to these alone, in the patients who have all of them. For survival, the default is any columns named age, sex, stage or grade, and the word none declines that." value="" optional="true" argument="--covariates" />
            <param type="float" label="Share of the model's weight that new samples may lack" help="A feature that was not measured gets its training median. Samples are refused if such features carry more of the model than this." value="0.4" min="0.0" max="1.0" argument="--max-absent" />
            <param type="boolean" label="Match features by gene symbol" help="For files from different platforms, which name the same gene or protein differently." checked="false" argument="--by-symbol" truevalue="--by-symbol" falsevalue="" />
            <repeat name="params_list" title="A method's parameter">
                <param name="params" type="text" label="A method's parameter" help="Such as impute=min, or METHOD.NAME=VALUE where several have it." value="" optional="false" argument="--param">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="boolean" label="Save the model even if it holds patients' values" help="That is so with mds, isomap, lle, tsne or umap, and with batch correction where a batch holds one patient. Anyone who gets such a model can read those values." checked="false" argument="--allow-patient-data" truevalue="--allow-patient-data" falsevalue="" />
        </section>
    </xml>
    <token name="@DISCOVER_FILES@">
$link('test', $test)
$link('features', $features)
</token>
    <token name="@DISCOVER_OPTIONS@">
$option('--label', $label)
$option('--max-features', $max_features)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
$option('--include', $extras.include)
$linked('--test', 'test', $test)
#for $row in $samples.test_cohort_list
$option('--test-cohort', $row.test_cohort)
#end for
$option('--permutations', $extras.permutations)
$option('--prevalence', $extras.prevalence)
$option('--specificity', $extras.specificity)
$option('--covariates', $extras.covariates)
$option('--max-absent', $extras.max_absent)
$extras.by_symbol
#for $row in $extras.params_list
$option('--param', $row.params)
#end for
$linked('--features', 'features', $features)
$extras.allow_patient_data
</token>
    <xml name="predict_fields">
        <yield />
        <param type="text" label="Column that says whose sample it is" help="Only for the interval of the score, if the column has another name here than in training." value="" optional="true" argument="--subject" />
        <param type="text" label="Column with each sample's batch" help="Only for a model with batch correction, if the column has another name here." value="" optional="true" argument="--batch" />
        <param type="float" label="Share of the model's weight that new samples may lack" help="A feature that was not measured gets its training median. Samples are refused if such features carry more of the model than this." value="0.4" min="0.0" max="1.0" argument="--max-absent" />
        <param type="boolean" label="Match features by gene symbol" help="For files from different platforms, which name the same gene or protein differently." checked="false" argument="--by-symbol" truevalue="--by-symbol" falsevalue="" />
    </xml>
    <token name="@PREDICT_FILES@">
</token>
    <token name="@PREDICT_OPTIONS@">
$option('--subject', $subject)
$option('--batch', $batch)
$option('--max-absent', $max_absent)
$by_symbol
</token>
    <xml name="calibrate_fields">
        <param type="text" label="Column with each local sample's class" help="If the classes are known." value="" optional="true" argument="--label" />
        <yield />
        <param type="boolean" label="All local samples are controls" help="Such as ten or more healthy donors." checked="false" argument="--controls" truevalue="--controls" falsevalue="" />
        <repeat name="mix_list" title="Share of a class among the local samples">
            <param type="text" label="Share of a class among the local samples" help="If only the shares are known. Give one for each class, such as AD=0.3 and control=0.7. For a number or for survival, the word training says that the patients are like those who trained the model." value="" optional="false" argument="--mix">
                <validator type="empty_field" />
            </param>
        </repeat>
        <param type="float" label="Share of the model's weight that new samples may lack" help="A feature that was not measured gets its training median. Samples are refused if such features carry more of the model than this." value="0.4" min="0.0" max="1.0" argument="--max-absent" />
        <param type="boolean" label="Match features by gene symbol" help="For files from different platforms, which name the same gene or protein differently." checked="false" argument="--by-symbol" truevalue="--by-symbol" falsevalue="" />
    </xml>
    <xml name="calibrate_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
        </section>
    </xml>
    <xml name="calibrate_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples, and the column has another name here than in training." value="" optional="true" argument="--subject" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
        </section>
    </xml>
    <token name="@CALIBRATE_FILES@">
</token>
    <token name="@CALIBRATE_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$controls
#for $row in $mix_list
$option('--mix', $row.mix)
#end for
$option('--subject', $samples.subject)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--max-absent', $max_absent)
$by_symbol
</token>
    <xml name="preprocess_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
    </xml>
    <xml name="preprocess_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="preprocess_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
        </section>
    </xml>
    <token name="@PREPROCESS_FILES@">
</token>
    <token name="@PREPROCESS_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
</token>
    <xml name="select_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
    </xml>
    <xml name="select_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="select_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
        </section>
    </xml>
    <token name="@SELECT_FILES@">
</token>
    <token name="@SELECT_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
</token>
    <xml name="reduce_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="text" label="Column to colour the figure by" help="Such as the batch or the age. By default, the outcome." value="" optional="true" argument="--color" />
    </xml>
    <xml name="reduce_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="reduce_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
        </section>
    </xml>
    <token name="@REDUCE_FILES@">
</token>
    <token name="@REDUCE_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
$option('--color', $color)
</token>
    <xml name="evaluate_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="data" label="A panel that was chosen elsewhere" help="The panel from discover or select, or one feature on each line. It takes the place of the file's feature selection, and cannot be scored on the patients that chose it." optional="true" argument="--features" format="txt" />
    </xml>
    <xml name="evaluate_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="evaluate_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
            <repeat name="test_cohort_list" title="Cohort to set aside">
                <param type="text" label="Cohort to set aside" help="A value of the column of cohorts. Its patients have no part in the model, which is then scored on them." value="" optional="false" argument="--test-cohort">
                    <validator type="empty_field" />
                </param>
            </repeat>
        </section>
    </xml>
    <xml name="evaluate_extras">
        <section name="extras" title="Permutation test and clinical use" expanded="false">
            <param type="text" label="Clinical columns to put into the model" help="Such as age,sex. The panel is chosen for what it adds to them, and new samples need them too." value="" optional="true" argument="--include" />
            <param type="integer" label="Runs with shuffled classes" help="These give a p-value. Each takes as long as the real run, and 999 allow p = 0.001. By default, discover shuffles until the answer is settled, unless the cohort is large, and evaluate does not shuffle." optional="true" min="0" max="100000" argument="--permutations" />
            <param type="float" label="Share of cases where the test would be used" help="Such as 0.05. Predictive values and the decision curve are given for it. By default, it is the share in this cohort." optional="true" min="1e-06" max="0.999999" argument="--prevalence" />
            <param type="float" label="Specificity to aim for" help="Such as 0.9. A threshold is set for it, which takes six times as long." optional="true" min="0.01" max="0.999" argument="--specificity" />
            <param type="text" label="Clinical columns to compare with" help="Such as age,sex. Shows what the measurements add to these alone, in the patients who have all of them. For survival, the default is any columns named age, sex, stage or grade, and the word none declines that." value="" optional="true" argument="--covariates" />
            <param type="float" label="Share of the model's weight that new samples may lack" help="A feature that was not measured gets its training median. Samples are refused if such features carry more of the model than this." value="0.4" min="0.0" max="1.0" argument="--max-absent" />
            <param type="boolean" label="Match features by gene symbol" help="For files from different platforms, which name the same gene or protein differently." checked="false" argument="--by-symbol" truevalue="--by-symbol" falsevalue="" />
        </section>
    </xml>
    <token name="@EVALUATE_FILES@">
$link('features', $features)
</token>
    <token name="@EVALUATE_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
$option('--include', $extras.include)
$linked('--features', 'features', $features)
#for $row in $samples.test_cohort_list
$option('--test-cohort', $row.test_cohort)
#end for
$option('--permutations', $extras.permutations)
$option('--prevalence', $extras.prevalence)
$option('--specificity', $extras.specificity)
$option('--covariates', $extras.covariates)
$option('--max-absent', $extras.max_absent)
$extras.by_symbol
</token>
    <xml name="compare_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="text" label="Clinical columns to put into the model" help="Such as age,sex. The panel is chosen for what it adds to them, and new samples need them too." value="" optional="true" argument="--include" />
    </xml>
    <xml name="compare_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="compare_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
        </section>
    </xml>
    <token name="@COMPARE_FILES@">
</token>
    <token name="@COMPARE_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
$option('--include', $include)
</token>
    <xml name="fit_fields">
        <param type="text" label="Column with each sample's class" help="Such as the diagnosis. Needed only once, since the file remembers it." value="" optional="true" argument="--label" />
        <yield />
        <param type="text" label="Clinical columns to put into the model" help="Such as age,sex. The panel is chosen for what it adds to them, and new samples need them too." value="" optional="true" argument="--include" />
        <param type="data" label="A panel that was chosen elsewhere" help="The panel from discover or select, or one feature on each line. It takes the place of the file's feature selection, and cannot be scored on the patients that chose it." optional="true" argument="--features" format="txt" />
        <param type="float" label="Specificity to aim for" help="Such as 0.9. A threshold is set for it, which takes six times as long." optional="true" min="0.01" max="0.999" argument="--specificity" />
        <param type="boolean" label="Save the model even if it holds patients' values" help="That is so with mds, isomap, lle, tsne or umap, and with batch correction where a batch holds one patient. Anyone who gets such a model can read those values." checked="false" argument="--allow-patient-data" truevalue="--allow-patient-data" falsevalue="" />
    </xml>
    <xml name="fit_outcome">
        <section name="outcome" title="A number or survival, in place of a class" expanded="false">
            <param type="text" label="Column with each sample's number" help="In place of a class, such as the age or a dose." value="" optional="true" argument="--outcome" />
            <param type="text" label="Column with the time to the event" help="For survival: the time from the sampling to the event, or else to the last contact." value="" optional="true" argument="--time" />
            <param type="text" label="Column that says whether the event happened" help="With 1 and 0, yes and no, or dead and alive. For other codes, add the one that means an event, as in status=2." value="" optional="true" argument="--event" />
            <param type="text" label="Times at which to predict survival" help="Such as 1,3,5, in the units of the time column. By default, round times by which a quarter, half and three quarters of the events had happened." value="" optional="true" argument="--horizons" />
        </section>
    </xml>
    <xml name="fit_samples">
        <section name="samples" title="Patients, batches and subsets" expanded="false">
            <param type="text" label="Column that says whose sample it is" help="Needed if anyone gave several samples. Without it, dcltool looks for such a column, and stops to ask where it is unsure. The word none says that every sample is from another person." value="" optional="true" argument="--subject" />
            <param type="text" label="Column with each sample's batch" help="Such as the plate or run. The word none forgets what an earlier step set." value="" optional="true" argument="--batch" />
            <param type="text" label="Column with each sample's cohort" help="Such as the site or study. Each cohort may be on its own scale, and each is held out in turn. The word none forgets what an earlier step set." value="" optional="true" argument="--cohort" />
            <param type="text" label="Of two classes, the one to detect" help="Sensitivity refers to this class. By default, it is the one that is not named like a control." value="" optional="true" argument="--positive" />
            <repeat name="subsets" title="Use only these samples">
                <param type="text" label="Use only these samples" help="A column and its values, such as stage=mild,severe. The word none forgets what an earlier step set." value="" optional="false" argument="--only">
                    <validator type="empty_field" />
                </param>
            </repeat>
            <param type="text" label="Class edges, for a numeric class column" help="0,8,16 gives the classes above 0 up to 8, and above 8 up to 16. The word none forgets what an earlier step set." value="" optional="true" argument="--bins" />
            <param type="text" label="Edge between early and late" help="One of the inner class edges. Early against late is then scored too. The word none forgets what an earlier step set." value="" optional="true" argument="--cut" />
            <param type="integer" label="Random seed" help="At first 0, and then remembered. The same seed gives the same result." optional="true" min="0" max="2147483647" argument="--seed" />
        </section>
    </xml>
    <token name="@FIT_FILES@">
$link('features', $features)
</token>
    <token name="@FIT_OPTIONS@">
$option('--label', $label)
$option('--outcome', $outcome.outcome)
$option('--time', $outcome.time)
$option('--event', $outcome.event)
$option('--subject', $samples.subject)
$option('--batch', $samples.batch)
$option('--cohort', $samples.cohort)
$option('--positive', $samples.positive)
$option('--horizons', $outcome.horizons)
#for $row in $samples.subsets
$option('--only', $row.only)
#end for
$option('--bins', $samples.bins)
$option('--cut', $samples.cut)
$option('--seed', $samples.seed)
$option('--include', $include)
$linked('--features', 'features', $features)
$option('--specificity', $specificity)
$allow_patient_data
</token>
    <xml name="pathways_fields">
        <yield />
        <param type="data" label="Gene sets" help="In GMT format, as MSigDB offers them." optional="false" argument="--gmt" format="txt" />
        <param name="gene_map" type="data" label="Table of features and their genes" help="Such as a microarray's probe annotation." optional="true" argument="--map" format="txt" />
        <param type="text" label="Feature column that holds the genes" help="By default, one named like symbol or gene, or else the features' names." value="" optional="true" argument="--gene-column" />
        <param type="integer" label="Measured genes that a set needs" help="" value="1" min="0" argument="--min-size" />
        <param type="text" label="An earlier selection, in place of the latest" help="The name of its method." value="" optional="true" argument="--method" />
    </xml>
    <token name="@PATHWAYS_FILES@">
$link('gmt', $gmt)
$link('gene_map', $gene_map)
</token>
    <token name="@PATHWAYS_OPTIONS@">
$linked('--gmt', 'gmt', $gmt)
$linked('--map', 'gene_map', $gene_map)
$option('--gene-column', $gene_column)
$option('--min-size', $min_size)
$option('--method', $method)
</token>
    <xml name="export_fields">
        <yield />
    </xml>
    <token name="@EXPORT_FILES@">
</token>
    <token name="@EXPORT_OPTIONS@">
</token>
    <token name="@LABEL_SELECTOR@">Feature selection</token>
    <token name="@LABEL_REDUCER@">Dimension reduction</token>
    <token name="@LABEL_CLASSIFIER@">Classifier</token>
    <token name="@LABEL_CORRECT@">Batch correction</token>
    <token name="@LABEL_FORMAT@">Format</token>
    <token name="@LABEL_RECIPES@">Recipes to compare</token>
    <token name="@LABEL_RETRAIN@">Carry only the features over</token>
    <xml name="field_test">
        <param type="data" label="Second cohort" help="Other patients on whom the final model is scored, with the same names for features, columns and classes." optional="false" argument="--test" format="h5ad" />
    </xml>
    <xml name="field_folds">
        <param type="integer" label="Folds" help="How many shares there are." value="5" min="2" argument="--folds" />
    </xml>
    <xml name="field_repeats">
        <param type="integer" label="Repeats" help="How often the shares are drawn anew." value="3" min="1" max="1000" argument="--repeats" />
    </xml>
    <xml name="field_cv_kfold">
        <param type="select" label="What is held out in turn" help="By default, a share of the patients. All samples of a patient stay on one side." argument="--cv">
            <option value="kfold" selected="true">A share of the patients (k-fold)</option>
            <option value="loso">One patient (leave one subject out)</option>
            <option value="batch">One batch</option>
        </param>
    </xml>
    <xml name="field_cv_loso">
        <param type="select" label="What is held out in turn" help="By default, a share of the patients. All samples of a patient stay on one side." argument="--cv">
            <option value="kfold">A share of the patients (k-fold)</option>
            <option value="loso" selected="true">One patient (leave one subject out)</option>
            <option value="batch">One batch</option>
        </param>
    </xml>
</macros>
