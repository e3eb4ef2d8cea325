"""`rtrecog serve`."""

from contextlib import ExitStack
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from rtrecog.cli.console import say
from rtrecog.cli.options import (
    ConfigOption,
    CsvOption,
    EventsOption,
    FeaturesOption,
    GalleryOption,
    JsonlOption,
    ModelOption,
    MqttOption,
    RecordOption,
    SnapshotsOption,
    WebhookOption,
    settings_from,
    with_receivers,
)
from rtrecog.cli.run import SOURCE_HELP
from rtrecog.drawing.pen import Pen
from rtrecog.errors import UserError
from rtrecog.sinks.narration import Summary
from rtrecog.sinks.records import Origin
from rtrecog.sinks.sink import Stop
from rtrecog.station.outputs import Outputs
from rtrecog.station.signals import stopping_on_signals
from rtrecog.storage.locations import locate

TOKEN_HELP = "The secret that visitors must give. One is made if --host lets other machines in."


def serve(
    source: Annotated[str, Option(metavar="SRC", help=SOURCE_HELP, show_default=False)] = "0",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8000,
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    token: Annotated[str | None, Option(metavar="TEXT", envvar="RTRECOG_TOKEN", help=TOKEN_HELP)] = None,
    jsonl: JsonlOption = None,
    csv: CsvOption = None,
    events: EventsOption = None,
    record: RecordOption = None,
    snapshots: SnapshotsOption = None,
    mqtt: MqttOption = None,
    webhook: WebhookOption = None,
    gallery: GalleryOption = None,
    model: ModelOption = None,
    config: ConfigOption = None,
    features: FeaturesOption = None,
) -> None:
    """Enroll and watch from a browser. A recording is played round and round, as if it were a camera."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise UserError('`serve` needs the web extra: in the checkout, run `pip install ".[web]"`.')
    from rtrecog.web.api import create_app
    from rtrecog.web.guard import token_for
    from rtrecog.web.server import link_to, listen, serving
    from rtrecog.web.site import open_site

    settings, stop = with_receivers(settings_from(config, features), mqtt, webhook), Stop()
    places, outputs = locate(gallery, model), Outputs(jsonl, csv, events, record, snapshots)
    outputs.check([source], places, config, settings.outputs.font)
    secret = token_for(host, token)
    with listen(host, port) as listener, ExitStack() as held:
        site = held.enter_context(open_site(source, places, settings, stop))
        held.enter_context(stopping_on_signals(stop))
        sinks = outputs.open(
            settings.outputs, Origin.of(site.station.source), Pen(settings.outputs.font), stop
        )
        site.station.sinks += [summary := Summary(site.station.source.name), *map(held.enter_context, sinks)]
        held.enter_context(serving(create_app(site, secret), listener))
        say(f"Gallery: {places.gallery}\nModel: {places.model}")
        # A token that the user chose stays out of the log.
        say(f"Open {link_to(listener, None if token else secret)} in a browser. Ctrl-C stops the server.")
        site.run()
        say(str(summary))
