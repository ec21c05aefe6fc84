// Links that are one or two joints apart often stay within millimetres of each other, where no bounding
// volume separates them. A grid over those joints records where they are proven to be apart.
#pragma once

#include "robot/checker/part.hpp"

#include <array>
#include <bitset>

namespace orrery::detail::robot {

struct CollisionModel;

struct FreeSpaceTable {
  /// The number of cells along each variable.
  static constexpr std::size_t resolution = 64;
  static constexpr std::size_t max_variables = 2;

  struct Axis {
    std::uint32_t variable;
    double min_value;
    double cells_per_unit;
  };

  /// Whether the pair is proven not to collide at `configuration`.
  [[nodiscard]] bool is_free(const double* configuration) const {
    std::size_t cell = 0;
    for (const auto& [variable, min_value, cells_per_unit] : std::span(axes).first(axis_count)) {
      const double coordinate = (configuration[variable] - min_value) * cells_per_unit;
      if (!(coordinate >= 0 && coordinate < resolution)) return false;
      cell = cell * resolution + static_cast<std::size_t>(coordinate);
    }
    return free_cells[cell];
  }

  std::array<Axis, max_variables> axes{};
  std::size_t axis_count = 0;
  std::bitset<resolution * resolution> free_cells{};
};

/// Builds a table for each pair of `model` that has a mesh and depends on few enough variables.
void build_free_space_tables(CollisionModel& model);

}  // namespace orrery::detail::robot
