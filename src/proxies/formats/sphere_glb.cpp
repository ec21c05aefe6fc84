// Writes a model and its spheres as binary glTF 2.0, for inspection in a viewer.
#include <orrery/assets/generate.hpp>
#include <orrery/proxies/sphere_files.hpp>

#include "core/format.hpp"
#include "proxies/centered_mesh.hpp"
#include "proxies/formats/glb_writer.hpp"

namespace orrery {

using namespace detail;
using namespace detail::proxies;

std::string to_glb(const Model& model, const SphereModel& spheres) {
  const CenteredMesh centered(model);
  centered.validate_has_triangles();
  const Mesh unit_sphere = make_ball(/*radius=*/1, /*sides=*/48);
  GlbWriter writer;
  const std::size_t model_mesh_index =
      writer.add_mesh(centered.mesh, /*is_unit_sphere=*/false,
                      {{"name", "model"},
                       {"doubleSided", true},
                       {"pbrMetallicRoughness", make_matte_surface({0.8, 0.78, 0.72, 1})}});
  const std::size_t sphere_mesh_index =
      writer.add_mesh(unit_sphere, /*is_unit_sphere=*/true,
                      {{"name", "spheres"},
                       {"alphaMode", "BLEND"},
                       {"pbrMetallicRoughness", make_matte_surface({0.1, 0.45, 1, 0.25})}});

  writer.add_node(
      {{"name", "model"}, {"mesh", model_mesh_index}, {"translation", to_json_array(centered.origin)}});
  for (const SphereModel::Group& group : spheres.groups) {
    const std::string name_prefix = group.name.empty() ? "sphere" : group.name;
    for (const auto& [center, radius] : group.spheres) {
      if (radius < 0) continue;
      // The scale makes the tessellation circumscribe the sphere, so the model never protrudes through it.
      writer.add_node({{"name", format_text("{} {}", name_prefix, writer.node_count())},
                       {"mesh", sphere_mesh_index},
                       {"translation", to_json_array(center)},
                       {"scale", to_json_array(glm::dvec3(radius / (1 - unit_sphere.rounding)))}});
    }
  }
  return writer.serialize_file();
}

}  // namespace orrery
