#pragma once

#include "support/files.hpp"

#include <array>

namespace orrery::test {

/// Writes slide.gltf: the node "triangle", with vertices at x = -1, x = 1 and y = 1. Its clip "slide" moves
/// it 8 units along x in 2 s.
inline void write_sliding_triangle(TemporaryDirectory& directory) {
  constexpr std::array<float, 17> values{-1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 8, 0, 0};
  directory.write_file("slide.bin", std::string(reinterpret_cast<const char*>(values.data()), sizeof values));
  directory.write_file("slide.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "triangle", "mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "buffers": [{"uri": "slide.bin", "byteLength": 68}], "bufferViews": [{"buffer": 0, "byteLength": 68}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
      {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "type": "SCALAR", "count": 2},
      {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "type": "VEC3", "count": 2}],
    "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}],
      "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
}

}  // namespace orrery::test
