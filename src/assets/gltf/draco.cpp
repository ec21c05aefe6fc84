#include "assets/gltf/draco.hpp"

#include "assets/gltf/draco_decoder.hpp"
#include "io/text_scanner.hpp"

#include <draco/mesh/mesh.h>

namespace orrery::detail::assets {
namespace {

NumberType to_number_type(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return NumberType::int8;
    case draco::DT_UINT8: return NumberType::uint8;
    case draco::DT_INT16: return NumberType::int16;
    case draco::DT_UINT16: return NumberType::uint16;
    case draco::DT_UINT32: return NumberType::uint32;
    case draco::DT_FLOAT32: return NumberType::float32;
    default: throw_error("the Draco data type {} is not a glTF component type", static_cast<int>(type));
  }
}

}  // namespace

DracoPrimitive::DracoPrimitive(GltfDocument& document, const GltfValue& compression,
                               std::size_t max_triangle_count)
    : document_(document), attribute_ids_(compression["attributes"]) {
  const int view = compression["bufferView"].index();
  const std::optional<std::string_view> bytes = document.view_bytes(view);
  try {
    if (!bytes) throw Error("it runs past the end of its buffer");
    mesh_ = decode_draco_mesh(*bytes, max_triangle_count, document);
  } catch (const Error& error) {
    throw_error("the Draco data in buffer view {}: {}", view, std::string(error.what()));
  }
}

std::vector<glm::uvec3> DracoPrimitive::read_triangles() const {
  std::vector<glm::uvec3> triangles(mesh_->num_faces());
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    const draco::Mesh::Face& face = mesh_->face(draco::FaceIndex(i));
    triangles[i] = {face[0].value(), face[1].value(), face[2].value()};
  }
  return triangles;
}

std::optional<DecodedElements> DracoPrimitive::read_attribute(const char* name) {
  const int id = attribute_ids_[name].index();
  if (id < 0) return std::nullopt;
  const draco::PointAttribute* attribute = mesh_->GetAttributeByUniqueId(id);
  if (attribute == nullptr) throw_error("the Draco data has no attribute {} for {}", id, name);
  const NumberType type = to_number_type(attribute->data_type());
  const std::size_t element_size = get_byte_size(type) * attribute->num_components();
  const std::size_t count = mesh_->num_points();
  document_.count_decompressed_bytes(count * element_size);
  std::string& bytes = attribute_bytes_.emplace_back(count * element_size, '\0');
  const bool has_each_point = attribute->is_mapping_identity() || attribute->indices_map_size() >= count;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::size_t offset =
        has_each_point ? attribute->mapped_index(draco::PointIndex(i)).value() * element_size : 0;
    if (!has_each_point || attribute->buffer() == nullptr ||
        offset + element_size > attribute->buffer()->data_size())
      throw_error("the Draco attribute {} has no value for vertex {}", name, i);
    std::memcpy(&bytes[i * element_size], attribute->buffer()->data() + offset, element_size);
  }
  return DecodedElements{bytes, type, attribute->num_components()};
}

}  // namespace orrery::detail::assets
