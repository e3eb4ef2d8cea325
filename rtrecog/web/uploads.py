"""Teaching from photos, clips, folders and zips that come over HTTP."""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import UploadFile

from rtrecog.arrays import Image
from rtrecog.boxes import Box
from rtrecog.enrollment.checking import ASK_FOR_BOX
from rtrecog.enrollment.importing import Added
from rtrecog.enrollment.session import CLICK
from rtrecog.errors import UserError
from rtrecog.gallery import Gallery
from rtrecog.names import clean_name
from rtrecog.outlining.following import clicked_on
from rtrecog.outlining.masks import fitted
from rtrecog.sources.pictures import read_picture
from rtrecog.sources.sets import files_under, is_clip
from rtrecog.sources.zips import is_zip, unpacked
from rtrecog.web.batches import Batch, first_picture_of
from rtrecog.web.catalogue import added_json, name_now
from rtrecog.web.failures import Json, Refusal, printable
from rtrecog.web.jobs import Job, Jobs
from rtrecog.web.pictures import PICTURE_SIDE

KEPT_UNCLEAR = 20
POINT = "Point at it in the first picture."
SEND_ALONE = "Send that object's files on their own, to point at it."


@dataclass(frozen=True)
class Unclear:
    """A clip, or some photos, that wait for someone to point at the object."""

    name: str
    id: str | None
    batch: Batch

    def first_picture(self) -> Image:
        return first_picture_of(self.batch.files[0])


class Uploads:
    def __init__(self, gallery: Gallery, jobs: Jobs, scratch: Path) -> None:
        self._gallery, self._jobs, self._scratch = gallery, jobs, scratch
        self._unclear: dict[str, Unclear] = {}

    def photo(self, upload: UploadFile) -> Image:
        batch = Batch.of([upload], self._scratch)
        try:
            return read_picture(batch.files[0]).image
        except UserError as error:
            raise UserError(batch.as_sent(str(error))) from None
        finally:
            batch.delete()

    def add(self, name: str, uploads: Sequence[UploadFile]) -> Job:
        """As `rtrecog enroll` would. It fails if no file adds a view."""
        batch = Batch.of(uploads, self._scratch)
        return self._queue("teach", name, batch, lambda: self._read(name, batch))

    def add_tree(self, name: str, uploads: Sequence[UploadFile]) -> Job:
        """A zip, or a folder's files by their paths. `name` is for a tree that proves to be one object's."""
        is_folder = len(uploads) > 1 or "/" in (uploads[0].filename or "")
        batch = (Batch.zipped if is_folder else Batch.of)(uploads, self._scratch)
        title = re.sub("/.*", "", printable(uploads[0].filename or ""))
        return self._queue("import", title, batch, lambda: self._read_tree(name, batch))

    def unclear(self, key: str) -> Unclear:
        if (unclear := self._unclear.get(key)) is None:
            raise UserError("Those files have been answered, or are no longer held. Send them again.")
        return unclear

    def point(self, key: str, box: Box) -> Job:
        unclear = self.unclear(key)
        image = unclear.first_picture()
        if not Box.around(box.centre, 2, 2).within(Box.of(image)).area:
            raise UserError("That is outside the picture. Point at the object.")
        del self._unclear[key]

        def read() -> Json:
            name = name_now(self._gallery, unclear.name, unclear.id)
            return self._read(name, unclear.batch, self._clicked(image, box) if min(box[2:]) < CLICK else box)

        return self._queue("teach", unclear.name, unclear.batch, read)

    def _queue(self, kind: str, name: str, batch: Batch, read: Callable[[], Json]) -> Job:
        def work() -> Json:
            try:
                return read()
            finally:
                batch.delete()

        return self._jobs.add(kind, name, work, lambda text: batch.as_sent(text).replace(ASK_FOR_BOX, POINT))

    def _read(self, name: str, batch: Batch, box: Box | None = None) -> Json:
        """Each clip on its own and the photos together, so that any of them can be asked about."""
        total, unclear = Added(), []
        clips, photos = [[f] for f in batch.files if is_clip(f)], [f for f in batch.files if not is_clip(f)]
        with self._gallery.changing():
            for files in self._jobs.progress([photos, *clips] if photos else clips, "Reading"):
                try:
                    added = self._gallery.add(name, files, box=box)
                except UserError as error:
                    added = Added(problems=[re.sub(r"^The list .*?\. ", "", str(error))])
                total.captures += added.captures
                total.problems += added.problems
                if any(problem.endswith(ASK_FOR_BOX) for problem in added.problems):
                    unclear.append(self._hold(name, {file: batch.sent_as[file] for file in files}))
        questions = {"unclear": unclear} if unclear else {}
        if total.captures:
            return added_json(self._gallery, total) | questions
        reasons = sorted(total.problems, key=lambda problem: not problem.endswith(ASK_FOR_BOX))
        first, *notes = reasons or [f'"{name}" has those files already. Send others.']
        raise Refusal(first, notes=notes, **questions)

    def _read_tree(self, name: str, batch: Batch) -> Json:
        ((packed, title),) = batch.sent_as.items()
        if not is_zip(packed):
            raise UserError(f"{packed} is not a zip. Send a zip, or a folder's files with their paths.")
        with unpacked(packed) as root:
            files = files_under(root)
            if len({file.parent for file in files}) == 1:
                own_name = Path(title).stem if files[0].parent == root else files[0].parent.name
                flat = Batch.taking({file: file.name for file in files}, batch.folder)
                batch.sent_as.update(flat.sent_as)
                answer = self._read(clean_name(name or own_name), flat)
                return {
                    "objects": [answer],
                    **{k: answer.pop(k) for k in ("notes", "unclear") if k in answer},
                }
        results = self._gallery.add_tree(packed).values()
        objects = [added_json(self._gallery, added) for added in results if added.captures]
        notes = [note for answer in objects for note in answer.pop("notes")]
        notes += [problem for added in results if not added.captures for problem in added.problems]
        return {"objects": objects, "notes": [note.replace(ASK_FOR_BOX, SEND_ALONE) for note in notes]}

    def _hold(self, name: str, sent_as: dict[Path, str]) -> Json:
        """A box is for the first file, so that must be one that can be shown."""
        readable = sorted(sent_as, key=lambda file: not _can_be_read(file))
        batch = Batch.taking({file: sent_as[file] for file in readable}, self._scratch)
        home, key = self._gallery.folder.home_of(name), secrets.token_hex(6)
        self._unclear[key] = Unclear(name, home.id if home.captures() else None, batch)
        for oldest in list(self._unclear)[:-KEPT_UNCLEAR]:
            self._unclear.pop(oldest).batch.delete()
        return {"key": key, "name": name, "file": printable(sent_as[readable[0]])}

    def _clicked(self, image: Image, click: Box) -> Box:
        scale = (small := fitted(image, PICTURE_SIDE)).shape[1] / image.shape[1]
        return clicked_on(small, click.scaled(scale).centre, self._gallery.describer).scaled(1 / scale)


def _can_be_read(file: Path) -> bool:
    try:
        return first_picture_of(file).size > 0
    except UserError:
        return False
