#include "physics/buckling.hpp"

namespace orrery::detail::physics {

// A column of `layer_count` elastic contacts buckles when the penetration at its base exceeds about
// `0.7 * radius^2 / (height * layer_count)`. Each further body in a layer adds to the stiffness.
float Column::compute_tolerance(double bottom) const {
  if (!can_buckle(body_count)) return infinity<float>;
  constexpr double safe_coefficient = 0.2;
  const double count = body_count;
  const double height = top - bottom + 2 * thickness_sum / count;
  const double layer_count = std::min(height * count / (2 * thickness_sum), count);
  return static_cast<float>(safe_coefficient * count / (height * layer_count * layer_count));
}

std::span<const float> ColumnFinder::compute_tolerances(const IslandSet& islands, const Island& island,
                                                        const BodyStore& bodies, const glm::dvec3& up) {
  nodes_.clear();
  for (const std::uint32_t body : islands.get_bodies(island)) {
    const double height = glm::dot(bodies.states[body].position, up);
    nodes_.push_back({height,
                      static_cast<std::uint32_t>(nodes_.size()),
                      {1, bodies.states[body].collider->thickness, height},
                      no_index});
  }
  std::ranges::sort(nodes_, {},
                    [](const Node& node) { return std::pair(node.height, node.index_in_island); });
  ranks_.resize(nodes_.size());
  for (std::uint32_t rank = 0; rank < nodes_.size(); ++rank) ranks_[nodes_[rank].index_in_island] = rank;

  edges_.clear();
  const auto get_rank = [&](std::uint32_t body) { return ranks_[islands.locations[body].index_in_island]; };
  for (const ActiveManifold& manifold : islands.get_manifolds(island)) {
    const auto [a, b] = get_dynamic_bodies(manifold);
    if (manifold.is_loaded && a != b) edges_.emplace_back(std::minmax({get_rank(a), get_rank(b)}));
  }
  std::ranges::sort(edges_, std::greater());

  // From the top down, the representative of each component is its lowest body so far.
  components_.reset(nodes_.size());
  for (const auto& [lower, higher] : edges_) {
    const std::uint32_t child = components_.find(higher);
    if (child == lower) continue;
    components_.unite(lower, child);
    nodes_[child].parent = lower;
    Column& column = nodes_[lower].column;
    column.body_count += nodes_[child].column.body_count;
    column.thickness_sum += nodes_[child].column.thickness_sum;
    column.top = std::max(column.top, nodes_[child].column.top);
  }

  tolerances_.resize(nodes_.size());
  for (const Node& node : nodes_) {
    tolerances_[node.index_in_island] = std::min(
        node.column.compute_tolerance(node.height),
        node.parent == no_index ? infinity<float> : tolerances_[nodes_[node.parent].index_in_island]);
  }
  return tolerances_;
}

}  // namespace orrery::detail::physics
