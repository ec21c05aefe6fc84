#include "physics/contact/pair_manager.hpp"

#include <orrery/bounds/sphere_ops.hpp>

#include "collision/broad_phase/sphere_bvh.hpp"

namespace orrery::detail::physics {
namespace {

constexpr std::size_t bodies_per_chunk = 32;

}  // namespace

void PairManager::add_body(std::uint32_t body) {
  const BroadPhase::Handle handle = broad_phase_.add({}, bodies_.records[body].filter);
  grow_to_size(body_by_handle_, handle.index + 1);
  body_by_handle_[handle.index] = body;
  grow_to_size(handles_, body + 1);
  grow_with_slack(proxies_, body + 1);
  grow_to_size(bounds_changed_, body + 1);
  grow_to_size(first_overlaps_, body + 1);
  grow_to_size(is_static_, body + 1);
  is_static_[body] = bodies_.states[body].type == BodyType::fixed ? 1 : 0;
  handles_[body] = handle;
  first_overlaps_[body] = no_index;
}

void PairManager::remove_body(std::uint32_t body) {
  reset_overlaps(body);
  broad_phase_.remove(handles_[body]);
  proxies_[body] = {};
}

void PairManager::set_filter(std::uint32_t body, const Filter& filter) {
  bodies_.records[body].filter = filter;
  broad_phase_.set_filter(handles_[body], filter);
  reset_overlaps(body);
}

bool PairManager::fit_bounds(std::uint32_t body) {
  BodyState& state = bodies_.states[body];
  const glm::vec3 acceleration =
      state.is_dynamic() ? bodies_.get_external_acceleration(body) : state.acceleration;
  const float free_fall_fraction = bodies_.records[body].free_fall_fraction;
  state.acceleration = free_fall_fraction * acceleration;
  const double time = bodies_.clocks[body];
  const auto duration = static_cast<float>(settings_.step - time);
  const float speed_distance = glm::length(state.velocity) * duration;
  const float acceleration_distance = glm::length(acceleration) * duration * duration;
  const float distance = speed_distance + acceleration_distance;
  // No rotation moves a point by more than the body's diameter.
  const float angle = std::min(glm::length(state.get_shape_angular_velocity()) * duration, 2.0F);
  MotionBound& motion_bound = bodies_.motion_bounds[body];
  motion_bound.next_step = distance + angle * state.radius;
  // The spin of a wheel changes its contacts as soon as it wobbles.
  const float full_angle =
      state.symmetry == Symmetry::axial ? glm::length(state.angular_velocity) * duration : angle;
  motion_bound.expected_step =
      speed_distance + free_fall_fraction * acceleration_distance + full_angle * state.radius;

  FatBounds& bounds = proxies_[body].bounds;
  const double contact_radius = state.radius * (1 + contact_tolerance);
  if (speed_distance > state.radius) {
    const double radius =
        contact_radius + state.radius / 2 + acceleration_distance + 0x1p-20 * speed_distance;
    bounds = {to_float({state.position, radius}), state.velocity, static_cast<float>(time)};
    return true;
  }
  const double required_radius = contact_radius + distance;
  const double margin = state.type == BodyType::fixed ? 0 : 0.08 * state.radius + distance;
  const double slack = bounds.sphere.radius - required_radius -
                       glm::distance(glm::dvec3(bounds.sphere.center), state.position);
  // Bounds shrink only between steps, where `duration` is representative.
  const bool is_too_large =
      time == 0 && bounds.sphere.radius >= required_radius + 2 * margin + 0x1p-21 * max_abs(state.position);
  if (slack >= 0 && !is_too_large && bounds.velocity == glm::vec3(0)) return false;
  bounds = {to_float(
      {state.position + glm::dvec3(duration * state.velocity), (required_radius + margin) * (1 + 0x1p-20)})};
  return true;
}

Sphere PairManager::get_swept_sphere(const FatBounds& bounds) const {
  if (bounds.velocity == glm::vec3(0)) return bounds.sphere;
  const glm::dvec3 half_sweep = (settings_.step - bounds.start_time) / 2 * glm::dvec3(bounds.velocity);
  return to_float({glm::dvec3(bounds.sphere.center) + half_sweep,
                   (bounds.sphere.radius + glm::length(half_sweep)) * (1 + 0x1p-20)});
}

bool PairManager::bounds_overlap(std::uint32_t a, std::uint32_t b, FatBounds Proxy::* member) const {
  if (is_static_[b] != 0) std::swap(a, b);
  const FatBounds& first = proxies_[a].*member;
  const FatBounds& second = proxies_[b].*member;
  glm::dvec3 offset = glm::dvec3(second.sphere.center) - glm::dvec3(first.sphere.center);
  if (first.velocity != glm::vec3(0) || second.velocity != glm::vec3(0)) {
    // Find the closest approach during the time for which both bounds are valid.
    const double start_time = std::max(first.start_time, second.start_time);
    offset += (start_time - second.start_time) * glm::dvec3(second.velocity) -
              (start_time - first.start_time) * glm::dvec3(first.velocity);
    const glm::dvec3 translation =
        (settings_.step - start_time) * (glm::dvec3(second.velocity) - glm::dvec3(first.velocity));
    offset += find_closest_fraction(offset, translation) * translation;
  }
  const double radius_sum = double{first.sphere.radius} + second.sphere.radius;
  if (!(radius_sum >= 0 && length2(offset) <= radius_sum * radius_sum)) return false;
  if (is_static_[a] == 0) return true;
  const BodyState& state = bodies_.states[a];
  // The bounding sphere of a floor or a wall overlaps almost everything, so also test the static body's box.
  // This is consistent with `searched_bounds`, because a static body resets its overlaps when it moves.
  const DSphere swept = get_swept_sphere(second);
  const glm::dvec3 center = glm::conjugate(state.contact_frame) * (swept.center - state.position);
  return state.collider->box.get_squared_distance(center) <= swept.radius * swept.radius;
}

void PairManager::mark_bounds_changed(std::uint32_t body) {
  broad_phase_.move(handles_[body], get_swept_sphere(proxies_[body].bounds));
  if (std::exchange(bounds_changed_[body], 1) == 0) changed_bodies_.push_back(body);
}

void PairManager::clear_changed_bounds() {
  for (const std::uint32_t body : changed_bodies_) {
    bounds_changed_[body] = 0;
    if (!bodies_.states[body].is_awake()) bodies_.motion_bounds[body].last_step = 0;
  }
  changed_bodies_.clear();
}

bool PairManager::should_collide(std::uint32_t a, std::uint32_t b) const {
  const BodyState& first = bodies_.states[a];
  const BodyState& second = bodies_.states[b];
  if (first.is_sensor || second.is_sensor) {
    if (first.is_sensor == second.is_sensor || (first.is_sensor ? second : first).type == BodyType::fixed)
      return false;
  } else if (!first.is_dynamic() && !second.is_dynamic()) {
    return false;
  }
  const BodyRecord& record_a = bodies_.records[a];
  const BodyRecord& record_b = bodies_.records[b];
  return filters_match(record_a.filter, record_b.filter) && record_a.ignored_body != b &&
         record_b.ignored_body != a && !joints_.disables_collision(a, b);
}

void PairManager::find_new_overlaps(std::uint32_t body, Chunk& chunk) const {
  broad_phase_.query(get_swept_sphere(proxies_[body].bounds), chunk.query_results,
                     bodies_.records[body].filter.mask);
  const auto start = static_cast<std::ptrdiff_t>(chunk.new_overlaps.size());
  for (const BroadPhase::Handle handle : chunk.query_results) {
    const std::uint32_t other = get_body(handle);
    if (has_changed_bounds(other) && other <= body) continue;
    if (!bounds_overlap(body, other, &Proxy::searched_bounds) && bounds_overlap(body, other) &&
        should_collide(body, other))
      chunk.new_overlaps.push_back({body, other});
  }
  // The order of query results depends on earlier queries of the broad phase, so sort for determinism.
  std::sort(chunk.new_overlaps.begin() + start, chunk.new_overlaps.end());
}

void PairManager::find_overlaps(TaskRunner& tasks) {
  const std::size_t chunk_count = count_chunks(changed_bodies_.size(), bodies_per_chunk);
  grow_to_size(chunks_, chunk_count);
  tasks.for_each_chunk(std::span(changed_bodies_), bodies_per_chunk, [&](auto bodies, std::size_t index) {
    chunks_[index].new_overlaps.clear();
    for (const std::uint32_t body : bodies) find_new_overlaps(body, chunks_[index]);
  });
  for (const std::uint32_t body : changed_bodies_) proxies_[body].searched_bounds = proxies_[body].bounds;
  for (const Chunk& chunk : std::span(chunks_).first(chunk_count)) {
    for (const auto& [a, b] : chunk.new_overlaps) add_overlap(a, b);
  }
}

void PairManager::restore_overlap(std::uint32_t a, std::uint32_t b) {
  if (a != world_body && b != world_body && bounds_overlap(a, b, &Proxy::searched_bounds) &&
      should_collide(a, b))
    add_overlap(a, b);
}

void PairManager::remove_disabled_overlaps(std::uint32_t body) {
  for_each_overlap(body, [&](const ActiveOverlap& entry, std::uint32_t other) {
    if (!should_collide(body, other)) remove_overlap(entry.overlap);
  });
}

void PairManager::set_ignored_body(std::uint32_t body, std::uint32_t ignored_body) {
  const std::uint32_t previous = std::exchange(bodies_.records[body].ignored_body, ignored_body);
  if (previous == ignored_body) return;
  restore_overlap(body, previous);
  remove_disabled_overlaps(body);
}

void PairManager::add_overlap(std::uint32_t a, std::uint32_t b) {
  ORRERY_ASSERT(a != b && bodies_.states[a].collider != nullptr && bodies_.states[b].collider != nullptr);
  const std::size_t count = overlap_indices_.live_count() + 1;
  reserve_with_slack(overlaps_, count);
  reserve_with_slack(statuses_, count);
  pairs_.set_max_count(count);
  const std::uint32_t index = overlap_indices_.allocate(overlaps_, statuses_);
  statuses_[index] = {};
  if (bodies_.states[a].radius < bodies_.states[b].radius) std::swap(a, b);
  Overlap& overlap = overlaps_[index];
  overlap.bodies = {a, b};
  for (const int side : {0, 1}) {
    const std::uint32_t next = std::exchange(first_overlaps_[overlap.bodies[side]], index);
    overlap.links[side] = {no_index, next};
    if (next != no_index) get_link(next, overlap.bodies[side]).previous = index;
  }
  activate({a, b, index});
}

void PairManager::remove_overlap(std::uint32_t overlap) {
  ORRERY_ASSERT(!is_removed(overlap));
  if (const Pair* pair = find_pair(overlap)) {
    if (pair->touching) events_.push(make_end_event(*pair));
    release_pair(overlap);
  }
  for (const int side : {0, 1}) {
    const std::uint32_t body = overlaps_[overlap].bodies[side];
    const auto [previous, next] = overlaps_[overlap].links[side];
    std::uint32_t& forward_link =
        previous == no_index ? first_overlaps_[body] : get_link(previous, body).next;
    ORRERY_ASSERT(forward_link == overlap);
    forward_link = next;
    if (next != no_index) get_link(next, body).previous = previous;
  }
  statuses_[overlap].is_removed = true;
  // The index of an active overlap is released together with its entry in `active`.
  if (!statuses_[overlap].is_active) overlap_indices_.release(overlap);
}

void PairManager::reset_overlaps(std::uint32_t body) {
  while (first_overlaps_[body] != no_index) remove_overlap(first_overlaps_[body]);
  proxies_[body].searched_bounds = {};
  mark_bounds_changed(body);
}

void PairManager::activate(const ActiveOverlap& entry) {
  ORRERY_ASSERT(!is_removed(entry.overlap));
  if (!std::exchange(statuses_[entry.overlap].is_active, true)) append_with_slack(active, entry);
}

void PairManager::remove_active(std::size_t index) {
  const std::uint32_t overlap = active[index].overlap;
  ORRERY_ASSERT(statuses_[overlap].is_active);
  statuses_[overlap].is_active = false;
  if (is_removed(overlap)) {
    overlap_indices_.release(overlap);
  } else {
    remove_overlap(overlap);
  }
  active[index] = active.back();
  active.pop_back();
}

void PairManager::deactivate_sleeping_overlaps() {
  std::erase_if(active, [&](const ActiveOverlap& entry) {
    const bool is_needed = bodies_.states[entry.a].is_awake() || bodies_.states[entry.b].is_awake() ||
                           has_changed_bounds(entry.a) || has_changed_bounds(entry.b);
    if (is_needed) return false;
    statuses_[entry.overlap].is_active = false;
    if (is_removed(entry.overlap)) overlap_indices_.release(entry.overlap);
    return true;
  });
}

Touch PairManager::make_touch(const Pair& pair, const BodyState& a, const BodyState& b) const {
  ORRERY_ASSERT(!pair.manifolds.empty());
  glm::vec3 position_sum(0);
  glm::vec3 normal(0);
  float weight_sum = 0;
  for (const Manifold& manifold : pair.manifolds) {
    const float weight = std::max(manifold.impulse, 0.0F) + 1e-20F;
    // Average the points near the deepest one. Their forces cannot be the weights, because an impact may have
    // ended before the last substep.
    for (const Manifold::Point& point : manifold.get_points()) {
      if (point.separation > manifold.points[0].separation + get_contact_tolerance(b)) continue;
      position_sum += weight * (point.position + manifold.shift);
      weight_sum += weight;
    }
    normal += weight * manifold.normal;
  }
  const glm::dvec3 direction = normal == glm::vec3(0) ? pair.manifolds[0].normal : normal;
  Touch touch{bodies_.get_handle(pair.bodies[0]), bodies_.get_handle(pair.bodies[1]),
              b.position + a.contact_frame * glm::dvec3(position_sum / weight_sum),
              glm::normalize(a.contact_frame * direction), pair.impulse};
  if (b.is_sensor) swap_bodies(touch);
  return touch;
}

Event PairManager::make_end_event(const Pair& pair) const {
  const int first = bodies_.states[pair.bodies[1]].is_sensor ? 1 : 0;
  return {
      {bodies_.get_handle(pair.bodies[first]), bodies_.get_handle(pair.bodies[1 - first])},
      bodies_.states[pair.bodies[first]].is_sensor ? Event::Kind::sensor_left : Event::Kind::contact_ended};
}

}  // namespace orrery::detail::physics
