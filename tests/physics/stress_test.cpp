// Random valid calls, with values up to the documented limits, must leave the world finite.
#include "physics/property_fixture.hpp"

namespace orrery::test {
namespace {

/// Applies random calls to a world. The fraction of extreme values differs between trials.
class RandomCaller {
 public:
  explicit RandomCaller(Trial& trial)
      : trial_(trial),
        random_(trial.random),
        world_(trial.world),
        extreme_fraction_(random_.log_uniform(0.02, 0.5)) {
    const int substep_count = static_cast<int>(draw_magnitude(1, 8, 1024));
    world_ = World({.gravity = draw_vector(10, 1e6),
                    .step = draw_magnitude(1.001e-5 * substep_count, 1.0 / 60, 1),
                    .substeps = substep_count,
                    .threads = 1});
    add_body(BodyType::dynamic);
  }

  void apply_call() {
    const Body body = bodies[random_.index(bodies.size())];
    const bool is_dynamic = std::isfinite(world_.mass(body));
    switch (random_.index(10)) {
      case 0: add_body(static_cast<BodyType>(random_.index(3))); break;
      case 1:
      case 2: add_body(BodyType::dynamic); break;
      case 3: world_.set_pose(body, {draw_vector(1, 1e12), random_.rotation()}); break;
      case 4:
        if (is_dynamic) world_.set_velocity(body, draw_vector(5, 1e7));
        break;
      case 5:
        if (is_dynamic) world_.add_force(body, world_.mass(body) * draw_vector(10, 1e6));
        break;
      case 6:
        if (bodies.size() == 1) break;
        world_.remove(body);
        std::erase(bodies, body);
        break;
      default:
        if (is_dynamic) add_joint(body);
    }
  }

  std::vector<Body> bodies;

 private:
  /// Returns `typical`, or an extreme value: `min`, `max` or one between them.
  double draw_magnitude(double min, double typical, double max) {
    if (random_.uniform() > extreme_fraction_) return typical;
    return std::array{min, max, random_.log_uniform(min, max)}[random_.index(3)];
  }
  glm::dvec3 draw_vector(double typical, double max) {
    const double magnitude = draw_magnitude(1e-12, typical, max);
    return magnitude * random_.in_cube();
  }
  float draw_coefficient(double typical) { return static_cast<float>(draw_magnitude(1e-12, typical, 1e6)); }
  glm::bvec3 draw_locks() { return {random_.index(8) == 0, random_.index(8) == 0, random_.index(8) == 0}; }

  void add_body(BodyType type) {
    trial_.size = draw_magnitude(1.1e-6, 1, 1e8);
    const double velocity_scale = type == BodyType::fixed ? 0 : 1;
    bodies.push_back(
        world_.add(trial_.draw_shape(), {.type = type,
                                         .position = draw_vector(1, 1e12),
                                         .rotation = random_.rotation(),
                                         .velocity = velocity_scale * draw_vector(5, 1e7),
                                         .angular_velocity = velocity_scale * draw_vector(5, 1e7),
                                         .mass = draw_magnitude(1e-12, 10, 1e15),
                                         .friction = draw_coefficient(0.5),
                                         .restitution = static_cast<float>(random_.index(3)) / 2,
                                         .rolling_resistance = draw_coefficient(0),
                                         .damping = draw_coefficient(0),
                                         .angular_damping = draw_coefficient(0),
                                         .gravity_scale = draw_coefficient(1),
                                         .sensor = random_.index(10) == 0,
                                         .lock_translation = draw_locks(),
                                         .lock_rotation = draw_locks()}));
  }

  void add_joint(Body body) {
    using enum JointOptions::Type;
    const Body other = bodies[random_.index(bodies.size())];
    const glm::dvec3 center = world_.pose(body).position;
    JointOptions options{.type = static_cast<JointOptions::Type>(random_.index(5)),
                         .anchor = center + draw_vector(1, 4e4),
                         .other_anchor = center + draw_vector(1, 4e4),
                         .axis = random_.direction(),
                         .collide = random_.index(2) == 0};
    if (options.type != fixed && random_.index(2) == 0)
      options.spring = {draw_magnitude(1e-12, 1e3, 1e18), draw_magnitude(1e-12, 0, 1e18)};
    if (options.type != fixed && random_.index(2) == 0)
      options.motor.max_torque = draw_magnitude(1e-12, 100, 1e30);
    if (options.type == ball) {
      if (random_.index(2) == 0) options.swing_limit = draw_magnitude(1e-12, 1, pi);
      if (random_.index(2) == 0) options.twist_limits = glm::dvec2(-1, 1) * draw_magnitude(1e-12, 1, pi);
    } else if (options.type != fixed) {
      options.motor.speed = draw_vector(1, 1e7).x;
      if (random_.index(2) == 0) options.motor.target = draw_vector(1, 1e12).x;
      if (random_.index(2) == 0) options.spring.rest_position = draw_vector(1, 1e12).x;
      if (random_.index(2) == 0) options.limits = glm::dvec2(0.5, 1) * draw_magnitude(1e-12, 1, 1e12);
    }
    try {
      world_.join(other == body ? Body{} : other, body, options);
    } catch (const Error& error) {
      // The distance from the anchor to a body may exceed its limit.
      EXPECT_THAT(error.what(), testing::HasSubstr("anchor"));
    }
  }

  Trial& trial_;
  Random& random_;
  World& world_;
  double extreme_fraction_;
};

TEST(Stress, ExtremeValidCallsKeepStateFinite) {
  for_each_trial(4, [](Trial& trial) {
    RandomCaller caller(trial);
    for (int step = 0; step < 24; ++step) {
      ASSERT_NO_THROW(caller.apply_call());
      ASSERT_NO_THROW(trial.world.step());
      for (const Body body : caller.bodies) {
        const glm::dvec3 sum = trial.world.pose(body)({1, 1, 1}) + trial.world.velocity(body) +
                               trial.world.angular_velocity(body);
        ASSERT_TRUE(std::isfinite(sum.x + sum.y + sum.z)) << "step " << step;
      }
    }
  });
}

}  // namespace
}  // namespace orrery::test
