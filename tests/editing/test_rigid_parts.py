import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from adsee_engine.editing.face import guard
from adsee_engine.editing.face.canvas import SIZE, canvas_for
from adsee_engine.editing.face.eyes import IRIS_RADIUS, looking_at
from adsee_engine.editing.face.motion import with_rigid_frame
from adsee_engine.editing.face.rig import RiggedPicture
from adsee_engine.faces import points as at
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import UNITS, eye_distance, mouth_gap
from tests.editing.asking import changes, editor_for


@pytest.fixture(scope="module")
def editor(ad_picture):
    """A large face, showing its teeth."""
    pictures = (cv2.resize(ad_picture(n), None, fx=2, fy=2) for n in range(9))
    return editor_for(next(p for p in pictures if mouth_gap(find_faces(p)[0].points) > 0.1))


def sources(editor, coefficients, places):
    """Where the pixels at these places came from, read off an edited picture of coordinates."""
    corner = places.mean(axis=0).round() - 128
    rows, columns = np.indices(editor.pixels.shape[:2])
    ramps = np.dstack([columns - corner[0], rows - corner[1], 0 * rows + 128])
    moved = RiggedPicture(ramps.clip(0, 255).astype(np.uint8), editor.rigged.rigs).render(
        coefficients
    )
    x, y, level = moved[tuple(places.round().astype(int).T[::-1])].T.astype(float)
    return np.column_stack([x, y]) * 128 / level[:, None] + corner - places.round()


def across_the_iris(face):
    reach = 0.8 * IRIS_RADIUS * eye_distance(face.points)
    return face.irises[0] + np.array([[-reach, 0], [0, 0], [reach, 0], [0, reach / 3]])


def test_the_front_teeth_stay_still_while_the_corners_move(editor):
    points = editor.faces[0].points[:, :2]
    teeth = (points[at.UPPER_INNER_LIP[4:7]] + points[at.LOWER_INNER_LIP[4:7]]) / 2
    assert np.abs(sources(editor, changes(smile=1.5), teeth)).max() <= 1
    assert np.abs(sources(editor, changes(smile=1.5), points[[61]])).min() > 4


@pytest.mark.parametrize("direction", ["eyes", "smile", "brow"])
def test_the_iris_stays_still_while_the_skin_moves_around_it(editor, direction):
    places = across_the_iris(editor.faces[0])
    assert np.abs(sources(editor, changes(**{direction: 1}), places)).max() <= 1


def test_gaze_moves_the_iris_in_one_piece(editor):
    face = editor.faces[0]
    step = UNITS["gaze_side"] * eye_distance(face.points)
    moved = sources(editor, changes(gaze_side=1), across_the_iris(face) + np.array([step, 0]))
    assert moved[:, 0] == pytest.approx(-step, abs=1.5)


def test_a_face_that_looks_away_is_turned_back_to_the_camera_or_towards_a_place(editor):
    face = editor.faces[0]
    away = find_faces(editor.render(changes(gaze_side=1.5)))[0]
    correction = looking_at(away, None)["gaze_side"] - looking_at(face, None)["gaze_side"]
    assert correction == pytest.approx(-1.5, abs=0.5)
    below_left, at_camera = (
        looking_at(face, tuple(face.centre + np.array([-900, 900]))),
        looking_at(face, None),
    )
    assert all(below_left[name] < at_camera[name] - 1 for name in ("gaze", "gaze_side"))


@pytest.mark.parametrize("direction", ["smile", "brow", "pitch"])
def test_a_frame_of_glasses_moves_as_one(editor, direction):
    canvas, loose = canvas_for(editor.faces[0]), editor.rigged.rigs[0].motions[direction].flow
    corners = canvas.points[[33, 263], :2]
    rim = np.array(
        [
            (corners[0] + share * np.diff(corners, axis=0)[0] + [0, drop * canvas.eye_distance])
            for share in np.linspace(0, 1, 7)
            for drop in (-0.24, 0.3)
        ]
    )
    x, y = rim.round().astype(int).clip(0, SIZE - 1).T
    bent, held = (
        np.ptp(flow[y, x], axis=0).max()
        for flow in (loose, with_rigid_frame(canvas, loose, direction))
    )
    assert held < 0.15 * bent


def test_light_stays_within_the_limit_on_skin_tone_however_much_is_asked(editor):
    face, edit = editor.faces[0], editor.apply(changes(light=3))
    shift = guard.drift(guard.likeness(editor.pixels, face), edit.pixels, face).skin_shift
    assert 0.5 < shift <= guard.MAX_SKIN_SHIFT


def test_the_mesh_editor_runs_from_the_command_line_without_torch(ad_picture, tmp_path):
    Image.fromarray(ad_picture(0)).save(tmp_path / "ad.png")
    code = "import sys; sys.modules['torch'] = None; from adsee_engine.cli.main import main; main()"
    options = "edit ad.png --set smile=1 --look camera -o out.png"
    subprocess.run([sys.executable, "-c", code, *options.split()], cwd=tmp_path, check=True)
    assert not np.array_equal(Image.open(tmp_path / "out.png"), ad_picture(0))
