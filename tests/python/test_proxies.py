"""Sphere covers, convex decompositions and their files."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh

import orrery


def run_command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "orrery", *map(str, arguments)], check=True, capture_output=True
    )


@pytest.mark.parametrize("offset", [0, 1e6])
def test_cover_contains_surface_samples(torus, offset):
    vertices = torus.vertices + offset
    cover = orrery.cover(vertices, torus.faces, count=12, effort=0)
    assert cover.spheres.shape == (12, 4)
    points = np.vstack([vertices, trimesh.sample.sample_surface(torus, 2000, seed=1)[0] + offset])
    distances = np.linalg.norm(points[:, None] - cover.spheres[:, :3], axis=2) - cover.spheres[:, 3]
    assert distances.min(axis=1).max() <= 0
    assert orrery.check_cover(vertices, torus.faces, cover).worst_gap == 0
    assert orrery.check_cover(vertices, torus.faces, cover.spheres[1:]).uncovered > 0.01


@pytest.mark.parametrize("offset", [0, 1e6])
def test_hulls_contain_surface_samples(torus, offset):
    hulls = orrery.decompose_convex(torus.vertices + offset, torus.faces, count=4)
    assert hulls.hull_count == 4
    points = trimesh.sample.sample_surface(torus, 2000, seed=1)[0] + offset - hulls.origin
    is_covered = np.zeros(len(points), bool)
    for hull in hulls.groups[0].hulls:
        mesh = trimesh.Trimesh(hull.vertices, hull.triangles)
        heights = points @ mesh.face_normals.T - np.sum(mesh.triangles_center * mesh.face_normals, axis=1)
        is_covered |= heights.max(axis=1) <= 1e-6
    assert is_covered.all()


@pytest.mark.parametrize("extension", ["json", "urdf", "yml", "xrdf", "xml"])
def test_robot_files_equal_those_of_the_command(arm, arm_spheres, extension):
    options = ["--count", 20, "--effort", 0.05, "--objective", "overshoot", "--tool-frame", "upper_arm"]
    run_command("cover", arm.file, *options, "-o", f"expected.{extension}")
    orrery.write_spheres(Path(f"actual.{extension}"), arm, arm_spheres, tool_frames=["upper_arm"])
    assert Path(f"actual.{extension}").read_text() == Path(f"expected.{extension}").read_text()


def test_spheres_read_back(arm, arm_spheres):
    Path("arm.yml").write_text(orrery.to_curobo(arm, arm_spheres))
    Path("arm.xrdf").write_text(orrery.to_xrdf(arm, arm_spheres))
    Path("arm.json").write_text(orrery.to_json(arm_spheres))
    expected = {group.name: group.spheres.tolist() for group in arm_spheres.groups}
    for file in ("arm.yml", "arm.xrdf", "arm.json"):
        assert {group.name: group.spheres.tolist() for group in orrery.read_spheres(file).groups} == expected


def test_check_of_own_spheres(arm, arm_spheres):
    assert orrery.check_cover(arm, arm_spheres).total.worst_gap == 0
    groups = {group.name: group.spheres for group in arm_spheres.groups if group.name != "forearm"}
    check = orrery.check_cover(arm, orrery.SphereModel(groups, robot=True))
    assert [name for name, link in check.links if link.worst_gap > 0] == ["forearm"]
    assert check.rates.miss_rate > 0


def test_robot_cover_options(arm, cube):
    spheres = orrery.cover(
        arm,
        14,
        effort=0,
        objective="overshoot",
        link_counts={"fore*": 5},
        skipped_links=["base"],
        locked_joints={"pan": 0.5},
        attached_object=("forearm", orrery.Model(cube.vertices * 0.02, cube.faces), (0, 0, 0.45)),
    )
    groups = {group.name: group.spheres for group in spheres.groups}
    assert (len(groups["forearm"]), "base" in groups, spheres.locked_joints) == (5, False, {"pan": 0.5})
    np.testing.assert_allclose(groups["attached_object"][0, :3], (0, 0, 0.45), atol=0.02)


def test_hull_files(torus):
    model = orrery.Model(torus.vertices, torus.faces)
    hulls = orrery.decompose_convex(model, 3)
    orrery.write_hulls("hulls.json", model, hulls)
    assert orrery.to_json(orrery.read_hulls("hulls.json")) == orrery.to_json(hulls)
    orrery.write_hulls("hulls.data", model, hulls, format="glb")
    assert len(trimesh.load("hulls.data", "glb").geometry) == 3
    paths = orrery.write_hulls("hulls.urdf", model, hulls)
    assert [path.suffix for path in paths if path.exists()] == [".urdf", ".obj", ".obj", ".obj"]
    with pytest.raises(orrery.Error, match=r"file must end in \.json, .* got \"hulls\.stl\""):
        orrery.write_hulls("hulls.stl", model, hulls)
    with pytest.raises(orrery.Error, match=r"hulls\.urdf: hulls can be read only from JSON"):
        orrery.read_hulls("hulls.urdf")
    with pytest.warns(orrery.DataWarning, match="hulls were not made from model"):
        orrery.write_hulls("hulls.xml", orrery.Model(10 * torus.vertices, torus.faces), hulls)


def test_inputs_are_never_overwritten(arm, arm_spheres, cube, monkeypatch):
    cube.export("cube.obj")
    original = Path("cube.obj").read_bytes()
    model = orrery.read_model("cube.obj")
    Path("other").mkdir()
    monkeypatch.chdir("other")
    with pytest.raises(orrery.Error, match="is an input file"):
        orrery.write_hulls("../cube.obj", model, orrery.decompose_convex(model))
    with pytest.raises(orrery.Error, match="is an input file"):
        orrery.write_hulls(
            "../cube.obj", orrery.Model(cube.vertices, cube.faces), orrery.decompose_convex(model)
        )
    assert Path("../cube.obj").read_bytes() == original
    with pytest.raises(orrery.Error, match="is an input file"):
        orrery.write_spheres(arm.file, arm, arm_spheres)
    with pytest.raises(orrery.Error, match="must be those of a model"):
        orrery.write_spheres("cube.json", model, arm_spheres)


@pytest.mark.parametrize(
    ("length", "expected"), [("0.5", "do not cover it"), ("0.1", "extend beyond their stated overshoot")]
)
def test_spheres_of_another_robot_with_the_same_links_give_a_warning(length, expected):
    def read_bar(size):
        collision = f'<collision><geometry><box size="0.1 0.1 {size}"/></geometry></collision>'
        Path("bar.urdf").write_text(f'<robot name="bar"><link name="bar">{collision}</link></robot>')
        return orrery.read_robot("bar.urdf")

    spheres = orrery.cover(read_bar("0.3"), 4, effort=0)
    orrery.write_spheres("same.json", read_bar("0.3"), spheres)
    other = read_bar(length)
    with pytest.warns(orrery.DataWarning, match=f'the spheres of link "bar" {expected}'):
        orrery.write_spheres("other.urdf", other, orrery.read_spheres("same.json"))
    with pytest.warns(orrery.DataWarning, match=expected):
        orrery.to_curobo(other, spheres)
    # Spheres from another source do not claim to be a cover.
    orrery.write_spheres("other.urdf", other, orrery.SphereModel({"bar": spheres.spheres}, robot=True))
