// The const functions of World: state accessors and spatial queries.
#include "physics/spatial_queries.hpp"
#include "physics/world_state.hpp"

namespace orrery {

using namespace detail;
using namespace detail::physics;

std::span<const Event> World::events() const { return state_->events.events(); }
std::span<const Body> World::moved() const { return state_->events.moved(); }
bool World::contains(Body body) const { return state_->bodies.slots.contains(body); }
bool World::contains(Joint joint) const { return state_->joints.slots.contains(joint); }
std::size_t World::size() const { return state_->pairs.broad_phase().size(); }
std::size_t World::awake_count() const { return state_->bodies.count_awake(); }
const WorldSettings& World::settings() const { return state_->settings; }

Transform World::pose(Body body) const { return state_->bodies.get_collider_pose(state_->get_index(body)); }
glm::dvec3 World::velocity(Body body) const { return state_->bodies.get_velocity(state_->get_index(body)); }
bool World::awake(Body body) const { return state_->bodies.states[state_->get_index(body)].is_awake(); }

glm::dvec3 World::angular_velocity(Body body) const {
  return state_->bodies.states[state_->get_index(body)].angular_velocity;
}

double World::mass(Body body) const {
  return 1 / double{state_->bodies.states[state_->get_index(body)].inverse_mass};
}

Collider World::collider(Body body) const {
  return Collider(state_->bodies.records[state_->get_index(body)].collider);
}

Transform World::smooth_pose(Body body) const {
  const State& state = *state_;
  const std::uint32_t index = state.get_index(body);
  const BodyPose& start = state.bodies.records[index].previous_pose;
  const BodyPose end = state.bodies.get_body_pose(index);
  const double fraction = state.time_accumulator < 0 ? 1 : state.time_accumulator / state.settings.step;
  return state.bodies.states[index].collider->get_pose(glm::mix(start.position, end.position, fraction),
                                                       glm::slerp(start.rotation, end.rotation, fraction));
}

std::optional<BodyHit> World::raycast(const DRay& ray, std::uint32_t mask) const {
  validate_ray(ray);
  validate_position("ray.origin", ray.origin);
  return raycast_bodies(*state_, ray, {mask});
}

std::optional<BodyHit> World::sweep(const Shape& shape, const Transform& transform,
                                    const glm::dvec3& translation, std::uint32_t mask, Body ignored) const {
  validate_position("translation", translation);
  // A sweep against a point validates the arguments, even if no body is near.
  static const Shape point_shape = Shape::sphere(0);
  const Shape& moving = shape;
  static_cast<void>(orrery::sweep(point_shape, transform, moving, transform, translation));
  const std::uint32_t ignored_index = contains(ignored) ? ignored.index : world_body;
  return sweep_bodies(*state_, shape, transform, translation, {mask, {&ignored_index, 1}});
}

void World::overlap(const Shape& shape, const Transform& transform, std::vector<Body>& results,
                    std::uint32_t mask) const {
  const DSphere bounds = shape.bounds(transform);
  results.clear();
  for_each_part_near(*state_, bounds, {mask},
                     [&](std::uint32_t body, const Shape& part_shape, const Transform& part_transform) {
                       if ((results.empty() || results.back().index != body) &&
                           intersects(part_shape, part_transform, shape, transform))
                         results.push_back(state_->bodies.get_handle(body));
                     });
}

void World::touches(Body body, std::vector<Touch>& results) const {
  const State& state = *state_;
  const std::uint32_t index = state.get_index(body);
  results.clear();
  state.pairs.for_each_pair(index, [&](const Pair& pair) {
    const std::vector<BodyState>& states = state.bodies.states;
    if (!pair.touching || pair.manifolds.empty() || states[pair.other(index)].is_sensor) return;
    Touch& touch =
        results.emplace_back(state.pairs.make_touch(pair, states[pair.bodies[0]], states[pair.bodies[1]]));
    if (touch.a != body) swap_bodies(touch);
  });
}

std::uint64_t World::hash() const {
  constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;  // 2^64 divided by the golden ratio.
  std::uint64_t hash = 0;
  for (std::uint32_t index = 0; index < state_->bodies.states.size(); ++index) {
    const BodyState& body = state_->bodies.states[index];
    const glm::dquat& rotation = state_->bodies.records[index].rotation;
    for (const glm::dvec4& values :
         {glm::dvec4(body.position, 0), glm::dvec4(rotation.x, rotation.y, rotation.z, rotation.w),
          glm::dvec4(body.velocity, 0), glm::dvec4(body.angular_velocity, 0)}) {
      for (int i = 0; i < 4; ++i)
        hash = (std::rotl(hash, 29) ^ std::bit_cast<std::uint64_t>(values[i])) * multiplier;
    }
  }
  return hash;
}

}  // namespace orrery
