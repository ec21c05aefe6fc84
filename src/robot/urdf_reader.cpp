// Reads URDF with the semantics of urdfdom, the reference parser. pugixml reports each node's byte offset,
// which lets `to_urdf` replace the collision elements and leave every other byte unchanged.
#include "robot/urdf_reader.hpp"

#include <orrery/assets.hpp>

#include "core/assert.hpp"
#include "cover/progress_tracker.hpp"
#include "geometry/validate.hpp"
#include "io/error_context.hpp"
#include "io/text_file.hpp"
#include "io/text_scanner.hpp"
#include "robot/link_model.hpp"
#include "robot/package_resolver.hpp"
#include "robot/urdf_document.hpp"
#include "robot/urdf_joints.hpp"
#include "robot/urdf_materials.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <set>
#include <utility>

namespace orrery::detail::robot {
namespace {

constexpr std::size_t max_robot_triangles = 20'000'000;

/// Flips every triangle of `model` if its signed volume is negative. The negative winding number of an
/// inverted mesh would cancel the interior of any other shape of the link that it overlaps.
void orient_outward(Model& model) {
  const Mesh flattened = flatten(model);
  double scaled_volume = 0;
  for (const glm::uvec3& triangle : flattened.triangles) {
    const auto get_vertex = [&](int i) {
      return glm::dvec3(flattened.positions[triangle[i]] - flattened.positions[0]);
    };
    scaled_volume += glm::dot(get_vertex(0), glm::cross(get_vertex(1), get_vertex(2)));
  }
  if (!(scaled_volume < 0)) return;
  for (Mesh& mesh : model.meshes) {
    for (glm::uvec3& triangle : mesh.triangles) std::swap(triangle.y, triangle.z);
  }
}

/// Returns the transform from the axes of the mesh `file` to those of a link. glTF is +Y up by specification,
/// and RViz and Drake rotate it to +Z up.
glm::dmat4 get_up_axis_rotation(const std::filesystem::path& file) {
  const std::string extension = file.extension().string();
  const bool is_gltf = equals_ignoring_case(extension, ".gltf") || equals_ignoring_case(extension, ".glb");
  return is_gltf ? y_up_to_z_up : glm::dmat4(1);
}

class UrdfReader : UrdfDocument {
 public:
  /// With `only_spheres`, the reader skips every shape except `<sphere>`, and opens no mesh file.
  UrdfReader(const std::filesystem::path& file, const RobotOptions& options, bool only_spheres)
      : UrdfDocument(read_text_file(file)), options_(options), only_spheres_(only_spheres) {
    robot_.file = file;
    robot_.urdf = text();
  }

  /// Parses the file. Call it only once.
  Robot read_document() {
    const Element root = robot_element();
    robot_.name = root.attribute("name").value();
    const pugi::xpath_node_set filenames = root.select_nodes("link/*/geometry/mesh/@filename");
    for (const pugi::xpath_node& filename : filenames)
      package_names_.insert(parse_package_name(filename.attribute().value()));
    package_names_.erase("");

    progress_.add_progress(0);
    if (options_.progress)
      mesh_file_fraction_ = 0.95 / static_cast<double>(std::max(count_mesh_reads(), 1UZ));
    for (const Element& link : root.children("link")) read_link(link);
    if (robot_.links.empty()) throw_at_element(root, "the robot has no links");
    robot_.joints = read_joints(*this, robot_.links);
    release_unknown_mimics();
    warn_about_missing_limits();
    if (!only_spheres_) resolve_unused_meshes(filenames);
    progress_.add_progress(1);
    return std::move(robot_);
  }

 private:
  /// Returns whether the geometry of `link` is its visual one.
  [[nodiscard]] bool uses_visual_geometry(const Element& link) const {
    return !link.child("visual").empty() &&
           (options_.visual || (options_.visual_fallback && link.child("collision").empty()));
  }

  /// Returns the number of times that `load_mesh_file` will read a file.
  [[nodiscard]] std::size_t count_mesh_reads() const {
    std::set<std::pair<std::string_view, bool>> reads;
    const auto add_reads = [&](const Element& link, const char* element_name, bool with_materials) {
      for (const Element& element : link.children(element_name)) {
        if (const Element mesh = element.child("geometry").child("mesh"); !mesh.empty())
          reads.emplace(mesh.attribute("filename").value(), with_materials);
      }
    };
    for (const Element& link : robot_element().children("link")) {
      add_reads(link, uses_visual_geometry(link) ? "visual" : "collision", /*with_materials=*/false);
      if (options_.appearance) add_reads(link, "visual", /*with_materials=*/true);
    }
    return reads.size();
  }

  /// Returns the byte offset of what follows `element`: its next sibling, its parent's closing tag, or the
  /// end of the text. pugixml reports only start offsets, and for markup they point past the '<'.
  [[nodiscard]] std::size_t find_following_offset(const Element& element) const {
    const Element next = element.next_sibling();
    if (next.empty())
      return element.parent() == element.root() ? robot_.urdf.size() : find_closing_tag(element.parent());
    const std::size_t offset = next.offset_debug();
    return next.type() == pugi::node_pcdata ? offset : robot_.urdf.rfind('<', offset - 1);
  }

  /// Returns the byte offset of the closing tag of `element`, which must have children.
  [[nodiscard]] std::size_t find_closing_tag(const Element& element) const {
    ORRERY_ASSERT(!element.first_child().empty());
    return robot_.urdf.rfind("</", find_following_offset(element) - 1);
  }

  /// Counts the geometry of `shape` toward `max_robot_triangles`, with three vertices equivalent to a
  /// triangle. Call it before copying the geometry, because a short file can repeat a large mesh many times.
  void add_to_triangle_count(const Element& shape, std::size_t triangle_count, std::size_t vertex_count) {
    triangle_count_ += std::max(triangle_count, vertex_count / 3);
    if (triangle_count_ > max_robot_triangles)
      throw_at_element(shape,
                       format_text("the robot exceeds the limit of {} triangles", max_robot_triangles));
  }

  void read_link(const Element& element) {
    Robot::Link link{read_string(element, "name")};
    if (!link_names_.insert(link.name).second)
      throw_at_element(element, "two links are named " + quote_for_message(link.name));
    progress_.add_progress(0);  // Lets the caller cancel.
    Model link_model;
    link_triangle_count_ = 0;
    link.has_inertial = !element.child("inertial").empty();
    link.has_visual = !element.child("visual").empty();
    link.visual = uses_visual_geometry(element);
    for (const Element& child : element.children(link.visual ? "visual" : "collision"))
      read_shape(child, link, link_model);
    link.mesh = flatten(link_model);
    if (options_.appearance) link.appearance = read_appearance(element);
    for (const Element& collision : element.children("collision")) {
      link.collision_text.emplace_back(collision.offset_debug() - 1,
                                       robot_.urdf.rfind('>', find_following_offset(collision) - 1) + 1);
    }
    if (!link.empty()) link.closing_tag = find_closing_tag(element);
    robot_.links.push_back(std::move(link));
  }

  /// Reads the shape of the `<collision>` or `<visual>` `element`. A sphere is added to `link`, and any other
  /// shape to `link_model`.
  void read_shape(const Element& element, Robot::Link& link, Model& link_model) {
    const Element shape = find_shape(element);
    const std::string_view type = shape.name();
    const glm::dmat4 shape_to_link = read_origin(element);
    if (type == "sphere") {
      add_sphere({shape_to_link[3], read_dimensions<1>(shape, "radius").x}, link);
      return;
    }
    if (only_spheres_) return;
    const std::size_t first_triangle = link_triangle_count_;
    if (type == "mesh") {
      const Model& file_model = load_mesh_file(shape, /*with_materials=*/false);
      append_model(file_model, glm::scale(shape_to_link, read_numbers<3>(shape, "scale", 1)), link_model);
      link_triangle_count_ += file_model.triangle_count();
      return;
    }
    Robot::Primitive primitive = read_primitive(*this, element);
    const Model tessellation = tessellate_primitive(primitive);
    primitive.first_triangle = first_triangle;
    primitive.triangle_count = tessellation.triangle_count();
    add_to_triangle_count(shape, primitive.triangle_count, 0);
    append_model(tessellation, shape_to_link, link_model);
    link_triangle_count_ += primitive.triangle_count;
    link.primitives.push_back(primitive);
  }

  /// Returns the geometry and the materials of the `<visual>` children of `link`.
  Model read_appearance(const Element& link) {
    Model appearance;
    for (const Element& visual : link.children("visual")) {
      try {
        const std::optional<Material> material = materials_.read_material(visual, robot_.warnings);
        const Element shape = find_shape(visual);
        const std::string_view type = shape.name();
        glm::dmat4 transform = read_origin(visual);
        Model model;
        if (type == "mesh") {
          transform = glm::scale(transform, read_numbers<3>(shape, "scale", 1));
          model = load_mesh_file(shape, /*with_materials=*/true);
        } else {
          model = type == "sphere" ? make_model(make_ball(read_dimensions<1>(shape, "radius").x, 48))
                                   : tessellate_primitive(read_primitive(*this, visual));
          add_to_triangle_count(shape, model.triangle_count(), 0);
        }
        if (material) assign_default_material(*material, model);
        append_model(model, transform, appearance);
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& error) {
        if (triangle_count_ > max_robot_triangles) throw;
        robot_.warnings.push_back(robot_.file.string() + ": " + error.what());
      }
    }
    if (!appearance.instances.empty()) appearance.parts = {link.attribute("name").value()};
    return appearance;
  }

  /// Appends `sphere` to `link`. Throws Error if it is not finite, or the total exceeds `max_robot_spheres`.
  void add_sphere(const DSphere& sphere, Robot::Link& link) {
    if (!is_finite(glm::dvec4(sphere.center, sphere.radius)))
      throw_error("a sphere must be finite, got center {} and radius {}", format_vector(sphere.center),
                  sphere.radius);
    if (++sphere_count_ > max_robot_spheres)
      throw_error("the file exceeds the limit of {} spheres", max_robot_spheres);
    link.spheres.push_back(sphere);
  }

  [[nodiscard]] std::filesystem::path resolve_uri(const std::string& uri) const {
    return resolve_mesh_uri(uri, robot_.file, options_, package_names_.size() == 1);
  }

  /// Returns the model that the `<mesh>` element `shape` refers to. Each distinct `filename` is read once for
  /// each value of `with_materials`.
  const Model& load_mesh_file(const Element& shape, bool with_materials) {
    const std::string uri = read_string(shape, "filename");
    std::map<std::string, Model>& cache = with_materials ? appearance_cache_ : model_cache_;
    const bool is_new = !cache.contains(uri);
    if (is_new) {
      try {
        const std::filesystem::path file = resolve_uri(uri);
        Model model = read_model(file, {.turn_up_axis = false,
                                        .appearance = with_materials,
                                        .ignore_visibility = true,
                                        .progress = progress_.make_nested_callback(mesh_file_fraction_)});
        const glm::dmat4 rotation = get_up_axis_rotation(file);
        for (Instance& instance : model.instances) instance.transform = rotation * instance.transform;
        if (!model_cache_.contains(uri) && !appearance_cache_.contains(uri))
          robot_.mesh_files.push_back(file);
        if (with_materials) robot_.warnings.append_range(model.warnings);
        cache.emplace(uri, std::move(model));
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& error) {
        throw_at_element(shape, error.what());
      }
    }
    Model& model = cache.at(uri);
    if (model.triangle_count() == 0) throw_at_element(shape, uri + " has no triangles");
    add_to_triangle_count(shape, model.triangle_count(), model.vertex_count());
    if (is_new && !with_materials) orient_outward(model);
    return model;
  }

  /// Makes each joint that mimics an unknown joint independent, as MoveIt does. Published files have them.
  void release_unknown_mimics() {
    std::set<std::string_view> joint_names;
    for (const Robot::Joint& joint : robot_.joints) joint_names.insert(joint.name);
    for (Robot::Joint& joint : robot_.joints) {
      if (!joint.mimic || joint_names.contains(joint.mimic->joint)) continue;
      robot_.warnings.push_back(format_text(
          "{}: the joint {} mimics the unknown joint {}, so it is independent", robot_.file.string(),
          quote_for_message(joint.name), quote_for_message(joint.mimic->joint)));
      joint.mimic.reset();
      joint.driven = true;
    }
  }

  /// Adds a warning for each independent revolute or prismatic joint without the `<limit>` that URDF
  /// requires.
  void warn_about_missing_limits() {
    for (const pugi::xpath_node& joint : robot_element().select_nodes(
             "joint[(@type='revolute' or @type='prismatic') and not(limit or mimic)]")) {
      robot_.warnings.push_back(format_text("{}: the joint {} has no <limit>, so its range is unlimited",
                                            robot_.file.string(),
                                            quote_for_message(joint.node().attribute("name").value())));
    }
  }

  /// Fills `robot_.unused_mesh_files` from `filenames`, the attributes of all `<mesh>` elements.
  void resolve_unused_meshes(const pugi::xpath_node_set& filenames) {
    std::set<std::string> uris;
    for (const pugi::xpath_node& filename : filenames) {
      const std::string uri = filename.attribute().value();
      if (model_cache_.contains(uri) || appearance_cache_.contains(uri) || !uris.insert(uri).second) continue;
      try {
        robot_.unused_mesh_files.push_back(resolve_uri(uri));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an unused mesh may be missing
      }
    }
  }

  const RobotOptions& options_;
  bool only_spheres_;
  cover::ProgressTracker progress_{options_.progress};
  /// The fraction of the work that reading one mesh file is.
  double mesh_file_fraction_ = 0;
  Robot robot_;
  /// The packages that the mesh URIs of all links refer to.
  std::set<std::string> package_names_;
  std::set<std::string> link_names_;
  /// The mesh files that have been read, by URI.
  std::map<std::string, Model> model_cache_;
  std::map<std::string, Model> appearance_cache_;
  UrdfMaterials materials_{*this, [this](const std::string& uri) { return resolve_uri(uri); }};
  std::size_t triangle_count_ = 0;
  /// The number of triangles of the link that is being read.
  std::size_t link_triangle_count_ = 0;
  std::size_t sphere_count_ = 0;
};

Robot read_urdf(const std::filesystem::path& file, const RobotOptions& options, bool only_spheres) {
  return with_file_context(file, [&] { return UrdfReader(file, options, only_spheres).read_document(); });
}

}  // namespace

Robot read_robot_spheres(const std::filesystem::path& urdf) {
  return read_urdf(urdf, {}, /*only_spheres=*/true);
}

}  // namespace orrery::detail::robot

namespace orrery {

using namespace detail;
using namespace detail::robot;

bool is_robot_file(const std::filesystem::path& file) {
  return std::ranges::any_of(std::array{".urdf", ".xacro", ".xml"}, [&](const char* extension) {
    return equals_ignoring_case(file.extension().string(), extension);
  });
}

Robot read_robot(const std::filesystem::path& urdf, const RobotOptions& options) {
  return read_urdf(urdf, options, /*only_spheres=*/false);
}

std::size_t find_link(const Robot& robot, std::string_view name) {
  const auto link = std::ranges::find(robot.links, name, &Robot::Link::name);
  if (link == robot.links.end()) throw_error("the robot has no link named {}", quote_for_message(name));
  return link - robot.links.begin();
}

}  // namespace orrery
