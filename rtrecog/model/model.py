"""Everything that recognition needs, derived from a gallery, and its verdict on a set of views."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from rtrecog.arrays import Floats
from rtrecog.errors import UserError
from rtrecog.features.describer import Describer
from rtrecog.model.finder import Finder
from rtrecog.model.verifier import Verifier
from rtrecog.model.whitening import Whitening
from rtrecog.results import Match, Verdict
from rtrecog.settings.recognition import MatchingSettings, TrainingSettings
from rtrecog.storage.archive import read_archive, write_archive
from rtrecog.subspace.manifold import angle_on_manifold
from rtrecog.subspace.references import References
from rtrecog.subspace.window import SlidingWindow

SHORTLIST = 5
CONFUSABLE = 0.7  # the mean cosine between two objects' nearest views, above which they get mixed up


@dataclass(frozen=True, eq=False)
class Poses:
    """The whitened views that have turntable angles, and whose they are."""

    views: Floats
    angles: Floats
    owners: Floats

    def angle(self, index: int, vector: Floats) -> float | None:
        start, end = np.searchsorted(self.owners, [index, index + 1])
        return (
            angle_on_manifold(vector, self.views[start:end], self.angles[start:end]) if end > start else None
        )


@dataclass(frozen=True, eq=False)
class Model:
    names: list[str]
    describer: Describer
    matching: MatchingSettings
    training: TrainingSettings
    whitening: Whitening
    references: References
    verifier: Verifier
    finder: Finder
    poses: Poses

    def judge(self, features: Floats, strictness: float = 0.5) -> Verdict:
        """The verdict on one set of views, (n, d) from the describer."""
        vectors = self.whitening(features)
        return self.verdict(self._similarities(vectors), vectors, strictness)

    def similarities(self, features: Floats) -> Floats:
        """(objects,): the matcher's S[t] for one set of views."""
        return self._similarities(self.whitening(features))

    def window(self, size: int) -> SlidingWindow:
        return SlidingWindow(self.references, size, self.matching.input_dim, self.matching.n_angles)

    def verdict(
        self, similarities: Floats, vectors: Floats, strictness: float, searched: bool = False
    ) -> Verdict:
        """The matcher's `similarities` rank the objects; the whitened `vectors`, newest last, verify them."""
        shortlist = np.argsort(-similarities, kind="stable")[:SHORTLIST]
        near, scores = self.verifier.verify(vectors, shortlist, searched)
        # Angles weigh a stray view as much as the rest; the nearest views settle a close race.
        order = np.argsort(-(similarities[shortlist] + near), kind="stable")
        best, *others = (Match(self.names[shortlist[place]], float(scores[place])) for place in order)
        known = best.score >= strictness
        return Verdict(
            state="known" if known else "unknown",
            best=best.name,
            score=best.score,
            matches=(best, *sorted(others, key=lambda match: -match.score)),
            angle=self.poses.angle(shortlist[order[0]], vectors[-1]) if known else None,
        )

    def lookalikes(self, name: str) -> list[str]:
        """The other objects that this one is easily confused with, the nearest first."""
        cosines = self.verifier.views_of(self.names.index(name)) @ self.verifier.views.T
        near = np.maximum.reduceat(cosines, self.verifier.edges[:-1], axis=1).mean(axis=0)
        return [self.names[i] for i in np.argsort(-near) if near[i] > CONFUSABLE and self.names[i] != name]

    def save(self, path: Path) -> None:
        manifest = {
            "names": self.names,
            "features": self.describer.kind,
            "matching": self.matching.model_dump(),
            "training": self.training.model_dump(),
        }
        parts = {
            "network": {"onnx": np.frombuffer(self.describer.network, np.uint8)},
            "whitening": vars(self.whitening),
            "references": self.references.to_arrays(),
            "verifier": vars(self.verifier),
            "finder_whitening": vars(self.finder.whitening),
            "finder": {"prototypes": self.finder.prototypes, "negatives": self.finder.negatives},
            "poses": vars(self.poses),
        }
        arrays = {f"{part}.{key}": array for part, named in parts.items() for key, array in named.items()}
        write_archive(path, manifest, arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Model":
        manifest, arrays = read_archive(Path(path))
        try:
            return cls(
                manifest["names"],
                Describer(manifest["features"], arrays["network.onnx"].tobytes()),
                MatchingSettings(**manifest["matching"]),
                TrainingSettings(**manifest["training"]),
                Whitening(**_part(arrays, "whitening")),
                References.from_arrays(_part(arrays, "references")),
                Verifier(**_part(arrays, "verifier")),
                Finder(Whitening(**_part(arrays, "finder_whitening")), **_part(arrays, "finder")),
                Poses(**_part(arrays, "poses")),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{path} is not a whole model. Move it away and run `rtrecog train`.") from error

    def _similarities(self, vectors: Floats) -> Floats:
        return self.references.similarities(vectors, self.matching.input_dim, self.matching.n_angles)


def _part(arrays: Mapping[str, Floats], part: str) -> dict[str, Floats]:
    return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{part}.")}
