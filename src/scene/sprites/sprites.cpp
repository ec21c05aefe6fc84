#include <orrery/bounds/enclosing_sphere.hpp>
#include <orrery/bounds/sphere_ops.hpp>

#include "core/assert.hpp"
#include "geometry/validate.hpp"
#include "scene/sprites/sprite_state.hpp"
#include "scene/validate.hpp"

#include <glm/gtc/packing.hpp>

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

/// The valid range of sizes, speeds, rates and colours. Its limit keeps their products finite in float.
constexpr Interval magnitude_range = Interval::closed(0, 1e9);

/// Validates `color`, the field `name`, and converts it to half-precision floats with alpha clamped to 1.
glm::u16vec4 pack_color(const char* name, const glm::vec4& color) {
  constexpr float max_channel = 6e4F;  // The largest finite half-precision float is 65,504.
  validate_components(name, color, magnitude_range);
  return glm::packHalf(glm::min(color, {max_channel, max_channel, max_channel, 1}));
}

void validate_direction(const char* name, const glm::vec3& direction) {
  if (!std::isnormal(length2(direction))) throw_invalid_vector(name, "finite and nonzero", direction);
}

void validate_animation(const Animation& animation) {
  validate_range("Animation::frames_per_second", animation.frames_per_second, magnitude_range);
  validate_range("Animation::softness", animation.softness, magnitude_range);
  validate_range("Animation::additive", animation.additive, Interval::unit());
  if (animation.axis) validate_direction("Animation::axis", *animation.axis);
}

void validate_emitter(const Emitter& emitter) {
  validate_animation(emitter.animation);
  validate_float_range("Emitter::position", emitter.position);
  validate_range("Emitter::rate", emitter.rate, magnitude_range);
  validate_range("Emitter::radius", emitter.radius, magnitude_range);
  validate_range("Emitter::spread", emitter.spread, magnitude_range, "radians");
  validate_components("Emitter::speed", emitter.speed, magnitude_range);
  if (!magnitude_range.contains(glm::length(emitter.acceleration)))
    throw_invalid_vector("Emitter::acceleration", "finite, with a length of at most 1e9",
                         emitter.acceleration);
  validate_range("Emitter::drag", emitter.drag, magnitude_range);
  validate_range("Emitter::spin", emitter.spin, magnitude_range, "radians/s");
  validate_components("Emitter::size", emitter.size, magnitude_range);
  validate_range("Emitter::duration", emitter.duration, Interval::closed(0, Interval::unbounded), "s");
  if (const glm::vec2 lifetime = emitter.lifetime;
      !(lifetime.x >= 1e-6F && lifetime.x <= lifetime.y && lifetime.y <= 1e6F))
    throw_invalid_vector("Emitter::lifetime", "(min, max) with 1e-6 <= min <= max <= 1e6 s", lifetime);
  validate_direction("Emitter::direction", emitter.direction);
  if (const double particle_count = count_max_live_particles(emitter);
      particle_count > Sprites::max_particles) {
    throw_error("Emitter::burst + rate * lifetime must be at most {} million particles, got {:.0f}",
                Sprites::max_particles / 1'000'000, particle_count);
  }
}

/// Returns a Sprites::State::AnimationKey. Equal animations have equal keys.
auto make_animation_key(const Animation& animation) {
  const glm::vec3 axis = animation.axis.value_or(glm::vec3(0));
  return std::pair<const void*, std::array<float, 7>>(
      animation.flipbook.frames().get(), {animation.frames_per_second, animation.loop ? 1.0F : 0,
                                          animation.additive, animation.softness, axis.x, axis.y, axis.z});
}

/// Returns a sphere that encloses a billboard in any orientation. Throws Error if `position`, the parameter
/// `position_name`, is not finite.
Sphere compute_sprite_bounds(const char* position_name, const glm::dvec3& position, const glm::vec2& size) {
  validate_finite(position_name, position);
  return to_float({position, glm::length(size) / 2});
}

}  // namespace

std::uint32_t Sprites::State::add_entry(const Animation& animation) {
  const auto [iterator, is_new] = animation_index_by_key.try_emplace(make_animation_key(animation));
  std::uint32_t& animation_index = iterator->second;
  if (is_new) {
    animation_index = animation_indices.allocate(animations, animation_reference_counts);
    animations[animation_index] = animation;
  }
  ++animation_reference_counts[animation_index];
  const std::uint32_t index = slots.allocate(entries, bounding_spheres).index;
  entries[index] = {.animation_index = animation_index, .spawn_time = time};
  return index;
}

void Sprites::State::remove_entry(std::uint32_t index) {
  const Entry& entry = entries[index];
  std::optional<Animation>& animation = animations[entry.animation_index];
  std::size_t& reference_count = animation_reference_counts[entry.animation_index];
  ORRERY_ASSERT(reference_count > 0);
  if (--reference_count == 0 && animation) {
    animation_index_by_key.erase(make_animation_key(*animation));
    animation.reset();
    animation_indices.release(entry.animation_index);
  }
  if (entry.pool) pools.erase(*entry.pool);
  entries[index] = {};
  bounding_spheres[index] = {};
  slots.release(index);
}

Sprites::Sprites() : state_(std::make_unique<State>()) {}
Sprites::Sprites(Sprites&& other) noexcept = default;
Sprites& Sprites::operator=(Sprites&& other) noexcept = default;
Sprites::~Sprites() = default;

Sprites::Handle Sprites::add(const Sprite& sprite) {
  validate_animation(sprite.animation);
  validate_components("Sprite::size", sprite.size, magnitude_range);
  validate_range("Sprite::rotation", sprite.rotation, Interval::closed(-1e9, 1e9), "radians");
  const Sphere sphere = compute_sprite_bounds("Sprite::position", sprite.position, sprite.size);
  const glm::u16vec4 color = pack_color("Sprite::color", sprite.color);

  const std::uint32_t index = state_->add_entry(sprite.animation);
  State::Entry& entry = state_->entries[index];
  entry.position = sprite.position;
  entry.size = sprite.size;
  entry.color = color;
  entry.rotation = sprite.rotation;
  state_->bounding_spheres[index] = sphere;
  return state_->slots.get_handle(index);
}

Sprites::Handle Sprites::add(const Emitter& emitter) {
  // 2^32 divided by the golden ratio. It decorrelates the sequences of consecutive seeds.
  constexpr std::uint32_t seed_multiplier = 0x9E3779B9U;
  validate_emitter(emitter);
  const std::uint64_t seed = std::uint64_t{state_->seed_counter + 1} * seed_multiplier;
  ParticlePool pool{emitter, 0, emitter.position, std::minstd_rand(seed)};

  // With `end_color` valid, `pack_color` can only fail because of `color`.
  validate_components("Emitter::end_color", emitter.end_color, magnitude_range);
  for (std::size_t i = 0; i < pool.color_ramp.size(); ++i) {
    const float age = static_cast<float>(i) / ParticlePool::max_ramp_index;
    pool.color_ramp[i] = pack_color("Emitter::color", glm::mix(emitter.color, emitter.end_color, age));
  }
  for (std::uint32_t i = 0; i < emitter.burst; ++i) pool.spawn_particle(0);

  ++state_->seed_counter;
  const std::uint32_t index = state_->add_entry(emitter.animation);
  pool.slot = index;
  state_->entries[index].pool = state_->pools.insert(state_->pools.end(), std::move(pool));
  return state_->slots.get_handle(index);
}

void Sprites::move(Handle handle, const glm::dvec3& position) {
  const std::uint32_t index = state_->get_index(handle);
  State::Entry& entry = state_->entries[index];
  // An emitter needs no sphere, but this also validates `position`.
  const Sphere sphere = compute_sprite_bounds("position", position, entry.size);
  if (entry.pool) {
    (*entry.pool)->emitter.position = position;
  } else {
    entry.position = position;
    state_->bounding_spheres[index] = sphere;
  }
}

void Sprites::remove(Handle handle) { state_->remove_entry(state_->get_index(handle)); }

bool Sprites::contains(Handle handle) const { return state_->slots.contains(handle); }

std::size_t Sprites::size() const {
  std::size_t count = state_->slots.live_count() - state_->pools.size();
  for (const ParticlePool& pool : state_->pools) count += pool.size();
  return count;
}

DSphere Sprites::bounds() const {
  std::vector<DSphere> spheres(state_->bounding_spheres.begin(), state_->bounding_spheres.end());
  for (const ParticlePool& pool : state_->pools) {
    const Emitter& emitter = pool.emitter;
    const float max_speed = std::max(emitter.speed.x, emitter.speed.y);
    const float max_lifetime = emitter.lifetime.y;
    const float max_size = std::max(emitter.size.x, emitter.size.y);
    // A rational approximation of the distance covered under drag, exact for zero drag.
    const double travel_distance = max_speed * max_lifetime / (1 + emitter.drag * max_lifetime);
    spheres.push_back({emitter.position, emitter.radius + travel_distance + max_size});
  }
  return enclosing_sphere(spheres);
}

void Sprites::advance(double seconds) {
  validate_range("seconds", static_cast<float>(seconds), magnitude_range);
  state_->time += seconds;
  for (auto iterator = state_->pools.begin(); iterator != state_->pools.end();) {
    ParticlePool& pool = *iterator++;  // Incremented first, because `remove_entry` erases the pool.
    pool.advance(seconds);
    if (pool.is_finished()) state_->remove_entry(pool.slot);
  }
}

}  // namespace orrery
