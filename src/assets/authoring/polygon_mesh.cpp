#include "assets/authoring/polygon_mesh.hpp"

#include "assets/mesh/attributes.hpp"
#include "assets/mesh/polygon_builder.hpp"
#include "assets/mesh/vertex_subset.hpp"

#include <meshoptimizer.h>
#include <glm/gtc/matrix_transform.hpp>

#include <map>
#include <numeric>

namespace orrery::detail::assets {
namespace {

void validate_point_indices(std::span<const std::uint32_t> indices, std::size_t point_count) {
  if (indices.empty()) return;
  if (const std::uint32_t max_index = std::ranges::max(indices); max_index >= point_count)
    throw Error(describe_invalid_vertex_index(max_index, point_count));
}

template <class T>
std::vector<T> gather_elements(const std::vector<T>& values, std::span<const std::uint32_t> indices) {
  if (values.empty()) return {};
  std::vector<T> gathered;
  reserve_huge_pages(gathered, indices.size());
  for (const std::uint32_t index : indices) gathered.push_back(values[index]);
  return gathered;
}

/// Copies the elements at `indices` to `mesh`, from each per-vertex array of `source` that is not empty.
void gather_vertices(const Mesh& source, std::span<const std::uint32_t> indices, Mesh& mesh) {
  const auto gather = [&](auto Mesh::* member) {
    if (!(source.*member).empty()) mesh.*member = gather_elements(source.*member, indices);
  };
  gather(&Mesh::positions);
  gather(&Mesh::normals);
  gather(&Mesh::uvs);
  gather(&Mesh::second_uvs);
  gather(&Mesh::colors);
  for (const JointSet& set : source.joint_sets)
    mesh.joint_sets.push_back({gather_elements(set.joints, indices), gather_elements(set.weights, indices)});
  for (const MorphTarget& target : source.morph_targets) {
    mesh.morph_targets.push_back({target.name, target.default_weight,
                                  gather_elements(target.positions, indices),
                                  gather_elements(target.normals, indices)});
  }
}

/// Adds the joints and weights of each point to `points`.
void add_joint_sets(PolygonMesh& source, Mesh& points, MemoryBudget& budget) {
  validate_count(source.skin.joints.size(), std::size_t{1} << 16U, "joints in one skin");
  const std::size_t point_count = points.positions.size();
  std::vector<std::uint32_t> influence_counts(point_count);
  const auto add_influence = [&](std::uint32_t point, std::size_t joint, float weight) {
    const std::uint32_t rank = influence_counts[point]++;
    if (rank / 4 == points.joint_sets.size()) {
      budget.consume(point_count, sizeof(glm::u16vec4) + sizeof(glm::vec4));
      points.joint_sets.push_back(
          {std::vector(point_count, glm::u16vec4(0)), std::vector(point_count, glm::vec4(0))});
    }
    JointSet& set = points.joint_sets[rank / 4];
    set.joints[point][static_cast<int>(rank % 4)] = static_cast<std::uint16_t>(joint);
    set.weights[point][static_cast<int>(rank % 4)] = weight;
  };
  // With the largest weights first, the first set is the best approximation by four joints.
  std::erase_if(source.influences,
                [](const PolygonMesh::Influence& influence) { return !(influence.weight > 0); });
  std::ranges::stable_sort(source.influences, std::greater(), &PolygonMesh::Influence::weight);
  for (const auto& [point, joint, weight] : source.influences) {
    validate_point_indices({&point, 1}, point_count);
    add_influence(point, joint, weight);
  }
  const std::size_t fallback_joint = source.skin.joints.size() - 1;
  for (std::uint32_t point = 0; point < point_count; ++point) {
    if (influence_counts[point] == 0) add_influence(point, fallback_joint, 1);
  }
  const auto uses_fallback_joint = [&](const JointSet& set) {
    return std::ranges::any_of(set.joints, [&](const glm::u16vec4& joints) {
      return glm::any(glm::equal(glm::uvec4(joints), glm::uvec4(fallback_joint)));
    });
  };
  if (std::ranges::none_of(points.joint_sets, uses_fallback_joint)) {
    source.skin.joints.pop_back();
    source.skin.inverse_bind_matrices.pop_back();
  }
}

/// Adds `shape` to `points` as a dense morph target.
void add_morph_target(const PolygonMesh::Shape& shape, bool has_normals, Mesh& points, ReadContext& context) {
  MorphTarget& target = points.morph_targets.emplace_back(shape.name, shape.default_weight);
  if (shape.default_weight == 0 && !context.options.animation) return;
  validate_point_indices(shape.points, points.positions.size());
  context.budget.consume(points.positions.size(), 2 * sizeof(glm::vec3));
  target.positions.resize(points.positions.size(), glm::vec3(0));
  if (has_normals && !shape.normal_offsets.empty()) target.normals = target.positions;
  for (std::size_t i = 0; i < shape.points.size(); ++i) {
    const glm::vec3 offset = shape.offsets[i];
    target.positions[shape.points[i]] += offset;
    points.rounding =
        std::max(points.rounding, round_up<float>(glm::distance(glm::dvec3(offset), shape.offsets[i])));
    if (!target.normals.empty() && is_finite(glm::vec3(shape.normal_offsets[i])))
      target.normals[shape.points[i]] = shape.normal_offsets[i];
  }
}

/// The distinct combinations of a point and corner attributes.
struct VertexTable {
  std::vector<std::uint32_t> corner_vertices;
  /// For each vertex, its point and one of its corners. Both are empty if the vertices are the points.
  std::vector<std::uint32_t> points;
  std::vector<std::uint32_t> corners;
};

VertexTable merge_equal_corners(PolygonMesh& source) {
  std::vector<meshopt_Stream> streams{
      {source.corner_points.data(), sizeof(std::uint32_t), sizeof(std::uint32_t)}};
  for_each_attribute(source.corner_attributes, [&](const auto& values, const char*) {
    if (!values.empty()) streams.push_back({values.data(), sizeof values[0], sizeof values[0]});
  });
  if (streams.size() == 1) return {std::move(source.corner_points), {}, {}};
  // The function expects triangles, so it requires a multiple of three corners.
  const std::size_t corner_count = source.corner_points.size();
  std::vector<std::uint32_t> indices((corner_count + 2) / 3 * 3);
  std::iota(indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(corner_count), 0);
  VertexTable table{std::vector<std::uint32_t>(corner_count), {}, {}};
  table.corners.resize(meshopt_generateVertexRemapMulti(table.corner_vertices.data(), indices.data(),
                                                        indices.size(), corner_count, streams.data(),
                                                        streams.size()));
  for (std::uint32_t corner = 0; corner < corner_count; ++corner)
    table.corners[table.corner_vertices[corner]] = corner;
  table.points = gather_elements(source.corner_points, table.corners);
  return table;
}

/// The polygons of one material slot, as vertex indices.
struct SlotPrimitives {
  PolygonBuilder polygons;
  std::vector<glm::uvec2> lines;
  std::vector<std::uint32_t> points;
};

std::map<std::uint32_t, SlotPrimitives> group_by_slot(const PolygonMesh& source,
                                                      std::span<const std::uint32_t> corner_vertices) {
  std::map<std::uint32_t, SlotPrimitives> slots;
  if (source.polygon_slots.empty()) slots[0].polygons.reserve(source.polygon_sizes.size());
  auto current = slots.end();
  for (std::size_t polygon = 0; polygon < source.polygon_sizes.size(); ++polygon) {
    const std::uint32_t slot = polygon < source.polygon_slots.size() ? source.polygon_slots[polygon] : 0;
    if (current == slots.end() || current->first != slot) current = slots.try_emplace(slot).first;
    const std::span vertices = corner_vertices.first(source.polygon_sizes[polygon]);
    corner_vertices = corner_vertices.subspan(vertices.size());
    current->second.polygons.add(vertices);
    if (vertices.size() == 2) current->second.lines.emplace_back(vertices[0], vertices[1]);
    if (vertices.size() == 1) current->second.points.push_back(vertices[0]);
  }
  return slots;
}

/// Sets the primitives of `mesh`, and returns the vertices that they use, which they then index.
std::span<const std::uint32_t> compact_primitives(SlotPrimitives primitives,
                                                  const std::vector<glm::vec3>& positions, bool keeps_lines,
                                                  VertexSubset& subset, Mesh& mesh) {
  mesh.triangles = std::move(primitives.polygons).finish(positions);
  subset.start(positions.size());
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) subset.add(triangle[i]);
  }
  for (const glm::uvec2& line : primitives.lines) {
    for (int i = 0; i < 2; ++i) subset.add(line[i]);
  }
  for (const std::uint32_t point : primitives.points) subset.add(point);
  const std::span vertices = subset.finish(mesh.triangles);
  if (!keeps_lines) return vertices;
  const auto remap = [&](std::uint32_t vertex) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(vertices, vertex) - vertices.begin());
  };
  for (const glm::uvec2& line : primitives.lines) mesh.lines.emplace_back(remap(line.x), remap(line.y));
  // Modelling programs do not draw the loose vertices of a surface.
  if (mesh.triangles.empty())
    std::ranges::transform(primitives.points, std::back_inserter(mesh.points), remap);
  return vertices;
}

}  // namespace

SplitMesh add_polygon_mesh(PolygonMesh source, ReadContext& context) {
  SplitMesh result;
  if (source.corner_points.empty()) return result;
  validate_count(source.corner_points.size(), model_limits::vertices, "polygon corners");
  context.budget.consume(source.corner_points.size(), 2 * sizeof(glm::uvec3));
  validate_point_indices(source.corner_points, source.points.size());
  ModelBuilder builder;
  result.origin = builder.add_mesh(std::move(source.points), {}).origin;
  Mesh points = std::move(std::move(builder).finish().meshes[0]);

  if (!source.skin.joints.empty()) {
    add_joint_sets(source, points, context.budget);
    for (glm::dmat4& matrix : source.skin.inverse_bind_matrices)
      matrix = glm::translate(matrix, result.origin);
    result.skin = static_cast<std::uint32_t>(context.desc.skins.size());
    context.desc.skins.push_back(std::move(source.skin));
  }
  std::size_t vertex_size = 2 * sizeof(glm::vec4) * (2 + points.joint_sets.size());
  std::size_t mesh_size = sizeof(Mesh);
  for (const PolygonMesh::Shape& shape : source.shapes) {
    add_morph_target(shape, !source.corner_attributes.normals.empty(), points, context);
    vertex_size += points.morph_targets.back().positions.empty() ? 0 : 2 * sizeof(glm::vec3);
    mesh_size += sizeof(MorphTarget) + shape.name.size();
  }

  const VertexTable table = merge_equal_corners(source);
  const bool has_attributes = !table.corners.empty();
  const std::vector<glm::vec3> vertex_positions = gather_elements(points.positions, table.points);
  VertexSubset subset;
  for (auto& [slot, primitives] : group_by_slot(source, table.corner_vertices)) {
    Mesh mesh{{}, {}, points.rounding};
    const std::span vertices =
        compact_primitives(std::move(primitives), has_attributes ? vertex_positions : points.positions,
                           context.options.appearance, subset, mesh);
    context.budget.consume(vertices.size(), vertex_size);
    context.budget.consume(1, mesh_size);
    if (has_attributes) {
      gather_vertices(points, gather_elements(table.points, vertices), mesh);
      gather_vertices(source.corner_attributes, gather_elements(table.corners, vertices), mesh);
    } else {
      gather_vertices(points, vertices, mesh);
    }
    result.submeshes.push_back({slot, static_cast<std::uint32_t>(context.desc.meshes.size())});
    context.desc.meshes.push_back(std::move(mesh));
  }
  return result;
}

void attach_mesh(const SplitMesh& mesh, std::uint32_t node, const glm::dmat4& transform,
                 const std::function<std::optional<std::uint32_t>(std::uint32_t)>& use_material,
                 ReadContext& context) {
  context.budget.consume(mesh.submeshes.size(), sizeof(Attachment) + sizeof(Instance));
  for (const auto& [slot, index] : mesh.submeshes) {
    context.desc.attachments.push_back(
        {node, index, context.options.appearance ? use_material(slot) : std::nullopt, mesh.skin,
         mesh.skin ? glm::dmat4(1) : glm::translate(transform, mesh.origin)});
  }
}

}  // namespace orrery::detail::assets
