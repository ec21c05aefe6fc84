// Fuzz targets for the file readers. Data that a reader accepts must satisfy the invariants of its type, and
// a file that Orrery writes must read back unchanged.
#include <orrery/assets.hpp>
#include <orrery/bounds.hpp>
#include <orrery/engine/scene_file.hpp>
#include <orrery/proxies.hpp>

#include "assets/assimp/helper_client.hpp"
#include "fuzz.hpp"

#include <algorithm>
#include <cmath>

namespace orrery::fuzz {
namespace {

void check_materials(const Model& model) {
  for (const Material& material : model.materials) {
    // The sum is not finite if any term is infinite or NaN.
    check_invariant(std::isfinite(glm::length(material.color) + glm::length(material.emissive) +
                                  material.metallic + material.roughness + material.normal_scale +
                                  material.occlusion_strength + material.alpha_cutoff),
                    "material parameters are finite");
    for (const Texture* texture : material.maps()) {
      check_invariant(!*texture || (texture->image->whole() && texture->uv_set < 2),
                      "a texture has a valid image and a uv_set of 0 or 1");
    }
  }
}

void check_enclosing_sphere(const Model& model) {
  const DSphere sphere = enclosing_sphere(model);
  for (const Instance& instance : model.instances) {
    const glm::dmat4& transform = instance.transform;
    const glm::dmat4 abs_transform(abs(transform[0]), abs(transform[1]), abs(transform[2]),
                                   abs(transform[3]));
    for (const glm::vec3& position : model.meshes[instance.mesh].positions) {
      // This check's own transformation of `position` has a rounding error, which the radius must allow for.
      const glm::dvec4 magnitude = abs_transform * glm::dvec4(abs(position), 1);
      const double rounding_error = 1e-15 * (magnitude.x + magnitude.y + magnitude.z);
      const DSphere expanded_sphere{sphere.center, sphere.radius + rounding_error};
      check_invariant(contains(expanded_sphere, glm::dvec3(transform * glm::dvec4(position, 1))),
                      "enclosing_sphere() contains every vertex of the model");
    }
  }
}

void check_model(const Model& model) {
  constexpr std::size_t max_checked_vertex_count = 10'000;  // Limits the run time per input.
  for (const Mesh& mesh : model.meshes) check_no_throw([&] { check_mesh(mesh); });
  for (const Instance& instance : model.instances) {
    check_invariant(instance.mesh < model.meshes.size() && instance.part < model.parts.size() &&
                        (!instance.material || *instance.material < model.materials.size()),
                    "an instance's mesh, part and material indices are in range");
  }
  check_materials(model);
  if (model.vertex_count() <= max_checked_vertex_count) check_enclosing_sphere(model);
}

/// Reads the model at `path` without and with `ReadOptions::appearance`, and checks both results.
void check_model_file(const std::filesystem::path& path) {
  const Model geometry_only = read_model(path);
  check_model(geometry_only);
  const Model with_appearance = read_model(path, {.appearance = true});
  check_model(with_appearance);
  check_invariant(with_appearance.triangle_count() == geometry_only.triangle_count(),
                  "ReadOptions::appearance does not change the triangle count");
}

/// Reads the FBX or COLLADA file at `path` with its structure, and checks it. Starting the helper program is
/// slow, so only some COLLADA inputs are read with their materials.
void check_authoring_file(const std::filesystem::path& path, bool reads_appearance) {
  const Model default_pose = read_model(path);
  check_model(default_pose);
  const Model model = read_model(path, {.appearance = reads_appearance, .animation = true});
  check_model(model);
  check_invariant(model.triangle_count() == default_pose.triangle_count(),
                  "the options do not change the triangle count");
  for (const Mesh& mesh : model.bind_meshes) check_no_throw([&] { check_mesh(mesh); });
  check_no_throw([&] { return compute_world_transforms(model.nodes); });
  for (const AnimationClip& clip : model.clips) {
    for (const AnimationChannel& channel : clip.channels) {
      check_invariant(channel.node < model.nodes.size() && !channel.times.empty() &&
                          channel.times.front() >= 0 && std::ranges::is_sorted(channel.times),
                      "a channel has a node, and times that start at or after 0 and never decrease");
    }
  }
}

/// Converts `input` as the helper program's reply for two materials.
void fuzz_helper_reply(std::string_view input) {
  std::set<std::string> warnings;
  Model model;
  convert_materials(detail::assets::assimp::parse_reply(input, 2, get_scratch_directory(), warnings), model);
  check_invariant(model.materials.size() == 2, "a reply has each requested material");
  check_materials(model);
}

/// Reads an SRDF file, applies its poses, and checks that its pairs and poses survive `to_srdf`.
void fuzz_srdf(std::string_view input) {
  static const Robot robot = read_robot(write_scratch_file("srdf.urdf", R"(<robot name="arm">
    <link name="a"/><link name="b"/><link name="c"/><link name="d"/>
    <joint name="hinge" type="continuous"><parent link="a"/><child link="b"/></joint>
    <joint name="free" type="floating"><parent link="b"/><child link="c"/></joint>
    <joint name="plane" type="planar"><parent link="a"/><child link="d"/></joint></robot>)"));
  const Srdf srdf = read_srdf(write_scratch_file("input.srdf", input), robot);
  check_invariant(std::ranges::is_sorted(srdf.ignored_pairs), "the ignored pairs are sorted");
  for (const auto& [first, second] : srdf.ignored_pairs)
    check_invariant(first < second && second < robot.links.size(),
                    "an ignored pair has two links of the robot");
  const Srdf saved = check_no_throw(
      [&] { return read_srdf(write_scratch_file("saved.srdf", to_srdf(robot, {}, srdf)), robot); });
  check_invariant(saved.ignored_pairs == srdf.ignored_pairs && saved.poses.size() == srdf.poses.size(),
                  "ignored pairs and poses round-trip");
  for (const Srdf::Pose& pose : srdf.poses) {
    for (const double position : Kinematics(robot).make_configuration(find_pose(srdf, pose.name)))
      check_invariant(std::isfinite(position), "joint positions are finite");
  }
}

/// Checks that `contents`, which is `expected` serialised in the format of `file_name`, reads back unchanged.
void check_round_trip(const SphereModel& expected, const std::string& file_name,
                      const std::string& contents) {
  const SphereModel actual =
      check_no_throw([&] { return read_spheres(write_scratch_file(file_name, contents)); });
  check_invariant(actual.spheres() == expected.spheres(), "spheres round-trip exactly");
  if (!expected.robot) return;
  const auto names_match = [](const SphereModel::Group& expected_group,
                              const SphereModel::Group& actual_group) {
    // The writers replace invalid UTF-8, so only ASCII names are compared.
    const auto is_non_ascii = [](unsigned char byte) { return byte > 127; };
    return expected_group.name == actual_group.name || std::ranges::any_of(expected_group.name, is_non_ascii);
  };
  check_invariant(std::ranges::equal(expected.groups, actual.groups, names_match), "link names round-trip");
}

/// Reads the spheres at `path`, and checks that they round-trip through JSON and, for a robot, cuRobo's YAML.
void check_sphere_file(const std::filesystem::path& path) {
  const SphereModel spheres = read_spheres(path);
  check_round_trip(spheres, "saved.json", to_json(spheres));
  if (spheres.robot) check_round_trip(spheres, "saved.yml", to_curobo(spheres));
}

/// Reads hulls, and checks that they round-trip through JSON and, for a model, OBJ.
void fuzz_hulls(std::string_view input) {
  const HullModel hulls = read_hulls(write_scratch_file("input.hulls", input));
  const HullModel saved =
      check_no_throw([&] { return read_hulls(write_scratch_file("saved.json", to_json(hulls))); });
  // A nonzero origin that `decompose_convex` did not choose may round the vertices.
  check_invariant(hulls.origin != glm::dvec3(0) || saved == hulls, "hulls round-trip exactly");
  if (hulls.robot) return;
  const Model model = read_model(write_scratch_file("saved.obj", to_obj(hulls)));
  check_invariant(model.parts.size() == hulls.hull_count(), "the OBJ file has one object for each hull");
}

/// Gives each link of `robot` an arbitrary hull, and checks that the URDF of the hulls has the same links.
void check_hull_writers(const Robot& robot) {
  const ConvexHull tetrahedron{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                               {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  HullModel hulls{.robot = true};
  for (const Robot::Link& link : robot.links) {
    if (!link.empty()) hulls.groups.push_back({link.name, {tetrahedron}});
  }
  const std::vector<OutputFile> files = to_urdf(robot, hulls, get_scratch_directory() / "hulls.urdf");
  for (const auto& [path, bytes] : files) write_scratch_file(path.filename(), bytes);
  const Robot saved = read_robot(files[0].path);
  for (const OutputFile& file : files) std::filesystem::remove(file.path);
  check_invariant(std::ranges::equal(robot.links, saved.links, {}, &Robot::Link::name, &Robot::Link::name),
                  "link names round-trip");
  check_invariant(to_mjcf(robot, hulls).ends_with("</mujoco>\n"), "the MJCF file is complete");
}

/// Reads a robot, gives each link two arbitrary spheres, and checks that they round-trip through URDF and
/// XRDF. Then writes it with hulls.
void fuzz_urdf(std::string_view input) {
  // The parity of the input's size selects visual or collision geometry.
  const Robot robot = read_robot(write_scratch_file("input.urdf", input), {.visual = input.size() % 2 == 0});
  SphereModel spheres{.robot = true};
  for (const Robot::Link& link : robot.links) {
    check_no_throw([&] { check_mesh(link.mesh); });
    if (!link.empty()) spheres.groups.push_back({link.name, {{{1, 2, 3}, 0.5}, {{0, 0, -1e-9}, 2}}});
  }
  if (spheres.groups.empty()) return;
  // The writers may reject a robot: for a mass that overflows, or for invalid kinematics.
  check_round_trip(spheres, "saved.urdf", to_urdf(robot, spheres));
  check_invariant(posed_model(robot).parts.size() == spheres.groups.size(),
                  "posed_model() has one part for each link with geometry");
  check_hull_writers(robot);
  // Ignoring every pair makes the home pose valid, and avoids the pair analysis, which is too slow here.
  if (spheres.groups.size() > 100) return;
  spheres.ignored_pairs.emplace();
  for (const SphereModel::Group& group : spheres.groups) {
    for (const SphereModel::Group& other : spheres.groups)
      spheres.ignored_pairs->push_back({{group.name, other.name}});
  }
  check_round_trip(spheres, "saved.xrdf", to_xrdf(robot, spheres));
  check_round_trip(spheres, "saved.yml", to_curobo(robot, spheres));
}

/// Reads a scene file, and simulates three frames of it.
void fuzz_scene_file(std::string_view input) {
  // These limit the run time per input.
  constexpr std::size_t max_object_count = 100;
  constexpr int max_substep_count = 16;
  constexpr double max_frame_seconds = 0.02;

  SceneFile scene_file = read_scene(write_scratch_file("input.toml", input));
  const World& world = scene_file.engine.world;
  if (scene_file.objects.size() > max_object_count || world.settings().substeps > max_substep_count) return;
  const double frame_seconds = std::min(world.settings().step, max_frame_seconds);
  for (int frame = 0; frame < 3; ++frame) check_no_throw([&] { scene_file.engine.advance(frame_seconds); });
  for (const auto& [name, entity] : scene_file.objects) {
    check_invariant(
        !world.contains(entity.body) || std::isfinite(glm::length(world.pose(entity.body).position)),
        "body positions are finite");
  }
}

/// Reads the seed wedge.obj with `input` as its material library.
void fuzz_mtl(std::string_view input) {
  check_model_file(write_scratch_file("wedge.mtl", input).replace_extension("obj"));
}

void fuzz_image(std::string_view input) {
  check_invariant(decode_image(input).whole(), "a decoded image has width * height pixels, and at least one");
}

}  // namespace

FuzzTargetMap get_file_targets() {
  return {
      {"obj", [](std::string_view input) { check_model_file(write_scratch_file("input.obj", input)); }},
      {"mtl", fuzz_mtl},
      {"stl", [](std::string_view input) { check_model_file(write_scratch_file("input.stl", input)); }},
      {"ply", [](std::string_view input) { check_model_file(write_scratch_file("input.ply", input)); }},
      {"off", [](std::string_view input) { check_model_file(write_scratch_file("input.off", input)); }},
      {"gltf", [](std::string_view input) { check_model_file(write_scratch_file("input.gltf", input)); }},
      {"glb", [](std::string_view input) { check_model_file(write_scratch_file("input.glb", input)); }},
      {"dae",
       [](std::string_view input) {
         check_authoring_file(write_scratch_file("input.dae", input), input.size() % 8 == 0);
       }},
      {"fbx",
       [](std::string_view input) { check_authoring_file(write_scratch_file("input.fbx", input), true); }},
      {"reply", fuzz_helper_reply},
      {"srdf", fuzz_srdf},
      {"image", fuzz_image},
      {"json", [](std::string_view input) { check_sphere_file(write_scratch_file("input.json", input)); }},
      {"yml", [](std::string_view input) { check_sphere_file(write_scratch_file("input.yml", input)); }},
      {"hulls", fuzz_hulls},
      {"urdf", fuzz_urdf},
      {"toml", fuzz_scene_file},
  };
}

}  // namespace orrery::fuzz
