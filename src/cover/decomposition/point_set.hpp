#pragma once

#include "cover/decomposition/primitives.hpp"

namespace orrery::detail::cover {

/// The support function of a set of points. A large set is divided among the cells of a grid, and a query
/// skips the cells whose bounding boxes cannot contain the result.
class PointSet {
 public:
  struct Maximum {
    double value;
    std::size_t index;
  };

  /// `points` must be finite, and must not be empty.
  explicit PointSet(std::span<const glm::dvec3> points);

  /// Returns the largest dot product of `direction` with a point, and that point's index for `get_point`.
  [[nodiscard]] Maximum find_max(const glm::dvec3& direction) const {
    if (!cells_.empty()) return find_max_in_cells(direction);
    const auto [value, index] = all_points_.find_max(direction);
    return {value, index};
  }
  [[nodiscard]] glm::dvec3 get_point(std::size_t index) const {
    return cells_.empty() ? all_points_.get_point(index)
                          : cells_[index % max_cell_count].get_point(index / max_cell_count);
  }
  [[nodiscard]] glm::dvec3 find_support_point(const glm::dvec3& direction) const {
    return get_point(find_max(direction).index);
  }
  [[nodiscard]] HalfSpace find_support_plane(const glm::dvec3& normal) const {
    return {normal, find_max(normal).value};
  }

 private:
  static constexpr int max_grid_size = 8;
  static constexpr std::size_t max_cell_count = std::size_t{max_grid_size} * max_grid_size * max_grid_size;

  [[nodiscard]] Maximum find_max_in_cells(const glm::dvec3& direction) const;

  /// The points of a small set, which has no `cells_`.
  SupportSet all_points_;
  std::vector<SupportSet> cells_;
  /// The minimum corners of the bounding boxes of `cells_`, then their maximum corners, by
  /// `[side][axis][cell]`.
  std::array<std::array<std::vector<double>, 3>, 2> bounds_;
};

}  // namespace orrery::detail::cover
