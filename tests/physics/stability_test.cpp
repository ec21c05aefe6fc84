// Contact stability: stacks, piles, mesh floors, initial overlaps and large coordinates.
#include <orrery/assets.hpp>
#include <orrery/bounds.hpp>

#include "physics/physics_fixture.hpp"
#include "support/data.hpp"
#include "support/each_instruction_set.hpp"

namespace orrery::test {
namespace {

using Stability = PhysicsFixture;

/// Steps `world` until every body sleeps, for at most 60 simulated seconds.
void simulate_until_asleep(World& world) {
  for (int second = 0; second < 60 && world.awake_count() > 0; ++second) simulate_for(world, 1);
}

TEST_F(Stability, InternalMeshEdgesCauseNoGhostCollisions) {
  for (const std::uint32_t cell_count : {16, 200}) {
    const Shape floor = make_flat_mesh(cell_count);
    const Mesh cube_mesh = make_box({1, 1, 1});
    for (const Collider& collider : {sphere, cube, Collider(Shape::hull(cube_mesh.positions)),
                                     Collider(Shape::capsule(-z_axis, z_axis, 0.5))}) {
      for (const glm::dvec3 velocity : {glm::dvec3(1, 0, 0), glm::dvec3(7, 0, 2), glm::dvec3(15, 0, 15)}) {
        world = World({.sleep_speed = 0});
        world.add(floor, {.type = BodyType::fixed});
        // The sphere rolls without slipping and the other shapes slide without friction, so none should slow
        // down.
        const bool is_rolling = collider.parts()[0].shape.kind() == Shape::Kind::sphere;
        const Body body = world.add(
            collider, {.position = {-15, 0.5, -15},
                       .velocity = velocity,
                       .angular_velocity = is_rolling ? 2.0 * glm::cross(y_axis, velocity) : glm::dvec3(0),
                       .friction = is_rolling ? 0.5F : 0});
        for (int step = 0; step < 110; ++step) {
          world.step();
          ASSERT_NEAR(get_position(body).y, 0.5, 1e-3)
              << "cell_count " << cell_count << ", velocity.x " << velocity.x << ", step " << step;
        }
        EXPECT_LT(glm::distance(world.velocity(body), velocity), 0.01);
      }
    }
  }
}

TEST_F(Stability, HighMassRatioAndTallStack) {
  add_floor();
  Random random(2);
  std::vector<std::pair<Body, glm::dvec3>> initial_positions;
  const auto add_cube = [&](const glm::dvec3& position, double density) {
    initial_positions.emplace_back(world.add(cube, {.position = position, .density = density}), position);
  };
  add_cube({5, 0.5, 0}, 10);
  add_cube({5.1, 1.5, 0}, 1000);
  for (int i = 0; i < 20; ++i)
    add_cube(glm::dvec3(0, 0.5 + i, 0) + glm::dvec3(0.01, 0, 0.01) * random.in_cube(), 1000);
  simulate_for(world, 30);
  for (const auto& [body, initial_position] : initial_positions) {
    EXPECT_LT(glm::distance(get_position(body), initial_position), 0.03 + 0.003 * initial_position.y);
    EXPECT_LT(glm::length(world.velocity(body)), 0.01);
  }
}

TEST_F(Stability, PyramidRestsFarFromOrigin) {
  for (const glm::dvec3 origin : {glm::dvec3(0), glm::dvec3(1e4, -3e3, 6.4e6)}) {
    world = World();
    PhysicsScene scene = make_pyramid_scene(4);
    for (SceneBody& body : scene.bodies) body.position += origin;
    const Body top = scene.add_to(world).back();
    simulate_for(world, 2);
    EXPECT_LT(glm::distance(get_position(top), scene.bodies.back().position), 2e-3);
    EXPECT_EQ(world.awake_count(), 0);
  }
}

TEST_F(Stability, OneBodySupportsHundredsOfContacts) {
  constexpr std::size_t sphere_count = 400;
  add_floor();
  const Body tray = world.add(Shape::box({25, 0.2, 25}), {.position = 0.1 * y_axis});
  std::vector<Body> spheres;
  while (spheres.size() < sphere_count)
    spheres.push_back(
        world.add(sphere, {.position = compute_lattice_position(spheres.size(), 20, 1.2) + 0.8 * y_axis}));
  simulate_for(world, 1);
  std::vector<Touch> touches;
  world.touches(tray, touches);
  EXPECT_EQ(touches.size(), sphere_count + 1);  // The tray also touches the floor.
  for (const Body body : spheres) ASSERT_NEAR(get_position(body).y, 0.7, 5e-3);
}

TEST_F(Stability, InitialOverlapResolvesAtBoundedSpeed) {
  add_floor();
  std::vector<Body> bodies;
  for (const Collider& collider : {sphere, sphere, cube, cube, Collider(make_sample_hull())})
    bodies.push_back(world.add(collider, {.position = 0.2 * y_axis}));
  for (int step = 0; step < 300; ++step) {
    world.step();
    for (const Body body : bodies) ASSERT_LT(glm::length(world.velocity(body)), 10);
  }
  for (const Body body : bodies) EXPECT_GT(get_position(body).y, 0.2);
  EXPECT_GT(glm::distance(get_position(bodies[2]), get_position(bodies[3])), 0.98);
}

// The capsule starts through the mesh with its centre above it. `sign` swaps its two end points.
TEST_F(Stability, CapsuleThroughMeshResolvesToSideOfItsCenter) {
  for (const double sign : {-1, 1}) {
    world = World();
    world.add(make_flat_mesh(8), {.type = BodyType::fixed});
    const glm::dvec3 end_point = sign * glm::dvec3(0.4, 0.3, 0);
    const Body capsule = world.add(Shape::capsule(-end_point, end_point, 0.01), {.position = {1, 0.05, 2.5}});
    simulate_for(world, 2);
    EXPECT_NEAR(get_position(capsule).y, 0.01, 1e-3) << "sign " << sign;
  }
}

TEST_F(Stability, LargeCompoundsStack) {
  std::vector<Collider::Part> tiles;
  tiles.reserve(100);
  for (int i = 0; i < 100; ++i)
    tiles.push_back({Shape::box(glm::dvec3(0.9)), {{i % 10, 0, glm::floor(i / 10.0)}}});
  world.add(Collider(tiles), {.type = BodyType::fixed});
  const Body upper =
      world.add(Collider(tiles), {.position = {9.3, 3, 8.8}, .rotation = glm::angleAxis(pi, y_axis)});
  simulate_for(world, 2);
  EXPECT_LT(glm::distance(get_position(upper), {9.3, 0.9, 8.8}), 0.01);
}

TEST_F(Stability, DistantAnchorsAndThinHullStayBounded) {
  const Body hinged = world.add(Shape::box({1, 2, 3}), {.position = 20.0 * y_axis, .velocity = {1, 2, 3}});
  EXPECT_ERROR(
      world.join(hinged, {}, {JointOptions::Type::hinge, {1e9, 1, 2}}),
      "JointOptions::anchor must be within 100000 bounding radii (187083 m) of body_a, got (1e+09, 1, 2)");
  EXPECT_ERROR(world.join({}, hinged, {.type = JointOptions::Type::distance, .other_anchor = {1e9, 1, 2}}),
               "JointOptions::other_anchor must be within 100000 bounding radii (187083 m) of body_b");
  world.join(hinged, {}, {JointOptions::Type::hinge, {1e5, 1, 2}});
  world.join({}, world.add(sphere, {.position = 40.0 * y_axis}),
             {JointOptions::Type::distance, 1e9 * y_axis, 40.0 * y_axis});

  // A hull that is 2^-17 m thick along x.
  const float far_y = 4 + 0x1p-8F;
  const float far_xz = 4 + 0x1p-17F;
  const std::vector<glm::vec3> points{
      {4, 2, -1}, {4, far_y, 4}, {far_xz, 4, far_xz}, {4, far_y, -4}, {far_xz, -4, far_xz}};
  const Body thin_hull = world.add(Shape::hull(points), {.velocity = x_axis});
  world.add(Shape::sphere(9), {.type = BodyType::fixed});
  simulate_for(world, 0.2);
  EXPECT_LT(glm::distance(get_position(hinged), 20.0 * y_axis), 1);
  EXPECT_LT(glm::length(get_position(thin_hull)), 10);
}

ON_EACH_INSTRUCTION_SET(HullPile);

TEST_P(HullPile, SleepsWithoutPenetratingGround) {
  const PhysicsScene scene = make_hulls_scene(40);
  World world;
  const std::vector<Body> bodies = scene.add_to(world);
  // A rocking hull is undamped, so the last one takes from 5 s to over 20 s to sleep.
  simulate_until_asleep(world);
  EXPECT_EQ(world.awake_count(), 0);
  const Shape ground = make_shape(scene.colliders[0][0]);
  for (std::size_t i = 1; i < bodies.size(); ++i) {
    // A downward ray from 1 cm above a vertex hits the ground unless the vertex is more than 1 cm below it.
    for (const glm::vec3& vertex :
         std::get<HullGeometry>(scene.colliders[scene.bodies[i].collider_index][0]).points)
      ASSERT_TRUE(intersects(ground, {}, DRay{world.pose(bodies[i])(vertex) + 0.01 * y_axis, -y_axis}));
  }
}

/// Reads `file_name` from the test data, and scales it to a bounding sphere of `radius` around the origin.
Mesh read_normalized_mesh(const char* file_name, float radius) {
  Mesh mesh = flatten(read_model(get_data_directory() / "meshes" / file_name));
  const Sphere bounds = enclosing_sphere(mesh.positions);
  for (glm::vec3& position : mesh.positions) position = (position - bounds.center) * (radius / bounds.radius);
  return mesh;
}

TEST(CoverPile, SleepsOnTerrain) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Mesh terrain_mesh = read_normalized_mesh("mountain.obj", 60);
  const Shape terrain = Shape::mesh({terrain_mesh.positions, terrain_mesh.triangles});
  std::vector<Collider> colliders;
  for (const char* file_name :
       {"spot_low_resolution.obj", "koala_low_resolution.obj", "hand_lowres.obj", "wingnut.obj"}) {
    const Mesh mesh = read_normalized_mesh(file_name, 0.6F);
    colliders.push_back(Collider::covering({mesh.positions, mesh.triangles}, 16));
  }
  World world;
  world.add(terrain, {.type = BodyType::fixed});
  // The terrain slopes down to its boundary, so four walls keep the bodies on it.
  const double wall_distance = 30;
  for (const glm::dvec3 normal : {x_axis, -x_axis, z_axis, -z_axis})
    world.add(Shape::box(200.0 - 199.0 * glm::abs(normal)),
              {.type = BodyType::fixed, .position = wall_distance * normal});
  Random random(3);
  std::vector<Body> bodies;
  while (bodies.size() < 300) {
    const glm::dvec3 position = compute_lattice_position(bodies.size(), 10, 1.5);
    const double ground_height =
        raycast(terrain, {}, {{position.x, 99, position.z}, -y_axis}).value_or(Hit()).point.y;
    bodies.push_back(
        world.add(colliders[bodies.size() % colliders.size()],
                  {.position = position + (ground_height + 4) * y_axis, .rotation = random.rotation()}));
  }
  simulate_until_asleep(world);
  EXPECT_EQ(world.awake_count(), 0);
  for (const Body body : bodies)
    EXPECT_TRUE(intersects(terrain, {}, DRay{world.pose(body).position, -y_axis}));
}

}  // namespace
}  // namespace orrery::test
