#include "mesh_writers.hpp"

#include "support/fbx_writer.hpp"

#include <glm/geometric.hpp>

#include <array>
#include <cstdint>
#include <format>
#include <string>

namespace orrery::bench {
namespace {

/// Writes the bytes of `value` in host byte order, which is assumed to be little-endian.
template <class T>
void write_bytes(std::ostream& stream, const T& value) {
  stream.write(reinterpret_cast<const char*>(&value), sizeof value);
}

std::array<glm::vec3, 3> get_triangle_vertices(const Mesh& mesh, const glm::uvec3& triangle) {
  return {mesh.positions[triangle.x], mesh.positions[triangle.y], mesh.positions[triangle.z]};
}

void write_ply_header(std::ostream& stream, const Mesh& mesh, const char* encoding) {
  std::println(stream,
               "ply\n"
               "format {} 1.0\n"
               "element vertex {}\n"
               "property float x\n"
               "property float y\n"
               "property float z\n"
               "element face {}\n"
               "property list uchar int vertex_indices\n"
               "end_header",
               encoding, mesh.positions.size(), mesh.triangles.size());
}

}  // namespace

void write_obj(std::ostream& stream, const Mesh& mesh) {
  for (const glm::vec3& position : mesh.positions) {
    const glm::vec3 normal = glm::normalize(position);
    std::println(stream, "v {:f} {:f} {:f}", position.x, position.y, position.z);
    std::println(stream, "vn {:.4f} {:.4f} {:.4f}", normal.x, normal.y, normal.z);
  }
  for (const glm::uvec3& triangle : mesh.triangles)
    std::println(stream, "f {0}//{0} {1}//{1} {2}//{2}", triangle.x + 1, triangle.y + 1, triangle.z + 1);
}

void write_text_stl(std::ostream& stream, const Mesh& mesh) {
  std::println(stream, "solid scan");
  for (const glm::uvec3& triangle : mesh.triangles) {
    const std::array vertices = get_triangle_vertices(mesh, triangle);
    const glm::vec3 normal = glm::normalize(vertices[0]);
    std::println(stream, "  facet normal {:e} {:e} {:e}\n    outer loop", normal.x, normal.y, normal.z);
    for (const glm::vec3& vertex : vertices)
      std::println(stream, "      vertex {:e} {:e} {:e}", vertex.x, vertex.y, vertex.z);
    std::println(stream, "    endloop\n  endfacet");
  }
  std::println(stream, "endsolid scan");
}

void write_binary_stl(std::ostream& stream, const Mesh& mesh) {
  constexpr std::size_t header_size = 80;
  constexpr std::uint16_t attribute_byte_count = 0;
  stream << std::string(header_size, ' ');
  write_bytes(stream, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const glm::uvec3& triangle : mesh.triangles) {
    const std::array vertices = get_triangle_vertices(mesh, triangle);
    write_bytes(stream, glm::normalize(vertices[0]));
    write_bytes(stream, vertices);
    write_bytes(stream, attribute_byte_count);
  }
}

void write_text_ply(std::ostream& stream, const Mesh& mesh) {
  write_ply_header(stream, mesh, "ascii");
  for (const glm::vec3& position : mesh.positions)
    std::println(stream, "{} {} {}", position.x, position.y, position.z);
  for (const glm::uvec3& triangle : mesh.triangles)
    std::println(stream, "3 {} {} {}", triangle.x, triangle.y, triangle.z);
}

void write_binary_ply(std::ostream& stream, const Mesh& mesh) {
  constexpr std::uint8_t vertices_per_face = 3;
  write_ply_header(stream, mesh, "binary_little_endian");
  for (const glm::vec3& position : mesh.positions) write_bytes(stream, position);
  for (const glm::uvec3& triangle : mesh.triangles) {
    write_bytes(stream, vertices_per_face);
    write_bytes(stream, triangle);
  }
}

void write_glb(std::ostream& stream, const Mesh& mesh) {
  const std::size_t vertex_bytes = mesh.positions.size() * sizeof(glm::vec3);
  const std::size_t index_bytes = mesh.triangles.size() * sizeof(glm::uvec3);
  const std::size_t buffer_bytes = 2 * vertex_bytes + index_bytes;
  std::string json = std::format(
      R"({{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0, "NORMAL": 1}}, "indices": 2}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {0}}},
                      {{"bufferView": 1, "componentType": 5126, "type": "VEC3", "count": {0}}},
                      {{"bufferView": 2, "componentType": 5125, "type": "SCALAR", "count": {1}}}],
        "bufferViews": [{{"buffer": 0, "byteLength": {2}}}, {{"buffer": 0, "byteOffset": {2}, "byteLength": {2}}},
                        {{"buffer": 0, "byteOffset": {3}, "byteLength": {4}}}],
        "buffers": [{{"byteLength": {5}}}]}})",
      mesh.positions.size(), 3 * mesh.triangles.size(), vertex_bytes, 2 * vertex_bytes, index_bytes,
      buffer_bytes);
  json.resize((json.size() + 3) / 4 * 4, ' ');

  constexpr std::size_t header_bytes = 28;  // The file's header and those of its two chunks.
  const auto write_size = [&](std::size_t size) { write_bytes(stream, static_cast<std::uint32_t>(size)); };
  stream << "glTF";
  write_size(2);
  write_size(header_bytes + json.size() + buffer_bytes);
  write_size(json.size());
  stream << "JSON" << json;
  write_size(buffer_bytes);
  stream << "BIN" << '\0';
  for (const glm::vec3& position : mesh.positions) write_bytes(stream, position);
  for (const glm::vec3& position : mesh.positions) write_bytes(stream, glm::normalize(position));
  for (const glm::uvec3& triangle : mesh.triangles) write_bytes(stream, triangle);
}

void write_binary_fbx(std::ostream& stream, const Mesh& mesh) {
  std::vector<double> coordinates;
  std::vector<double> normals;
  for (const glm::vec3& position : mesh.positions) {
    const glm::vec3 normal = glm::normalize(position);
    coordinates.insert(coordinates.end(), {position.x, position.y, position.z});
    normals.insert(normals.end(), {normal.x, normal.y, normal.z});
  }
  std::vector<std::int32_t> indices;
  for (const glm::ivec3 triangle : mesh.triangles)
    indices.insert(indices.end(), {triangle.x, triangle.y, ~triangle.z});
  const std::string layer_index = "I" + test::encode_fbx_size(0);
  const test::FbxRecord normal_layer{"LayerElementNormal",
                                     {layer_index},
                                     {{"MappingInformationType", {test::encode_fbx_string("ByVertice")}},
                                      {"ReferenceInformationType", {test::encode_fbx_string("Direct")}},
                                      {"Normals", {test::encode_fbx_array(normals, true)}}}};
  const test::FbxRecord layer{
      "Layer",
      {layer_index},
      {{"LayerElement",
        {},
        {{"Type", {test::encode_fbx_string(normal_layer.name)}}, {"TypedIndex", {layer_index}}}}}};
  constexpr double centimetres_per_unit = 100;
  stream << test::make_binary_fbx(test::encode_fbx_array(coordinates, true),
                                  test::encode_fbx_array(indices, true), {normal_layer, layer},
                                  {test::make_fbx_property("UnitScaleFactor", {centimetres_per_unit})});
}

void write_collada(std::ostream& stream, const Mesh& mesh) {
  stream << R"(<COLLADA version="1.4.1"><library_geometries><geometry id="scan"><mesh>)";
  for (const std::string id : {"positions", "normals"}) {
    std::print(stream, R"(<source id="{0}"><float_array id="{0}-array" count="{1}">)", id,
               3 * mesh.positions.size());
    for (const glm::vec3& position : mesh.positions) {
      const glm::vec3 vector = id == "normals" ? glm::normalize(position) : position;
      std::print(stream, "{:f} {:f} {:f} ", vector.x, vector.y, vector.z);
    }
    std::print(stream, R"(</float_array><technique_common><accessor source="#{}-array" count="{}" stride="3">
      <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
      </accessor></technique_common></source>)",
               id, mesh.positions.size());
  }
  std::print(stream, R"(<vertices id="vertices"><input semantic="POSITION" source="#positions"/></vertices>
    <triangles count="{}"><input semantic="VERTEX" source="#vertices" offset="0"/>
    <input semantic="NORMAL" source="#normals" offset="1"/><p>)",
             mesh.triangles.size());
  for (const glm::uvec3& triangle : mesh.triangles)
    std::print(stream, "{0} {0} {1} {1} {2} {2} ", triangle.x, triangle.y, triangle.z);
  stream << R"(</p></triangles></mesh></geometry></library_geometries><library_visual_scenes>
    <visual_scene id="scene"><node><instance_geometry url="#scan"/></node></visual_scene>
    </library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>)";
}

}  // namespace orrery::bench
