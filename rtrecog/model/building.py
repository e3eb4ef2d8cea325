"""Keeping the model file in step with its gallery."""

from pathlib import Path

from filelock import FileLock

from rtrecog.features.describer import Describer, load_describer
from rtrecog.model.cache import gallery_samples
from rtrecog.model.model import Model
from rtrecog.model.training import fit_model
from rtrecog.progress import Progress, silently
from rtrecog.settings import Settings
from rtrecog.settings.recognition import FeatureSettings
from rtrecog.storage.atomic import writing_to
from rtrecog.storage.gallery import Gallery


def prepare(model_path: Path, settings: Settings) -> tuple[Settings, Describer]:
    """What the next model will be built with: what the present one was, where the settings are silent."""
    if not model_path.exists():
        return settings, load_describer(settings.features)
    model = Model.load(model_path)
    kept = {
        "features": FeatureSettings(kind=model.describer.kind),
        "matching": model.matching,
        "training": model.training,
    }
    settings = settings.model_copy(
        update={k: v for k, v in kept.items() if k not in settings.model_fields_set}
    )
    same = settings.features.kind == model.describer.kind
    return settings, model.describer if same else load_describer(settings.features)


def rebuild(
    gallery: Gallery, model_path: Path, settings: Settings, progress: Progress = silently
) -> Model | None:
    """Train on the whole gallery and replace the model. An empty gallery has none."""
    with writing_to(model_path):
        model_path.parent.mkdir(parents=True, exist_ok=True)
        # The gallery is read under the lock, so that of two rebuilds the later has seen both changes.
        lock = FileLock(model_path.with_name(f".{model_path.name}.lock")).acquire()
    with lock:
        if not gallery.captures():
            if model_path.exists():
                Model.load(model_path)  # raises rather than let some other file be deleted
                model_path.unlink()
            return None
        settings, describer = prepare(model_path, settings)
        model = fit_model(
            gallery_samples(gallery, describer, settings.training, progress), describer, settings
        )
        model.save(model_path)
        return model
