import time
from itertools import chain, cycle
from threading import Thread

import pytest

from rtrecog import Gallery, Recognizer
from rtrecog.sources.frame import Frame
from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from tests.rigs.processes import until
from tests.station.bench import CLASSIC, empty, showing, teach
from tests.station.scripted import Collector, Script


class Mug(Script):
    """A mug arrives, and stays."""

    def poll(self, patience):
        for number, image in enumerate(chain(empty(), empty(), cycle(showing("mug")[:1]))):
            time.sleep(0.005)
            yield Frame(image, number, number / 30)


@pytest.fixture
def gallery(tmp_path):
    return Gallery(tmp_path / "gallery", CLASSIC, model=teach(tmp_path, "mug"))


@pytest.fixture
def seen(gallery):
    """What a station reports, from the time that it has named the mug."""
    model_file, seen = ModelFile(gallery.model_path, gallery.folder.root), Collector()
    station = Station(Mug(()), Recognizer(model_file.load().model), [seen], model_file=model_file)
    (loop := Thread(target=station.run, daemon=True)).start()
    try:
        until(lambda: labels(seen) == ["mug"])
        yield seen
    finally:
        station.stop()
        loop.join()
    assert [result.frame for result in seen.results] == list(range(len(seen.results)))
    ids = [event.id for event in seen.events if event.event == "appeared"]
    assert len(set(ids)) == len(ids)


def labels(seen):
    known = len(seen.results)
    until(lambda: len(seen.results) > known)
    return [sighting.label or sighting.state for sighting in seen.results[-1].objects]


def test_a_model_that_is_damaged_or_missing_leaves_the_old_one_in_use(gallery, seen, tmp_path, caplog):
    gallery.model_path.write_bytes(b"not a model")
    until(lambda: "Keeping the model in use" in caplog.text)
    gallery.model_path.unlink()
    until(lambda: "Keeping the model in use. There is no model" in caplog.text)
    assert labels(seen) == ["mug"] and seen.events[-1].event == "appeared"
    teach(tmp_path, "can")
    until(lambda: list(seen.statuses[-1].objects) == ["can", "mug"])


def test_the_last_object_is_not_named_once_it_is_removed(gallery, seen, caplog):
    gallery.remove("mug")
    until(lambda: labels(seen) == ["unknown"])
    gallery.restore()
    until(lambda: labels(seen) == ["mug"])
    assert "Keeping" not in caplog.text


def test_a_renamed_object_keeps_its_id_and_its_totals(gallery, seen):
    gallery.rename("mug", "cup")
    until(lambda: labels(seen) == ["cup"])
    assert seen.statuses[-1].objects == {"cup": seen.statuses[0].objects["mug"]}
    assert seen.statuses[-1].totals["visits"] == {"cup": 1}
