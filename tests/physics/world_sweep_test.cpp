// The queries of World against brute force, World::collider, and the cylinder collider.
#include <orrery/collision.hpp>

#include "physics/joint_fixture.hpp"

namespace orrery::test {
namespace {

TEST(WorldSweep, MatchesBruteForce) {
  for_each_trial(6, [](Trial& trial) {
    World& world = trial.world;
    Random& random = trial.random;
    world.set_gravity({0, 0, 0});
    const auto draw_pose = [&](double extent) {
      return Transform{extent * trial.size * random.in_cube(), random.rotation()};
    };
    std::vector<std::pair<Body, BodyOptions>> bodies;
    for (int index = 0; index < 24; ++index) {
      const BodyOptions options{.type = static_cast<BodyType>(index % 3),
                                .position = draw_pose(4).position,
                                .filter = {.layers = 1U << random.index(3), .mask = 0},
                                .sensor = index % 7 == 0};
      const std::array<Collider::Part, 2> parts{
          {{trial.draw_shape(), draw_pose(1)}, {trial.draw_shape(), draw_pose(1)}}};
      bodies.emplace_back(world.add(Collider(std::span(parts).first(1 + index % 2)), options), options);
    }
    for (int query = 0; query < 30; ++query) {
      if (query % 10 == 9) world.step();
      world.set_pose(bodies[random.index(bodies.size())].first, draw_pose(4));
      const Shape shape = trial.draw_shape();
      Transform start = draw_pose(5);
      start.scale = random.log_uniform(0.1, 3);
      const glm::dvec3 translation = query == 0 ? glm::dvec3(0) : draw_pose(3).position - start.position;
      const auto mask = static_cast<std::uint32_t>(1 + random.index(7));
      const Body ignored = bodies[random.index(bodies.size())].first;
      const auto sweep_part = [&](Body body, const Collider::Part& part) {
        const Transform pose = world.pose(body);
        const auto hit = sweep(part.shape, {pose(part.at.position), pose.rotation * part.at.rotation}, shape,
                               start, translation);
        return hit ? hit->t : 2;
      };
      double expected = 2;
      for (const auto& [body, options] : bodies) {
        if (options.sensor || body == ignored || (options.filter.layers & mask) == 0) continue;
        const Collider collider = world.collider(body);
        for (const Collider::Part& part : collider.parts())
          expected = std::min(expected, sweep_part(body, part));
      }
      const std::optional<BodyHit> hit = world.sweep(shape, start, translation, mask, ignored);
      EXPECT_NEAR(hit ? hit->t : 2, expected, 1e-5);
      if (!hit) continue;
      EXPECT_NEAR(sweep_part(hit->body, world.collider(hit->body).parts()[hit->part]), expected, 1e-5);
    }
  });
}

// A compound of this many parts has a BVH.
TEST(WorldQueries, LargeCompoundMatchesBruteForce) {
  for_each_trial(4, [](Trial& trial) {
    constexpr int part_count = 60;
    Random& random = trial.random;
    std::vector<Collider::Part> parts;
    parts.reserve(part_count);
    for (int index = 0; index < part_count; ++index)
      parts.push_back({trial.draw_shape(), {4 * trial.size * random.in_cube(), random.rotation()}});
    const Transform pose{100 * trial.size * random.in_cube(),
                         trial.index == 0 ? glm::dquat(1, 0, 0, 0) : random.rotation()};
    trial.world.add(Collider(parts),
                    {.type = BodyType::fixed, .position = pose.position, .rotation = pose.rotation});
    for (int query = 0; query < 40; ++query) {
      const Shape shape = trial.draw_shape();
      const Transform start{pose(5 * trial.size * random.in_cube()), random.rotation()};
      const glm::dvec3 path = 6 * trial.size * (query % 4 == 0 ? -y_axis : random.in_cube());
      double ray_t = 2;
      double sweep_t = 2;
      for (const Collider::Part& part : parts) {
        const Transform transform{pose(part.at.position), pose.rotation * part.at.rotation};
        if (const auto hit = raycast(part.shape, transform, DRay{start.position, path, 1}))
          ray_t = std::min(ray_t, hit->t);
        if (const auto hit = sweep(part.shape, transform, shape, start, path))
          sweep_t = std::min(sweep_t, hit->t);
      }
      const std::optional<BodyHit> ray_hit = trial.world.raycast({start.position, path, 1});
      const std::optional<BodyHit> sweep_hit = trial.world.sweep(shape, start, path);
      std::vector<Body> overlapping;
      trial.world.overlap(shape, start, overlapping);
      EXPECT_NEAR(ray_hit ? ray_hit->t : 2, ray_t, 1e-5);
      EXPECT_NEAR(sweep_hit ? sweep_hit->t : 2, sweep_t, 1e-5);
      EXPECT_EQ(overlapping.empty(), sweep_t > 0);
    }
  });
}

TEST(WorldCollider, SharesDataAndOutlivesBody) {
  World world;
  const Collider original(Shape::cylinder(1, 2));
  const Body body = world.add(original);
  const Collider copy = world.collider(body);
  world.remove(body);
  EXPECT_EQ(copy.parts().data(), original.parts().data());
  EXPECT_NEAR(copy.mass().volume, 2 * pi, 1e-9);
  EXPECT_THROW(static_cast<void>(world.collider(body)), Error);
}

TEST(CylinderCollider, RollsStraightAtTwoThirdsOfSlidingAcceleration) {
  for_each_trial(8, [](Trial& trial) {
    World& world = trial.world;
    const double slope = trial.random.uniform(0.05, 0.6);
    world.set_gravity(gravity * glm::dvec3(std::sin(slope), -std::cos(slope), 0));
    trial.add_floor();
    const double radius = trial.size / 2;
    const Body body = world.add(Shape::cylinder(radius, trial.size * trial.random.log_uniform(0.2, 5)),
                                {.position = radius * y_axis, .rotation = glm::angleAxis(pi / 2, x_axis)});
    const double acceleration = 2 * gravity * std::sin(slope) / 3;
    const int step_count = std::min(120, trial.count_steps(std::sqrt(40 * trial.size / acceleration)));
    simulate_for(world, step_count / 60.0);
    const double expected_speed = acceleration * step_count / 60;
    EXPECT_NEAR(world.velocity(body).x / expected_speed, 1, 0.02);
    EXPECT_NEAR(world.angular_velocity(body).z * radius / expected_speed, -1, 0.02);
    EXPECT_NEAR(trial.get_position(body).y / radius, 1, 0.01);
    EXPECT_NEAR(trial.get_position(body).z / radius, 0, 0.1);
  });
}

}  // namespace
}  // namespace orrery::test
