"""Outlining by cells, against true masks."""

import cv2
import numpy as np
import pytest

from rtrecog.demo.render import Pose, views_of
from rtrecog.outlining.following import Follower, clicked_on, pointed_at
from rtrecog.outlining.framing import without
from rtrecog.outlining.guessing import guess_object
from rtrecog.outlining.masks import box_of, resized_mask
from rtrecog.outlining.photos import capture_of, outline_photos, outline_pointed, with_room
from rtrecog.outlining.stored import with_outlines
from rtrecog.views import Capture, View
from tests.enrollment.filming import BENCH, SKINS, circling, empty, in_room, room, with_arm


def overlap(mask, truth):
    found, truth = resized_mask(mask, truth) > 0, truth > 127
    return (found & truth).sum() / (found | truth).sum()


@pytest.mark.parametrize("colour", [(0, 0, 0), (250, 250, 250), (60, 170, 40)])
def test_what_stands_out_from_one_surface(describer, colour):
    view = views_of("can", 4)[1]
    image = cv2.copyTo(view.image, view.mask, np.full_like(view.image, colour))
    photo = with_room(View(image)).image
    truth = np.pad(view.mask, (len(photo) - len(image)) // 2)
    assert overlap(outline_photos([photo], describer)[0], truth) > 0.85


def test_what_photos_in_different_places_share(describer):
    poses = [Pose("cube", 20 * n, x, size=0.4) for n, x in enumerate((0.25, 0.7, 0.5, 0.3))]
    masks = outline_photos([in_room(pose, seed) for seed, pose in enumerate(poses)], describer)
    assert min(overlap(mask, BENCH.mask(pose)) for mask, pose in zip(masks, poses, strict=True)) > 0.6


def test_a_box_picks_one_of_two_things_that_every_photo_has(describer):
    places = [(0.25, 0.7), (0.75, 0.3)]
    pairs = [(Pose("mug", 0, own, size=0.4), Pose("cube", 0, other, size=0.4)) for own, other in places]
    masks = outline_pointed([BENCH.frame(*pair) for pair in pairs], BENCH.box(pairs[0][0]), describer)
    assert min(overlap(mask, BENCH.mask(pair[0])) for mask, pair in zip(masks, pairs, strict=True)) > 0.7


def test_masks_agree_with_eth80s_own(describer, shared_data):
    photos = sorted((shared_data / "eth80").glob("*/*.jpg"))[::83]
    maps = [cv2.imread(photo.parent / "maps" / f"{photo.stem}-map.png", 0) for photo in photos]
    masks = [outline_photos([cv2.imread(photo)], describer)[0] for photo in photos]
    assert np.mean(list(map(overlap, masks, maps, strict=True))) > 0.85


def test_a_thing_is_followed_as_it_turns_without_the_arm_and_found_again(describer):
    def held(number):
        pose = Pose("carton", 9 * number, 0.35 + 0.01 * number, size=0.5)
        behind = with_arm(room(1), (round(320 * pose.x), 150))
        return cv2.copyTo(BENCH.frame(pose), BENCH.mask(pose), behind), BENCH.mask(pose)

    first, mask = held(0)
    follower = Follower(pointed_at(first, box_of(mask), describer), describer)
    overlaps = [overlap(follower.follow(image), truth) for image, truth in map(held, range(25))]
    assert min(overlaps) > 0.65 and np.mean(overlaps) > 0.8
    assert follower.follow(with_arm(room(1), (170, 150), SKINS["tan"])) is None
    assert overlap(follower.follow(first), mask) > 0.7


def test_a_click_finds_the_whole_thing(describer):
    mug, can = Pose("mug", 30, 0.3, size=0.45), Pose("can", 30, 0.75, size=0.45)
    for pose in mug, can:
        truth = BENCH.box(pose)
        assert clicked_on(BENCH.frame(mug, can), truth.centre, describer).overlap(truth) > 0.7


@pytest.mark.slow
def test_what_stays_in_the_middle_while_the_camera_circles(describer):
    images, poses = circling("mug", 40)
    index, seed = guess_object(images, describer)
    assert seed.box.overlap(BENCH.box(poses[index])) > 0.6


@pytest.mark.parametrize("images", [empty(2), [room(2)] * 20], ids=["bench", "clutter"])
def test_nothing_is_guessed_in_a_still_room(describer, images):
    assert guess_object(images, describer) is None


def test_whole_views_never_join_outlined_ones():
    view = views_of("mug", 4)[0]
    assert [kept.mask is None for kept in capture_of([view], [View(BENCH.empty)]).views] == [False]
    assert [kept.image.shape for kept in capture_of([], [View(BENCH.empty)]).views] == [BENCH.empty.shape]


def test_stored_views_without_masks_get_them(describer):
    poses = [Pose("mug", angle, 0.25, size=0.4) for angle in (0, 120, 240)]
    helped = with_outlines(Capture([View(BENCH.frame(pose)) for pose in poses]), describer)
    assert [view.image.shape[1] < 160 and view.mask.any() for view in helped.views] == [True] * 3
    assert len(helped.scenes) == 3


def test_stored_frames_of_one_room_teach_what_moves_in_it(describer):
    poses = [Pose("mug", 30 * n, 0.25 + 0.04 * n, size=0.4) for n in range(12)]
    views = with_outlines(Capture([View(in_room(pose, 1)) for pose in poses]), describer).views
    true = np.mean([np.count_nonzero(BENCH.mask(pose)) for pose in poses])
    assert np.mean([np.count_nonzero(view.mask) for view in views]) == pytest.approx(true, rel=0.25)


def test_a_scene_has_nothing_left_of_the_object():
    pose = Pose("cube", 30)
    assert cv2.absdiff(without(BENCH.frame(pose), BENCH.mask(pose)), BENCH.empty).max() < 70
