// Frustum culling, level-of-detail (LOD) selection and instancing, independent of the graphics API.
#pragma once

#include <orrery/geometry/frustum.hpp>
#include <orrery/scene/scene.hpp>

namespace orrery {

/// The culling, LOD and sorting parameters of a camera or a shadow map.
struct View {
  /// The viewpoint, in world space. Instances are expressed relative to it.
  glm::dvec3 eye{0};
  /// The world-space culling frustum. A default frustum culls nothing.
  Frustum frustum{};
  /// The constant term of the LOD tolerance, in world units. At distance d from `eye`, the tolerance is
  /// `error + d * error_slope`.
  double error = 0;
  /// The increase of the LOD tolerance per unit of distance from `eye`.
  double error_slope = 0;
  /// Whether to omit objects that cast no shadow, and objects whose radius is below the LOD tolerance.
  bool for_shadow = false;
  /// The view direction. If it is set, blended objects and sprites are sorted by depth along it; otherwise
  /// they are sorted by distance from `eye`.
  std::optional<glm::vec3> ahead{};
  /// Whether each blended object gets a separate draw, so that sprites can be interleaved with them.
  bool separate_blended = false;
  /// A second world-space frustum that objects must also intersect. For a directional light's shadow map, it
  /// bounds the casters whose shadows the camera can see.
  Frustum second_frustum{};

  /// Returns the depth by which the point at `offset` from `eye` is sorted. Larger values are drawn first.
  [[nodiscard]] float sort_key(const glm::vec3& offset) const {
    return ahead ? glm::dot(offset, *ahead) : glm::length(offset);
  }
};

/// The visible objects of a View, grouped into instanced draws. A list that is reused allocates only when it
/// has to grow.
class DrawList {
 public:
  /// One instanced draw call. Its pointers are valid until the scene is modified.
  struct Draw {
    /// The geometry to draw.
    const Geometry* geometry;
    /// The material. Draws with equal materials share one Material object.
    const std::shared_ptr<const Material>* material;
    /// The material's sequence number in the scene. Unlike its address, this is a deterministic sort key.
    std::uint32_t material_id;
    /// The LOD: 0 for `Geometry::mesh()`, or n for `Geometry::levels()[n - 1]`.
    std::uint32_t level;
    /// Whether the transforms have a negative determinant, which makes front faces clockwise.
    bool mirrored;
    /// The index of the draw's first transform in `instances()`.
    std::uint32_t first;
    /// The number of instances.
    std::uint32_t count;
    /// The `View::sort_key` of a blended draw's first instance, or 0 for an opaque draw.
    float sort_key = 0;
    /// A small index that identifies the pair of `geometry` and `material` until the scene is modified.
    std::uint32_t batch = 0;
    /// For a part of an animated model, the location of its matrices and morph weights in each instance's
    /// animator. They apply before the instance's transform. It is otherwise null.
    const AttachmentBinding* binding = nullptr;
  };

  /// Replaces the list's contents with the objects of `scene` that are visible in `view`. The cost is
  /// proportional to the number of objects that are visible or moving. A large scene uses every core.
  void collect(const Scene& scene, const View& view);

  /// Returns the opaque draws: one per combination of geometry, material, LOD and winding order.
  [[nodiscard]] std::span<const Draw> opaque() const { return std::span(draws_).first(opaque_draw_count_); }
  /// Returns the draws whose material `is_transparent`, from back to front. Consecutive objects share a draw
  /// where possible.
  [[nodiscard]] std::span<const Draw> blended() const {
    return std::span(draws_).subspan(opaque_draw_count_);
  }
  /// Returns each instance's transform from object space to world space minus `View::eye`. Element i of each
  /// matrix is row i of the affine transform.
  [[nodiscard]] std::span<const glm::mat3x4> instances() const {
    return std::span(instances_).first(instance_count_);
  }
  /// Returns each instance's animator, or null if it has none. It is empty if no model is animated.
  [[nodiscard]] std::span<const Animator* const> animators() const { return animators_; }

 private:
  std::vector<const Animator*> animators_;
  std::vector<Draw> draws_;
  std::vector<glm::mat3x4> instances_;
  std::size_t opaque_draw_count_ = 0;
  std::size_t instance_count_ = 0;
};

}  // namespace orrery
