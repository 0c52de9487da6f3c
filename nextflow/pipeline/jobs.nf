// The evaluations to run: each data set crossed with each recipe.

include { safeName } from '../modules/dcltool/words'
include { namesIn ; optionsOf } from './parameters'
include { existingFile ; readText ; rowsOf } from './tables'

// Each is a map of its id, its data set, and what the module evaluate or discover is given.
// An id follows from the names alone, so it stays when other data sets or recipes are added.
def planJobs(given, datasets) {
    def recipes = readRecipes(given)
    if (given.max_features && !('discover' in recipes)) {
        error("--max_features is for the recipe discover, which is not among these. Add --recipe discover, or write n_features=K in a recipe.")
    }
    def splitting = optionsOf(given, namesIn('splitting'))
    def scoring = optionsOf(given, namesIn('scoring'))
    def shards = given.shards.toInteger()
    def shuffled = (given.permutations ?: '0').toBigInteger() > 0
    return datasets.collectMany { dataset ->
        recipes.collectMany { recipe ->
            def id = "${safeName(dataset.name)}.${safeName(recipe ?: 'own')}".toString()
            def options = dataset.roles + scoring
            def job = dataset + [id: id, shards: shards, discover: recipe == 'discover']
            if (job.discover) {
                return [job + [options: options + splitting + optionsOf(given, namesIn('discover'))]]
            }
            options += optionsOf(given + [recipe: recipe], namesIn('evaluate') + 'recipe')
            def within = job + [test: [], options: options + splitting]
            // One frozen model is a single fold, so only its permutations can be shared out.
            def across = job + [id: id + '.test', options: options, shards: shuffled ? shards : 1]
            dataset.test ? [within, across] : [within]
        }
    }
}

// Recipe texts, which only dcltool reads. The empty one stands for the file's own recipe.
def readRecipes(given) {
    def recipes = (given.recipe ?: []).collect { text -> text.trim() }.findAll()
    if (given.recipes) {
        def path = existingFile(given.recipes, launchDir, '--recipes')
        def lines = rowsOf(readText(path), '\t').collect { row -> row.cells.findAll().join(' ') }
        def listed = lines.findAll { line -> !line.startsWith('#') }
        if (!listed) {
            error("${path} holds no recipe. Write one on each line, such as: selector=anova classifier=svm")
        }
        recipes += listed
    }
    def slots = given.subMap(['selector', 'reducer', 'classifier']).collect { slot, names ->
        names.tokenize(', ').collect { name -> "${slot}=${name}" }
    }
    recipes += slots ? slots.combinations().collect { steps -> steps.join(' ') } : []
    return recipes.unique() ?: ['', 'discover']
}
