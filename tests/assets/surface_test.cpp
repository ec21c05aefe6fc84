#include "assets/model_reader_fixture.hpp"

#include <numbers>

namespace orrery::test {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Returns `mesh` with three unshared vertices for each triangle.
Mesh make_triangle_soup(const Mesh& mesh) {
  Mesh result;
  for (const glm::uvec3& t : mesh.triangles) {
    result.triangles.push_back(glm::uvec3(0, 1, 2) + static_cast<unsigned>(result.positions.size()));
    for (int k = 0; k < 3; ++k) result.positions.push_back(mesh.positions[t[k]]);
  }
  return result;
}

TEST(Surface, ValidatesArguments) {
  Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 3}}};
  EXPECT_ERROR(add_normals(mesh), "index 3");
  mesh.triangles[0].z = 2;
  EXPECT_ERROR(add_normals(mesh, not_a_number), "crease_angle must be in [0, inf] rad, got nan");
  EXPECT_ERROR(add_box_uvs(mesh, 0), "tile_size must be in (0, inf), got 0");
  EXPECT_ERROR(add_tangents(mesh), "normals");
  add_normals(mesh);
  EXPECT_ERROR(add_tangents(mesh), "uvs");
  mesh.uvs = {{0, 0}, {0, not_a_number}};
  EXPECT_ERROR(check_mesh(mesh), "mesh.uvs must be empty or have 3 elements, got 2");
  mesh.uvs.emplace_back(0, 0);
  EXPECT_ERROR(check_mesh(mesh), "mesh.uvs[1] is not finite");
  Mesh empty;
  add_normals(empty);
  add_box_uvs(empty);
  add_tangents(empty);
}

TEST(Surface, BoxNormalsAreScaleInvariant) {
  for (const double size : {1e-30, 1.0, 1e30}) {
    Mesh sharp = make_box(glm::dvec3(1, 2, 3) * size);
    Mesh smooth = make_triangle_soup(sharp);
    add_normals(sharp);
    EXPECT_EQ(sharp.positions.size(), 24U);
    for (const glm::uvec3& t : sharp.triangles)
      expect_near({sharp.normals[t.x], sharp.normals[t.z]},
                  Positions(2, glm::normalize(compute_area_vector(sharp, t))));
    // Only angle weighting gives the diagonal for every triangulation of the faces.
    add_normals(smooth, 2);
    for (std::size_t v = 0; v < 36; ++v)
      expect_near({smooth.normals[v]}, {glm::normalize(glm::sign(smooth.positions[v]))});
  }
}

TEST(Surface, NormalsIgnoreDegenerateTriangles) {
  Mesh sphere = make_ball(1);
  const std::size_t count = sphere.positions.size();
  sphere.triangles.insert(sphere.triangles.end(), {{0, 0, 0}, {5, 6, 5}});
  add_normals(sphere);
  ASSERT_EQ(sphere.positions.size(), count);
  for (std::size_t v = 0; v < count; ++v) EXPECT_GT(glm::dot(sphere.normals[v], sphere.positions[v]), 0.999);

  Mesh double_sided{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {5, 5, 5}}, {{0, 1, 2}, {0, 2, 1}}};
  add_normals(double_sided, 4);
  for (const glm::vec3& normal : double_sided.normals) EXPECT_EQ(glm::length(normal), 1);
}

TEST(Surface, HandlesHighValence) {
  constexpr unsigned sides = 200'000;
  Mesh cone{{{0, 0, 1}, {0, 0, -1}}, {}};
  // Every triangle of this mesh shares the edge (0, 1).
  Mesh non_manifold = cone;
  for (unsigned i = 0; i < sides; ++i) {
    const double angle = 2 * std::numbers::pi * i / sides;
    cone.positions.emplace_back(std::cos(angle), std::sin(angle), 0);
    cone.triangles.emplace_back(0, 2 + i, 2 + (i + 1) % sides);
    non_manifold.triangles.emplace_back(0, 1, 2 + i);
  }
  non_manifold.positions = cone.positions;
  add_normals(cone);
  expect_near({cone.normals[0]}, {{0, 0, 1}});
  add_normals(non_manifold, 0);
  EXPECT_EQ(non_manifold.positions.size(), 3 * sides);
}

TEST(Surface, BoxUvsAreUprightAndNotMirrored) {
  Mesh box = make_box({2, 2, 2});
  add_normals(box);
  add_box_uvs(box, 4);
  add_tangents(box);
  ASSERT_EQ(box.positions.size(), 24U);
  for (std::size_t v = 0; v < 24; ++v) {
    const glm::vec3 right(box.tangents[v]);
    const glm::vec3 up = glm::cross(box.normals[v], right);
    EXPECT_EQ(box.tangents[v].w, 1);
    EXPECT_EQ(up.y, 1 - std::abs(box.normals[v].y));
    EXPECT_EQ(box.uvs[v],
              glm::vec2(glm::dot(box.positions[v], right), -glm::dot(box.positions[v], up)) / 4.0F);
  }
}

TEST(Surface, MirroredSeamSplitsVertices) {
  Mesh mesh{{{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}}, {{0, 2, 1}, {0, 1, 3}}};
  mesh.second_uvs = {{0, 1}, {0, 0}, {1, 1}, {1, 1}};
  mesh.uvs.assign(4, glm::vec2(0.5F));
  add_normals(mesh);
  add_tangents(mesh, 1);
  EXPECT_EQ(mesh.positions.size(), 6U);
  for (int k = 0; k < 3; ++k) {
    EXPECT_EQ(mesh.tangents[mesh.triangles[0][k]], glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(mesh.tangents[mesh.triangles[1][k]], glm::vec4(-1, 0, 0, -1));
  }
  add_tangents(mesh, 0);  // UV set 0 is constant, so every triangle is degenerate.
  EXPECT_THAT(mesh.tangents, testing::Each(glm::vec4(1, 0, 0, 1)));
}

}  // namespace
}  // namespace orrery::test
