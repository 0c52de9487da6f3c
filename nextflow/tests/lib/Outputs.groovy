// What a module emitted, in forms that a test can compare.
class Outputs {
    // The names of the files, and the versions. Contents differ between kinds of machine.
    static Map names(out) {
        def named = out.findAll { name, items -> name instanceof String && !name.isInteger() && items }
        return named.collectEntries { name, items ->
            [name, name.startsWith('versions') ? items[0].join(' ') : new File(items[0][1]).name]
        }
    }

    // The rows of a table, each as a map from its headings.
    static List<Map> rows(table) {
        def lines = new File(table.toString()).readLines()*.split('\t', -1)*.toList()
        return lines.tail().collect { cells -> [lines.head(), cells].transpose().collectEntries() }
    }

    // What Python prints for an expression, where `path` is the file.
    static String python(path, String expression) {
        def code = "import sys, anndata, dcltool; path = sys.argv[1]; print(${expression})"
        return new ProcessBuilder('python', '-c', code, path.toString()).redirectErrorStream(true).start().inputStream.text.trim()
    }
}
