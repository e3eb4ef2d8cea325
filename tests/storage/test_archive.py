import json
import os
from zipfile import ZipFile

import numpy as np
import pytest

from rtrecog.errors import UserError
from rtrecog.storage.archive import read_archive, write_archive
from rtrecog.storage.atomic import replacing

MANIFEST, ARRAYS = {"names": ["кружка"]}, {"basis": np.arange(600, dtype=np.float32).reshape(20, 30)}


@pytest.fixture
def model(tmp_path):
    write_archive(tmp_path / "model.npz", MANIFEST, ARRAYS)
    return tmp_path / "model.npz"


def test_numpy_alone_can_open_it(model):
    with np.load(model) as archive:
        assert json.loads(archive["manifest.json"])["model"] == MANIFEST
        assert np.array_equal(archive["basis"], ARRAYS["basis"])


def test_a_changed_byte_is_noticed_or_harmless(model):
    whole, refused = model.read_bytes(), 0
    for place in range(0, len(whole), 3):
        model.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            _, manifest, arrays = read_archive(model)
        except UserError:
            refused += 1
        else:
            assert manifest == MANIFEST and np.array_equal(arrays["basis"], ARRAYS["basis"])
    assert refused > len(whole) // 4


def newer(path):
    with ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": "rtrecog-model", "version": 99}))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "damaged"),
        (lambda path: path.write_text("my thesis"), "not an rtrecog model"),
        (lambda path: np.savez(path, theirs=np.array([{}])), "not an rtrecog model"),
        (newer, "Upgrade"),
    ],
)
def test_what_is_not_our_model_is_neither_read_nor_replaced(model, spoil, complaint):
    spoil(model)
    before = model.read_bytes()
    for attempt in (lambda: read_archive(model)), (lambda: write_archive(model, MANIFEST, ARRAYS)):
        with pytest.raises(UserError, match=complaint):
            attempt()
    assert model.read_bytes() == before


def test_a_failed_write_leaves_the_old_file_and_no_drafts(model):
    abandoned = model.with_name(".model.npz.0123.draft")
    abandoned.touch()
    os.utime(abandoned, (0, 0))
    with pytest.raises(UserError, match="No space left"), replacing(model) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert list(model.parent.iterdir()) == [model] and read_archive(model)[1] == MANIFEST
