#include "physics/island_set.hpp"

#include <ranges>

namespace orrery::detail::physics {

void IslandSet::clear_islands() {
  grow_to_size(locations, bodies_.states.size());
  islands_.clear();
}

void IslandSet::collect_joints(std::span<const std::uint32_t> bodies, std::vector<ActiveJoint>& list) const {
  list.clear();
  for (const std::uint32_t body : bodies) {
    for (const std::uint32_t joint : joints_.get_joints(body)) {
      const JointSummary& summary = joints_.summaries[joint];
      const std::array types{bodies_.states[summary.bodies[0]].type, bodies_.states[summary.bodies[1]].type};
      if (body == summary.bodies[types[0] == BodyType::dynamic ? 0 : 1])
        list.emplace_back(summary, joint, types);
    }
  }
}

template <class Active>
void IslandSet::unite_bodies(std::span<const std::vector<Active>> lists) {
  tasks_.for_each_list(lists, [&](std::size_t index) {
    for (const Active& constraint : lists[index]) {
      const auto [a, b] = get_dynamic_bodies(constraint);
      if (a != b) components_.unite_atomically(locations[a].index_in_island, locations[b].index_in_island);
    }
  });
}

template <class T>
void IslandSet::allocate_ranges(std::vector<T>& items, Island::Range Island::* member) {
  const Island::Range last =
      first_new_island_ > 0 ? islands_[first_new_island_ - 1].*member : Island::Range();
  std::uint32_t next = last.first + last.count;
  for (Island& island : std::span(islands_).subspan(first_new_island_))
    next += std::exchange(island.*member, {next, 0}).count;
  grow_with_slack(items, next);
}

// A component's representative is its first body, so it is numbered before the others.
void IslandSet::create_islands(std::span<const std::uint32_t> bodies) {
  first_new_island_ = islands_.size();
  for (std::uint32_t index = 0; index < bodies.size(); ++index) {
    const std::uint32_t representative = components_.find(index);
    if (representative == index) append_with_slack(islands_, {});
    const std::uint32_t island = representative == index ? static_cast<std::uint32_t>(islands_.size() - 1)
                                                         : locations[bodies[representative]].island;
    locations[bodies[index]] = {island, islands_[island].bodies.count++};
  }
  allocate_ranges(island_bodies_, &Island::bodies);
  for (const std::uint32_t body : bodies) {
    Island::Range& range = islands_[locations[body].island].bodies;
    island_bodies_[range.first + locations[body].index_in_island] = body;
    range.count = locations[body].index_in_island + 1;
  }
}

// A counting sort by island, whose serial part sees only runs. Nearby constraints are adjacent in the lists,
// so there are few.
template <class Active>
void IslandSet::store_constraints(std::span<const std::vector<Active>> lists, std::vector<Active>& items,
                                  Island::Range Island::* member) {
  grow_to_size(run_lists_, lists.size());
  const std::span run_lists = std::span(run_lists_).first(lists.size());
  tasks_.for_each_list(lists, [&](std::size_t index) {
    std::vector<Run>& runs = run_lists[index];
    runs.clear();
    for (const Active& constraint : lists[index]) {
      const std::uint32_t island = locations[get_dynamic_bodies(constraint)[0]].island;
      if (runs.empty() || runs.back().island != island) runs.push_back({island, 0, 0});
      ++runs.back().count;
    }
  });
  for (const Run& run : run_lists | std::views::join) (islands_[run.island].*member).count += run.count;
  allocate_ranges(items, member);
  for (Run& run : run_lists | std::views::join) {
    Island::Range& range = islands_[run.island].*member;
    run.destination = range.first + std::exchange(range.count, range.count + run.count);
  }
  tasks_.for_each_list(lists, [&](std::size_t index) {
    auto source = lists[index].begin();
    for (const Run& run : run_lists[index])
      source = std::ranges::copy_n(source, run.count, items.begin() + run.destination).in;
  });
}

void IslandSet::append_islands(std::span<const std::uint32_t> bodies,
                               std::span<const std::vector<ActiveManifold>> manifold_lists) {
  // Until the islands are known, `index_in_island` is the index in `bodies`.
  for (std::uint32_t index = 0; index < bodies.size(); ++index)
    locations[bodies[index]].index_in_island = index;
  const std::span jointed_bodies = bodies.first(joints_.slots.live_count() > 0 ? bodies.size() : 0);
  const std::size_t joint_list_count = count_chunks(jointed_bodies.size(), bodies_per_task);
  grow_to_size(joint_lists_, joint_list_count);
  const std::span joint_lists = std::span(std::as_const(joint_lists_)).first(joint_list_count);
  tasks_.for_each_chunk(jointed_bodies, bodies_per_task,
                        [&](auto chunk, std::size_t index) { collect_joints(chunk, joint_lists_[index]); });

  components_.reset(bodies.size());
  unite_bodies(manifold_lists);
  unite_bodies(joint_lists);
  create_islands(bodies);
  store_constraints(manifold_lists, island_manifolds_, &Island::manifolds);
  store_constraints(joint_lists, island_joints_, &Island::joints);
}

}  // namespace orrery::detail::physics
