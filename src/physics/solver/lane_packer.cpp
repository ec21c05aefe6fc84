#include "physics/solver/lane_packer.hpp"

#include "physics/reserve.hpp"

namespace orrery::detail::physics {
namespace {

/// Puts each constraint into the first open group that contains neither of its bodies. `group_masks` has, for
/// each body, a bit for each open group that contains it.
void append_groups(std::span<const Constraint* const> constraints, std::span<std::uint64_t> group_masks,
                   std::vector<LaneGroup>& groups) {
  constexpr int max_open_groups = 64;
  std::uint64_t dummy_mask = 0;
  const auto get_mask = [&](const Constraint& constraint, int side) -> std::uint64_t& {
    dummy_mask = 0;
    return constraint.is_dynamic[side] ? group_masks[constraint.slots[side]] : dummy_mask;
  };
  std::array<LaneGroup, max_open_groups> open_groups;
  int open_count = 0;
  const auto close_group = [&](int index) {
    for (const Constraint* constraint : open_groups[index].get_lanes()) {
      for (const int side : {0, 1}) get_mask(*constraint, side) &= ~(std::uint64_t{1} << index);
    }
    append_with_slack(groups, open_groups[index]);
    open_groups[index].count = 0;
  };
  for (const Constraint* constraint : constraints) {
    const std::uint64_t first_mask = get_mask(*constraint, 0);
    int index = std::countr_one(first_mask | get_mask(*constraint, 1));
    if (index == max_open_groups) {
      index = static_cast<int>(groups.size() % max_open_groups);
      close_group(index);
    }
    if (index == open_count) open_groups[open_count++] = {};
    for (const int side : {0, 1}) get_mask(*constraint, side) |= std::uint64_t{1} << index;
    LaneGroup& group = open_groups[index];
    group.lanes[group.count++] = constraint;
    if (group.count == bvh_width) close_group(index);
  }
  for (int index = 0; index < open_count; ++index) {
    if (open_groups[index].count > 0) close_group(index);
  }
}

}  // namespace

void pack_lanes(std::span<const Constraint* const> constraints, bool can_mix_keys,
                std::span<std::uint64_t> group_masks, std::vector<LaneGroup>& groups) {
  groups.clear();
  while (!constraints.empty()) {
    const auto end =
        can_mix_keys ? constraints.end()
                     : std::ranges::upper_bound(constraints, constraints[0]->bucket, {}, &Constraint::bucket);
    append_groups({constraints.begin(), end}, group_masks, groups);
    constraints = {end, constraints.end()};
  }
}

}  // namespace orrery::detail::physics
