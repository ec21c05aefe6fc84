#include <orrery/assets.hpp>
#include <orrery/bounds.hpp>
#include <orrery/scene/prefab.hpp>

#include "assets/cache/shared_assets.hpp"
#include "assets/mesh/vertex_clustering.hpp"
#include "core/format.hpp"
#include "core/index.hpp"
#include "geometry/numeric.hpp"
#include "scene/animation/prefab_rig.hpp"
#include "scene/prefab_mesh.hpp"

#include <mutex>

namespace orrery {

using namespace detail;
using namespace detail::scene;

namespace {

/// Translates `mesh` to the origin along each axis on which it is far from it, and returns the offset that
/// was subtracted. The vertex shader adds the camera-relative translation in float, which is too coarse for
/// large coordinates. On such an axis all coordinates are within a factor of 2, so the subtraction is exact.
glm::dvec3 recenter_mesh(Mesh& mesh) {
  constexpr float max_offset_to_size_ratio = 256;
  glm::vec3 min(infinity<float>);
  glm::vec3 max(-infinity<float>);
  for (const glm::vec3& position : mesh.positions) {
    min = glm::min(min, position);
    max = glm::max(max, position);
  }
  const glm::bvec3 is_far =
      glm::greaterThan(glm::abs(min), glm::vec3(max_offset_to_size_ratio * max_abs(max - min)));
  const glm::vec3 offset = glm::mix(glm::vec3(0), min, is_far);
  if (offset != glm::vec3(0)) {
    for (glm::vec3& position : mesh.positions) position -= offset;
  }
  return offset;
}

/// Whether each vertex of `mesh` is in a triangle.
bool uses_every_vertex(const Mesh& mesh) {
  std::vector<char> is_used(mesh.positions.size());
  for (const glm::uvec3& triangle : mesh.triangles)
    is_used[triangle.x] = is_used[triangle.y] = is_used[triangle.z] = 1;
  return !std::ranges::contains(is_used, 0);
}

void validate_instance_indices(const Model& model, const Instance& instance) {
  if (instance.mesh >= model.meshes.size())
    throw_error("Instance::mesh must be less than the mesh count ({}), got {}", model.meshes.size(),
                instance.mesh);
  if (instance.material && *instance.material >= model.materials.size()) {
    throw_error("Instance::material must be less than the material count ({}), got {}",
                model.materials.size(), *instance.material);
  }
}

/// Returns the index in `model.attachments` of each instance, or `no_index` if it has none. A reader creates
/// the instances in the order of the attachments, but omits those that are hidden or empty.
std::vector<std::uint32_t> match_attachments(const Model& model) {
  const auto has_vertices = [&](const Attachment& attachment) {
    const std::vector<Mesh>& meshes = attachment.is_deformable ? model.bind_meshes : model.meshes;
    return attachment.mesh < meshes.size() && !meshes[attachment.mesh].positions.empty();
  };
  std::vector<std::uint32_t> indices(model.attachments.empty() ? 0 : model.instances.size(), no_index);
  for (std::uint32_t i = 0, next = 0; i < indices.size(); ++i) {
    if (!model.instances[i].node) continue;
    while (next < model.attachments.size() && (model.attachments[next].node != model.instances[i].node ||
                                               !has_vertices(model.attachments[next])))
      ++next;
    if (next < model.attachments.size()) indices[i] = next++;
  }
  return indices;
}

}  // namespace

struct Geometry::Data {
  Mesh mesh;
  std::vector<Level> lods;
  Sphere bounds;
  std::once_flag shape_built;
  std::optional<Shape> shape;
};

Geometry::Geometry(Mesh mesh, const GeometryOptions& options) {
  const std::array<int, 3> settings{static_cast<int>(options.levels),
                                    options.tangents ? *options.tangents : -1,
                                    std::to_underlying(options.lod_method)};
  data_ = assets::share_asset(assets::AssetKey("geometry").add_mesh(mesh).add(settings), [&] {
    preprocess(std::move(mesh), options);
    data_->bounds = bounds_;
    return data_;
  });
  mesh_ = {data_, &data_->mesh};
  levels_ = data_->lods;
  bounds_ = data_->bounds;
}

void Geometry::preprocess(Mesh mesh, const GeometryOptions& options) {
  data_ = std::make_shared<Data>();
  check_mesh(mesh);
  const bool has_triangles = !mesh.triangles.empty();
  const bool has_points_or_lines = !mesh.points.empty() || !mesh.lines.empty();
  if (!has_triangles && !has_points_or_lines)
    throw Error("mesh must have at least 1 triangle, line or point, got 0");
  if (options.levels && options.lod_method == LodMethod::clustering) assets::sort_incoherent_triangles(mesh);
  if (has_triangles && mesh.normals.empty()) add_normals(mesh);
  if (has_triangles && options.tangents && mesh.tangents.empty()) {
    const auto& uvs = *options.tangents == 0 ? mesh.uvs : mesh.second_uvs;
    if (!uvs.empty()) add_tangents(mesh, *options.tangents);
  }
  if (has_triangles && options.levels) {
    if (options.lod_method == LodMethod::edge_collapse) order_for_drawing(mesh);
    data_->lods = make_levels(mesh, options.lod_method);
    levels_ = data_->lods;
  }
  // LOD vertices are displaced outward, so they can lie outside the full-detail mesh's bounds.
  std::vector<PlacedPoints> point_sets{{has_points_or_lines || uses_every_vertex(mesh)
                                            ? PointView(mesh.positions)
                                            : TriangleView(mesh.positions, mesh.triangles).corners()}};
  for (const Level& lod : levels_) point_sets.push_back({lod.positions});
  bounds_ = to_float(enclosing_sphere(point_sets));
  data_->mesh = std::move(mesh);
  mesh_ = {data_, &data_->mesh};
}

const Shape& Geometry::shape() const {
  std::call_once(data_->shape_built,
                 [&] { data_->shape = Shape::mesh({mesh_->positions, mesh_->triangles}, Interior::hollow); });
  return *data_->shape;  // NOLINT(bugprone-unchecked-optional-access)
}

Prefab make_prefab(Model model, bool generate_lods, LodMethod lod_method) {
  // A mesh index and a material index.
  using SubmeshKey = std::pair<std::uint32_t, std::optional<std::uint32_t>>;
  std::map<SubmeshKey, std::vector<std::size_t>> instances_by_submesh;
  const GeometryOptions default_options{generate_lods, std::nullopt, lod_method};
  std::vector<GeometryOptions> mesh_options(model.meshes.size(), default_options);
  for (std::size_t i = 0; i < model.instances.size(); ++i) {
    const Instance& instance = model.instances[i];
    validate_instance_indices(model, instance);
    if (model.meshes[instance.mesh].positions.empty()) continue;
    add_default_points(model.meshes[instance.mesh]);
    instances_by_submesh[{instance.mesh, instance.material}].push_back(i);
    if (instance.material) request_tangents(model.materials[*instance.material], mesh_options[instance.mesh]);
  }

  const std::vector<std::uint32_t> attachments = match_attachments(model);
  Prefab prefab{{}, std::move(model.lights), std::move(model.cameras), std::move(model.warnings)};
  std::vector<std::optional<Geometry>> geometries(model.meshes.size());
  std::vector<glm::dvec3> mesh_offsets(model.meshes.size(), glm::dvec3(0));
  const auto compensate_offset = [&](std::uint32_t mesh_index, glm::dmat4& transform) {
    transform[3] = transform * glm::dvec4(mesh_offsets[mesh_index], 1);
  };
  for (const auto& [key, instances] : instances_by_submesh) {
    const auto& [mesh_index, material_index] = key;
    std::optional<Geometry>& geometry = geometries[mesh_index];
    if (!geometry) {
      mesh_offsets[mesh_index] = recenter_mesh(model.meshes[mesh_index]);
      geometry.emplace(std::move(model.meshes[mesh_index]), mesh_options[mesh_index]);
    }
    Prefab::Piece& piece =
        prefab.pieces.emplace_back(*geometry, material_index ? model.materials[*material_index]
                                                             : make_fallback_material(*geometry->mesh()));
    for (const std::size_t i : instances) {
      compensate_offset(mesh_index, piece.transforms.emplace_back(model.instances[i].transform));
      if (!attachments.empty()) piece.attachments.push_back(attachments[i]);
    }
  }
  if (model.attachments.empty()) return prefab;

  for (Attachment& attachment : model.attachments) {
    if (!attachment.is_deformable && attachment.mesh < mesh_offsets.size())
      compensate_offset(attachment.mesh, attachment.transform);
  }
  model.instances = std::vector<Instance>();
  prefab.rig = std::make_shared<const PrefabRig>(std::move(model), std::move(geometries), default_options);
  return prefab;
}

Model detail::scene::read_drawable_model(const std::filesystem::path& file) {
  try {
    return read_model(file, {.appearance = true, .animation = true});
  } catch (const Error& error) {
    // This throws again unless the cause is in the animation, which the default pose does not need.
    Model model = read_model(file, {.appearance = true});
    model.warnings.push_back(format_text("{}; the model cannot be animated", error.what()));
    return model;
  }
}

Prefab read_prefab(const std::filesystem::path& file) {
  Model model = read_drawable_model(file);
  try {
    return make_prefab(std::move(model));
  } catch (const Error& error) {
    throw_error("{}: {}", file.string(), error.what());
  }
}

}  // namespace orrery
