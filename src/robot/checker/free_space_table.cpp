#include "robot/checker/free_space_table.hpp"

#include "robot/checker/collision_model.hpp"
#include "robot/checker/motion_bound.hpp"

#include <tbb/parallel_for_each.h>

namespace orrery::detail::robot {
namespace {

/// Returns a table with no free cell, or nothing if the parts depend on too many variables.
std::optional<FreeSpaceTable> make_empty_table(const KinematicTree& tree, const Part& a, const Part& b) {
  thread_local std::vector<std::uint32_t> path;
  find_joint_path(tree, a.frame, b.frame, path);
  FreeSpaceTable table;
  for (const std::uint32_t joint_index : path) {
    const std::uint32_t variable = tree.joints[joint_index].variable;
    if (std::ranges::contains(std::span(table.axes).first(table.axis_count), variable,
                              &FreeSpaceTable::Axis::variable))
      continue;
    const auto [min, max] = tree.get_sampling_range(variable);
    // In a very narrow range, the rounding of a value would be comparable to a cell.
    if (table.axis_count == FreeSpaceTable::max_variables || !(max - min > 1e-6 * std::abs(max)))
      return std::nullopt;
    table.axes[table.axis_count++] = {variable, min, FreeSpaceTable::resolution / (max - min)};
  }
  return table;
}

/// Fills a table by recursive subdivision.
class TableBuilder {
 public:
  TableBuilder(const CollisionModel& model, const PartPair& pair, FreeSpaceTable& table)
      : model_(model),
        a_(model.parts[pair.source]),
        b_(model.parts[pair.target]),
        table_(table),
        center_(model.kinematics.make_configuration()),
        half_widths_(center_.size()) {}

  /// Marks the free cells of the block that starts at `first` and has `size` cells along each axis.
  void fill_block(const std::array<std::size_t, 2>& first, std::size_t size) {
    const double half_size = static_cast<double>(size) / 2;
    for (std::size_t i = 0; i < table_.axis_count; ++i) {
      const auto& [variable, min_value, cells_per_unit] = table_.axes[i];
      center_[variable] = min_value + (static_cast<double>(first[i]) + half_size) / cells_per_unit;
      // The padding covers the rounding of a lookup.
      half_widths_[variable] = (half_size + 1e-6) / cells_per_unit;
    }
    const Transform* frames = model_.compute_frames(center_.data());
    const double motion = compute_motion_bound(model_.get_tree(), frames, a_, b_, half_widths_.data());
    if (!are_parts_within(a_, b_, frames, motion)) return mark_free(first, size);
    // A small block that has a collision, or nearly one, has few free cells.
    if (size == 1 || table_.axis_count == 0 || (size <= 4 && are_parts_within(a_, b_, frames, motion / 8)))
      return;
    for (std::size_t child = 0; child < std::size_t{1} << table_.axis_count; ++child)
      fill_block({first[0] + child % 2 * size / 2, first[1] + child / 2 * size / 2}, size / 2);
  }

 private:
  void mark_free(const std::array<std::size_t, 2>& first, std::size_t size) {
    const bool has_two_axes = table_.axis_count == 2;
    for (std::size_t i = first[0]; i < first[0] + size; ++i) {
      for (std::size_t j = first[1]; j < first[1] + (has_two_axes ? size : 1); ++j)
        table_.free_cells.set(has_two_axes ? i * FreeSpaceTable::resolution + j : i);
    }
  }

  const CollisionModel& model_;
  const Part& a_;
  const Part& b_;
  FreeSpaceTable& table_;
  std::vector<double> center_;
  std::vector<double> half_widths_;
};

}  // namespace

void build_free_space_tables(CollisionModel& model) {
  constexpr std::size_t max_table_count = 2000;
  std::vector<PartPair> pairs;
  for (PartPair& pair : model.pairs) {
    const Part& a = model.parts[pair.source];
    const Part& b = model.parts[pair.target];
    if ((!a.proxies && !b.proxies) || pairs.size() == max_table_count) continue;
    if (const std::optional<FreeSpaceTable> table = make_empty_table(model.get_tree(), a, b)) {
      pair.table = model.tables.size();
      model.tables.push_back(*table);
      pairs.push_back(pair);
    }
  }
  tbb::parallel_for_each(pairs, [&](const PartPair& pair) {
    TableBuilder(model, pair, model.tables[pair.table]).fill_block({}, FreeSpaceTable::resolution);
  });
}

}  // namespace orrery::detail::robot
