"""`rtrecog classify`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Exit

from rtrecog.cli.console import emit, say
from rtrecog.cli.options import ConfigOption, GalleryOption, JsonOption, ModelOption, settings_from
from rtrecog.enrollment.reading import read_set
from rtrecog.errors import UserError
from rtrecog.model.model import Model
from rtrecog.results import Verdict
from rtrecog.storage.locations import locate
from rtrecog.threads import in_parallel


def classify(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Photos, folders of photos, or clips.")],
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the object in each photo, folder or clip: one verdict for each."""
    settings, model_path = settings_from(config), locate(gallery, model).model
    references = Model.load(model_path)
    say(f"Model: {model_path}")

    def judge(path: Path) -> Verdict | UserError:
        try:
            views = read_set(path, settings)
        except UserError as error:
            return error
        features = np.array([references.describer.describe_view(view) for view in views])
        return references.judge(features, settings.recognition.strictness)

    failed = False
    for path, verdict in zip(paths, in_parallel(judge, paths), strict=True):
        if isinstance(verdict, UserError):  # One bad file among many must not cost the others their verdicts.
            say(f"Error: {verdict}")
            failed = True
        elif as_json:
            emit({"path": str(path), **verdict.to_json()})
        else:
            print(f"{path}: {verdict.label or f'unknown, nearest {verdict.best}'} ({verdict.score:.2f})")
    if failed:
        raise Exit(1)
