// Morphing and skinning, as sections 3.7.2.2 and 3.7.3 of the glTF 2.0 specification define them.
#include "assets/mesh/deform.hpp"

#include "assets/mesh/attributes.hpp"
#include "core/assert.hpp"

namespace orrery::detail::assets {
namespace {

template <class T>
void add_offsets(const std::vector<glm::vec3>& offsets, double weight, std::vector<T>& values) {
  if (values.empty()) return;
  for (std::size_t i = 0; i < offsets.size(); ++i)
    values[i] += T(glm::dvec4(weight * glm::dvec3(offsets[i]), 0));
}

/// Returns the weighted mean of the joint matrices of `vertex`, or the identity if its weights sum to 0.
/// Quantised weights sum only approximately to 1.
glm::dmat4 blend_joint_matrices(const Mesh& mesh, std::size_t vertex,
                                std::span<const glm::dmat4> joint_matrices) {
  glm::dmat4 sum(0);
  double weight_sum = 0;
  for (const JointSet& set : mesh.joint_sets) {
    for (int k = 0; k < 4; ++k) {
      const double weight = set.weights[vertex][k];
      if (weight == 0) continue;
      ORRERY_ASSERT(set.joints[vertex][k] < joint_matrices.size());
      sum += weight * joint_matrices[set.joints[vertex][k]];
      weight_sum += weight;
    }
  }
  return weight_sum == 0 ? glm::dmat4(1) : sum * (1 / weight_sum);
}

void transform_tangent_frame(const glm::dmat3& matrix, std::size_t vertex, Mesh& mesh) {
  const double determinant = glm::determinant(matrix);
  if (determinant == 0) return;
  mesh.normals[vertex] = normalize_or_zero(glm::dvec3(mesh.normals[vertex]) * glm::inverse(matrix));
  if (mesh.tangents.empty()) return;
  glm::vec4& tangent = mesh.tangents[vertex];
  tangent =
      glm::vec4(normalize_or_zero(matrix * glm::dvec3(tangent)), determinant < 0 ? -tangent.w : tangent.w);
}

}  // namespace

DeformedMesh deform_mesh(const Mesh& mesh, std::span<const float> morph_weights,
                         std::span<const glm::dmat4> joint_matrices) {
  ORRERY_ASSERT(morph_weights.size() == mesh.morph_targets.size());
  DeformedMesh result{{mesh.positions.begin(), mesh.positions.end()},
                      {{},
                       mesh.triangles,
                       0,
                       mesh.normals,
                       mesh.uvs,
                       mesh.second_uvs,
                       mesh.colors,
                       mesh.tangents,
                       mesh.lines,
                       mesh.points}};
  double rounding = mesh.rounding;
  for (std::size_t i = 0; i < morph_weights.size(); ++i) {
    if (morph_weights[i] == 0) continue;
    add_offsets(mesh.morph_targets[i].positions, morph_weights[i], result.positions);
    add_offsets(mesh.morph_targets[i].normals, morph_weights[i], result.attributes.normals);
    add_offsets(mesh.morph_targets[i].tangents, morph_weights[i], result.attributes.tangents);
    rounding += std::abs(double{morph_weights[i]}) * mesh.rounding;
  }
  if (!joint_matrices.empty()) {
    double max_scale_squared = 0;
    for (std::size_t vertex = 0; vertex < result.positions.size(); ++vertex) {
      const glm::dmat4 matrix = blend_joint_matrices(mesh, vertex, joint_matrices);
      result.positions[vertex] = transform_point(matrix, result.positions[vertex]);
      const glm::dmat3 linear(matrix);
      // The Frobenius norm bounds the factor by which the matrix scales an error.
      max_scale_squared =
          std::max(max_scale_squared, length2(linear[0]) + length2(linear[1]) + length2(linear[2]));
      if (!mesh.normals.empty()) transform_tangent_frame(linear, vertex, result.attributes);
    }
    if (rounding > 0) rounding *= std::sqrt(max_scale_squared);
  }
  result.attributes.rounding = round_up<float>(rounding);
  return result;
}

}  // namespace orrery::detail::assets
