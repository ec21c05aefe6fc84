// Vertex attributes and materials of OBJ, PLY and OFF files.
#include "assets/model_reader_fixture.hpp"

namespace orrery::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texel = glm::u8vec4;

const std::string square_vertices = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

class Appearance : public ModelReaderFixture {
 protected:
  /// Reads an OBJ that uses the library `mtl`, with one triangle for each of `count` materials, which are
  /// named "0", "1" and so on.
  Model read_with_mtl(const std::string& mtl, int count = 1) {
    directory.write_file("my lib.mtl", mtl);
    std::string obj = "mtllib C:\\models\\My Lib.mtl\n" + square_vertices;
    for (int i = 0; i < count; ++i) obj += "usemtl " + std::to_string(i) + "\nf 1 2 3\n";
    return read_with_appearance("a.obj", obj);
  }
  Material read_material(const std::string& statements) {
    return read_with_mtl("newmtl 0\n" + statements).materials.at(0);
  }
};

TEST_F(Appearance, ObjDeduplicatesVertices) {
  const std::string vertex_data =
      square_vertices + "vt 0.25 0.25\nvt 1\nvt nan 0\nvn 0 3 0\nvn -1.#IND 0 0\n";
  const Mesh mesh =
      read_with_appearance("a.obj", vertex_data + "f 1/1/1 2/-2/1 3/3/-2\nf 1/1/1 3//2 4\n").meshes.at(0);
  EXPECT_EQ(mesh.triangles, (Triangles{{0, 1, 2}, {0, 3, 4}}));
  EXPECT_EQ(mesh.uvs, (std::vector<glm::vec2>{{0.25, 0.75}, {1, 1}, {0, 0}, {0, 0}, {0, 0}}));
  expect_near(mesh.normals, {{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 1}});

  const Model invalid_indices = read_with_appearance("a.obj", square_vertices + "f 1/1/1 2/2/2 3/-3/3 4\n");
  EXPECT_THAT(invalid_indices.warnings, ElementsAre(HasSubstr("does not exist")));
  EXPECT_TRUE(invalid_indices.meshes[0].normals.empty() && invalid_indices.meshes[0].uvs.empty());
  EXPECT_EQ(read_with_appearance("a.obj", square_vertices).vertex_count(), 4U);
}

TEST_F(Appearance, ObjMergesCornersThatAlternateOrPrecedeTheirVertex) {
  const std::string faces = "vt 0 0\nvt 1 1\nf 1/1 2/1 3/1\nf 1/2 3/1 4/1\nf 1/1 4/1 2/\n";
  for (const std::string& text : {square_vertices + faces, faces + square_vertices})
    EXPECT_EQ(read_with_appearance("a.obj", text).meshes.at(0).triangles,
              (Triangles{{0, 1, 2}, {3, 2, 4}, {0, 4, 5}}));
}

TEST_F(Appearance, ObjSplitsPartsByMaterial) {
  directory.write_file("a.mtl", "newmtl red paint\nKd 1 0 0\nnewmtl b\nnewmtl unused\nmap_Kd absent.png\n");
  const std::string faces =
      square_vertices +
      "o x\nusemtl red paint\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl red paint\nf 1 3 4\no y\nf 1 2 3\n";
  const Model model = read_with_appearance("a.obj", "mtllib a.mtl\n" + faces);
  EXPECT_THAT(model.warnings, IsEmpty());
  EXPECT_EQ(model.parts, (Names{"x", "y"}));
  using testing::FieldsAre, testing::_;
  EXPECT_THAT(model.instances,
              ElementsAre(FieldsAre(0, 0, _, 0U, _), FieldsAre(1, 0, _, 1U, _), FieldsAre(2, 1, _, 0U, _)));
  EXPECT_EQ(model.meshes[0].triangles.size(), 2U);
  EXPECT_THAT(model.materials, ElementsAre(Material{.color = {1, 0, 0, 1}, .double_sided = true},
                                           Material{.double_sided = true}));
  EXPECT_THAT(read_with_appearance("a.obj", "mtllib b.mtl\n" + faces).warnings,
              ElementsAre(HasSubstr("b.mtl")));
  EXPECT_THAT(read_with_appearance("a.obj", faces).warnings, ElementsAre(HasSubstr("red paint")));
  EXPECT_THAT(read_with_mtl(make_png({Texel(0)})).warnings, ElementsAre(HasSubstr("cannot be read")));
}

TEST_F(Appearance, MtlFactors) {
  EXPECT_EQ(read_with_mtl("\xef\xbb\xbfNEWMTL 0\r\n\tKD 0,5 # grey\r\nTr 0.75\r\nke 2 0 -1\r\nNs 30\r\n")
                .materials.at(0),
            (Material{.color = {0.5, 0.5, 0.5, 0.25},
                      .roughness = 0.5,
                      .emissive = {2, 0, 0},
                      .alpha = AlphaMode::blend,
                      .double_sided = true}));
  EXPECT_EQ(read_material("d 1\nTr 0.5\nKd nan\nPm nan"), Material{.double_sided = true});
  EXPECT_EQ(read_material("Tr 1"), Material{.double_sided = true});
  EXPECT_EQ(read_material("Ns 900\nKs 0 0 0").roughness, 1);
  EXPECT_EQ(read_material("Pr 0.25\nNs 900\nPm 7"),
            (Material{.metallic = 1, .roughness = 0.25, .double_sided = true}));
}

TEST_F(Appearance, MtlWarnsOfInvalidNumbers) {
  EXPECT_THAT(read_with_mtl("newmtl 0\nKd 0.8;0.1;0.1\nKs xyz 1 1 1").warnings,
              ElementsAre(HasSubstr("Kd 0.8;0.1;0.1")));
  EXPECT_EQ(read_material("d -halo 0.5").color.a, 0.5);
  EXPECT_EQ(read_material("d 0.5\nnewmtl 0\nKd 1 0 0"),
            (Material{.color = {1, 0, 0, 1}, .double_sided = true}));
}

TEST_F(Appearance, MtlTrailingOptionsAndComments) {
  directory.write_file("a - b.png", make_png({{120, 130, 250, 255}}));
  const Material material = read_material("map_Bump -clamp on a - b.png -bm 3\nmap_Kd a - b.png  # paint");
  EXPECT_TRUE(material.color_map && material.normal_map &&
              material.normal_map.sampler.wrap_u == Sampler::Wrap::clamp);
  EXPECT_EQ(material.normal_scale, 3);
}

TEST_F(Appearance, MtlMaps) {
  directory.write_file("my #1.png", make_png({{10, 20, 30, 255}}));
  directory.write_file("ramp.png", make_png({{0, 0, 0, 255}, {255, 255, 255, 255}}));
  const Material material = read_material(
      "Kd 0 0 0\nmap_Kd -s 2 3 -mm 0 1 -o 0.5 0.25 0 -clamp on -blendu off D:\\art\\MY #1.PNG\n"
      "map_d -s 2 3 -o 0.5 0.25 -clamp on ramp.png\nmap_Ns ramp.png\nmap_Pm my #1.png\nmap_Ke ramp.png\ndisp "
      "/home/x/ramp.png");
  ASSERT_TRUE(material.color_map && material.metallic_roughness_map && material.height_map);
  EXPECT_THAT(material.color_map.image->pixels, ElementsAre(Texel(10, 20, 30, 0), Texel(10, 20, 30, 255)));
  EXPECT_THAT(material.metallic_roughness_map.image->pixels,
              ElementsAre(Texel(255, 255, 10, 255), Texel(255, 0, 10, 255)));
  EXPECT_EQ(material.height_map.image, material.emissive_map.image);
  EXPECT_TRUE(material.color == glm::vec4(1) && material.emissive == glm::vec3(1) && material.metallic == 1 &&
              material.roughness == 1);
  EXPECT_TRUE(material.alpha == AlphaMode::mask && material.color_map.sampler.wrap_v == Sampler::Wrap::clamp);
  // In the file's bottom-left UV space, (0, 0) maps to (0.5, 0.25).
  EXPECT_EQ(material.color_map.transform * glm::vec3(0, 1, 1), glm::vec2(0.5, 0.75));

  const Model missing_maps =
      read_with_mtl("newmtl 0\nKd 0 0 0\nKe 1 1 1\nmap_Kd no.png\nmap_Ke no.png\nnewmtl 1\nmap_Pm no.png", 2);
  EXPECT_THAT(missing_maps.warnings, ElementsAre(HasSubstr("no.png")));
  EXPECT_THAT(missing_maps.materials,
              ElementsAre(Material{.double_sided = true}, Material{.double_sided = true}));
}

TEST_F(Appearance, MergedMapsKeepTheirOwnUvTransforms) {
  directory.write_file("stripes.png", make_png({{10, 0, 0, 255}, {20, 0, 0, 255}}));
  directory.write_file("mask.png", make_png({{0, 0, 0, 255}, {255, 255, 255, 255}}));
  // Returns the colour at the centres of eight intervals that divide u in [-1, 1].
  const auto sample_row = [&](const std::string& statements) {
    const Model model = read_with_mtl("newmtl 0\n" + statements);
    EXPECT_THAT(model.warnings, IsEmpty());
    const Texture& map = model.materials.at(0).color_map;
    std::vector<std::pair<int, int>> red_and_alpha;
    for (const float u : {-0.875F, -0.625F, -0.375F, -0.125F, 0.125F, 0.375F, 0.625F, 0.875F}) {
      const float x =
          glm::fract(map.transform * glm::vec3(u, 0.5F, 1)).x * static_cast<float>(map.image->width);
      const Texel texel = map.image->at(static_cast<int>(x), 0);
      red_and_alpha.emplace_back(texel.r, texel.a);
    }
    return red_and_alpha;
  };
  using Row = std::vector<std::pair<int, int>>;
  EXPECT_EQ(sample_row("map_Kd -s 2 1 stripes.png\nmap_d mask.png"),
            (Row{{10, 0}, {20, 0}, {10, 255}, {20, 255}, {10, 0}, {20, 0}, {10, 255}, {20, 255}}));
  EXPECT_EQ(sample_row("map_Kd stripes.png\nmap_d -s 2 1 -o 0.5 0 mask.png"),
            (Row{{10, 255}, {10, 0}, {20, 255}, {20, 0}, {10, 255}, {10, 0}, {20, 255}, {20, 0}}));
  for (const std::string options : {"-s 2.5 1", "-s 0 0", "-s 1e30 1e30", "-clamp on"}) {
    EXPECT_THAT(read_with_mtl("newmtl 0\nmap_d mask.png\nmap_Kd " + options + " stripes.png").warnings,
                ElementsAre(HasSubstr("merged approximately")))
        << options;
  }
}

TEST_F(Appearance, BumpMapDetectsNormalsOrHeights) {
  directory.write_file("normals.png", make_png({{120, 130, 250, 255}}));
  EXPECT_EQ(read_material("map_Bump normals.png").normal_map.image->at(0, 0), Texel(120, 130, 250, 255));
  // The height increases rightward and downward, so the normals point left and up.
  Image slope{200, 200};
  for (int i = 0; i < 200 * 200; ++i) slope.pixels.emplace_back(glm::u8vec3(40 * (i % 200 + i / 200)), 255);
  directory.write_file("heights.png", to_png(slope));
  const Material material = read_material("bump -bm 2 heights.png");
  EXPECT_EQ(material.normal_scale, 2);
  EXPECT_LT(material.normal_map.image->at(1, 1).r, 120);
  EXPECT_GT(material.normal_map.image->at(1, 1).g, 135);
}

TEST_F(Appearance, EnforcesTexelLimit) {
  std::string mtl;
  for (const std::string name : {"0", "1", "2", "3", "4"}) {
    directory.write_file(name, to_bytes<std::uint16_t>({0, 2, 0, 0, 0, 0, 16384, 16384, 24}));
    mtl.append("newmtl ").append(name).append("\nmap_Kd ").append(name).append("\n");
  }
  EXPECT_ERROR(read_with_mtl(mtl, 5), "texels");
}

TEST_F(Appearance, VertexColorsAreLinearWithWhiteMaterial) {
  const std::string colored_header =
      "element vertex 1\nproperty float x\nproperty float y\nproperty float z\n"
      "property float nx\nproperty float ny\nproperty float nz\nproperty float s\nproperty float t\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
  const Model text = read_with_appearance(
      "a.ply", "ply\nformat ascii 1.0\n" + colored_header + "0 0 0 0 2 0 1 0.25 255 188 0\n");
  const Model binary = read_with_appearance(
      "a.ply", "ply\nformat binary_little_endian 1.0\n" + colored_header +
                   to_bytes<float>({0, 0, 0, 0, 2, 0, 1, 0.25}) + to_bytes<std::uint8_t>({255, 188, 0}));
  for (const Model& model : {text, binary}) {
    EXPECT_THAT(model.meshes[0].normals, ElementsAre(glm::vec3(0, 1, 0)));
    EXPECT_THAT(model.meshes[0].uvs, ElementsAre(glm::vec2(1, 0.75)));
  }
  for (const Model& model : {text, binary, read_with_appearance("a.obj", "v 0 0 0 1 0.737 0\n"),
                             read_with_appearance("a.obj", "v 0 0 0 255 188 0\n"),
                             read_with_appearance("a.off", "COFF 1 0 0\n0 0 0 255 188 0 255\n")}) {
    EXPECT_LT(glm::distance(model.meshes[0].colors.at(0), glm::vec4(1, 0.5, 0, 1)), 0.005);
    EXPECT_EQ(model.materials.at(model.instances[0].material.value_or(9)).color, glm::vec4(1));
  }
}

}  // namespace
}  // namespace orrery::test
