#include "assets/model_reader_fixture.hpp"
#include "support/data.hpp"

namespace orrery::test {
namespace {

using Stl = ModelReaderFixture;

const Mesh tetrahedron{{{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
                       {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}, {2, 1, 3}}};

std::string make_binary_stl(const Mesh& mesh, std::string header = "", double jitter = 0) {
  Random random(1);
  header.resize(80, ' ');
  std::string bytes = header + to_bytes<std::uint32_t>({static_cast<std::uint32_t>(mesh.triangles.size())});
  for (const glm::uvec3& triangle : mesh.triangles) {
    bytes += to_bytes<float>({NAN, NAN, NAN});
    for (int i = 0; i < 3; ++i) {
      const glm::vec3 p = glm::dvec3(mesh.positions[triangle[i]]) + jitter * random.in_cube();
      bytes += to_bytes<float>({p.x, p.y, p.z});
    }
    bytes += "  ";
  }
  return bytes;
}

std::string make_ascii_stl(const Mesh& mesh, const std::string& name) {
  std::ostringstream out;
  out << "solid " << name << '\n';
  for (const glm::uvec3& triangle : mesh.triangles) {
    out << "facet normal -1.#IND00 nan 0\nouter loop\n";
    for (int i = 0; i < 3; ++i) {
      const glm::vec3 p = mesh.positions[triangle[i]];
      out << "vertex " << p.x << ' ' << p.y << ' ' << p.z << '\n';
    }
    out << "endloop\nendfacet\n";
  }
  return out.str() + "endsolid " + name + '\n';
}

TEST_F(Stl, DetectsBinaryWithTextHeader) {
  for (const char* header : {"", "solid part\nfacet normal 0 0 1", "\xff\xfeUTF-16 title"}) {
    expect_mesh("a.STL", make_binary_stl(tetrahedron, header), tetrahedron);
    expect_mesh("a.STL", make_binary_stl(tetrahedron, header) + "\r\n", tetrahedron);
  }
}

TEST_F(Stl, ReadsNamedAsciiSolids) {
  expect_mesh("a.stl", make_ascii_stl(tetrahedron, ""), tetrahedron);
  expect_mesh("a.stl",
              replace_all(replace_all(make_ascii_stl(tetrahedron, ""), "solid", "SOLID"), "vertex", "Vertex"),
              tetrahedron);
  expect_encoding_invariant("a.stl", make_ascii_stl(tetrahedron, "part"));
  EXPECT_EQ(read_geometry("a.stl", make_ascii_stl(tetrahedron, "left arm") + make_ascii_stl(tetrahedron, "é"))
                .parts,
            (Names{"left arm", "é"}));
}

TEST_F(Stl, WeldsRoundingCracks) {
  for (const float scale : {1e-6F, 1.0F, 1e6F}) {
    Mesh knot = make_knot(80, 12);
    for (glm::vec3& position : knot.positions) position *= scale;
    const Mesh mesh = read_flattened("a.stl", make_binary_stl(knot, "", 5e-7 * scale));
    EXPECT_TRUE(is_closed(mesh));
    EXPECT_EQ(mesh.positions.size(), knot.positions.size());
    EXPECT_GT(mesh.rounding, 0);
    EXPECT_FALSE(is_closed(read_flattened("a.stl", make_binary_stl(knot, "", 1e-4 * scale))));
  }
}

TEST_F(Stl, WeldingPreservesClosedMesh) {
  Mesh thin = tetrahedron;
  thin.positions[3].z = 1e-9F;
  expect_mesh("a.stl", make_binary_stl(thin), thin);
  EXPECT_EQ(read_model(directory.write_file("a.stl", make_binary_stl(thin)), {.weld = false}).vertex_count(),
            12U);
}

TEST_F(Stl, RealCadExportsAreClosed) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  for (const auto& [name, triangles] : {std::pair{"featuretype.STL", 3476U}, {"angle_block.STL", 704U}}) {
    const Mesh mesh = flatten(read_model(get_data_directory() / "meshes" / name));
    EXPECT_EQ(mesh.triangles.size(), triangles);
    EXPECT_TRUE(is_closed(mesh)) << name;
  }
}

TEST_F(Stl, ErrorMessages) {
  const std::string valid_bytes = make_binary_stl(tetrahedron, "solid");
  expect_rejected("a.stl", valid_bytes.substr(0, 200),
                  "truncated: its header declares 4 triangles, but it contains 2");
  expect_rejected("a.stl", std::string(valid_bytes).replace(80, 4, to_bytes<int>({1'000'000'000})),
                  "declares 1000000000");
  expect_rejected("a.stl", std::string(valid_bytes).replace(80, 4, to_bytes<int>({1})), "but it contains 4");
  expect_rejected("a.stl", std::string(valid_bytes).replace(108, 4, to_bytes<float>({INFINITY})),
                  "vertex 1 is not finite");
  expect_rejected("a.stl", make_binary_stl({}), "no geometry");
  expect_rejected("a.stl", replace_all(make_ascii_stl(tetrahedron, "a"), "endsolid a", ""), "truncated");
  expect_rejected("a.stl", replace_all(make_ascii_stl(tetrahedron, "a"), "endloop", "vertex 1 1 1"),
                  "line 7: expected \"endloop\"");
  expect_handles_corruption("a.stl", valid_bytes);
  expect_handles_corruption("a.stl", make_ascii_stl(tetrahedron, "a"));
}

}  // namespace
}  // namespace orrery::test
