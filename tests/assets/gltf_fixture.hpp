#pragma once

#include "assets/model_reader_fixture.hpp"

#include <nlohmann/json.hpp>

namespace orrery::test {

using Json = nlohmann::json;

/// A glTF document with one triangle in one node, which each test modifies.
class Gltf : public ModelReaderFixture {
 protected:
  Gltf() { primitive()["attributes"]["POSITION"] = add_accessor<float>("VEC3", {1, 0, 0, 0, 2, 0, 0, 0, 3}); }

  Json& primitive() { return json["meshes"][0]["primitives"][0]; }
  Json& node() { return json["nodes"][0]; }

  /// Appends `values` to the buffer with a new view and accessor, and returns the accessor's index.
  template <class T>
  std::size_t add_accessor(const std::string& type, const std::vector<T>& values, bool normalized = false) {
    const std::map<std::string, std::size_t> component_counts{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    // glTF numbers the integer component types from 5120 by size and signedness; 5126 is float.
    const int component_type =
        std::is_same_v<T, float> ? 5126 : 5120 + 2 * (sizeof(T) / 2) + std::is_unsigned_v<T>;
    json["accessors"].push_back({{"bufferView", json["bufferViews"].size()},
                                 {"componentType", component_type},
                                 {"type", type},
                                 {"count", values.size() / component_counts.at(type)},
                                 {"normalized", normalized}});
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", values.size() * sizeof(T)}});
    buffer += to_bytes(values);
    buffer.resize((buffer.size() + 3) / 4 * 4);
    json["buffers"][0]["byteLength"] = buffer.size();
    return json["accessors"].size() - 1;
  }

  [[nodiscard]] std::string make_glb() const {
    std::string text = json.dump();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto encode_uint32 = [](std::size_t value) {
      return to_bytes<std::uint32_t>({static_cast<std::uint32_t>(value)});
    };
    return "glTF" + encode_uint32(2) + encode_uint32(28 + text.size() + buffer.size()) +
           encode_uint32(text.size()) + "JSON" + text + encode_uint32(buffer.size()) +
           std::string("BIN\0", 4) + buffer;
  }

  Mesh read_world_mesh() { return read_flattened("a.glb", make_glb()); }

  /// Expects an error that contains `cause` when the member at the JSON pointer `pointer` is `value`.
  void expect_rejected_with(const char* pointer, const Json& value, const std::string& cause) {
    const Json saved = json;
    json[Json::json_pointer(pointer)] = value;
    expect_rejected("a.glb", make_glb(), cause);
    json = saved;
  }

  Json json =
      Json::parse(R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})");
  std::string buffer;
};

}  // namespace orrery::test
