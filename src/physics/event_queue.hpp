#pragma once

#include <orrery/physics/event.hpp>

#include "core/grow_only.hpp"

#include <span>
#include <utility>

namespace orrery::detail::physics {

/// Collects the events and the moved bodies, and publishes them at the end of each `World::step` or
/// `World::advance` call.
class EventQueue {
 public:
  void push(const Event& event) { pending_events_.push_back(event); }
  void push(std::span<const Event> events) { pending_events_.append_range(events); }

  /// Reports that `body` has moved. It is published once, however often it is reported.
  void mark_moved(Body body) {
    grow_to_size(pending_generations_, body.index + 1);
    if (std::exchange(pending_generations_[body.index], body.generation) != body.generation)
      pending_moved_.push_back(body);
  }

  /// Replaces the published events and bodies with the pending ones. A body is omitted if `is_removed(body)`.
  template <class IsRemoved>
  void publish(const IsRemoved& is_removed) {
    std::swap(events_, pending_events_);
    pending_events_.clear();
    std::swap(moved_, pending_moved_);
    pending_moved_.clear();
    for (const Body body : moved_) pending_generations_[body.index] = 0;
    std::erase_if(moved_, is_removed);
  }

  [[nodiscard]] std::span<const Event> events() const { return events_; }
  [[nodiscard]] std::span<const Body> moved() const { return moved_; }

 private:
  std::vector<Event> events_;
  std::vector<Event> pending_events_;
  std::vector<Body> moved_;
  std::vector<Body> pending_moved_;
  /// For each body index, the generation of its last handle in `pending_moved_`, or 0 if it has none.
  std::vector<std::uint32_t> pending_generations_;
};

}  // namespace orrery::detail::physics
