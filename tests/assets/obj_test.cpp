#include "assets/model_reader_fixture.hpp"

namespace orrery::test {
namespace {

using Obj = ModelReaderFixture;

const std::string quad_vertices = "v 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\n";
const std::string quad = quad_vertices + "f 1 2 3 4\n";
const Mesh quad_mesh{{{0, 0, 0}, {2, 0, 0}, {2, 1.5, 0}, {0, 1.5, 0}}, {{0, 1, 2}, {0, 2, 3}}};

TEST_F(Obj, AcceptsSyntaxVariants) {
  for (const std::string& text :
       {quad, quad_vertices + "f -4 -3 -2 -1\n",
        quad_vertices + "vt 0 0\nvn 0 0 1\ns off\nf 1/1/1 2//1 3/1 4/ # done\n",
        "f 1 2 3 4\n" + quad_vertices, quad_vertices + "f 1 2 \\\r\n 3\\\n4\n\x1a",
        std::string("v -0 0. .0 1\nv +2 0 0 1 0.5 0\nv 2E0 15e-1 0#c\nv 0 1.50 0\nf 1 2 3 4")}) {
    SCOPED_TRACE(text);
    expect_mesh("a.obj", text, quad_mesh);
  }
  expect_encoding_invariant("a.obj", "g two words\n" + quad);
}

TEST_F(Obj, AnyStatementMayBeContinued) {
  for (const char* statement :
       {"vn 0 \\\n0 1", "vt\\ \r\n0 \\\r\n0", "vt 0 0 \\\n0", "vn 0 0 1 \\\n", "s \\\n1",
        "parm u 0 0 \\\n1 1", "vn 0 0 1 # C:\\", "usemtl C:\\", "usemtl \\\nred"}) {
    SCOPED_TRACE(statement);
    const auto file = directory.write_file("a.obj", statement + ("\n" + quad));
    for (const bool appearance : {false, true})
      EXPECT_EQ(read_model(file, {.appearance = appearance}).meshes[0].positions, quad_mesh.positions);
  }
  EXPECT_EQ(read_geometry("a.obj", "g two \\\n  words \\\n\n" + quad).parts, Names{"two words"});
}

TEST_F(Obj, KeepsLinesPointsAndUnreferencedVertices) {
  EXPECT_EQ(read_geometry("a.obj", quad_vertices).vertex_count(), 4U);
  const Model model =
      read_geometry("a.obj", "g plate\n" + quad + "v 9 9 9\ng wire\nv 5 0 0\nl 1 -1\ng dot\np 2\n");
  EXPECT_EQ(model.parts, (Names{"plate", "wire", "dot"}));
  EXPECT_EQ(model.meshes[0].positions.back(), glm::vec3(9, 9, 9));
  EXPECT_EQ(model.meshes[1].positions, (Positions{{0, 0, 0}, {5, 0, 0}}));
  EXPECT_EQ(model.meshes[2].positions, (Positions{{2, 0, 0}}));
}

TEST_F(Obj, GroupsCompactTheirVertices) {
  const Model model = read_geometry(
      "a.obj",
      quad_vertices + "g left wing #1\nf 1 2 3\ng unused\ng tail\nf 2 3 4\ng left wing #1\nf 3 2 1\n");
  EXPECT_EQ(model.parts, (Names{"left wing #1", "tail"}));
  EXPECT_EQ(model.meshes[0].triangles, (Triangles{{0, 1, 2}, {2, 1, 0}}));
  EXPECT_EQ(model.meshes[1].positions, (Positions{{2, 0, 0}, {2, 1.5, 0}, {0, 1.5, 0}}));
  EXPECT_EQ(
      read_geometry("a.obj", quad + "o a\nf 1 2 3\ng x\nf 1 2 3\no b\ng x\nf 1 2 3\ng y\nf 1 2 3\n").parts,
      (Names{"default", "a", "a/x", "b/x", "y"}));
}

/// Compares the area of `mesh` with the shoelace area of `outline`. A triangle that is flipped or outside the
/// polygon would increase it.
void expect_covers(const Mesh& mesh, const std::vector<glm::dvec2>& outline) {
  double doubled_area = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const glm::dvec2& next = outline[(i + 1) % outline.size()];
    doubled_area += outline[i].x * next.y - outline[i].y * next.x;
  }
  EXPECT_EQ(mesh.triangles.size(), outline.size() - 2);
  EXPECT_NEAR(compute_area(mesh), std::abs(doubled_area) / 2, 1e-4 * std::abs(doubled_area));
}

TEST_F(Obj, TriangulatesConcavePolygons) {
  Random random(1);
  std::vector<std::vector<glm::dvec2>> outlines{
      {{0, 0}, {2, 1}, {4, 0}, {2, 3}},
      {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}},
      // A square with a hole, joined by a bridge edge.
      {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
      {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}};
  for (const int size : {5, 8, 13, 40, 200}) {
    auto& star = outlines.emplace_back();
    for (int i = 0; i < size; ++i) {
      const double angle = 2 * std::numbers::pi * i / size;
      star.push_back(random.uniform(0.1, 1) * glm::dvec2(std::cos(angle), std::sin(angle)));
    }
  }
  for (std::vector<glm::dvec2>& outline : outlines) {
    for (int trial = 0; trial < 40; ++trial) {
      std::ranges::rotate(outline, outline.begin() + 1);
      if (trial % 13 == 0) std::ranges::reverse(outline);
      const glm::dquat rotation = trial < 20 ? glm::dquat(1, 0, 0, 0) : random.rotation();
      std::ostringstream vertices;
      std::ostringstream face;
      for (std::size_t i = 0; i < outline.size(); ++i) {
        const glm::dvec3 p = rotation * glm::dvec3(outline[i], 0);
        vertices << std::setprecision(9) << "v " << p.x << ' ' << p.y << ' ' << p.z << '\n';
        face << ' ' << i + 1;
      }
      SCOPED_TRACE(vertices.str());
      expect_covers(read_flattened("a.obj", vertices.str() + "f" + face.str()), outline);
    }
  }
}

TEST_F(Obj, MissingMtlWarnsOnce) {
  const Model model =
      read_geometry("a.obj", "mtllib my lib.mtl\nusemtl red\n" + quad + "mtllib my lib.mtl\nusemtl blue\n");
  EXPECT_EQ(model.triangle_count(), 2U);
  EXPECT_THAT(model.warnings, testing::ElementsAre(testing::ContainsRegex("a.obj: .*my lib.mtl")));
  directory.write_file("my lib.mtl", "");
  directory.write_file("b.mtl", "");
  EXPECT_THAT(read_geometry("a.obj", "mtllib .\\my lib.mtl\nmtllib b.mtl b.mtl\n" + quad).warnings,
              testing::IsEmpty());
}

TEST_F(Obj, ErrorMessages) {
  expect_rejected("a.obj", "# nothing\n", "no geometry");
  expect_rejected("a.obj", "v 0 0 0\r\nv 1 nan 0\r\n", "line 2: expected a finite number, but found \"nan\"");
  expect_rejected("a.obj", "v 1e999 0 0\n", "1e999");
  expect_rejected("a.obj", "v 1e40 0 0\n", "too large");
  expect_rejected("a.obj", "v 1,5 2,5 0\n", "decimal point");
  expect_rejected("a.obj", "v 1 2\nv 3 4 5\n", "line 1: expected a number, but the line ends");
  expect_rejected("a.obj", quad_vertices + "v 1 2", "truncated");
  expect_rejected("a.obj", quad_vertices + "f 1 2", "three vertices");
  expect_rejected("a.obj", quad_vertices + "f 1 2 5\n", "index 5 is out of range");
  expect_rejected("a.obj", quad_vertices + "f 0 1 2\n", "line 5: vertex index 0");
  expect_rejected("a.obj", quad_vertices + "f 1 2 -5\n", "index -5");
  expect_rejected("a.obj", quad_vertices + "f 1 2 4294967299\n", "index 4294967299");
  expect_rejected("a.obj", quad_vertices + "f 1 2 3.5\n", "expected an integer");
  expect_rejected("a.obj", "V 0 0 0\n" + quad, "not an OBJ statement");
  std::string oversized_polygon = quad_vertices + "f";
  for (std::size_t i = 0; i <= model_limits::polygon_corners; ++i) oversized_polygon += " 1";
  expect_rejected("a.obj", oversized_polygon, "limit");
  expect_handles_corruption("a.obj", "o a\n" + quad + "g b\nf 4 2 3 1 2\nl 1 2\n");
}

}  // namespace
}  // namespace orrery::test
