// Many planes are scored against a ConflictGraph, and the best few are compared by fitting hulls to their
// parts.
#include "cover/decomposition/cut_selection.hpp"

#include "cover/decomposition/conflict_graph.hpp"

#include <numbers>

namespace orrery::detail::cover {
namespace {

/// Appends cuts in the planes of the triangles of `samples`, with the triangle on either side.
void add_face_cuts(ConflictGraph& graph, std::span<const TriangleSample> samples,
                   std::vector<ScoredCut>& cuts) {
  // The plane of a flat face resolves its concave edges exactly, which the chords cannot show.
  constexpr double score_bonus = 1.3;
  std::vector<HalfSpace> planes;
  for (const TriangleSample& sample : samples) {
    const auto is_same_plane = [&](const HalfSpace& plane) {
      return std::abs(plane.get_excess(sample.position)) < cut_snap_distance &&
             std::abs(glm::dot(plane.normal, sample.normal)) > 1 - 1e-6;
    };
    if (std::ranges::any_of(planes, is_same_plane)) continue;
    const HalfSpace& plane = planes.emplace_back(sample.normal, glm::dot(sample.normal, sample.position));
    for (const double sign : {1, -1})
      cuts.emplace_back(graph.score_cut({sign * plane.normal, sign * plane.offset})).score *= score_bonus;
  }
}

/// Appends the best cuts along the coordinate axes and along random normals. The best of them is refined by a
/// local search.
void add_free_cuts(ConflictGraph& graph, RandomEngine& random, std::vector<ScoredCut>& cuts) {
  constexpr int random_normal_count = 40;
  constexpr int refinement_step_count = 20;
  const std::size_t first_cut = cuts.size();
  for (int axis = 0; axis < 3; ++axis) cuts.push_back(graph.find_best_offset(glm::dmat3(1)[axis]));
  for (int i = 0; i < random_normal_count; ++i) {
    const double height = (i + draw_fraction(random)) / (2 * random_normal_count);
    cuts.push_back(graph.find_best_offset(sample_unit_sphere(height, i * std::numbers::phi)));
  }
  ScoredCut& best = *std::ranges::max_element(std::span(cuts).subspan(first_cut), {}, &ScoredCut::score);
  for (int i = 0; i < refinement_step_count && best.score > -infinity<double>; ++i) {
    const double step = std::lerp(0.3, 0.0, static_cast<double>(i) / refinement_step_count);
    const ScoredCut cut =
        graph.find_best_offset(glm::normalize(best.half_space.normal + step * draw_offset(random)));
    if (cut.score > best.score) best = cut;
  }
}

/// Returns the few best of `cuts` that differ from each other within `hull`, best first. If none has a
/// positive score, returns the plane that halves the longest side of the hull's box.
std::vector<HalfSpace> select_distinct_cuts(std::vector<ScoredCut> cuts, const OuterHull& hull) {
  constexpr std::size_t max_count = 3;
  constexpr double min_score_ratio = 0.6;
  std::ranges::stable_sort(cuts, std::greater(), &ScoredCut::score);
  std::vector<HalfSpace> selected;
  for (const auto& [plane, score] : cuts) {
    if (selected.size() == max_count || score <= 0 || score < min_score_ratio * cuts[0].score) break;
    const auto is_similar = [&](const HalfSpace& other) {
      const double cosine = glm::dot(plane.normal, other.normal);
      const double separation =
          plane.get_excess(hull.center) - std::copysign(1.0, cosine) * other.get_excess(hull.center);
      return std::abs(cosine) > 0.9 && std::abs(separation) < 0.1 * hull.box.get_diagonal();
    };
    if (std::ranges::none_of(selected, is_similar)) selected.push_back(plane);
  }
  if (!selected.empty()) return selected;
  const glm::dvec3 size = hull.box.max - hull.box.min;
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int i) { return size[i]; });
  return {{glm::dmat3(1)[axis], hull.box.get_center()[axis]}};
}

/// Returns how much of the error of `parent` remains in `child`.
double compute_remaining_cost(const FittedSegment& child, const FittedSegment& parent) {
  const double error_ratio = child.get_error() / parent.get_error();
  return error_ratio * error_ratio + std::sqrt(child.estimate.integral / (parent.estimate.integral + 1e-30));
}

}  // namespace

std::array<FittedSegment, 2> split_segment(FittedSegment& parent, const HullFitter& fitter,
                                           double target_error) {
  // Every chord that is well above the target must be cut eventually, so all of those count equally.
  ConflictGraph graph(parent, *fitter.mesh,
                      std::clamp(1.5 * target_error, 0.3 * parent.get_error(), parent.get_error()));
  std::vector<ScoredCut> cuts;
  add_face_cuts(graph, parent.samples, cuts);
  add_free_cuts(graph, parent.random, cuts);

  std::array<FittedSegment, 2> best;
  double min_cost = infinity<double>;
  for (const HalfSpace& plane : select_distinct_cuts(std::move(cuts), parent.hull)) {
    auto [inner, outer] = cut_segment(parent.segment, plane);
    std::array children{FittedSegment(std::move(inner), fitter, parent.random(), parent.estimate.witnesses),
                        FittedSegment(std::move(outer), fitter, parent.random(), parent.estimate.witnesses)};
    const double cost =
        compute_remaining_cost(children[0], parent) + compute_remaining_cost(children[1], parent);
    if (cost >= min_cost) continue;
    min_cost = cost;
    best = std::move(children);
    if (std::max(best[0].get_error(), best[1].get_error()) <= 0.8 * target_error) break;
  }
  return best;
}

}  // namespace orrery::detail::cover
