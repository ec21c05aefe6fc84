#pragma once

#include <glm/vec3.hpp>

namespace orrery {

/// Returns fractal value noise in [0, 1] at `point`, for procedural textures. The first octave has a lattice
/// spacing of 1, and each further one has twice the frequency and half the amplitude. The noise repeats every
/// `period` units along each axis. `octaves` is clamped to [1, 12], and `period` to [1, 65536].
/// Throws Error unless each component of `point` is in [-1e30, 1e30].
[[nodiscard]] float fractal_noise(glm::vec3 point, int octaves = 4, int period = 256);

}  // namespace orrery
