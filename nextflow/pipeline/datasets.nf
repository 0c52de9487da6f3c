// The data sets that --input names: one .h5ad file, or the rows of a sample sheet.

include { stageable } from '../modules/dcltool/words'
include { namesIn ; optionsOf ; suggestion } from './parameters'
include { existingFile ; firstBytes ; readText ; rowsOf } from './tables'

// Each is a map of its name, its files h5ad, test and features, and the options for its columns.
def readDatasets(given) {
    if (!given.input) {
        error('Name an .h5ad file or a sample sheet with --input. --help lists the parameters.')
    }
    def input = existingFile(given.input, launchDir, '--input')
    def shared = given + filesOf(given, launchDir) { name -> "--${name}" }
    def isData = firstBytes(input) == '89484446' || input.name.toLowerCase().endsWith('.h5ad')
    def datasets = (isData ? [[file: input]] : readSheet(input)).collect { row ->
        def own = shared + row
        [
            name: own.id ?: own.file.name.replaceFirst(/(?i)(?<=.)\.h5ad$/, ''),
            h5ad: stageable(own.file),
            test: own.test ? stageable(own.test) : [],
            features: own.features ? stageable(own.features) : [],
            roles: optionsOf(own, namesIn('columns')),
        ]
    }
    def twins = datasets.groupBy { each -> each.name.toLowerCase() }.values().find { alike -> alike.size() > 1 }
    if (twins) {
        error("Two data sets in ${input} are named '${twins[0].name}'. Give each its own name in the column id.")
    }
    return datasets
}

def filesOf(values, base, what) {
    return values.subMap(['file', 'test', 'features']).collectEntries { key, name ->
        [key, existingFile(name, base, what.call(key))]
    }
}

// The filled cells of each row, by heading.
def readSheet(sheet) {
    def rows = fromHeadings(sheet)
    if (!rows) {
        error("${sheet} is empty. --input takes an .h5ad file or a sample sheet.")
    }
    def headings = checkedHeadings(sheet, rows[0].cells)
    if (rows.size() == 1) {
        error("The sample sheet ${sheet} has only its headings. Add a row for each data set.")
    }
    return rows.drop(1).collect { row ->
        def where = "row ${row.number} of ${sheet}"
        def values = [:]
        row.cells.eachWithIndex { cell, i ->
            if (cell && !headings[i]) {
                error("In ${where}, '${cell}' is under no heading. Put a cell that holds the separator in double quotes.")
            }
            values.putAll(cell ? [(headings[i]): cell] : [:])
        }
        if (!values.file) {
            error("In ${where}, file is empty. Name the data set's .h5ad file.")
        }
        values + filesOf(values, sheet.parent) { name -> "In ${where}, ${name}" }
    }
}

// The rows from the headings down. A title, or Excel's line that names the separator, may stand
// above them. The headings are the row with the most known names, `file` counting twice.
def fromHeadings(sheet) {
    def text = readText(sheet)
    def known = { row -> row.cells.sum { cell -> cell.equalsIgnoreCase('file') ? 2 : cell.toLowerCase() in headingNames() ? 1 : 0 } }
    def rows = ['\t', ',', ';'].collect { separator -> rowsOf(text, separator) }.max { each -> each.collect(known).max() ?: 0 }
    def start = Math.max(0, rows.indexOf(rows.max(known)))
    // Sorting a sheet can move its headings down, and no data set may be taken for a title.
    def stray = rows.take(start).find { row -> row.cells.any { cell -> cell.toLowerCase().endsWith('.h5ad') } }
    if (stray) {
        error("Row ${stray.number} of ${sheet} names a data set above the headings, which are in row ${rows[start].number}. Move them up.")
    }
    return rows.drop(start)
}

def headingNames() {
    return ['id', 'file', 'test', 'features'] + namesIn('columns') + ['notes']
}

def checkedHeadings(sheet, cells) {
    def known = headingNames()
    def headings = cells.collect { cell -> cell.toLowerCase() }
    headings.findAll().each { heading ->
        if (!(heading in known)) {
            def shown = heading.take(60)
            def advice = "It takes ${known.join(', ')}. A table of measurements needs dcltool import first."
            error("The sample sheet ${sheet} has the unknown heading '${shown}'.${suggestion(shown, known)} ${advice}")
        }
        if (headings.count(heading) > 1) {
            error("The sample sheet ${sheet} has the heading '${heading}' twice. Keep one.")
        }
    }
    if (!('file' in headings)) {
        error("The sample sheet ${sheet} needs the heading 'file', over the data sets' .h5ad files.")
    }
    return headings
}
