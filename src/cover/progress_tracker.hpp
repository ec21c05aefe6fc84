#pragma once

#include <orrery/cover/fit.hpp>

#include <mutex>
#include <utility>

namespace orrery::detail::cover {

/// Receives the fraction of a task that was completed since the previous call. It may throw Cancelled.
using ProgressCallback = std::function<void(double)>;

/// A ProgressCallback for work that is not reported.
inline void ignore_progress(double /*fraction*/) {}

/// Sums the progress of concurrent stages, and passes the total to a callback such as
/// `CoverOptions::progress`.
class ProgressTracker {
 public:
  /// `callback` may be empty, and must outlive this object.
  explicit ProgressTracker(const std::function<bool(double)>& callback) : callback_(callback) {}

  /// Reports that a further `fraction` of the total work is complete. Throws Cancelled if the callback has
  /// ever returned false.
  void add_progress(double fraction) { advance(fraction, 0); }
  /// Reports that `fraction` of the remaining work is complete, for a task of unknown length. Throws as
  /// `add_progress` does.
  void add_remaining_fraction(double fraction) { advance(0, fraction); }

  /// Returns the callback for a stage that is `stage_fraction` of the total work.
  ProgressCallback make_stage_callback(double stage_fraction) {
    return [this, stage_fraction](double fraction) { add_progress(stage_fraction * fraction); };
  }

  /// Returns the public form of a callback, such as `CoverOptions::progress`, for a nested call that is
  /// `stage_fraction` of the total work.
  std::function<bool(double)> make_nested_callback(double stage_fraction) {
    return [this, stage_fraction, reported_fraction = 0.0](double fraction) mutable {
      try {
        add_progress(stage_fraction * (fraction - std::exchange(reported_fraction, fraction)));
        return true;
      } catch (const Cancelled&) {
        return false;
      }
    };
  }

 private:
  void advance(double total_fraction, double remaining_fraction) {
    if (!callback_) return;
    const std::scoped_lock lock(mutex_);
    completed_fraction_ =
        std::min(std::lerp(completed_fraction_, 1.0, remaining_fraction) + total_fraction, 1.0);
    is_cancelled_ = is_cancelled_ || !callback_(completed_fraction_);
    if (is_cancelled_) throw Cancelled();
  }

  const std::function<bool(double)>& callback_;
  std::mutex mutex_;
  double completed_fraction_ = 0;
  bool is_cancelled_ = false;
};

}  // namespace orrery::detail::cover
