#include "interior.hpp"

#include <orrery/assets.hpp>

#include "support/data.hpp"
#include "support/random.hpp"

#include <numbers>

namespace orrery::bench {
namespace {

/// Appends `part` to `building`, rotated by `yaw` radians about the y axis and translated to `position`.
void append_part(Mesh& building, const Mesh& part, const glm::dvec3& position, double yaw = 0) {
  const auto first_vertex = static_cast<std::uint32_t>(building.positions.size());
  const glm::dquat rotation = glm::angleAxis(yaw, glm::dvec3(0, 1, 0));
  for (const glm::vec3& vertex : part.positions)
    building.positions.emplace_back(rotation * glm::dvec3(vertex) + position);
  for (const glm::uvec3& triangle : part.triangles) building.triangles.push_back(triangle + first_vertex);
}

/// Returns the KayKit model `file_name`. Without ORRERY_DATA, returns `fallback` scaled to `fallback_size`,
/// with the centre of its base at the origin.
Mesh load_part(const char* file_name, Mesh fallback, const glm::vec3& fallback_size) {
  if (!test::get_data_directory().empty())
    return load_input_mesh(test::get_data_directory() / "kits/kaykit" / file_name, /*weld=*/true).mesh;
  glm::vec3 half_extents(0);
  for (const glm::vec3& position : fallback.positions)
    half_extents = glm::max(half_extents, glm::abs(position));
  for (glm::vec3& position : fallback.positions)
    position = (position / half_extents + glm::vec3(0, 1, 0)) * fallback_size / 2.0F;
  return fallback;
}

}  // namespace

InteriorKit load_interior_kit() {
  const Mesh cube = make_box(glm::vec3(1));
  const Mesh knot = make_knot(48, 8);
  return {.floor_tile = load_part("floor_tile_large.gltf.glb", cube, {4, 0.05, 4}),
          .wall = load_part("wall.gltf.glb", cube, {4, 4, 1}),
          .pillar = load_part("pillar.gltf.glb", knot, {1, 4, 1}),
          .stairs = load_part("stairs.gltf.glb", knot, {4, 4, 4}),
          .statue = load_part("Knight.glb", make_knot(256, 12), {1.5, 2.5, 1.5}),
          .furniture = {load_part("barrel_large.gltf.glb", knot, {1.8, 2, 1.8}),
                        load_part("box_large.gltf.glb", cube, {1.5, 1.5, 1.5}),
                        load_part("chair.gltf.glb", knot, {0.8, 1.2, 0.8}),
                        load_part("table_medium.gltf.glb", knot, {2, 1, 2})}};
}

InputMesh assemble_interior() {
  constexpr int cells_per_side = 8;
  constexpr double cell_size = 4;
  constexpr double right_angle = std::numbers::pi / 2;
  const auto [floor_tile, wall, pillar, stairs, statue, furniture] = load_interior_kit();

  Mesh building;
  // The outer shell, and the slab of an upper storey that covers half of the building.
  append_part(building, make_box(interior_size + 0.5), interior_size / 2.0);
  append_part(building, make_box(glm::vec3(16, 0.2, 32)), {8, 3.8, 16});
  test::Random random(8);
  // The first row and column of cells have walls, and so does a fifth of the other cell sides.
  const auto append_walls = [&](const glm::dvec3& corner) {
    if (corner.z == 0 || random.index(5) == 0) append_part(building, wall, corner + glm::dvec3(2, 0, 0));
    if (corner.x == 0 || random.index(5) == 0)
      append_part(building, wall, corner + glm::dvec3(0, 0, 2), right_angle);
  };
  for (int storey = 0; storey < 2; ++storey) {
    for (int column = 0; column < cells_per_side / (1 + storey); ++column) {
      for (int row = 0; row < cells_per_side; ++row) {
        const glm::dvec3 corner = cell_size * glm::dvec3(column, storey, row);
        const glm::dvec3 center = corner + glm::dvec3(2, 0, 2);
        append_part(building, floor_tile, center);
        append_walls(corner);
        if (column % 2 == 0 && row % 2 == 0) append_part(building, pillar, corner);
        if (column == 4 && row % 4 == 1) {
          append_part(building, stairs, center, right_angle);
          continue;
        }
        const glm::dvec3 position = center + glm::dvec3(1, 0, 1) * random.in_cube();
        const Mesh& prop = random.index(10) == 0 ? statue : furniture[random.index(furniture.size())];
        append_part(building, prop, position, random.uniform(0, 4 * right_angle));
      }
    }
  }
  return {test::get_data_directory().empty() ? "generated interior" : "KayKit interior", std::move(building)};
}

}  // namespace orrery::bench
