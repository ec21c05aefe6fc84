// The seed corpus: the text files in fuzz/seeds/, and binary files that are generated at startup.
#include <orrery/assets/image.hpp>

#include "assets/assimp/protocol.hpp"
#include "fuzz.hpp"
#include "input_decoder.hpp"
#include "support/fbx_writer.hpp"

#include <cstdint>
#include <fstream>
#include <random>
#include <sstream>

#ifndef __clang_analyzer__  // The static analyzer would report findings in stb's implementation.
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image_write.h>

namespace orrery::fuzz {
namespace {

/// Returns the bytes of `values` in host byte order, which is assumed to be little-endian.
template <class T>
std::string pack_array(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string pack_uint32(std::size_t value) {
  return pack_array<std::uint32_t>({static_cast<std::uint32_t>(value)});
}

/// Returns the float coordinates of a right triangle in the plane z = 0.
std::string pack_triangle() { return pack_array<float>({0, 0, 0, 4, 0, 0, 0, 2, 0}); }

/// Returns the float coordinates of (0, 0, 1): the triangle's normal, and the apex of a tetrahedron on it.
std::string pack_unit_z() { return pack_array<float>({0, 0, 1}); }

/// stb's write callback. `context` points to the std::string that receives `data`.
void append_to_string(void* context, void* data, int size) {
  static_cast<std::string*>(context)->append(static_cast<char*>(data), size);
}

/// Adds a texture for the other seeds to refer to, and an image for each format and channel count.
void add_image_seeds(SeedFileMap& files) {
  constexpr int width = 9;
  constexpr int height = 10;
  Image image{width, height};
  for (int i = 0; i < width * height; ++i) image.pixels.emplace_back(3 * i, i / 4 * 9, 200, i % 7 * 42);
  files["a.png"] = to_png(image);

  const void* pixels = image.pixels.data();
  for (const int channel_count : {1, 3, 4}) {
    const auto add_file = [&](const char* format) {
      return &files[format + std::to_string(channel_count) + ".image"];
    };
    const int jpeg_quality = 25 * channel_count;
    stbi_write_png_to_func(append_to_string, add_file("png"), width, height, channel_count, pixels, 0);
    stbi_write_bmp_to_func(append_to_string, add_file("bmp"), width, height, channel_count, pixels);
    stbi_write_tga_to_func(append_to_string, add_file("tga"), width, height, channel_count, pixels);
    stbi_write_jpg_to_func(append_to_string, add_file("jpeg"), width, height, channel_count, pixels,
                           jpeg_quality);
  }

  // stb cannot write a colour-mapped TGA. This one has 2x2 8-bit indices into two 24-bit colours.
  const std::string tga_header = pack_array<std::uint16_t>({0x100, 1, 0x200, 0x1800, 0, 0, 2, 2, 8});
  const std::string palette = "abcdef";
  files["palette.image"] = tga_header + palette + pack_array<std::uint8_t>({1, 1, 0, 0});
}

void add_binary_stl_seed(SeedFileMap& files) {
  const std::string header(80, ' ');
  const std::string attribute_byte_count(2, '\0');
  const std::string facet = pack_unit_z() + pack_triangle() + attribute_byte_count;
  files["binary.stl"] = header + pack_uint32(2) + facet + facet;
}

void add_binary_ply_seeds(SeedFileMap& files) {
  for (const std::string byte_order : {"little", "big"}) {
    std::string& ply = files[byte_order + ".ply"];
    ply = "ply\nformat binary_" + byte_order;
    ply +=
        "_endian 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar short vertex_indices\nend_header\n";
    // Only the indices are byte-swapped. Read as big-endian, the coordinates are tiny but valid.
    ply += pack_triangle() + pack_unit_z();
    ply += '\3';  // The face's vertex count.
    ply += byte_order == "big" ? pack_array<std::int16_t>({0, 0x100, 0x200})
                               : pack_array<std::int16_t>({0, 1, 2});
  }
}

/// Adds the buffer that seeds/scene.gltf refers to, and a GLB file that combines the two.
void add_gltf_seeds(SeedFileMap& files) {
  const std::string positions = pack_triangle() + pack_unit_z();
  const std::string joint_weights = pack_array(std::vector(16, 0.25F));
  const std::string indices = pack_array<std::uint16_t>({0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3});
  const std::string joint_indices(16, '\0');
  const std::string identity_matrix = pack_array<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  const std::string buffer = positions + joint_weights + indices + joint_indices + identity_matrix;
  files["data.bin"] = buffer;

  // Renaming the buffer's "uri" key makes it refer to the GLB's binary chunk.
  std::string json = files["scene.gltf"];
  json.replace(json.find(R"("uri":"data.bin")"), std::string_view(R"("uri")").size(), R"("was")");
  json.resize((json.size() + 3) / 4 * 4, ' ');  // Chunks are padded to a multiple of 4 bytes.
  const std::string json_chunk = pack_uint32(json.size()) + "JSON" + json;
  const std::string binary_chunk = pack_uint32(buffer.size()) + "BIN" + '\0' + buffer;
  constexpr std::size_t glb_version = 2;
  constexpr std::size_t glb_header_size = 12;
  const std::size_t file_size = glb_header_size + json_chunk.size() + binary_chunk.size();
  files["scene.glb"] = "glTF" + pack_uint32(glb_version) + pack_uint32(file_size) + json_chunk + binary_chunk;
}

/// Adds a reply of the helper program with an embedded image, an image file and two materials.
void add_helper_reply_seed(SeedFileMap& files) {
  using detail::assets::assimp::MaterialRecord;
  const auto pack_string = [](const std::string& text) {
    return pack_array<std::uint64_t>({text.size()}) + text;
  };
  files["materials.reply"] =
      std::string(detail::assets::assimp::reply_signature) + pack_string("") +
      pack_array<std::uint64_t>({2}) + pack_string("embedded") + pack_string(to_png({1, 1, {{1, 2, 3, 4}}})) +
      pack_string("absent.png") + pack_string("") +
      pack_array<MaterialRecord>({{.color_map = {1}, .opacity_map = {2}}, {.bump_map = {1}}});
}

/// Adds 20 random inputs of 20 to 400 bytes for each geometry target. They decode to no extreme values.
void add_geometry_seeds(SeedFileMap& files) {
  constexpr std::size_t seeds_per_target = 20;
  constexpr std::size_t size_increment = 20;
  std::minstd_rand random;
  for (const auto& [target_name, target] : get_geometry_targets()) {
    for (std::size_t i = 1; i <= seeds_per_target; ++i) {
      std::string& contents = files[std::to_string(i) + "." + target_name];
      while (contents.size() < size_increment * i)
        contents += static_cast<char>(random() % InputDecoder::first_extreme_selector);
    }
  }
}

}  // namespace

SeedFileMap make_seed_files() {
  SeedFileMap files;
  for (const auto& entry : std::filesystem::directory_iterator(ORRERY_FUZZ_SEEDS))
    files[entry.path().filename()] = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
  add_image_seeds(files);
  add_helper_reply_seed(files);
  files["binary.fbx"] =
      test::make_binary_fbx(test::encode_fbx_array<double>({1, 0, 0, 0, 2, 0, 0, 0, 3}, true),
                            test::encode_fbx_array<std::int32_t>({0, 1, -3}));
  add_binary_stl_seed(files);
  add_binary_ply_seeds(files);
  add_gltf_seeds(files);
  add_gltf_target_seeds(files);
  add_geometry_seeds(files);
  return files;
}

}  // namespace orrery::fuzz
