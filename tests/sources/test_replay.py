from itertools import islice, pairwise

from rtrecog.demo.render import Bench, turntable, write_clip
from rtrecog.settings import Settings
from rtrecog.sources.opening import open_source
from rtrecog.sources.replay import Replay


def test_a_recording_goes_round_with_rising_times_and_can_be_rewound(tmp_path):
    clip = write_clip(tmp_path / "a.mp4", turntable(Bench(160, 120), "can", 3, turns=1, empty=1), fps=50)

    def reopen():
        return open_source(str(clip), Settings().camera)

    with Replay(reopen(), reopen) as replay:
        played = iter(replay)
        frames = list(islice(played, 6))
        replay.rewind()
        frames.append(next(played))
    assert [frame.number for frame in frames if (frame.image == frames[0].image).all()] == [0, 4, 6]
    assert all(earlier.time < later.time for earlier, later in pairwise(frames))
