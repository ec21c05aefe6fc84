#pragma once

#include "cover/decomposition/segment_merger.hpp"

namespace orrery::detail::cover {

/// A partition of a mesh into segments, with the searches that trade their number against their largest
/// error.
class Segmentation {
 public:
  /// `fitter` must outlive this object. `poll` is called after each step, from any thread, and may throw.
  Segmentation(const HullFitter& fitter, std::vector<FittedSegment> segments, std::function<void()> poll);

  [[nodiscard]] std::span<FittedSegment> segments() { return segments_; }
  /// Returns the largest `FittedSegment::get_error`.
  [[nodiscard]] double get_max_error() const;

  /// Splits segments, worst first, until no error exceeds `max_error` or there are `max_count` segments.
  void split_segments(double max_error, std::size_t max_count);
  /// Reduces the largest error of at most `max_count` segments for `round_count` rounds, or until it is at
  /// most `max_error`.
  void minimize_error(double max_error, std::size_t max_count, int round_count);
  /// Searches for the fewest segments whose errors are at most `max_error`. If that needs more than
  /// `max_count`, it reduces the error of that many.
  void minimize_count(double max_error, std::size_t max_count);

 private:
  /// Merges pairs of segments, best first, while the union's error is at most `max_error` and there are more
  /// than `min_count` segments.
  void merge_segments(double max_error, std::size_t min_count = 1);

  const HullFitter& fitter_;
  std::function<void()> poll_;
  std::vector<FittedSegment> segments_;
  UnionErrorCache union_errors_;
};

}  // namespace orrery::detail::cover
