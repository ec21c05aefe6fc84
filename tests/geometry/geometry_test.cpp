#include "support/errors.hpp"

#include <orrery/geometry.hpp>

namespace orrery {
namespace {

void expect_two_points(const PointView& view) {
  ASSERT_EQ(view.size(), 2U);
  EXPECT_EQ(view[0], glm::vec3(1, 2, 3));
  EXPECT_EQ(view[1], glm::vec3(4, 5, 6));
}

TEST(PointView, VertexLayouts) {
  struct InlineVertex {
    float u, x, y, z;
  };
  struct MixedVertex {
    char tag;
    float raw[3];  // NOLINT(*-avoid-c-arrays)
    std::array<float, 3> array;
    glm::vec3 vector;
  };
  const std::vector<MixedVertex> vertices{{'a', {1, 2, 3}, {1, 2, 3}, {1, 2, 3}},
                                          {'b', {4, 5, 6}, {4, 5, 6}, {4, 5, 6}}};
  expect_two_points({vertices, &MixedVertex::raw});
  expect_two_points({vertices, &MixedVertex::array});
  expect_two_points({vertices, &MixedVertex::vector});
  expect_two_points(std::vector<InlineVertex>{{0, 1, 2, 3}, {0, 4, 5, 6}});
  expect_two_points(std::vector<glm::vec4>{{1, 2, 3, 0}, {4, 5, 6, 0}});
  const std::vector<float> buffer{1, 2, 3, 9, 9, 4, 5, 6};
  expect_two_points({buffer.data(), 2, 20});
}

TEST(PointView, Indexed) {
  const std::vector<glm::vec3> points{{4, 5, 6}, {0, 0, 0}, {1, 2, 3}};
  expect_two_points(PointView(points).indexed(std::vector<std::uint32_t>{2, 0}));
  expect_two_points(PointView(points).indexed(std::vector<std::uint16_t>{2, 0}));
  EXPECT_TRUE(PointView(points).indexed(std::vector<std::uint32_t>()).empty());
}

TEST(PointView, RejectsInvalidArguments) {
  struct SwappedAxes {
    float x, z, y;
  };
  const std::vector<glm::vec3> points(3, glm::vec3(0));
  const std::vector<std::uint32_t> indices{0, 1};
  EXPECT_ERROR(PointView(points).indexed(std::vector<std::uint32_t>{0, 3}),
               "indices must be in [0, 3), got 3");
  EXPECT_ERROR(PointView(points).indexed(indices).indexed(indices), "already indexed");
  EXPECT_ERROR(PointView(&points[0].x, 3, 3), "stride must be at least 12 bytes, got 3");
  EXPECT_ERROR(PointView(std::vector<SwappedAxes>(1)), "consecutive in memory");
}

TEST(TriangleView, RejectsIncompleteTriangle) {
  const std::vector<glm::vec3> points(4, glm::vec3(0));
  EXPECT_ERROR(TriangleView(points), "must be a multiple of 3, got 4");
}

TEST(Frustum, RejectsNonFiniteMatrix) {
  glm::mat4 matrix(1);
  matrix[2].y = INFINITY;
  EXPECT_ERROR(make_frustum(matrix), "view_projection must be finite, got (0, inf, 1, 0) in column 2");
}

}  // namespace
}  // namespace orrery
