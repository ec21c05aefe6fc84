// The clocks and weights of an animator's clips.
#pragma once

#include <orrery/animation/animator.hpp>

#include <algorithm>
#include <ranges>

namespace orrery::detail::animation {

/// A clip on a layer.
struct ActiveClip {
  std::uint32_t clip;
  std::uint32_t layer;
  double duration;
  double time;
  double speed = 1;
  float weight = 0;
  float target_weight = 0;
  /// The seconds until `weight` reaches `target_weight`.
  double fade_remaining = 0;
  bool loops = true;
  bool finished = false;
  /// `time` before the last `Playback::advance`.
  double previous_time = 0;
  /// The number of times that the last `Playback::advance` passed the end. It is negative in reverse.
  double wrap_count = 0;
  /// See `ClipOptions::synchronize`. Such a clip loops, and has a positive duration.
  bool is_synchronized = false;

  /// Sets `time` to `unwrapped_time`, wrapped or clamped, and sets `wrap_count`.
  void move_to(double unwrapped_time);
};

class Playback {
 public:
  /// Makes `clip` the only one on its layer, after the fade.
  void play(std::uint32_t clip, double duration, const ClipOptions& options);
  void blend(std::uint32_t clip, double duration, float weight, const ClipOptions& options);
  void stop(double fade, std::uint32_t layer);
  /// Returns whether `clip` is on any layer.
  bool set_time(std::uint32_t clip, double time);
  void add_marker(std::uint32_t clip, double time, std::uint32_t id);
  /// Returns whether a time or a weight changed.
  bool advance(double seconds);

  /// Ordered by layer, and then from oldest to newest.
  [[nodiscard]] std::span<const ActiveClip> clips() const { return clips_; }
  [[nodiscard]] std::span<const AnimationEvent> events() const { return events_; }

 private:
  struct Marker {
    std::uint32_t clip;
    std::uint32_t id;
    double time;
  };

  /// Returns the newest entry of `clip` on `options.layer` that can continue, or a new one with no weight.
  ActiveClip& find_or_start(std::uint32_t clip, double duration, const ClipOptions& options);
  /// Returns a view of the synchronised clips on `layer`.
  auto list_synchronized(std::uint32_t layer) {
    return std::ranges::equal_range(clips_, layer, {}, &ActiveClip::layer) |
           std::views::filter(&ActiveClip::is_synchronized);
  }
  /// Returns the rate of the clock of `active`, in clip seconds per second.
  double compute_clock_rate(const ActiveClip& active);
  void report_events(const ActiveClip& active);
  void remove_faded_clips();

  std::vector<ActiveClip> clips_;
  /// Ordered by time.
  std::vector<Marker> markers_;
  std::vector<AnimationEvent> events_;
};

}  // namespace orrery::detail::animation
