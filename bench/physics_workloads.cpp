#include "physics_workloads.hpp"

#include "support/physics_scenes.hpp"

#include <array>

namespace orrery::bench {
namespace {

using test::BoxGeometry;
using test::compute_lattice_position;
using test::PhysicsScene;

/// Returns `scene` translated horizontally by a random offset of up to 1 m on each axis. In a scene without
/// random parts, `seed` thus varies the rounding errors.
PhysicsScene translate_randomly(PhysicsScene scene, std::uint64_t seed) {
  const glm::dvec3 offset = glm::dvec3(1, 0, 1) * test::Random(seed).in_cube();
  for (test::SceneBody& body : scene.bodies) body.position += offset;
  for (test::SceneJoint& joint : scene.joints) joint.anchor += offset;
  return scene;
}

/// Returns a square heightfield whose height is `amplitude` times a product of sines with `wavelengths` along
/// x and z.
test::MeshGeometry make_wavy_ground(double width, double cell_width, double amplitude,
                                    const glm::dvec2& wavelengths) {
  const glm::dvec2 wavenumbers = 2 * std::numbers::pi / wavelengths;
  return test::make_heightfield(
      static_cast<std::uint32_t>(std::lround(width / cell_width)), width, [&](double x, double z) {
        return amplitude * std::sin(wavenumbers.x * x) * std::sin(wavenumbers.y * z);
      });
}

/// Returns `sphere_count` spheres that fall into a box, from a lattice of about 20 layers.
PhysicsWorkload make_spheres_workload(std::size_t sphere_count, std::uint64_t seed) {
  return {test::make_spheres_scene(sphere_count, compute_grid_side(sphere_count / 20 + 1), seed)};
}

/// Returns a square pyramid of `layer_count` layers of unit cubes.
PhysicsWorkload make_pyramid_workload(std::size_t layer_count, std::uint64_t seed) {
  return {translate_randomly(test::make_pyramid_scene(layer_count), seed)};
}

/// Returns `hull_count` convex hulls that fall into a bowl.
PhysicsWorkload make_hulls_workload(std::size_t hull_count, std::uint64_t seed) {
  return {test::make_hulls_scene(hull_count, seed)};
}

/// Returns a square grid of `pyramid_count` pyramids that are one unit cube thick, with `base_count` flush
/// cubes in their lowest row.
PhysicsScene make_flat_pyramids(std::size_t pyramid_count, std::size_t base_count) {
  const std::size_t grid_side = compute_grid_side(pyramid_count);
  const double pitch = static_cast<double>(base_count) + 2;
  PhysicsScene scene;
  scene.add_floor(pitch * static_cast<double>(grid_side + 1));
  const std::size_t cube = scene.add_collider({BoxGeometry{{1, 1, 1}}});
  for (std::size_t pyramid = 0; pyramid < pyramid_count; ++pyramid) {
    const glm::dvec3 base_center = compute_lattice_position(pyramid, grid_side, pitch);
    for (std::size_t row = 0; row < base_count; ++row) {
      const std::size_t cube_count = base_count - row;
      const glm::dvec3 row_start =
          base_center + glm::dvec3(0.5 - static_cast<double>(cube_count) / 2, 0.5, 0);
      for (std::size_t column = 0; column < cube_count; ++column)
        scene.bodies.push_back({.collider_index = cube, .position = row_start + glm::dvec3(column, row, 0)});
    }
  }
  return scene;
}

/// Returns `pyramid_count` flat pyramids with a base of 10 cubes.
PhysicsWorkload make_many_pyramids_workload(std::size_t pyramid_count, std::uint64_t seed) {
  return {translate_randomly(make_flat_pyramids(pyramid_count, 10), seed)};
}

/// Returns one flat pyramid with a base of `base_count` cubes.
PhysicsWorkload make_large_pyramid_workload(std::size_t base_count, std::uint64_t seed) {
  return {translate_randomly(make_flat_pyramids(1, base_count), seed)};
}

/// Returns `stack_count` stacks of 10 cubes on a floor of static tiles. Every second step, a sphere that
/// rests beside a stack is launched at it.
PhysicsWorkload make_large_world_workload(std::size_t stack_count, std::uint64_t seed) {
  constexpr double tile_width = 4;
  constexpr std::size_t stack_pitch_in_tiles = 6;
  constexpr std::size_t margin_in_tiles = 15;
  constexpr std::size_t cubes_per_stack = 10;
  constexpr std::size_t max_launch_count = 250;
  const std::size_t stacks_per_row = compute_grid_side(stack_count);
  const std::size_t tiles_per_row = stack_pitch_in_tiles * stacks_per_row + 2 * margin_in_tiles;
  PhysicsWorkload workload;
  PhysicsScene& scene = workload.scene;
  const std::size_t tile = scene.add_collider({BoxGeometry{{tile_width, 1, tile_width}}});
  const std::size_t cube = scene.add_collider({BoxGeometry{{1, 1, 1}}});
  const std::size_t sphere = scene.add_collider({test::SphereGeometry{0.5}});
  for (std::size_t i = 0; i < tiles_per_row * tiles_per_row; ++i) {
    const glm::dvec3 position =
        compute_lattice_position(i, tiles_per_row, tile_width) - glm::dvec3(0, 0.5, 0);
    scene.bodies.push_back({.collider_index = tile, .type = BodyType::fixed, .position = position});
  }

  // The position of each stack's lowest cube, which is at the centre of a tile.
  std::vector<glm::dvec3> targets;
  for (std::size_t i = 0; i < stack_count; ++i) {
    targets.push_back(compute_lattice_position(i, stacks_per_row, stack_pitch_in_tiles * tile_width) +
                      glm::dvec3(tile_width / 2, 0.5, tile_width / 2));
    for (std::size_t layer = 0; layer < cubes_per_stack; ++layer)
      scene.bodies.push_back({.collider_index = cube, .position = targets.back() + glm::dvec3(0, layer, 0)});
  }

  test::Random random(seed);
  for (std::size_t i = 0; i < stack_count && i < max_launch_count; ++i) {
    std::swap(targets[i], targets[i + random.index(stack_count - i)]);
    const double azimuth = random.uniform(0, 2 * std::numbers::pi);
    const glm::dvec3 direction(std::cos(azimuth), 0, std::sin(azimuth));
    workload.launches.push_back({.step_count = 2 * static_cast<int>(i) + 1,
                                 .body_index = scene.bodies.size(),
                                 .velocity = 15.0 * direction + glm::dvec3(0, 8, 0)});
    scene.bodies.push_back({.collider_index = sphere, .position = targets[i] - 5.0 * direction});
  }
  return workload;
}

/// Returns `stick_count` thin, spinning boxes that fall 5 m onto a wavy mesh, and do not collide with each
/// other.
PhysicsWorkload make_mesh_drop_workload(std::size_t stick_count, std::uint64_t seed) {
  const std::size_t grid_side = compute_grid_side(stick_count);
  PhysicsScene scene;
  scene.add_static_body(make_wavy_ground(static_cast<double>(grid_side) + 20, 1, 0.5, {5, 10}));
  const std::size_t stick = scene.add_collider({BoxGeometry{{0.04, 0.4, 0.08}}});
  test::Random random(seed);
  for (std::size_t i = 0; i < stick_count; ++i) {
    scene.bodies.push_back({.collider_index = stick,
                            .position = compute_lattice_position(i, grid_side, 1) + glm::dvec3(0, 5, 0),
                            .velocity = random.in_cube(),
                            .angular_velocity = 5.0 * random.in_cube(),
                            .filter = {.layers = 2, .mask = 1}});
  }
  return {std::move(scene)};
}

/// Returns `hull_count` copies of a hull of 32 vertices, in a lattice of 8 by 8 columns that collapses.
PhysicsWorkload make_convex_pile_workload(std::size_t hull_count, std::uint64_t seed) {
  constexpr double radius = 2;
  PhysicsScene scene;
  scene.add_floor(500);
  test::Random random(seed);
  const std::size_t hull = scene.add_collider({test::make_random_hull(random, 32, glm::dvec3(radius))});
  for (std::size_t i = 0; i < hull_count; ++i) {
    const glm::dvec3 position = compute_lattice_position(i, 8, 2 * radius) + glm::dvec3(0, radius, 0);
    scene.bodies.push_back({.collider_index = hull, .position = position});
  }
  return {std::move(scene)};
}

/// Returns a vertical grid of spheres without contacts, with `column_count` columns and a static top row.
/// Ball joints connect each sphere to its neighbours. The grid is square, but has at least two rows.
PhysicsWorkload make_joint_grid_workload(std::size_t column_count, std::uint64_t seed) {
  PhysicsScene scene;
  const std::size_t sphere = scene.add_collider({test::SphereGeometry{0.4}});
  const auto join_bodies = [&](std::size_t index_a, std::size_t index_b) {
    scene.joints.push_back(
        {index_a, index_b, (scene.bodies[index_a].position + scene.bodies[index_b].position) / 2.0});
  };
  const std::size_t row_count = std::max<std::size_t>(column_count, 2);
  for (std::size_t column = 0; column < column_count; ++column) {
    for (std::size_t row = 0; row < row_count; ++row) {
      const std::size_t index = scene.bodies.size();
      scene.bodies.push_back({.collider_index = sphere,
                              .type = row == 0 ? BodyType::fixed : BodyType::dynamic,
                              .position = glm::dvec3(column, -static_cast<double>(row), 0),
                              .filter = {.mask = 0}});
      if (row == 0) continue;
      join_bodies(index - 1, index);
      if (column > 0) join_bodies(index - row_count, index);
    }
  }
  return {translate_randomly(std::move(scene), seed)};
}

/// Returns the hull of a sector of a tube around the z axis, between two `angles` and two `radii`.
test::HullGeometry make_tube_sector(const glm::dvec2& angles, const glm::dvec2& radii, double length) {
  test::HullGeometry hull;
  for (const double angle : {angles.x, angles.y}) {
    for (const double radius : {radii.x, radii.y}) {
      for (const double z : {-length / 2, length / 2})
        hull.points.emplace_back(radius * std::cos(angle), radius * std::sin(angle), z);
    }
  }
  return hull;
}

/// Returns `cube_count` cubes of 0.4 m that fall inside a rotating kinematic drum of 36 wall segments and 4
/// paddles. Two static plates close its ends, so a cube can leave only by tunnelling.
PhysicsWorkload make_washer_workload(std::size_t cube_count, std::uint64_t seed) {
  constexpr int segment_count = 36;
  constexpr int segments_per_paddle = 9;
  constexpr double segment_angle = 2 * std::numbers::pi / segment_count;
  constexpr double cube_pitch = 0.8;
  const auto lattice_side =
      static_cast<std::size_t>(std::ceil(std::cbrt(static_cast<double>(cube_count) - 0.5)));
  // The drum grows with the lattice: its inner radius is 16 m for 8,000 cubes.
  const double lattice_width = cube_pitch * static_cast<double>(lattice_side);
  const double radius = lattice_width;
  const double length = 1.25 * lattice_width;

  std::vector<test::Geometry> drum_parts;
  for (int i = 0; i < segment_count; ++i) {
    const glm::dvec2 angles = segment_angle * glm::dvec2(i, i + 1);
    // The drum's ends are inside the plates.
    drum_parts.emplace_back(make_tube_sector(angles, {radius, radius + 2}, length + 1));
    if (i % segments_per_paddle == 0)
      drum_parts.emplace_back(make_tube_sector(angles, {0.875 * radius, radius}, length + 1));
  }
  PhysicsScene scene;
  for (const double side : {-1.0, 1.0})
    scene.add_static_body(BoxGeometry{{2 * radius + 4, 2 * radius + 4, 2}}, {0, 0, side * (length / 2 + 1)});
  scene.bodies.push_back({.collider_index = scene.add_collider(std::move(drum_parts)),
                          .type = BodyType::kinematic,
                          .angular_velocity = {0, 0, glm::radians(25.0)}});

  const std::size_t cube = scene.add_collider({BoxGeometry{glm::dvec3(0.4)}});
  const glm::dvec3 lattice_offset(0, (cube_pitch - lattice_width) / 2, 0);
  test::Random random(seed);
  for (std::size_t i = 0; i < cube_count; ++i) {
    const glm::dvec3 position = compute_lattice_position(i, lattice_side, cube_pitch) + lattice_offset;
    scene.bodies.push_back({.collider_index = cube, .position = position + 0.01 * random.in_cube()});
  }
  return {std::move(scene)};
}

/// Returns a tapering column of 22 hexagonal prisms, about 50 m tall, whose base is centred on the origin.
std::vector<test::Geometry> make_tree_parts() {
  constexpr int prism_count = 22;
  constexpr double prism_height = 2.25;
  std::vector<test::Geometry> parts;
  for (int i = 0; i < prism_count; ++i) {
    const double radius = 0.75 * std::pow(0.95, i);
    test::HullGeometry prism;
    for (int vertex = 0; vertex < 6; ++vertex) {
      const double angle = vertex * std::numbers::pi / 3;
      for (const double y : {i * prism_height, (i + 1) * prism_height})
        prism.points.emplace_back(radius * std::cos(angle), y, radius * std::sin(angle));
    }
    parts.emplace_back(std::move(prism));
  }
  return parts;
}

/// Returns a row of `tree_count` tall compound bodies that topple to alternate sides, onto a wavy mesh with
/// cells of 0.5 m.
PhysicsWorkload make_trees_workload(std::size_t tree_count, std::uint64_t seed) {
  constexpr double pitch = 3;
  constexpr double center_of_mass_height = 16;
  const double row_length = pitch * static_cast<double>(tree_count - 1);
  PhysicsScene scene;
  scene.add_static_body(make_wavy_ground(std::max(150.0, row_length + 53), 0.5, 0.4, {10, 20}));
  const std::size_t tree = scene.add_collider(make_tree_parts());
  test::Random random(seed);
  for (std::size_t i = 0; i < tree_count; ++i) {
    // The tree initially rotates about its base.
    const double angular_speed = (i % 2 == 0 ? 1 : -1) * random.uniform(0.25, 0.5);
    scene.bodies.push_back({.collider_index = tree,
                            .position = {0, 1, pitch * static_cast<double>(i) - row_length / 2},
                            .velocity = {-angular_speed * center_of_mass_height, 0, 0},
                            .angular_velocity = {0, 0, angular_speed}});
  }
  return {std::move(scene)};
}

}  // namespace

std::span<const PhysicsBenchmark> get_physics_benchmarks() {
  // clang-format off
  static constexpr auto benchmarks = std::to_array<PhysicsBenchmark>({
      // name           make_workload                size    seed  steps  settling  sleep
      {"spheres",       make_spheres_workload,       5000,   1,    600,   0,        false},
      {"pyramid",       make_pyramid_workload,       14,     1,    600,   0,        false},
      {"hulls",         make_hulls_workload,         1000,   2,    600,   0,        false},
      {"many-pyramids", make_many_pyramids_workload, 196,    1,    100,   0,        false},
      {"large-pyramid", make_large_pyramid_workload, 100,    1,    200,   0,        false},
      {"large-world",   make_large_world_workload,   2000,   1,    500,   120,      true},
      {"mesh-drop",     make_mesh_drop_workload,     10'000, 1,    170,   0,        true},
      {"convex-pile",   make_convex_pile_workload,   2560,   1,    400,   0,        true},
      {"ragdolls",      make_ragdolls_workload,      300,    1,    400,   0,        true},
      {"joint-grid",    make_joint_grid_workload,    100,    1,    100,   0,        false},
      {"washer",        make_washer_workload,        8000,   1,    200,   0,        true},
      {"trees",         make_trees_workload,         50,     1,    500,   0,        true},
  });
  // clang-format on
  return benchmarks;
}

}  // namespace orrery::bench
