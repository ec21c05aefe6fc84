#include "assets/model_reader_fixture.hpp"

namespace orrery::test {
namespace {

using Ply = ModelReaderFixture;
using Off = ModelReaderFixture;

const Mesh bent_quad{{{0, 0, 0}, {2, 0, 0}, {2, 3, 0}, {0, 3, -1}}, {{0, 1, 2}, {0, 2, 3}}};
const std::string vertex_rows = "0 0 0\n2 0 0\n2 3 0\n0 3 -1\n";
const std::string point_cloud_header =
    "ply\nformat ascii 1.0\ncomment end_header\nelement vertex 4\nproperty float x\nproperty float "
    "y\nproperty float z\n";
const std::string ply_text = point_cloud_header +
                             "element face 1\nproperty list uchar int vertex_indices\nend_header\n" +
                             vertex_rows + "4 0 1 2 3\n";
const std::string off_text = "OFF\n4 1 0\n" + vertex_rows + "4 0 1 2 3\n";

/// Returns a binary PLY with faces before vertices, coordinates out of order, and properties and elements
/// that the reader must skip.
template <class T>
std::string make_binary_ply(const std::string& type, std::endian order, const std::string& newline = "\n") {
  std::string bytes = replace_all(
      "ply\nformat binary_" + std::string(order == std::endian::big ? "big" : "little") +
          "_endian 1.0\nelement face 1\nproperty uchar flags\nproperty list ushort uint vertex_index\n"
          "property list uchar float texcoord\nelement vertex 4\nproperty " +
          type + " z\nproperty uchar red\nproperty " + type + " x\nproperty " + type +
          " y\nelement edge 1\nproperty int vertex1\nend_header\n",
      "\n", newline);
  bytes += "\n" + to_bytes<std::uint16_t>({4}, order) + to_bytes<std::uint32_t>({0, 1, 2, 3}, order) + "\2" +
           to_bytes<float>({NAN, NAN}, order);
  for (const glm::vec<3, T> p : bent_quad.positions)
    bytes += to_bytes<T>({p.z}, order) + "r" + to_bytes<T>({p.x, p.y}, order);
  return bytes + "edge";
}

TEST_F(Ply, ReadsText) {
  expect_mesh("a.ply", ply_text, bent_quad);
  expect_encoding_invariant("a.ply", ply_text);
  expect_mesh("a.ply", point_cloud_header + "end_header\n" + vertex_rows, {bent_quad.positions, {}});
  expect_mesh("a.ply", point_cloud_header + "element face 0\nend_header\n" + vertex_rows,
              {bent_quad.positions, {}});
  expect_mesh("a.ply",
              point_cloud_header + "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" +
                  vertex_rows + "8 0 1 3 2 -1 0 1 2\n",
              {bent_quad.positions, {{0, 1, 3}, {3, 1, 2}, {0, 1, 2}}});
}

TEST_F(Ply, ReadsBinaryOfAnyTypeAndOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const char* newline : {"\n", "\r\n", "\r"}) {
      expect_mesh("a.ply", make_binary_ply<float>("float32", order, newline), bent_quad);
      expect_mesh("a.ply", make_binary_ply<double>("double", order, newline), bent_quad);
      expect_mesh("a.ply", make_binary_ply<std::int16_t>("short", order, newline), bent_quad);
    }
  }
}

TEST_F(Ply, RejectsEveryTruncation) {
  const std::string bytes = make_binary_ply<float>("float", std::endian::little);
  for (std::size_t size = 0; size < bytes.size(); ++size) expect_rejected("a.ply", bytes.substr(0, size), "");
  for (std::size_t size = 0; size + 1 < ply_text.size(); ++size)
    expect_rejected("a.ply", ply_text.substr(0, size), "");
}

TEST_F(Ply, ErrorMessages) {
  expect_rejected("a.ply", replace_all(ply_text, "vertex 4", "vertex 1000000000"),
                  "declares 1000000000 vertices");
  expect_rejected("a.ply", replace_all(ply_text, "vertex 4", "vertex 200000000"), "truncated");
  expect_rejected("a.ply", replace_all(ply_text, "vertex 4", "vertex -4"), "declares -4");
  expect_rejected("a.ply", replace_all(ply_text, "1 2 3\n", "1 2 4\n"),
                  "line 15: vertex index 4 is out of range");
  expect_rejected("a.ply", replace_all(ply_text, "float z", "float w"), "x, y and z");
  expect_rejected("a.ply", replace_all(ply_text, "float z", "real z"), "\"real\"");
  expect_rejected("a.ply", ply_text + "3 0 1 2\n", "more data");
  expect_handles_corruption("a.ply", ply_text);
  expect_handles_corruption("a.ply", make_binary_ply<float>("float", std::endian::big));
}

TEST_F(Off, AcceptsSyntaxVariants) {
  for (const std::string& text : {off_text, replace_all(off_text, "OFF\n", "OFF"),
                                  replace_all(off_text, "OFF\n", "OFF "), replace_all(off_text, "OFF\n", ""),
                                  "# made by hand\nCOFF\n# counts\n4 1\n" +
                                      replace_all(vertex_rows, "\n", " 1 1 1 1\n") + "4 0 1 2 3 255 0 0"}) {
    SCOPED_TRACE(text);
    expect_mesh("a.off", text, bent_quad);
  }
  expect_encoding_invariant("a.off", off_text);
}

TEST_F(Ply, SkipsBareCommentLines) {
  expect_mesh("a.ply", replace_all(ply_text, "comment end_header", "Created by Blender3D 247"), bent_quad);
  expect_mesh("a.ply", replace_all(ply_text, "element face", "exported\nelement face"), bent_quad);
  expect_rejected("a.ply", replace_all(ply_text, "element face", "proprety float w\nelement face"),
                  "\"proprety\"");
  expect_rejected("a.ply", replace_all(ply_text, "element face", "elemnt face"), "\"elemnt\"");
  expect_rejected("a.ply", replace_all(ply_text, "int vertex_indices\nend_header", "int vertex_indices"),
                  "unexpected keyword");
}

TEST_F(Ply, WarnsOfSkippedProperties) {
  EXPECT_THAT(read_with_appearance("a.ply", ply_text).warnings, testing::IsEmpty());
  EXPECT_THAT(read_with_appearance("a.ply", make_binary_ply<float>("float", std::endian::little)).warnings,
              testing::ElementsAre(testing::HasSubstr(R"("flags", "texcoord" of the element "face")"),
                                   testing::HasSubstr("\"edge\"")));
}

TEST_F(Off, ReadsEveryKeywordPrefix) {
  for (const std::string alpha : {"", " 1"}) {
    const Model model = read_with_appearance(
        "a.off", "STCNOFF\n4 1 0\n" + replace_all(vertex_rows, "\n", " 0 0 1 1 0 0" + alpha + " 0.25 1\n") +
                     "4 0 1 2 3\n");
    const Mesh& mesh = model.meshes.at(0);
    EXPECT_EQ(mesh.positions, bent_quad.positions);
    EXPECT_EQ(mesh.normals.at(3), glm::vec3(0, 0, 1));
    EXPECT_EQ(mesh.colors.at(3), glm::vec4(1, 0, 0, 1));
    EXPECT_EQ(mesh.uvs.at(3), glm::vec2(0.25, 0));
  }
}

TEST_F(Off, AcceptsAnyLineBreaks) {
  expect_mesh("a.off", "OFF\n4 1 0\n0 0 0  2 0 0  2 3 0  0 3 -1\n4 0 1 2 3\n", bent_quad);
  expect_mesh("a.off", replace_all(off_text, " ", "\n"), bent_quad);
  expect_mesh("a.off", replace_all(off_text, "\n", " "), bent_quad);
  expect_mesh("a.off", "NOFF 4 1 0\n" + replace_all(vertex_rows, "\n", " 0 0 1 ") + "\n4 0 1 2 3 1 0 0",
              bent_quad);
}

TEST_F(Off, ErrorMessages) {
  expect_rejected("a.off", "OFF\n1000000000 1 0\n0 0 0\n", "declares 1000000000 vertices");
  expect_rejected("a.off", "OFF\n200000000 1 0\n0 0 0\n", "truncated after 1 of 200000000 vertices");
  expect_rejected("a.off", "OFF\n4 1 0\n" + vertex_rows, "truncated after 0 of 1 faces");
  expect_rejected("a.off", replace_all(off_text, "2 3\n", "2 -3\n"), "line 7: vertex index -3");
  expect_rejected("a.off", off_text + "3 0 1 2\n", "more data");
  expect_rejected("a.off", "4" + off_text, "three-dimensional");
  expect_rejected("a.off", "OFF BINARY\n", "binary");
  expect_handles_corruption("a.off", off_text);
}

}  // namespace
}  // namespace orrery::test
