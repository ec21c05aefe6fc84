#pragma once

#include <orrery/assets/read_model.hpp>

#include "core/format.hpp"

#include <string_view>

namespace orrery::detail::assets {

/// The error path of `validate_count`.
[[noreturn]] void throw_limit_exceeded(std::size_t count, std::size_t limit, const char* plural_noun);

/// Throws Error if `count` exceeds `limit`. `plural_noun` names what is counted.
inline void validate_count(std::size_t count, std::size_t limit, const char* plural_noun) {
  if (count > limit) throw_limit_exceeded(count, limit, plural_noun);
}

/// Returns the error message for a vertex `index` that is not less than `vertex_count`.
template <class Index>
[[gnu::cold, gnu::noinline]] std::string describe_invalid_vertex_index(Index index,
                                                                       std::size_t vertex_count) {
  return format_text("vertex index {} is out of range: there are {} vertices", index, vertex_count);
}

/// Assembles a Model for the readers, and enforces its invariants: finite positions, affine transforms and
/// `model_limits`. Each method throws Error for data that violates one.
class ModelBuilder {
 public:
  /// An index into `Model::meshes`, and the point in file coordinates that the mesh's positions are relative
  /// to.
  struct MeshId {
    std::uint32_t index;
    glm::dvec3 origin;
  };

  ModelBuilder() = default;
  /// `report_weld_progress` is passed to each call of `weld_vertices`.
  explicit ModelBuilder(std::function<void(double)> report_weld_progress)
      : report_weld_progress_(std::move(report_weld_progress)) {}

  /// Stores a mesh with float positions. With `weld`, merges its coincident vertices.
  MeshId add_mesh(std::vector<glm::vec3> positions, std::vector<glm::uvec3> triangles, bool weld = false);
  /// Rounds `positions` to floats and stores the mesh, relative to its centre if it would otherwise lose
  /// precision. With `weld`, merges its coincident vertices.
  MeshId add_mesh(std::vector<glm::dvec3> positions, std::vector<glm::uvec3> triangles, bool weld = false);

  /// Stores `mesh`, and repairs its optional attributes.
  MeshId add_mesh(Mesh mesh);

  /// Moves the optional attributes of `attributes` into the unwelded mesh `id`, repairs them, and returns the
  /// mesh. `attributes.rounding` is added to the mesh's.
  Mesh& set_attributes(const MeshId& id, Mesh attributes);

  /// Starts the part that later `add_instance` calls belong to. A part without instances is not stored.
  void begin_part(std::string_view name);
  /// Adds an instance of `mesh` to the current part, unless the mesh has no vertices.
  void add_instance(const MeshId& mesh, const glm::dmat4& transform = glm::dmat4(1),
                    std::optional<std::uint32_t> material = {}, std::optional<std::uint32_t> node = {});

  [[nodiscard]] Model finish() && { return std::move(model_); }

 private:
  MeshId store_mesh(Mesh mesh, const glm::dvec3& origin, bool weld);

  std::function<void(double)> report_weld_progress_;
  Model model_;
  std::string part_name_ = "default";
  bool is_part_stored_ = false;
  std::size_t vertex_count_ = 0;
  std::size_t triangle_count_ = 0;
};

}  // namespace orrery::detail::assets
