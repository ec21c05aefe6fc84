// Encoders of the compressed formats that glTF files use, for tests and fuzz seeds.
#pragma once

#include <orrery/assets/model.hpp>

#include <draco/compression/encode.h>
#include <meshoptimizer.h>
#include <webp/encode.h>

#include <stdexcept>

namespace orrery::test {

/// Returns the triangles of `mesh` as a Draco bitstream, with the positions as attribute 0 and any UVs as
/// attribute 1. `quantization_bits` of 0 is lossless. `speed` is in [0, 10], and 10 selects the sequential
/// method, which keeps the order of the vertices and triangles.
inline std::string encode_draco(const Mesh& mesh, int speed, int quantization_bits = 0) {
  draco::Mesh source;
  const auto vertex_count = static_cast<std::uint32_t>(mesh.positions.size());
  source.set_num_points(vertex_count);
  for (const glm::uvec3& t : mesh.triangles)
    source.AddFace({draco::PointIndex(t.x), draco::PointIndex(t.y), draco::PointIndex(t.z)});
  draco::Encoder encoder;
  const auto add_attribute = [&]<class T>(draco::GeometryAttribute::Type type, const std::vector<T>& values) {
    draco::GeometryAttribute format;
    format.Init(type, nullptr, T::length(), draco::DT_FLOAT32, false, sizeof(T), 0);
    const int id = source.AddAttribute(format, true, vertex_count);
    source.attribute(id)->buffer()->Write(0, values.data(), values.size() * sizeof(T));
    if (quantization_bits > 0) encoder.SetAttributeQuantization(type, quantization_bits);
  };
  add_attribute(draco::GeometryAttribute::POSITION, mesh.positions);
  if (!mesh.uvs.empty()) add_attribute(draco::GeometryAttribute::TEX_COORD, mesh.uvs);
  encoder.SetSpeedOptions(speed, speed);
  draco::EncoderBuffer buffer;
  if (!encoder.EncodeMeshToBuffer(source, &buffer).ok())
    throw std::runtime_error("Draco cannot encode the mesh");
  return {buffer.data(), buffer.size()};
}

/// Returns `elements` in version 0 of meshopt's attribute bitstream.
template <class T>
std::string encode_meshopt_attributes(const std::vector<T>& elements) {
  std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(elements.size(), sizeof(T)));
  bytes.resize(
      meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), elements.data(), elements.size(), sizeof(T)));
  return {bytes.begin(), bytes.end()};
}

/// Returns `indices` in meshopt's triangle bitstream if `are_triangles`, and otherwise in its index
/// bitstream.
inline std::string encode_meshopt_indices(const std::vector<std::uint32_t>& indices, bool are_triangles) {
  std::vector<unsigned char> bytes(6 * indices.size() + 32);
  meshopt_encodeIndexVersion(1);
  bytes.resize(are_triangles
                   ? meshopt_encodeIndexBuffer(bytes.data(), bytes.size(), indices.data(), indices.size())
                   : meshopt_encodeIndexSequence(bytes.data(), bytes.size(), indices.data(), indices.size()));
  return {bytes.begin(), bytes.end()};
}

/// Returns element `i` of the 40 in `get_meshopt_version1_stream`. The four words get different delta modes.
inline glm::uvec4 compute_meshopt_version1_element(std::uint32_t i) {
  return {i / 7 + (i * i % 16 << 8U) + (i * i * i * 37 % 256 << 24U), (254 + i * i % 5) * 65537,
          0x3f800000U ^ (i * 5 % 16 << 6U) ^ (i % 3 << 14U), i % 2 + (i % 4 << 8U) + (7 * i % 128 << 16U)};
}

/// Returns version 1 of the attribute bitstream, as meshoptimizer 1.0.1 encodes it at level 3. Debian's
/// release cannot write that version.
inline std::string get_meshopt_version1_stream() {
  constexpr std::string_view hex =
      "a1e59996950080400103201001070800012a015d99d5115d99d5115d99d5115d99d5115d99d50000000000250dcfa751"
      "29ab935dd5d79f491153cb15fdbf17c1797b834d05870f39a1e3bb05ad6f87b149cb2a02605126051260512605126051"
      "26051260512605000000002a0260512605126051260512605126051260512605000000002a05f5bd7db5f5bd7d0f0fb5"
      "f5bd7db5f5bd7d0f0fb5f5bd7d000000000f1a01321321321321321321321321321321e79e0000030303152666666666"
      "66666666660000152aeaeaea050505eaeaeaea05050505eaea000005052a0eeeeeeeeeeeeeeeeeefeeeeeeeeeeeef1ee"
      "eeefee00000000f10000000000000000fe00fe000000803f0000000002012200";
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(i, 2)), nullptr, 16));
  return bytes;
}

inline std::string encode_webp(const Image& image, bool is_lossless) {
  constexpr float quality = 90;
  const std::uint8_t* pixels = &image.pixels[0].x;
  std::uint8_t* output = nullptr;
  const std::size_t size =
      is_lossless ? WebPEncodeLosslessRGBA(pixels, image.width, image.height, 4 * image.width, &output)
                  : WebPEncodeRGBA(pixels, image.width, image.height, 4 * image.width, quality, &output);
  std::string bytes(output, output + size);
  WebPFree(output);
  return bytes;
}

}  // namespace orrery::test
