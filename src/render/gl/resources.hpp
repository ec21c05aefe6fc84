// Caches of the OpenGL objects for meshes, images and materials.
#pragma once

#include <orrery/scene/prefab.hpp>

#include "render/gl/deformation.hpp"
#include "render/gl/instance_table.hpp"
#include "render/gl/mesh_pool.hpp"
#include "render/gl/programs.hpp"
#include "render/gl/textures.hpp"
#include "render/gl/weak_map.hpp"

#include <list>

namespace orrery::detail::render {

/// The program, textures and uniforms of a material, for one set of vertex attributes and pass features.
struct MaterialBinding {
  struct TextureBinding {
    int unit;
    GLuint texture;
    GLuint sampler;
  };
  struct Uniform {
    GLint location;
    std::vector<glm::vec4> values;
  };

  std::uint32_t attributes;
  Features pass;
  std::shared_ptr<const Program> program;
  /// The features of `program`, after any fallbacks.
  Features features;
  std::vector<TextureBinding> textures{};
  std::vector<Uniform> uniforms{};
  /// Owns the coverage map in `textures`, if there is one.
  std::shared_ptr<const gl::Texture> coverage_map{};
  /// The location of `orrery_binding`, with `feature::deformed`.
  GLint deformation_location = -1;

  /// Binds the textures and sets the uniforms. `program` must be in use.
  void apply() const;
};

class Resources {
 public:
  explicit Resources(DeviceCapabilities& capabilities) : capabilities_(capabilities) {}

  /// Returns the buffers of `geometry`, uploaded on first use.
  const DeviceMesh& get_mesh(const Geometry& geometry);
  /// Returns the joint weights and morph targets of `geometry`, uploaded on first use.
  const DeviceDeformation& get_deformation(const Geometry& geometry);
  /// Updates and binds the device's copy of the transforms and poses of `scene`.
  void bind_instance_table(const std::shared_ptr<const scene::SceneState>& scene);
  /// Returns the binding of `material`, created on first use.
  const MaterialBinding& get_material_binding(const std::shared_ptr<const Material>& material,
                                              const Geometry& geometry, std::uint32_t attributes,
                                              Features pass);
  /// Returns the program and inputs of the post-processing `shader`, created on first use. Throws Error if it
  /// is invalid, does not compile or exceeds the device's limits.
  const MaterialBinding& get_post_process_binding(const std::shared_ptr<const Shader>& shader, Features pass);
  /// Returns the atlas of `image`, prefiltered on first use.
  const DeviceEnvironment& get_environment(const std::shared_ptr<const HdrImage>& image);
  /// Frees the objects whose scene, mesh, image, material or shader has been destroyed.
  void release_unused();

  MaterialBinding::TextureBinding get_texture_binding(int unit, const Texture& texture, Encoding encoding);
  /// Sets the largest degree of anisotropic filtering for every trilinear sampler.
  void set_anisotropy(int degree);
  /// Draws `vertex_count` vertices without attributes, as the primitive `mode`, with face culling off.
  void draw_generated_vertices(GLenum mode, int vertex_count) const;
  /// Runs the current program, which must use fullscreen.vert, on every pixel without a depth test.
  void draw_fullscreen(gl::Blending blending = gl::Blending::none) const;

  ProgramCache programs;

 private:
  /// Appends the values and textures of `shader` to `binding`, whose program must be set.
  void add_user_inputs(const Shader& shader, MaterialBinding& binding);
  GLuint get_sampler(const Sampler& sampler);
  void apply_anisotropy(const Sampler& sampler, GLuint name) const;
  std::shared_ptr<const gl::Texture> get_coverage_map(const Material& material);

  DeviceCapabilities& capabilities_;
  MeshPool mesh_pool_;
  WeakMap<Mesh, std::unique_ptr<const DeviceMesh>> meshes_;
  WeakMap<Mesh, DeviceDeformation> deformations_;
  WeakMap<scene::SceneState, DevicePoses> poses_;
  WeakMap<scene::SceneState, InstanceTable> instance_tables_;
  /// Indexed by `Encoding`.
  std::array<WeakMap<Image, gl::Texture>, 4> images_;
  /// The coverage maps of each image, by the least alpha that passes the test.
  WeakMap<Image, std::map<int, std::weak_ptr<const gl::Texture>>> coverage_maps_;
  WeakMap<Material, std::list<MaterialBinding>> bindings_;
  WeakMap<Shader, std::map<Features, MaterialBinding>> post_process_bindings_;
  WeakMap<HdrImage, DeviceEnvironment> environments_;
  std::map<Sampler, gl::Sampler> samplers_;
  int anisotropy_ = 1;
  gl::VertexArray empty_vertex_array_;
};

}  // namespace orrery::detail::render
