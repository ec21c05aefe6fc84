#include "assets/model_builder.hpp"

#include "assets/mesh/attributes.hpp"
#include "core/assert.hpp"
#include "core/huge_pages.hpp"
#include "geometry/numeric.hpp"
#include "geometry/validate.hpp"
#include "geometry/weld.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets {
namespace {

/// Throws Error unless every coordinate is finite and within the range of a float.
template <class T>
void validate_positions(const std::vector<glm::vec<3, T>>& positions) {
  const auto is_out_of_range = [](T value) {
    return std::abs(value) <= std::numeric_limits<float>::max() ? 0 : 1;
  };
  const auto count_out_of_range = [&](const glm::vec<3, T>& position) {
    return is_out_of_range(position.x) + is_out_of_range(position.y) + is_out_of_range(position.z);
  };
  // The loop has no early exit, so that the compiler vectorises it.
  int any_out_of_range = 0;
  for (const glm::vec<3, T>& position : positions) any_out_of_range |= count_out_of_range(position);
  if (any_out_of_range == 0) return;
  const auto invalid = std::ranges::find_if(positions, count_out_of_range);
  throw_error("vertex {} is {}: {}", invalid - positions.begin(),
              is_finite(*invalid) ? "too large for a float" : "not finite", format_vector(*invalid));
}

/// Sets `mesh.positions` to `positions - origin` as floats, and `mesh.rounding` to the largest rounding
/// error.
void round_to_floats(const std::vector<glm::dvec3>& positions, const glm::dvec3& origin, Mesh& mesh) {
  reserve_huge_pages(mesh.positions, positions.size());
  mesh.positions.resize(positions.size());
  double max_error_squared = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const glm::dvec3 exact = positions[i] - origin;
    mesh.positions[i] = exact;
    max_error_squared = std::max(max_error_squared, length2(glm::dvec3(mesh.positions[i]) - exact));
  }
  mesh.rounding = round_up<float>(std::sqrt(max_error_squared));
}

}  // namespace

void throw_limit_exceeded(std::size_t count, std::size_t limit, const char* plural_noun) {
  throw_error("found at least {} {}; the limit is {}", count, plural_noun, limit);
}

ModelBuilder::MeshId ModelBuilder::add_mesh(std::vector<glm::vec3> positions,
                                            std::vector<glm::uvec3> triangles, bool weld) {
  validate_positions(positions);
  return store_mesh({std::move(positions), std::move(triangles)}, glm::dvec3(0), weld);
}

ModelBuilder::MeshId ModelBuilder::add_mesh(std::vector<glm::dvec3> positions,
                                            std::vector<glm::uvec3> triangles, bool weld) {
  validate_positions(positions);
  glm::dvec3 bounds_min(infinity<double>);
  glm::dvec3 bounds_max(-infinity<double>);
  for (const glm::dvec3& position : positions) {
    bounds_min = glm::min(bounds_min, position);
    bounds_max = glm::max(bounds_max, position);
  }

  Mesh mesh{{}, std::move(triangles)};
  glm::dvec3 origin(0);
  round_to_floats(positions, origin, mesh);
  // Recentre a mesh whose rounding error is significant for its size. A survey in map coordinates would
  // otherwise be rounded to the nearest 0.5 m.
  constexpr double max_relative_error = 1e-5;
  if (mesh.rounding > 0 && mesh.rounding > max_relative_error * max_component(bounds_max - bounds_min)) {
    origin = (bounds_min + bounds_max) / 2.0;
    round_to_floats(positions, origin, mesh);
  }
  positions = std::vector<glm::dvec3>();  // Frees the doubles before welding allocates.
  return store_mesh(std::move(mesh), origin, weld);
}

ModelBuilder::MeshId ModelBuilder::add_mesh(Mesh mesh) {
  validate_positions(mesh.positions);
  repair_attributes(mesh);
  return store_mesh(std::move(mesh), glm::dvec3(0), false);
}

ModelBuilder::MeshId ModelBuilder::store_mesh(Mesh mesh, const glm::dvec3& origin, bool weld) {
  vertex_count_ += mesh.positions.size();
  triangle_count_ += mesh.triangles.size();
  validate_count(vertex_count_, model_limits::vertices, "vertices");
  validate_count(triangle_count_, model_limits::triangles, "triangles");
  if (weld) {
    WeldedVertices welded = weld_vertices(mesh.positions, mesh.triangles, report_weld_progress_);
    mesh.positions = std::move(welded.positions);
    mesh.rounding = round_up<float>(double{mesh.rounding} + welded.max_displacement);
  }
  model_.meshes.push_back(std::move(mesh));
  return {static_cast<std::uint32_t>(model_.meshes.size() - 1), origin};
}

Mesh& ModelBuilder::set_attributes(const MeshId& id, Mesh attributes) {
  ORRERY_ASSERT(id.index < model_.meshes.size());
  Mesh& mesh = model_.meshes[id.index];
  attributes.positions = std::move(mesh.positions);
  attributes.triangles = std::move(mesh.triangles);
  attributes.rounding = round_up<float>(double{attributes.rounding} + mesh.rounding);
  mesh = std::move(attributes);
  repair_attributes(mesh);
  return mesh;
}

void ModelBuilder::begin_part(std::string_view name) {
  part_name_ = name.empty() ? "default" : name;
  is_part_stored_ = false;
}

void ModelBuilder::add_instance(const MeshId& mesh, const glm::dmat4& transform,
                                std::optional<std::uint32_t> material, std::optional<std::uint32_t> node) {
  ORRERY_ASSERT(mesh.index < model_.meshes.size());
  if (model_.meshes[mesh.index].positions.empty()) return;
  if (!is_finite(transform) || !is_affine(transform)) {
    throw_error("the transform of {} is not finite and affine", quote_for_message(part_name_));
  }
  validate_count(model_.instances.size() + 1, model_limits::instances, "instances");
  if (!is_part_stored_) model_.parts.push_back(part_name_);
  is_part_stored_ = true;
  Instance instance{mesh.index, static_cast<std::uint32_t>(model_.parts.size() - 1), transform, material,
                    node};
  instance.transform[3] = transform * glm::dvec4(mesh.origin, 1);
  model_.instances.push_back(instance);
}

}  // namespace orrery::detail::assets
