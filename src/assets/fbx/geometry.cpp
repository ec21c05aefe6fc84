#include "assets/fbx/geometry.hpp"

#include "assets/mesh/attributes.hpp"
#include "assets/model_builder.hpp"
#include "core/huge_pages.hpp"
#include "core/index.hpp"

#include <ranges>

namespace orrery::detail::assets::fbx {
namespace {

/// Returns the layer elements of one type, such as the UV sets.
std::vector<const Record*> find_layer_elements(const Object& geometry, std::string_view type) {
  std::vector<const Record*> elements;
  for (const Record& child : geometry.record->children) {
    if (child.name == type) elements.push_back(&child);
  }
  return elements;
}

/// Reads a list of point indices in which the last of each polygon is stored as its bitwise complement.
void read_polygons(const Record& record, PolygonMesh& mesh, MemoryBudget& budget) {
  const std::vector indices = record.read_array<std::int32_t>(budget);
  mesh.corner_points = make_huge_page_vector<std::uint32_t>(indices.size());
  reserve_huge_pages(mesh.polygon_sizes, indices.size() / 3);
  std::size_t first_corner = 0;
  for (std::size_t corner = 0; corner < indices.size(); ++corner) {
    const std::int32_t index = indices[corner];
    mesh.corner_points[corner] = index < 0 ? ~index : index;
    // Some exporters do not mark the end of the last polygon.
    if (index >= 0 && corner + 1 < indices.size()) continue;
    mesh.polygon_sizes.push_back(static_cast<std::uint32_t>(corner + 1 - first_corner));
    first_corner = corner + 1;
  }
}

/// Replaces each polygon of `mesh` with the line segments between its consecutive corners.
void split_polylines(PolygonMesh& mesh) {
  std::vector<std::uint32_t> end_points;
  std::size_t first_corner = 0;
  for (const std::uint32_t size : mesh.polygon_sizes) {
    for (std::size_t i = first_corner + 1; i < first_corner + size; ++i)
      end_points.insert(end_points.end(), {mesh.corner_points[i - 1], mesh.corner_points[i]});
    first_corner += size;
  }
  mesh.polygon_sizes.assign(end_points.size() / 2, 2);
  mesh.corner_points = std::move(end_points);
}

/// Adds each point that no polygon has as a polygon of one corner, as the OBJ reader keeps it.
void add_loose_points(PolygonMesh& mesh) {
  std::vector<char> is_referenced(mesh.points.size());
  for (const std::uint32_t point : mesh.corner_points) {
    if (point < is_referenced.size()) is_referenced[point] = 1;
  }
  for (std::uint32_t point = 0; point < is_referenced.size(); ++point) {
    if (is_referenced[point] != 0) continue;
    mesh.corner_points.push_back(point);
    mesh.polygon_sizes.push_back(1);
  }
}

/// Expands the layer elements of one geometry to its corners.
class LayerReader {
 public:
  /// Only the first `surface_corner_count` corners of `mesh` have attributes in the file.
  LayerReader(const PolygonMesh& mesh, std::size_t surface_corner_count, ReadContext& context)
      : mesh_(mesh), surface_corner_count_(surface_corner_count), context_(context) {}

  /// Returns N numbers for each corner, from the array `name` of `element`. A corner without a value gets
  /// NaN, which `repair_attributes` replaces.
  template <int N>
  [[nodiscard]] std::vector<glm::vec<N, float>> read(const Record& element, const std::string& name,
                                                     const char* index_name) const {
    const std::vector numbers = element.find_child(name).read_array<double>(context_.budget);
    if (numbers.empty()) return {};
    const std::vector indices =
        element.find_child("ReferenceInformationType").get_string() == "Direct"
            ? std::vector<std::int32_t>()
            : element.find_child(index_name).read_array<std::int32_t>(context_.budget);
    const Mapping mapping = find_mapping(element, indices.empty() ? numbers.size() / N : indices.size());
    if (mapping == Mapping::unknown) {
      context_.warnings.insert("skipped the vertex attribute " + name + ", whose mapping is not supported");
      return {};
    }
    context_.budget.consume(mesh_.corner_points.size(), N * sizeof(float));
    std::vector values(mesh_.corner_points.size(), glm::vec<N, float>(std::nanf("")));
    std::size_t corner = 0;
    for (std::size_t polygon = 0; corner < surface_corner_count_; ++polygon) {
      for (const std::size_t end = corner + mesh_.polygon_sizes[polygon]; corner < end; ++corner) {
        std::size_t index = std::array<std::size_t, 4>{corner, mesh_.corner_points[corner], polygon,
                                                       0}[std::to_underlying(mapping)];
        if (!indices.empty())
          index = index < indices.size() ? static_cast<std::uint32_t>(indices[index]) : no_index;
        for (int i = 0; i < N && index < numbers.size() / N; ++i)
          values[corner][i] = static_cast<float>(numbers[N * index + i]);
      }
    }
    return values;
  }

 private:
  enum class Mapping : std::uint8_t { corner, point, polygon, constant, unknown };

  [[nodiscard]] Mapping find_mapping(const Record& element, std::size_t count) const {
    const std::string_view name = element.find_child("MappingInformationType").get_string();
    if (name == "ByVertice" || name == "ByVertex" || name == "ByControlPoint") return Mapping::point;
    // Some exporters write ByPolygon for a list with an element for each corner.
    if (name == "ByPolygonVertex" || (name == "ByPolygon" && count == surface_corner_count_))
      return Mapping::corner;
    if (name == "ByPolygon") return Mapping::polygon;
    return name == "AllSame" ? Mapping::constant : Mapping::unknown;
  }

  const PolygonMesh& mesh_;
  std::size_t surface_corner_count_;
  ReadContext& context_;
};

void read_attributes(const Object& geometry, std::size_t surface_corner_count, PolygonMesh& mesh,
                     ReadContext& context) {
  const Record& record = *geometry.record;
  const LayerReader reader(mesh, surface_corner_count, context);
  Mesh& attributes = mesh.corner_attributes;
  attributes.normals = reader.read<3>(record.find_child("LayerElementNormal"), "Normals", "NormalsIndex");
  attributes.colors = reader.read<4>(record.find_child("LayerElementColor"), "Colors", "ColorIndex");
  decode_colors(attributes.colors);
  const std::vector uv_sets = find_layer_elements(geometry, "LayerElementUV");
  for (const auto [uvs, element] :
       std::views::zip(std::array{&attributes.uvs, &attributes.second_uvs}, uv_sets)) {
    *uvs = reader.read<2>(*element, "UV", "UVIndex");
    for (glm::vec2& uv : *uvs) uv = flip_uv(uv.x, uv.y);
  }
  if (uv_sets.size() > 2) context.warnings.insert("skipped the UV sets after the second");
  if (find_layer_elements(geometry, "LayerElementColor").size() > 1)
    context.warnings.insert("skipped the vertex colour sets after the first");

  const Record& materials = record.find_child("LayerElementMaterial");
  mesh.polygon_slots.append_range(materials.find_child("Materials").read_array<std::int32_t>(context.budget));
  if (mesh.polygon_slots.empty()) return;
  if (materials.find_child("MappingInformationType").get_string() == "AllSame") mesh.polygon_slots.resize(1);
  mesh.polygon_slots.resize(mesh.polygon_sizes.size(), std::uint32_t{mesh.polygon_slots.back()});
}

}  // namespace

std::vector<glm::dvec3> read_vectors(const Record& record, MemoryBudget& budget) {
  const std::vector numbers = record.read_array<double>(budget);
  if (numbers.size() % 3 != 0)
    throw_error("the FBX array {} must have a multiple of 3 numbers, got {}", record.name, numbers.size());
  std::vector<glm::dvec3> vectors;
  reserve_huge_pages(vectors, numbers.size() / 3);
  for (std::size_t i = 0; i < numbers.size(); i += 3)
    vectors.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
  return vectors;
}

PolygonMesh read_geometry(const Object& geometry, ReadContext& context) {
  const Record& record = *geometry.record;
  const bool is_line = geometry.subtype == "Line";
  PolygonMesh mesh;
  mesh.points = read_vectors(record.find_child(is_line ? "Points" : "Vertices"), context.budget);
  validate_count(mesh.points.size(), model_limits::vertices, "vertices");
  read_polygons(record.find_child(is_line ? "PointsIndex" : "PolygonVertexIndex"), mesh, context.budget);
  if (is_line) split_polylines(mesh);
  const std::size_t surface_corner_count = mesh.corner_points.size();
  add_loose_points(mesh);
  if (context.options.appearance) read_attributes(geometry, surface_corner_count, mesh, context);
  return mesh;
}

std::string_view get_second_uv_set_name(const Object& geometry) {
  const std::vector uv_sets = find_layer_elements(geometry, "LayerElementUV");
  return uv_sets.size() < 2 ? std::string_view() : uv_sets[1]->find_child("Name").get_string();
}

}  // namespace orrery::detail::assets::fbx
