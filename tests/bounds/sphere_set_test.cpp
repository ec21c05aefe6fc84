#include "bounds/point_sets.hpp"
#include "support/errors.hpp"
#include "support/reference_sphere.hpp"

#include <orrery/bounds.hpp>

namespace orrery::test {
namespace {

/// Returns the radius of the smallest sphere around `center` that encloses `spheres`.
template <class T>
long double compute_enclosing_radius(const ExtendedVec3& center, const std::vector<BasicSphere<T>>& spheres) {
  long double radius = 0;
  for (const auto& sphere : spheres)
    radius = std::max(radius, glm::distance(ExtendedVec3(sphere.center), center) + sphere.radius);
  return radius;
}

template <class T>
void expect_minimal_radius(const std::vector<BasicSphere<T>>& spheres, double minimal_radius) {
  const BasicSphere<T> result = enclosing_sphere(spheres);
  EXPECT_LE(compute_enclosing_radius(result.center, spheres), result.radius);
  EXPECT_LE(result.radius, compute_allowed_radius(result, minimal_radius));
}

TEST(SphereSet, EqualRadiiMatchPointFit) {
  Random random(1);
  for (const PointDistribution& distribution : get_distributions()) {
    for (const std::size_t count : {2, 3, 5, 40, 3000}) {
      for (const double radius : {0.0, 1e-4, 0.3, 10.0, 1e4}) {
        SCOPED_TRACE(testing::Message() << distribution.name << ' ' << count << ' ' << radius);
        const auto centers = make_points<double>(distribution, random, count);
        std::vector<DSphere> spheres;
        spheres.reserve(count);
        for (const glm::dvec3& center : centers) spheres.push_back({center, radius});
        expect_minimal_radius(spheres, compute_minimal_radius(centers) + radius);
      }
    }
  }
}

/// If spheres are internally tangent to a sphere S, and the convex hull of the tangent points contains the
/// centre of S, then S is their minimal enclosing sphere.
TEST(SphereSet, InternallyTangentSpheres) {
  Random random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    SCOPED_TRACE(trial);
    const double scale = trial % 2 == 0 ? 1 : random.log_uniform(1e-200, 1e200);
    const glm::dvec3 center = 3.0 * random.in_cube();
    std::vector<DSphere> spheres;
    const auto insert_sphere = [&](const glm::dvec3& direction, double clearance) {
      const double radius =
          (1 - clearance) * (random.index(3) == 0 ? 1 - random.log_uniform(1e-7, 1) : random.uniform());
      spheres.insert(spheres.begin() + static_cast<int>(random.index(spheres.size() + 1)),
                     {scale * (center + (1 - clearance - radius) * direction), scale * radius});
    };
    glm::dvec3 sum(0);
    for (int i = 0; i <= trial % 3; ++i) {
      const glm::dvec3 direction = random.direction();
      sum += random.log_uniform(0.01, 1) * direction;
      insert_sphere(direction, 0);
    }
    insert_sphere(-glm::normalize(sum), 0);
    for (std::size_t i = random.index(60); i > 0; --i)
      insert_sphere(random.direction(), random.log_uniform(1e-9, 1));
    expect_minimal_radius(spheres, scale);
  }
}

TEST(SphereSet, RoundsOutwardFarFromOrigin) {
  Random random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const glm::dvec3 offset = 6.4e6 * random.direction();
    const std::vector<Sphere> pair{{offset + 9.0 * random.in_cube(), 1},
                                   {offset + 9.0 * random.in_cube(), 1}};
    expect_minimal_radius(pair,
                          glm::distance(glm::dvec3(pair[0].center), glm::dvec3(pair[1].center)) / 2 + 1);
  }
}

TEST(SphereSet, IgnoresEmptyAndRejectsNonFinite) {
  const Sphere sphere{{1, 2, 3}, 4};
  EXPECT_TRUE(enclosing_sphere(std::vector<Sphere>()).empty());
  EXPECT_TRUE(enclosing_sphere(std::vector<Sphere>(3)).empty());
  EXPECT_EQ(enclosing_sphere(std::vector<Sphere>{{}, sphere, {{99, 0, 0}, -1}}), sphere);
  EXPECT_NEAR(enclosing_sphere(std::vector<Sphere>{{}, sphere, {{99, 0, 0}, -1}, {{1, 2, 13}, 2}}).radius, 8,
              2e-5);
  EXPECT_ERROR(enclosing_sphere(std::vector<Sphere>{sphere, {{0, 0, 0}, NAN}}),
               "spheres[1] must be finite, got center (0, 0, 0) and radius nan");
  EXPECT_ERROR(enclosing_sphere(std::vector<Sphere>{{{INFINITY, 0, 0}, 1}}),
               "spheres[0] must be finite, got center (inf, 0, 0) and radius 1");
}

}  // namespace
}  // namespace orrery::test
