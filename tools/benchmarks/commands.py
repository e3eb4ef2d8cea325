"""The commands that end by themselves, timed from launch to exit."""

from collections.abc import Callable, Iterator
from functools import partial

from rtrecog.evaluation.tables import markdown_table

from .inputs import Inputs
from .measuring import SPREAD, Run, command, memory, spread, stages

HEADER = ["command", "runs", *SPREAD, "memory", "stages"]


def train(inputs: Inputs) -> Iterator[str]:
    """`train` from cached features. With so few runs, the 99th percentile is near the slowest."""
    rows = [_row(inputs, f"train, gallery of {n}", partial(inputs.train, n)) for n in inputs.sizes.objects]
    yield markdown_table(HEADER, rows)


def others(inputs: Inputs) -> Iterator[str]:
    """`classify` and `import` take 12 photos of 3 objects, and `enroll` a clip of one turning.
    What adds to a gallery also trains it."""
    sizes = inputs.sizes

    def classify(resolution: str, objects: int) -> Run:
        photos = sorted(inputs.photos(resolution).glob("*/*"))
        return command("classify", *photos, "--model", inputs.model(objects))

    def import_(resolution: str) -> Run:
        options = "--gallery", inputs.new_path(), "--features", inputs.features
        return command("import", inputs.photos(resolution), *options)

    def enroll(resolution: str, objects: int) -> Run:
        gallery = inputs.gallery_to_change(objects)
        return command(
            "enroll", "new", "--source", inputs.clip(resolution), "--gallery", gallery, "--no-window"
        )

    def evaluate(objects: int) -> Run:
        return command("evaluate", "--gallery", inputs.gallery(objects), "--model", inputs.model(objects))

    cases: dict[str, Callable[[], Run]] = {}
    for r, n in [(r, sizes.usual) for r in sizes.resolutions] + [("480p", n) for n in sizes.objects]:
        cases[f"classify, {r}, gallery of {n}"] = partial(classify, r, n)
    for r in sizes.resolutions:
        cases[f"import, {r}"] = partial(import_, r)
    for r, n in [(r, 1) for r in sizes.resolutions] + [("480p", sizes.usual)]:
        cases[f"enroll object {n + 1}, {r}"] = partial(enroll, r, n)
    for n in sizes.objects[1:-1]:
        cases[f"evaluate, gallery of {n}"] = partial(evaluate, n)
    yield markdown_table(HEADER, [_row(inputs, title, run) for title, run in cases.items()])


def _row(inputs: Inputs, title: str, once: Callable[[], Run]) -> list[object]:
    runs = [once()]
    while sum(run.seconds for run in runs) < inputs.sizes.patience:
        runs.append(once())
    times, peak = [run.seconds for run in runs], max(run.megabytes for run in runs)
    return [title, len(runs), *spread(times), memory(peak), stages(runs[-1].calls)]
