import time
from itertools import count
from threading import Thread

from rtrecog.station.loop import Station
from rtrecog.station.model_file import ModelFile
from tests.rigs.processes import until
from tests.station.bench import teach
from tests.station.scripted import Collector, Script


def test_the_station_follows_its_model_file_without_losing_a_frame(tmp_path, caplog):
    model_file, seen = ModelFile(tmp_path / "model.npz"), Collector()
    levels = (time.sleep(0.01) or 0 for _ in count())
    station = Station(Script(levels), None, [seen], model_file=model_file)

    def names():
        return station.call(lambda: station.recognizer and station.recognizer.model.names).result(60)

    (loop := Thread(target=station.run, daemon=True)).start()
    try:
        assert names() is None
        teach(tmp_path, "mug")
        until(lambda: names() == ["mug"])
        teach(tmp_path, "can")
        until(lambda: names() == ["can", "mug"])
        model_file.path.write_bytes(b"not a model")
        until(lambda: "Keeping the model in use" in caplog.text)
        assert names() == ["can", "mug"]
        model_file.path.unlink()
        until(lambda: names() is None)
    finally:
        station.stop()
        loop.join()
    assert [result.frame for result in seen.results] == list(range(len(seen.results)))
