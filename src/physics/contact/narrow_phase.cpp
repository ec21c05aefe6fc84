#include "physics/contact/narrow_phase.hpp"

#include <orrery/collision/pair_queries.hpp>

#include "core/prefetch.hpp"
#include "physics/contact/manifold_builder.hpp"
#include "physics/contact/seams.hpp"
#include "physics/rotation.hpp"

#include <ranges>

namespace orrery::detail::physics {
namespace {

/// Fewer overlaps than this are one task.
constexpr std::size_t min_parallel_overlap_count = 64;
constexpr std::size_t min_overlaps_per_chunk = 16;
constexpr std::size_t max_overlaps_per_chunk = 1024;
/// A few pairs with meshes can outweigh all others, so each thread needs several chunks.
constexpr std::size_t min_chunk_count = 64;

/// Returns the pose of the contact frame of b in that of a.
BodyPose get_relative_pose(const PairMotion& motion) {
  const glm::dquat to_local = glm::conjugate(motion.a.contact_frame);
  return {to_local * (motion.b.position - motion.a.position), to_local * motion.b.contact_frame};
}

/// Updates the displacement of `pair` since its manifolds were built, and returns whether they are still
/// valid for `margin`.
bool reuse_manifolds(Pair& pair, const PairMotion& motion, const BodyPose& pose, float margin) {
  const float radius = motion.b.radius;
  const float tolerance = get_contact_tolerance(motion.b);
  if (pair.manifolds.empty()) return false;
  pair.translation_delta = pose.position - pair.position;
  pair.rotation_delta =
      motion.b.is_sphere()
          ? glm::vec3(0)
          : to_small_rotation_vector(glm::quat(pose.rotation) * glm::conjugate(pair.rotation));
  const float drift = glm::length(pair.translation_delta) + glm::length(pair.rotation_delta) * radius;
  const float distance = glm::length(motion.translation);
  // A distant manifold only guards against unexpected motion, so it stays useful while the bodies cannot
  // meet.
  const auto is_distant = [&, max_displacement = drift + distance + glm::length(motion.rotation) * radius](
                              const Manifold& manifold) {
    return max_displacement < std::min(manifold.points[0].separation, pair.clearance);
  };
  if (std::ranges::all_of(pair.manifolds, is_distant)) return true;
  // A plane that is about to be reached must be checked against the path.
  const auto is_arriving = [&](const Manifold& manifold) {
    return !manifold.is_loaded && -glm::dot(manifold.normal, motion.translation) >
                                      std::max(pair.separation(manifold, manifold.points[0]), 1e-4F * radius);
  };
  return drift < tolerance && distance < 2 * tolerance && drift + margin <= pair.clearance + tolerance / 2 &&
         std::ranges::none_of(pair.manifolds, is_arriving);
}

/// Whether `body` can tip onto a point of `support` that a reduced manifold omits. A pile of boxes or single
/// hulls has too many contacts to add such points to all, so those get them once `track_rocking` reports
/// them.
bool can_rock(const BodyState& body, const BodyState& support) {
  if (!body.is_dynamic()) return false;
  if (!body.collider->has_hull) return support.collider->has_mesh;
  return !support.is_dynamic() || body.collider->parts.size() > 1 || support.collider->parts.size() > 1;
}

/// Counts a rebuild of the manifolds of `pair`, and returns whether it has been rocking: its rotation keeps
/// reversing, without the bodies coming apart.
bool track_rocking(Pair& pair) {
  constexpr std::uint8_t min_reversal_count = 4;
  if (!pair.touching) {
    pair.reversal_count = 0;
  } else if (pair.reversal_count < min_reversal_count) {
    const glm::ivec3 is_negative(glm::lessThan(pair.rotation_delta, glm::vec3(0)));
    const auto signs = static_cast<std::uint8_t>(is_negative.x + 2 * is_negative.y + 4 * is_negative.z);
    if (std::popcount(unsigned{signs} ^ std::exchange(pair.rotation_signs, signs)) >= 2)
      ++pair.reversal_count;
  }
  return pair.reversal_count == min_reversal_count;
}

/// A plane between two bodies.
struct SeparatingPlane {
  /// The world-space unit normal, from a toward b.
  glm::dvec3 normal{0};
  float separation = 0;
};

/// Measures the convex bodies `a` and `b` along `axis`, a unit vector in the contact frame of a, or along the
/// line between their centres if that is zero. Their bounding spheres suffice if they are `max_separation`
/// apart.
SeparatingPlane measure_separation(const BodyState& a, const BodyState& b, glm::dvec3 axis,
                                   float max_separation) {
  const glm::dvec3 offset = b.position - a.position;
  glm::dvec3 normal;
  if (axis == glm::dvec3(0)) {
    const double distance = glm::length(offset) + 1e-300;
    normal = offset * (1 / distance);
    const auto separation = static_cast<float>(distance - a.radius - b.radius);
    if (separation > max_separation) return {normal, separation};
    axis = glm::conjugate(a.contact_frame) * normal;
  } else {
    normal = a.contact_frame * axis;
  }
  return {normal,
          static_cast<float>(
              glm::dot(normal, offset) - a.collider->children[0].convex.compute_extent(axis) -
              b.collider->children[0].convex.compute_extent(glm::conjugate(b.contact_frame) * -normal))};
}

/// Whether a manifold of `pair` carries no force yet, but may do so in this step.
bool has_new_contact(const Pair& pair, const PairMotion& motion) {
  return std::ranges::any_of(pair.manifolds, [&](const Manifold& manifold) {
    const float approach_distance = std::max(-glm::dot(manifold.normal, motion.translation), 0.0F);
    return !manifold.is_loaded &&
           manifold.points[0].separation < approach_distance + 2 * get_contact_tolerance(motion.b);
  });
}

/// Whether every point of `pair` has no force and a separation above the contact tolerance. This hysteresis
/// keeps a resting body from repeating begin and end events.
bool has_separated(const Pair& pair, const BodyState& b) {
  return std::ranges::all_of(pair.manifolds, [&](const Manifold& manifold) {
    return !manifold.is_loaded &&
           std::ranges::all_of(manifold.get_points(), [&](const Manifold::Point& point) {
             return pair.separation(manifold, point) > get_contact_tolerance(b);
           });
  });
}

}  // namespace

float NarrowPhase::get_margin(const ActiveOverlap& entry, const BodyState& b) const {
  // The margin is for motion that differs from the prediction, such as that of a body which another one
  // stops.
  return std::min(get_motion_bound(entry), b.radius) + get_contact_tolerance(b) / 2;
}

void NarrowPhase::update_spheres(ActiveOverlap& entry, const PairMotion& motion, float margin) {
  const glm::dvec3 offset = motion.b.position - motion.a.position;
  const glm::dvec3 translation = motion.translation;
  const double radii = double{motion.a.radius} + motion.b.radius;
  const double distance = glm::length(offset);
  const double separation = distance - radii;
  double fraction = 0;
  double shifted_distance = distance;
  if (separation > 0 && -glm::dot(offset, translation) > separation * distance) {
    // The path crosses the tangent plane. Move to the time of impact or, for a miss, to the closest approach.
    fraction = -glm::dot(offset, translation) / length2(translation);
    const double half_chord2 = radii * radii - length2(offset + fraction * translation);
    fraction = std::min(fraction - std::sqrt(std::max(half_chord2, 0.0) / length2(translation)), 1.0);
    shifted_distance = glm::length(offset + fraction * translation);
  }
  if (shifted_distance - radii > margin) {
    if (Pair* pair = pairs_.find_pair(entry.overlap)) pair->manifolds.clear();
    entry.min_separation = static_cast<float>(separation);
    return;
  }
  Pair& pair = pairs_.acquire_pair(entry);
  if (pair.manifolds.empty()) pair.manifolds.emplace_back();
  Manifold& manifold = pair.manifolds[0];
  const glm::dvec3 normal =
      shifted_distance > 0 ? (offset + fraction * translation) * (1 / shifted_distance) : glm::dvec3(0, 1, 0);
  manifold.normal = normal;
  manifold.shift = fraction * translation;
  manifold.points[0].position = -(motion.b.radius + (shifted_distance - radii) / 2) * normal;
  manifold.points[0].separation = static_cast<float>(glm::dot(normal, offset) - radii);
}

void NarrowPhase::rebuild_manifolds(ActiveOverlap& entry, const PairMotion& motion, const BodyPose& pose,
                                    float margin, std::span<const SupportPlane> support_planes) {
  const double scale = 1 / double{motion.b.radius};
  // This covers the error of the predicted acceleration.
  const double fall_distance = glm::length(motion.settings.gravity) * motion.horizon * motion.horizon;
  const double tolerance = scale * get_contact_tolerance(motion.b);
  Pair* previous = pairs_.find_pair(entry.overlap);
  const bool is_rocking = previous != nullptr && track_rocking(*previous);
  ContactQuery query{
      .margin = scale * margin + tolerance,
      .near_margin = 2 * tolerance + std::min(scale * fall_distance, 0.25),
      .translation = scale * glm::dvec3(motion.translation),
      .rotation = motion.rotation,
      .support_planes = support_planes,
      .flush_tolerance = scale * get_flush_tolerance(motion.a, motion.b),
      .includes_rocking_points = is_rocking || can_rock(motion.a, motion.b) || can_rock(motion.b, motion.a)};
  query.normal_hint = previous == nullptr || previous->manifolds.empty() ? entry.separating_axis
                                                                         : previous->manifolds[0].normal;
  if (previous != nullptr) query.simplex_hint = previous->simplex;
  thread_local std::vector<Manifold> manifolds;
  const PairSeparation separation =
      find_manifolds(*motion.a.collider, *motion.b.collider, pose, query, manifolds);
  const bool is_separated = manifolds.empty() && support_planes.empty();
  entry.min_separation = is_separated ? separation.clearance : 0;
  const bool are_convex = motion.a.collider->is_convex && motion.b.collider->is_convex;
  entry.separating_axis = is_separated && are_convex ? separation.axis : glm::vec3(0);
  if (manifolds.empty()) {
    if (previous != nullptr) previous->manifolds.clear();
    return;
  }
  Pair& pair = pairs_.acquire_pair(entry);
  if (are_convex) pair.simplex = separation.simplex;
  pair.clearance = separation.clearance;
  inherit_forces(pair.manifolds, manifolds);

  pair.manifolds = manifolds;
  if (const float offset = motion.get_rest_offset(); offset > 0) {
    for (Manifold& manifold : pair.manifolds) {
      for (Manifold::Point& point : manifold.points) point.separation -= offset;
    }
  }
  pair.position = pose.position;
  pair.rotation = pose.rotation;
  pair.translation_delta = pair.rotation_delta = glm::vec3(0);

  // A shifted manifold is valid only for the motion that was predicted.
  if (std::ranges::any_of(manifolds, [](const Manifold& manifold) { return manifold.shift != glm::vec3(0); }))
    pair.clearance = 0;
}

void NarrowPhase::update_sensor(const ActiveOverlap& entry, const BodyState& a, const BodyState& b,
                                Chunk& chunk) {
  thread_local std::vector<Contact> overlaps;
  const Transform pose_a = a.collider->get_pose(a.position, a.contact_frame);
  const Transform pose_b = b.collider->get_pose(b.position, b.contact_frame);
  const auto intersects_b = [&](const Collider::Part& first) {
    return std::ranges::any_of(b.collider->parts, [&](const Collider::Part& second) {
      contacts(first.shape, transform_part(pose_a, first.at), second.shape, transform_part(pose_b, second.at),
               overlaps);
      return !overlaps.empty();
    });
  };
  if (!std::ranges::any_of(a.collider->parts, intersects_b)) {
    if (const Pair* pair = pairs_.find_pair(entry.overlap)) {
      chunk.events.push_back(pairs_.make_end_event(*pair));
      pairs_.release_pair(entry.overlap);
    }
    return;
  }
  Pair& pair = pairs_.acquire_pair(entry);
  pair.manifolds.clear();
  // This manifold only records the location, and is never solved.
  const glm::dquat to_local = glm::conjugate(a.contact_frame);
  pair.manifolds.push_back({.normal = to_local * overlaps[0].normal,
                            .points = {{{to_local * (overlaps[0].point - b.position), 0}}}});
  if (!std::exchange(pair.touching, true))
    chunk.events.push_back({pairs_.make_touch(pair, a, b), Event::Kind::sensor_entered});
}

void NarrowPhase::report_pair(ActiveOverlap& entry, const PairMotion& motion, Chunk& chunk) {
  Pair* pair = pairs_.find_pair(entry.overlap);
  if (pair != nullptr && pair->touching && has_separated(*pair, motion.b)) {
    pair->touching = false;
    chunk.events.push_back(pairs_.make_end_event(*pair));
  }
  if (pair != nullptr && pair->manifolds.empty()) {
    pairs_.release_pair(entry.overlap);
    pair = nullptr;
  }
  const bool is_unpredictable =
      motion.horizon < remaining_time_ && entry.min_separation < get_motion_bound(entry);
  if (pair == nullptr && !is_unpredictable) return;
  const bool may_have_impact = pair != nullptr && !motion.is_at_rest && motion.may_have_impact();
  const float max_duration = motion.is_at_rest ? infinity<float> : motion.get_max_duration();
  const std::size_t count = pair != nullptr ? pair->manifolds.size() : 1;
  reserve_with_slack(chunk.manifolds, chunk.manifolds.size() + count);
  for (std::uint32_t index = 0; index < count; ++index) {
    // Filling the entry in place avoids a store-forwarding stall on its bit fields.
    ActiveManifold& active = chunk.manifolds.emplace_back();
    active.pair = pairs_.get_pair_index(entry.overlap);
    active.manifold = index;
    active.bodies = {entry.a, entry.b};
    active.max_duration = max_duration;
    active.types = {motion.a.type, motion.b.type};
    active.has_rolling_resistance = motion.a.rolling_resistance + motion.b.rolling_resistance > 0;
    active.has_sleeping_body = motion.a.is_asleep() || motion.b.is_asleep();
    const Impact impact = may_have_impact ? motion.predict_impact(*pair, pair->manifolds[index]) : Impact();
    active.impact_delay = impact.delay;
    active.impact_kind = impact.kind;
    active.is_crushing = impact.is_crushing;
    if (pair == nullptr) return;
    const Manifold& manifold = pair->manifolds[index];
    active.point_count = manifold.point_count;
    active.is_loaded = manifold.is_loaded;
    if (!motion.is_at_rest || !manifold.is_loaded)
      active.min_substep_rate = motion.estimate_substep_rate(*pair, manifold);
  }
}

void NarrowPhase::update_pair(ActiveOverlap& entry, const BodyState& a, const BodyState& b, Chunk& chunk) {
  entry.min_separation = 0;
  if (a.is_sensor || b.is_sensor) return update_sensor(entry, a, b, chunk);
  Pair* pair = pairs_.find_pair(entry.overlap);
  const float margin = get_margin(entry, b);
  const bool are_spheres = a.is_sphere() && b.is_sphere();
  SeparatingPlane plane;
  if (pair != nullptr && time_ == 0) pair->impulse = 0;
  if (pair == nullptr && !are_spheres && a.collider->is_convex && b.collider->is_convex) {
    const float max_separation = get_motion_bound(entry) + get_contact_tolerance(b) / 2;
    plane = measure_separation(a, b, entry.separating_axis, max_separation);
    if (plane.separation > max_separation) {
      entry.min_separation = plane.separation - get_contact_tolerance(b) / 2;
      return;
    }
  }
  const float expected_distance =
      bodies_.motion_bounds[entry.a].expected_step + bodies_.motion_bounds[entry.b].expected_step;
  const PairMotion motion(
      a, b, settings_, remaining_time_,
      pair != nullptr && pair->touching && rest_test_.is_at_rest(a, b, expected_distance));
  bool may_be_at_seam = false;
  if (plane.separation > margin &&
      plane.separation > -glm::dot(motion.to_local(plane.normal), motion.translation)) {
    entry.min_separation = plane.separation;
  } else if (are_spheres) {
    // Spheres that count as touching need a manifold, or an impact could not pass between them.
    update_spheres(entry, motion, std::max(margin, get_penetration_tolerance(a, b)));
  } else if (const BodyPose pose = get_relative_pose(motion);
             pair == nullptr || !reuse_manifolds(*pair, motion, pose, margin)) {
    rebuild_manifolds(entry, motion, pose, margin, {});
    pair = pairs_.find_pair(entry.overlap);
    may_be_at_seam = (can_have_seam(a, b) || can_have_seam(b, a)) && pair != nullptr &&
                     !pair->manifolds.empty() &&
                     (std::exchange(pair->is_at_seam, false) || has_new_contact(*pair, motion));
  }
  entry.min_separation -= get_contact_tolerance(b) / 2;
  if (may_be_at_seam) {
    chunk.seam_candidates.push_back({&entry});
  } else {
    report_pair(entry, motion, chunk);
  }
}

void NarrowPhase::resolve_seams(Chunk& chunk) {
  for (const auto& [entry, first_plane, plane_count] : chunk.seam_candidates) {
    const BodyState a = bodies_.predict_state(entry->a, time_);
    const BodyState b = bodies_.predict_state(entry->b, time_);
    const PairMotion motion(a, b, settings_, remaining_time_);
    if (plane_count > 0) {
      pairs_.acquire_pair(*entry).is_at_seam = true;
      rebuild_manifolds(*entry, motion, get_relative_pose(motion), get_margin(*entry, b),
                        std::span(chunk.support_planes).subspan(first_plane, plane_count));
    }
    report_pair(*entry, motion, chunk);
  }
}

void NarrowPhase::update_chunk(std::span<ActiveOverlap> entries, Chunk& chunk) {
  chunk.manifolds.clear();
  chunk.to_remove.clear();
  chunk.events.clear();
  chunk.seam_candidates.clear();
  chunk.support_planes.clear();
  const std::vector<MotionBound>& motion_bounds = bodies_.motion_bounds;
  const auto has_changed_bounds = [&](const ActiveOverlap& entry) {
    return static_cast<int>(pairs_.has_changed_bounds(entry.a)) |
           static_cast<int>(pairs_.has_changed_bounds(entry.b));
  };
  const auto may_touch = [&](const ActiveOverlap& entry) {
    return entry.min_separation <= get_motion_bound(entry);
  };
  // Select the overlaps to visit with no branch. The list also tells the next loop what to prefetch.
  std::array<ActiveOverlap*, max_overlaps_per_chunk + 1> candidates;
  std::size_t count = 0;
  for (ActiveOverlap& entry : entries) {
    entry.min_separation -= motion_bounds[entry.a].last_step + motion_bounds[entry.b].last_step;

    candidates[count] = &entry;
    count += static_cast<int>(may_touch(entry)) | has_changed_bounds(entry);
  }
  for (std::size_t i = 0; i < count; ++i) {
    const auto get_upcoming = [&](std::size_t offset) { return candidates[std::min(i + offset, count - 1)]; };
    pairs_.prefetch_overlap(get_upcoming(40)->overlap);
    const ActiveOverlap& upcoming = *get_upcoming(24);
    prefetch_range(&bodies_.states[upcoming.a], sizeof(BodyState) - 63);
    prefetch_range(&bodies_.states[upcoming.b], sizeof(BodyState) - 63);
    if (const Pair* pair = pairs_.find_pair(upcoming.overlap)) prefetch_range(pair, sizeof(Pair) - 63);
    if (const Pair* pair = pairs_.find_pair(get_upcoming(12)->overlap))
      prefetch_range(pair->manifolds.data(), 81);
    ActiveOverlap& entry = *candidates[i];
    if (pairs_.is_removed(entry.overlap) ||
        (has_changed_bounds(entry) != 0 && !pairs_.bounds_overlap(entry.a, entry.b))) {
      chunk.to_remove.push_back(&entry);
    } else if (time_ > 0) {
      update_pair(entry, bodies_.predict_state(entry.a, time_), bodies_.predict_state(entry.b, time_), chunk);
    } else if (may_touch(entry)) {
      update_pair(entry, bodies_.states[entry.a], bodies_.states[entry.b], chunk);
    }
  }
}

void NarrowPhase::update_entries(std::span<ActiveOverlap> entries, double time) {
  time_ = time;
  remaining_time_ = static_cast<float>(settings_.step - time);
  rest_test_ = RestTest(settings_, remaining_time_);
  const std::size_t overlaps_per_chunk =
      entries.size() < min_parallel_overlap_count
          ? min_parallel_overlap_count
          : std::clamp(entries.size() / min_chunk_count, min_overlaps_per_chunk, max_overlaps_per_chunk);
  chunk_count_ = count_chunks(entries.size(), overlaps_per_chunk);
  grow_to_size(chunks_, chunk_count_);
  const std::span<Chunk> chunks = std::span(chunks_).first(chunk_count_);
  grow_to_size(manifold_lists_, list_count_ + chunk_count_);
  for (std::size_t index = 0; index < chunk_count_; ++index)
    chunks[index].manifolds = std::move(manifold_lists_[list_count_ + index]);
  tasks_.for_each_chunk(entries, overlaps_per_chunk, [&](std::span<ActiveOverlap> chunk, std::size_t index) {
    update_chunk(chunk, chunks[index]);
  });
  // A pair's support planes come from other pairs, so all are found before any manifold is rebuilt.
  if (std::ranges::any_of(chunks, [](const Chunk& chunk) { return !chunk.seam_candidates.empty(); })) {
    tasks_.for_each(chunk_count_, [&](std::size_t index) {
      std::vector<SupportPlane>& planes = chunks[index].support_planes;
      for (SeamCandidate& candidate : chunks[index].seam_candidates) {
        candidate.first_plane = planes.size();
        find_support_planes(bodies_, pairs_, *pairs_.find_pair(candidate.entry->overlap), time, planes);
        candidate.plane_count = planes.size() - candidate.first_plane;
      }
    });
    tasks_.for_each(chunk_count_, [&](std::size_t index) { resolve_seams(chunks[index]); });
  }
  for (Chunk& chunk : chunks) {
    events_.push(chunk.events);
    manifold_lists_[list_count_++] = std::move(chunk.manifolds);
  }
}

void NarrowPhase::update_active_overlaps() {
  update_entries(pairs_.active, 0);
  // Swap-remove in descending order, which keeps the remaining entries in place.
  for (const Chunk& chunk : std::span(chunks_).first(chunk_count_) | std::views::reverse) {
    for (const ActiveOverlap* entry : chunk.to_remove | std::views::reverse)
      pairs_.remove_active(static_cast<std::size_t>(entry - pairs_.active.data()));
  }
  pairs_.clear_changed_bounds();
  for (const std::uint32_t body : bodies_.awake) bodies_.motion_bounds[body].last_step = 0;
}

void NarrowPhase::update_overlaps_of(std::span<const std::uint32_t> bodies, double time) {
  grow_to_size(is_selected_, bodies_.states.size());
  selected_overlaps_.clear();
  for (const std::uint32_t body : bodies) {
    pairs_.for_each_overlap(body, [&](const ActiveOverlap& entry, std::uint32_t other) {
      if (is_selected_[other] == 0) selected_overlaps_.push_back(entry);
    });
    is_selected_[body] = 1;
    // This update leaves the separations in the active list behind.
    bodies_.motion_bounds[body].last_step = infinity<float>;
  }
  for (const std::uint32_t body : bodies) is_selected_[body] = 0;
  update_entries(selected_overlaps_, time);
  for (const Chunk& chunk : std::span(chunks_).first(chunk_count_)) {
    for (const ActiveOverlap* entry : chunk.to_remove) pairs_.remove_overlap(entry->overlap);
  }
  pairs_.clear_changed_bounds();
}

}  // namespace orrery::detail::physics
