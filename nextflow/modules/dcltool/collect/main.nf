include { quoted ; safeName } from '../words'

process DCLTOOL_COLLECT {
    tag "${safeName(meta.id)}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(results, stageAs: 'results/*')
    val options

    output:
    tuple val(meta), path("${prefix}"), emit: comparison
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool collect \\
        ${quoted(results)} \\
        --jobs ${task.cpus} \\
        ${quoted(options)} \\
        ${args} \\
        --output ${quoted(prefix)}
    """

    stub:
    prefix = task.ext.prefix ?: safeName(meta.id)
    """
    mkdir ${quoted(prefix)}
    touch ${quoted(prefix)}/{comparison.tsv,collection.json,report.html}
    """
}
