"""`rtrecog evaluate`: how well a gallery's objects are told apart."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtrecog.cli.console import emit, progress, say
from rtrecog.cli.options import (
    ConfigOption,
    FeaturesOption,
    GalleryOption,
    JsonOption,
    ModelOption,
    settings_from,
)
from rtrecog.errors import UserError
from rtrecog.evaluation import summary
from rtrecog.evaluation.report import as_html, thumbnails_of
from rtrecog.evaluation.tree import read_test_tree
from rtrecog.evaluation.trials import METHODS, evaluate_samples
from rtrecog.model.building import prepare
from rtrecog.model.cache import gallery_samples
from rtrecog.storage.atomic import replacing
from rtrecog.storage.gallery import Gallery
from rtrecog.storage.locations import locate

TreeArgument = Annotated[
    Path | None,
    Argument(
        metavar="TEST_TREE",
        exists=True,
        file_okay=False,
        help="A folder per object, holding photos, clips or folders of photos: each is one set.",
    ),
]
MethodOption = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", help=f"Repeat it to compare: {', '.join(METHODS)}; or `all`."),
]
ReportOption = Annotated[
    Path | None,
    Option("--report", metavar="FILE.html", dir_okay=False, help="Also write a report with pictures."),
]


def evaluate(
    tree: TreeArgument = None,
    method: MethodOption = None,
    report: ReportOption = None,
    as_json: JsonOption = False,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
) -> None:
    """Measure how well objects are told apart, on a test tree or on held-out parts of the gallery."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page, so {report} must end in .html.")
    locations = locate(gallery, model)
    enrolled = Gallery(locations.gallery)
    if not enrolled.captures():
        raise UserError(
            f"{enrolled.root} has no objects. Add some with `rtrecog enroll` or `rtrecog import`."
        )
    settings, describer = prepare(locations.model, settings_from(config, features))
    methods = _chosen(method or [], settings.matching.method)
    say(f"Evaluating the gallery {enrolled.root}")
    tests = read_test_tree(tree, enrolled, describer, settings, progress) if tree else None
    samples = gallery_samples(enrolled, describer, settings.training, progress)
    evaluation = evaluate_samples(samples, describer, settings, methods, tests, progress)
    if as_json:
        emit(summary.as_json(evaluation))
    else:
        print(summary.as_text(evaluation), flush=True)
    if report:
        page = as_html(evaluation, thumbnails_of(enrolled), settings.recognition.strictness)
        with replacing(report) as file:
            file.write(page.encode())
        say(f"Wrote {report}")


def _chosen(asked: list[str], usual: str) -> list[str]:
    methods: list[str] = []
    for name in map(str.lower, asked or [usual]):
        if name not in (*METHODS, "all"):
            raise UserError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}, or all.")
        methods += [usual, *METHODS] if name == "all" else [name]
    return list(dict.fromkeys(methods))
