// The pivot step of the exact fit: the minimal enclosing sphere of at most five points.
//
// Pivoting is from Gärtner, "Fast and robust smallest enclosing balls", 1999. The step itself is solved
// through the dual problem. A point p outside the current sphere lies on the next one, so put the origin at
// p. A sphere through the origin with centre c contains the point q when 2 c.q >= |q|^2. Summing these with
// any weights w >= 0,
//
//     |c| >= s / (2 |v|),   where v = sum of w q and s = sum of w |q|^2,
//
// with equality at the optimum, where c is parallel to v. So every candidate gives a true lower bound however
// its weights were rounded, the best candidate is the one with the largest bound, and a flat triangle or
// tetrahedron needs no special case: its bound may be weak, but it is still valid.
#pragma once

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

#include <array>
#include <span>

namespace orrery::detail::bounds {

/// A sphere with its support set: the one to four points on its surface whose minimal enclosing sphere it is.
class SupportSet {
 public:
  explicit SupportSet(const glm::dvec3& first_point) : center_(first_point) { points_[0] = first_point; }

  [[nodiscard]] const glm::dvec3& center() const { return center_; }
  [[nodiscard]] double radius_squared() const { return radius_squared_; }
  [[nodiscard]] std::span<const glm::dvec3> points() const { return {points_.data(), count_}; }

  /// Replaces the sphere with the minimal enclosing sphere of the support set and `p`, unless `p` is already
  /// inside it to within `tolerance`. Returns whether the sphere grew. The radius increases strictly, so a
  /// pivoting loop cannot cycle. It is always inlined so that it is compiled for its caller's SIMD target.
  [[gnu::always_inline]] bool add_point(const glm::dvec3& p) {
    if (!(length2(p - center_) > radius_squared_ * (1 + 2 * tolerance))) return false;
    switch (count_) {
      case 1: return pivot<1>(p);
      case 2: return pivot<2>(p);
      case 3: return pivot<3>(p);
      default: return pivot<4>(p);
    }
  }

  /// The relative distance outside the sphere below which a point is ignored. A point at this distance
  /// increases the squared radius by a fraction of at least about `tolerance`^2 = 1e-13, which doubles still
  /// resolve.
  static constexpr double tolerance = 3e-7;

 private:
  /// The best sphere through p found so far.
  struct Candidate {
    glm::dvec3 offset{0};  ///< From p to the centre.
    double radius_squared = 0;
    unsigned support_mask = 0;  ///< Bit i is set if `points_[i]` is on the sphere.

    /// Adopts the sphere for the weighted sums `v` and `s` over `subset_mask`, if its lower bound is the
    /// largest yet.
    void update_if_larger(const glm::dvec3& v, double s, unsigned subset_mask) {
      const double scale = s / (2 * length2(v));
      const double lower_bound = scale * s / 2;
      if (lower_bound > radius_squared && lower_bound < infinity<double>)
        *this = {v * scale, lower_bound, subset_mask};
    }
  };

  /// Implements `add_point` for a support set of N points, by trying every subset of one, two and three of
  /// them with `p`.
  template <unsigned N>
  [[gnu::always_inline]] bool pivot(const glm::dvec3& p) {
    std::array<glm::dvec3, N> q;  // The support points relative to p.
    std::array<double, N> g;      // g[i] = |q[i]|^2
    unsigned farthest = 0;
    for (unsigned i = 0; i < N; ++i) {
      q[i] = points_[i] - p;
      g[i] = length2(q[i]);
      farthest = g[i] > g[farthest] ? i : farthest;
    }
    Candidate best{q[farthest] / 2.0, g[farthest] / 4, 1U << farthest};

    for (unsigned i = 0; i < N; ++i) {
      for (unsigned j = i + 1; j < N; ++j) {
        // The weights are proportional to the barycentric coordinates of the circumcentre.
        const double qi_dot_qj = glm::dot(q[i], q[j]);
        const double wi = g[j] * (g[i] - qi_dot_qj);
        const double wj = g[i] * (g[j] - qi_dot_qj);
        if (std::min(wi, wj) > 0)
          best.update_if_larger(wi * q[i] + wj * q[j], wi * g[i] + wj * g[j], 1U << i | 1U << j);

        for (unsigned k = j + 1; k < N; ++k) {
          const glm::dvec3 ni = glm::cross(q[j], q[k]);
          const glm::dvec3 nj = glm::cross(q[k], q[i]);
          const glm::dvec3 nk = glm::cross(q[i], q[j]);
          const glm::dvec3 center_direction = g[i] * ni + g[j] * nj + g[k] * nk;
          const glm::dvec3 w(glm::dot(center_direction, ni), glm::dot(center_direction, nj),
                             glm::dot(center_direction, nk));
          if (std::min(std::min(w.x, w.y), w.z) > 0) {
            best.update_if_larger(w.x * q[i] + w.y * q[j] + w.z * q[k], w.x * g[i] + w.y * g[j] + w.z * g[k],
                                  1U << i | 1U << j | 1U << k);
          }
        }
      }
    }
    if (!(best.radius_squared > radius_squared_)) return false;

    std::size_t retained_count = 0;
    for (unsigned i = 0; i < N; ++i) {
      points_[retained_count] = points_[i];
      retained_count += best.support_mask >> i & 1U;
    }
    ORRERY_ASSERT(retained_count < points_.size());
    points_[retained_count] = p;
    count_ = retained_count + 1;
    center_ = p + best.offset;
    radius_squared_ = best.radius_squared;
    return true;
  }

  std::array<glm::dvec3, 4> points_;
  std::size_t count_ = 1;
  glm::dvec3 center_;
  double radius_squared_ = 0;
};

}  // namespace orrery::detail::bounds
