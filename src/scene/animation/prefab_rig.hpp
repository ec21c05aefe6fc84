#pragma once

#include <orrery/animation/animator.hpp>
#include <orrery/scene/prefab.hpp>

#include <mutex>

namespace orrery::detail::scene {

/// The data that the animated instances of a prefab share.
struct PreparedRig {
  /// The drawable form of an attachment.
  struct Part {
    Geometry geometry;
    Material material;
    /// From the geometry's space to model space, if the attachment is static.
    glm::dmat4 default_transform;
    /// The scale of the binding's main matrix in the default pose, or 1 if that is 0.
    float default_scale;
  };

  /// In the default pose. Its bounds include the vertices of the LODs.
  Animator animator;
  /// Indexed by attachment. An attachment with no vertices has no value.
  std::vector<std::optional<Part>> parts;
};

/// A model's nodes, skins and clips. They are prepared only if an instance is animated.
class PrefabRig {
 public:
  /// `geometries` has an element for each of `model.meshes`, with a value if it has replaced that mesh.
  PrefabRig(Model model, std::vector<std::optional<Geometry>> geometries, const GeometryOptions& options)
      : model_(std::move(model)), geometries_(std::move(geometries)), options_(options) {}

  /// The first call builds the result, and is thread-safe. Throws Error if the model is invalid.
  [[nodiscard]] const PreparedRig& prepare() const;

 private:
  [[nodiscard]] PreparedRig build() const;

  Model model_;
  std::vector<std::optional<Geometry>> geometries_;
  GeometryOptions options_;
  mutable std::mutex mutex_;
  mutable std::optional<PreparedRig> prepared_;
};

/// Returns the largest factor by which the affine `rows` scale an axis, squared.
inline float compute_squared_scale(const glm::mat3x4& rows) {
  const glm::vec4 sums = rows[0] * rows[0] + rows[1] * rows[1] + rows[2] * rows[2];
  return std::max(std::max(sums.x, sums.y), sums.z);
}

}  // namespace orrery::detail::scene
