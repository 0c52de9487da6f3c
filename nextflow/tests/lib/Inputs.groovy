// Files for the modules' nf-test suites, made by dcltool in a test's own folder.
class Inputs {
    // The features that truly differ between the classes of cohort.h5ad.
    static final MARKERS = ['PROT12', 'PROT20', 'PROT21', 'PROT23']

    // Writes cohort.h5ad, with 48 samples of 24 subjects and 30 features, then runs the commands.
    static void make(folder, String... commands) {
        def example = 'dcltool example simulated -p subjects=24 -p features=30 -p markers=4 -p effect=2 -o cohort.h5ad'
        def shell = new ProcessBuilder('sh', '-ec', [example, *commands].join('\n'))
            .directory(new File(folder.toString()))
            .redirectErrorStream(true)
            .start()
        def said = shell.inputStream.text
        assert shell.waitFor() == 0 : said
    }
}
