from dataclasses import replace

import cv2
import numpy as np
import pytest

from rtrecog.demo.render import views_of
from rtrecog.errors import UserError
from rtrecog.model import training
from rtrecog.model.file import load_model, save_model
from rtrecog.model.samples import describe_views
from rtrecog.model.training import fit_model
from rtrecog.settings import Settings
from rtrecog.settings.recognition import TrainingSettings
from rtrecog.storage.archive import read_archive, write_archive
from rtrecog.views import View


def unseen(describer, name):
    """Views between the enrolled ones, and from higher up."""
    return np.array([describer.describe_view(view) for view in views_of(name, 4, start=9, tilt=26)])


@pytest.mark.parametrize("size", [1, 4])
def test_the_enrolled_are_named_and_strangers_are_not(samples, describer, size):
    model = fit_model(samples[:size], describer, Settings())
    for name in ("mug", "can", "carton", "cube", "vase", "bottle"):
        assert model.judge(unseen(describer, name)).label == (name if name in model.names else None)


@pytest.mark.parametrize("method", ["msm", "cmsm", "kmsm"])
def test_the_other_methods_can_be_chosen(samples, describer, model, method):
    other = fit_model(samples, describer, Settings(matching={"method": method}))
    features = unseen(describer, "can")
    assert other.judge(features).label == "can"
    assert not np.allclose(other.energies(features), model.energies(features))


def test_strictness_is_the_score_that_a_name_needs(model, describer):
    features = unseen(describer, "vase")
    score = model.judge(features).score
    assert [model.judge(features, score * factor).state for factor in (0.9, 1.1)] == ["known", "unknown"]


def test_one_photo_is_a_gallery(describer):
    photo = View(views_of("carton", 4, start=30)[0].image)
    model = fit_model(
        [describe_views("carton", [photo], describer, TrainingSettings())], describer, Settings()
    )
    again, other = (View(views_of(name, 4, start=36)[0].image) for name in ("carton", "vase"))
    assert model.judge(describer.describe_view(again)[None]).label == "carton"
    assert model.judge(describer.describe_view(other)[None]).label is None


@pytest.mark.slow
def test_the_score_holds_as_captures_are_added(samples, describer, model):
    more = [
        describe_views("mug", views_of("mug", 6, start=7 * n, tilt=18 + n), describer, TrainingSettings())
        for n in range(1, 6)
    ]
    grown = fit_model([*samples, *more], describer, Settings())
    for name, least, most in ("mug", -0.02, 0.1), ("vase", -0.15, 0.15):
        features = unseen(describer, name)
        assert least < grown.judge(features).score - model.judge(features).score < most


@pytest.mark.slow
def test_any_angle_covers_an_object_on_its_side(describer):
    view = views_of("can", 4, start=6)[0]
    lying = View(*(cv2.rotate(part, cv2.ROTATE_90_CLOCKWISE) for part in (view.image, view.mask)))
    scores = []
    for settings in (Settings(), Settings(training={"any_angle": True})):
        samples = describe_views("can", views_of("can", 4), describer, settings.training)
        scores.append(
            fit_model([samples], describer, settings).judge(describer.describe_view(lying)[None]).score
        )
    assert scores[1] > max(0.9, scores[0])


def test_a_known_object_has_its_angle(model, describer):
    view = views_of("can", 4, start=50)[0]
    assert model.judge(describer.describe_view(view)[None]).angle == pytest.approx(50, abs=6)


def test_an_object_enrolled_twice_is_a_lookalike(samples, describer, model):
    twice = fit_model([*samples, replace(samples[0], name="twin")], describer, Settings())
    assert twice.lookalikes("twin") == ["mug"]
    assert model.lookalikes("mug") == []


def test_a_saved_model_judges_the_same(model, describer, tmp_path):
    assert next(model.finder.leads(describer.cells(views_of("cube", 4)[0].image), 0))  # fills its caches
    save_model(model, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    assert loaded.judge(unseen(loaded.describer, "cube")) == model.judge(unseen(describer, "cube"))


def test_a_model_with_a_part_missing_is_refused(model, tmp_path):
    save_model(model, path := tmp_path / "model.npz")
    _, manifest, arrays = read_archive(path)
    del arrays["finder.axes"]
    write_archive(path, manifest, arrays)
    with pytest.raises(UserError, match="not a whole model"):
        load_model(path)


def test_objects_that_the_space_was_not_fitted_on_are_named_too(samples, describer, monkeypatch):
    monkeypatch.setattr(training, "TYPICAL_THINGS", 2)
    model = fit_model(samples, describer, Settings())
    assert [model.judge(unseen(describer, name)).label for name in model.names] == [s.name for s in samples]


def test_foreign_colours_count_against_an_object_but_grey_does_not(model, describer):
    def fit(image, clipped=0):
        colours = describer.colours(describer.describe_view(View(image, view.mask)))
        return model.looks.colour_fit(model.indices["can"], colours, clipped)

    view = views_of("can", 4, start=9)[0]
    blue, grey = view.image[..., ::-1].copy(), np.repeat(view.image[..., 1:2], 3, axis=2)
    assert fit(view.image) == fit(grey) == fit(blue, clipped=0.8) == 1 and fit(blue) < 0.5
