include { optional ; quoted ; safeName } from '../words'

process DCLTOOL_FIT {
    tag "${safeName(meta.id)}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(h5ad, stageAs: '_input/*'), path(features, stageAs: '_features/*')
    val options

    output:
    tuple val(meta), path("*.dcl"), emit: model
    tuple val(meta), path("*.formula.tsv"), emit: formula, optional: true
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool fit \\
        ${quoted(h5ad)} \\
        ${optional('--features', features)} \\
        --jobs ${task.cpus} \\
        ${quoted(options)} \\
        ${args} \\
        --output ${quoted(prefix)}.dcl
    """

    stub:
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    touch ${quoted(prefix)}.{dcl,formula.tsv}
    """
}
