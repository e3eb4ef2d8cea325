from pathlib import Path

import numpy as np
import pytest

from rtrecog.demo.render import views_of
from rtrecog.model.file import load_model
from rtrecog.settings import Settings
from rtrecog.settings.loading import load_settings
from rtrecog.storage.folder import GalleryFolder
from rtrecog.views import Capture

CONFIG = Path(__file__).parents[2] / "config"


def test_the_default_file_holds_every_setting_at_its_default():
    assert load_settings(CONFIG / "default.yaml").model_dump(exclude_unset=True) == Settings().model_dump()


@pytest.mark.parametrize("preset", ["light", "classic", "paper"])
@pytest.mark.slow
def test_a_preset_builds_a_model_that_tells_objects_apart(preset, cli, tmp_path):
    names = ["can", "cube", "mug"]
    for name in names:
        GalleryFolder(tmp_path / "gallery").add(name, Capture(list(views_of(name))))
    cli("train", "--gallery", "gallery", "--model", "model.npz", "--config", CONFIG / f"{preset}.yaml")
    model = load_model(tmp_path / "model.npz")
    assert model.describer.kind == preset
    # Views between the enrolled ones, and from higher up.
    unseen = [[model.describer.describe_view(view) for view in views_of(name, 8, 15, 26)] for name in names]
    assert [model.judge(np.stack(features)).best for features in unseen] == names
