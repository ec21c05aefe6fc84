"""Headless images."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import orrery

BLUE = (0, 0, 255)


def find_foreground(image):
    return (image[..., :3] != BLUE).any(axis=2)


def test_sphere_covers_its_projected_area():
    collision = '<collision><geometry><sphere radius="1"/></geometry></collision>'
    Path("ball.urdf").write_text(f'<robot name="ball"><link name="ball">{collision}</link></robot>')
    image = orrery.render(orrery.read_robot("ball.urdf"), size=(160, 100), eye=(5, 0, 0), background=BLUE)
    assert (image.shape, image.dtype) == ((100, 160, 4), np.uint8)
    radius = 50 * np.tan(np.arcsin(1 / 5)) / np.tan(np.pi / 8)
    assert find_foreground(image).sum() == pytest.approx(np.pi * radius**2, rel=0.06)


def test_file_has_its_materials_and_top_row_first():
    Path("red.mtl").write_text("newmtl red\nKd 1 0 0\n")
    Path("top.obj").write_text("mtllib red.mtl\nusemtl red\nv -1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    image = orrery.render(Path("top.obj"), size=(64, 64), eye=(0, 0, 4), target=(0, 0, 0), background=BLUE)
    assert not find_foreground(image)[33:].any()
    red, green, blue, _ = image[26, 32].astype(int)
    assert red > 2 * max(green, blue)


def test_robot_is_posed_with_z_up(arm, arm_spheres):
    view = {"size": (64, 64), "eye": (0, -3, 0.28), "target": (0, 0, 0.28), "background": BLUE}
    upright = find_foreground(orrery.render(arm, **view))
    assert upright[14, 32]
    bent = find_foreground(orrery.render(arm.file, joints={"lift": np.pi / 2}, spheres=arm_spheres, **view))
    assert (bent[32, 50], bent[14, 32]) == (True, False)


def test_import_loads_no_opengl():
    script = "import orrery; print(open('/proc/self/maps').read())"
    maps = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert "_core" in maps
    assert [name for name in ("libGL", "libEGL", "libX11", "libglfw") if name in maps] == []


def test_forked_child_gets_an_error_instead_of_a_deadlock():
    script = """
import os, orrery
model = orrery.Model([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
orrery.render(model, size=(8, 8))
if os.fork() == 0:
    orrery.render(model, size=(8, 8))
os.wait()
"""
    result = subprocess.run(
        [sys.executable, "-c", script], check=True, capture_output=True, text=True, timeout=120
    )
    assert "Error: this process was forked" in result.stderr


def test_exit_waits_for_an_interrupted_render():
    script = """
import signal, orrery
signal.signal(signal.SIGALRM, signal.default_int_handler)
try:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    while True:
        orrery.render(orrery.Model([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]), size=(500, 500))
except KeyboardInterrupt:
    pass
"""
    # Without its cache, the driver is still compiling shaders when the script ends.
    environment = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment, timeout=120)
