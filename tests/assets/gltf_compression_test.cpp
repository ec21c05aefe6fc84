#include "assets/gltf/meshopt.hpp"
#include "assets/gltf_fixture.hpp"
#include "support/data.hpp"
#include "support/encoders.hpp"

#include <ranges>

namespace orrery::test {
namespace {

using detail::assets::decode_meshopt_stream;

class GltfCompression : public Gltf {
 protected:
  /// Appends `bytes` to the buffer with a new view, and returns the view's index.
  std::size_t add_view(const std::string& bytes) {
    add_accessor<std::uint8_t>("SCALAR", {bytes.begin(), bytes.end()});
    return json["bufferViews"].size() - 1;
  }

  /// Adds an accessor of `count` elements without a buffer view, and returns its index.
  std::size_t declare_accessor(const char* type, int component_type, std::size_t count) {
    json["accessors"].push_back({{"type", type}, {"componentType", component_type}, {"count", count}});
    return json["accessors"].size() - 1;
  }

  /// Makes the view of `accessor` a placeholder for the compressed `bytes`.
  void compress_view(const char* extension, std::size_t accessor, const std::string& bytes,
                     const Json& members) {
    Json compression = json["bufferViews"][add_view(bytes)];
    compression.update(members);
    json["extensionsRequired"] = Json::array({extension});
    json["buffers"][1] = {{"byteLength", 1'000'000}, {"uri", "absent-fallback.bin"}};
    Json& view = json["bufferViews"][json["accessors"][accessor]["bufferView"].get<std::size_t>()];
    view["buffer"] = 1;
    view["extensions"] = {{extension, compression}};
  }

  void set_draco_primitive(const Mesh& mesh, const std::string& bytes) {
    json["extensionsRequired"] = {"KHR_draco_mesh_compression"};
    const std::size_t view = add_view(bytes);
    primitive() = {{"attributes",
                    {{"POSITION", declare_accessor("VEC3", 5126, mesh.positions.size())},
                     {"TEXCOORD_0", declare_accessor("VEC2", 5126, mesh.positions.size())}}},
                   {"indices", declare_accessor("SCALAR", 5125, 3 * mesh.triangles.size())}};
    primitive()["extensions"]["KHR_draco_mesh_compression"] = {
        {"bufferView", view}, {"attributes", {{"POSITION", 0}, {"TEXCOORD_0", 1}}}};
  }
};

/// Returns a bumpy grid whose UVs are the x and y of its positions.
Mesh make_bumpy_grid(std::uint32_t side) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    mesh.uvs.emplace_back(mesh.positions.emplace_back(i % side, i / side, i * i % 7));
    if (i % side + 1 == side || i / side + 1 == side) continue;
    mesh.triangles.emplace_back(i, i + 1, i + side);
    mesh.triangles.emplace_back(i + 1, i + side + 1, i + side);
  }
  return mesh;
}

TEST_F(GltfCompression, DracoSequentialAndEdgebreaker) {
  const Mesh grid = make_bumpy_grid(9);
  set_draco_primitive(grid, encode_draco(grid, 10));
  expect_mesh("a.glb", make_glb(), grid);
  for (const int speed : {0, 5}) {
    set_draco_primitive(grid, encode_draco(grid, speed, 16));
    const Mesh mesh = read_with_appearance("a.glb", make_glb()).meshes.at(0);
    EXPECT_EQ(mesh.triangles.size(), grid.triangles.size());
    EXPECT_NEAR(compute_area(mesh) / compute_area(grid), 1, 1e-4);
    for (std::size_t i = 0; i < mesh.positions.size(); ++i)
      EXPECT_LT(glm::distance(mesh.uvs.at(i), glm::vec2(mesh.positions[i])), 1e-3);
  }
}

TEST_F(GltfCompression, RejectsInvalidDraco) {
  const Mesh grid = make_bumpy_grid(4);
  const std::string bytes = encode_draco(grid, 10);
  set_draco_primitive(grid, bytes.substr(0, bytes.size() / 2));
  expect_rejected("a.glb", make_glb(), "Draco data in buffer view 1: it is malformed or truncated");
  set_draco_primitive(grid, bytes);
  expect_rejected_with("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION", 7,
                       "no attribute 7");
  expect_rejected_with("/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression/attributes/POSITION", 1,
                       "wrong type");

  // The triangle count is a varint at offset 11. This one is 2^26.
  set_draco_primitive(grid, bytes.substr(0, 11) + "\x80\x80\x80\x20" + bytes.substr(12));
  expect_rejected("a.glb", make_glb(), "declares 67108864 triangles");
  json["accessors"].back()["count"] = 3 << 26;
  expect_rejected("a.glb", make_glb(), "decompresses to at least");
}

TEST_F(GltfCompression, RejectsDracoOrientationCountBeforeDecoding) {
  const Mesh grid = make_bumpy_grid(6);
  const std::string bytes = encode_draco(grid, 0, 16);
  // The count is a 32-bit field at an offset that only a decoder can find, so each small one is tried.
  int rejection_count = 0;
  for (std::size_t offset = 0; offset + 4 < bytes.size(); ++offset) {
    if (bytes[offset] == 0 || bytes.substr(offset + 1, 3) != std::string(3, '\0')) continue;
    set_draco_primitive(grid, std::string(bytes).replace(offset, 4, "\xff\xff\xff\x7f"));
    try {
      read_world_mesh();
    } catch (const Error& error) {
      if (std::string_view(error.what()).contains("2147483647 orientations for 36 texture"))
        ++rejection_count;
    }
  }
  EXPECT_EQ(rejection_count, 1);
}

TEST_F(GltfCompression, RejectsOversizedDracoAttributes) {
  using namespace std::string_literals;
  // A sequential stream of 1,000 triangles and 3,000 points, with uncompressed 16-bit indices.
  std::string bytes = "DRACO\2\2\1\0\0\0\xe8\x07\xb8\x17\1"s + std::string(6000, '\0');
  // One decoder with 100 attributes of 255 floats, and no values.
  bytes += "\1\x64";
  for (int i = 0; i < 100; ++i) bytes += "\4\x09\xff\0\0"s;
  set_draco_primitive(make_bumpy_grid(24), bytes + std::string(100, '\0'));
  expect_rejected("a.glb", make_glb(), "decompresses to at least");
}

TEST_F(GltfCompression, MeshoptAttributesAndIndices) {
  const Mesh grid = make_bumpy_grid(20);
  std::vector<float> coordinates;
  std::vector<std::uint32_t> indices;
  for (const glm::vec3& p : grid.positions) coordinates.insert(coordinates.end(), {p.x, p.y, p.z});
  for (const glm::uvec3& t : grid.triangles) indices.insert(indices.end(), {t.x, t.y, t.z});
  for (const char* extension : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    for (const bool are_triangles : {false, true}) {
      // The placeholder views contain zeros, so only the compressed data can give the expected mesh.
      const std::size_t positions = add_accessor("VEC3", std::vector<float>(coordinates.size()));
      const std::size_t index_accessor = add_accessor("SCALAR", std::vector<std::uint32_t>(indices.size()));
      primitive() = {{"attributes", {{"POSITION", positions}}}, {"indices", index_accessor}};
      compress_view(extension, positions, encode_meshopt_attributes(grid.positions),
                    {{"mode", "ATTRIBUTES"}, {"count", grid.positions.size()}, {"byteStride", 12}});
      compress_view(
          extension, index_accessor, encode_meshopt_indices(indices, are_triangles),
          {{"mode", are_triangles ? "TRIANGLES" : "INDICES"}, {"count", indices.size()}, {"byteStride", 4}});
      const Mesh mesh = read_world_mesh();
      EXPECT_EQ(mesh.positions, grid.positions);
      // The triangle codec may rotate a triangle's vertices.
      EXPECT_TRUE(std::ranges::equal(mesh.triangles, grid.triangles, [](glm::uvec3 a, glm::uvec3 b) {
        return a == b || a == glm::uvec3(b.y, b.z, b.x) || a == glm::uvec3(b.z, b.x, b.y);
      }));
    }
  }
}

TEST_F(GltfCompression, MeshoptExponentialFilterAndErrors) {
  // Each word is an 8-bit exponent and a 24-bit mantissa.
  const std::vector<glm::uvec3> words{{0xff000003, 0, 0}, {0, 0x02000001, 0}, {0, 0, 0x00fffffe}};
  compress_view("EXT_meshopt_compression", 0, encode_meshopt_attributes(words),
                {{"mode", "ATTRIBUTES"}, {"filter", "EXPONENTIAL"}, {"count", 3}, {"byteStride", 12}});
  EXPECT_EQ(read_world_mesh().positions, (Positions{{1.5, 0, 0}, {0, 4, 0}, {0, 0, -2}}));
  const auto expect_rejected_member = [&](const std::string& key, const Json& value, const char* cause) {
    expect_rejected_with(("/bufferViews/0/extensions/EXT_meshopt_compression/" + key).c_str(), value, cause);
  };
  expect_rejected_member("count", 200'000'000, "cannot contain 200000000 elements");
  expect_rejected_member("byteStride", 6, "byteStride of 6");
  expect_rejected_member("filter", "QUATERNION", "byteStride of 12");
  expect_rejected_member("filter", "BLUR", "not a filter");
  expect_rejected_member("mode", "TRIANGLES", "no filter");
  expect_rejected_member("byteLength", 20, "malformed or truncated");
  expect_rejected_member("byteOffset", 4000, "past the end");
}

TEST(MeshoptStream, DecodesVersion1) {
  const std::string bytes = get_meshopt_version1_stream();
  std::string expected;
  for (std::uint32_t i = 0; i < 40; ++i)
    expected += to_bytes<glm::uvec4>({compute_meshopt_version1_element(i)});
  EXPECT_EQ(decode_meshopt_stream({bytes, "ATTRIBUTES", "", 40, 16}), expected);
  EXPECT_ERROR(decode_meshopt_stream({bytes, "ATTRIBUTES", "", 20, 16}), "malformed");
  for (std::size_t size = 1; size < bytes.size(); ++size)
    EXPECT_ERROR(decode_meshopt_stream({bytes.substr(0, size), "ATTRIBUTES", "", 40, 16}), "malformed");
}

TEST(MeshoptStream, AppliesFilters) {
  const auto apply_filter = []<class T>(const char* filter, const std::vector<T>& input) {
    return decode_meshopt_stream(
        {encode_meshopt_attributes(input), "ATTRIBUTES", filter, input.size(), sizeof(T)});
  };
  // Luma, orange, green and alpha, whose highest set bit gives the precision: 8 bits, and then 4.
  EXPECT_EQ(apply_filter("COLOR", std::vector<glm::u8vec4>{{100, 20, 246, 0xff}, {5, 1, 2, 0x0a}}),
            to_bytes<std::uint8_t>({130, 90, 90, 255, 4 * 17, 7 * 17, 2 * 17, 4 * 17}));
  EXPECT_EQ(apply_filter("COLOR", std::vector<glm::u16vec4>{{100, 65516, 10, 0x80}}),
            to_bytes<std::uint16_t>({70 * 257, 110 * 257, 110 * 257, 0}));
  EXPECT_EQ(apply_filter("OCTAHEDRAL", std::vector<glm::u8vec4>{{0, 0, 127, 9}}),
            to_bytes<std::uint8_t>({0, 0, 127, 9}));
  EXPECT_EQ(apply_filter("QUATERNION", std::vector<glm::u16vec4>{{0, 0, 0, 0x7ffd}}),
            to_bytes<std::uint16_t>({0, 32767, 0, 0}));
}

TEST_F(GltfCompression, WebpTexture) {
  const Image image{3, 1, {{255, 0, 0, 255}, {1, 2, 3, 128}, {0, 0, 255, 255}}};
  json["extensionsRequired"] = json["extensionsUsed"] = {"EXT_texture_webp"};
  json["images"][0]["bufferView"] = add_view(encode_webp(image, true));
  json["textures"][0]["extensions"]["EXT_texture_webp"]["source"] = 0;
  json["materials"][0]["emissiveTexture"]["index"] = 0;
  primitive()["material"] = 0;
  const Model model = read_with_appearance("a.glb", make_glb());
  ASSERT_THAT(model.warnings, testing::IsEmpty());
  EXPECT_EQ(*model.materials.at(0).emissive_map.image, image);

  const std::string lossy = encode_webp({16, 16, std::vector(256, glm::u8vec4(200, 100, 50, 255))}, false);
  EXPECT_LT(glm::distance(glm::vec4(decode_image(lossy).at(7, 9)), glm::vec4(200, 100, 50, 255)), 5);
  EXPECT_ERROR(decode_image(lossy.substr(0, lossy.size() - 4)), "truncated");
}

TEST(CompressedSamples, DracoMatchesUncompressedFigure) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Mesh actual = flatten(read_model(get_data_directory() / "gltf/RiggedFigureDraco/RiggedFigure.gltf"));
  const Mesh expected = flatten(read_model(get_data_directory() / "gltf/RiggedFigure/RiggedFigure.gltf"));
  EXPECT_EQ(actual.triangles.size(), expected.triangles.size());
  for (const glm::vec3& position : actual.positions) {
    EXPECT_TRUE(std::ranges::any_of(
        expected.positions, [&](const glm::vec3& other) { return glm::distance(position, other) < 2e-3; }));
  }
}

TEST(CompressedSamples, MeshoptCubesHaveEqualAreaAndColors) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Model model = read_model(get_data_directory() / "gltf/MeshoptCubeTest/MeshoptCubeTest.gltf",
                                 {.appearance = true, .animation = true});
  EXPECT_THAT(model.warnings, testing::IsEmpty());
  // The first cube is uncompressed. The others encode it with each codec and filter.
  const auto is_cube = [](const Mesh& mesh) { return mesh.triangles.size() == 12; };
  ASSERT_EQ(std::ranges::count_if(model.meshes, is_cube), 25);
  const Mesh& expected = *std::ranges::find_if(model.meshes, is_cube);
  ASSERT_FALSE(expected.colors.empty());
  for (const Mesh& mesh : model.meshes | std::views::filter(is_cube)) {
    expect_near(mesh.positions, expected.positions);
    EXPECT_NEAR(compute_area(mesh), compute_area(expected), 1e-5);
    for (std::size_t i = 0; i < mesh.colors.size(); ++i)
      EXPECT_LT(glm::distance(mesh.colors[i], expected.colors.at(i)), 0.02);
  }
}

}  // namespace
}  // namespace orrery::test
