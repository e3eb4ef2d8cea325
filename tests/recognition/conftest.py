import pytest

from rtrecog.demo.render import views_of
from rtrecog.recognition.samples import describe_views
from rtrecog.recognition.training import fit_model
from rtrecog.settings import Settings
from rtrecog.vision.features import load_describer


@pytest.fixture(scope="session")
def describer():
    return load_describer(Settings().features)


@pytest.fixture(scope="session")
def samples(describer):
    names = ("mug", "can", "carton", "cube")
    return [describe_views(name, views_of(name, 18), describer, Settings().training) for name in names]


@pytest.fixture(scope="session")
def model(samples, describer):
    return fit_model(samples, describer, Settings())
