// The workload of `physics/concave`: decomposed models, which both engines simulate as compounds of the same
// hulls.
#include "inputs.hpp"
#include "physics_workloads.hpp"

#include "support/data.hpp"
#include "support/meshes.hpp"
#include "support/physics_scenes.hpp"

#include <orrery/bounds.hpp>
#include <orrery/cover.hpp>

namespace orrery::bench {
namespace {

/// Returns the hulls of a decomposition of `triangles`, scaled to a bounding radius of 0.5 m.
std::vector<test::Geometry> decompose_to_parts(const TriangleView& triangles) {
  const DSphere bounds = Shape::mesh(triangles).bounds();
  std::vector<test::Geometry> parts;
  // Box3D limits a hull to 128 edges.
  for (const ConvexHull& hull : decompose_convex(triangles, {}, {.max_vertex_count = 44}).hulls) {
    test::HullGeometry geometry;
    for (const glm::dvec3 vertex : hull.vertices)
      geometry.points.emplace_back((vertex - bounds.center) / (2 * bounds.radius));
    parts.emplace_back(std::move(geometry));
  }
  return parts;
}

/// Adds a collider to `scene` for each of six models in ORRERY_DATA or, without that, of two generated ones.
std::vector<std::size_t> add_decomposed_colliders(test::PhysicsScene& scene) {
  std::vector<std::size_t> colliders;
  if (test::get_data_directory().empty()) {
    for (const double bump_height : {0.2, 0.4})
      colliders.push_back(
          scene.add_collider(decompose_to_parts(test::make_sphere_mesh(8, bump_height).view())));
    return colliders;
  }
  for (const char* path : {"meshes/spot_low_resolution.obj", "meshes/koala_low_resolution.obj",
                           "meshes/wingnut.obj", "kits/kaykit/chair.gltf.glb",
                           "kits/kaykit/table_medium.gltf.glb", "kits/kaykit/barrel_large.gltf.glb"}) {
    const Mesh mesh = load_input_mesh(test::get_data_directory() / path, /*weld=*/true).mesh;
    colliders.push_back(scene.add_collider(decompose_to_parts({mesh.positions, mesh.triangles})));
  }
  return colliders;
}

}  // namespace

PhysicsWorkload make_concave_workload(std::size_t model_count, std::uint64_t seed) {
  constexpr std::size_t layer_count = 8;
  constexpr double pitch = 1.1;
  const std::size_t side = compute_grid_side(model_count / layer_count + 1);
  test::PhysicsScene scene;
  scene.add_bin(pitch * static_cast<double>(side));
  const std::vector<std::size_t> colliders = add_decomposed_colliders(scene);
  test::Random random(seed);
  for (std::size_t i = 0; i < model_count; ++i) {
    scene.bodies.push_back({.collider_index = colliders[random.index(colliders.size())],
                            .position = test::compute_lattice_position(i, side, pitch) + glm::dvec3(0, 1, 0),
                            .rotation = random.rotation()});
  }
  return {std::move(scene)};
}

}  // namespace orrery::bench
