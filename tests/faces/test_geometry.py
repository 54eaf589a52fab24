import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from adsee_engine.faces.align import ffhq_square
from adsee_engine.faces.find import find_faces
from adsee_engine.faces.measures import head_frame, shape_measures
from adsee_engine.faces.square import square_along
from adsee_engine.simulation.ads import portrait

angles = st.floats(-35, 35)


@pytest.fixture(scope="module")
def face():
    return find_faces(portrait(0))[0]


@given(st.floats(-3, 3), st.floats(10, 2000), st.integers(8, 512))
def test_a_square_maps_points_there_and_back(angle, side, size):
    square = square_along(np.array([40.0, 70]), np.array([np.cos(angle), np.sin(angle)]), side)
    points = np.random.default_rng(0).uniform(-100, 100, (5, 3))
    assert square.to_picture(square.to_crop(points, size), size) == pytest.approx(points, abs=1e-6)


@given(angles, angles, angles, st.floats(0.1, 10))
def test_expression_does_not_depend_on_pose_or_size(face, pitch, yaw, roll, scale):
    turned = Rotation.from_euler("xyz", [pitch, yaw, roll], degrees=True).apply(face.points)
    assert shape_measures(scale * turned)[:3] == pytest.approx(shape_measures(face.points)[:3])


def test_pose_is_positive_when_the_nose_points_up_or_to_the_right(face):
    frontal = head_frame(face.points)
    up, right = (Rotation.from_euler(axis, -10, degrees=True).apply(frontal) for axis in "xy")
    assert up[1, 1] < frontal[1, 1]
    assert right[1, 0] > frontal[1, 0]
    assert shape_measures(up)[3:] == pytest.approx([10, 0], abs=1e-6)
    assert shape_measures(right)[3:] == pytest.approx([0, 10], abs=1e-6)


def test_a_generated_face_is_already_aligned(face):
    square = ffhq_square(face)
    assert square.centre == pytest.approx([512, 512], abs=15)
    assert square.half_axis == pytest.approx([512, 0], abs=25)
