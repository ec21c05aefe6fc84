#include "assets/model_builder.hpp"
#include "core/huge_pages.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::assets;

namespace {

/// Returns the mesh of `instance`. Throws Error if its index is out of range.
const Mesh& get_mesh(const Model& model, const Instance& instance) {
  validate_range("Instance::mesh", instance.mesh, Interval::right_open(0, model.meshes.size()));
  return model.meshes[instance.mesh];
}

}  // namespace

std::size_t Model::vertex_count() const {
  std::size_t count = 0;
  for (const Instance& instance : instances) count += get_mesh(*this, instance).positions.size();
  return count;
}

std::size_t Model::triangle_count() const {
  std::size_t count = 0;
  for (const Instance& instance : instances) count += get_mesh(*this, instance).triangles.size();
  return count;
}

Model geometry_of(const Model& model) {
  Model geometry{{}, model.instances, model.parts, {}};
  geometry.is_y_up = model.is_y_up;
  for (Instance& instance : geometry.instances) {
    instance.material.reset();
    instance.node.reset();
  }
  for (const Mesh& mesh : model.meshes)
    geometry.meshes.push_back({mesh.positions, mesh.triangles, mesh.rounding});
  return geometry;
}

Mesh flatten(const Model& model, const glm::dvec3& origin) {
  validate_count(model.vertex_count(), model_limits::vertices, "vertices over all instances");
  validate_count(model.triangle_count(), model_limits::triangles, "triangles over all instances");
  Mesh flattened;
  reserve_huge_pages(flattened.positions, model.vertex_count());
  reserve_huge_pages(flattened.triangles, model.triangle_count());
  for (const Instance& instance : model.instances) {
    const Mesh& mesh = model.meshes[instance.mesh];
    const glm::dmat3 linear(instance.transform);
    const auto first_vertex = static_cast<std::uint32_t>(flattened.positions.size());
    // As in glTF, a mirroring transform reverses the winding, so that front faces stay front faces.
    const bool mirrored = glm::determinant(linear) < 0;
    const Interval vertex_indices = Interval::right_open(0, mesh.positions.size());
    for (const glm::uvec3& triangle : mesh.triangles) {
      validate_range("each index of Mesh::triangles", max_component(triangle), vertex_indices);
      flattened.triangles.push_back((mirrored ? glm::uvec3(triangle.x, triangle.z, triangle.y) : triangle) +
                                    first_vertex);
    }

    double max_error_squared = 0;
    for (const glm::vec3& position : mesh.positions) {
      const glm::dvec3 exact = transform_point(instance.transform, position) - origin;
      const double error_squared = length2(glm::dvec3(flattened.positions.emplace_back(exact)) - exact);
      if (!(error_squared < infinity<double>))
        throw_invalid_vector("each world position of the model", "finite and in the range of a float", exact);
      max_error_squared = std::max(max_error_squared, error_squared);
    }
    // The Frobenius norm bounds the factor by which the transform scales the mesh's own rounding error.
    const double max_scale = std::sqrt(length2(linear[0]) + length2(linear[1]) + length2(linear[2]));
    flattened.rounding = std::max(flattened.rounding,
                                  round_up<float>(std::sqrt(max_error_squared) + max_scale * mesh.rounding));
  }
  return flattened;
}

}  // namespace orrery
