// Batches of coherent rays, which are traversed as packets.
#include "collision/batch_check.hpp"
#include "collision/test_shapes.hpp"

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(RayPacketSimd);

/// Returns `rays`, which are in a shape's local space, in world space.
std::vector<Ray> transform_rays(std::vector<Ray> rays, const Transform& transform) {
  for (Ray& ray : rays)
    ray = {transform(ray.origin), transform.scale * (transform.rotation * glm::dvec3(ray.direction)),
           ray.max_t};
  return rays;
}

/// Returns `make_ray(u, v)` for a grid of `size` by `size` points in [-1, 1], in scanline order.
template <class MakeRay>
std::vector<Ray> generate_scanlines(int size, const MakeRay& make_ray) {
  std::vector<Ray> rays;
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column)
      rays.push_back(make_ray(2.0 * column / (size - 1) - 1, 2.0 * row / (size - 1) - 1));
  }
  return rays;
}

std::ptrdiff_t count_hits(const std::vector<std::optional<Hit>>& hits) {
  return std::ranges::count(hits, true, &std::optional<Hit>::has_value);
}

TEST_P(RayPacketSimd, DivergingParallelAndConvergingRaysMatchSingleRays) {
  Random random(1);
  // The third mesh has every surface twice, and the fourth is traversed by its oriented boxes.
  for (const TriangleSoup& soup :
       {make_sphere_mesh(16, 0.2), make_box_mesh({1.5, 1.5, 1.5}, 3).append(make_sphere_mesh(6), {}),
        make_sphere_mesh(5).append(make_sphere_mesh(5), {}), make_pipe_mesh(100, 0.3)}) {
    const Shape shape = Shape::mesh(soup.view(), Interior::hollow);
    for (const double distance : {0.2, 3.0, 500.0}) {
      const glm::dmat3 axes = glm::mat3_cast(random.rotation());
      const glm::dvec3 eye = distance * axes[2];
      const Transform transform =
          distance < 1 ? Transform{} : Transform{20.0 * random.direction(), random.rotation(), 3};
      const auto get_target = [&](double u, double v) { return axes * glm::dvec3(u, v, -0.7); };
      const auto check_rays = [&](const auto& make_ray) {
        const std::vector<Ray> rays = transform_rays(generate_scanlines(43, make_ray), transform);
        EXPECT_GT(count_hits(check_batch(shape, transform, rays)), 50) << distance;
      };
      check_rays([&](double u, double v) { return Ray{eye, get_target(u, v) - eye}; });
      check_rays([&](double u, double v) { return Ray{eye + axes * glm::dvec3(u, v, 0), -axes[2]}; });
      // These segments have different lengths, and some are empty.
      check_rays([&](double u, double v) {
        return Ray{get_target(u, v), eye - get_target(u, v), static_cast<float>(random.uniform(-0.2, 2))};
      });
    }
  }
}

TEST_P(RayPacketSimd, RaysAroundVerticesAndEdgesDoNotLeak) {
  Random random(2);
  for (const TriangleSoup& soup :
       {make_sphere_mesh(5, 0.2), make_box_mesh({2, 2, 2}, 4), make_pipe_mesh(40, 0.05)}) {
    const Shape shape = Shape::mesh(soup.view());
    std::vector<Ray> rays;
    for (const auto& [a, b, c] : soup.triangles()) {
      for (const glm::dvec3& target : {a, (a + b) / 2.0, (b + c) / 2.0}) {
        // The offsets span the error bound of the float test.
        for (const double offset : {0.0, 3e-8, 1e-7, 3e-7, 1e-6, 3e-6, 1e-5, 1e-4})
          rays.push_back({glm::vec3(0), target + offset * random.direction()});
      }
    }
    EXPECT_EQ(count_hits(check_batch(shape, {}, rays)), std::ssize(rays));
  }
}

TEST_P(RayPacketSimd, RaysAlongAGridHitExactlyWithinTheirInterval) {
  const Shape cube = Shape::mesh(make_box_mesh({2, 2, 2}, 8).view());
  // Many of these rays pass through edges and vertices, and the outermost ones lie in a face.
  for (int axis = 0; axis < 6; ++axis) {
    const auto cast_grid = [&](float start, float max_t) {
      return check_batch(cube, {}, generate_scanlines(33, [&](double u, double v) {
                           Ray ray{glm::vec3(0), glm::vec3(0), max_t};
                           ray.direction[axis % 3] = axis < 3 ? 1 : -1;
                           ray.origin = start * ray.direction;
                           ray.origin[(axis + 1) % 3] = static_cast<float>(u * 15 / 16);
                           ray.origin[(axis + 2) % 3] = static_cast<float>(v);
                           return ray;
                         }));
    };
    constexpr std::size_t first_inner_ray = 33;
    const auto expect_inner_t = [&](const std::vector<std::optional<Hit>>& hits, double expected_t) {
      for (std::size_t i = first_inner_ray; i < hits.size() - first_inner_ray; ++i)
        ASSERT_NEAR(hits[i].value_or(Hit{.t = -1}).t, expected_t, 1e-12) << axis << ' ' << i;
    };
    expect_inner_t(cast_grid(-3, std::nextafter(2.0F, 3.0F)), 2);
    expect_inner_t(cast_grid(-3, std::nextafter(2.0F, 0.0F)), -1);
    expect_inner_t(cast_grid(-1 - 0x1p-23F, 10), 0x1p-23);
    expect_inner_t(cast_grid(-1 + 0x1p-23F, 10), 2 - 0x1p-23);
  }
}

TEST_P(RayPacketSimd, MixedAndSparseRaysMatchSingleRaysInBatchesOfAnySize) {
  Random random(3);
  // The frusta of this sweep span so many triangles that some packets are abandoned.
  TriangleSoup soup = make_sphere_mesh(4);
  for (int i = 0; i < 30'000; ++i) {
    const glm::dvec3 center = glm::dvec3(0.9, 0.1, 0.9) * random.in_sphere();
    for (int k = 0; k < 3; ++k) soup.vertices.emplace_back(center + 0.004 * random.in_cube());
  }
  const Shape shape = Shape::mesh(soup.view(), Interior::hollow);
  std::vector<Ray> rays;
  for (int i = 0; i < 5000; ++i) {
    const double azimuth = i * (i < 2500 ? 0.002 : 0.04);
    rays.push_back({glm::vec3(0), {std::cos(azimuth), 0.03 * (i % 4), std::sin(azimuth)}});
    if (random.index(100) == 0)
      rays.push_back({random.log_uniform(0.1, 1e30) * random.direction(), random.direction()});
  }
  EXPECT_GE(count_hits(check_batch(shape, {}, rays)), 5000);
  for (const std::size_t count : {7, 8, 9, 16, 63, 64, 65, 129, 1025})
    check_batch(shape, {}, std::span(rays).subspan(random.index(rays.size() - count), count));
}

TEST_P(RayPacketSimd, RejectsAnInvalidRayAtAnyIndex) {
  const Shape shape = Shape::mesh(make_sphere_mesh(2).view());
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  std::array<std::optional<Hit>, 75> hits{};
  for (std::size_t i = 0; i < hits.size(); ++i) {
    // The sum of this origin's coordinates overflows, but it is valid.
    std::vector<Ray> rays(hits.size(), Ray{glm::vec3(3e38F)});
    EXPECT_NO_THROW(raycast_batch(shape, {}, rays, hits));
    rays[i] = std::array{Ray{.origin{0, nan, 0}}, Ray{.direction{0, 0, INFINITY}}, Ray{.direction{0, 0, 0}},
                         Ray{.max_t = nan}, Ray{.origin{-INFINITY, 0, 0}}}[i % 5];
    EXPECT_THROW(raycast_batch(shape, {}, rays, hits), Error) << i;
  }
}

}  // namespace
}  // namespace orrery::test
