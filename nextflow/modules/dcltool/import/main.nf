include { optional ; quoted ; safeName } from '../words'

process DCLTOOL_IMPORT {
    tag "${safeName(meta.id)}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(files, stageAs: '_input/*'), path(samples, stageAs: '_samples/*'), path(gene_map, stageAs: '_gene_map/*')
    val options

    output:
    tuple val(meta), path("*.h5ad"), emit: h5ad
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool import \\
        ${quoted(files)} \\
        ${optional('--samples', samples)} \\
        ${optional('--map', gene_map)} \\
        --jobs ${task.cpus} \\
        ${quoted(options)} \\
        ${args} \\
        --output ${quoted(prefix)}.h5ad
    """

    stub:
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    touch ${quoted(prefix)}.h5ad
    """
}
