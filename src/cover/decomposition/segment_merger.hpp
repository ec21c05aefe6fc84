#pragma once

#include "cover/decomposition/fitted_segment.hpp"

#include <functional>
#include <map>

namespace orrery::detail::cover {

/// What earlier merges found about the unions of pairs of segments.
struct UnionErrorCache {
  /// The next unused `FittedSegment::id`.
  std::uint32_t next_id = 0;
  /// The best lower bound on the error of each union, by the ids of its two segments in ascending order.
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> min_errors;
};

/// Merges pairs of segments greedily, in order of the error of their union.
///
/// A pair enters the queue with a cheap lower bound on that error. Its hull is fitted only when it reaches
/// the front, and it then returns to the queue with its actual error.
class SegmentMerger {
 public:
  /// Queues the pairs of `segments` whose union may have an error of at most `max_error`. `poll` is called
  /// after each step, and may throw. The arguments must outlive this object.
  SegmentMerger(std::vector<FittedSegment>& segments, const HullFitter& fitter, UnionErrorCache& cache,
                double max_error, const std::function<void()>& poll);

  /// Merges until no pair is left, or there are `min_count` segments.
  void merge_pairs(std::size_t min_count);

 private:
  struct Pair {
    std::size_t first;
    std::size_t second;
    /// The union, which is empty until it has been fitted.
    FittedSegment merged{};
  };
  using Queue = std::multimap<double, Pair>;

  /// Queues the pairs in which the later segment has an index of at least `first_new`.
  void add_pairs(std::size_t first_new);
  /// Fits the unions of a few disjoint pairs from the front of the queue, in parallel.
  void fit_front_pairs();
  /// Whether a segment of `pair` has been merged, or `pair` is not fitted and its segments have reached
  /// `max_fit_count_`.
  [[nodiscard]] bool is_stale(const Pair& pair) const;
  double& get_min_error(std::size_t first, std::size_t second) {
    return cache_.min_errors[std::minmax(segments_[first].id, segments_[second].id)];
  }

  std::vector<FittedSegment>& segments_;
  const HullFitter& fitter_;
  UnionErrorCache& cache_;
  double max_error_;
  const std::function<void()>& poll_;
  Queue queue_;
  /// For each of `segments_`, the number of unions with it that have been fitted.
  std::vector<unsigned> fit_counts_;
  /// A union is not fitted once both its segments have this many in `fit_counts_`.
  unsigned max_fit_count_ = std::numeric_limits<unsigned>::max();
};

}  // namespace orrery::detail::cover
