#include "render_scene.hpp"

#include "support/random.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace orrery::bench {
namespace {

/// Returns a unit sphere with two poles and `ring_count` rings of `segment_count` vertices. It has
/// `2 * segment_count * ring_count` triangles.
Mesh make_uv_sphere(std::uint32_t segment_count, std::uint32_t ring_count) {
  constexpr std::uint32_t north_pole = 0;
  constexpr std::uint32_t south_pole = 1;
  constexpr std::uint32_t pole_count = 2;
  Mesh mesh{{{0, 1, 0}, {0, -1, 0}}, {}};
  for (std::uint32_t ring = 0; ring < ring_count; ++ring) {
    const std::uint32_t ring_start = pole_count + ring * segment_count;
    const double polar_angle = std::numbers::pi * (ring + 1) / (ring_count + 1);
    for (std::uint32_t segment = 0; segment < segment_count; ++segment) {
      const double azimuth = 2 * std::numbers::pi * segment / segment_count;
      mesh.positions.emplace_back(std::sin(polar_angle) * std::sin(azimuth), std::cos(polar_angle),
                                  std::sin(polar_angle) * std::cos(azimuth));
      // Each edge of a ring has one triangle above it and one below it.
      const std::uint32_t vertex = ring_start + segment;
      const std::uint32_t next_vertex = ring_start + (segment + 1) % segment_count;
      const std::uint32_t upper_vertex = ring == 0 ? north_pole : vertex - segment_count;
      const std::uint32_t lower_vertex = ring + 1 == ring_count ? south_pole : next_vertex + segment_count;
      mesh.triangles.emplace_back(upper_vertex, vertex, next_vertex);
      mesh.triangles.emplace_back(vertex, lower_vertex, next_vertex);
    }
  }
  mesh.normals = mesh.positions;
  return mesh;
}

/// Returns a random unit vector that is within the field of view of `scene.camera` if `is_in_view`, and
/// outside it otherwise.
glm::dvec3 sample_direction(test::Random& random, const RenderScene& scene, bool is_in_view) {
  const double tan_half_fov = std::tan(scene.camera.field_of_view / 2);
  while (true) {
    const glm::dvec3 direction = random.direction();
    const double half_height = -direction.z * tan_half_fov;
    const double half_width = half_height * scene.viewport_size.x / scene.viewport_size.y;
    if ((std::abs(direction.y) < half_height && std::abs(direction.x) < half_width) == is_in_view)
      return direction;
  }
}

}  // namespace

RenderScene make_render_scene(std::size_t instance_count) {
  RenderScene scene{
      .meshes = {make_uv_sphere(6, 1), make_uv_sphere(10, 4), make_uv_sphere(20, 8), make_uv_sphere(25, 20)},
      .moving_count = instance_count / 10,
      .directional_light = {.direction = {0.4, -0.7, -0.6}, .shadows = false},
      .sky = {.background = glm::vec3(0)},
      .camera = {.z_near = 1, .z_far = 250},
      .viewport_size = {1280, 720}};

  constexpr int material_count = 8;
  constexpr int metal_count = 2;
  test::Random random(5);
  for (int i = 0; i < material_count; ++i) {
    scene.materials.push_back({.color = {0.5 + 0.35 * random.in_cube(), 1},
                               .metallic = i < metal_count ? 1.0F : 0,
                               .roughness = 0.35F + 0.07F * static_cast<float>(i)});
  }

  // The meshes are selected with probabilities 0.4, 0.3, 0.2 and 0.1, from the coarsest to the finest.
  constexpr std::array<std::uint32_t, 10> weighted_mesh_indices{0, 0, 0, 0, 1, 1, 1, 2, 2, 3};
  // Sampling the cube of the distance uniformly distributes the instances uniformly in volume.
  constexpr double min_distance_cubed = 10 * 10 * 10;
  constexpr double max_distance_cubed = 200 * 200 * 200;
  for (std::size_t i = 0; i < instance_count; ++i) {
    const double distance = std::cbrt(random.uniform(min_distance_cubed, max_distance_cubed));
    const double radius = random.uniform(0.3, 0.8);
    const bool is_in_view = random.index(5) == 0;
    const glm::dvec3 direction = sample_direction(random, scene, is_in_view);
    scene.instances.push_back(
        {.mesh_index = weighted_mesh_indices[random.index(weighted_mesh_indices.size())],
         .material_index = static_cast<std::uint32_t>(random.index(material_count)),
         .position = distance * direction,
         .radius = static_cast<float>(radius)});
  }
  return scene;
}

}  // namespace orrery::bench
