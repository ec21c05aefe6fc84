"""Reading models, and their bounding spheres."""

import os
from pathlib import Path

import numpy as np
import pytest

import orrery


@pytest.mark.parametrize("extension", ["obj", "stl", "ply", "off", "glb"])
def test_reads_what_trimesh_writes(cube, extension):
    path = Path(f"würfel ♻.{extension}")
    cube.export(path)
    for file in (path, str(path)):
        model = orrery.read_model(file)
        assert (model.vertex_count, model.triangle_count, model.file) == (8, 12, path.absolute())
        assert orrery.enclosing_sphere(model).radius == pytest.approx(np.sqrt(3), rel=3e-6)


def test_parts_and_instances():
    Path("two.obj").write_text(
        "o a\nv 0 0 0\nv 2 0 0\nv 1 1 0\nf 1 2 3\no b\nv 0 0 5\nv 4 0 5\nv 2 1 5\nf 4 5 6\n"
    )
    model = orrery.read_model("two.obj")
    assert model.parts == ["a", "b"]
    np.testing.assert_allclose(orrery.part_spheres(model), [[1, 0, 0, 1], [2, 0, 5, 2]], atol=1e-2)


def test_float64_vertices_keep_precision_far_from_origin(torus):
    vertices = torus.vertices * 0.01 + [6.4e6, 0, -1e6]
    model = orrery.Model(vertices, torus.faces)
    for sphere in (orrery.enclosing_sphere(vertices), orrery.enclosing_sphere(model)):
        assert np.linalg.norm(vertices - sphere.center, axis=1).max() <= sphere.radius < 0.013001
    matrix = model.instances[0].transform
    np.testing.assert_allclose(
        model.meshes[0].positions @ matrix[:3, :3].T + matrix[:3, 3], vertices, rtol=0, atol=1e-8
    )


def test_file_errors_have_the_cpp_message():
    with pytest.raises(orrery.Error, match=r"missing\.obj: .*No such file"):
        orrery.read_model("missing.obj")
    Path("invalid.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(orrery.Error, match=r"invalid\.obj.*out of range"):
        orrery.read_model("invalid.obj")
    with pytest.raises(orrery.Error, match=r"caf\\xe9\.obj"):
        orrery.read_model(os.fsdecode(b"caf\xe9.obj"))


def test_skipped_content_is_a_warning():
    Path("curve.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ncstype bezier\ndeg 2\ncurv 0 1 1 2 3\nend\n"
    )
    with pytest.warns(orrery.DataWarning, match=r"curve\.obj") as warnings:
        model = orrery.read_model("curve.obj")
    assert [str(warning.message) for warning in warnings] == model.warnings
    assert warnings[0].filename == __file__


def test_transform_forms_agree():
    transform = orrery.Transform((1, 2, 3), (0, 0, np.sqrt(0.5), np.sqrt(0.5)))
    matrix = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]
    pose = np.concatenate([transform.position, transform.rotation])
    np.testing.assert_allclose(transform.matrix, matrix, atol=1e-15)
    np.testing.assert_allclose(orrery.to_matrices([[pose]]), [[matrix]], atol=1e-15)
    shape = orrery.Shape.sphere(0.5).translated((1, 0, 0))
    for form in (transform, pose, pose.tolist(), matrix, np.array(matrix, np.float32).T.copy().T):
        np.testing.assert_allclose(shape.bounds(form).center, (1, 3, 3))
    assert orrery.Transform.from_matrix(np.diag([2, 2, 2, 1])).scale == pytest.approx(2)


@pytest.mark.parametrize(
    ("diagonal", "cause"),
    [
        ((1, 2, 1, 1), "orthogonal"),
        ((1, 1, -1, 1), "determinant"),
        ((1, 1, 1, 2), "last row"),
        ((np.nan, 1, 1, 1), "finite"),
    ],
)
def test_matrix_that_is_not_a_similarity(diagonal, cause):
    with pytest.raises(orrery.Error, match=f"matrix must .*{cause}"):
        orrery.Transform.from_matrix(np.diag(diagonal))
