// Runs each job, in one task or as shards and their merge.

include { DCLTOOL_DISCOVER as DISCOVER_SHARD ; DCLTOOL_DISCOVER as DISCOVER } from '../modules/dcltool/discover/main'
include { DCLTOOL_EVALUATE as EVALUATE_SHARD ; DCLTOOL_EVALUATE as EVALUATE } from '../modules/dcltool/evaluate/main'

workflow SCORE {
    take:
    jobs

    main:
    def byCommand = branchCriteria { job ->
        discover: job.discover
        evaluate: true
    }
    def files = { job -> [job.meta ?: [id: job.id], job.h5ad, job.test, job.features, job.done ?: []] }
    def options = { job -> job.options }

    def shares = jobs.filter { job -> job.shards > 1 }.flatMap { job -> sharesOf(job) }.branch(byCommand)
    EVALUATE_SHARD(shares.evaluate.map(files), shares.evaluate.map(options))
    DISCOVER_SHARD(shares.discover.map(files), shares.discover.map(options))

    // Shards end in any order. Sorted, they make the same task on every run, which -resume needs.
    def merges = EVALUATE_SHARD.out.shard
        .mix(DISCOVER_SHARD.out.shard)
        .map { meta, shard -> [groupKey(meta.job, meta.shards), shard] }
        .groupTuple()
        .map { key, shards -> [key.getGroupTarget(), shards.toSorted { shard -> shard.name }] }
        .join(jobs.map { job -> [job.id, job] })
        .map { _id, shards, job -> job + [done: shards] }

    def wholes = jobs.filter { job -> job.shards == 1 }.mix(merges).branch(byCommand)
    EVALUATE(wholes.evaluate.map(files), wholes.evaluate.map(options))
    DISCOVER(wholes.discover.map(files), wholes.discover.map(options))

    emit:
    EVALUATE.out.results.mix(DISCOVER.out.results)
}

def sharesOf(job) {
    return (1..job.shards).collect { i ->
        job + [
            meta: [id: "${job.id}.${i}of${job.shards}".toString(), job: job.id, shards: job.shards],
            options: job.options + "--shard=${i}/${job.shards}".toString(),
        ]
    }
}
