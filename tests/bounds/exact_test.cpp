#include "bounds/point_sets.hpp"
#include "support/each_instruction_set.hpp"
#include "support/errors.hpp"
#include "support/reference_sphere.hpp"

#include <orrery/bounds.hpp>

#include <glm/gtc/matrix_transform.hpp>
#include <nlohmann/json.hpp>

#include <fstream>

namespace orrery::test {
namespace {

ON_EACH_INSTRUCTION_SET(ExactFit);

template <class T, class Points>
void expect_minimal(const BasicSphere<T>& sphere, const Points& points) {
  EXPECT_TRUE(encloses(sphere, points));
  EXPECT_LE(sphere.radius, compute_allowed_radius(sphere, compute_minimal_radius(points)));
}

template <class T>
void expect_minimal_for_all_distributions(Random& random, std::size_t count, double scale = 1,
                                          const glm::dvec3& offset = glm::dvec3(0)) {
  for (const PointDistribution& distribution : get_distributions()) {
    SCOPED_TRACE(testing::Message() << distribution.name << ", " << count << " points, scale " << scale);
    const auto points = make_points<T>(distribution, random, count, scale, offset);
    expect_minimal(enclosing_sphere(points), points);
  }
}

TEST_P(ExactFit, MatchesRationalArithmetic) {
  const auto cases =
      nlohmann::json::parse(std::ifstream(ORRERY_TEST_SOURCE "/enclosing-spheres.json"))["cases"];
  ASSERT_EQ(cases.size(), 15U);
  for (const auto& test_case : cases) {
    SCOPED_TRACE(test_case["name"].get<std::string>());
    std::vector<glm::vec3> points;
    for (const auto& point : test_case["points"])
      points.emplace_back(point[0].get<float>(), point[1].get<float>(), point[2].get<float>());
    const double radius = test_case["radius"];
    // Validates the reference solver that the other tests rely on.
    EXPECT_NEAR(compute_minimal_radius(points), radius, 2e-9 * radius);

    // Repeating the points exercises the block solver as well as the small-set path.
    const std::size_t distinct_count = points.size();
    for (const std::size_t count : {distinct_count, std::size_t{3000}}) {
      while (points.size() < count) points.push_back(points[points.size() - distinct_count]);
      EXPECT_TRUE(is_minimal(enclosing_sphere(points), points, radius));
      EXPECT_TRUE(is_minimal(enclosing_sphere(std::vector<glm::dvec3>(points.begin(), points.end())), points,
                             radius));
    }
  }
}

TEST_P(ExactFit, MatchesBruteForceOnSmallSets) {
  Random random(1);
  for (std::size_t count = 1; count <= 70; ++count) {
    expect_minimal_for_all_distributions<float>(random, count);
    expect_minimal_for_all_distributions<double>(random, count);
  }
}

TEST_P(ExactFit, MatchesBruteForceOnLargeSets) {
  Random random(2);
  for (const std::size_t count : {1023, 1024, 1025, 1088, 2049, 20'000}) {
    expect_minimal_for_all_distributions<float>(random, count);
    expect_minimal_for_all_distributions<double>(random, count);
  }
}

TEST_P(ExactFit, ScaleInvariant) {
  Random random(3);
  for (const std::size_t count : {20, 1100}) {
    for (const double scale : {1e-43, 1e-30, 1e-20, 1e-14, 1e-4, 1e14, 1e19, 1e30, 1e37}) {
      expect_minimal_for_all_distributions<float>(random, count, scale);
    }
    for (const double scale : {1e-320, 1e-200, 1e-40, 1e40, 1e200, 1e306})
      expect_minimal_for_all_distributions<double>(random, count, scale);
  }
}

TEST_P(ExactFit, FarFromOrigin) {
  Random random(4);
  for (const std::size_t count : {20, 1100}) {
    for (const double scale : {1e-3, 1.0, 50.0, 1e4}) {
      expect_minimal_for_all_distributions<float>(random, count, scale, 6.4e6 * random.direction());
      expect_minimal_for_all_distributions<double>(random, count, scale, 6.4e6 * random.direction());
    }
    expect_minimal_for_all_distributions<float>(random, count, 1, {3e38, 0, 0});
    expect_minimal_for_all_distributions<double>(random, count, 1e-300, {1e300, 0, 0});
  }
}

TEST_P(ExactFit, FindsOutlierAtEveryIndex) {
  Random random(5);
  auto points = make_points<float>(get_distributions()[1], random, 1100);
  for (glm::vec3& point : points) {
    const glm::vec3 saved = std::exchange(point, 3.0 * random.direction());
    ASSERT_TRUE(encloses(enclosing_sphere(points), std::array{point}));
    point = saved;
  }
}

TEST_P(ExactFit, IndependentOfVertexLayout) {
  struct Vertex {
    glm::vec2 uv;
    glm::vec3 position;
  };
  Random random(6);
  for (const std::size_t count : {5, 64, 3000}) {
    const auto points = make_points<float>(get_distributions()[0], random, count);
    std::vector<Vertex> vertices;
    std::vector<glm::vec3> sparse_points;
    std::vector<std::uint16_t> indices;
    for (const glm::vec3& point : points) {
      vertices.push_back({{NAN, NAN}, point});
      indices.push_back(sparse_points.size());
      sparse_points.insert(sparse_points.end(), {point, glm::vec3(NAN)});
    }
    const Sphere expected = enclosing_sphere(points);
    EXPECT_EQ(enclosing_sphere({vertices, &Vertex::position}), expected);
    EXPECT_EQ(enclosing_sphere(PointView(sparse_points).indexed(indices)), expected);
  }
}

TEST_P(ExactFit, TransformedPointSets) {
  Random random(7);
  for (const std::size_t max_count : {4, 100, 3000}) {
    const auto points = make_points<float>(get_distributions()[1], random, max_count);
    std::vector<PlacedPoints> sets;
    std::vector<glm::dvec3> world_points;
    for (int i = 0; i < 20; ++i) {
      const auto subset = std::span(points).first(i % 4 == 0 ? 0 : random.index(max_count));
      glm::dmat4 transform(glm::dmat3{random.gaussian(), random.gaussian(), random.gaussian()});
      transform[3] = {1e6 + 5.0 * random.in_cube(), 1};
      sets.push_back({subset, transform});
      for (const glm::vec3& point : subset) world_points.emplace_back(transform * glm::dvec4(point, 1));
    }
    expect_minimal(enclosing_sphere(sets), world_points);
    sets[3].transform[0].w = 1;
    EXPECT_ERROR(enclosing_sphere(sets), "sets[3].transform must be finite and affine");
  }
}

TEST_P(ExactFit, ReportsOverflow) {
  EXPECT_ERROR(enclosing_sphere(std::vector{glm::vec3(-3e38F), glm::vec3(3e38F)}), "too large for floats");
  EXPECT_ERROR(enclosing_sphere(std::vector{glm::dvec3(-1.7e308), glm::dvec3(1.7e308)}),
               "too large for doubles");
}

}  // namespace
}  // namespace orrery::test
