// Writes hulls as the objects of an OBJ file or the nodes of a GLB file.
#include <orrery/proxies/hull_files.hpp>

#include "core/format.hpp"
#include "proxies/formats/glb_writer.hpp"
#include "proxies/formats/hull_formats.hpp"
#include "robot/kinematics.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <bit>
#include <numbers>
#include <ranges>

namespace orrery {

using namespace detail;
using namespace detail::proxies;

namespace {

struct HullInstance {
  /// Unique in the file, because it ends in the instance's index.
  std::string name;
  ConvexHull hull;
  /// The transform from the hull's vertices to the file's world space.
  glm::dmat4 transform;
};

void append_instances(const std::string& name_prefix, std::vector<ConvexHull> hulls,
                      const glm::dmat4& transform, std::vector<HullInstance>& instances) {
  for (ConvexHull& hull : hulls)
    instances.push_back({format_text("{}_{}", name_prefix, instances.size()), std::move(hull), transform});
}

std::vector<HullInstance> make_instances(const HullModel& hulls) {
  std::vector<HullInstance> instances;
  append_instances("hull", collect_model_hulls(hulls), glm::translate(glm::dmat4(1), hulls.origin),
                   instances);
  return instances;
}

std::vector<HullInstance> make_instances(const Robot& robot, const HullModel& hulls) {
  std::vector<std::vector<ConvexHull>> hulls_by_link = collect_link_hulls(robot, hulls);
  const std::vector<glm::dmat4> poses = detail::robot::compute_link_poses(robot);
  std::vector<HullInstance> instances;
  for (const auto& [link, link_hulls, pose] : std::views::zip(robot.links, hulls_by_link, poses))
    append_instances(link.name, std::move(link_hulls), glm::translate(pose, hulls.origin), instances);
  return instances;
}

std::string serialize_obj(const std::vector<HullInstance>& instances) {
  std::string text;
  std::size_t first_index = 1;
  for (const auto& [name, hull, transform] : instances) {
    text += format_obj_object(name, hull, transform, first_index);
    first_index += hull.vertices.size();
  }
  return text;
}

/// Returns a linear RGB colour for hull `index`. Consecutive hues differ by the golden angle.
glm::dvec3 compute_hull_color(std::size_t index) {
  const glm::dvec3 phases = static_cast<double>(index) * std::numbers::phi + glm::dvec3(0, 1, 2) / 3.0;
  return 0.5 + 0.35 * glm::cos(2 * std::numbers::pi * phases);
}

std::string serialize_glb(const std::vector<HullInstance>& instances) {
  GlbWriter writer;
  for (const auto& [name, hull, transform] : instances) {
    const glm::dvec3 color = compute_hull_color(writer.node_count());
    const std::size_t mesh_index =
        writer.add_mesh({hull.vertices, hull.triangles}, /*is_unit_sphere=*/false,
                        {{"pbrMetallicRoughness", make_matte_surface({color.r, color.g, color.b, 1})}});
    GltfJson node{{"name", name}, {"mesh", mesh_index}};
    if (transform != glm::dmat4(1)) node["matrix"] = std::bit_cast<std::array<double, 16>>(transform);
    writer.add_node(std::move(node));
  }
  return writer.serialize_file();
}

}  // namespace

std::string to_obj(const HullModel& hulls) { return serialize_obj(make_instances(hulls)); }

std::string to_obj(const Robot& robot, const HullModel& hulls) {
  return serialize_obj(make_instances(robot, hulls));
}

std::string to_glb(const HullModel& hulls) { return serialize_glb(make_instances(hulls)); }

std::string to_glb(const Robot& robot, const HullModel& hulls) {
  return serialize_glb(make_instances(robot, hulls));
}

}  // namespace orrery
