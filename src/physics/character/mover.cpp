#include "physics/character/mover.hpp"

namespace orrery::detail::physics {
namespace {

/// The largest number of surfaces that one movement slides along.
constexpr int max_slide_count = 8;
/// Lengths below this fraction of the skin are negligible.
constexpr double negligible_fraction = 1e-3;

glm::dvec3 get_horizontal(const glm::dvec3& vector) { return {vector.x, 0, vector.z}; }

}  // namespace

void CharacterMover::begin_update(std::uint32_t body, const Shape& capsule) {
  capsule_ = &capsule;
  ignored_bodies_.assign(1, body);
  overlap_normals_.clear();
  has_overlap = false;
}

glm::dvec3 CharacterMover::project_target(const glm::dvec3& target, const glm::dvec3& position) {
  const double tolerance = negligible_fraction * skin_;
  // Nearly opposite walls, as in a passage that narrows, would move the target far along them.
  const double max_distance = glm::distance(position, target) + 4 * skin_;
  if (const std::optional<glm::dvec3> point = project_onto_half_spaces(target, half_spaces_, tolerance);
      point && glm::distance(*point, target) <= max_distance)
    return *point;
  for (HalfSpace& half_space : half_spaces_) {
    if (glm::dot(half_space.normal, position - half_space.point) < 0) half_space.point = position;
  }
  return project_onto_half_spaces(target, half_spaces_, tolerance).value_or(position);
}

template <class OnHit>
glm::dvec3 CharacterMover::slide(const glm::dvec3& start, glm::dvec3 target, const OnHit& on_hit) {
  half_spaces_.clear();
  for (const glm::dvec3& normal : overlap_normals_) half_spaces_.push_back({normal, start});
  glm::dvec3 position = start;
  for (int count = 0; count < max_slide_count; ++count) {
    const glm::dvec3 path = project_target(target, position) - position;
    const double length = glm::length(path);
    if (length < negligible_fraction * skin_) break;
    // The sweep looks past the end of the path, which could otherwise be exactly on a surface.
    const glm::dvec3 sweep_path = (1 + 2 * skin_ / length) * path;
    const std::optional<BodyHit> hit =
        sweep_bodies(simulation_, *capsule_, {position}, sweep_path, get_filter());
    if (!hit) return position + path;
    if (hit->t == 0) {
      has_overlap = true;
      break;
    }
    const HalfSpace half_space{hit->normal, position + hit->t * sweep_path + skin_ * hit->normal};
    half_spaces_.push_back(half_space);
    const double clearance = glm::dot(hit->normal, position - half_space.point);
    position += std::clamp(clearance / std::max(-glm::dot(hit->normal, path), 1e-300), 0.0, 1.0) * path;
    if (!on_hit(*hit, half_space, target)) break;
  }
  return position;
}

Movement CharacterMover::move_horizontally(const glm::dvec3& start, const glm::dvec3& translation,
                                           const std::optional<Ground>& ground) {
  // On a slope, the horizontal speed and direction stay as they are.
  const auto raise = [](glm::dvec3& target, const glm::dvec3& point, const HalfSpace& slope) {
    target.y += std::max(glm::dot(slope.normal, slope.point - point) / slope.normal.y, 0.0);
  };
  Movement movement{};
  glm::dvec3 first_target = start + translation;
  if (ground && is_walkable(ground->normal)) raise(first_target, first_target, {ground->normal, start});
  movement.position =
      slide(start, first_target, [&](const BodyHit& hit, const HalfSpace& half_space, glm::dvec3& target) {
        if (is_walkable(hit.normal)) {
          raise(target, target, half_space);
          return true;
        }
        if (!movement.obstacle) movement.obstacle = hit;
        if (hit.normal.y <= 0) return true;
        // A steep slope acts as a vertical wall, or walking against it would climb it.
        const glm::dvec3 outward = get_horizontal(hit.normal);
        half_spaces_.push_back(
            {glm::normalize(outward), half_space.point + skin_ * (outward / length2(outward) - hit.normal)});
        target.y = start.y;
        return true;
      });
  return movement;
}

Movement CharacterMover::move_vertically(const glm::dvec3& start, double distance) {
  Movement movement{};
  movement.position = slide(start, start + distance * up_axis,
                            [&](const BodyHit& hit, const HalfSpace& /*half_space*/, glm::dvec3& /*target*/) {
                              if (distance < 0 && is_walkable(hit.normal)) {
                                movement.ground = {hit.body, hit.point, hit.normal, hit.point.y};
                                return false;
                              }
                              if (!movement.obstacle) movement.obstacle = hit;
                              return true;
                            });
  // Steep surfaces that together stop the fall, as in a gully, are ground too. Otherwise it could never
  // leave.
  if (distance < 0 && !movement.ground && (movement.obstacle || !overlap_normals_.empty()) &&
      project_target(movement.position - options_.radius * up_axis, movement.position).y >
          movement.position.y - 2 * skin_) {
    const Body body =
        movement.obstacle ? movement.obstacle->body : simulation_.bodies.get_handle(ignored_bodies_.back());
    const glm::dvec3 point = movement.obstacle ? movement.obstacle->point : movement.position;
    movement.ground = {body, point, up_axis, movement.position.y};
  }
  return movement;
}

std::optional<double> CharacterMover::find_floor_height(const glm::dvec3& point, double distance) const {
  const std::optional<BodyHit> hit = raycast_bodies(simulation_, {point, -up_axis, distance}, get_filter());
  return hit && hit->t > 0 && is_walkable(hit->normal) ? std::optional(hit->point.y) : std::nullopt;
}

Movement CharacterMover::find_ground(const glm::dvec3& start, double distance, const Ground& previous,
                                     const glm::dvec3& direction) {
  const double max_height = previous.height + options_.max_step_height + 2 * skin_;
  std::optional<Ground> ground;
  bool is_steep = false;
  const glm::dvec3 position =
      slide(start, start - distance * up_axis,
            [&](const BodyHit& hit, const HalfSpace& /*half_space*/, glm::dvec3& /*target*/) {
              if (is_walkable(hit.normal)) {
                ground = {hit.body, hit.point, hit.normal, hit.point.y};
                return false;
              }
              is_steep = true;
              if (hit.normal.y <= 0 || hit.point.y > max_height) return true;
              // On the edge of a step, the normal is steep, but the surface beyond the edge is walkable.
              const glm::dvec3 outward = glm::normalize(get_horizontal(hit.normal));
              glm::dvec3 probe = hit.point - options_.radius / 3 * outward;
              probe.y = hit.point.y + options_.max_step_height + 2 * skin_;
              const std::optional<double> height = find_floor_height(probe, 2 * (probe.y - hit.point.y));
              if (!height || *height > max_height) return true;
              // A character that walks off a ledge falls, unless there is a floor to step down to.
              if (glm::dot(direction, outward) > 0 &&
                  !find_floor_height(hit.point + options_.radius / 3 * outward, snap_distance_))
                return true;
              ground = {hit.body, hit.point, hit.normal, std::max(*height, hit.point.y)};
              return false;
            });
  if (ground) return {position, ground};
  // This covers a gully, and a body that overlaps the capsule from below.
  return is_steep || !overlap_normals_.empty() ? Movement{start, move_vertically(start, -4 * skin_).ground}
                                               : Movement{start};
}

Movement CharacterMover::walk(const glm::dvec3& start, const glm::dvec3& translation, const Ground& ground) {
  const Movement level = move_horizontally(start, translation, ground);
  const auto get_progress = [&](const Movement& movement) {
    return glm::dot(movement.position - level.position, translation);
  };
  if (level.obstacle && options_.max_step_height > 0) {
    const double rise = ground.height + options_.max_step_height + 2 * skin_ - start.y;
    const glm::dvec3 raised = slide(start, start + rise * up_axis, [](auto&&...) { return false; });
    const Movement forward = move_horizontally(raised, translation, std::nullopt);
    const double min_progress = 0.01 * length2(translation);
    if (get_progress(forward) > min_progress) {
      Movement landed =
          find_ground(forward.position, forward.position.y - start.y + 2 * skin_, ground, translation);
      landed.obstacle = forward.obstacle;
      if (landed.ground && get_progress(landed) > min_progress &&
          landed.ground->height <= ground.height + options_.max_step_height + 2 * skin_)
        return landed;
    }
  }
  // The distance covers the steepest slope, so that the character follows it down at any speed.
  const double slope_drop = glm::length(translation) * std::tan(options_.max_slope_angle);
  Movement landed = find_ground(level.position,
                                std::max(snap_distance_, slope_drop + level.position.y - start.y) + 2 * skin_,
                                ground, translation);
  landed.obstacle = level.obstacle;
  return landed;
}

glm::dvec3 CharacterMover::carry(const glm::dvec3& start, const glm::dvec3& translation, Body platform) {
  ignored_bodies_.push_back(platform.index);
  const glm::dvec3 position = slide(start, start + translation, [](auto&&...) { return true; });
  ignored_bodies_.pop_back();
  return position;
}

bool CharacterMover::has_clearance(const glm::dvec3& position, double extra_height) {
  const glm::dvec3 raised =
      slide(position, position + (extra_height + skin_) * up_axis, [](auto&&...) { return false; });
  return raised.y >= position.y + extra_height + skin_ / 2 &&
         glm::length(get_horizontal(raised - position)) < skin_;
}

void CharacterMover::collect_overlaps(const glm::dvec3& position, double margin) {
  const DSphere bounds = capsule_->bounds({position});

  const std::array own_body{ignored_bodies_[0]};
  ignored_bodies_.resize(1);
  overlap_normals_.clear();
  half_spaces_.clear();
  for_each_part_near(
      simulation_, {bounds.center, bounds.radius + margin},
      {options_.filter.mask, own_body, options_.filter.layers},
      [&](std::uint32_t body, const Shape& shape, const Transform& transform) {
        const BodyType type = simulation_.bodies.states[body].type;
        contacts(shape, transform, *capsule_, {position}, contacts_, margin);
        for (const Contact& contact : contacts_) {
          // The character's body pushes a dynamic one out, so the character need not move.
          if (type != BodyType::dynamic)
            half_spaces_.push_back({contact.normal, position + (contact.depth + skin_) * contact.normal});
          if (contact.depth < -negligible_fraction * skin_) continue;

          if (ignored_bodies_.back() != body) ignored_bodies_.push_back(body);
          overlap_normals_.push_back(contact.normal);
        }
      });
}

glm::dvec3 CharacterMover::resolve_overlaps(const glm::dvec3& start) {
  constexpr int max_iterations = 4;
  glm::dvec3 position = start;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    collect_overlaps(position, options_.radius);
    const std::optional<glm::dvec3> target =
        project_onto_half_spaces(position, half_spaces_, negligible_fraction * skin_);
    if (overlap_normals_.empty() || !target || *target == position) break;
    // The half-spaces cover this distance, so the capsule cannot pass a surface of the bodies that it
    // ignores.
    const glm::dvec3 offset = *target - position;
    overlap_normals_.clear();
    position = slide(position, position + std::min(options_.radius / glm::length(offset), 1.0) * offset,
                     [](auto&&...) { return true; });
  }
  collect_overlaps(position, skin_);
  // To ignore a static body, which may be the whole level, would let the character pass through its walls.
  std::erase_if(ignored_bodies_,
                [&](std::uint32_t body) { return simulation_.bodies.states[body].type == BodyType::fixed; });
  has_overlap = false;
  return position;
}

}  // namespace orrery::detail::physics
