"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from rtrecog.boxes import Box
from rtrecog.errors import UserError
from rtrecog.settings import Settings
from rtrecog.settings.loading import changed, load_settings
from rtrecog.settings.recognition import FeatureKind

GalleryOption = Annotated[
    Path | None, Option("--gallery", metavar="DIR", help="The folder that holds the enrolled pictures.")
]
ModelOption = Annotated[Path | None, Option("--model", metavar="FILE", help="The trained model.")]
ConfigOption = Annotated[Path | None, Option("--config", metavar="FILE", help="A YAML file of settings.")]
FeaturesOption = Annotated[
    FeatureKind | None,
    Option("--features", help="How pictures are described. `classic` and `paper` need no download."),
]
NoWindowOption = Annotated[bool, Option("--no-window", help="Open no window.")]
JsonOption = Annotated[bool, Option("--json", help="Write JSON Lines to standard output.")]
NoTrainOption = Annotated[
    bool, Option("--no-train", help="Change the gallery, but leave the model as it is.")
]
RoiOption = Annotated[
    str | None, Option("--roi", metavar="X,Y,W,H", help="Look only at this part of the picture, in pixels.")
]
BoxOption = Annotated[
    str | None, Option("--box", metavar="X,Y,W,H", help="Where the object is in the first frame or photo.")
]
OverwriteOption = Annotated[bool, Option("--overwrite", help="Replace whatever file an output names.")]
StartOption = Annotated[
    float | None, Option("--start", min=0, metavar="SECONDS", help="Skip a recording up to this time.")
]
EndOption = Annotated[float | None, Option("--end", min=0, metavar="SECONDS", help="Stop at this time.")]
JsonlOption = Annotated[
    Path | None, Option("--jsonl", metavar="FILE|-", help="Write a JSON line for each frame.")
]
CsvOption = Annotated[
    Path | None, Option("--csv", metavar="FILE|-", help="Write a row for each object seen.")
]
EventsOption = Annotated[
    Path | None, Option("--events", metavar="FILE|-", help="Write arrivals, departures and crossings.")
]
RecordOption = Annotated[Path | None, Option("--record", metavar="FILE", help="Save the annotated video.")]
SnapshotsOption = Annotated[
    Path | None, Option("--snapshots", metavar="DIR", help="Save a picture of each event.")
]
MqttOption = Annotated[
    str | None, Option("--mqtt", metavar="URL", envvar="RTRECOG_MQTT", help="Publish events and counts.")
]
WebhookOption = Annotated[
    str | None, Option("--webhook", metavar="URL", envvar="RTRECOG_WEBHOOK", help="POST events.")
]


def settings_from(
    config: Path | None, features: FeatureKind | None = None, roi: str | None = None
) -> Settings:
    """The file's settings with the options on top. What neither names stays out of `model_fields_set`."""
    settings = load_settings(config) if config else Settings()
    if features:
        settings = changed(settings, {"features": {"kind": features}})
    if roi is not None:
        settings = _with_roi(settings, roi)
    return settings


def with_receivers(settings: Settings, mqtt: str | None, webhook: str | None) -> Settings:
    given = {name: address for name, address in (("mqtt", mqtt), ("webhook", webhook)) if address}
    return changed(settings, {"outputs": given})


def box_from(text: str | None) -> Box | None:
    try:
        box = None if text is None else Box(*map(int, text.split(",")))
    except TypeError, ValueError:
        box = Box(0, 0, 0, 0)
    if box and min(box.width, box.height) <= 0:
        raise UserError(f"--box {text!r} is no box: give X,Y,W,H in whole pixels, such as 200,80,150,190.")
    return box


def _with_roi(settings: Settings, roi: str) -> Settings:
    try:
        return changed(settings, {"recognition": {"roi": roi.split(",")}})
    except UserError:
        raise UserError(
            f"--roi {roi!r} is no region: give X,Y,W,H in whole pixels, such as 100,50,320,240."
        ) from None
