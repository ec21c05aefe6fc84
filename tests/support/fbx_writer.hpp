// A minimal writer of binary FBX 7.4, for tests, fuzz seeds and benchmarks. The host must be little-endian.
#pragma once

#include <libdeflate.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace orrery::test {

template <class T>
std::string encode_fbx_bytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string encode_fbx_size(std::size_t size) {
  return encode_fbx_bytes(static_cast<std::uint32_t>(size));
}

inline std::string encode_fbx_string(const std::string& text) {
  return "S" + encode_fbx_size(text.size()) + text;
}

/// Encodes an array of double or std::int32_t.
template <class T>
std::string encode_fbx_array(const std::vector<T>& values, bool is_compressed = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  if (is_compressed) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    std::string compressed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
    compressed.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(),
                                               compressed.data(), compressed.size()));
    bytes = std::move(compressed);
  }
  return (std::is_integral_v<T> ? "i" : "d") + encode_fbx_size(values.size()) +
         encode_fbx_size(is_compressed ? 1 : 0) + encode_fbx_size(bytes.size()) + bytes;
}

/// A record whose `values` are already encoded.
struct FbxRecord {
  static constexpr std::size_t terminator_size = 13;

  void write(std::string& file) const {
    const std::size_t start = file.size();
    std::size_t values_size = 0;
    for (const std::string& value : values) values_size += value.size();
    file += encode_fbx_size(0) + encode_fbx_size(values.size()) + encode_fbx_size(values_size) +
            static_cast<char>(name.size()) + name;
    for (const std::string& value : values) file += value;
    for (const FbxRecord& child : children) child.write(file);
    if (!children.empty()) file.append(terminator_size, '\0');
    file.replace(start, sizeof(std::uint32_t), encode_fbx_size(file.size()));
  }

  std::string name;
  std::vector<std::string> values{};
  std::vector<FbxRecord> children{};
};

inline FbxRecord make_fbx_property(const std::string& name, const std::vector<double>& numbers) {
  const std::string empty_string = encode_fbx_string("");
  FbxRecord property{"P",
                     {encode_fbx_string(name), encode_fbx_string(numbers.size() == 1 ? "double" : "Vector3D"),
                      empty_string, empty_string}};
  for (const double number : numbers) property.values.push_back("D" + encode_fbx_bytes(number));
  return property;
}

/// Returns a file with one mesh on the node "sail". `geometry` has the mesh's further records.
inline std::string make_binary_fbx(const std::string& encoded_vertices, const std::string& encoded_indices,
                                   std::vector<FbxRecord> geometry = {},
                                   const std::vector<FbxRecord>& settings = {},
                                   const std::vector<FbxRecord>& node_properties = {}) {
  using namespace std::string_literals;
  constexpr std::uint32_t version = 7400;
  const auto encode_id = [](std::int64_t id) { return "L" + encode_fbx_bytes(id); };
  geometry.insert(geometry.begin(),
                  {{"Vertices", {encoded_vertices}}, {"PolygonVertexIndex", {encoded_indices}}});
  const std::vector<FbxRecord> records{
      {"FBXHeaderExtension", {}, {{"FBXVersion", {"I" + encode_fbx_bytes(version)}}}},
      {"GlobalSettings", {}, {{"Properties70", {}, settings}}},
      {"Objects",
       {},
       {{"Geometry", {encode_id(1), encode_fbx_string("\0\1Geometry"s), encode_fbx_string("Mesh")}, geometry},
        {"Model",
         {encode_id(2), encode_fbx_string("sail\0\1Model"s), encode_fbx_string("Mesh")},
         {{"Properties70", {}, node_properties}}}}},
      {"Connections",
       {},
       {{"C", {encode_fbx_string("OO"), encode_id(2), encode_id(0)}},
        {"C", {encode_fbx_string("OO"), encode_id(1), encode_id(2)}}}}};
  std::string file = "Kaydara FBX Binary  \0\x1a\0"s + encode_fbx_bytes(version);
  for (const FbxRecord& record : records) record.write(file);
  return file.append(FbxRecord::terminator_size, '\0');
}

}  // namespace orrery::test
