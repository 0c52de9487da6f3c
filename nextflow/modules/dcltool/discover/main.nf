include { isShard ; optional ; quoted ; safeName } from '../words'

process DCLTOOL_DISCOVER {
    tag "${safeName(meta.id)}"
    label 'process_medium'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(h5ad, stageAs: '_input/*'), path(test, stageAs: '_test/*'), path(features, stageAs: '_features/*'), path(shards, stageAs: '_shards/*')
    val options

    output:
    tuple val(meta), path("${prefix}"), emit: results, optional: true
    tuple val(meta), path("*.shard"), emit: shard, optional: true
    tuple val(meta), path("*/model.dcl"), emit: model, optional: true
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool discover \\
        ${quoted(h5ad)} \\
        ${optional('--test', test)} \\
        ${optional('--features', features)} \\
        ${shards ? '--merge _shards' : ''} \\
        --jobs ${task.cpus} \\
        ${quoted(options)} \\
        ${args} \\
        --output ${quoted(prefix)}${isShard(options) ? '.shard' : ''}
    """

    stub:
    prefix = task.ext.prefix ?: safeName(meta.id)
    """
    ${isShard(options) ? "touch ${quoted(prefix)}.shard" : "mkdir ${quoted(prefix)}"}
    [ ! -d ${quoted(prefix)} ] || touch ${quoted(prefix)}/{metrics.json,predictions.tsv,report.html,panel.tsv,formula.tsv,model.dcl}
    """
}
