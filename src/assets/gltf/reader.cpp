// Section 3.5 of the glTF 2.0 specification, scenes and nodes, with EXT_mesh_gpu_instancing and
// KHR_node_visibility.
#include <orrery/assets/surface.hpp>

#include "assets/gltf/accessor.hpp"
#include "assets/gltf/animation.hpp"
#include "assets/gltf/materials.hpp"
#include "assets/gltf/primitive.hpp"
#include "assets/model_builder.hpp"
#include "assets/model_desc.hpp"
#include "io/text_scanner.hpp"

#include <glm/gtc/type_ptr.hpp>

namespace orrery::detail::assets {
namespace {

glm::dquat to_unit_quaternion(const glm::dvec4& xyzw) {
  if (xyzw == glm::dvec4(0)) throw Error("a rotation must be a unit quaternion, got (0, 0, 0, 0)");
  return glm::normalize(glm::dquat(xyzw.w, xyzw.x, xyzw.y, xyzw.z));
}

std::vector<float> read_weights(const GltfValue& weights) {
  std::vector<double> numbers(weights.size());
  weights.read_numbers(numbers);
  return {numbers.begin(), numbers.end()};
}

/// Returns the properties of `source` other than its name and parent.
ModelNode read_node(const GltfValue& source) {
  ModelNode node;
  if (const GltfValue matrix = source["matrix"]; matrix.size() > 0) {
    matrix.read_numbers({glm::value_ptr(node.matrix.emplace(1)), 16});
  } else {
    node.translation = source["translation"].vector_or(node.translation);
    node.rotation = to_unit_quaternion(source["rotation"].vector_or(glm::dvec4(0, 0, 0, 1)));
    node.scale = source["scale"].vector_or(node.scale);
  }
  node.visible = source.extension("KHR_node_visibility")["visible"].boolean_or(true);
  node.morph_weights = read_weights(source["weights"]);
  return node;
}

/// The instance transforms of a node's EXT_mesh_gpu_instancing, or one identity transform without it.
class InstanceTransforms {
 public:
  InstanceTransforms(GltfDocument& document, const GltfValue& node) {
    const GltfValue attributes = node.extension("EXT_mesh_gpu_instancing")["attributes"];
    for (const std::string_view name : attributes.keys()) {
      if (name != "TRANSLATION" && name != "ROTATION" && name != "SCALE" && document.options().appearance) {
        document.add_warning("the instance attribute " + quote_for_message(name) +
                             " is ignored: it is not supported");
      }
    }
    const auto open_accessor = [&](const char* name, int component_count,
                                   std::optional<GltfAccessor>& accessor) {
      if (!attributes[name]) return;
      accessor.emplace(document, attributes[name].index(), component_count);
      if (count_.value_or(accessor->size()) != accessor->size()) {
        throw Error("the attributes of a node's instances differ in length");
      }
      count_ = accessor->size();
    };
    open_accessor("TRANSLATION", 3, translation_);
    open_accessor("ROTATION", 4, rotation_);
    open_accessor("SCALE", 3, scale_);
  }

  [[nodiscard]] std::size_t size() const { return count_.value_or(1); }

  [[nodiscard]] glm::dmat4 operator[](std::size_t i) const {
    ModelNode instance;
    if (translation_) instance.translation = translation_->vec3(i);
    if (rotation_) instance.rotation = to_unit_quaternion(rotation_->vec4(i));
    if (scale_) instance.scale = scale_->vec3(i);
    return instance.compute_local_transform();
  }

 private:
  std::optional<std::size_t> count_;
  std::optional<GltfAccessor> translation_;
  std::optional<GltfAccessor> rotation_;
  std::optional<GltfAccessor> scale_;
};

class GltfSceneReader {
 public:
  explicit GltfSceneReader(const ModelFile& file)
      : document_(file),
        options_(file.options),
        progress_(file.progress),
        nodes_(document_.root()["nodes"]),
        meshes_(document_.root()["meshes"]) {
    if (options_.appearance) appearance_.emplace(document_, file.path.parent_path());
  }

  Model read() && {
    read_node_tree();
    if (meshes_.size() == 0 && document_.root()["animations"]) document_.add_warning(animation_only_warning);
    select_mesh_nodes();
    validate_totals();
    for (std::size_t i = 0; i < mesh_nodes_.size(); ++i) {
      add_attachments(mesh_nodes_[i]);
      progress_.report_record(i + 1, mesh_nodes_.size());
    }
    if (options_.animation) desc_.clips = read_clips(document_, node_indices_);

    Model model = build_model(std::move(desc_), options_);
    model.auxiliary_files = document_.list_buffer_paths();
    model.warnings = document_.warnings();
    if (!appearance_) return model;
    // glTF specifies flat shading for a primitive without normals.
    for (std::vector<Mesh>* meshes : {&model.meshes, &model.bind_meshes}) {
      for (Mesh& mesh : *meshes) {
        if (mesh.normals.empty() && !mesh.triangles.empty()) add_normals(mesh, 0);
      }
    }
    appearance_->finish(model);
    return model;
  }

 private:
  /// A node whose mesh is read. `source` is absent for a node that a file without nodes implies.
  struct MeshNode {
    GltfValue source;
    std::uint32_t index;
    int mesh;
  };

  /// A glTF mesh that one or more nodes use.
  struct UsedMesh {
    std::vector<GltfValue> primitives;
    GltfDeformations deformations;
    /// The index in `ModelDesc::meshes` of the first primitive, once they have been read.
    std::optional<std::uint32_t> first_index;
  };

  /// Returns the node indices in the JSON array `list`.
  [[nodiscard]] std::vector<int> read_node_list(const GltfValue& list) const {
    std::vector<int> indices;
    for (const GltfValue& item : list.items())
      static_cast<void>(nodes_.item(indices.emplace_back(item.index()), "node"));
    return indices;
  }

  /// Returns `roots` and their descendants in depth-first pre-order. An explicit stack allows any depth.
  [[nodiscard]] std::vector<int> collect_descendants(const std::vector<int>& roots) const {
    std::vector<int> order;
    std::vector<bool> visited(children_.size());
    for (std::vector<int> stack(roots.rbegin(), roots.rend()); !stack.empty();) {
      const int index = order.emplace_back(stack.back());
      stack.pop_back();
      if (visited[index]) throw_error("node {} has two parents or is part of a cycle", index);
      visited[index] = true;
      stack.insert(stack.end(), children_[index].rbegin(), children_[index].rend());
    }
    return order;
  }

  /// Returns `name`, or else the name of `mesh`, or else `fallback`.
  [[nodiscard]] std::string choose_name(std::string_view name, int mesh, std::string fallback) const {
    if (name.empty() && mesh >= 0 && mesh < meshes_.size()) name = meshes_.item(mesh)["name"].text();
    return name.empty() ? std::move(fallback) : std::string(name);
  }

  /// Reads every node, with parents before their children.
  void read_node_tree() {
    std::vector<int> parents(nodes_.size(), -1);
    for (int index = 0; index < nodes_.size(); ++index) {
      for (const int child : children_.emplace_back(read_node_list(nodes_.item(index)["children"])))
        parents[child] = index;
    }
    for (int index = 0; index < nodes_.size(); ++index) {
      if (parents[index] < 0) roots_.push_back(index);
    }
    const std::vector<int> order = collect_descendants(roots_);
    if (order.size() != parents.size()) throw Error("the nodes form a cycle");
    node_indices_.resize(order.size());
    desc_.nodes.reserve(order.size());
    for (const int index : order) {
      const GltfValue source = nodes_.item(index);
      node_indices_[index] = static_cast<std::uint32_t>(desc_.nodes.size());
      ModelNode& node = desc_.nodes.emplace_back(read_node(source));
      if (options_.ignore_visibility) node.visible = true;
      node.name = choose_name(source["name"].text(), source["mesh"].index(), format_text("node {}", index));
      if (parents[index] >= 0) node.parent = node_indices_[parents[index]];
    }
  }

  /// Finds the meshes, cameras and lights of the default scene.
  void select_mesh_nodes() {
    // A file without nodes is a mesh library: synthesise one node for each mesh.
    for (int mesh = 0; nodes_.size() == 0 && mesh < meshes_.size(); ++mesh) {
      desc_.nodes.push_back({choose_name("", mesh, format_text("mesh {}", mesh))});
      use_mesh({GltfValue(), static_cast<std::uint32_t>(mesh), mesh});
    }
    const GltfValue scenes = document_.root()["scenes"];
    const int scene = std::max(document_.root()["scene"].index(), 0);
    const std::vector<int> scene_nodes = collect_descendants(
        scenes.size() == 0 ? roots_ : read_node_list(scenes.item(scene, "scene")["nodes"]));
    const std::vector<bool> is_visible = compute_visibility(desc_.nodes);
    const auto world_transforms =
        appearance_ ? compute_world_transforms(desc_.nodes) : std::vector<glm::dmat4>();
    const auto has_mesh = [](const GltfValue& node) { return node["mesh"].index() >= 0; };
    std::ptrdiff_t omitted_count = std::ranges::count_if(nodes_.items(), has_mesh);
    for (const int source_index : scene_nodes) {
      const GltfValue source = nodes_.item(source_index);
      const std::uint32_t index = node_indices_[source_index];
      if (appearance_) appearance_->add_node(source_index, world_transforms[index], is_visible[index]);
      if (!has_mesh(source)) continue;
      --omitted_count;
      if (is_visible[index] || options_.animation) use_mesh({source, index, source["mesh"].index()});
    }
    if (omitted_count > 0) {
      document_.add_warning(format_text("the meshes of the nodes outside scene {} are omitted: there are {}",
                                        scene, omitted_count));
    }
  }

  /// Returns the morph targets that the glTF mesh `source` declares.
  static std::vector<MorphTarget> list_morph_targets(const GltfValue& source) {
    int count = 0;
    for (const GltfValue& primitive : source["primitives"].items())
      count = std::max(count, primitive["targets"].size());
    std::vector<MorphTarget> targets(count);
    const std::vector<float> weights = read_weights(source["weights"]);
    // The names are a convention that the specification only notes, and "extras" may be any JSON.
    const GltfValue names = source["extras"].is_object() ? source["extras"]["targetNames"] : GltfValue();
    for (int i = 0; i < count; ++i) {
      if (i < std::ssize(weights)) targets[i].default_weight = weights[i];
      if (names.is_array() && i < names.size() && names.item(i).is_string())
        targets[i].name = names.item(i).text();
    }
    return targets;
  }

  /// Records that `node` is read, and the deformations of its mesh that it needs.
  void use_mesh(const MeshNode& node) {
    mesh_nodes_.push_back(node);
    const auto [entry, inserted] = used_meshes_.try_emplace(node.mesh);
    GltfDeformations& deformations = entry->second.deformations;
    if (inserted) {
      const GltfValue source = meshes_.item(node.mesh, "mesh");
      entry->second.primitives = source["primitives"].items();
      deformations.morph_targets = list_morph_targets(source);
      for (const MorphTarget& target : deformations.morph_targets)
        deformations.reads_morph_target.push_back(options_.animation || target.default_weight != 0);
    }
    deformations.reads_joints = deformations.reads_joints || node.source["skin"].index() >= 0;
    const std::vector<float>& weights = desc_.nodes[node.index].morph_weights;
    for (std::size_t i = 0; i < std::min(weights.size(), deformations.morph_targets.size()); ++i) {
      if (weights[i] != 0) deformations.reads_morph_target[i] = true;
    }
  }

  /// Throws Error if the model would exceed `model_limits`. Primitives can share accessors, so a small file
  /// can describe a huge model; this runs before any mesh is read.
  void validate_totals() {
    std::size_t instance_count = 0;
    for (const MeshNode& node : mesh_nodes_) {
      instance_count +=
          InstanceTransforms(document_, node.source).size() * used_meshes_[node.mesh].primitives.size();
      validate_count(instance_count, model_limits::instances, "instances");
    }
    GltfPrimitiveSize total{0, 0, options_.animation ? count_keyframe_values(document_) : 0};
    validate_count(total.animation_values, model_limits::animation_values, "animation values");
    for (const auto& [index, mesh] : used_meshes_) {
      for (const GltfValue& primitive : mesh.primitives) {
        const GltfPrimitiveSize size = measure_primitive(document_, primitive, mesh.deformations);
        validate_count(total.vertices += size.vertices, model_limits::vertices, "vertices");
        validate_count(total.triangles += size.triangles, model_limits::triangles, "triangles");
        validate_count(total.animation_values += size.animation_values, model_limits::animation_values,
                       "animation values");
      }
    }
    desc_.attachments.reserve(instance_count);
  }

  /// Returns the index in `ModelDesc::skins` of the skin of `node`, which is read on first use.
  std::optional<std::uint32_t> use_skin(const GltfValue& node) {
    const int index = node["skin"].index();
    if (index < 0) return std::nullopt;
    const auto [entry, inserted] = skin_indices_.try_emplace(index, desc_.skins.size());
    if (inserted) desc_.skins.push_back(read_skin(document_, index, node_indices_));
    return entry->second;
  }

  void add_attachments(const MeshNode& node) {
    UsedMesh& mesh = used_meshes_[node.mesh];
    if (!mesh.first_index) {
      mesh.first_index = static_cast<std::uint32_t>(desc_.meshes.size());
      for (const GltfValue& primitive : mesh.primitives)
        desc_.meshes.push_back(read_primitive(document_, primitive, mesh.deformations, subset_));
    }
    const std::optional<std::uint32_t> skin = use_skin(node.source);
    const InstanceTransforms transforms(document_, node.source);
    for (std::size_t i = 0; i < transforms.size() && !mesh.primitives.empty(); ++i) {
      Attachment attachment{node.index, *mesh.first_index, {}, skin, transforms[i]};
      for (const GltfValue& primitive : mesh.primitives) {
        if (!desc_.meshes[attachment.mesh].positions.empty()) {
          if (appearance_) attachment.material = appearance_->use_material(primitive["material"].index());
          desc_.attachments.push_back(attachment);
        }
        ++attachment.mesh;
      }
    }
  }

  GltfDocument document_;
  const ReadOptions& options_;
  ReadProgress& progress_;
  GltfValue nodes_;
  GltfValue meshes_;
  std::vector<std::vector<int>> children_;
  std::vector<int> roots_;
  /// For each glTF node, its index in `ModelDesc::nodes`.
  std::vector<std::uint32_t> node_indices_;
  std::vector<MeshNode> mesh_nodes_;
  std::map<int, UsedMesh> used_meshes_;
  std::map<int, std::uint32_t> skin_indices_;
  VertexSubset subset_;
  ModelDesc desc_;
  std::optional<GltfAppearance> appearance_;
};

}  // namespace

Model read_gltf(const ModelFile& file) { return GltfSceneReader(file).read(); }

}  // namespace orrery::detail::assets
