"""Errors and warnings name Python's parameters, and not C++ fields or command options."""

import re
import warnings
from pathlib import Path

import pytest

import orrery
from orrery import _messages


def write_robot(link_content):
    Path("robot.urdf").write_text(f'<robot name="robot"><link name="base">{link_content}</link></robot>')
    return "robot.urdf"


def make_box_element(name, size, position="0 0 0"):
    return f'<{name}><origin xyz="{position}"/><geometry><box size="{size}"/></geometry></{name}>'


def read_gripper(gap):
    """Return a robot with two fingers that can collide, and are `gap` apart at position 0."""
    text = ""
    for name, y in (("left", 0), ("right", 0.1 + gap)):
        text += (
            f'</link><joint name="{name}" type="prismatic"><parent link="base"/><child link="{name}"/>'
            '<axis xyz="0 1 0"/><limit lower="-0.1" upper="0.1"/></joint>'
            f'<link name="{name}">{make_box_element("collision", "0.1 0.1 0.1", f"0 {y} 1")}'
        )
    return orrery.read_robot(write_robot(make_box_element("collision", "0.1 0.1 0.1") + text))


def collect_messages(call):
    """Return the warnings and the error that `call` issues, one on each line."""
    with warnings.catch_warnings(record=True) as issued:
        warnings.simplefilter("always")
        try:
            call()
        except orrery.Error as error:
            return str(error)
    return "\n".join(str(warning.message) for warning in issued)


@pytest.fixture
def invalid_calls(arm, cube):
    """Calls that issue an error or a warning, by a pattern of their translated message."""
    model, ball = orrery.Model(cube.vertices, cube.faces), orrery.Shape.sphere(1)
    visual, collision = (make_box_element(name, "1 1 1") for name in ("visual", "collision"))
    joint = '<joint name="joint" type="fixed"><parent link="base"/><child link="tool"/></joint>'
    visual_robot = orrery.read_robot(write_robot(visual))
    mixed_robot = orrery.read_robot(write_robot(f'{collision}</link>{joint}<link name="tool">{visual}'))
    narrow_gripper, wide_gripper = read_gripper(1e-5), read_gripper(0.06)
    options = {"effort": 0, "objective": "overshoot", "home": {"left": 0, "right": 0}}
    attached_spheres = orrery.cover(
        mixed_robot, 2, attached_object=("base", model, None), effort=0, objective="overshoot"
    )
    file = write_robot('<collision><geometry><mesh filename="package://kit/a.stl"/></geometry></collision>')
    return {
        "exactly one of count and overshoot must be nonzero": lambda: orrery.cover(model),
        "too few spheres: count must be at least 4": lambda: orrery.cover(arm, 1),
        "^friction must be": lambda: orrery.World().add(ball, friction=-1),
        "^step must be": lambda: orrery.World(step=9),
        "^size must": lambda: orrery.render(model, size=(0, 1)),
        "^direction must be nonzero": lambda: orrery.raycast(ball, (0, 0, 0), (0, 0, 0)),
        r"^Transform\.scale must be": lambda: ball.bounds(orrery.Transform(scale=-1)),
        r"^len\(parts\) must be": lambda: orrery.Collider([]),
        r'with packages=\{"kit": DIRECTORY\}$': lambda: orrery.read_robot(file),
        r'check packages\["kit"\]$': lambda: orrery.read_robot(file, packages={"kit": "."}),
        "missing--count.obj": lambda: orrery.read_model("missing--count.obj"),
        r"read_robot\(visual=True\) covers": lambda: orrery.cover(visual_robot, 1),
        r"read_robot\(visual_fallback=True\) includes": lambda: orrery.cover(mixed_robot, 1, effort=0),
        r"; count=\d+ makes it valid": lambda: orrery.cover(wide_gripper, 3, **options),
        "with `home`, .* with `srdf_pairs`, .* with `skipped_links`": lambda: orrery.cover(
            narrow_gripper, 3, **options
        ),
        "`attached_object` gives its model": lambda: orrery.check_cover(mixed_robot, attached_spheres),
        "^attached_object's model must have triangles": lambda: orrery.cover(
            arm, 9, attached_object=("forearm", orrery.Model(cube.vertices), None)
        ),
    }


@pytest.mark.filterwarnings("ignore::orrery.DataWarning")
def test_every_pattern_translates_a_real_message(invalid_calls, monkeypatch):
    """A pattern that a reworded C++ message no longer matches fails here, and so does a new untested one."""
    unmatched_patterns = set(_messages._REPLACEMENTS)
    for expected, call in invalid_calls.items():
        with monkeypatch.context() as patch:
            patch.setattr(_messages, "_REPLACEMENTS", {})
            message = collect_messages(call)
        assert re.search(expected, _messages.translate_message(message))
        for pattern, replacement in _messages._REPLACEMENTS.items():
            message, match_count = re.subn(pattern, replacement, message)
            if match_count > 0:
                unmatched_patterns.discard(pattern)
        assert not re.search("::| --", message)
    assert unmatched_patterns == set()


def test_error_is_translated():
    with pytest.raises(orrery.Error, match=r"^step must be"):
        orrery.World(step=9)


def test_warning_and_its_field_name_a_keyword_argument():
    geometry = '<geometry><sphere radius="1"/></geometry>'
    joint = '<joint name="joint" type="fixed"><parent link="base"/><child link="tool"/></joint>'
    file = write_robot(
        f'<collision>{geometry}</collision></link>{joint}<link name="tool"><visual>{geometry}</visual>'
    )
    with pytest.warns(
        orrery.DataWarning, match=re.escape("read_robot(visual_fallback=True) includes")
    ) as issued:
        spheres = orrery.cover(orrery.read_robot(file), 1)
    assert spheres.warnings == [str(warning.message) for warning in issued]


def test_every_option_in_a_library_message_is_translated(project_directory):
    options = {
        option
        for layer in ("assets", "collision", "cover", "physics", "proxies", "render", "robot")
        for file in (project_directory / "src" / layer).rglob("*.cpp")
        for literal in re.findall(r'"(.*)"', file.read_text())
        for option in re.findall(r" --[a-z][a-z-]+", literal)
    }
    assert " --package" in options
    assert [option for option in options if "--" in _messages.translate_message(f"{option} value")] == []
