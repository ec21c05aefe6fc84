// The scenes that the physics tests share with the physics benchmark. Each lists its static bodies first.
#pragma once

#include "support/physics_scene.hpp"
#include "support/random.hpp"

namespace orrery::test {

/// Returns point `i` of a lattice with spacing `pitch`, whose layers of `side` by `side` points are centred
/// on the y axis and filled from the bottom up.
inline glm::dvec3 compute_lattice_position(std::size_t i, std::size_t side, double pitch) {
  const glm::dvec3 cell(glm::u64vec3(i % side, i / side / side, i / side % side));
  return pitch * (cell - glm::dvec3(1, 0, 1) * (static_cast<double>(side - 1) / 2));
}

/// Returns the hull of `vertex_count` random points on the ellipsoid with the semi-axes `radii`.
inline HullGeometry make_random_hull(Random& random, std::size_t vertex_count = 16,
                                     const glm::dvec3& radii = {0.6, 0.4, 0.5}) {
  HullGeometry hull;
  while (hull.points.size() < vertex_count) hull.points.emplace_back(radii * random.direction());
  return hull;
}

/// Returns `count` spheres that fall into an open box of five slabs, from a lattice with `side` spheres to a
/// row.
inline PhysicsScene make_spheres_scene(std::size_t count = 5000, std::size_t side = 16,
                                       std::uint64_t seed = 1) {
  PhysicsScene scene;
  scene.add_bin(1.25 * static_cast<double>(side));
  const std::size_t sphere = scene.add_collider({SphereGeometry{0.5}});
  Random random(seed);
  for (std::size_t i = 0; i < count; ++i) {
    const glm::dvec3 position = compute_lattice_position(i, side, 1.2) + glm::dvec3(0, 1, 0);
    scene.bodies.push_back({.collider_index = sphere, .position = position + 0.09 * random.in_cube()});
  }
  return scene;
}

/// Returns a square pyramid of unit cubes on a floor. The last body is its top.
inline PhysicsScene make_pyramid_scene(std::size_t layer_count = 14) {
  PhysicsScene scene;
  scene.add_floor(std::max(60.0, 2 * static_cast<double>(layer_count)));
  const std::size_t cube = scene.add_collider({BoxGeometry{{1, 1, 1}}});
  for (std::size_t side = layer_count; side > 0; --side) {
    const glm::dvec3 layer_center(0, 0.5 + static_cast<double>(layer_count - side), 0);
    for (std::size_t i = 0; i < side * side; ++i)
      scene.bodies.push_back(
          {.collider_index = cube, .position = compute_lattice_position(i, side, 1.1) + layer_center});
  }
  return scene;
}

/// Returns `count` random convex hulls that fall into a bowl-shaped heightfield, which is the first body and
/// the first collider.
inline PhysicsScene make_hulls_scene(std::size_t count = 1000, std::uint64_t seed = 2) {
  constexpr std::size_t hull_count = 16;
  PhysicsScene scene;
  scene.add_static_body(make_heightfield(128, 64, [](double x, double z) {
    return 0.008 * (x * x + z * z) + 0.3 * std::sin(0.7 * x) * std::cos(0.6 * z);
  }));
  Random random(seed);
  for (std::size_t i = 0; i < hull_count; ++i) scene.add_collider({make_random_hull(random)});
  for (std::size_t i = 0; i < count; ++i) {
    const glm::dvec3 position = compute_lattice_position(i, 14, 1.4) + glm::dvec3(0, 3, 0);
    scene.bodies.push_back({.collider_index = 1 + i % hull_count,
                            .position = position + 0.09 * random.in_cube(),
                            .rotation = random.rotation()});
  }
  return scene;
}

/// Returns the shape of the first hull of `make_hulls_scene`, which is about 1 m wide.
inline Shape make_sample_hull() {
  Random random(2);
  return make_shape(make_random_hull(random));
}

}  // namespace orrery::test
