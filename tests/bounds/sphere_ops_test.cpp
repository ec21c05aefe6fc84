#include "support/errors.hpp"
#include "support/random.hpp"
#include "support/reference_sphere.hpp"

#include <orrery/bounds.hpp>

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {
namespace {

/// Whether `outer` contains the sphere with the given `center` and `radius`, in extended precision.
template <class T>
bool contains_extended(const BasicSphere<T>& outer, const ExtendedVec3& center, long double radius) {
  return glm::distance(ExtendedVec3(outer.center), center) + radius <= outer.radius;
}

template <class T>
void expect_tight_merges(double min_scale, double max_scale) {
  Random random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const double scale = random.log_uniform(min_scale, max_scale);
    const glm::dvec3 offset = random.log_uniform(1e-3, 1e6) * random.direction();
    const auto make_sphere = [&] {
      return BasicSphere<T>{scale * (offset + random.in_cube()), T(scale * random.uniform(0, 2))};
    };
    const auto a = make_sphere();
    const auto b = make_sphere();
    const BasicSphere<T> merged = merge(a, b);
    ASSERT_TRUE(contains_extended(merged, a.center, a.radius) &&
                contains_extended(merged, b.center, b.radius));
    const auto half_span = static_cast<T>(
        (glm::distance(ExtendedVec3(a.center), ExtendedVec3(b.center)) + a.radius + b.radius) / 2);
    ASSERT_LE(merged.radius, compute_allowed_radius(merged, std::max({half_span, a.radius, b.radius})));
  }
}

TEST(SphereOps, MergeIsTightAndConservative) {
  expect_tight_merges<float>(1e-30, 1e30);
  expect_tight_merges<double>(1e-300, 1e300);
  const Sphere large{{0, 0, 0}, 5};
  EXPECT_EQ(merge(large, large), large);
  EXPECT_EQ(merge(Sphere{{1, 0, 0}, 1}, large), large);
  EXPECT_ERROR(merge(large, Sphere{{NAN, 0, 0}, 1}), "b must be finite, got center (nan, 0, 0) and radius 1");
}

TEST(SphereOps, EmptySphere) {
  const Sphere non_empty{{0, 0, 0}, 1e30F};
  const Sphere empty_sphere;
  EXPECT_EQ(merge(empty_sphere, non_empty), non_empty);
  EXPECT_EQ(merge(non_empty, empty_sphere), non_empty);
  EXPECT_TRUE(merge(empty_sphere, empty_sphere).empty());
  EXPECT_TRUE(transformed(empty_sphere, glm::scale(glm::mat4(1), glm::vec3(0))).empty());
  EXPECT_TRUE(to_float(DSphere()).empty());
  EXPECT_FALSE(intersects(empty_sphere, non_empty));
  EXPECT_FALSE(intersects(make_frustum(glm::mat4(1)), empty_sphere));
  EXPECT_FALSE(contains(empty_sphere, glm::vec3(0)));
  EXPECT_FALSE(contains(empty_sphere, non_empty));
  EXPECT_TRUE(contains(non_empty, empty_sphere));
  EXPECT_FALSE(raycast(empty_sphere, Ray{{0, 0, 1}, {0, 0, -1}}));
}

/// Each matrix is built from its singular value decomposition, which covers every linear map and gives its
/// spectral norm.
TEST(SphereOps, TransformIsTightUnderShearAndReflection) {
  Random random(2);
  for (int trial = 0; trial < 20'000; ++trial) {
    glm::dvec3 scale = 2.0 * random.in_cube();
    if (trial % 3 == 0) scale.y = scale.x * (1 + random.log_uniform(1e-16, 1e-3));
    if (trial % 6 == 0) scale.z = scale.x * (1 + random.log_uniform(1e-16, 1e-3));
    if (trial % 7 == 0) scale *= random.log_uniform(1e-200, 1e200);
    const glm::dquat inner_rotation = trial % 5 == 0 ? glm::dquat(1, 0, 0, 0) : random.rotation();
    glm::dmat4 matrix = glm::scale(glm::mat4_cast(random.rotation()), scale) * glm::mat4_cast(inner_rotation);
    matrix[3] = {scale * random.gaussian(), 1};
    const DSphere sphere{random.gaussian(), random.uniform(0.1, 2)};
    const DSphere result = transformed(sphere, matrix);
    const double radius = sphere.radius * std::max({std::abs(scale.x), std::abs(scale.y), std::abs(scale.z)});
    const ExtendedVec3 center =
        glm::mat<4, 4, long double>(matrix) * glm::vec<4, long double>(sphere.center, 1);
    ASSERT_TRUE(contains_extended(result, center, radius)) << trial;
    ASSERT_LE(result.radius, radius * (1 + 2e-7)) << trial;
  }
}

TEST(SphereOps, TransformUsesSpectralNorm) {
  const glm::mat4 rank_one(glm::mat3(1, 0, 0, 1, 0, 0, 1, 0, 0));
  EXPECT_FLOAT_EQ(transformed(Sphere{{0, 0, 0}, 1}, rank_one).radius, std::numbers::sqrt3_v<float>);
  EXPECT_ERROR(transformed(Sphere{{0, 0, 0}, 1}, glm::perspective(1.0F, 1.0F, 1.0F, 2.0F)),
               "transform must be finite and affine");
  EXPECT_ERROR(transformed(Sphere{{0, 0, 0}, 1}, glm::translate(glm::mat4(1), {NAN, 0, 0})),
               "(0, 0, 1, 0), (nan, ");
}

template <class T>
void expect_no_underflow() {
  constexpr T denorm_min = std::numeric_limits<T>::denorm_min();
  const std::vector<glm::vec<3, T>> points{{0, 0, 0}, {denorm_min, 0, 0}};
  const std::vector<BasicSphere<T>> spheres{{points[0], 0}, {points[1], 0}};
  for (const BasicSphere<T>& merged :
       {enclosing_sphere(points), enclosing_sphere(spheres), merge(spheres[0], spheres[1])}) {
    EXPECT_TRUE(encloses(merged, points));
    EXPECT_LE(merged.radius, 8 * denorm_min);
  }
  const glm::mat<4, 4, T> identity(1);
  const glm::mat<4, 4, T> shrink = glm::scale(identity, glm::vec<3, T>(0.25));
  EXPECT_TRUE(contains_extended(transformed(BasicSphere<T>{points[0], denorm_min}, shrink), ExtendedVec3(0),
                                denorm_min / 4.0L));
  EXPECT_TRUE(contains_extended(transformed(spheres[1], shrink), ExtendedVec3(points[1]) / 4.0L, 0));
  EXPECT_EQ(transformed(spheres[0], shrink), spheres[0]);
  EXPECT_EQ(transformed(BasicSphere<T>{{1, 2, 3}, 4}, glm::scale(identity, points[0])), spheres[0]);
}

TEST(SphereOps, SubnormalRadiiStayConservative) {
  expect_no_underflow<float>();
  expect_no_underflow<double>();
}

TEST(SphereOps, ToFloatRoundsOutward) {
  const DSphere distant{{6400000.2, 0.1, 0}, 0.3};
  EXPECT_TRUE(contains_extended(to_float(distant), distant.center, distant.radius));
  EXPECT_NEAR(to_float(distant).radius, 0.5, 1e-6);
  EXPECT_EQ(to_float(DSphere{{1, 2, 3}, 4}), (Sphere{{1, 2, 3}, 4}));
  EXPECT_ERROR(to_float(DSphere{{1e60, 0, 0}, 1}), "too large");
}

TEST(SphereOps, TangencyAtAnyScale) {
  for (const double scale : {0x1p-900, 1.0, 0x1p900}) {
    const DSphere sphere{{0, 0, 0}, 5 * scale};
    EXPECT_TRUE(contains(sphere, glm::dvec3(3, 4, 0) * scale));
    EXPECT_FALSE(contains(sphere, glm::dvec3(3, 4, 1e-5) * scale));
    EXPECT_TRUE(intersects(sphere, DSphere{glm::dvec3(6, 8, 0) * scale, 5 * scale}));
    EXPECT_FALSE(intersects(sphere, DSphere{glm::dvec3(6, 8, 1e-5) * scale, 5 * scale}));
    EXPECT_TRUE(contains(sphere, DSphere{glm::dvec3(0, 3, 0) * scale, 2 * scale}));
    EXPECT_FALSE(contains(sphere, DSphere{glm::dvec3(0, 3, 1e-5) * scale, 2 * scale}));
    EXPECT_DOUBLE_EQ(raycast(sphere, DRay{glm::dvec3(3, 0, 10) * scale, {0, 0, -2}}).value_or(-1), 3 * scale);
  }
}

TEST(SphereOps, RaycastEdgeCases) {
  const Sphere sphere{{0, 0, -10}, 2};
  EXPECT_EQ(raycast(sphere, Ray{{0, 0, -9}, {1, 0, 0}}), 0);
  EXPECT_EQ(raycast(sphere, Ray{{2, 0, 0}, {0, 0, -1}}), 10);
  EXPECT_EQ(raycast(sphere, Ray{{0, 0, 0}, {0, 0, -1}, 8}), 8);
  EXPECT_FALSE(raycast(sphere, Ray{{0, 0, 0}, {0, 0, -1}, 7.9F}));
  EXPECT_FALSE(raycast(sphere, Ray{{0, 0, 0}, {0, 0, 1}}));
  EXPECT_FALSE(raycast(sphere, Ray{{0, 0, 0}, {0, 0, 0}}));
  EXPECT_FALSE(raycast(sphere, Ray{{NAN, 0, 0}, {0, 0, -1}}));
  EXPECT_TRUE(raycast(Sphere{{0, 0.0009F, -1e7F}, 0.001F}, Ray{}));
  EXPECT_FALSE(raycast(Sphere{{0, 0.0011F, -1e7F}, 0.001F}, Ray{}));
}

TEST(SphereOps, FrustumMatchesClipSpace) {
  Random random(3);
  for (const glm::mat4& projection :
       {glm::perspective(1.0F, 1.5F, 0.5F, 9.0F), glm::infinitePerspective(1.0F, 1.0F, 1.0F),
        glm::ortho(-3.0F, 4.0F, -2.0F, 5.0F, 1.0F, 9.0F)}) {
    const glm::mat4 matrix = projection * glm::lookAt(glm::vec3(1, 2, 3), glm::vec3(0), glm::vec3(0, 1, 0));
    const Frustum frustum = make_frustum(matrix);
    for (int trial = 0; trial < 5000; ++trial) {
      const glm::vec3 point = 6.0 * random.in_cube();
      const glm::dvec4 clip = glm::dmat4(matrix) * glm::dvec4(point, 1);
      const bool inside = std::max({std::abs(clip.x), std::abs(clip.y), std::abs(clip.z)}) <= clip.w;
      ASSERT_EQ(intersects(frustum, Sphere{point, 0}), inside);
      ASSERT_TRUE(!inside || intersects(frustum, Sphere{glm::dvec3(point) + 4.99 * random.direction(), 5}));
    }
  }
}

}  // namespace
}  // namespace orrery::test
