include { optional ; quoted ; safeName } from '../words'

process DCLTOOL_PATHWAYS {
    tag "${safeName(meta.id)}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(h5ad, stageAs: '_input/*'), path(gmt, stageAs: '_gmt/*'), path(gene_map, stageAs: '_gene_map/*')
    val options

    output:
    tuple val(meta), path("*.pathways.tsv"), emit: scores
    tuple val(meta), path("*.png"), emit: plot
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool pathways \\
        ${quoted(h5ad)} \\
        --gmt ${quoted(gmt)} \\
        ${optional('--map', gene_map)} \\
        ${quoted(options)} \\
        ${args} \\
        --plot ${quoted(prefix)}.png \\
        --output ${quoted(prefix)}.pathways.tsv
    """

    stub:
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    touch ${quoted(prefix)}.{pathways.tsv,png}
    """
}
