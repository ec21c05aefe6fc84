// The minimal enclosing sphere of points, after Clarkson, "Las Vegas algorithms for linear and integer
// programming when the dimension is small", 1995: solve a small working set, add points that are outside its
// sphere, and repeat.
//
// One pass computes the bounding box of each block of points. After that, a block is read again only if two
// upper bounds on its distance from the centre both exceed the radius: the distance of its box's farthest
// corner, and its last measured distance plus the length of the centre's path since that measurement.
#include "bounds/fit/block_boxes.hpp"
#include "bounds/fit/support_set.hpp"
#include "core/assert.hpp"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bounds/fit/exact.cpp"
#include <hwy/foreach_target.h>

#include "bounds/fit/distance-inl.hpp"
#include "bounds/mask_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace orrery::detail::bounds::HWY_NAMESPACE {
namespace {

/// A small set of points, as a structure of arrays, with its minimal enclosing sphere.
class WorkingSet {
 public:
  static constexpr std::size_t capacity = 16 * points_per_block;

  explicit WorkingSet(const glm::vec3& first_point) : support_(first_point), center_(first_point) {}

  [[nodiscard]] const glm::vec3& center() const { return center_; }
  /// The largest squared distance from `center()` of any point in the set, as of the last `solve()`.
  [[nodiscard]] float max_distance_squared() const { return max_distance_squared_; }
  /// The length of the path that `center()` has taken.
  [[nodiscard]] double path_length() const { return path_length_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  void add(const glm::vec3& point) { set_point(size_++, point); }

  /// Adds the first `count` points of `block`, with `count` rounded up to a whole number of vectors.
  void add_block(const glm::vec3* block, std::size_t count) {
    const FloatTag d;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d), size_ += hn::Lanes(d)) {
      ORRERY_ASSERT(size_ + hn::Lanes(d) <= capacity);
      hn::Vec<FloatTag> x, y, z;
      hn::LoadInterleaved3(d, &block[i].x, x, y, z);
      hn::Store(x, d, &x_[size_]);
      hn::Store(y, d, &y_[size_]);
      hn::Store(z, d, &z_[size_]);
    }
  }

  /// Pivots on the farthest point until it is inside the sphere. Distances are measured from the centre after
  /// rounding to float, so the final distance is the radius that the caller must store.
  void solve() {
    // Pad the last vector with copies of the first point.
    for (std::size_t i = size_; i % hn::Lanes(FloatTag()) != 0; ++i) set_point(i, get_point(0));
    const glm::vec3 previous_center = center_;
    FarthestPoint farthest = find_farthest_point();
    while (support_.add_point(get_point(farthest.index))) {
      center_ = support_.center();
      farthest = find_farthest_point();
    }
    max_distance_squared_ = center_ == previous_center
                                ? std::max(max_distance_squared_, farthest.distance_squared)
                                : farthest.distance_squared;
    path_length_ += glm::distance(glm::dvec3(previous_center), glm::dvec3(center_));
  }

  /// Restarts the support set from the farthest point, which is a better initial guess than an arbitrary
  /// point.
  void restart_from_farthest() {
    center_ = get_point(find_farthest_point().index);
    support_ = SupportSet(center_);
  }

  /// Discards every point that is not in the support set.
  void shrink_to_support() {
    size_ = 0;
    for (const glm::dvec3& point : support_.points()) add(point);
  }

 private:
  [[nodiscard]] glm::vec3 get_point(std::size_t i) const { return {x_[i], y_[i], z_[i]}; }

  void set_point(std::size_t i, const glm::vec3& point) {
    ORRERY_ASSERT(i < capacity);
    x_[i] = point.x;
    y_[i] = point.y;
    z_[i] = point.z;
  }

  [[nodiscard]] HWY_INLINE FarthestPoint find_farthest_point() const {
    const FloatTag d;
    return find_farthest(size_, [&](std::size_t i) HWY_ATTR {
      return compute_distance_squared(hn::Load(d, &x_[i]), hn::Load(d, &y_[i]), hn::Load(d, &z_[i]), center_);
    });
  }

  HWY_ALIGN std::array<float, capacity> x_;
  HWY_ALIGN std::array<float, capacity> y_;
  HWY_ALIGN std::array<float, capacity> z_;
  std::size_t size_ = 0;
  SupportSet support_;
  glm::vec3 center_;
  float max_distance_squared_ = 0;
  double path_length_ = 0;
};

/// Fits a point set that is small enough to be the working set.
FloatFit fit_small_set(const PointBlocks& points) {
  WorkingSet working_set(points.front());
  PointBlock scratch_block;
  for (std::size_t block_index = 0; block_index < points.block_count(); ++block_index) {
    working_set.add_block(points.get_block(block_index, scratch_block),
                          points.count_points_in_block(block_index));
  }
  working_set.restart_from_farthest();
  working_set.solve();
  return {working_set.center(), std::sqrt(double{working_set.max_distance_squared()})};
}

/// Fits a large point set, and uses bounds on each block to avoid reading most blocks again.
class BlockSolver {
 public:
  explicit BlockSolver(const PointBlocks& points)
      : points_(points), boxes_(points), measurements_(points.block_count()), working_set_(points.front()) {}

  FloatFit fit() {
    if (!boxes_.is_finite()) return {working_set_.center(), infinity<double>};
    // The box with the farthest corner usually contains the best pivot, so a few greedy steps nearly
    // converge.
    const auto get_corner_distances = [&](std::size_t block_index)
                                          HWY_ATTR { return compute_corner_distances(block_index); };
    for (int step = 0; step < max_greedy_steps; ++step) {
      if (!visit_block(find_farthest(measurements_.size(), get_corner_distances).index)) break;
      solve();
    }

    // A sweep that does not move the centre proves that every point is inside.
    for (double previous_path_length = -1; working_set_.path_length() > previous_path_length &&
                                           working_set_.max_distance_squared() < infinity<float>;) {
      previous_path_length = working_set_.path_length();
      sweep_blocks();
    }
    return {working_set_.center(), std::sqrt(double{working_set_.max_distance_squared()})};
  }

 private:
  static constexpr int max_greedy_steps = 12;
  /// The maximum number of points that are added to the working set between two solves.
  static constexpr std::size_t max_batch_size = 128;

  /// A block's maximum squared distance from the centre when it was last read, and the centre's path length
  /// at that time.
  struct BlockMeasurement {
    float max_distance_squared = infinity<float>;
    double path_length = 0;
  };

  /// Returns the squared distance to the farthest corner of each box in the vector that starts at
  /// `first_block`. Rounding is monotonic, so it is at least the distance computed for any point in the box.
  [[nodiscard]] HWY_INLINE hn::Vec<hn::RebindToUnsigned<FloatTag>> compute_corner_distances(
      std::size_t first_block) const {
    const FloatTag d;
    const auto compute_max_offset = [&](int axis) HWY_ATTR {
      const auto center = hn::Set(d, working_set_.center()[axis]);
      return hn::Max(hn::Sub(hn::LoadU(d, boxes_.get_maxima(axis) + first_block), center),
                     hn::Sub(center, hn::LoadU(d, boxes_.get_minima(axis) + first_block)));
    };
    return compute_distance_squared(compute_max_offset(0), compute_max_offset(1), compute_max_offset(2),
                                    glm::vec3(0));
  }

  /// If a point of the block is outside the sphere, adds its farthest point to the working set and returns
  /// true.
  bool visit_block(std::size_t block_index) {
    const double safe_distance = radius_minus_path_ + measurements_[block_index].path_length;
    // The signed square makes the test fail when the bound is negative.
    if (measurements_[block_index].max_distance_squared <= safe_distance * std::abs(safe_distance))
      return false;
    PointBlock scratch_block;
    const glm::vec3* block = points_.get_block(block_index, scratch_block);
    const glm::vec3 center = working_set_.center();
    const float max_distance_squared = compute_block_max_distance_squared(block, center);
    measurements_[block_index] = {max_distance_squared, working_set_.path_length()};
    if (max_distance_squared <= working_set_.max_distance_squared()) return false;
    const auto get_distances = [&](std::size_t i)
                                   HWY_ATTR { return compute_distance_squared(block + i, center); };
    working_set_.add(block[find_farthest(points_per_block, get_distances).index]);
    return true;
  }

  void solve() {
    working_set_.solve();
    if (working_set_.size() > max_batch_size) working_set_.shrink_to_support();
    radius_minus_path_ = std::sqrt(double{working_set_.max_distance_squared()}) - working_set_.path_length();
  }

  /// Visits every block whose box extends outside the sphere.
  void sweep_blocks() {
    const FloatTag d;
    // The batch size doubles, because otherwise points sorted by distance would each cost a pivot.
    std::size_t batch_size = 1;
    std::size_t pending_count = 0;
    for (std::size_t first_block = 0; first_block < measurements_.size(); first_block += hn::Lanes(d)) {
      const auto is_outside = hn::Gt(hn::BitCast(d, compute_corner_distances(first_block)),
                                     hn::Set(d, working_set_.max_distance_squared()));
      for (unsigned candidate_mask = get_mask_bits(d, is_outside); candidate_mask != 0;
           candidate_mask &= candidate_mask - 1) {
        const std::size_t block_index = first_block + std::countr_zero(candidate_mask);
        if (block_index >= measurements_.size() || !visit_block(block_index) || ++pending_count < batch_size)
          continue;
        solve();
        pending_count = 0;
        batch_size = std::min(2 * batch_size, max_batch_size);
      }
    }
    if (pending_count > 0) solve();
  }

  const PointBlocks& points_;
  BlockBoxes boxes_;
  std::vector<BlockMeasurement> measurements_;
  /// The radius minus the centre's path length. Adding a block's recorded path length gives the radius minus
  /// the centre's movement since that block was measured.
  double radius_minus_path_ = 0;
  WorkingSet working_set_;
};

}  // namespace

FloatFit fit_exact_kernel(const PointBlocks& points) {
  return points.size() <= WorkingSet::capacity ? fit_small_set(points) : BlockSolver(points).fit();
}

}  // namespace orrery::detail::bounds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace orrery::detail::bounds {

HWY_EXPORT(fit_exact_kernel);
FloatFit fit_exact(const PointBlocks& points) { return HWY_DYNAMIC_DISPATCH(fit_exact_kernel)(points); }

}  // namespace orrery::detail::bounds
#endif
