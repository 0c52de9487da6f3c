// How users' text and files get through Nextflow and the shell unchanged.

// Shell text that gives dcltool these words. A word is text, a staged file or a list of words.
def quoted(word) {
    if (word instanceof List) {
        return word.collect { each -> quoted(each) }.findAll().join(' ')
    }
    def wrapped = word instanceof Path && word.name.endsWith('.wrapped')
    def text = wrapped ? "${word}/${word.toRealPath().list()[0]}" : "${word}"
    // Nextflow takes the indentation off a script's lines, so no word may span two.
    return "'" + text.replace("'", "'\\''").replace('\n', "'\$'\\n''") + "'"
}

// The option, unless its file is the [] that stands for none.
def optional(name, path) {
    return path ? quoted([name, path]) : ''
}

// Whether the options ask evaluate or discover for one shard in place of the results.
def isShard(options) {
    return options.any { word -> word ==~ /--shard(=.*)?/ }
}

// A name that is safe in a tag, a glob and a job script. Different texts get different names.
def safeName(value) {
    def text = value.toString()
    if (text ==~ /[A-Za-z0-9][A-Za-z0-9_.-]{0,119}/) {
        return text
    }
    def plain = text.replaceAll(/[^A-Za-z0-9]+/, '_').take(48).replaceAll(/^_|_$/, '')
    return [plain, text.md5().take(8)].findAll().join('-')
}

// Whether a path has characters that Nextflow's own staging script leaves to the shell.
def unstageable(path) {
    def real = path.scheme == 'file' && path.exists() ? path.toRealPath() : path
    return "${path.name}${real}".find(/[$*?\[\]{}\p{Cntrl}]/) != null
}

// A file that Nextflow can stage, or else a folder with a copy of it, which the modules look into.
// A link would not do, since Nextflow stages what a link points to.
def stageable(path) {
    if (!unstageable(path) && !path.name.endsWith('.wrapped')) {
        return path
    }
    def state = "${path.toUriString()} ${path.size()} ${path.lastModified()}".md5()
    def folder = workflow.workDir.resolve("inputs/${state}.wrapped")
    def copy = folder.resolve(path.name)
    if (!copy.exists()) {
        folder.mkdirs()
        path.copyTo(folder.resolveSibling("${state}.partial")).moveTo(copy)
    }
    return folder
}
