include { quoted ; safeName } from '../words'

process DCLTOOL_SELECT {
    tag "${safeName(meta.id)}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(h5ad, stageAs: '_input/*')
    val options

    output:
    tuple val(meta), path("*.h5ad"), emit: h5ad
    tuple val(meta), path("*.features.tsv"), emit: table
    tuple val(meta), path("*.png"), emit: plot
    tuple val(meta), path("*.groups.tsv"), emit: groups, optional: true
    tuple val("${task.process}"), val('dcltool'), eval("dcltool --version | sed 's/.* //'"), topic: versions, emit: versions_dcltool

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    OMP_NUM_THREADS=${task.cpus} dcltool select \\
        ${quoted(h5ad)} \\
        --jobs ${task.cpus} \\
        ${quoted(options)} \\
        ${args} \\
        --table ${quoted(prefix)}.features.tsv \\
        --plot ${quoted(prefix)}.png \\
        --output ${quoted(prefix)}.h5ad
    """

    stub:
    def prefix = task.ext.prefix ?: safeName(meta.id)
    """
    touch ${quoted(prefix)}.{h5ad,features.tsv,png}
    """
}
