// Every module, with none of the pipeline's configuration. Prints each output as a line of JSON.

include { DCLTOOL_COLLECT } from '../modules/dcltool/collect/main'
include { DCLTOOL_DISCOVER } from '../modules/dcltool/discover/main'
include { DCLTOOL_EVALUATE } from '../modules/dcltool/evaluate/main'
include { DCLTOOL_EXPORT } from '../modules/dcltool/export/main'
include { DCLTOOL_FIT } from '../modules/dcltool/fit/main'
include { DCLTOOL_IMPORT } from '../modules/dcltool/import/main'
include { DCLTOOL_PATHWAYS } from '../modules/dcltool/pathways/main'
include { DCLTOOL_PREDICT } from '../modules/dcltool/predict/main'
include { DCLTOOL_PREPROCESS } from '../modules/dcltool/preprocess/main'
include { DCLTOOL_REDUCE } from '../modules/dcltool/reduce/main'
include { DCLTOOL_SELECT } from '../modules/dcltool/select/main'
include { stageable } from '../modules/dcltool/words'

workflow {
    def files = params.files.collectEntries { key, name -> [key, stageable(launchDir.resolve(name))] }
    def splitting = ['--folds', 2, '--repeats', 1]

    DCLTOOL_IMPORT([[id: params.id], files.table, files.samples, files.genes], ['--label', params.label])
    DCLTOOL_PREPROCESS(DCLTOOL_IMPORT.out.h5ad, ['--normalize', 'median'])
    DCLTOOL_SELECT(DCLTOOL_PREPROCESS.out.h5ad, ['--method', 'anova', '--n-features', 4])
    DCLTOOL_PATHWAYS(DCLTOOL_SELECT.out.h5ad.map { row -> row + [files.gmt, files.genes] }, [])
    DCLTOOL_REDUCE(DCLTOOL_SELECT.out.h5ad, ['--method', 'pca'])
    DCLTOOL_EXPORT(DCLTOOL_REDUCE.out.h5ad, [])
    DCLTOOL_FIT(DCLTOOL_REDUCE.out.h5ad.map { row -> row + [[]] }, [])
    DCLTOOL_PREDICT(DCLTOOL_IMPORT.out.h5ad.join(DCLTOOL_FIT.out.model), [])
    DCLTOOL_EVALUATE(DCLTOOL_IMPORT.out.h5ad.map { row -> row + [[], files.panel, []] }, splitting)
    DCLTOOL_DISCOVER(DCLTOOL_IMPORT.out.h5ad.map { row -> row + [[], files.panel, []] }, splitting)
    DCLTOOL_COLLECT(DCLTOOL_EVALUATE.out.results, [])

    def outputs = [
        features: DCLTOOL_SELECT.out.table,
        panel_plot: DCLTOOL_SELECT.out.plot,
        map: DCLTOOL_REDUCE.out.plot,
        pathways: DCLTOOL_PATHWAYS.out.scores,
        heat_map: DCLTOOL_PATHWAYS.out.plot,
        rds: DCLTOOL_EXPORT.out.rds,
        model: DCLTOOL_FIT.out.model,
        predictions: DCLTOOL_PREDICT.out.predictions,
        evaluation: DCLTOOL_EVALUATE.out.results,
        discovered: DCLTOOL_DISCOVER.out.model,
        comparison: DCLTOOL_COLLECT.out.comparison,
    ]
    outputs.each { name, output ->
        output.view { meta, path -> groovy.json.JsonOutput.toJson([name, meta.id, path.toString()]) }
    }
    channel.topic('versions').view { row -> groovy.json.JsonOutput.toJson(['version'] + row) }
}
