// Three levels reject a pair: the parts' bounding spheres, each sphere of the source against the target's
// bounding sphere or box, and then against the target's spheres. Radii are inflated by a bound on the
// rounding error of the forward kinematics.
#include "robot/checker/sphere_filter.hpp"

#include "geometry/numeric.hpp"
#include "robot/aligned_buffer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "robot/checker/sphere_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bounds/mask_bits-inl.hpp"
#include "robot/frames-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::robot::HWY_NAMESPACE {
namespace {

using Tag = hn::CappedTag<float, filter_block_size>;
using Floats = hn::Vec<Tag>;
using Vec3 = WideVec3<Tag>;
using Quat = WideQuat<Tag>;
constexpr std::size_t lane_count = hn::MaxLanes(Tag());

struct WideSphere {
  Vec3 center;
  Floats radius;
};

HWY_INLINE Floats broadcast_float(float value) { return hn::Set(Tag(), value); }

HWY_INLINE Vec3 subtract_vectors(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

/// Returns `|offset|^2 - radius^2`.
HWY_INLINE Floats compute_power(const Vec3& offset, Floats radius) {
  return hn::NegMulAdd(radius, radius,
                       hn::MulAdd(offset.x, offset.x, hn::MulAdd(offset.y, offset.y, offset.z * offset.z)));
}

/// Returns a bit for each lane in which `value` is at most 0.
HWY_INLINE unsigned find_non_positive_lanes(Floats value) {
  return bounds::HWY_NAMESPACE::get_mask_bits(Tag(), hn::Le(value, hn::Zero(Tag())));
}

/// A rigid transform as a matrix, which is cheaper than a quaternion for more than two points.
struct WideMatrix {
  std::array<Vec3, 3> columns;
  Vec3 translation;

  HWY_INLINE WideMatrix(const Quat& rotation, const Vec3& position) : translation(position) {
    const auto& [v, w] = rotation;
    const Vec3 twice = add_vectors(v, v);
    const Vec3 skew = scale_vector(w, twice);
    const Floats diagonal = hn::MulSub(w + w, w, broadcast_float(1));
    columns = {multiply_add(v.x, twice, {diagonal, skew.z, hn::Neg(skew.y)}),
               multiply_add(v.y, twice, {hn::Neg(skew.z), diagonal, skew.x}),
               multiply_add(v.z, twice, {skew.y, hn::Neg(skew.x), diagonal})};
  }

  [[nodiscard]] HWY_INLINE Vec3 transform_point(const glm::vec3& point) const {
    const Vec3 p = broadcast_vector<Tag>(point);
    return multiply_add(p.x, columns[0],
                        multiply_add(p.y, columns[1], multiply_add(p.z, columns[2], translation)));
  }
};

/// Returns a value that is at most 0 if the sphere, in the coordinates of `box`, overlaps it.
HWY_INLINE Floats compute_box_power(const FilterBox& box, const Vec3& center, Floats radius) {
  const Vec3 half_extents = broadcast_vector<Tag>(box.half_extents);
  const Floats zero = hn::Zero(Tag());
  Vec3 excess{hn::Abs(center.x), hn::Abs(center.y), hn::Abs(center.z)};
  if (box.is_cylinder)
    excess = {hn::Sqrt(hn::MulAdd(center.x, center.x, center.z * center.z)), excess.y, zero};
  excess = subtract_vectors(excess, half_extents);
  return compute_power({hn::Max(excess.x, zero), hn::Max(excess.y, zero), hn::Max(excess.z, zero)}, radius);
}

/// Returns the typical magnitude of `compute_pair_power` when the parts touch. It is positive.
HWY_INLINE float estimate_contact_power(const Part& source, const Part& target) {
  constexpr float min_power = 1e-20F;
  if (!target.box) {
    return min_power + (source.typical_radius + target.typical_radius) *
                           (source.typical_overshoot + target.typical_overshoot);
  }
  return min_power + 2 * source.typical_radius *
                         (target.box->is_exact ? source.typical_overshoot : source.typical_radius);
}

/// The storage that the calls on one thread reuse.
struct FilterBuffers {
  AlignedBuffer positions;
  AlignedBuffer frames;
  AlignedBuffer bounds;
  AlignedBuffer overlaps;
};

class BlockFilter {
 public:
  HWY_INLINE BlockFilter(const CollisionModel& model, FilterBuffers& buffers)
      : model_(model),
        buffers_(buffers),
        frames_(buffers.frames.reserve_array<WidePose<Tag>>(model.get_tree().frame_count())),
        bounds_(buffers.bounds.reserve_array<WideSphere>(model.parts.size())) {}

  /// Filters `count` configurations, which is at most `lane_count`, as `filter_pairs` does.
  HWY_INLINE unsigned filter_block(const double* configurations, std::size_t count, bool finds_all,
                                   std::vector<Candidate>* candidates) {
    pose_parts(configurations, count);
    const unsigned all_lanes = (1U << count) - 1;
    unsigned active_lanes = all_lanes;
    for (const Overlap& overlap : find_overlapping_bounds(active_lanes)) {
      unsigned lanes = overlap.lanes & active_lanes;
      if (lanes == 0) continue;
      const Floats power = compute_pair_power(overlap.pair, lanes);
      lanes &= find_non_positive_lanes(power);
      const Part& source = model_.parts[overlap.pair.source];
      const Part& target = model_.parts[overlap.pair.target];
      const bool is_certain = source.is_sphere_model && target.is_sphere_model;
      if (is_certain && !finds_all) {
        active_lanes &= ~lanes;
        continue;
      }
      if (lanes == 0) continue;
      std::array<float, lane_count> priorities;
      hn::StoreU(power / broadcast_float(estimate_contact_power(source, target)), Tag(), priorities.data());
      for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        const double* configuration = configurations + lane * model_.get_tree().variables.size();
        if (overlap.pair.table != no_index && model_.tables[overlap.pair.table].is_free(configuration))
          continue;
        candidates[lane].push_back({priorities[lane], overlap.pair, is_certain});
      }
    }
    return all_lanes & ~active_lanes;
  }

 private:
  struct Overlap {
    PartPair pair;
    unsigned lanes;
  };

  /// Computes `frames_`, `slack_` and `bounds_`.
  HWY_INLINE void pose_parts(const double* configurations, std::size_t count) {
    const KinematicTree& tree = model_.get_tree();
    auto* positions = buffers_.positions.reserve_array<float>(tree.joints.size() * lane_count);
    if (count < lane_count) std::fill_n(positions, tree.joints.size() * lane_count, 0);
    tree.load_joint_positions(configurations, count, lane_count, positions);
    compute_wide_frames(tree, positions, frames_);
    Floats reach = broadcast_scalar<Tag>(model_.reach);
    for (const ScalarJoint& joint : tree.joints) {
      if (!joint.is_rotation) reach = reach + hn::Abs(hn::Load(Tag(), positions));
      positions += lane_count;
    }
    const Floats error = reach * broadcast_scalar<Tag>(model_.relative_error);
    slack_ = error + error;
    for (std::size_t i = 0; const Part& part : model_.parts) {
      const WidePose<Tag>& frame = frames_[part.frame];
      const Vec3 center = broadcast_vector<Tag>(part.bounds.center);
      // The factor covers the rounding of a large obstacle's centre, which the reach does not include.
      bounds_[i++] = {part.frame == 0 ? center : rotate_add(frame.rotation, center, frame.position),
                      broadcast_scalar<Tag>(part.bounds.radius * (1 + 0x1p-20)) + error};
    }
  }

  /// Returns the pairs whose bounding spheres overlap in one of `lanes`. The loop has no branch to
  /// mispredict.
  HWY_INLINE std::span<const Overlap> find_overlapping_bounds(unsigned lanes) {
    auto* overlaps = buffers_.overlaps.reserve_array<Overlap>(model_.pairs.size());
    std::size_t count = 0;
    for (const PartPair pair : model_.pairs) {
      const WideSphere& a = bounds_[pair.source];
      const WideSphere& b = bounds_[pair.target];
      const unsigned overlapping_lanes =
          lanes &
          find_non_positive_lanes(compute_power(subtract_vectors(a.center, b.center), a.radius + b.radius));
      overlaps[count] = {pair, overlapping_lanes};
      count += overlapping_lanes != 0 ? 1 : 0;
    }
    return {overlaps, count};
  }

  /// Returns a value that is at most 0 in each of `lanes` in which the parts may collide.
  [[nodiscard]] HWY_INLINE Floats compute_pair_power(const PartPair& pair, unsigned lanes) const {
    const Part& source = model_.parts[pair.source];
    const Part& target = model_.parts[pair.target];
    const Vec3 offset = subtract_vectors(bounds_[pair.source].center, bounds_[pair.target].center);
    const Quat& source_rotation = frames_[source.frame].rotation;
    // Negating w inverts the rotation.
    Quat to_target{frames_[target.frame].rotation.xyz, hn::Neg(frames_[target.frame].rotation.w)};
    if (!target.box) {
      const Vec3 center = rotate_add(to_target, offset, broadcast_vector<Tag>(glm::vec3(0)));
      return test_sphere_sets(source, {multiply_quaternions(to_target, source_rotation), center}, target,
                              bounds_[pair.source].radius + slack_, bounds_[pair.target].radius, lanes);
    }
    const FilterBox& box = *target.box;
    const Quat to_box = broadcast_quaternion<Tag>(box.inverse_rotation);
    to_target = target.frame == 0 ? to_box : multiply_quaternions(to_box, to_target);
    const Vec3 center = rotate_add(to_target, offset, broadcast_vector<Tag>(box.bounds_center));
    const Floats inflation = slack_ + broadcast_float(box.radius);
    const Floats bounds_power = compute_box_power(box, center, bounds_[pair.source].radius + inflation);
    if ((lanes & find_non_positive_lanes(bounds_power)) == 0) return bounds_power;
    const WideMatrix source_to_box(multiply_quaternions(to_target, source_rotation), center);
    Floats min_power = broadcast_float(infinity<float>);
    for (const FilterSphere& sphere : source.spheres) {
      const Vec3 sphere_center = source_to_box.transform_point(sphere.center);
      const Floats radius = broadcast_float(sphere.radius) + inflation;
      Floats power = compute_box_power(box, sphere_center, radius);
      if (!box.is_exact) {
        const Vec3 from_center = subtract_vectors(sphere_center, broadcast_vector<Tag>(box.bounds_center));
        power = hn::Max(power, compute_power(from_center, radius + bounds_[pair.target].radius));
      }
      min_power = hn::Min(min_power, power);
    }
    return min_power;
  }

  /// Returns half of `|center - b.center|^2 - (radius + b.radius)^2`, less the first sphere's half power.
  static HWY_INLINE Floats compute_cross_term(const WideSphere& a, const FilterSphere& b) {
    const Vec3 center = broadcast_vector<Tag>(b.center);
    return hn::NegMulAdd(a.center.x, center.x,
                         hn::NegMulAdd(a.center.y, center.y,
                                       hn::NegMulAdd(a.center.z, center.z,
                                                     hn::NegMulAdd(a.radius, broadcast_float(b.radius),
                                                                   broadcast_float(b.half_power)))));
  }

  /// Returns the minimum, over the pairs of spheres, of half the difference between their squared distance
  /// and their squared sum of radii. Expanded about the target's centre, it takes four multiplications for a
  /// pair.
  [[nodiscard]] HWY_INLINE Floats test_sphere_sets(const Part& source, const WideMatrix& source_to_target,
                                                   const Part& target, Floats source_radius,
                                                   Floats target_radius, unsigned lanes) const {
    // The expansion cancels terms of the size of the squared bounding radii.
    const Floats sum_radii = source_radius + target_radius;
    const Floats tolerance = sum_radii * sum_radii * broadcast_float(0x1p-20F);
    const Floats half = broadcast_float(0.5F);
    std::array<WideSphere, max_part_spheres + 1> near_sources;
    std::size_t source_count = 0;
    for (const FilterSphere& sphere : source.spheres) {
      const WideSphere wide{source_to_target.transform_point(sphere.center),
                            broadcast_float(sphere.radius) + slack_};
      near_sources[source_count] = wide;
      const Floats power = compute_power(wide.center, wide.radius + target_radius);
      source_count += (lanes & find_non_positive_lanes(power)) != 0 ? 1 : 0;
    }
    Floats min_power = broadcast_float(infinity<float>);
    if (source_count == 0) return min_power;
    near_sources[source_count] = near_sources[0];
    for (std::size_t i = 0; i < source_count; i += 2) {
      const WideSphere first = near_sources[i];
      const WideSphere second = near_sources[i + 1];
      Floats first_term = broadcast_float(infinity<float>);
      Floats second_term = first_term;
      for (const FilterSphere& sphere : target.spheres) {
        first_term = hn::Min(first_term, compute_cross_term(first, sphere));
        second_term = hn::Min(second_term, compute_cross_term(second, sphere));
      }
      min_power = hn::Min(
          min_power, hn::Min(hn::MulAdd(half, compute_power(first.center, first.radius), first_term),
                             hn::MulAdd(half, compute_power(second.center, second.radius), second_term)));
    }
    return min_power - tolerance;
  }

  const CollisionModel& model_;
  FilterBuffers& buffers_;
  WidePose<Tag>* frames_;
  /// For each part, its inflated bounding sphere in the root's frame.
  WideSphere* bounds_;
  /// An upper bound on the error of the distance between two parts.
  Floats slack_ = hn::Zero(Tag());
};

unsigned filter_blocks(const CollisionModel& model, const double* configurations, std::size_t count,
                       bool finds_all, CandidateLists& candidates) {
  thread_local FilterBuffers buffers;
  BlockFilter filter(model, buffers);
  unsigned colliding_mask = 0;
  for (std::size_t first = 0; first < count; first += lane_count) {
    colliding_mask |= filter.filter_block(configurations + first * model.get_tree().variables.size(),
                                          std::min(count - first, lane_count), finds_all, &candidates[first])
                      << first;
  }
  return colliding_mask;
}

}  // namespace
}  // namespace orrery::detail::robot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::robot {

HWY_EXPORT(filter_blocks);

unsigned filter_pairs(const CollisionModel& model, const double* configurations, std::size_t count,
                      bool finds_all, CandidateLists& candidates) {
  ORRERY_ASSERT(count <= filter_block_size);
  for (std::size_t i = 0; i < count; ++i) candidates[i].clear();
  return HWY_DYNAMIC_DISPATCH(filter_blocks)(model, configurations, count, finds_all, candidates);
}

}  // namespace orrery::detail::robot
#endif
