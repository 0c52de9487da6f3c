from .api.calibrate import calibrate as calibrate
from .api.collect import collect as collect
from .api.compare import compare as compare
from .api.discover import discover as discover
from .api.evaluate import evaluate as evaluate
from .api.example import example as example
from .api.export import read as read, write as write
from .api.fit import fit as fit
from .api.import_data import import_data as import_data
from .api.pathways import pathways as pathways, plot_pathways as plot_pathways
from .api.predict import predict as predict
from .api.preprocess import get_recipe as get_recipe, preprocess as preprocess
from .api.qc import qc as qc
from .api.reduce import reduce as reduce
from .api.select import select as select
from .data.classes.selection import feature_groups as feature_groups
from .data.selection import describe_selection as describe_selection, feature_table as feature_table
from .engine.survival.curves import survival_y as survival_y
from .errors import DclError as DclError
from .io.saved_model import SavedModel as SavedModel, load_model as load_model
from .methods.baselines.elastic_net import (
    ElasticNet as ElasticNet,
    ElasticNetSelector as ElasticNetSelector,
    Lasso as Lasso,
    LassoSelector as LassoSelector,
)
from .methods.baselines.pls import PLSDA as PLSDA
from .methods.classifiers.ann import ANN as ANN
from .methods.classifiers.forest import (
    RandomForest as RandomForest,
    RandomForestRegressor as RandomForestRegressor,
)
from .methods.classifiers.gaussian import Gaussian as Gaussian
from .methods.classifiers.lda import LDA as LDA
from .methods.classifiers.linear import Logistic as Logistic
from .methods.classifiers.sparse_svm import SparseSVM as SparseSVM
from .methods.classifiers.svm import LinearSVM as LinearSVM
from .methods.corrections.center import BatchCenter as BatchCenter
from .methods.dcldl.encoder import DCLDLNetwork as DCLDLNetwork
from .methods.dcldl.estimator import DCLDL as DCLDL
from .methods.networks.centroid_encoder import (
    CentroidEncoder as CentroidEncoder,
    CentroidEncoderClassifier as CentroidEncoderClassifier,
)
from .methods.ordered.elastic_net import (
    ElasticNetRegressor as ElasticNetRegressor,
    LassoRegressor as LassoRegressor,
    OrderedElasticNetSelector as OrderedElasticNetSelector,
    OrderedLassoSelector as OrderedLassoSelector,
)
from .methods.ordered.linear import Cox as Cox, Ridge as Ridge, RobustRidge as RobustRidge
from .methods.ordered.selectors import (
    OrderedForward as OrderedForward,
    OrderedStability as OrderedStability,
    Univariate as Univariate,
)
from .methods.reducers.manifold import (
    LLE as LLE,
    MDS as MDS,
    TSNE as TSNE,
    UMAP as UMAP,
    Isomap as Isomap,
)
from .methods.reducers.pca import PCA as PCA
from .methods.selectors.anova import ANOVA as ANOVA
from .methods.selectors.forest import RFMDG as RFMDG, RFRFE as RFRFE
from .methods.selectors.forward import Forward as Forward
from .methods.selectors.ifr import IFR as IFR
from .methods.selectors.stability import Stability as Stability
from .methods.selectors.svm_rfe import SVMRFE as SVMRFE
from .methods.selectors.traceback import DCLDLSelector as DCLDLSelector
from .plugin.registry import plugins as plugins
from .preprocessing.preprocessor import Preprocessor as Preprocessor
from .report.collection import Collection as Collection
from .report.comparison import Comparison as Comparison
from .report.evaluation import Discovery as Discovery, Evaluation as Evaluation
from .report.imported import describe_import as describe_import
from .report.predictions import describe_predictions as describe_predictions
from .report.quality import QualityReport as QualityReport
from .report.selection_plots import plot_selection as plot_selection
from .report.step_plots import plot_embedding as plot_embedding
from .validation.ledger import Progress as Progress
from .validation.shards import Shard as Shard

__version__: str
