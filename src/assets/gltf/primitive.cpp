// Section 3.7 of the glTF 2.0 specification: topologies, vertex attributes, joints and morph targets.
#include "assets/gltf/primitive.hpp"

#include "assets/gltf/draco.hpp"
#include "assets/model_builder.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

#include <numeric>

namespace orrery::detail::assets {
namespace {

enum class Topology : std::uint8_t {
  points,
  lines,
  line_loop,
  line_strip,
  triangles,
  triangle_strip,
  triangle_fan
};

Topology read_topology(const GltfValue& primitive) {
  const int mode = primitive["mode"].index(std::to_underlying(Topology::triangles));
  if (mode < 0 || mode > std::to_underlying(Topology::triangle_fan))
    throw_error("{} is not a glTF primitive mode", mode);
  return static_cast<Topology>(mode);
}

/// Returns the components of `vectors` as one array.
template <glm::length_t N>
std::span<std::uint32_t> view_components(std::vector<glm::vec<N, std::uint32_t>>& vectors) {
  return {reinterpret_cast<std::uint32_t*>(vectors.data()), N * vectors.size()};
}

/// Sets the points, lines or triangles of `mesh` from `indices`. `topology` must not be a triangle list.
void assemble_elements(std::span<const std::uint32_t> indices, Topology topology, Mesh& mesh) {
  if (topology == Topology::points) {
    mesh.points.assign(indices.begin(), indices.end());
  } else if (topology < Topology::triangles) {
    for (std::size_t i = 0; i + 1 < indices.size(); i += topology == Topology::lines ? 2 : 1)
      mesh.lines.emplace_back(indices[i], indices[i + 1]);
    if (topology == Topology::line_loop && indices.size() > 2)
      mesh.lines.emplace_back(indices.back(), indices.front());
  } else {
    for (std::size_t i = 0; i + 2 < indices.size(); ++i) {
      mesh.triangles.push_back(topology == Topology::triangle_strip
                                   ? glm::uvec3(indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2])
                                   : glm::uvec3(indices[i + 1], indices[i + 2], indices[0]));
    }
  }
}

/// Returns the number of consecutive JOINTS_n and WEIGHTS_n pairs in `attributes`.
int count_joint_sets(const GltfValue& attributes) {
  int count = 0;
  while (attributes[format_text("JOINTS_{}", count).c_str()] &&
         attributes[format_text("WEIGHTS_{}", count).c_str()])
    ++count;
  return count;
}

class PrimitiveReader {
 public:
  PrimitiveReader(GltfDocument& document, const GltfValue& primitive, VertexSubset& subset)
      : document_(document), primitive_(primitive), attributes_(primitive["attributes"]), subset_(subset) {}

  Mesh read(const GltfDeformations& deformations) && {
    if (!attributes_["POSITION"]) {
      document_.add_warning("a primitive is omitted: it has no POSITION attribute");
      return {};
    }
    if (const GltfValue compression = primitive_.extension("KHR_draco_mesh_compression")) {
      // Without an index accessor, assume the two triangles for each vertex that a closed mesh has.
      const GltfPrimitiveSize size = measure_primitive(document_, primitive_, {});
      draco_.emplace(document_, compression, primitive_["indices"] ? size.triangles : 2 * size.vertices);
    }
    const GltfAccessor positions = open_attribute("POSITION", 3);
    read_elements(positions.size());
    if (vertices_.empty()) return {};
    mesh_.positions = read_coordinates(positions);
    if (document_.options().appearance) read_appearance_attributes();
    if (deformations.reads_joints) read_joint_sets();
    read_morph_targets(deformations);
    return std::move(mesh_);
  }

 private:
  GltfAccessor open_attribute(const char* name, int component_count) {
    return {document_, attributes_[name].index(), component_count,
            draco_ ? draco_->read_attribute(name) : std::nullopt};
  }

  template <int N>
  std::vector<glm::vec<N, float>> read_attribute(const char* name) {
    if (!attributes_[name]) return {};
    return open_attribute(name, N).template read_vectors<N>(vertices_);
  }

  /// Reads positions or their offsets, and raises `Mesh::rounding` to their error as floats.
  std::vector<glm::vec3> read_coordinates(const GltfAccessor& accessor) {
    std::vector<glm::vec3> values = accessor.read_vectors<3>(vertices_);
    if (accessor.is_exact_in_float()) return values;
    double max_error_squared = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      max_error_squared =
          std::max(max_error_squared, length2(accessor.vec3(vertices_[i]) - glm::dvec3(values[i])));
    mesh_.rounding = std::max(mesh_.rounding, round_up<float>(std::sqrt(max_error_squared)));
    return values;
  }

  /// Sets the triangles, lines or points of the mesh, and `vertices_`.
  void read_elements(std::size_t vertex_count) {
    if (draco_) {
      mesh_.triangles = draco_->read_triangles();
      return compact_vertices(view_components(mesh_.triangles), vertex_count);
    }
    std::optional<GltfAccessor> accessor;
    if (const int index = primitive_["indices"].index(); index >= 0)
      accessor.emplace(document_, index, 1).require_indices();
    const auto read_indices = [&](std::span<std::uint32_t> indices) {
      if (accessor) {
        accessor->read_indices(indices);
      } else {
        std::ranges::iota(indices, 0);
      }
      compact_vertices(indices, vertex_count);
    };
    const std::size_t index_count = accessor ? accessor->size() : vertex_count;
    const Topology topology = read_topology(primitive_);
    if (topology == Topology::triangles) {
      if (index_count % 3 != 0)
        throw_error("a triangle list has {} indices, which is not a multiple of 3", index_count);
      mesh_.triangles = make_huge_page_vector<glm::uvec3>(index_count / 3);
      return read_indices(view_components(mesh_.triangles));
    }
    std::vector<std::uint32_t> indices(index_count);
    read_indices(indices);
    if (topology > Topology::triangles || document_.options().appearance)
      assemble_elements(indices, topology, mesh_);
  }

  /// Sets `vertices_` to the vertices that `indices` reference, and remaps `indices` to them. Primitives may
  /// share one position accessor.
  void compact_vertices(std::span<std::uint32_t> indices, std::size_t vertex_count) {
    std::uint32_t max_index = 0;
    for (const std::uint32_t index : indices) max_index = std::max(max_index, index);
    if (!indices.empty() && max_index >= vertex_count)
      throw Error(describe_invalid_vertex_index(max_index, vertex_count));
    vertices_ = subset_.compact(indices, vertex_count);
  }

  void read_appearance_attributes() {
    mesh_.normals = read_attribute<3>("NORMAL");
    if (!mesh_.normals.empty()) mesh_.tangents = read_attribute<4>("TANGENT");
    mesh_.uvs = read_attribute<2>("TEXCOORD_0");
    mesh_.second_uvs = read_attribute<2>("TEXCOORD_1");
    if (const GltfValue colors = attributes_["COLOR_0"];
        colors && document_.root()["accessors"].item(colors.index(), "accessor")["type"].text() == "VEC4") {
      mesh_.colors = read_attribute<4>("COLOR_0");
    } else {
      for (const glm::vec3& color : read_attribute<3>("COLOR_0")) mesh_.colors.emplace_back(color, 1);
    }
    constexpr std::array<std::string_view, 6> supported_names{"POSITION",   "NORMAL",     "TANGENT",
                                                              "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"};
    std::string ignored_names;
    for (const std::string_view name : attributes_.keys()) {
      if (std::ranges::contains(supported_names, name) || name.starts_with("JOINTS_") ||
          name.starts_with("WEIGHTS_"))
        continue;
      ignored_names += (ignored_names.empty() ? "" : ", ") + quote_for_message(name);
    }
    if (!ignored_names.empty())
      document_.add_warning("unsupported vertex attributes are ignored: " + ignored_names);
  }

  void read_joint_sets() {
    mesh_.joint_sets.resize(count_joint_sets(attributes_));
    for (std::size_t i = 0; i < mesh_.joint_sets.size(); ++i) {
      JointSet& set = mesh_.joint_sets[i];
      set.weights = read_attribute<4>(format_text("WEIGHTS_{}", i).c_str());
      const GltfAccessor joints = open_attribute(format_text("JOINTS_{}", i).c_str(), 4);
      joints.require_indices();
      joints.require_size(std::size_t{vertices_.back()} + 1);
      set.joints.resize(vertices_.size());
      for (std::size_t vertex = 0; vertex < vertices_.size(); ++vertex) {
        const glm::dvec4 indices = joints.vec4(vertices_[vertex]);
        for (int k = 0; k < 4; ++k) {
          if (set.weights[vertex][k] == 0) continue;
          if (indices[k] > UINT16_MAX) throw_error("a joint index must be at most 65535, got {}", indices[k]);
          set.joints[vertex][k] = static_cast<std::uint16_t>(indices[k]);
        }
      }
    }
  }

  void read_morph_targets(const GltfDeformations& deformations) {
    const GltfValue targets = primitive_["targets"];
    // A primitive that is never morphed stays rigid.
    const auto first_flag = deformations.reads_morph_target.begin();
    if (!std::ranges::contains(first_flag, first_flag + targets.size(), true)) return;
    for (int i = 0; i < targets.size(); ++i) {
      MorphTarget& target = mesh_.morph_targets.emplace_back(deformations.morph_targets.at(i));
      if (!deformations.reads_morph_target[i]) continue;
      const GltfValue offsets = targets.item(i);
      const auto open_offsets = [&](const char* name) {
        return GltfAccessor(document_, offsets[name].index(), 3);
      };
      for (const std::string_view name : offsets.keys()) {
        if (name == "POSITION") {
          target.positions = read_coordinates(open_offsets("POSITION"));
        } else if (name == "NORMAL") {
          if (!mesh_.normals.empty()) target.normals = open_offsets("NORMAL").read_vectors<3>(vertices_);
        } else if (name == "TANGENT") {
          if (!mesh_.tangents.empty()) target.tangents = open_offsets("TANGENT").read_vectors<3>(vertices_);
        } else if (document_.options().appearance) {
          document_.add_warning("the morph targets of " + quote_for_message(name) +
                                " are ignored: they are not supported");
        }
      }
    }
  }

  GltfDocument& document_;
  GltfValue primitive_;
  GltfValue attributes_;
  VertexSubset& subset_;
  std::optional<DracoPrimitive> draco_;
  /// For each vertex of `mesh_`, its index in the accessors. They increase.
  std::span<const std::uint32_t> vertices_;
  Mesh mesh_;
};

}  // namespace

GltfPrimitiveSize measure_primitive(const GltfDocument& document, const GltfValue& primitive,
                                    const GltfDeformations& deformations) {
  const GltfValue attributes = primitive["attributes"];
  if (!attributes) throw Error(R"(each of "primitives" must have "attributes")");
  if (!attributes["POSITION"]) return {};
  const std::size_t position_count = get_accessor_count(document, attributes["POSITION"].index());
  const int indices = primitive["indices"].index();
  const std::size_t index_count = indices < 0 ? position_count : get_accessor_count(document, indices);
  GltfPrimitiveSize size{std::min(position_count, index_count)};
  if (const Topology topology = read_topology(primitive);
      topology >= Topology::triangles && index_count >= 3) {
    size.triangles = topology == Topology::triangles ? index_count / 3 : index_count - 2;
  } else {
    size.vertices = index_count;  // Points and lines are stored too, and can outnumber their vertices.
  }
  std::size_t values_per_vertex = deformations.reads_joints ? 4 * count_joint_sets(attributes) : 0;
  const GltfValue targets = primitive["targets"];
  for (int i = 0; i < std::min<int>(targets.size(), deformations.reads_morph_target.size()); ++i) {
    if (deformations.reads_morph_target[i])
      values_per_vertex += 3 * (document.options().appearance ? targets.item(i).keys().size() : 1);
  }
  size.animation_values = values_per_vertex * size.vertices;
  return size;
}

Mesh read_primitive(GltfDocument& document, const GltfValue& primitive, const GltfDeformations& deformations,
                    VertexSubset& subset) {
  return PrimitiveReader(document, primitive, subset).read(deformations);
}

}  // namespace orrery::detail::assets
