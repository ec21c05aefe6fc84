// The overlap loss of one part while the other parts are held fixed.
//
// An intruder is a sphere of another part, in this part's space. A scenario is reduced to the few intruders
// that are nearest to the part's spheres. With z the deepest penetration over the smoothing distance, and
// h = max(z + 1, 0)^2 summed with the same term for the deepest overlap between other parts, its loss is
//
//     (1 - tail_weight) h / (1 + h)  +  tail_weight log(1 + h).
//
// The first term is a smoothed count. The second keeps a gradient in deep overlaps.
#pragma once

#include "cover/cover_mesh.hpp"
#include "cover/overlap/overlap_fit.hpp"

namespace orrery::detail::cover {

/// Eight spheres. A padding lane has a large negative radius, so it overlaps nothing.
struct SphereLanes {
  Vec3x8 centers{};
  Float8 radii{};

  SphereLanes() { radii.fill(-1e9F); }
};

/// Returns `spheres` in blocks of eight.
std::vector<SphereLanes> pack_spheres(std::span<const Sphere> spheres);

/// The intruders of one scenario that penetrate a part's spheres most deeply.
struct NearestIntruders {
  static constexpr unsigned capacity = 6;

  /// Admits only intruders whose separation from the part's spheres is below `max_separation`.
  explicit NearestIntruders(float max_separation) { penetrations.fill(-max_separation); }

  /// Considers each of `other_spheres`, transformed by `to_part` and enlarged by `margin`, and returns their
  /// deepest penetration into `part_spheres`; it is negative if they are apart.
  float add_intruders(std::span<const Sphere> part_spheres, std::span<const SphereLanes> other_spheres,
                      const glm::mat4x3& to_part, float margin);

  /// In descending order.
  std::array<float, capacity> penetrations{};
  std::array<Sphere, capacity> spheres{};
  unsigned count = 0;
};

/// The scenarios in which a part has intruders, in its normalised coordinates.
class IntruderSet {
 public:
  /// Eight scenarios.
  struct Block {
    std::array<SphereLanes, NearestIntruders::capacity> intruders;
    Float8 weights{};
    /// The term h of the overlaps that do not involve the part.
    Float8 other_terms{};
  };

  /// `part_smoothing_distance`, and the lengths that `add_scenario` takes, are in the part's units.
  IntruderSet(const Similarity& to_part, float part_smoothing_distance, float tail_weight)
      : to_part_(to_part), part_smoothing_distance_(part_smoothing_distance), tail_weight_(tail_weight) {}

  /// Adds a scenario, unless `intruders` is empty. `other_penetration` is the deepest between other parts.
  void add_scenario(const NearestIntruders& intruders, float weight, float other_penetration);
  /// Adds the scenarios of `other`, which must have the same settings.
  void append(const IntruderSet& other);

  /// Returns the weighted loss that `spheres` add to the scenarios.
  [[nodiscard]] double compute_loss(std::span<const Sphere> spheres) const;
  /// Adds an estimate of the gradient of `compute_loss` to `gradients`: for the centre in xyz, and for the
  /// radius in w. It uses up to `max_block_count` blocks, and consecutive values of `batch_index` cycle
  /// through all blocks.
  void add_gradients(std::span<const Sphere> spheres, std::size_t batch_index, std::size_t max_block_count,
                     std::span<glm::vec4> gradients) const;

 private:
  Similarity to_part_;
  float part_smoothing_distance_;
  float tail_weight_;
  std::vector<Block> blocks_;
  /// The number of scenarios in the last block.
  unsigned lane_count_ = bvh_width;
};

}  // namespace orrery::detail::cover
