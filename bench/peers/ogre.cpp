// Draws a RenderScene with OGRE 1.12's fastest technique for moving objects: HWInstancingBasic, without scene
// nodes.
#include "peers/ogre_context.hpp"

#include <algorithm>

namespace orrery::bench {
namespace {

constexpr const char* instanced_vertex_glsl = R"(
// OGRE binds attributes by these names. uv0, uv1 and uv2 are the rows of the instance's world matrix.
in vec4 vertex, uv0, uv1, uv2;
in vec3 normal;
uniform mat4 view_projection;
out vec3 world_position, world_normal;
out gl_PerVertex { vec4 gl_Position; };

void main() {
  mat3x4 world_rows = mat3x4(uv0, uv1, uv2);
  world_position = vertex * world_rows;
  world_normal = vec4(normal, 0.0) * world_rows;
  gl_Position = view_projection * vec4(world_position, 1.0);
})";

class OgreRenderer {
 public:
  explicit OgreRenderer(const RenderScene& scene) : context(scene), scene_(scene) {
    context.create_materials(instanced_vertex_glsl);
    create_instances(context.scene_manager());
    context.release();
  }

  void update(int frame_index) const {
    for (std::size_t i = 0; i < scene_.moving_count; ++i)
      entities_[i]->setPosition(to_ogre(scene_.compute_position(i, frame_index)));
  }

  OgreContext context;

 private:
  /// Returns the largest number of instances of mesh `mesh_index` that share a material. With this batch
  /// size, each combination of mesh and material takes one draw call.
  [[nodiscard]] std::size_t compute_batch_size(std::size_t mesh_index) const {
    std::vector<std::size_t> instances_per_material(scene_.materials.size());
    for (const RenderScene::Instance& instance : scene_.instances) {
      if (instance.mesh_index == mesh_index) ++instances_per_material[instance.material_index];
    }
    return std::ranges::max(instances_per_material);
  }

  void create_instances(Ogre::SceneManager& scene_manager) {
    std::vector<Ogre::InstanceManager*> instance_managers;
    for (std::size_t mesh_index = 0; mesh_index < scene_.meshes.size(); ++mesh_index) {
      const std::string name = "mesh " + std::to_string(mesh_index);
      create_mesh(scene_.meshes[mesh_index], name)->_setBoundingSphereRadius(1);
      instance_managers.push_back(scene_manager.createInstanceManager(
          name, name, Ogre::RGN_DEFAULT, Ogre::InstanceManager::HWInstancingBasic,
          compute_batch_size(mesh_index)));
    }
    for (const RenderScene::Instance& instance : scene_.instances) {
      Ogre::InstancedEntity* entity = instance_managers[instance.mesh_index]->createInstancedEntity(
          get_material_name(instance.material_index));
      entity->setScale(Ogre::Vector3(instance.radius));
      entity->setPosition(to_ogre(instance.position));
      entities_.push_back(entity);
    }
  }

  const RenderScene& scene_;
  std::vector<Ogre::InstancedEntity*> entities_;
};

}  // namespace

RenderBackend make_ogre_backend(const RenderScene& scene) {
  return make_backend(std::make_shared<OgreRenderer>(scene));
}

}  // namespace orrery::bench
