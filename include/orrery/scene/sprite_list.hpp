// Culling and depth sorting of sprites and particles, independent of the graphics API.
#pragma once

#include <orrery/scene/draw_list.hpp>

#include <glm/ext/vector_uint4_sized.hpp>

namespace orrery {

/// The visible sprites and particles of a View, sorted from back to front with depth quantised to 32,768
/// bins. A list that is reused allocates only when it has to grow.
class SpriteList {
 public:
  /// The per-instance vertex data of one sprite or particle.
  struct Instance {
    /// The centre, in world space minus `View::eye`.
    glm::vec3 position;
    /// The counter-clockwise rotation, in radians.
    float rotation;
    /// The width and height, in world units.
    glm::vec2 size;
    /// The fractional frame index, in [0, frame count]. Beyond the last frame, a looping animation blends
    /// into the first.
    float frame;
    /// An index into `animations()`, stored as a float.
    float animation;
    /// The linear RGBA tint, as half-precision floats.
    glm::u16vec4 color;
  };

  /// Replaces the list's contents with the elements of `sprites` whose bounding spheres intersect
  /// `view.frustum`. The cost is linear in `sprites.size()`.
  void collect(const Sprites& sprites, const View& view);

  /// Returns the visible instances, from back to front.
  [[nodiscard]] std::span<const Instance> instances() const { return std::span(instances_).first(count_); }
  /// Returns the table of distinct animations in use. A free slot is `std::nullopt`. The span is valid until
  /// the collected Sprites is modified.
  [[nodiscard]] std::span<const std::optional<Animation>> animations() const { return animations_; }

 private:
  /// Fills `sorted_indices_` from `depths_`.
  void sort_by_depth();

  std::span<const std::optional<Animation>> animations_;
  std::vector<Instance> instances_;

  // Scratch buffers of `collect`. The first three have one element per visible sprite or particle.
  std::vector<float> depths_;
  /// A sprite's slot, or a particle's index in its pool.
  std::vector<std::uint32_t> visible_indices_;
  /// The destination in `instances_`.
  std::vector<std::uint32_t> sorted_indices_;
  std::vector<std::uint32_t> bin_offsets_;
  /// The end offsets in `visible_indices_` of the sprites, and then of each emitter's particles.
  std::vector<std::size_t> range_ends_;
  std::size_t count_ = 0;
};

}  // namespace orrery
