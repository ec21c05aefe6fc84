#include "assets/mesh/vertex_clustering.hpp"
#include "assets/model_reader_fixture.hpp"

#include <random>
#include <set>

namespace orrery::test {
namespace {

TEST(VertexClustering, SphereStaysWithinItsError) {
  Mesh sphere = make_ball(1, 240);
  sphere.normals = sphere.positions;
  const std::vector<Level> levels = make_levels(sphere, LodMethod::clustering);
  ASSERT_GE(levels.size(), 3U);
  EXPECT_LT(levels.back().triangles.size(), sphere.triangles.size() / 15);
  for (const Level& level : levels) {
    const Mesh mesh{level.positions, level.triangles};
    double max_depth = 0;
    for (const glm::uvec3& t : mesh.triangles) {
      const glm::vec3 centroid = (mesh.positions[t.x] + mesh.positions[t.y] + mesh.positions[t.z]) / 3.0F;
      max_depth = std::max<double>(max_depth, 1 - glm::length(centroid));
    }
    EXPECT_LE(max_depth, 1.5 * level.error);
    EXPECT_LT(level.error, 0.03);
    EXPECT_NEAR(compute_area(mesh) / compute_area(sphere), 1, 0.02);
  }
  EXPECT_THAT(make_levels(make_ball(1, 100), LodMethod::clustering), testing::IsEmpty());
}

TEST(VertexClustering, SortsOnlyIncoherentTriangles) {
  Mesh mesh{std::vector(60'000, glm::vec3(0)), {}};
  for (std::uint32_t i = 0; i + 2 < mesh.positions.size(); ++i) mesh.triangles.emplace_back(i + 1, i, i + 2);
  const Triangles ascending = mesh.triangles;
  std::ranges::reverse(mesh.triangles);
  const Triangles descending = mesh.triangles;
  detail::assets::sort_incoherent_triangles(mesh);
  EXPECT_EQ(mesh.triangles, descending);
  std::ranges::shuffle(mesh.triangles, std::mt19937(1));
  detail::assets::sort_incoherent_triangles(mesh);
  EXPECT_EQ(mesh.triangles, ascending);
}

TEST(VertexClustering, KeepsBordersSpikesAndCloseSheets) {
  // Two parallel sheets, far closer than a cell. One vertex of the first is a spike.
  constexpr std::uint32_t side = 120;
  constexpr std::uint32_t spike = 60 * side + 60;
  Mesh mesh;
  for (std::uint32_t i = 0; i < 2 * side * side; ++i) {
    const glm::uvec3 cell(i % side, i / side % side, i / (side * side));
    mesh.positions.emplace_back(glm::vec3(cell) * glm::vec3(1, 1, 0.01F));
    if (cell.x + 1 == side || cell.y + 1 == side) continue;
    mesh.triangles.insert(mesh.triangles.end(), {{i, i + 1, i + side}, {i + 1, i + side + 1, i + side}});
  }
  mesh.positions[spike].z = -20;
  const std::vector<Level> levels = make_levels(mesh, LodMethod::clustering);
  ASSERT_FALSE(levels.empty());
  for (const Level& level : levels) {
    const std::set sources(level.sources.begin(), level.sources.end());
    EXPECT_TRUE(sources.contains(spike));
    for (std::uint32_t x = 0; x < side; ++x) EXPECT_TRUE(sources.contains(x)) << x;
    const auto get_sheet = [&](std::uint32_t vertex) { return level.sources[vertex] / (side * side); };
    EXPECT_TRUE(std::ranges::all_of(level.triangles, [&](const glm::uvec3& t) {
      return get_sheet(t.x) == get_sheet(t.y) && get_sheet(t.x) == get_sheet(t.z);
    }));
  }
}

}  // namespace
}  // namespace orrery::test
