#include "collision/test_shapes.hpp"

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(SweepSimd);

/// Returns a random shape of the ShapeType `type` or, for -1, a cylinder. Its radius is about 1.
Shape make_sweep_shape(int type, Random& random) {
  if (type >= 0) return make_random_shape(type, random).shape;
  const double aspect_ratio = random.log_uniform(0.01, 100);
  return Shape::cylinder(std::min(1.0, aspect_ratio), 2 * std::min(1.0, 1 / aspect_ratio));
}

struct SweepCase {
  Shape shape;
  Transform transform;
  Shape moving;
  Transform start;
  glm::dvec3 translation;

  [[nodiscard]] Transform get_moving_transform(double t) const {
    return {start.position + t * translation, start.rotation, start.scale};
  }

  [[nodiscard]] double compute_distance(double t) const {
    return distance(shape, transform, moving, get_moving_transform(t)).distance;
  }

  /// Returns the first t at which the distance is at most `threshold`, or a value above 1. No step exceeds
  /// the distance, so none can pass a contact.
  [[nodiscard]] double find_first_approach(double threshold) const {
    double t = 0;
    while (t <= 1) {
      const double separation = compute_distance(t);
      if (separation <= threshold) break;
      t += 0.999 * separation / glm::length(translation);
    }
    return t;
  }
};

void check_sweep(const SweepCase& input, const std::optional<Hit>& hit) {
  const double min_size = std::min(input.transform.scale, input.start.scale);
  const double tolerance = 1e-5 * min_size;
  // The reference stops just short of a contact, or at a near miss.
  const double approach_t = input.find_first_approach(tolerance);
  if (!hit) {
    if (approach_t <= 1) {
      EXPECT_GT(
          input.compute_distance(std::min(approach_t + 10 * tolerance / glm::length(input.translation), 1.0)),
          0);
    }
    return;
  }
  ASSERT_GE(hit->t, 0);
  ASSERT_LE(hit->t, 1);
  EXPECT_EQ(hit->t == 0, input.compute_distance(0) == 0);
  EXPECT_LT(input.compute_distance(hit->t), tolerance);
  EXPECT_NEAR(glm::length(hit->normal), 1, 1e-9);
  const Shape point = Shape::sphere(0);
  EXPECT_LT(distance(input.shape, input.transform, point, {hit->point}).distance, tolerance);
  EXPECT_LT(distance(input.moving, input.get_moving_transform(hit->t), point, {hit->point}).distance,
            tolerance);
  if (hit->t == 0) return;
  const double closing_speed = -glm::dot(hit->normal, input.translation);
  EXPECT_GT(closing_speed, 0);
  EXPECT_NEAR(hit->t * closing_speed, approach_t * closing_speed, 2 * tolerance);
  // Moving along the normal separates the shapes at the full rate.
  Transform separated = input.get_moving_transform(hit->t);
  separated.position += 10 * tolerance * hit->normal;
  EXPECT_NEAR(distance(input.shape, input.transform, input.moving, separated).distance, 10 * tolerance,
              tolerance);
}

TEST_P(SweepSimd, AllTypePairsMatchDistance) {
  Random random(1);
  int hit_count = 0;
  for (int trial = 0; trial < 54 && !HasFailure(); ++trial) {
    const Shape shape = make_sweep_shape(trial % (shape_type_count + 1) - 1, random);
    const Shape moving = make_sweep_shape(trial / (shape_type_count + 1) % (sphere_set_type + 2) - 1, random);
    for (int i = 0; i < 4; ++i) {
      SCOPED_TRACE(testing::Message() << "trial " << trial << ", path " << i);
      const Transform transform{random.log_uniform(1, 1e5) * random.direction(), random.rotation(),
                                random.log_uniform(1e-3, 300)};
      const double moving_scale = std::clamp(transform.scale * random.log_uniform(1e-3, 30), 1e-3, 300.0);
      const double size = transform.scale + moving_scale;
      const glm::dvec3 offset = size * random.log_uniform(0.5, 30) * random.direction();
      const SweepCase input{shape,
                            transform,
                            moving,
                            {transform.position + offset, random.rotation(), moving_scale},
                            random.uniform(0.8, 2) * (0.7 * size * random.in_sphere() - offset)};
      const std::optional<Hit> hit = sweep(shape, transform, moving, input.start, input.translation);
      check_sweep(input, hit);
      hit_count += hit && hit->t > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(hit_count, 60);
}

/// Returns shapes whose lowest points are at y = -1.
std::vector<Shape> make_sliding_shapes() {
  return {Shape::sphere(1), Shape::capsule({-1, 0, 0}, {1, 0, 0}, 1), Shape::box({2, 2, 2}),
          Shape::cylinder(1, 2), Shape::hull(make_box_mesh({2, 2, 2}).vertices)};
}

TEST_P(SweepSimd, LargeShapesAgainstFineMeshMatchDistance) {
  // The bounding box of each moving shape contains many triangles that the shape misses.
  Random random(12);
  const Shape mesh = Shape::mesh(make_sphere_mesh(20, 0.2).view(), Interior::hollow);
  int hit_count = 0;
  constexpr int trial_count = 30;
  for (int trial = 0; trial < trial_count && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const glm::dvec3 position = 3.5 * random.direction();
    const SweepCase input{mesh,
                          {},
                          make_sweep_shape(trial % (convex_type_count + 1) - 1, random),
                          {position, random.rotation()},
                          2.0 * (1.8 * random.direction() - position)};
    const std::optional<Hit> hit = sweep(mesh, {}, input.moving, input.start, input.translation);
    check_sweep(input, hit);
    hit_count += hit ? 1 : 0;
  }
  EXPECT_GT(hit_count, 10);
  EXPECT_LT(hit_count, trial_count);
}

TEST(Sweep, ParallelSlideMissesAndDescentHits) {
  Random random(2);
  const std::vector<Shape> shapes = make_sliding_shapes();
  for (const Shape& floor : {Shape::box({256, 2, 256}), Shape::cylinder(128, 2),
                             Shape::mesh(make_box_mesh({256, 2, 256}, 8).view())}) {
    for (int trial = 0; trial < 300; ++trial) {
      SCOPED_TRACE(trial);
      const Transform transform{.rotation = trial % 2 == 0 ? glm::dquat(1, 0, 0, 0) : random.rotation()};
      const Shape& moving = shapes[trial % shapes.size()];
      const double scale = random.log_uniform(1e-3, 10);
      const double clearance = random.log_uniform(3e-9, 1e-3);
      // Every other cylinder lies on its side.
      const bool is_lying = moving.kind() == Shape::Kind::cylinder && random.index(2) == 0;
      const glm::dquat rotation =
          transform.rotation * glm::angleAxis(random.uniform(0, 7), glm::dvec3(0, 1, 0)) *
          (is_lying ? glm::normalize(glm::dquat(1, 1, 0, 0)) : glm::dquat(1, 0, 0, 0));
      const Transform start{
          transform({random.uniform(-40, 40), 1 + scale + clearance, random.uniform(-40, 40)}), rotation,
          scale};
      const glm::dvec3 slide(random.uniform(-40, 40), 0, random.uniform(-40, 40));
      ASSERT_FALSE(sweep(floor, transform, moving, start, transform(10.0 * slide))) << clearance;
      const std::optional<Hit> hit =
          sweep(floor, transform, moving, start, transform(slide - glm::dvec3(0, 0.01, 0)));
      ASSERT_TRUE(hit);
      EXPECT_NEAR(hit.value_or(Hit()).t * 0.01, clearance, 1e-10);
      EXPECT_LT(glm::distance(hit.value_or(Hit()).normal, transform({0, 1, 0})), 1e-3);
    }
  }
}

TEST(Sweep, InitialOverlap) {
  for (const Shape& solid : {Shape::box({20, 20, 20}), Shape::mesh(make_box_mesh({20, 20, 20}).view())}) {
    for (const Shape& moving : make_sliding_shapes()) {
      for (const glm::dvec3& translation : {glm::dvec3(0), glm::dvec3(1, 0, 0)}) {
        for (const double height : {11.0, 10.9, 8.0}) {
          const Hit hit = sweep(solid, {}, moving, {{-4, height, 1}}, translation).value_or(Hit{.t = -1});
          EXPECT_EQ(hit.t, 0);
          EXPECT_NEAR(hit.normal.y, 1, 1e-9);
        }
        EXPECT_FALSE(sweep(solid, {}, moving, {{0, 11.001, 0}}, translation));
      }
    }
  }
}

TEST(Sweep, PointShapes) {
  const Shape point = Shape::sphere(0);
  for (const Shape& solid : make_sliding_shapes()) {
    EXPECT_NEAR(sweep(point, {}, solid, {{0, 3, 0}}, {0, -4, 0}).value_or(Hit()).t, 0.5, 1e-9);
    EXPECT_NEAR(sweep(solid, {}, point, {{0, 3, 0}}, {0, -4, 0}).value_or(Hit()).t, 0.5, 1e-9);
  }
}

TEST(Sweep, RejectsInvalidArguments) {
  const Shape box = Shape::box({1, 1, 1});
  EXPECT_ERROR(sweep(box, {}, Shape::mesh(make_box_mesh({1, 1, 1}).view()), {}, {1, 0, 0}),
               "moving must be a convex shape or a sphere set, got a mesh");
  EXPECT_ERROR(sweep(box, {}, box, {}, {NAN, 0, 0}), "translation must be finite, got (nan, 0, 0)");
  EXPECT_ERROR(sweep(box, {}, box, {.scale = 1e40}, {1, 0, 0}), "the radius of moving must be at most");
  EXPECT_ERROR(sweep(box, {}, box, {.scale = 0}, {1, 0, 0}), "Transform::scale must be positive");
}

}  // namespace
}  // namespace orrery::test
