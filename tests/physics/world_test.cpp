// Events, sensors, kinematic bodies, time accumulation and queries.
#include <orrery/assets/generate.hpp>

#include "physics/physics_fixture.hpp"

#include <map>
#include <set>

namespace orrery::test {
namespace {

using WorldApi = PhysicsFixture;
using EventKind = Event::Kind;
using ShapeByBody = std::map<Body, const Shape*>;

/// Runs `step_count` steps of `world`, and returns all of their events.
std::vector<Event> collect_events(World& world, int step_count) {
  std::vector<Event> events;
  for (int step = 0; step < step_count; ++step) {
    world.step();
    events.append_range(world.events());
  }
  return events;
}

TEST_F(WorldApi, ContactEventHasPointNormalAndImpulse) {
  constexpr double mass = 2;
  const Body floor = add_floor();
  const Body body = world.add(sphere, {.position = {2, 1.5, 3}, .mass = mass});
  const std::vector<Event> events = collect_events(world, 120);
  ASSERT_EQ(events.size(), 1);
  EXPECT_EQ(events[0].kind, EventKind::contact_began);
  EXPECT_EQ(events[0].a, floor);
  EXPECT_EQ(events[0].b, body);
  EXPECT_LT(glm::distance(events[0].point, {2, 0, 3}), 0.06);
  EXPECT_LT(glm::distance(events[0].normal, y_axis), 1e-6);
  EXPECT_NEAR(events[0].impulse, mass * std::sqrt(2 * gravity), 0.4);  // The momentum after a fall of 1 m.

  std::vector<Touch> touches;
  world.touches(body, touches);
  ASSERT_EQ(touches.size(), 1);
  EXPECT_EQ(touches[0].b, floor);
  EXPECT_LT(touches[0].normal.y, -0.99);
  EXPECT_NEAR(touches[0].impulse, mass * gravity / 60, 1e-3);  // The weight times the time step.
  world.set_velocity(body, 3.0 * y_axis);
  EXPECT_THAT(collect_events(world, 10),
              testing::ElementsAre(testing::Field(&Event::kind, EventKind::contact_ended)));
}

// The body's filter excludes the floor, so it falls freely through the floor and then through the sensor.
TEST_F(WorldApi, SensorsAndFiltersApplyNoImpulse) {
  const Mesh box_mesh = make_box({4, 4, 4});
  for (const Shape& shape : {Shape::box({4, 4, 4}), Shape::mesh({box_mesh.positions, box_mesh.triangles})}) {
    world = World();
    add_floor({.filter = {.layers = 2}});
    const Body sensor =
        world.add(shape, {.type = BodyType::fixed, .position = -3.0 * y_axis, .sensor = true});
    const Body body = world.add(sphere, {.position = y_axis, .filter = {.mask = ~2U}});
    const std::vector<Event> events = collect_events(world, 120);
    ASSERT_EQ(events.size(), 2);
    EXPECT_EQ(events[0].kind, EventKind::sensor_entered);
    EXPECT_EQ(events[0].a, sensor);
    EXPECT_EQ(events[0].b, body);
    EXPECT_NEAR(events[0].point.y, -1, 0.1);
    EXPECT_EQ(events[1].kind, EventKind::sensor_left);
    EXPECT_EQ(events[1].a, sensor);
    EXPECT_NEAR(world.velocity(body).y, -2 * gravity, 1e-3);
  }
}

TEST_F(WorldApi, SteeredPlatformReachesTargetAndCarriesLoad) {
  const Body platform = world.add(Shape::box({8, 1, 8}).translated(x_axis), {.type = BodyType::kinematic});
  const Body load = world.add(cube, {.position = {2, 1, 0}});
  for (int step = 1; step <= 120; ++step) {
    const double time = step / 60.0;
    const Transform target{0.3 * time * time * y_axis, glm::angleAxis(0.2 * time * time, y_axis)};
    world.steer(platform, target);
    world.step();
    ASSERT_LT(glm::distance(world.pose(platform)(z_axis), target(z_axis)), 1e-5);
  }
  EXPECT_LT(glm::distance(get_position(load), world.pose(platform)({2, 1, 0})), 0.02);
}

TEST_F(WorldApi, AdvanceUsesFixedStepsAndInterpolates) {
  const Body body = world.add(sphere, {.velocity = x_axis, .gravity_scale = 0});
  Random random(1);
  // The interpolated pose lags by one step, so `time` starts after the first.
  int step_count = world.advance(1.0 / 60);
  for (double time = 0; time < 2;) {
    const double frame_duration = random.uniform(0, 0.05);
    step_count += world.advance(frame_duration);
    time += frame_duration;
    ASSERT_NEAR(world.smooth_pose(body).position.x, time, 1e-5);
    ASSERT_THAT(world.moved(), testing::ElementsAre(body));
  }
  EXPECT_NEAR(get_position(body).x, step_count / 60.0, 1e-5);
  EXPECT_EQ(world.advance(100), 15);  // The duration is clamped to 0.25 s.
}

/// Expects every two of `bodies` to penetrate by less than 1 cm.
void expect_no_deep_penetration(const World& world, const ShapeByBody& bodies) {
  for (const auto& [body, shape] : bodies) {
    for (const auto& [other, other_shape] : bodies) {
      std::vector<Contact> overlaps;
      if (body < other) contacts(*shape, world.pose(body), *other_shape, world.pose(other), overlaps);
      for (const Contact& contact : overlaps) EXPECT_LT(contact.depth, 0.01);
    }
  }
}

/// Compares two queries with a test of each of `bodies`: a ray from `ray_origin` toward the world's origin,
/// and an overlap with `query_shape` scaled by 4.
void expect_queries_match_brute_force(const World& world, const ShapeByBody& bodies,
                                      const glm::dvec3& ray_origin, const Shape& query_shape) {
  const DRay ray{ray_origin, -ray_origin};
  const Transform query_transform{.scale = 4};
  std::pair<double, Body> nearest_hit(INFINITY, {});
  std::vector<Body> expected_overlaps;
  for (const auto& [body, shape] : bodies) {
    if (const std::optional<Hit> hit = raycast(*shape, world.pose(body), ray))
      nearest_hit = std::min(nearest_hit, {hit->t, body});
    if (intersects(*shape, world.pose(body), query_shape, query_transform)) expected_overlaps.push_back(body);
  }
  EXPECT_EQ(world.raycast(ray).value_or(BodyHit()).body, nearest_hit.second);
  EXPECT_FALSE(world.raycast(ray, 2));  // No body is in this layer.
  std::vector<Body> overlaps;
  world.overlap(query_shape, query_transform, overlaps);
  EXPECT_EQ(overlaps, expected_overlaps);
}

// Randomly adds, removes, teleports and refilters falling bodies. Each pair's begin and end events must
// alternate, and the bodies must be close between the two.
TEST_F(WorldApi, EventsAndQueriesMatchBruteForce) {
  world = World();
  Random random(2);
  const std::array shapes{Shape::sphere(0.5), Shape::box({1, 0.6, 0.8}), Shape::capsule({}, x_axis, 0.3)};
  const Shape floor_shape = Shape::box({200, 1, 200});
  const Body floor = add_floor();
  ShapeByBody bodies{{floor, &floor_shape}};
  std::set<std::pair<Body, Body>> touching_pairs;
  constexpr std::size_t no_operation = 9;
  for (int step = 0; step < 900; ++step) {
    const Body body = std::next(bodies.begin(), static_cast<int>(random.index(bodies.size())))->first;
    const Transform pose{3.0 * random.in_cube() + 5.0 * y_axis, random.rotation()};
    // In the second half of each 300 steps, the bodies settle with no changes.
    const std::size_t operation = step % 300 > 150 ? no_operation : random.index(9);
    const Shape& shape = shapes[random.index(shapes.size())];
    if (operation < 2)
      bodies[world.add(shape, {.position = pose.position, .rolling_resistance = 0.2F})] = &shape;
    if (operation == 2 && body != floor) {
      world.remove(body);
      bodies.erase(body);
    }
    if (operation == 3 && body != floor) world.set_pose(body, pose);
    if (operation == 4) world.set_filter(body, {});

    world.step();
    for (const Event& event : world.events()) {
      const std::pair<Body, Body> pair = std::minmax(event.a, event.b);
      ASSERT_TRUE(event.kind == EventKind::contact_began ? touching_pairs.insert(pair).second
                                                         : touching_pairs.erase(pair) == 1)
          << "step " << step;
    }
    for (const auto& [a, b] : touching_pairs)
      ASSERT_LT(distance(*bodies.at(a), world.pose(a), *bodies.at(b), world.pose(b)).distance, 0.5);
    if (step % 300 != 299) continue;
    expect_no_deep_penetration(world, bodies);
    expect_queries_match_brute_force(world, bodies, pose.position, shapes[1]);
  }
}

}  // namespace
}  // namespace orrery::test
