#include <orrery/bounds.hpp>
#include <orrery/collision/shape_queries.hpp>
#include <orrery/scene.hpp>

#include "support/errors.hpp"
#include "support/random.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include <utility>

namespace orrery::test {
namespace {

/// Returns a pose with an unnormalised rotation, and a non-uniform scale that may mirror.
Pose make_random_pose(Random& random) {
  return {5.0 * random.in_cube(), random.rotation() * 3.0,
          glm::sign(random.in_cube()) * (1.0 + 0.3 * random.in_cube())};
}

glm::dmat4 to_matrix(const Pose& pose) {
  return glm::scale(
      glm::translate(glm::dmat4(1), pose.position) * glm::mat4_cast(glm::normalize(pose.rotation)),
      pose.scale);
}

/// A naive scene graph, which answers each query by recursing to the root.
struct ReferenceScene {
  struct Node {
    Pose pose;
    Object parent;
    bool hidden = false;
  };

  [[nodiscard]] bool is_in_subtree(Object node, Object root) const {
    return node != Object() && (node == root || is_in_subtree(nodes.at(node).parent, root));
  }
  [[nodiscard]] bool is_hidden_in_hierarchy(Object object) const {
    return object != Object() && (nodes.at(object).hidden || is_hidden_in_hierarchy(nodes.at(object).parent));
  }
  [[nodiscard]] glm::dmat4 compute_world_transform(Object object) const {
    if (object == Object()) return glm::dmat4(1);
    return compute_world_transform(nodes.at(object).parent) * to_matrix(nodes.at(object).pose);
  }
  /// Returns a default handle if there are no objects.
  Object select_random_object(Random& random) const {
    if (nodes.empty()) return {};
    return std::next(nodes.begin(), static_cast<int>(random.index(nodes.size())))->first;
  }

  std::map<Object, Node> nodes;
};

/// Applies the same random operation to `scene` and `reference`: add, move, reparent, hide or remove.
void apply_random_edit(Scene& scene, ReferenceScene& reference, const Geometry& geometry, Random& random) {
  const Object object = reference.select_random_object(random);
  const Object parent = random.index(3) == 0 ? Object() : reference.select_random_object(random);
  const Pose pose = make_random_pose(random);
  const std::size_t operation = object == Object() ? 0 : random.index(16);
  if (operation < 5) {
    reference.nodes[scene.add(geometry, {}, pose, parent)] = {pose, parent};
  } else if (operation < 10) {
    scene.set_pose(object, pose);
    reference.nodes[object].pose = pose;
  } else if (operation < 13 && reference.is_in_subtree(parent, object)) {
    EXPECT_ERROR(scene.set_parent(object, parent), "parent must not be object or one of its descendants");
  } else if (operation < 13) {
    scene.set_parent(object, parent);
    reference.nodes[object].parent = parent;
  } else if (operation < 15) {
    const bool hidden = random.index(4) == 0;
    scene.set_hidden(object, hidden);
    reference.nodes[object].hidden = hidden;
  } else {
    scene.remove(object);
    const ReferenceScene snapshot = reference;
    std::erase_if(reference.nodes,
                  [&](const auto& entry) { return snapshot.is_in_subtree(entry.first, object); });
    EXPECT_FALSE(scene.contains(object));
  }
}

TEST(Scene, RandomEditsMatchReference) {
  Random random(1);
  const Geometry box(make_box({1, 2, 3}));
  Scene scene;
  ReferenceScene reference;
  for (int step = 0; step < 3000; ++step) {
    apply_random_edit(scene, reference, box, random);
    // Queries flush the dirty nodes, so most steps skip them to let edits accumulate.
    if (random.index(20) != 0) continue;
    std::size_t expected_drawable_count = 0;
    const DSphere bounds = scene.bounds();
    const DSphere extent = scene.extent();
    for (const auto& [object, node] : reference.nodes) {
      ASSERT_EQ(scene.parent(object), node.parent);
      const bool is_hidden = reference.is_hidden_in_hierarchy(object);
      if (!is_hidden) ++expected_drawable_count;
      const glm::dmat4 expected_transform = reference.compute_world_transform(object);
      for (const glm::vec3& vertex : box.mesh()->positions) {
        const glm::dvec3 actual = scene.world_transform(object) * glm::dvec4(vertex, 1);
        const glm::dvec3 expected = expected_transform * glm::dvec4(vertex, 1);
        ASSERT_LT(glm::distance(actual, expected), 1e-3);
        ASSERT_TRUE(is_hidden || (contains(bounds, actual) && contains(extent, actual)));
      }
    }
    ASSERT_EQ(scene.drawable_count(), expected_drawable_count);
  }
}

TEST(Scene, DeepHierarchy) {
  Scene scene;
  std::vector<Object> chain{scene.add_group()};
  for (int i = 0; i < 100'000; ++i) {
    chain.push_back(scene.add_group());
    scene.set_parent(chain.back(), chain[i]);
  }
  for (const Object object : chain) scene.set_pose(object, {.position = {1, 0, 0}});
  EXPECT_EQ(scene.world_transform(chain.back())[3].x, 100'001);
  scene.remove(chain[0]);
  EXPECT_FALSE(scene.contains(chain.back()));
}

TEST(Scene, InvalidArgumentsLeaveSceneUnchanged) {
  const Geometry box(make_box({1, 1, 1}));
  Scene scene;
  Scene other_scene;
  const Object removed = scene.add(box);
  const Object foreign = other_scene.add(box);
  scene.remove(removed);
  const Object object = scene.add(box, {}, {.position = {1, 2, 3}});
  for (const Object stale : {removed, foreign}) {
    EXPECT_ERROR(scene.set_pose(stale, {}), "object is a stale handle");
    EXPECT_ERROR(scene.add(box, {}, {}, stale), "parent is a stale handle");
    EXPECT_ERROR(scene.set_parent(object, stale), "parent is a stale handle");
  }
  EXPECT_ERROR(scene.remove({}), "object is a stale handle");
  EXPECT_ERROR(scene.set_pose(object, {.position = {NAN, 0, 0}}),
               "Pose::position must be finite and within the range of float, got (nan, 0, 0)");
  EXPECT_ERROR(scene.set_pose(object, {.scale = {1, 1e39, 1}}),
               "Pose::scale must be finite and within the range of float, got (1, 1e+39, 1)");
  EXPECT_ERROR(scene.set_pose(object, {.rotation = {0, 0, 0, 0}}),
               "Pose::rotation must be a finite, nonzero quaternion, got (0, 0, 0, 0)");
  EXPECT_ERROR(scene.set_transform(object, glm::perspective(1.0, 1.0, 1.0, 2.0)), "transform must be affine");
  EXPECT_ERROR(scene.add(box, {.roughness = 2}), "Material::roughness must be in [0, 1], got 2");
  EXPECT_ERROR(scene.add(box, {.color_map = make_texture({2, 2})}),
               "Texture::image must be non-empty, with width * height pixels, got 2 x 2 with 0 pixels");
  EXPECT_ERROR(scene.add(Light{.direction = {}}), "Light::direction must be nonzero, got (0, 0, 0)");
  EXPECT_ERROR(scene.add(Light{.intensity = -1}), "Light::intensity must be in [0, inf), got -1");
  EXPECT_ERROR(scene.set_light(object, {}), "object must be a light, got a mesh object");
  EXPECT_ERROR(scene.add(Prefab{{{box, {}, {glm::dmat4(1), glm::dmat4(NAN)}}}, {}, {}, {}}),
               "transform must be affine");
  EXPECT_ERROR(Geometry(Mesh{{{0, 0, 0}}, {}}), "mesh must have at least 1 triangle, line or point, got 0");
  EXPECT_EQ(scene.drawable_count(), 1);
  EXPECT_EQ(scene.world_transform(object)[3], glm::dvec4(1, 2, 3, 1));
}

TEST(Scene, RejectsNanTransformOfUnusedTexture) {
  Material material;
  material.normal_map.transform[1].x = NAN;
  EXPECT_ERROR(Scene().add(Geometry(make_box({1, 1, 1})), material),
               "Texture::transform must be finite, got (nan, 1)");
}

TEST(Sprites, RejectedEmitterDoesNotAffectLaterParticles) {
  const auto simulate_explosion = [](bool add_invalid_emitter) {
    Sprites sprites;
    Emitter invalid_emitter = Emitter::explosion({0, 0, 0});
    invalid_emitter.end_color.r = NAN;
    if (add_invalid_emitter) {
      EXPECT_ERROR(sprites.add(invalid_emitter), "Emitter::end_color");
    }
    sprites.add(Emitter::explosion({0, 0, 0}));
    // Lifetimes are random, so the particle counts depend on the seed.
    std::vector<std::size_t> particle_counts;
    while (sprites.size() > 0) {
      particle_counts.push_back(sprites.size());
      sprites.advance(0.01);
    }
    return particle_counts;
  };
  EXPECT_THAT(simulate_explosion(false), testing::SizeIs(testing::Gt(10)));
  EXPECT_EQ(simulate_explosion(true), simulate_explosion(false));
}

TEST(Scene, LightsInheritTransformAndVisibility) {
  Scene scene;
  const Object first_light = scene.add(Light{});
  const Object group = scene.add_group({{1, 0, 0}, {1, 0, 0, 1}, glm::dvec3(2)});
  scene.add(Light{.type = Light::Type::spot, .position = {1, 0, 0}, .direction = {0, -5, 0}}, group);
  scene.remove(first_light);
  ASSERT_EQ(scene.lights().size(), 1);
  EXPECT_LT(glm::distance(scene.lights()[0].position, {1, 2, 0}), 1e-6);
  EXPECT_LT(glm::distance(scene.lights()[0].direction, {1, 0, 0}), 1e-6);
  scene.set_hidden(group, true);
  EXPECT_EQ(scene.lights()[0].intensity, 0);
}

TEST(Scene, ReleasesUnusedTextures) {
  Scene scene;
  Texture texture = make_texture({1, 1, {{1, 2, 3, 4}}});
  const std::weak_ptr<const Image> image = texture.image;
  const Object box = scene.add(Geometry(make_box({1, 1, 1})), {.color_map = texture});
  const Object sphere = scene.add(Geometry(make_ball(1)), {.color_map = std::move(texture)});
  scene.remove(box);
  EXPECT_FALSE(image.expired());
  scene.set_material(sphere, {});
  EXPECT_TRUE(image.expired());
}

/// Intersects `ray` with the cube [-1, 1]^3 under `transform` by the slab method, and returns the entry
/// parameter.
std::optional<double> intersect_cube(const DRay& ray, const glm::dmat4& transform) {
  const glm::dmat4 to_local = glm::inverse(transform);
  const glm::dvec3 origin = to_local * glm::dvec4(ray.origin, 1);
  const glm::dvec3 direction = to_local * glm::dvec4(ray.direction, 0);
  const glm::dvec3 slab_entry = (-glm::sign(direction) - origin) / direction;
  const glm::dvec3 slab_exit = (glm::sign(direction) - origin) / direction;
  const double entry_t = std::max({slab_entry.x, slab_entry.y, slab_entry.z});
  if (entry_t < std::min({slab_exit.x, slab_exit.y, slab_exit.z})) return entry_t;
  return std::nullopt;
}

TEST(Scene, PickMatchesSlabTest) {
  Random random(2);
  const Geometry cube(make_box({2, 2, 2}));
  for (const double offset : {0.0, 6e6}) {
    Scene scene;
    std::vector<Object> objects;
    while (objects.size() < 1500) {
      Pose pose = make_random_pose(random);
      pose.position = pose.position * 10.0 + offset;
      objects.push_back(scene.add(cube, {}, pose));
    }
    scene.settle();
    for (int trial = 0; trial < 40; ++trial) {
      const glm::dvec3 origin = 100.0 * random.direction() + offset;
      const DRay ray{origin, offset + 40.0 * random.in_cube() - origin};
      std::pair<double, Object> nearest_hit(INFINITY, {});
      for (const Object object : objects) {
        if (const std::optional<double> t = intersect_cube(ray, scene.world_transform(object)))
          nearest_hit = std::min(nearest_hit, {*t, object});
      }
      const auto [expected_t, expected_object] = nearest_hit;
      const std::optional<Pick> pick = scene.pick(ray);
      ASSERT_EQ(pick.value_or(Pick()).object, expected_object);
      if (!pick) continue;
      EXPECT_NEAR(pick->t, expected_t, 1e-6);
      EXPECT_LT(glm::dot(pick->normal, ray.direction), 0);
    }
  }
}

TEST(Cameras, RayMatchesProjection) {
  Random random(3);
  for (const double orthographic_height : {0.0, 7.0}) {
    const Camera camera{
        .position = {1, 2, 3}, .rotation = random.rotation(), .orthographic_height = orthographic_height};
    const DRay ray = ray_through(camera, {150, 25}, {200, 100});
    const glm::dvec4 clip = view_projection(camera, 2) * glm::dvec4(ray.at(9) - camera.position, 1);
    EXPECT_LT(glm::distance(glm::dvec2(clip) / clip.w, {0.5, 0.5}), 1e-12);
  }
}

TEST(Cameras, LookAtStraightDown) {
  EXPECT_LT(glm::distance(look_at({1, 5, 1}, {1, 0, 1}).rotation * glm::dvec3(0, 0, -1), {0, -1, 0}), 1e-12);
}

TEST(Cameras, InvalidArguments) {
  EXPECT_ERROR(look_at({1, 1, 1}, {1, 1, 1}),
               "target must be different from the eye position, got (1, 1, 1)");
  EXPECT_ERROR(view_projection({.z_near = 0}, 1), "Camera::z_near must be in (0, inf), got 0");
  EXPECT_ERROR(view_projection({.field_of_view = 45}, 1),
               "Camera::field_of_view must be in (0, 3.141592654) radians, got 45");
}

TEST(Cameras, FrameFitsSphere) {
  for (const double radius : {1e-4, 3.0, 1e9}) {
    for (const double aspect : {0.3, 2.5}) {
      const DSphere sphere{glm::dvec3(7 * radius), radius};
      const Camera camera = frame(sphere, aspect);
      double min_plane_distance = INFINITY;
      for (const glm::dvec4 plane : make_frustum(view_projection(camera, aspect), camera.position).planes) {
        if (plane != glm::dvec4(0))
          min_plane_distance = std::min(min_plane_distance, glm::dot(plane, glm::dvec4(sphere.center, 1)));
      }
      EXPECT_NEAR(min_plane_distance / radius, 1.03, 0.01);
    }
  }
}

TEST(DrawList, OneDrawPerBatch) {
  Random random(4);
  const std::array geometries{Geometry(make_box({1, 1, 1})), Geometry(make_ball(1))};
  Scene scene;
  for (int i = 0; i < 3000; ++i)
    scene.add(geometries[i % 2], {.roughness = static_cast<float>(i % 3) / 2},
              {.position = 50.0 * random.in_cube()});
  DrawList draw_list;
  draw_list.collect(scene, {});
  ASSERT_EQ(draw_list.opaque().size(), 6);
  for (const DrawList::Draw& draw : draw_list.opaque()) EXPECT_EQ(draw.count, 500);
}

TEST(DrawList, BlendedSortedBackToFront) {
  const Geometry box(make_box({1, 1, 1}));
  Scene scene;
  for (const int depth : {3, 9, 1, 7, 5})
    scene.add(box, {.roughness = depth == 5 ? 1.0F : 0, .alpha = AlphaMode::blend},
              {.position = {0, 0, -depth}});
  DrawList draw_list;
  draw_list.collect(scene, {});
  EXPECT_EQ(draw_list.blended().size(), 3);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(draw_list.instances()[i][2].w, 2 * i - 9);
}

TEST(Lod, BoundsAndErrorEstimate) {
  const Geometry knot(make_knot(128, 24));
  ASSERT_GE(knot.levels().size(), 3);
  const std::vector<glm::vec3>& positions = knot.mesh()->positions;
  std::size_t previous_triangle_count = knot.mesh()->triangles.size();
  for (const Level& lod : knot.levels()) {
    EXPECT_LT(lod.triangles.size(), std::exchange(previous_triangle_count, lod.triangles.size()));
    for (const glm::vec3& position : lod.positions) ASSERT_TRUE(contains(knot.bounds(), position));
    const Shape lod_shape = Shape::mesh({lod.positions, lod.triangles}, Interior::hollow);
    double distance_sum = 0;
    for (const glm::vec3& position : positions)
      distance_sum += closest_point(lod_shape, {}, position).distance;
    EXPECT_LT(distance_sum / static_cast<double>(positions.size()), lod.error);
  }
}

TEST(Lod, SwitchesAtErrorThreshold) {
  const Geometry knot(make_knot(128, 24));
  ASSERT_GE(knot.levels().size(), 3);
  Scene scene;
  const Object object = scene.add(knot);
  DrawList draw_list;
  for (std::uint32_t level = 1; level <= knot.levels().size(); ++level) {
    // Just inside and just beyond the distance at which the tolerance equals this LOD's error.
    for (const double threshold_ratio : {0.99, 1.01}) {
      const double distance =
          2 * (knot.bounds().radius + threshold_ratio * knot.levels()[level - 1].error / 1e-3);
      scene.set_pose(object, {.position = glm::dvec3(distance, 0, 0) - 2.0 * glm::dvec3(knot.bounds().center),
                              .scale = glm::dvec3(2)});
      draw_list.collect(scene, {.error_slope = 1e-3});
      EXPECT_EQ(draw_list.opaque()[0].level, threshold_ratio < 1 ? level - 1 : level);
    }
  }
}

/// Returns the unit square in z = 0, whose UVs are its x and y.
Mesh make_textured_square() {
  return {.positions = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
          .triangles = {{0, 1, 2}, {0, 2, 3}},
          .uvs = {{0, 0}, {1, 0}, {1, 1}, {0, 1}}};
}

/// Returns a masked material whose 2 x 2 colour map is transparent except for its top right texel.
Material make_cutout_material() {
  Material material{.color_map = make_texture({2, 2, std::vector<glm::u8vec4>{{}, {0, 0, 0, 255}, {}, {}}}),
                    .alpha = AlphaMode::mask};
  material.color_map.sampler.magnify = Sampler::Filter::nearest;
  return material;
}

/// Returns, for the centres of eight equal columns of the unit square at `y`, '#' if `pick` hits `mesh` with
/// `material`, and '.' if it hits the object behind it.
std::string pick_row(const Mesh& mesh, const Material& material, double y = 0.25) {
  Scene scene;
  const Object front = scene.add(Geometry(mesh), material);
  const Object back = scene.add(Geometry(make_textured_square()), {}, {.position = {0, 0, -1}});
  std::string row;
  for (int column = 0; column < 8; ++column) {
    const Object object = scene.pick({{(column + 0.5) / 8, y, 1}, {0, 0, -1}}).value_or(Pick()).object;
    EXPECT_TRUE(object == front || object == back);
    row += object == front ? '#' : '.';
  }
  return row;
}

TEST(Scene, PickPassesThroughTransparentTexels) {
  const Mesh square = make_textured_square();
  Material material = make_cutout_material();
  EXPECT_EQ(pick_row(square, material), "....####");
  EXPECT_EQ(pick_row(square, material, 0.75), "........");
  material.alpha = AlphaMode::opaque;
  EXPECT_EQ(pick_row(square, material), "########");
  material.alpha = AlphaMode::blend;
  material.color.a = 0.25F;
  EXPECT_EQ(pick_row(square, material), "....####");
  material.alpha = AlphaMode::mask;
  EXPECT_EQ(pick_row(square, material), "........");
}

TEST(Scene, PickFollowsSamplerAndUvMapping) {
  Mesh square = make_textured_square();
  Material material = make_cutout_material();
  Texture& map = material.color_map;
  map.transform = {2, 0, 0, 1, -1, 0};
  EXPECT_EQ(pick_row(square, material), "..##..##");
  map.sampler.wrap_u = Sampler::Wrap::mirror;
  EXPECT_EQ(pick_row(square, material), "##....##");
  map.sampler.wrap_u = Sampler::Wrap::clamp;
  EXPECT_EQ(pick_row(square, material), "......##");

  // Alpha rises linearly from u = 0.25 to u = 0.75.
  map.transform = glm::mat3x2(1);
  map.sampler.magnify = Sampler::Filter::linear;
  material.alpha_cutoff = 0.75F;
  EXPECT_EQ(pick_row(square, material), ".....###");
  map.uv_set = 1;
  square.second_uvs = {{1, 0}, {0, 0}, {0, 1}, {1, 1}};
  EXPECT_EQ(pick_row(square, material), "###.....");
  square.colors = {{1, 1, 1, 0}, {1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 0}};
  EXPECT_EQ(pick_row(square, {.alpha = AlphaMode::mask}), "....####");
}

TEST(Scene, PickFindsOpaqueTriangleOfSameMesh) {
  // The second square, at and then behind the first, is opaque where the first is transparent.
  for (const float z : {0.0F, -0.5F}) {
    Mesh mesh = make_textured_square();
    for (std::size_t i = 0; i < 4; ++i) {
      mesh.positions.push_back(mesh.positions[i] + glm::vec3(0, 0, z));
      mesh.uvs.push_back(mesh.uvs[i] + glm::vec2(0.5, 0));
    }
    mesh.triangles.insert(mesh.triangles.end(), {{4, 5, 6}, {4, 6, 7}});
    EXPECT_EQ(pick_row(mesh, make_cutout_material()), "########");
  }
}

}  // namespace
}  // namespace orrery::test
