"""Progress, cancellation, Ctrl-C and threads. Each long call here would take hours if it did not stop."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import orrery


def make_busy_world():
    world = orrery.World(gravity=(0, 0, 0))
    world.add(orrery.Shape.sphere(1), angular_velocity=(0, 1, 0))
    return world


@pytest.fixture(params=["cover", "analyze_self_collision", "step"])
def long_call(request, arm, torus):
    return {
        "cover": lambda **options: orrery.cover(torus.vertices, torus.faces, 2000, effort=1000, **options),
        "analyze_self_collision": lambda **options: orrery.analyze_self_collision(
            arm, sample_count=10**7, **options
        ),
        "step": lambda **options: make_busy_world().step(10**12, **options),
    }[request.param]


def test_ctrl_c_from_a_python_thread_that_needs_the_gil(long_call):
    has_started = threading.Event()

    def interrupt():
        has_started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        long_call(progress=lambda _: has_started.set())
    signal.signal(signal.SIGINT, previous_handler)


def test_callback_cancels_or_raises(long_call):
    answers = iter([None, np.False_])
    with pytest.raises(orrery.Cancelled):
        long_call(progress=lambda _: next(answers))
    divisors = iter([1, 0])
    with pytest.raises(ZeroDivisionError):
        long_call(progress=lambda _: 1 / next(divisors))


def test_progress_increases_on_the_calling_thread(torus):
    reports = []
    orrery.decompose_convex(
        torus.vertices,
        torus.faces,
        progress=lambda fraction: reports.append((fraction, threading.get_ident())),
    )
    fractions, threads = zip(*reports, strict=True)
    assert (fractions[0], fractions[-1], set(threads)) == (0, 1, {threading.get_ident()})
    assert list(fractions) == sorted(fractions)


def test_check_reports_progress_and_can_be_cancelled(arm, arm_spheres, torus):
    for arguments in ((arm, arm_spheres), (torus.vertices, torus.faces, [(1, 0, 0, 0.5)])):
        fractions = []
        orrery.check_cover(*arguments, progress=fractions.append)
        assert (fractions[0], fractions[-1], fractions) == (0, 1, sorted(fractions))
        with pytest.raises(orrery.Cancelled):
            orrery.check_cover(*arguments, progress=lambda _: False)


@pytest.mark.parametrize("name", ["read_model", "read_robot", "render"])
def test_reading_and_rendering_report_progress(name, arm, torus):
    torus.export("torus.stl")
    function, file = getattr(orrery, name), arm.file if name == "read_robot" else "torus.stl"
    options = {"size": (8, 8)} if name == "render" else {}
    fractions = []
    function(file, progress=fractions.append, **options)
    assert (fractions[0], fractions[-1], fractions) == (0, 1, sorted(fractions))
    with pytest.raises(orrery.Cancelled):
        function(file, progress=lambda _: False, **options)


def test_callback_can_use_the_world():
    world = make_busy_world()
    world.step(3, progress=lambda _: world.add(orrery.Shape.sphere(1), type="fixed", position=(9, 0, 0)))
    assert world.size >= 3


def test_threads_share_a_world_and_a_checker(arm):
    world, checker, ball = make_busy_world(), orrery.CollisionChecker(arm), orrery.Shape.sphere(0.1)
    configurations = checker.kinematics.sample_configurations(5000)
    expected = checker.collides_batch(configurations)

    def query():
        for _ in range(20):
            world.step(50)
            np.testing.assert_array_equal(checker.collides_batch(configurations), expected)

    def modify():
        for _ in range(20):
            handles = [
                (world.add(ball, position=(5 + i, 0, 0)), checker.add_obstacle(ball, (5, i, 0)))
                for i in range(20)
            ]
            for body, obstacle in handles:
                world.remove(body)
                checker.remove_object(obstacle)

    with ThreadPoolExecutor(4) as pool:
        for future in [pool.submit(task) for task in (query, modify, query, modify)]:
            future.result()
    assert world.size == 1


def test_exit_with_a_cancelled_job_and_a_daemon_thread():
    script = """
import threading, orrery
world = orrery.World(gravity=(0, 0, 0))
world.add(orrery.Shape.sphere(1), angular_velocity=(0, 1, 0))
def step_forever():
    while True:
        world.step()
threading.Thread(target=step_forever, daemon=True).start()
answers = iter([True, False])
triangle = orrery.Model([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]])
try:
    orrery.cover(triangle, 2000, effort=1000, progress=lambda _: next(answers))
except orrery.Cancelled:
    print("cancelled")
"""
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=False
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "cancelled\n", "")
