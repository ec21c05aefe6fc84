#include "proxies/formats/glb_writer.hpp"

#include "core/format.hpp"

#include <bit>

namespace orrery::detail::proxies {
namespace {

static_assert(std::endian::native == std::endian::little, "GLB is little-endian");

// glTF's values for `bufferView.target` and `accessor.componentType`.
constexpr int gltf_array_buffer = 34962;
constexpr int gltf_element_array_buffer = 34963;
constexpr int gltf_unsigned_int = 5125;
constexpr int gltf_float = 5126;

template <class T>
std::string_view as_byte_view(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

/// Returns the four little-endian bytes of `value`, which must fit in 32 bits.
std::string encode_uint32(std::size_t value) {
  const auto bytes = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(value));
  return {bytes.data(), bytes.size()};
}

}  // namespace

GltfJson to_json_array(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

GltfJson make_matte_surface(const GltfJson& base_color) {
  return {{"baseColorFactor", base_color}, {"metallicFactor", 0}, {"roughnessFactor", 0.6}};
}

std::size_t GlbWriter::add_mesh(const Mesh& mesh, bool is_unit_sphere, const GltfJson& material) {
  glm::vec3 min = mesh.positions[0];
  glm::vec3 max = min;
  for (const glm::vec3& position : mesh.positions) {
    min = glm::min(min, position);
    max = glm::max(max, position);
  }
  const std::size_t position_accessor = add_accessor(as_byte_view(mesh.positions), gltf_array_buffer,
                                                     {{"componentType", gltf_float},
                                                      {"type", "VEC3"},
                                                      {"count", mesh.positions.size()},
                                                      {"min", to_json_array(min)},
                                                      {"max", to_json_array(max)}});
  const std::size_t index_accessor = add_accessor(
      as_byte_view(mesh.triangles), gltf_element_array_buffer,
      {{"componentType", gltf_unsigned_int}, {"type", "SCALAR"}, {"count", 3 * mesh.triangles.size()}});
  GltfJson primitive{{"attributes", {{"POSITION", position_accessor}}},
                     {"indices", index_accessor},
                     {"material", document_["materials"].size()}};
  if (is_unit_sphere) primitive["attributes"]["NORMAL"] = position_accessor;
  document_["materials"].push_back(material);
  document_["meshes"].push_back({{"primitives", GltfJson::array({primitive})}});
  return document_["meshes"].size() - 1;
}

void GlbWriter::add_node(GltfJson node) {
  document_["scenes"][0]["nodes"].push_back(node_count_++);
  document_["nodes"].push_back(std::move(node));
}

std::string GlbWriter::serialize_file() {
  constexpr std::size_t container_version = 2;
  constexpr std::size_t file_header_size = 12;
  constexpr std::size_t chunk_header_size = 8;
  constexpr std::size_t max_file_size = std::numeric_limits<std::uint32_t>::max();

  document_["buffers"].push_back({{"byteLength", binary_chunk_.size()}});
  std::string json_chunk = document_.dump(-1, ' ', false, GltfJson::error_handler_t::replace);
  // Chunks are aligned to 4 bytes, which the binary chunk's elements already are.
  json_chunk.resize((json_chunk.size() + 3) / 4 * 4, ' ');
  const std::size_t file_size =
      file_header_size + 2 * chunk_header_size + json_chunk.size() + binary_chunk_.size();
  if (file_size > max_file_size)
    throw_error("the GLB file would have {} bytes, over the format's limit of {}", file_size, max_file_size);
  return "glTF" + encode_uint32(container_version) + encode_uint32(file_size) +
         encode_uint32(json_chunk.size()) + "JSON" + json_chunk + encode_uint32(binary_chunk_.size()) +
         std::string("BIN\0", 4) + binary_chunk_;
}

std::size_t GlbWriter::add_accessor(std::string_view bytes, int target, GltfJson accessor) {
  accessor["bufferView"] = document_["bufferViews"].size();
  document_["bufferViews"].push_back({{"buffer", 0},
                                      {"byteOffset", binary_chunk_.size()},
                                      {"byteLength", bytes.size()},
                                      {"target", target}});
  if (accessor["type"] == "VEC3") document_["bufferViews"].back()["byteStride"] = sizeof(glm::vec3);
  binary_chunk_ += bytes;
  document_["accessors"].push_back(std::move(accessor));
  return document_["accessors"].size() - 1;
}

}  // namespace orrery::detail::proxies
