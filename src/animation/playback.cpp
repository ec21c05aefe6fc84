#include "animation/playback.hpp"

namespace orrery::detail::animation {
namespace {

void start_fade(ActiveClip& active, float target_weight, double fade) {
  active.target_weight = target_weight;
  active.fade_remaining = fade;
  if (fade == 0) active.weight = target_weight;
}

/// Whether playback in the direction of `active` has passed `marker_time` on reaching `time`. Differences of
/// these values add up, so no marker is lost or repeated between frames. A marker at the start counts once
/// playback has left it.
bool has_passed(const ActiveClip& active, double marker_time, double time) {
  if (active.speed >= 0) return marker_time == 0 ? time > 0 : time >= marker_time;
  return marker_time == active.duration ? time < marker_time : time <= marker_time;
}

}  // namespace

void ActiveClip::move_to(double unwrapped_time) {
  const bool is_inside = unwrapped_time >= 0 && unwrapped_time < duration;
  wrap_count = loops && duration > 0 && !is_inside ? std::floor(unwrapped_time / duration) : 0;
  time = std::clamp(unwrapped_time - wrap_count * duration, 0.0, duration);
}

ActiveClip& Playback::find_or_start(std::uint32_t clip, double duration, const ClipOptions& options) {
  ActiveClip* result = nullptr;
  for (ActiveClip& active : clips_) {
    if (active.clip != clip || active.layer != options.layer) continue;
    // A one-shot clip that is fading out starts again, but a looping one keeps its phase.
    if (!options.restart && (active.target_weight > 0 || options.loop)) {
      result = &active;
    } else if (active.target_weight > 0) {
      start_fade(active, 0, options.fade);
    }
  }
  if (result == nullptr) {
    const auto position = std::ranges::upper_bound(clips_, options.layer, {}, &ActiveClip::layer);
    result = &*clips_.insert(position, {clip, options.layer, duration, options.speed < 0 ? duration : 0});
    events_.reserve(clips_.size() + markers_.size());
  }
  if (options.loop || options.speed * result->speed < 0) result->finished = false;
  result->speed = options.speed;
  result->loops = options.loop;
  const bool is_synchronized = options.synchronize && options.loop && duration > 0;
  if (auto others = list_synchronized(options.layer);
      is_synchronized && !result->is_synchronized && !others.empty())
    result->move_to(others.front().time / others.front().duration * duration);
  result->is_synchronized = is_synchronized;
  return *result;
}

void Playback::play(std::uint32_t clip, double duration, const ClipOptions& options) {
  // Fading in from the default pose would show a T-pose.
  const double fade = options.layer == 0 && (clips_.empty() || clips_[0].layer != 0) ? 0 : options.fade;
  const ActiveClip& selected = find_or_start(clip, duration, options);
  const auto get_target = [&](const ActiveClip& active) { return &active == &selected ? 1.0F : 0.0F; };
  auto layer_clips = std::ranges::equal_range(clips_, options.layer, {}, &ActiveClip::layer);
  if (std::ranges::all_of(
          layer_clips, [&](const ActiveClip& active) { return active.target_weight == get_target(active); }))
    return;
  // All fades of the layer end together, which preserves the sum of the weights.
  for (ActiveClip& active : layer_clips) start_fade(active, get_target(active), fade);
  remove_faded_clips();
}

void Playback::blend(std::uint32_t clip, double duration, float weight, const ClipOptions& options) {
  ActiveClip& active = find_or_start(clip, duration, options);
  if (active.target_weight != weight) start_fade(active, weight, options.fade);
  remove_faded_clips();
}

void Playback::stop(double fade, std::uint32_t layer) {
  for (ActiveClip& active : std::ranges::equal_range(clips_, layer, {}, &ActiveClip::layer)) {
    if (active.target_weight > 0 || fade < active.fade_remaining) start_fade(active, 0, fade);
  }
  remove_faded_clips();
}

bool Playback::set_time(std::uint32_t clip, double time) {
  bool is_active = false;
  for (ActiveClip& active : clips_) {
    if (active.clip != clip) continue;
    active.move_to(time);
    active.finished = false;
    is_active = true;
    if (!active.is_synchronized) continue;
    for (ActiveClip& other : list_synchronized(active.layer)) {
      if (&other != &active) other.move_to(active.time / active.duration * other.duration);
    }
  }
  return is_active;
}

void Playback::add_marker(std::uint32_t clip, double time, std::uint32_t id) {
  markers_.insert(std::ranges::upper_bound(markers_, time, {}, &Marker::time), {clip, id, time});
  events_.reserve(clips_.size() + markers_.size());
}

double Playback::compute_clock_rate(const ActiveClip& active) {
  if (!active.is_synchronized) return active.speed;
  double speed_sum = 0;
  double duration_sum = 0;
  for (const ActiveClip& other : list_synchronized(active.layer)) {
    speed_sum += other.weight * std::abs(other.speed);
    duration_sum += other.weight * other.duration;
  }
  return duration_sum > 0 ? std::copysign(speed_sum / duration_sum * active.duration, active.speed) : 0;
}

void Playback::report_events(const ActiveClip& active) {
  const auto report = [&](AnimationEvent::Type type, std::uint32_t id, double count) {
    if (count > 0)
      events_.push_back(
          {type, active.clip, active.layer, id, static_cast<std::uint32_t>(std::min(count, 4e9))});
  };
  // A clip that is fading out reports nothing, so it does not compete.
  const auto get_priority = [](const ActiveClip& other) {
    return other.target_weight > 0 ? other.weight : -1;
  };
  auto group = list_synchronized(active.layer);
  const bool reports_markers =
      !active.is_synchronized || &*std::ranges::max_element(group, {}, get_priority) == &active;
  for (const Marker& marker : markers_) {
    if (marker.clip != active.clip || !reports_markers) continue;
    report(AnimationEvent::Type::marker, marker.id,
           std::abs(active.wrap_count) + (has_passed(active, marker.time, active.time) ? 1 : 0) -
               (has_passed(active, marker.time, active.previous_time) ? 1 : 0));
  }
  report(AnimationEvent::Type::looped, 0, std::abs(active.wrap_count));
  if (active.finished) report(AnimationEvent::Type::finished, 0, 1);
}

bool Playback::advance(double seconds) {
  events_.clear();
  bool changed = false;
  for (ActiveClip& active : clips_) {
    if (active.weight != active.target_weight && seconds > 0) {
      const double remaining_fraction = std::max(1 - seconds / active.fade_remaining, 0.0);
      active.weight = std::lerp(active.target_weight, active.weight, static_cast<float>(remaining_fraction));
      active.fade_remaining = std::max(active.fade_remaining - seconds, 0.0);
      changed = true;
    }
  }
  for (ActiveClip& active : clips_) {
    const double time_step = compute_clock_rate(active) * seconds;
    active.previous_time = active.time;
    active.wrap_count = 0;
    if (active.finished || time_step == 0) continue;
    changed = true;
    active.move_to(active.time + time_step);
    active.finished = !active.loops && active.time == (active.speed > 0 ? active.duration : 0);
    if (active.target_weight > 0) report_events(active);
  }
  remove_faded_clips();
  return changed;
}

void Playback::remove_faded_clips() {
  // A fade that is restarted every frame never ends, but its weight decays geometrically.
  constexpr float negligible_weight = 1e-7F;
  std::erase_if(clips_, [](const ActiveClip& active) {
    return active.target_weight == 0 && active.weight < negligible_weight;
  });
}

}  // namespace orrery::detail::animation
