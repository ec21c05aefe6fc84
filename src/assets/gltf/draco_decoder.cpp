#include "assets/gltf/draco_decoder.hpp"

#include <draco/compression/entropy/symbol_decoding.h>
#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace orrery::detail::assets {
namespace {

struct DracoLayout {
  std::uint32_t triangles = 0;
  std::uint32_t vertices = 0;
  bool is_sequential = false;
};

/// Returns the counts that the start of a Draco 2.2 bitstream declares. The decoder allocates for them before
/// it reads any data.
DracoLayout read_draco_layout(draco::DecoderBuffer buffer) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) throw Error("it has no Draco header");
  if (header.version_major != 2 || header.version_minor != 2) {
    throw_error("its bitstream version must be 2.2, got {}.{}", int{header.version_major},
                int{header.version_minor});
  }
  if (header.encoder_type != draco::TRIANGULAR_MESH) throw Error("it is not a triangle mesh");
  if (header.encoder_method > draco::MESH_EDGEBREAKER_ENCODING)
    throw_error("its encoding method must be 0 or 1, got {}", int{header.encoder_method});
  draco::GeometryMetadata metadata;
  bool is_valid = (header.flags & METADATA_FLAG_MASK) == 0 ||
                  draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
  DracoLayout layout;
  layout.is_sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
  if (layout.is_sequential) {
    is_valid = is_valid && draco::DecodeVarint(&layout.triangles, &buffer) &&
               draco::DecodeVarint(&layout.vertices, &buffer);
  } else {
    std::uint8_t traversal_method = 0;
    is_valid = is_valid && buffer.Decode(&traversal_method) &&
               draco::DecodeVarint(&layout.vertices, &buffer) &&
               draco::DecodeVarint(&layout.triangles, &buffer);
  }
  if (!is_valid) throw Error("its header is malformed or truncated");
  return layout;
}

/// Advances `buffer` past `value_count` integer residuals of an attribute. Returns false if they are
/// malformed.
bool skip_draco_residuals(draco::DecoderBuffer& buffer, std::size_t value_count, int component_count) {
  std::uint8_t is_compressed = 0;
  if (!buffer.Decode(&is_compressed)) return false;
  if (is_compressed != 0) {
    std::vector<std::uint32_t> symbols(value_count);
    return draco::DecodeSymbols(value_count, component_count, &buffer, symbols.data());
  }
  std::uint8_t value_size = 0;
  if (!buffer.Decode(&value_size)) return false;
  buffer.Advance(static_cast<std::int64_t>(value_count * value_size));
  return buffer.remaining_size() >= 0;
}

/// Throws Error if an attribute of `element_count` elements declares more orientation flags than that. Only
/// the predictors for texture coordinates have them, and Draco would decode up to 2^32. `buffer` is just
/// after the attribute's prediction method and transform, which are one byte each.
void validate_orientation_count(draco::DecoderBuffer buffer, std::size_t element_count, int component_count) {
  const char method = buffer.data_head()[-2];
  const bool is_portable = method == draco::MESH_PREDICTION_TEX_COORDS_PORTABLE;
  if (!is_portable && method != draco::MESH_PREDICTION_TEX_COORDS_DEPRECATED) return;
  std::uint32_t orientation_count = 0;
  if (!skip_draco_residuals(buffer, element_count * component_count, component_count) ||
      !(is_portable ? buffer.Decode(&orientation_count) : draco::DecodeVarint(&orientation_count, &buffer)))
    throw Error("its texture coordinates are malformed or truncated");
  if (orientation_count > element_count)
    throw_error("it declares {} orientations for {} texture coordinates", orientation_count, element_count);
}

/// `Base` is Draco's decoder for one encoding of the connectivity.
template <class Base>
class CheckedDracoDecoder final : public Base {
 public:
  CheckedDracoDecoder(const draco::DecoderBuffer& input, GltfDocument& document)
      : input_(input), document_(document) {}

  /// Draco calls this when it creates the predictor of an attribute, before it reads the residuals.
  [[nodiscard]] const draco::MeshAttributeIndicesEncodingData* GetAttributeEncodingData(
      int index) const override {
    const draco::MeshAttributeIndicesEncodingData* data = Base::GetAttributeEncodingData(index);
    if (data != nullptr) {
      validate_orientation_count(input_, data->encoded_attribute_value_index_to_corner_map.size(),
                                 this->mesh()->attribute(index)->num_components());
    }
    return data;
  }

 protected:
  /// Draco calls this when it has read the format of every attribute.
  bool DecodeAllAttributes() override {
    const draco::Mesh& mesh = *this->mesh();
    for (int i = 0; i < mesh.num_attributes(); ++i) {
      // Each component is decoded as a 32-bit integer, and each point has an index to its value.
      document_.count_decompressed_bytes(sizeof(std::int32_t) * (mesh.attribute(i)->num_components() + 1) *
                                         mesh.num_points());
    }
    return Base::DecodeAllAttributes();
  }

 private:
  const draco::DecoderBuffer& input_;
  GltfDocument& document_;
};

}  // namespace

std::shared_ptr<const draco::Mesh> decode_draco_mesh(std::string_view bytes, std::size_t max_triangle_count,
                                                     GltfDocument& document) {
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const DracoLayout layout = read_draco_layout(buffer);
  if (layout.triangles > max_triangle_count)
    throw_error("it declares {} triangles, but its accessors allow {}", layout.triangles, max_triangle_count);
  document.count_decompressed_bytes(sizeof(glm::uvec3) * layout.triangles +
                                    sizeof(glm::vec3) * layout.vertices);

  auto mesh = std::make_shared<draco::Mesh>();
  const auto decode = [&](draco::MeshDecoder&& decoder) {
    return std::move(decoder).Decode({}, &buffer, mesh.get());
  };
  try {
    const draco::Status status =
        layout.is_sequential ? decode(CheckedDracoDecoder<draco::MeshSequentialDecoder>(buffer, document))
                             : decode(CheckedDracoDecoder<draco::MeshEdgebreakerDecoder>(buffer, document));
    if (!status.ok()) throw Error("it is malformed or truncated: " + status.error_msg_string());
  } catch (const std::logic_error&) {  // A vector that the decoder sized or indexed with a malformed value.
    throw Error("it is malformed");
  }
  return mesh;
}

}  // namespace orrery::detail::assets
