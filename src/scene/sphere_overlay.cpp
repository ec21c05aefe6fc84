// Translucent spheres that visualise bounds and covers.
#include <orrery/assets/generate.hpp>
#include <orrery/scene/studio.hpp>

namespace orrery {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): the length comes from the embedded file
constexpr char sphere_overlay_source[] = {
#embed "shaders/sphere_overlay.glsl"
    , 0};

Geometry make_unit_sphere_geometry() {
  constexpr int side_count = 96;
  Mesh mesh = make_ball(1, side_count);
  mesh.normals = mesh.positions;
  return Geometry(std::move(mesh));
}

}  // namespace

Object show_spheres(Scene& scene, std::span<const DSphere> spheres, const glm::vec3& color, Object parent) {
  // Every call shares the shader and the geometry, so overlays of one colour are instanced together.
  static const auto shader = std::make_shared<const Shader>(Shader{sphere_overlay_source});
  static const Geometry unit_sphere = make_unit_sphere_geometry();

  Prefab::Piece piece{unit_sphere,
                      {.color = {color, 1},
                       .roughness = 0.35F,
                       .alpha = AlphaMode::blend,
                       .casts_shadows = false,
                       .shader = shader},
                      {}};
  for (const DSphere& sphere : spheres) {
    if (sphere.empty()) continue;
    glm::dmat4 transform(sphere.radius);
    transform[3] = {sphere.center, 1};
    piece.transforms.push_back(transform);
  }
  Prefab overlay;
  overlay.pieces.push_back(std::move(piece));
  return scene.add(overlay, {}, parent);
}

}  // namespace orrery
