#!/usr/bin/env nextflow

// Scores recipes on data sets, in shards, and compares the results. See docs/nextflow.md.

include { DCLTOOL_COLLECT as COLLECT } from './modules/dcltool/collect/main'
include { DCLTOOL_PREPROCESS as PREPROCESS } from './modules/dcltool/preprocess/main'
include { unstageable } from './modules/dcltool/words'
include { readDatasets } from './pipeline/datasets'
include { planJobs } from './pipeline/jobs'
include { checkParameters ; namesIn ; optionsOf ; usage } from './pipeline/parameters'
include { SCORE } from './pipeline/score'

workflow {
    if (params.help) {
        println(usage())
    }
    else {
        def given = checkParameters(params, workflow.commandLine)
        checkSetUp(given)
        COMPARE(given)
    }
}

workflow COMPARE {
    take:
    given

    main:
    def datasets = readDatasets(given)
    def planned = planJobs(given, datasets)
    def jobs = channel.fromList(planned)

    def preparing = optionsOf(given, namesIn('preprocessing'))
    if (preparing) {
        if (planned.any { job -> job.id.endsWith('.own') }) {
            log.warn("${preparing[0]} replaces the file's recipe, so own has no selector or reducer. To have one, name it in --recipe.")
        }
        PREPROCESS(
            channel.fromList(datasets.collect { each -> [[id: each.name], each.h5ad] }),
            channel.fromList(datasets.collect { each -> each.roles + preparing }),
        )
        jobs = PREPROCESS.out.h5ad.flatMap { meta, h5ad ->
            planned.findAll { job -> job.name == meta.id }.collect { job -> job + [h5ad: h5ad] }
        }
    }

    SCORE(jobs)

    def finished = SCORE.out
        .collect(flat: false)
        .multiMap { results ->
            def folders = results.collectEntries { meta, folder -> [meta.id, folder] }
            def done = planned.findAll { job -> folders.containsKey(job.id) }
            if (done.size() < planned.size()) {
                log.warn("These did not finish, and are not in the comparison: ${(planned*.id - done*.id).join(', ')}")
            }
            files: [[id: 'comparison'], done.collect { job -> folders[job.id] }]
            options: done.collect { job -> "--dataset=${job.name}".toString() }
        }
    COLLECT(finished.files, finished.options)
    COLLECT.out.comparison.view { _done -> "Report: ${given.outdir}/comparison/report.html" }

    channel.topic('versions')
        .map { process, tool, version -> "${process}\t${tool}\t${version}".toString() }
        .unique()
        .collectFile(name: 'versions.tsv', storeDir: file(given.outdir, glob: false), seed: 'process\ttool\tversion', newLine: true, sort: true)
}

// Refuses what would otherwise fail in every task, or after the last.
def checkSetUp(given) {
    def profiles = workflow.profile.tokenize(',')
    def engines = ['docker', 'podman', 'apptainer', 'singularity']
    def contained = profiles.intersect(engines)
    if (contained && !given.container) {
        error('No image of dcltool is published. Build one from the Dockerfile, and name it with --container.')
    }
    if (given.container && !contained) {
        error("--container needs a profile that runs it. Add one of ${engines.join(', ')} to -profile.")
    }
    if (given.environment && !('conda' in profiles)) {
        error('--environment needs the profile conda. Add that to -profile.')
    }
    if (unstageable(workflow.workDir)) {
        error("Nextflow cannot work in ${workflow.workDir}, whose name holds one of \$*?[]{}. Name another folder with -work-dir.")
    }
    if (file(given.outdir, glob: false).isFile()) {
        error("--outdir is ${given.outdir}, which is a file. Name a folder.")
    }
}
