// Cuts alone slice through parts that did not need it. Both searches therefore split more than they must, and
// then merge the best pairs, which also moves the boundaries between segments.
#include "cover/decomposition/segmentation.hpp"

#include "cover/decomposition/cut_selection.hpp"

#include <tbb/parallel_for.h>

#include <ranges>

namespace orrery::detail::cover {

Segmentation::Segmentation(const HullFitter& fitter, std::vector<FittedSegment> segments,
                           std::function<void()> poll)
    : fitter_(fitter), poll_(std::move(poll)), segments_(std::move(segments)) {}

double Segmentation::get_max_error() const {
  return std::ranges::max(segments_ | std::views::transform(&FittedSegment::get_error));
}

void Segmentation::split_segments(double max_error, std::size_t max_count) {
  // A batch splits the segments whose errors are near the largest, in parallel. Each should fall well below
  // that.
  constexpr double batch_error_ratio = 0.75;
  constexpr double target_error_ratio = 0.7;
  // A segment that no plane divides keeps its error.
  constexpr int max_failed_cut_count = 4;
  const auto get_priority = [&](const FittedSegment& segment) {
    return segment.failed_cut_count < max_failed_cut_count ? segment.get_error() : 0;
  };
  while (segments_.size() < max_count) {
    std::ranges::stable_sort(segments_, std::greater(), get_priority);
    const double min_error = std::max(max_error, batch_error_ratio * get_priority(segments_[0]));
    const auto is_in_batch = [&](const FittedSegment& segment) { return get_priority(segment) > min_error; };
    const std::size_t old_count = segments_.size();
    const std::size_t batch_size =
        std::min<std::size_t>((max_count - old_count + 1) / 2, std::ranges::count_if(segments_, is_in_batch));
    if (batch_size == 0) return;
    segments_.resize(old_count + batch_size);
    tbb::parallel_for(std::size_t{0}, batch_size, [&](std::size_t i) {
      auto [first, second] =
          split_segment(segments_[i], fitter_, std::max(max_error, target_error_ratio * min_error));
      if (first.is_empty() || second.is_empty())
        first.failed_cut_count = second.failed_cut_count = segments_[i].failed_cut_count + 1;
      segments_[i] = std::move(first);
      segments_[old_count + i] = std::move(second);
      poll_();
    });
    std::erase_if(segments_, std::mem_fn(&FittedSegment::is_empty));
  }
}

void Segmentation::merge_segments(double max_error, std::size_t min_count) {
  SegmentMerger(segments_, fitter_, union_errors_, max_error, poll_).merge_pairs(min_count);
}

void Segmentation::minimize_error(double max_error, std::size_t max_count, int round_count) {
  split_segments(max_error, max_count);
  for (int round = 0; round < round_count && max_count > 1 && get_max_error() > max_error; ++round) {
    double merge_limit = get_max_error();
    split_segments(max_error, max_count + max_count / 3 + 1);
    merge_segments(std::max(0.9 * get_max_error(), max_error));
    while (segments_.size() > max_count) {
      merge_segments(merge_limit, max_count);
      merge_limit *= 1.2;
    }
    split_segments(max_error, max_count);
  }
  merge_segments(max_error);
  split_segments(max_error, max_count);
}

void Segmentation::minimize_count(double max_error, std::size_t max_count) {
  constexpr int round_count = 2;
  minimize_error(max_error, max_count, round_count);
  for (int round = 0; round < round_count && get_max_error() <= max_error; ++round) {
    std::vector<FittedSegment> previous = segments_;
    split_segments(max_error / 2, std::min(max_count, segments_.size() * 3 / 2));
    merge_segments(max_error);
    if (segments_.size() > previous.size() || get_max_error() > max_error) segments_ = std::move(previous);
  }
}

}  // namespace orrery::detail::cover
