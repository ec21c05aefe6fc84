#include "cover/decomposition/point_set.hpp"

namespace orrery::detail::cover {

PointSet::PointSet(std::span<const glm::dvec3> points) {
  // Points on a surface occupy a few times the square of the grid's size in cells.
  constexpr double points_per_grid_column = 256;
  constexpr int min_grid_size = 3;
  const int grid_size =
      std::min(static_cast<int>(std::sqrt(static_cast<double>(points.size()) / points_per_grid_column)) + 1,
               max_grid_size);
  if (grid_size < min_grid_size) {
    all_points_ = SupportSet(points);
    return;
  }
  Box box;
  for (const glm::dvec3& point : points) box.extend(point);
  const glm::dvec3 scale = (grid_size - 0.01) / (box.max - box.min + coplanar_distance);
  std::vector<SupportSet> cells(static_cast<std::size_t>(grid_size) * grid_size * grid_size);
  std::vector<Box> cell_boxes(cells.size());
  for (const glm::dvec3& point : points) {
    const glm::ivec3 cell = (point - box.min) * scale;
    const int index = (cell.z * grid_size + cell.y) * grid_size + cell.x;
    cells[index].add_point(point);
    cell_boxes[index].extend(point);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].size() == 0) continue;
    cells_.push_back(std::move(cells[i]));
    // The padding exceeds the rounding error of a dot product.
    const double padding = 1e-12 * std::max(max_abs(box.min), max_abs(box.max));
    for (int axis = 0; axis < 3; ++axis) {
      bounds_[0][axis].push_back(cell_boxes[i].min[axis] - padding);
      bounds_[1][axis].push_back(cell_boxes[i].max[axis] + padding);
    }
  }
}

PointSet::Maximum PointSet::find_max_in_cells(const glm::dvec3& direction) const {
  const auto get_far_side = [&](int axis) { return bounds_[direction[axis] > 0 ? 1 : 0][axis].data(); };
  const std::array corners{get_far_side(0), get_far_side(1), get_far_side(2)};
  std::array<double, max_cell_count> upper_bounds;
  for (std::size_t i = 0; i < cells_.size(); ++i)
    upper_bounds[i] = direction.x * corners[0][i] + direction.y * corners[1][i] + direction.z * corners[2][i];

  Maximum result{-infinity<double>, 0};
  const auto search_cell = [&](std::size_t cell) {
    const auto [value, index] = cells_[cell].find_max(direction);
    if (value > result.value) result = {value, index * max_cell_count + cell};
  };
  const std::size_t first_cell =
      std::max_element(upper_bounds.data(), upper_bounds.data() + cells_.size()) - upper_bounds.data();
  search_cell(first_cell);
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (upper_bounds[cell] > result.value && cell != first_cell) search_cell(cell);
  }
  return result;
}

}  // namespace orrery::detail::cover
