// Moves a character's capsule by sweeps. Positions are those of its lowest point.
//
// The capsule stops a small distance, its skin, short of what it hits. It therefore passes over the seams
// between flush surfaces, and a sweep that starts in contact means that something has moved into it.
#pragma once

#include <orrery/physics/character.hpp>

#include "physics/character/half_spaces.hpp"
#include "physics/spatial_queries.hpp"

namespace orrery::detail::physics {

inline constexpr glm::dvec3 up_axis(0, 1, 0);

/// What a character stands on.
struct Ground {
  Body body;
  /// The contact point, and the normal there. On the edge of a step, that can be too steep to walk on.
  glm::dvec3 point;
  glm::dvec3 normal;
  /// The height of the walkable surface at or just beyond `point`, from which the next step is measured.
  double height;
};

/// Where a movement ended.
struct Movement {
  glm::dvec3 position;
  std::optional<Ground> ground{};
  /// The first hit on a surface that is not walkable.
  std::optional<BodyHit> obstacle{};
  /// Whether a surface stopped most of an upward movement.
  bool hits_ceiling = false;
};

class CharacterMover {
 public:
  CharacterMover(const Simulation& simulation, const CharacterOptions& options)
      : simulation_(simulation),
        options_(options),
        min_ground_cosine_(std::cos(options.max_slope_angle) - 1e-6),
        skin_(options.radius / 300),
        snap_distance_(options.snap_distance.value_or(options.max_step_height + options.radius / 6)) {}

  /// Starts an update of the character with the index `body`, whose shape is `capsule`.
  void begin_update(std::uint32_t body, const Shape& capsule);

  /// Moves from `start` along the horizontal `translation`, sliding along walls and up walkable slopes.
  Movement move_horizontally(const glm::dvec3& start, const glm::dvec3& translation,
                             const std::optional<Ground>& ground);
  /// Like `move_horizontally`, but also climbs a step, and then follows the ground down.
  Movement walk(const glm::dvec3& start, const glm::dvec3& translation, const Ground& ground);
  /// Moves from `start` up by `distance`, or down if that is negative, until it lands.
  Movement move_vertically(const glm::dvec3& start, double distance);
  /// Moves from `start` by `translation` through the body `platform`, which carries the character.
  glm::dvec3 carry(const glm::dvec3& start, const glm::dvec3& translation, Body platform);

  /// Returns the nearest position to `start` at which no static or kinematic body overlaps the capsule, as
  /// far as it can be reached. The bodies that still overlap it block only deeper motion for the rest of the
  /// update.
  glm::dvec3 resolve_overlaps(const glm::dvec3& start);
  /// Whether the capsule at `position` can grow by `extra_height`.
  [[nodiscard]] bool has_clearance(const glm::dvec3& position, double extra_height);

  /// Whether a sweep has started inside a body since `begin_update` or `resolve_overlaps`.
  bool has_overlap = false;

 private:
  [[nodiscard]] bool is_walkable(const glm::dvec3& normal) const { return normal.y >= min_ground_cosine_; }
  [[nodiscard]] BodyFilter get_filter() const {
    return {options_.filter.mask, ignored_bodies_, options_.filter.layers};
  }
  /// Moves from `start` toward `target`, sliding along what it hits. `on_hit(hit, half_space, target)` may
  /// change the target and add to `half_spaces_`, and returns whether to go on.
  template <class OnHit>
  glm::dvec3 slide(const glm::dvec3& start, glm::dvec3 target, const OnHit& on_hit);
  /// Returns the point of `half_spaces_` that is closest to `target`. If there is none, it only
  /// keeps the capsule from getting closer than it is at `position`.
  glm::dvec3 project_target(const glm::dvec3& target, const glm::dvec3& position);
  /// Moves from `start` down by up to `distance` to find the ground after `previous`, which can be the edge
  /// of a step. `direction` is that of the walk.
  Movement find_ground(const glm::dvec3& start, double distance, const Ground& previous,
                       const glm::dvec3& direction);
  /// Returns the height of the first surface below `point` within `distance`, if that is walkable.
  [[nodiscard]] std::optional<double> find_floor_height(const glm::dvec3& point, double distance) const;
  /// Sets `half_spaces_` to the positions that the surfaces within `margin` of the capsule at `position`
  /// allow, and ignores the bodies that overlap it.
  void collect_overlaps(const glm::dvec3& position, double margin);

  const Simulation& simulation_;
  const CharacterOptions& options_;
  double min_ground_cosine_;
  double skin_;
  double snap_distance_;
  const Shape* capsule_ = nullptr;

  /// The character's own body, followed by those that overlap it.
  std::vector<std::uint32_t> ignored_bodies_;
  /// The contact normals of those that overlap it.
  std::vector<glm::dvec3> overlap_normals_;
  std::vector<HalfSpace> half_spaces_;
  std::vector<Contact> contacts_;
};

}  // namespace orrery::detail::physics
