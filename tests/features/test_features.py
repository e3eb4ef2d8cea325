import json
import os
import subprocess
import sys
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import cv2
import numpy as np
import pytest

from rtrecog.boxes import Box
from rtrecog.demo.render import views_of
from rtrecog.errors import UserError
from rtrecog.features import weights
from rtrecog.features.crops import cut
from rtrecog.features.describer import load_describer
from rtrecog.features.maps import NetworkMaps
from rtrecog.settings.recognition import FeatureSettings
from rtrecog.views import View
from tests.rigs.processes import web_server


@pytest.fixture(scope="module", params=["network", "light", "classic", "paper"])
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


@pytest.mark.parametrize("kind", ["network", "light"])
def test_the_graph_computes_what_the_publishers_code_does(kind):
    """tools/record_network.py wrote the figures."""
    published = json.loads(Path(__file__).with_name("published.json").read_text())[kind]
    y, x, channel = np.indices((96, 128, 3))
    rgb = ((x * x // 7 + y * (3 + channel) + 40 * channel * (x > y)) % 256).astype(np.uint8)
    maps = NetworkMaps(load_describer(FeatureSettings(kind=kind)).network)(rgb[..., ::-1].copy())
    computed = [[*cells[:6].mean(axis=(1, 2)), *cells[:, 0, :4].mean(axis=0)] for cells in maps]
    np.testing.assert_allclose(computed, published, atol=1e-3)


def test_the_runtime_sends_no_telemetry():
    code = "import os; from rtrecog.features.describer import *; load_describer(FeatureSettings()).aspects; "
    code += "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"1"


def published_weights():
    weights.load_weights("network", None)
    return weights._cached(weights.PUBLISHED["network"]).read_bytes()


def test_weights_come_from_a_folder_if_their_hash_is_right(tmp_path):
    with pytest.raises(UserError, match="There is no"):
        weights.load_weights("network", tmp_path)
    published = published_weights()
    (tmp_path / weights.FILE).write_bytes(published)
    assert weights.load_weights("network", tmp_path)["conv_stem.weight"].shape == (16, 3, 3, 3)
    (tmp_path / weights.FILE).write_bytes(published[:-1] + bytes([published[-1] ^ 1]))
    with pytest.raises(UserError, match="hash differs"):
        weights.load_weights("network", tmp_path)


def test_a_damaged_download_is_fetched_again_at_the_pinned_revision(tmp_path, monkeypatch):
    data, published = published_weights(), weights.PUBLISHED["network"]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if published.revision in self.path else 404)
            for header in {
                "X-Repo-Commit": published.revision,
                "ETag": "a",
                "Content-Length": len(data),
            }.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(data)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with web_server(Hub) as host:
        monkeypatch.setattr(
            weights, "hf_hub_download", partial(weights.hf_hub_download, endpoint=f"http://{host}")
        )
        weights.load_weights("network", None)
        for damage in "in place", "and its link deleted":
            (link := weights._cached(published)).write_bytes(data[:-1])
            if damage != "in place":
                link.unlink()
            assert "conv_stem.weight" in weights.load_weights("network", None)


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
