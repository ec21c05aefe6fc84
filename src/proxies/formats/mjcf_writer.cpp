#include "proxies/formats/mjcf_writer.hpp"

#include "collision/shape/moments.hpp"
#include "core/format.hpp"
#include "proxies/formats/hull_formats.hpp"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include <array>
#include <utility>

namespace orrery::detail::proxies {
namespace {

/// MuJoCo's XML parser rejects more than 500 nested elements.
constexpr std::size_t max_body_depth = 490;

/// Returns the `pos` and `quat` attributes of `pose`, each after a space. Default values are omitted.
std::string format_pose_attributes(const glm::dmat4& pose) {
  std::string text;
  if (glm::dvec3(pose[3]) != glm::dvec3(0)) text += format_text(R"( pos="{}")", format_components(pose[3]));
  if (glm::dmat3(pose) == glm::dmat3(1)) return text;
  const glm::dquat rotation = glm::quat_cast(pose);
  return text +
         format_text(R"( quat="{} {}")", rotation.w, format_components({rotation.x, rotation.y, rotation.z}));
}

/// Returns the element `tag` of the root with `content`, or an empty string if `content` is empty.
std::string format_section(std::string_view tag, const std::string& content) {
  return content.empty() ? "" : format_text("  <{0}>\n{1}  </{0}>\n", tag, content);
}

}  // namespace

void MjcfWriter::begin_body(std::string_view name, const glm::dmat4& pose) {
  if (body_depth_ == max_body_depth)
    throw_error("the kinematic tree exceeds MJCF's depth limit of {} links", max_body_depth);
  add_element(format_text(R"(<body name="{}"{}>)", escape_xml(name), format_pose_attributes(pose)));
  ++body_depth_;
}

void MjcfWriter::end_body() {
  --body_depth_;
  add_element("</body>");
}

void MjcfWriter::add_element(std::string_view element) {
  world_body_.append(4 + 2 * body_depth_, ' ').append(element).push_back('\n');
}

void MjcfWriter::add_inertial(const robot::Inertial& inertial) {
  const glm::dmat3& inertia = inertial.inertia;
  const glm::dvec3 diagonal(inertia[0][0], inertia[1][1], inertia[2][2]);
  const glm::dvec3 off_diagonal(inertia[0][1], inertia[0][2], inertia[1][2]);
  // MuJoCo rejects a full tensor with an eigenvalue below 1e-14, as for a massless or tiny link. It clamps a
  // diagonal one to `boundinertia` instead.
  constexpr double min_eigenvalue = 2e-14;
  const std::string tensor =
      collision::is_positive_definite(inertia - glm::dmat3(min_eigenvalue))
          ? format_text(R"(fullinertia="{} {}")", format_components(diagonal),
                        format_components(off_diagonal))
          : format_text(R"(diaginertia="{}")", format_components(glm::max(diagonal, 0.0)));
  add_element(format_text(R"(<inertial pos="{}" mass="{}" {}/>)", format_components(inertial.center),
                          inertial.mass, tensor));
}

void MjcfWriter::add_hulls(std::string_view name_prefix, std::span<const ConvexHull> hulls,
                           const glm::dvec3& offset) {
  const std::string pose = format_pose_attributes(glm::translate(glm::dmat4(1), offset));
  for (const ConvexHull& hull : hulls) {
    const std::string name = format_text("{}_{}", escape_xml(name_prefix), mesh_count_++);
    std::string vertices;
    for (const glm::vec3& vertex : hull.vertices) vertices += format_text("  {}", format_components(vertex));
    std::string faces;
    for (const glm::uvec3& triangle : hull.triangles)
      faces += format_text("  {} {} {}", triangle.x, triangle.y, triangle.z);
    // The body's inertial is explicit, and shell inertia lets MuJoCo accept a hull of any small volume.
    assets_ += format_text("    <mesh name=\"{}\" inertia=\"shell\" vertex=\"{}\" face=\"{}\"/>\n", name,
                           vertices.substr(2), faces.substr(2));
    add_element(format_text(R"(<geom type="mesh" mesh="{}"{}/>)", name, pose));
  }
}

void MjcfWriter::add_primitive(const robot::PrimitiveShape& primitive, double density) {
  // In the order of the enumerators.
  constexpr std::array type_names{"sphere", "box", "cylinder", "capsule"};
  add_element(format_text(
      R"(<geom type="{}" size="{}"{} density="{}"/>)", type_names[std::to_underlying(primitive.type)],
      format_components(primitive.half_size), format_pose_attributes(primitive.origin), density));
}

void MjcfWriter::add_exclusion(std::string_view body_a, std::string_view body_b) {
  contacts_ +=
      format_text("    <exclude body1=\"{}\" body2=\"{}\"/>\n", escape_xml(body_a), escape_xml(body_b));
}

void MjcfWriter::add_mimic(std::string_view joint, const Robot::Joint::Mimic& mimic) {
  equalities_ += format_text("    <joint joint1=\"{}\" joint2=\"{}\" polycoef=\"{} {} 0 0 0\"/>\n",
                             escape_xml(joint), escape_xml(mimic.joint), mimic.offset, mimic.multiplier);
}

std::string MjcfWriter::serialize_file(std::string_view model_name) const {
  // URDF allows massless moving links, and moments that violate the triangle inequality. MuJoCo does not.
  constexpr std::string_view compiler =
      R"(<compiler angle="radian" boundmass="1e-12" boundinertia="1e-14" balanceinertia="true"/>)";
  return format_text("<mujoco model=\"{}\">\n  {}\n", escape_xml(model_name), compiler) +
         format_section("asset", assets_) + format_section("worldbody", world_body_) +
         format_section("contact", contacts_) + format_section("equality", equalities_) + "</mujoco>\n";
}

}  // namespace orrery::detail::proxies
