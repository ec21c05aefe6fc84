#pragma once

#include <orrery/geometry/sphere.hpp>
#include <orrery/scene/sprites.hpp>

#include "core/slot_pool.hpp"
#include "scene/sprites/particle_pool.hpp"

#include <list>
#include <map>

namespace orrery {

/// The sprites and emitters, indexed by `Handle::index`, and a reference-counted table of their distinct
/// animations.
struct Sprites::State {
  /// A sprite or an emitter.
  struct Entry {
    std::uint32_t animation_index = 0;
    /// Set only for an emitter, which does not use the remaining fields.
    std::optional<std::list<detail::scene::ParticlePool>::iterator> pool{};
    glm::dvec3 position{0};
    glm::vec2 size{0};
    /// Half-precision floats.
    glm::u16vec4 color{0};
    float rotation = 0;
    /// The value of `time` when the entry was added.
    double spawn_time = 0;
  };

  /// The address of an Animation's frames, and the values of its other fields.
  using AnimationKey = std::pair<const void*, std::array<float, 7>>;

  /// Allocates an entry that references `animation`, and returns its index.
  std::uint32_t add_entry(const Animation& animation);
  /// Frees entry `index` with its particles, and its animation if no other entry references it.
  void remove_entry(std::uint32_t index);
  /// Returns the entry index of `handle`. Throws Error if the handle is stale.
  [[nodiscard]] std::uint32_t get_index(Handle handle) const { return slots.get_index("handle", handle); }

  std::vector<Entry> entries;
  /// The world-space bounds of each sprite. An emitter or a free slot has an empty sphere.
  std::vector<Sphere> bounding_spheres;
  detail::SlotPool<Handle> slots;
  std::list<detail::scene::ParticlePool> pools;

  std::vector<std::optional<Animation>> animations;
  std::vector<std::size_t> animation_reference_counts;
  std::map<AnimationKey, std::uint32_t> animation_index_by_key;
  detail::IndexPool animation_indices;

  /// Incremented for each emitter, to give it a distinct random seed.
  std::uint32_t seed_counter = 0;
  /// The sum of the arguments of `advance`, in seconds.
  double time = 0;
};

}  // namespace orrery
