#include "cover/decomposition/conflict_graph.hpp"

#include <ranges>

namespace orrery::detail::cover {
namespace {

constexpr std::size_t random_chord_count = 384;
constexpr std::size_t aimed_chord_count = 256;
/// The cost of cutting any chord. It makes cuts prefer narrow necks to the middle of a convex region.
constexpr double chord_cut_cost = 0.01;
/// The weight of the longest chords, in a hull whose whole error comes from its vertex limit. That error
/// falls with the hull's size.
constexpr double max_length_weight = 0.3;

}  // namespace

ConflictGraph::ConflictGraph(FittedSegment& parent, const CoverMesh& mesh, double full_weight_overshoot)
    : mesh_(mesh), full_weight_overshoot_(full_weight_overshoot) {
  const OuterHull& hull = parent.hull;
  const double limit_fraction =
      std::min(std::max(hull.simplification_error, hull.rest_error) / parent.get_error(), 1.0);
  weight_per_length_ = max_length_weight * limit_fraction * limit_fraction / hull.box.get_diagonal();
  for (std::size_t i = 0; i < hull.extreme_points.size(); ++i)
    points_.push_back(hull.extreme_points.get_point(i));
  points_.append_range(parent.samples | std::views::transform(&TriangleSample::position));
  heights_.resize(points_.size());
  bins_.resize(points_.size());

  for (std::size_t i = 0; i < random_chord_count; ++i) {
    const std::size_t end = parent.random() % points_.size();
    add_chord(i % points_.size(), end, std::lerp(0.35, 0.65, draw_fraction(parent.random)));
  }
  // Random chords can miss a small concavity.
  for (const glm::dvec3& witness : parent.estimate.witnesses)
    add_aimed_chords(witness,
                     std::min(aimed_chord_count / parent.estimate.witnesses.size(), points_.size() / 2),
                     parent.random);
}

void ConflictGraph::add_chord(std::size_t start, std::size_t end, double fraction) {
  const double overshoot = measure_point_overshoot(mesh_, glm::mix(points_[start], points_[end], fraction));
  const double conflict = std::min(overshoot / full_weight_overshoot_, 1.0);
  const double weight =
      conflict * conflict + weight_per_length_ * glm::distance(points_[start], points_[end]) - chord_cut_cost;
  chords_.push_back(
      {static_cast<std::uint16_t>(start), static_cast<std::uint16_t>(end), static_cast<float>(weight)});
}

void ConflictGraph::add_aimed_chords(const glm::dvec3& target, std::size_t count, RandomEngine& random) {
  SupportSet directions;
  for (const glm::dvec3& point : points_)
    directions.add_point((point - target) / (glm::distance(point, target) + coplanar_distance));
  const auto find_opposite = [&](std::size_t point) {
    return directions.find_max(-directions.get_point(point)).index;
  };
  for (std::size_t i = 0; i < count; ++i) {
    // If `target` is on the hull's surface, most points have nothing opposite them. Their best match usually
    // has.
    const std::size_t start = find_opposite(random() % points_.size());
    const std::size_t end = find_opposite(start);
    const glm::dvec3 chord = points_[end] - points_[start];
    const double projection = glm::dot(target - points_[start], chord);
    if (projection > 0 && projection < length2(chord)) add_chord(start, end, projection / length2(chord));
  }
}

ScoredCut ConflictGraph::score_cut(const HalfSpace& half_space) {
  for (std::size_t i = 0; i < points_.size(); ++i)
    bins_[i] = half_space.get_excess(points_[i]) > cut_snap_distance ? 1 : 0;
  if (!std::ranges::contains(bins_, 1 - bins_[0])) return {};
  float score = 0;
  for (const auto& [start, end, weight] : chords_)
    score += weight * static_cast<float>(bins_[start] ^ bins_[end]);
  return {half_space, score};
}

ScoredCut ConflictGraph::find_best_offset(const glm::dvec3& normal) {
  constexpr int bin_count = 64;
  for (std::size_t i = 0; i < points_.size(); ++i) heights_[i] = glm::dot(points_[i], normal);
  const auto [min_height, max_height] = std::ranges::minmax(heights_);
  const double bin_width = (max_height - min_height) / (bin_count - 1e-6);
  if (bin_width < cut_snap_distance) return {};
  for (std::size_t i = 0; i < points_.size(); ++i)
    bins_[i] = static_cast<int>((heights_[i] - min_height) * (1 / bin_width));

  // The prefix sums of this array are the scores of the planes after each bin.
  std::array<float, bin_count> differences{};
  for (const auto& [start, end, weight] : chords_) {
    const float signed_weight = std::copysign(1.0F, static_cast<float>(bins_[end] - bins_[start])) * weight;
    if (bins_[start] == bins_[end]) continue;
    differences[bins_[start]] += signed_weight;
    differences[bins_[end]] -= signed_weight;
  }
  ScoredCut best;
  float score = 0;
  // A run of equal scores is a gap between points, and the plane goes in its middle.
  for (int first = 0, last = 0; first < bin_count - 1; first = ++last) {
    score += differences[first];
    while (last < bin_count - 2 && differences[last + 1] == 0) ++last;
    if (score > best.score) best = {{normal, min_height + ((first + last) / 2.0 + 1) * bin_width}, score};
  }
  return best;
}

}  // namespace orrery::detail::cover
