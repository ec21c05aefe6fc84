#include "physics/solver/body_partition.hpp"

#include <numeric>

namespace orrery::detail::physics {
namespace {

/// Divides the awake bodies of `region` between its children at the median along the axis of greatest spread,
/// or sorts them by index if it is a leaf.
void sort_region(BodyStore& bodies, const BodyPartition& partition, std::size_t region) {
  const auto [first, last] = partition.get_slots(region);
  const std::span<std::uint32_t> members = std::span(bodies.awake).subspan(first, last - first);
  if (region >= partition.leaf_count) return static_cast<void>(std::ranges::sort(members));
  // Estimate the spread from sampled pairs of bodies. Each sample is normalised, so a distant outlier cannot
  // select the axis.
  glm::dvec3 spread(0);
  for (std::size_t i = 0; i < members.size(); i += 7) {
    const glm::dvec3 offset = glm::abs(bodies.states[members[i]].position -
                                       bodies.states[members[members.size() - 1 - i]].position);
    spread += offset / (max_component(offset) + 1e-30);
  }
  int axis = spread.y > spread.x ? 1 : 0;
  if (spread.z > spread[axis]) axis = 2;
  const auto median =
      members.begin() + static_cast<std::ptrdiff_t>(partition.get_slots(2 * region).second - first);
  std::ranges::nth_element(members, median, {}, [&](std::uint32_t body) {
    return std::pair(bodies.states[body].position[axis], body);
  });
}

}  // namespace

void sort_spatially(BodyStore& bodies, PairManager& pairs, TaskRunner& tasks) {
  const BodyPartition partition(bodies.awake.size());
  if (partition.leaf_count == 1) return;
  for (std::size_t count = 1; count <= partition.leaf_count; count *= 2)
    tasks.for_each(count, [&](std::size_t index) { sort_region(bodies, partition, count + index); });
  for (std::uint32_t index = 0; index < bodies.awake.size(); ++index)
    bodies.states[bodies.awake[index]].awake_index = index;

  // Counting-sort the active overlaps by their first awake body, which makes their memory accesses local.
  const auto get_key = [&](const ActiveOverlap& entry) -> std::size_t {
    return std::min({bodies.states[entry.a].awake_index, bodies.states[entry.b].awake_index,
                     static_cast<std::uint32_t>(partition.body_count)});
  };
  std::vector<std::uint32_t> offsets(partition.body_count + 2);
  for (const ActiveOverlap& entry : pairs.active) ++offsets[get_key(entry) + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (const ActiveOverlap& entry : std::vector(pairs.active))
    pairs.active[offsets[get_key(entry)]++] = entry;
}

}  // namespace orrery::detail::physics
