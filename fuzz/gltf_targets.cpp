// Fuzz targets and seeds for glTF's structure and its compressed data. A target for a bitstream wraps its
// input in valid JSON, so that every mutation reaches the decoder.
#include <orrery/assets.hpp>

#include "fuzz.hpp"
#include "support/encoders.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace orrery::fuzz {
namespace {

using Json = nlohmann::json;

constexpr int float_type = 5126;
constexpr int uint8_type = 5121;
constexpr int uint16_type = 5123;
constexpr int uint32_type = 5125;

void check_attachment(const Model& model, const Attachment& attachment) {
  const std::vector<Mesh>& meshes = attachment.is_deformable ? model.bind_meshes : model.meshes;
  check_invariant(attachment.node < model.nodes.size() && attachment.mesh < meshes.size() &&
                      (!attachment.material || *attachment.material < model.materials.size()),
                  "an attachment's node, mesh and material indices are in range");
  if (!attachment.skin) return;
  check_invariant(*attachment.skin < model.skins.size(), "an attachment's skin index is in range");
  const std::size_t joint_count = std::max<std::size_t>(model.skins[*attachment.skin].joints.size(), 1);
  for (const JointSet& set : meshes[attachment.mesh].joint_sets) {
    for (const glm::u16vec4& joints : set.joints)
      check_invariant(std::max({joints.x, joints.y, joints.z, joints.w}) < joint_count,
                      "joint indices are in range");
  }
}

/// Reads the glTF `text` with every option, and checks its structure and that the options do not change its
/// pose.
void fuzz_structure(std::string_view text) {
  const std::filesystem::path path = write_scratch_file("input.gltf", text);
  const Model model = read_model(path, {.appearance = true, .animation = true});
  for (const std::vector<Mesh>* meshes : {&model.meshes, &model.bind_meshes})
    check_no_throw([&] { std::ranges::for_each(*meshes, check_mesh); });
  check_no_throw([&] { return compute_world_transforms(model.nodes); });
  for (const Attachment& attachment : model.attachments) check_attachment(model, attachment);
  for (const AnimationClip& clip : model.clips) {
    for (const AnimationChannel& channel : clip.channels) {
      check_invariant(channel.node < model.nodes.size() && !channel.times.empty() &&
                          std::ranges::is_sorted(channel.times) &&
                          channel.values.size() % channel.times.size() == 0,
                      "a channel has a node, sorted times, and values for each time");
    }
  }
  check_invariant(read_model(path).triangle_count() == model.triangle_count(),
                  "ReadOptions does not change the triangle count");
}

/// Returns a document whose one primitive is `primitive`, and whose one buffer and view are `bytes`.
Json wrap_primitive(const char* primitive, std::string_view bytes) {
  write_scratch_file("stream.bin", bytes);
  Json json = {{"asset", {{"version", "2.0"}}}};
  json["meshes"][0]["primitives"][0] = Json::parse(primitive);
  json["buffers"][0] = {{"uri", "stream.bin"}, {"byteLength", bytes.size()}};
  json["bufferViews"][0] = {{"buffer", 0}, {"byteLength", bytes.size()}};
  return json;
}

Json make_accessor(const char* type, int component_type, std::size_t count) {
  return {{"type", type}, {"componentType", component_type}, {"count", count}};
}

void fuzz_draco(std::string_view input) {
  constexpr std::size_t max_triangle_count = 10'000;
  Json json = wrap_primitive(R"({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "extensions":
    {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}}})",
                             input);
  json["accessors"] = {make_accessor("VEC3", float_type, 3), make_accessor("VEC2", float_type, 3),
                       make_accessor("SCALAR", uint32_type, 3 * max_triangle_count)};
  fuzz_structure(json.dump());
}

/// The first four bytes of `input` select the mode, the filter, the stride and the count.
void fuzz_meshopt(std::string_view input) {
  constexpr std::array modes{"ATTRIBUTES", "TRIANGLES", "INDICES"};
  constexpr std::array filters{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"};
  if (input.size() < 4) return;
  const auto get_byte = [&](std::size_t i) -> std::size_t { return static_cast<unsigned char>(input[i]); };
  Json json = wrap_primitive(R"({"attributes": {"POSITION": 0}, "mode": 0})", input.substr(4));
  Json compression = json["bufferViews"][0];
  compression.update({{"mode", modes[get_byte(0) % modes.size()]},
                      {"filter", filters[get_byte(1) % filters.size()]},
                      {"byteStride", get_byte(2)},
                      {"count", 2 * get_byte(3)}});
  json["bufferViews"][0]["extensions"]["KHR_meshopt_compression"] = compression;
  json["accessors"][0] = make_accessor("VEC3", uint8_type, 2 * get_byte(2) * get_byte(3) / 3);
  json["accessors"][0]["bufferView"] = 0;
  fuzz_structure(json.dump());
}

void fuzz_webp(std::string_view input) {
  check_invariant(decode_image(input).whole(), "a decoded image has width * height pixels, and at least one");
}

/// Adds a document with a skin, morph targets, clips, a hidden node, lines, and each kind of compressed data.
void add_structure_seed(const Mesh& mesh, const Image& image, SeedFileMap& files) {
  Json json = Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 3]}],
    "nodes": [{"mesh": 0, "skin": 0, "weights": [0.5]}, {"children": [2], "rotation": [0, 1, 0, 0], "mesh": 1},
              {"matrix": [1,0,0,0, 0,2,0,0, 0,0,1,0, 3,0,0,1]},
              {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}}],
    "skins": [{"joints": [1, 2], "inverseBindMatrices": 3}],
    "meshes": [{"weights": [0, 1], "extras": {"targetNames": ["a", "b"]}, "primitives": [
      {"attributes": {"POSITION": 0, "NORMAL": 0, "JOINTS_0": 1, "WEIGHTS_0": 2, "JOINTS_1": 1, "WEIGHTS_1": 2},
       "targets": [{"POSITION": 0}, {"NORMAL": 0}], "material": 0}]},
      {"primitives": [{"attributes": {"POSITION": 5}, "mode": 2}, {"attributes": {"POSITION": 6}, "indices": 7,
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 6, "attributes": {"POSITION": 0}}}}]}],
    "animations": [{"samplers": [{"input": 4, "output": 0, "interpolation": "STEP"}, {"input": 4, "output": 2},
                                 {"input": 4, "output": 4}],
      "channels": [{"sampler": 0, "target": {"node": 1, "path": "scale"}},
                   {"sampler": 1, "target": {"node": 2, "path": "rotation"}},
                   {"sampler": 2, "target": {"node": 0, "path": "weights"}}]}],
    "materials": [{"emissiveTexture": {"index": 0}}], "images": [{"bufferView": 7}],
    "textures": [{"extensions": {"EXT_texture_webp": {"source": 0}}}]})");
  std::string& buffer = files["structure.bin"];
  const auto add_view = [&](const auto& values) {
    const std::size_t length = values.size() * sizeof values[0];
    json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", length}});
    buffer.append(reinterpret_cast<const char*>(values.data()), length);
  };
  const auto add_accessor = [&](const char* type, int component_type, std::size_t count, const auto& values) {
    json["accessors"].push_back(make_accessor(type, component_type, count));
    json["accessors"].back()["bufferView"] = json["bufferViews"].size();
    add_view(values);
  };
  add_accessor("VEC3", float_type, 3, std::vector<float>{1, 0, 0, 0, 2, 0, 0, 0, 3});
  add_accessor("VEC4", uint16_type, 3, std::vector(3, glm::u16vec4(0, 1, 0, 1)));
  add_accessor("VEC4", float_type, 3, std::vector(3, glm::vec4(0.125F)));
  add_accessor("MAT4", float_type, 2, std::vector(2, glm::mat4(1)));
  add_accessor("SCALAR", float_type, 3, std::vector<float>{0, 1, 2});
  add_accessor("VEC3", float_type, mesh.positions.size(), test::encode_meshopt_attributes(mesh.positions));
  Json compression = json["bufferViews"].back();
  compression.update({{"mode", "ATTRIBUTES"}, {"byteStride", 12}, {"count", mesh.positions.size()}});
  json["bufferViews"].back()["extensions"]["EXT_meshopt_compression"] = compression;
  json["accessors"].push_back(make_accessor("VEC3", float_type, mesh.positions.size()));
  json["accessors"].push_back(make_accessor("SCALAR", uint32_type, 3 * mesh.triangles.size()));
  add_view(test::encode_draco(mesh, 5, 10));
  add_view(test::encode_webp(image, true));
  json["buffers"][0] = {{"uri", "structure.bin"}, {"byteLength", buffer.size()}};
  files["scene.structure"] = json.dump();
  // The seed is useless unless it is valid.
  write_scratch_file("structure.bin", buffer);
  check_no_throw([&] { fuzz_structure(files["scene.structure"]); });
}

void add_meshopt_seeds(const Mesh& mesh, SeedFileMap& files) {
  const auto add_seed = [&](char mode, char filter, char stride, std::size_t count,
                            const std::string& bytes) {
    const std::string name = std::to_string(files.size()) + ".meshopt";
    files[name] = std::string{mode, filter, stride, static_cast<char>(count / 2)} + bytes;
  };
  add_seed(0, 0, 16, 40, test::get_meshopt_version1_stream());
  std::vector<glm::u16vec4> elements;
  elements.reserve(mesh.triangles.size());
  for (const glm::uvec3& triangle : mesh.triangles) elements.emplace_back(triangle, 255);
  for (char filter = 0; filter < 5; ++filter)
    add_seed(0, filter, 8, elements.size(), test::encode_meshopt_attributes(elements));
  std::vector<std::uint32_t> indices;
  for (const glm::uvec3& t : mesh.triangles) indices.insert(indices.end(), {t.x, t.y, t.z});
  add_seed(1, 0, 2, indices.size(), test::encode_meshopt_indices(indices, true));
  add_seed(2, 0, 4, indices.size(), test::encode_meshopt_indices(indices, false));
}

}  // namespace

FuzzTargetMap get_gltf_targets() {
  return {
      {"structure", fuzz_structure}, {"draco", fuzz_draco}, {"meshopt", fuzz_meshopt}, {"webp", fuzz_webp}};
}

void add_gltf_target_seeds(SeedFileMap& files) {
  Mesh mesh = make_ball(1, 6);
  add_box_uvs(mesh);
  Image image{9, 10};
  for (int i = 0; i < 90; ++i) image.pixels.emplace_back(3 * i, i / 4 * 9, 200, i % 7 * 42);
  for (const int speed : {0, 5, 7, 10}) {
    for (const int bits : {0, 11})
      files[std::to_string(100 * speed + bits) + ".draco"] = test::encode_draco(mesh, speed, bits);
  }
  files["lossless.webp"] = test::encode_webp(image, true);
  files["lossy.webp"] = test::encode_webp(image, false);
  add_meshopt_seeds(mesh, files);
  add_structure_seed(mesh, image, files);
}

}  // namespace orrery::fuzz
