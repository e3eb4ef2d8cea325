import cv2
import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

from rtrecog.boxes import Box
from rtrecog.demo.render import views_of
from rtrecog.errors import UserError
from rtrecog.features import weights
from rtrecog.features.crops import cut
from rtrecog.features.describer import load_describer
from rtrecog.features.maps import IMAGENET_MEAN, IMAGENET_SPREAD, NetworkMaps
from rtrecog.settings.recognition import FeatureSettings
from rtrecog.views import View


@pytest.fixture(scope="module", params=["network", "classic", "paper"])
def describer(request):
    return load_describer(FeatureSettings(kind=request.param))


def test_a_neighbouring_view_is_nearer_than_another_object(describer):
    views = (views_of("mug")[0], views_of("mug", start=8)[0], views_of("carton")[0])
    mug, turned, carton = map(describer.describe_view, views)
    assert mug.dtype == np.float32
    assert np.linalg.norm(mug) == pytest.approx(1, abs=1e-5)
    assert mug @ turned > mug @ carton


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (200, 200)])
@pytest.mark.parametrize("level", [0, 255])
def test_blank_and_odd_pictures_give_finite_features(describer, shape, level):
    assert np.isfinite(describer.describe_view(View(np.full((*shape, 3), level, np.uint8)))).all()


def test_the_paper_features_are_15_by_15():
    assert load_describer(FeatureSettings(kind="paper")).describe_view(views_of("mug")[0]).shape == (225,)


def test_opencv_computes_what_the_graph_says():
    """OpenCV fuses layers, and has fused this network's gates wrongly without any error."""
    network = load_describer(FeatureSettings()).network
    image = cv2.resize(views_of("mug")[0].image, (48, 32))
    blob = ((image[..., ::-1] - IMAGENET_MEAN) / IMAGENET_SPREAD).astype("f").transpose(2, 0, 1)[None]
    expected = ReferenceEvaluator(onnx.load_from_string(network)).run(None, {"image": blob})
    for computed, reference in zip(NetworkMaps(network)(image), expected, strict=True):
        np.testing.assert_allclose(computed, reference[0], atol=2e-3)


def test_weights_come_from_a_folder_if_their_hash_is_right(tmp_path):
    with pytest.raises(UserError, match="There is no"):
        weights.load_weights(tmp_path)
    published = weights._downloaded().read_bytes()
    (tmp_path / weights.FILE).write_bytes(published)
    assert weights.load_weights(tmp_path)["conv_stem.weight"].shape == (16, 3, 3, 3)
    (tmp_path / weights.FILE).write_bytes(published[:-1] + bytes([published[-1] ^ 1]))
    with pytest.raises(UserError, match="hash differs"):
        weights.load_weights(tmp_path)


def test_offline_without_weights_names_the_choices(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(UserError, match=r"features\.weights.*--features classic.*--features paper"):
        load_describer(FeatureSettings())


def test_a_cut_over_the_edge_keeps_the_scale():
    picture = np.zeros((100, 100), np.uint8)
    picture[10:30, 10:30] = 255
    part = cut(picture, Box(-20, -20, 80, 80), (40, 40))
    assert cv2.boundingRect(part) == (15, 15, 10, 10)
