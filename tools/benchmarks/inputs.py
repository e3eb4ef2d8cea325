"""The benchmark's clips, photos, galleries and models, each made when it is first asked for."""

import os
import pickle
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np

from rtrecog.arrays import Image
from rtrecog.demo.render import NAMES, Bench, Pose, turntable, visit, write_clip
from rtrecog.features.describer import load_describer
from rtrecog.model import cache
from rtrecog.model.samples import describe_views
from rtrecog.names import folder_for
from rtrecog.settings.recognition import FeatureKind, FeatureSettings, TrainingSettings
from rtrecog.storage.folder import GalleryFolder
from rtrecog.threads import in_parallel
from rtrecog.views import Capture

from .measuring import Run, command
from .objects import VIEWS, Described, Population, name_of, rendered

RESOLUTIONS = {"480p": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
FPS = 30
LEAD_IN = 45
"""Every clip opens with this many frames of the empty bench, which are not timed."""
TURN = 90


@dataclass(frozen=True)
class Sizes:
    resolutions: tuple[str, ...]
    objects: tuple[int, ...]
    """The second last is the usual gallery, and the last the large one."""
    windows: tuple[int, ...]
    described: int
    views: int
    turns: int
    """In a clip."""
    patience: float
    """A command is repeated until it has taken this many seconds."""
    huge: int
    lessons: tuple[tuple[int, int], ...] = ((12, 3), (12, 0), (3, 0))
    """Seconds: of a turn, and in which the user then looks at the views."""

    @property
    def usual(self) -> int:
        return self.objects[-2]


FULL = Sizes(tuple(RESOLUTIONS), (1, 10, 100, 1000), (5, 10, 30, 100), 40, VIEWS, 3, 2.0, 10_000)
QUICK = Sizes(("480p",), (1, 10, 20), (5, 10), 6, 12, 2, 0.0, 200, lessons=((3, 1),))


@dataclass
class Inputs:
    work: Path
    """Kept between runs."""
    scratch: Path
    """For this run alone: models go here, so that none is older than the code."""
    sizes: Sizes
    features: FeatureKind
    _trained: dict[int, Run] = field(default_factory=dict)

    def explanation(self) -> str:
        return (
            f"\nThe first {self.sizes.described} objects are the demo's, recoloured and stretched, each "
            f"described in {self.sizes.views} views. The others are derived from their features: one's "
            "changes from view to view, round a new mean drawn from the distribution of theirs. "
            "Clips are H.264 (x264 ultrafast) at 30 fps; 4K is enlarged "
            "1080p. Memory is a process's peak; stage times are summed over its threads."
        )

    def clip(self, resolution: str, scene: str = "turning") -> Path:
        def film(path: Path) -> None:
            bench = _bench(resolution)
            empty = (bench.frame() for _ in count())
            shown = cycle(visit(bench, Pose(NAMES[0], tilt=24), TURN, 360)) if scene == "turning" else empty
            frames = chain(islice(empty, LEAD_IN), islice(shown, self.sizes.turns * TURN))
            write_clip(path, (_enlarged(frame, resolution) for frame in frames), FPS)

        return self._kept(f"{scene}-{resolution}-{self.sizes.turns}.mp4", film)

    def lesson(self, seconds: int) -> Path:
        """The empty bench for long enough to be learnt, and then a new object that turns in those seconds."""

        def film(path: Path) -> None:
            frames = turntable(_bench("480p"), NAMES[2], seconds * FPS, turns=1 + 24 / seconds, empty=4 * FPS)
            write_clip(path, (frame[..., ::-1].copy() for frame in frames), FPS)

        return self._kept(f"lesson-{seconds}.mp4", film)

    def photos(self, resolution: str) -> Path:
        """A tree for `import`: four photos of each of three objects."""

        def shoot(tree: Path) -> None:
            bench = _bench(resolution)
            for name in NAMES[:3]:
                (tree / name).mkdir(parents=True)
                for angle in range(25, 360, 90):
                    photo = _enlarged(bench.frame(Pose(name, angle, size=0.7)), resolution)
                    (tree / name / f"{angle}.jpg").write_bytes(cv2.imencode(".jpg", photo)[1].tobytes())

        return self._kept(f"photos-{resolution}", shoot)

    def population(self) -> Population:
        def describe(path: Path) -> None:
            describer, views = load_describer(FeatureSettings(kind=self.features)), self.sizes.views
            cache.stranger_samples(describer)  # once for each machine, so no command is timed with it

            def one(index: int) -> Described:
                samples = describe_views("", rendered(index, views), describer, TrainingSettings())
                held_out = rendered(index, views, held_out=True)
                return Described(samples, np.array([describer.describe_view(view) for view in held_out]))

            path.write_bytes(pickle.dumps(list(in_parallel(one, range(self.sizes.described)))))

        return Population(pickle.loads(self._kept(f"{self._edition}.pickle", describe).read_bytes()))

    def gallery(self, objects: int) -> Path:
        """Its features are cached, and one picture stands in for each object's views."""

        def fill(root: Path) -> None:
            gallery, population = GalleryFolder(root), self.population()
            for index in range(objects):
                gallery.add(name_of(index), Capture(rendered(index, 1)))
            indices = {name_of(index): index for index in range(objects)}
            describer = load_describer(FeatureSettings(kind=self.features))
            # The product writes its own cache, so its format is not repeated here.
            with patch.object(cache, "describe_views", lambda name, *_: population[indices[name]].samples):
                cache.samples_of(gallery.captures(), describer, TrainingSettings())

        def link(root: Path) -> None:
            shutil.copytree(large := self.gallery(self.sizes.objects[-1]), root, copy_function=os.link)
            for index in range(self.sizes.objects[-1], objects):
                original = large / folder_for(name_of(index % self.sizes.objects[-1])) / "001"
                shutil.copytree(original, root / folder_for(name_of(index)) / "001", copy_function=os.link)

        make = link if objects > self.sizes.objects[-1] else fill
        return self._kept(f"{self._edition}-gallery-{objects}", make)

    def gallery_to_change(self, objects: int) -> Path:
        """A copy, with its model."""
        copy = self.new_path()
        shutil.copytree(self.gallery(objects), copy)
        shutil.copy(self.model(objects), copy / "references.npz")
        return copy

    def train(self, objects: int) -> Run:
        model = self.scratch / f"{objects}.npz"
        model.unlink(missing_ok=True)
        self._trained[objects] = command(
            "train", "--gallery", self.gallery(objects), "--model", model, "--features", self.features
        )
        return self._trained[objects]

    def trained(self, objects: int) -> Run:
        return self._trained.get(objects) or self.train(objects)

    def model(self, objects: int) -> Path:
        self.trained(objects)
        return self.scratch / f"{objects}.npz"

    def new_path(self) -> Path:
        return self.scratch / os.urandom(6).hex()

    @property
    def _edition(self) -> str:
        return f"{self.features}-{cache.VERSION}-{self.sizes.described}x{self.sizes.views}"

    def _kept(self, name: str, make: Callable[[Path], None]) -> Path:
        if not (path := self.work / name).exists():
            print(f"Making {path}", file=sys.stderr)
            self.work.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.work) as draft:  # so that an interrupted run leaves no half
                make(Path(draft, name))
                Path(draft, name).rename(path)
        return path


def _bench(resolution: str) -> Bench:
    return Bench(*min(RESOLUTIONS[resolution], RESOLUTIONS["1080p"]), seed=5)


def _enlarged(frame: Image, resolution: str) -> Image:
    return cv2.resize(frame, RESOLUTIONS[resolution])
