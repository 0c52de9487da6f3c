// Small text tables, as editors and spreadsheets save them.

// The text of a file, with no byte-order mark and with Unix line ends.
def readText(path) {
    def start = firstBytes(path)
    if (start.startsWith('504b') || start.startsWith('d0cf') || start.startsWith('1f8b')) {
        error("${path} is a workbook or an archive. Save a list as CSV UTF-8, and give measurements to dcltool import.")
    }
    if (path.size() > 5_000_000) {
        error("${path} is too large for a list of data sets or recipes. Give measurements to dcltool import.")
    }
    def text = new String(path.bytes, start.take(4) in ['fffe', 'feff'] ? 'UTF-16' : 'UTF-8')
    if (text.find(/[\x{FFFD}\x00]/)) {
        error("${path} is not UTF-8 text. Save it as CSV UTF-8 or plain text.")
    }
    return text.replaceFirst(/^\x{FEFF}/, '').replaceAll(/\r\n?/, '\n')
}

// The first four bytes, in hexadecimal.
def firstBytes(path) {
    return path.withInputStream { stream -> stream.readNBytes(4) }.encodeHex().toString()
}

// The rows that are not empty, each as its number from 1 and its cells.
def rowsOf(text, separator) {
    def rows = [[]]
    def cell = '\\G(?: *"([^"]*(?:""[^"]*)*)" *|([^SEP\\n]*))([SEP\\n])'.replace('SEP', separator)
    "${text}\n".eachMatch(cell) { _all, inQuotes, bare, end ->
        rows[-1].add((inQuotes == null ? bare : inQuotes.replace('""', '"')).replaceAll(/^\h+|\h+$/, ''))
        if (end == '\n') {
            rows.add([])
        }
    }
    return rows.withIndex().collect { cells, i -> [number: i + 1, cells: cells] }.findAll { row -> row.cells.any() }
}

// A file that the user named. A relative name starts from the folder `base`.
def existingFile(name, base, what) {
    def path = name ==~ /(?s)[a-z][a-z\d+.-]*:\/\/.*/ ? file(name, glob: false) : base.resolve(name)
    if (!path.exists()) {
        error("${what} is '${name}', but ${path.toUriString()} does not exist.")
    }
    if (path.isDirectory()) {
        error("${what} is '${name}', which is a folder. Name a file.")
    }
    return path
}
