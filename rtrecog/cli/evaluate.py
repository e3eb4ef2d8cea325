"""`rtrecog evaluate`: how well a gallery's objects are told apart."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtrecog.cli.console import emit, progress, say
from rtrecog.cli.galleries import open_gallery
from rtrecog.cli.options import (
    ConfigOption,
    FeaturesOption,
    GalleryOption,
    JsonOption,
    ModelOption,
    OverwriteOption,
    settings_from,
)
from rtrecog.errors import UserError, not_ours
from rtrecog.evaluation import summary
from rtrecog.evaluation.report import as_html, is_report, thumbnails_of
from rtrecog.evaluation.trials import METHODS, evaluate_gallery
from rtrecog.storage.atomic import replacing

TreeArgument = Annotated[
    Path | None,
    Argument(
        metavar="TEST_TREE",
        exists=True,
        help="A folder or zip with a folder per object. Each photo, clip or folder in those is one set.",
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
    overwrite: OverwriteOption = False,
) -> None:
    """Measure how well objects are told apart, on a test tree or on held-out parts of the gallery."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"The report is a web page, so {report} must end in .html.")
    if report and report.exists() and not overwrite and not is_report(report):
        raise not_ours(report)
    enrolled = open_gallery(gallery, model, settings_from(config, features), train=False)
    if not enrolled.names:
        raise UserError(
            f"{enrolled.folder.root} has no objects. Add some with `rtrecog enroll` or `rtrecog import`."
        )
    settings = enrolled.settings
    methods = _chosen(method or [], settings.matching.method)
    say(f"Evaluating the gallery {enrolled.folder.root}")
    evaluation = evaluate_gallery(enrolled.folder, enrolled.describer, settings, methods, tree, progress)
    if as_json:
        emit(summary.as_json(evaluation))
    else:
        print(summary.as_text(evaluation), flush=True)
    if report:
        page = as_html(evaluation, thumbnails_of(enrolled.folder), settings.recognition.strictness)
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
