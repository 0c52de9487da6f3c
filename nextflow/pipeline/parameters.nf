// The parameters as they were typed, checked against nextflow_schema.json.

// A map from each parameter that has a value to its text, or to a list if it can be repeated.
def checkParameters(values, commandLine) {
    def declared = declarations()
    def typed = typedValues(commandLine)
    def found = [:]
    values.each { key, value ->
        def name = snakeCase(key)
        if (!declared[name]) {
            error("Unknown parameter --${name}.${suggestion(name, declared.keySet())} --help lists them.")
        }
        if (value == null) {
            return null
        }
        def texts = textsOf(name, value, typed[name], declared[name])
        def repeatable = declared[name].repeatable
        if (!repeatable && texts.size() != 1) {
            error("--${name} takes one value, and was given ${texts.size()}. Give it once.")
        }
        texts.each { text -> check(name, text, declared[name]) }
        found[name] = repeatable ? texts : texts[0]
    }
    // The configuration publishes under what Nextflow made of the value.
    if (found.outdir != values.outdir.toString()) {
        error("Nextflow reads --outdir '${found.outdir}' as '${values.outdir}'. Write it as ./NAME/.")
    }
    return found
}

// The options for dcltool that these of the values stand for. They are a list of words, since
// -resume compares a map by its values alone, and would take folds=3 for repeats=3.
def optionsOf(values, names) {
    def declared = declarations()
    return names.findAll { name -> values[name] }.collectMany { name ->
        def flag = "--${name.replace('_', '-')}".toString()
        if (declared[name].type == 'boolean') {
            return values[name].toBoolean() ? [flag] : []
        }
        [values[name]].flatten().collect { text -> "${flag}=${text}".toString() }
    }
}

// The names in a group of the schema, which leaves out a group that has none.
def namesIn(group) {
    return parameterGroups()[group]?.get('properties')?.keySet()?.toList() ?: []
}

// The groups of the schema, each with its title and its properties.
def parameterGroups() {
    def text = moduleDir.resolveSibling('nextflow_schema.json').getText('UTF-8')
    return new groovy.json.JsonSlurper().parseText(text)['$defs']
}

def usage() {
    def sections = parameterGroups().values().collect { group ->
        def lines = group['properties'].collect { name, rule ->
            "  --${name.padRight(20)}${rule.description}${rule['enum'] ? " One of ${rule['enum'].join(', ')}." : ''}"
        }
        ([group.title] + lines).join('\n')
    }
    return (['nextflow run nextflow/main.nf --input FILE --label COL --outdir DIR'] + sections).join('\n\n')
}

def suggestion(name, known) {
    def close = known.toList().closest(name.toLowerCase())
    return close ? " Did you mean ${close[0]}?" : ''
}

def declarations() {
    return parameterGroups().values().collectEntries { group -> group['properties'] }
}

// Nextflow turns --max-features into maxFeatures.
def snakeCase(name) {
    return name.replaceAll(/(?<=[a-z])([A-Z])/) { _all, letter -> "_${letter.toLowerCase()}" }.replace('-', '_')
}

// Nextflow reads 007 as 7 and TRUE as true, and keeps only the last of a repeated parameter.
// Its record of the command line has what was typed. A null stands for no value.
def typedValues(commandLine) {
    def words = commandLine.findAll(/(?s)'[^']*'|(?:\\.|[^ ])+|(?<= )(?= )/).collect { word ->
        word.startsWith("'") ? word.drop(1).take(word.size() - 2) : word.replaceAll(/(?s)\\(.)/, '$1')
    }
    def typed = [:]
    words.eachWithIndex { word, i ->
        if (word ==~ /(?s)--[a-zA-Z\d].*/) {
            def parts = word.drop(2).split('=', 2).toList()
            def next = words[i + 1]
            def value = parts.size() > 1 ? parts[1] : next ==~ /(?s)-(?![\d.]+$).*/ ? null : next
            typed[snakeCase(parts[0])] = (typed[snakeCase(parts[0])] ?: []) + [value]
        }
    }
    return typed
}

def textsOf(name, value, typed, rule) {
    if (typed && rule.type != 'boolean') {
        if (!typed.every()) {
            error("--${name} needs a value. If that starts with a dash, write --${name}=VALUE.")
        }
        return typed
    }
    return [value].flatten().collect { each ->
        // Among a choice's values, no two are the same number.
        if (rule.type == 'string' && !rule['enum'] && !(each instanceof CharSequence || each instanceof Path)) {
            error("The parameter ${name} was read as ${each}, which is not text. Put it in quotes in its file.")
        }
        each.toString()
    }
}

def check(name, text, rule) {
    def numeric = rule.type in ['integer', 'number']
    def wanted = null
    if (numeric && !(rule.type == 'integer' ? text ==~ /-?\d+/ : text.isBigDecimal())) {
        wanted = rule.type == 'integer' ? 'a whole number' : 'a number'
    }
    else if (rule.minimum != null && text.toBigDecimal() < rule.minimum) {
        wanted = "at least ${rule.minimum}"
    }
    else if (rule.maximum != null && text.toBigDecimal() > rule.maximum) {
        wanted = "at most ${rule.maximum}"
    }
    else if (rule['enum'] && !(text in rule['enum'])) {
        wanted = "one of ${rule['enum'].join(', ')}"
    }
    else if (rule.pattern && !(text ==~ rule.pattern)) {
        wanted = rule.errorMessage
    }
    if (wanted) {
        error("--${name} cannot be '${text}'. It takes ${wanted}.")
    }
}
