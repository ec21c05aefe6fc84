#include "cover/decomposition/segment_merger.hpp"

#include <tbb/parallel_for_each.h>

namespace orrery::detail::cover {
namespace {

/// Returns a likely lower bound on the error of the union of `a` and `b`. The search ends once that is above
/// `cutoff`.
double bound_union_error(const FittedSegment& a, const FittedSegment& b, const CoverMesh& mesh,
                         double cutoff) {
  constexpr int bridge_count = 16;
  double error = 0.9 * std::max(a.get_error(), b.get_error()) + coplanar_distance;
  RandomEngine random = a.random;
  for (int i = 0; i < bridge_count && error <= cutoff; ++i) {
    // The overshoot is largest on the edges that bridge the two hulls. Their ends are extreme in a direction
    // that is perpendicular to them, which a few iterations approach.
    glm::dvec3 start = a.hull.center;
    glm::dvec3 end = b.hull.center;
    glm::dvec3 direction = draw_offset(random);
    for (int iteration = 0; iteration < 3; ++iteration) {
      direction -= glm::dot(direction, end - start) / (length2(end - start) + 1e-30) * (end - start);
      start = a.hull.extreme_points.find_support_point(direction);
      end = b.hull.extreme_points.find_support_point(direction);
    }
    for (const double fraction : {0.5, std::lerp(0.15, 0.85, draw_fraction(random))})
      error = std::max(error, measure_point_overshoot(mesh, glm::mix(start, end, fraction)));
  }
  return error;
}

FittedSegment fit_union(const FittedSegment& a, const FittedSegment& b, const HullFitter& fitter) {
  MeshSegment segment = a.segment;
  segment.append(b.segment);
  std::vector<glm::dvec3> hints = a.estimate.witnesses;
  hints.append_range(b.estimate.witnesses);
  return {std::move(segment), fitter, RandomEngine(a.random)() + RandomEngine(b.random)(), hints};
}

}  // namespace

SegmentMerger::SegmentMerger(std::vector<FittedSegment>& segments, const HullFitter& fitter,
                             UnionErrorCache& cache, double max_error, const std::function<void()>& poll)
    : segments_(segments), fitter_(fitter), cache_(cache), max_error_(max_error), poll_(poll) {
  add_pairs(0);
  // Interwoven parts overlap far more neighbours than those of a surface, and the bounds exclude few of them.
  constexpr std::size_t max_pairs_per_segment = 8;
  constexpr unsigned dense_fit_count = 4;
  if (queue_.size() > max_pairs_per_segment * segments_.size()) max_fit_count_ = dense_fit_count;
}

void SegmentMerger::add_pairs(std::size_t first_new) {
  struct Candidate {
    std::size_t first;
    std::size_t second;
    double* min_error;
  };
  std::vector<Candidate> candidates;
  fit_counts_.resize(segments_.size());
  for (std::size_t second = first_new; second < segments_.size(); ++second) {
    if (segments_[second].id == no_index) segments_[second].id = cache_.next_id++;
    for (std::size_t first = 0; first < second; ++first) {
      // The box of an empty segment overlaps nothing.
      if (segments_[first].hull.box.overlaps(segments_[second].hull.box, max_error_))
        candidates.emplace_back(first, second, &get_min_error(first, second));
    }
  }
  // Later merges have somewhat higher limits, and reuse the bounds.
  const double cutoff = 1.3 * max_error_;
  tbb::parallel_for_each(candidates, [&](const Candidate& candidate) {
    if (*candidate.min_error == 0)
      *candidate.min_error =
          bound_union_error(segments_[candidate.first], segments_[candidate.second], *fitter_.mesh, cutoff);
  });
  for (const auto& [first, second, min_error] : candidates) {
    if (*min_error <= max_error_) queue_.emplace(*min_error, Pair{first, second});
  }
}

bool SegmentMerger::is_stale(const Pair& pair) const {
  if (segments_[pair.first].is_empty() || segments_[pair.second].is_empty()) return true;
  return pair.merged.is_empty() &&
         std::min(fit_counts_[pair.first], fit_counts_[pair.second]) >= max_fit_count_;
}

void SegmentMerger::fit_front_pairs() {
  constexpr std::size_t max_batch_size = 16;
  std::vector<Queue::node_type> batch;
  std::vector<std::size_t> batch_segments;
  auto next = queue_.begin();
  for (std::size_t visited = 0;
       visited < 2 * max_batch_size && batch.size() < max_batch_size && next != queue_.end(); ++visited) {
    const auto current = next++;
    const Pair& pair = current->second;
    const bool is_disjoint = !std::ranges::contains(batch_segments, pair.first) &&
                             !std::ranges::contains(batch_segments, pair.second);
    if (is_stale(pair) || !is_disjoint) continue;
    batch_segments.insert(batch_segments.end(), {pair.first, pair.second});
    if (!pair.merged.is_empty()) continue;
    ++fit_counts_[pair.first];
    ++fit_counts_[pair.second];
    batch.push_back(queue_.extract(current));
  }
  tbb::parallel_for_each(batch, [&](const Queue::node_type& node) {
    Pair& pair = node.mapped();
    pair.merged = fit_union(segments_[pair.first], segments_[pair.second], fitter_);
    poll_();
  });
  for (Queue::node_type& node : batch) {
    node.key() = node.mapped().merged.get_error();
    get_min_error(node.mapped().first, node.mapped().second) = node.key();
    if (node.key() <= max_error_) queue_.insert(std::move(node));
  }
}

void SegmentMerger::merge_pairs(std::size_t min_count) {
  for (std::size_t count = segments_.size(); count > min_count && !queue_.empty();) {
    Pair& pair = queue_.begin()->second;
    if (is_stale(pair)) {
      queue_.erase(queue_.begin());
    } else if (pair.merged.is_empty()) {
      fit_front_pairs();
    } else {
      segments_[pair.first] = segments_[pair.second] = {};
      segments_.push_back(std::move(pair.merged));
      add_pairs(segments_.size() - 1);
      --count;
    }
  }
  std::erase_if(segments_, std::mem_fn(&FittedSegment::is_empty));
}

}  // namespace orrery::detail::cover
