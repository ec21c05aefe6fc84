#include "assets/fbx/deformers.hpp"

#include "assets/fbx/geometry.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

#include <glm/gtc/type_ptr.hpp>

namespace orrery::detail::assets::fbx {
namespace {

/// Whether `index` is a point of `mesh`. Exporters leave stale indices after a vertex is deleted.
bool check_deformed_point(std::int32_t index, const PolygonMesh& mesh, ReadContext& context) {
  if (index >= 0 && std::cmp_less(index, mesh.points.size())) return true;
  context.warnings.insert("skipped the weights and offsets of vertices that do not exist");
  return false;
}

/// Reads the offsets of `shape`. They are scaled by `vertex_percents` if it has an element for each.
void read_shape_offsets(const Record& record, std::span<const double> vertex_percents,
                        const PolygonMesh& mesh, PolygonMesh::Shape& shape, ReadContext& context) {
  const std::vector indices = record.find_child("Indexes").read_array<std::int32_t>(context.budget);
  const std::vector offsets = read_vectors(record.find_child("Vertices"), context.budget);
  if (offsets.size() != indices.size())
    throw_error("the blend shape {} has {} indices, but {} offsets", quote_for_message(shape.name),
                indices.size(), offsets.size());
  const std::vector normals = context.options.appearance
                                  ? read_vectors(record.find_child("Normals"), context.budget)
                                  : std::vector<glm::dvec3>();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (!check_deformed_point(indices[i], mesh, context)) continue;
    shape.points.push_back(indices[i]);
    const double scale = vertex_percents.size() == indices.size() ? vertex_percents[i] / 100 : 1;
    shape.offsets.push_back(scale * offsets[i]);
    if (normals.size() == indices.size()) shape.normal_offsets.push_back(scale * normals[i]);
  }
}

/// Adds to `mesh` the `shapes` of `channel`, whose slider has the name `name`.
void add_shapes(const BlendChannel& channel, std::string_view name, std::span<const Record* const> shapes,
                std::span<const double> vertex_percents, PolygonMesh& mesh, ReadContext& context) {
  std::vector<double> weights;
  channel.append_weights(channel.default_percent, weights);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    context.budget.consume(1 + shapes[i]->children.size(), sizeof(PolygonMesh::Shape) + name.size());
    PolygonMesh::Shape shape{
        shapes.size() == 1 ? std::string(name) : format_text("{} {}", name, channel.full_percents[i]),
        static_cast<float>(weights[i])};
    if (weights[i] != 0 || context.options.animation)
      read_shape_offsets(*shapes[i], vertex_percents, mesh, shape, context);
    mesh.shapes.push_back(std::move(shape));
  }
}

/// Adds the shapes of the BlendShapeChannel `object` to `mesh`, and the channel to `channels` if it has any.
void read_blend_channel(const Object& object, bool is_from_blender, std::vector<BlendChannel>& channels,
                        PolygonMesh& mesh, ReadContext& context) {
  context.budget.consume(object.connections.size() + object.record->children.size(), sizeof(BlendChannel));
  std::vector<const Record*> shapes;
  for (const Object* shape : object.find_sources("Geometry", "Shape")) shapes.push_back(shape->record);
  if (shapes.empty()) return;
  const Record& percent = object.record->find_child("DeformPercent");
  BlendChannel channel{
      &object, "DeformPercent", object.record->find_child("FullWeights").read_array<double>(context.budget),
      object.properties.get_number("DeformPercent", percent.exists() ? percent.get_number() : 0)};
  if (!std::ranges::all_of(channel.full_percents, [](double value) { return std::isfinite(value); }))
    throw_error("a weight of the blend shape {} is not finite", quote_for_message(object.name));
  // Blender writes the weights of the shape's vertex group there instead.
  std::vector<double> vertex_percents;
  if (is_from_blender) std::swap(vertex_percents, channel.full_percents);
  channel.full_percents.resize(shapes.size(), 100);
  add_shapes(channel, object.name, shapes, vertex_percents, mesh, context);
  channels.push_back(std::move(channel));
}

/// The weighted sums of the joint transforms of one point, for both kinds of skinning.
struct BlendedTransform {
  void add(const glm::dmat4& joint_matrix, const ModelNode& joint, double weight) {
    matrix += weight * joint_matrix;
    scale += weight * joint.scale;
    weight_sum += weight;
    const glm::dquat rotation = joint.rotation * (glm::dot(real, joint.rotation) < 0 ? -weight : weight);
    real += rotation;
    dual += glm::dquat(0, joint.translation / 2.0) * rotation;
  }

  /// Kavan et al., "Geometric skinning with approximate dual quaternion blending", 2008.
  [[nodiscard]] glm::dvec3 apply_dual_quaternion(const glm::dvec3& point) const {
    const glm::dquat translation = dual * glm::conjugate(real) * (2 / glm::dot(real, real));
    return glm::normalize(real) * (point * scale / weight_sum) +
           glm::dvec3(translation.x, translation.y, translation.z);
  }

  glm::dmat4 matrix{0};
  glm::dquat real{0, 0, 0, 0};
  glm::dquat dual{0, 0, 0, 0};
  glm::dvec3 scale{0};
  double weight_sum = 0;
};

/// Returns, for each point, the fraction of its deformation that uses dual quaternions. Returns no values if
/// the skin is linear.
std::vector<double> read_dual_quaternion_fractions(const Record& skin, const PolygonMesh& mesh,
                                                   ReadContext& context) {
  const std::string_view type = skin.find_child("SkinningType").get_string();
  if (type != "DualQuaternion" && type != "Blend") return {};
  std::vector<double> fractions(mesh.points.size(), type == "Blend" ? 0 : 1);
  if (type != "Blend") return fractions;
  const std::vector indices = skin.find_child("Indexes").read_array<std::int32_t>(context.budget);
  const std::vector weights = skin.find_child("BlendWeights").read_array<double>(context.budget);
  for (std::size_t i = 0; i < std::min(indices.size(), weights.size()); ++i) {
    if (check_deformed_point(indices[i], mesh, context)) fractions[indices[i]] = weights[i];
  }
  return fractions;
}

/// Moves the points of `mesh` so that, in the default pose, linear blend skinning gives the result of dual
/// quaternion skinning.
void bake_dual_quaternions(std::span<const double> fractions, std::span<const glm::dmat4> world_transforms,
                           PolygonMesh& mesh) {
  std::vector<glm::dmat4> joint_matrices;
  std::vector<ModelNode> joints(mesh.skin.joints.size());
  for (std::size_t i = 0; i < joints.size(); ++i) {
    // The root's conversion of units and axes may be a reflection, so it is excluded.
    joint_matrices.push_back(glm::inverse(world_transforms[0]) * world_transforms[mesh.skin.joints[i]] *
                             mesh.skin.inverse_bind_matrices[i]);
    decompose_matrix(joint_matrices[i], joints[i]);
  }
  std::vector<BlendedTransform> blends(mesh.points.size());
  for (const auto& [point, joint, weight] : mesh.influences) {
    if (weight > 0) blends[point].add(joint_matrices[joint], joints[joint], weight);
  }
  std::vector<glm::dvec3> morphed_points = mesh.points;
  for (const PolygonMesh::Shape& shape : mesh.shapes) {
    for (std::size_t i = 0; i < shape.points.size(); ++i)
      morphed_points[shape.points[i]] += double{shape.default_weight} * shape.offsets[i];
  }
  for (std::size_t i = 0; i < blends.size(); ++i) {
    if (blends[i].weight_sum == 0) continue;
    const glm::dmat4 inverse_matrix = glm::inverse(blends[i].matrix / blends[i].weight_sum);
    const glm::dvec3 correction =
        transform_point(inverse_matrix, blends[i].apply_dual_quaternion(morphed_points[i])) -
        morphed_points[i];
    if (is_finite(correction)) mesh.points[i] += fractions[i] * correction;
  }
}

/// Returns the affine matrix in `record`, or no value unless it has 16 elements.
std::optional<glm::dmat4> read_affine_matrix(const Record& record, MemoryBudget& budget) {
  const std::vector elements = record.read_array<double>(budget);
  if (elements.size() != 16) return std::nullopt;
  // The last row may have rounding errors.
  return glm::dmat4(glm::dmat4x3(glm::make_mat4(elements.data())));
}

/// Finds the transforms from the node space of one mesh to that of each joint, at the time of binding.
class BindMatrixReader {
 public:
  /// `default_transform` maps `model` to the file's world space in the default pose.
  BindMatrixReader(const Document& document, const Object& model, const glm::dmat4& default_transform,
                   MemoryBudget& budget)
      : document_(document), model_(model), default_transform_(default_transform), budget_(budget) {}

  /// Returns no value if the file does not say where `joint` was.
  std::optional<glm::dmat4> read_matrix(const Record& cluster, const Object& joint) {
    if (const std::optional matrix = read_affine_matrix(cluster.find_child("Transform"), budget_))
      return matrix;
    std::optional joint_transform = read_affine_matrix(cluster.find_child("TransformLink"), budget_);
    if (!joint_transform) joint_transform = find_bind_pose(joint);
    if (!joint_transform || glm::determinant(*joint_transform) == 0) return std::nullopt;
    return glm::inverse(*joint_transform) * find_bind_pose(model_).value_or(default_transform_);
  }

 private:
  /// Returns the world transform of `node` in the first bind pose that has it.
  std::optional<glm::dmat4> find_bind_pose(const Object& node) {
    if (!std::exchange(is_indexed_, true)) index_bind_poses();
    const auto entry = matrix_records_.find(node.record->get_integer());
    return entry == matrix_records_.end() ? std::nullopt : read_affine_matrix(*entry->second, budget_);
  }

  void index_bind_poses() {
    budget_.consume(document_.get_objects().size(), 1);
    for (const Object& pose : document_.get_objects()) {
      if (!pose.has_type("Pose", "BindPose")) continue;
      budget_.consume(pose.record->children.size(), sizeof(Record));
      for (const Record& entry : pose.record->children) {
        if (const Record& node = entry.find_child("Node"); node.exists())
          matrix_records_.try_emplace(node.get_integer(), &entry.find_child("Matrix"));
      }
    }
  }

  const Document& document_;
  const Object& model_;
  glm::dmat4 default_transform_;
  MemoryBudget& budget_;
  bool is_indexed_ = false;
  /// The key is the id of a node.
  std::map<std::int64_t, const Record*> matrix_records_;
};

/// Adds the joint of `cluster` to the skin of `mesh`, unless the cluster has no node or no bind matrix.
void read_cluster(const Object& cluster, BindMatrixReader& bind_matrices,
                  const glm::dmat4& geometric_transform, const NodeTree& tree, PolygonMesh& mesh,
                  ReadContext& context) {
  const Record& record = *cluster.record;
  context.budget.consume(cluster.connections.size() + record.children.size(), sizeof(Object::Connection));
  const std::vector links = cluster.find_sources("Model");
  const std::vector indices = record.find_child("Indexes").read_array<std::int32_t>(context.budget);
  const std::vector weights = record.find_child("Weights").read_array<double>(context.budget);
  const std::optional matrix = links.empty() ? std::nullopt : bind_matrices.read_matrix(record, *links[0]);
  if (indices.size() != weights.size())
    throw_error("a skin cluster has {} indices, but {} weights", indices.size(), weights.size());
  if (!matrix) {
    if (!indices.empty())
      context.warnings.insert("skipped the skin clusters that have no joint or no bind matrix");
    return;
  }
  const auto joint = static_cast<std::uint32_t>(mesh.skin.joints.size());
  mesh.skin.joints.push_back(tree.get_node(*links[0]));
  mesh.skin.inverse_bind_matrices.push_back(*matrix * geometric_transform);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (check_deformed_point(indices[i], mesh, context))
      mesh.influences.push_back(
          {static_cast<std::uint32_t>(indices[i]), joint, static_cast<float>(weights[i])});
  }
}

}  // namespace

void BlendChannel::append_weights(double percent, std::vector<double>& weights) const {
  // The base mesh is the shape at 0 percent. Each segment between two shapes is linear, and the outermost
  // ones extend without limit.
  const std::size_t shape_count = full_percents.size();
  std::vector<std::pair<double, std::size_t>> knots{{0, shape_count}};
  for (std::size_t i = 0; i < shape_count; ++i) knots.emplace_back(full_percents[i], i);
  std::ranges::sort(knots);
  const auto upper = std::ranges::find_if(knots.begin() + 1, knots.end() - 1,
                                          [&](const auto& knot) { return knot.first >= percent; });
  const auto lower = upper - 1;
  const double fraction =
      upper->first > lower->first ? (percent - lower->first) / (upper->first - lower->first) : 0;
  const std::size_t first = weights.size();
  weights.resize(first + shape_count + 1);
  weights[first + lower->second] = 1 - fraction;
  weights[first + upper->second] = fraction;
  weights.pop_back();
}

std::vector<BlendChannel> read_blend_shapes(const Document& document, const Object& geometry,
                                            PolygonMesh& mesh, ReadContext& context) {
  std::vector<BlendChannel> channels;
  for (const Object* deformer : geometry.find_sources("Deformer", "BlendShape")) {
    context.budget.consume(deformer->connections.size(), sizeof(BlendChannel));
    for (const Object* object : deformer->find_sources("Deformer", "BlendShapeChannel"))
      read_blend_channel(*object, document.is_from_blender(), channels, mesh, context);
  }
  // Up to FBX 7.1, a shape is a record of the geometry, and its slider is a property of the same name.
  for (const Record& shape : geometry.record->children) {
    if (shape.name != "Shape") continue;
    const std::string_view name = shape.get_string();
    channels.push_back({&geometry, name, {100}, geometry.properties.get_number(name, 0)});
    add_shapes(channels.back(), name, std::array{&shape}, {}, mesh, context);
  }
  return channels;
}

void read_skin(const Document& document, const Object& geometry, const Object& model, const NodeTree& tree,
               std::span<const glm::dmat4> world_transforms, PolygonMesh& mesh, ReadContext& context) {
  const glm::dmat4 geometric_transform = compute_geometric_transform(model);
  BindMatrixReader bind_matrices(document, model,
                                 glm::inverse(world_transforms[0]) * world_transforms[tree.get_node(model)],
                                 context.budget);
  for (const Object* skin : geometry.find_sources("Deformer", "Skin")) {
    if (!mesh.skin.joints.empty()) {
      context.warnings.insert("skipped the skins after the first of a mesh");
      return;
    }
    context.budget.consume(skin->connections.size() + skin->record->children.size(), sizeof(glm::dmat4));
    for (const Object* cluster : skin->find_sources("Deformer", "Cluster"))
      read_cluster(*cluster, bind_matrices, geometric_transform, tree, mesh, context);
    if (mesh.skin.joints.empty()) continue;
    mesh.skin.name = skin->name;
    mesh.skin.joints.push_back(tree.get_node(model));
    mesh.skin.inverse_bind_matrices.push_back(geometric_transform);
    const std::vector fractions = read_dual_quaternion_fractions(*skin->record, mesh, context);
    if (fractions.empty()) continue;
    bake_dual_quaternions(fractions, world_transforms, mesh);
    if (context.options.animation)
      context.warnings.insert(
          "dual quaternion skinning is exact only in the default pose; clips use linear blending");
  }
}

}  // namespace orrery::detail::assets::fbx
