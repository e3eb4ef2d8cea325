import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from rtrecog.methods import ObjectSubspaces, UniversalSubspace
from rtrecog.methods.channels import CHANNELS, edges, histogram, intensity
from rtrecog.methods.components import fit_components
from rtrecog.methods.measures import separability, separation_ratios
from tests.turning import turning_classes, turning_views

CLASSES = turning_classes(3)
QUERIES = [turning_views(index, [10, 130, 250], seed=1) for index in range(3)]


@pytest.mark.parametrize("recogniser", [UniversalSubspace, ObjectSubspaces])
@pytest.mark.parametrize("technique", ["pca", "ica", "ica-images"])
@pytest.mark.parametrize("classifier", [None, "nearest", "perceptron", "bayes", SVC()], ids=str)
def test_names_new_views(recogniser, technique, classifier):
    model = recogniser(technique=technique, n_components=8, classifier=classifier).fit(CLASSES, range(3))
    assert model.predict(QUERIES).tolist() == [0, 1, 2]
    assert [manifold.shape for manifold in model.manifolds_] == [(18, 8)] * 3


def test_one_view_is_enough_for_an_object_subspace():
    model = ObjectSubspaces(technique="ica").fit([[[1.0, 1.0]], [[4.0, 5.0]]], ["a", "b"])
    assert model.decision_function([[[1.0, 1.0]]]).tolist() == [[0, -5]]


@pytest.mark.parametrize(("technique", "whiten"), [("pca", False), ("ica", True)])
def test_distances_are_those_of_pca_whitened_for_ica(technique, whiten):
    ours = pdist(fit_components(CLASSES[0], technique, 5).project(QUERIES[0]))
    theirs = pdist(PCA(5, whiten=whiten).fit(CLASSES[0]).transform(QUERIES[0]))
    assert ours == pytest.approx(theirs * (np.sqrt(18 / 17) if whiten else 1))


def test_ica_unmixes_independent_sources():
    random = np.random.default_rng(0)
    sources = random.laplace(size=(2000, 3))
    mixed = sources @ random.normal(size=(3, 10))
    found = fit_components(mixed, "ica", 3).project(mixed)
    assert (np.abs(np.corrcoef(sources.T, found.T)[:3, 3:]).max(axis=1) > 0.99).all()


def test_channels():
    picture = np.zeros((4, 6, 3), np.uint8)
    picture[:, 3:] = (255, 0, 0)
    assert [len(channel(picture)) for channel in CHANNELS.values()] == [24, 72, 512, 24]
    assert intensity(picture)[:6] == pytest.approx([0, 0, 0, 1 / 3, 1 / 3, 1 / 3])
    assert histogram(picture)[[0, 7 * 64]].tolist() == [0.5, 0.5]
    assert np.flatnonzero(edges(picture)[:6]).tolist() == [2, 3]


def test_separability_is_the_share_of_the_scatter_that_lies_between():
    assert separability(np.eye(3), [0, 1, 2]) == pytest.approx(1)
    assert separability(np.array([[5.0, 0], [2, 3]]), [0, 1]) == pytest.approx(9 / 13)
    assert np.isnan(separability(np.ones((2, 1)), [0, 0]))


def test_the_separation_ratio_is_positive_for_a_tight_class_far_from_the_rest():
    ratios = separation_ratios([np.array([[0.0], [1]]), np.array([[5.0], [13]]), np.array([[30.0]])])
    assert ratios == pytest.approx([np.log(4), np.log(4 / 8), np.nan], nan_ok=True)
