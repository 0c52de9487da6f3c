// The pipeline's readers on many inputs, in one start of Nextflow. Prints a line of JSON for each.

include { readDatasets } from '../pipeline/datasets'
include { planJobs } from '../pipeline/jobs'
include { checkParameters } from '../pipeline/parameters'

workflow {
    new groovy.json.JsonSlurper()
        .parseText(launchDir.resolve('cases.json').getText('UTF-8'))
        .each { each -> println(groovy.json.JsonOutput.toJson([outcome(each.params, each.line)])) }
}

def outcome(values, line) {
    try {
        def given = checkParameters([outdir: 'out', shards: 1] + values, line)
        return planJobs(given, readDatasets(given)).collect { job ->
            job + [h5ad: job.h5ad.toString(), test: job.test ? job.test.toString() : null]
        }
    }
    catch (Exception e) {
        return messageOf(e)
    }
}

def messageOf(e) {
    return e.cause ? messageOf(e.cause) : e.message
}
