#!/usr/bin/env nextflow

// A pipeline of your own, with three of the modules. limma needs the R plugin.
//
//     nextflow run nextflow/example/main.nf --table values.csv --samples samples.csv --label COL

include { DCLTOOL_IMPORT } from '../modules/dcltool/import/main'
include { DCLTOOL_SELECT } from '../modules/dcltool/select/main'
include { DCLTOOL_EVALUATE } from '../modules/dcltool/evaluate/main'
include { stageable } from '../modules/dcltool/words'

workflow {
    def table = file(params.table, glob: false, checkIfExists: true)
    def samples = file(params.samples, glob: false, checkIfExists: true)

    DCLTOOL_IMPORT([[id: table.baseName], stageable(table), stageable(samples), []], ['--label', params.label])
    DCLTOOL_SELECT(DCLTOOL_IMPORT.out.h5ad, ['--method', 'limma', '--n-features', 5])
    DCLTOOL_EVALUATE(DCLTOOL_SELECT.out.h5ad.map { meta, h5ad -> [meta, h5ad, [], [], []] }, [])

    DCLTOOL_EVALUATE.out.results.view { _meta, results -> "Report: ${results}/report.html" }
}
