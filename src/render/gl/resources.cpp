#include "render/gl/resources.hpp"

#include "render/frame_block.hpp"
#include "render/gl/material_uniforms.hpp"
#include "scene/validate.hpp"

namespace orrery::detail::render {
namespace {

Encoding select_map_encoding(Features map, Features features) {
  using namespace feature;
  // The user's code may show the colours of invisible texels.
  if (map == color_map && (features & (alpha_mask | alpha_blend)) != 0 && (features & user_code) == 0)
    return Encoding::dilated;
  return (map & srgb_maps) != 0 ? Encoding::srgb : Encoding::linear;
}

}  // namespace

void MaterialBinding::apply() const {
  for (const auto& [unit, texture, sampler] : textures) gl::bind(unit, GL_TEXTURE_2D, texture, sampler);
  for (const auto& [location, values] : uniforms)
    glUniform4fv(location, static_cast<GLsizei>(values.size()), &values[0].x);
}

const DeviceMesh& Resources::get_mesh(const Geometry& geometry) {
  return *meshes_.find_or_create(geometry.mesh(), [&] { return mesh_pool_.upload(geometry); });
}

const DeviceDeformation& Resources::get_deformation(const Geometry& geometry) {
  return deformations_.find_or_create(geometry.mesh(),
                                      [&] { return DeviceDeformation(geometry, capabilities_); });
}

void Resources::bind_instance_table(const std::shared_ptr<const scene::SceneState>& scene) {
  instance_tables_.find_or_create(scene, [] { return InstanceTable(); }).update(*scene, capabilities_);
  if (!scene->models.empty())
    poses_.find_or_create(scene, [] { return DevicePoses(); }).update(scene->models, capabilities_);
}

MaterialBinding::TextureBinding Resources::get_texture_binding(int unit, const Texture& texture,
                                                               Encoding encoding) {
  const gl::Texture& image = images_[std::to_underlying(encoding)].find_or_create(
      texture.image, [&] { return upload_image(*texture.image, encoding, capabilities_); });
  return {unit, image, get_sampler(texture.sampler)};
}

GLuint Resources::get_sampler(const Sampler& sampler) {
  if (const auto iterator = samplers_.find(sampler); iterator != samplers_.end()) return iterator->second;
  const GLuint name = samplers_.emplace(sampler, make_sampler(sampler)).first->second;
  apply_anisotropy(sampler, name);
  return name;
}

void Resources::apply_anisotropy(const Sampler& sampler, GLuint name) const {
  constexpr auto linear = Sampler::Filter::linear;
  if (capabilities_.max_anisotropy > 1 && sampler.mipmaps && sampler.mipmap == linear &&
      sampler.minify == linear && sampler.magnify == linear)
    glSamplerParameterf(name, GL_TEXTURE_MAX_ANISOTROPY_EXT, static_cast<float>(anisotropy_));
}

void Resources::set_anisotropy(int degree) {
  if (std::exchange(anisotropy_, degree) == degree) return;
  for (const auto& [sampler, name] : samplers_) apply_anisotropy(sampler, name);
}

std::shared_ptr<const gl::Texture> Resources::get_coverage_map(const Material& material) {
  const auto min_alpha = static_cast<int>(
      std::min(std::ceil(255.0 * material.alpha_cutoff / std::max(material.color.a, 1e-9F)), 256.0));
  const std::shared_ptr<const Image>& image = material.color_map.image;
  std::weak_ptr<const gl::Texture>& entry = coverage_maps_.find_or_create(
      image, [] { return std::map<int, std::weak_ptr<const gl::Texture>>(); })[min_alpha];
  std::shared_ptr<const gl::Texture> texture = entry.lock();
  if (!texture)
    entry = texture = std::make_shared<const gl::Texture>(upload_coverage(*image, min_alpha, capabilities_));
  return texture;
}

void Resources::add_user_inputs(const Shader& shader, MaterialBinding& binding) {
  for (const auto& [name, values] : shader.values)
    binding.uniforms.push_back({binding.program->locate(name.c_str()), values});
  for (int unit = first_user_unit; const auto& [name, texture] : shader.textures)
    binding.textures.push_back(get_texture_binding(unit++, texture, Encoding::linear));
}

const MaterialBinding& Resources::get_material_binding(const std::shared_ptr<const Material>& material,
                                                       const Geometry& geometry, std::uint32_t attributes,
                                                       Features pass) {
  std::list<MaterialBinding>& bindings =
      bindings_.find_or_create(material, [] { return std::list<MaterialBinding>(); });
  for (const MaterialBinding& binding : bindings) {
    if (binding.attributes == attributes && binding.pass == pass) return binding;
  }
  const Shader* shader = material->shader.get();
  const Features features = fit_features_to_device(
      select_features(*material, *geometry.mesh(), pass, capabilities_), shader, capabilities_);
  MaterialBinding binding{attributes, pass, programs.get_program(ProgramKind::surface, features, shader),
                          features};
  const auto add_uniform = [&](Features feature, const char* name, auto pack) {
    if ((features & feature) != 0)
      binding.uniforms.push_back({binding.program->locate(name), pack(*material, features)});
  };
  if ((features & feature::deformed) != 0)
    binding.deformation_location = binding.program->locate("orrery_binding");
  add_uniform(feature::surface, "orrery_material", pack_material);
  add_uniform(feature::layers, "orrery_layers", pack_material_layers);
  add_uniform(feature::map_transforms, "orrery_map_transforms", pack_map_transforms);
  for (int unit = 0; const Texture* map : material->maps()) {
    const Features bit = features & Features{1} << unit;
    if (bit != 0)
      binding.textures.push_back(get_texture_binding(unit, *map, select_map_encoding(bit, features)));
    ++unit;
  }
  if ((features & feature::coverage_map) != 0) {
    binding.coverage_map = get_coverage_map(*material);
    binding.textures.push_back(
        {coverage_unit, *binding.coverage_map, get_sampler(material->color_map.sampler)});
  }
  if ((features & (feature::user_code | feature::user_vertex_code)) != 0) add_user_inputs(*shader, binding);
  return bindings.emplace_back(std::move(binding));
}

const MaterialBinding& Resources::get_post_process_binding(const std::shared_ptr<const Shader>& shader,
                                                           Features pass) {
  auto& bindings =
      post_process_bindings_.find_or_create(shader, [] { return std::map<Features, MaterialBinding>(); });
  if (const auto iterator = bindings.find(pass); iterator != bindings.end()) return iterator->second;
  scene::validate_shader(*shader);
  validate_post_process_limits(*shader, capabilities_);
  const Features features = pass | feature::user_code;
  MaterialBinding binding{0, pass, programs.get_program(ProgramKind::post_process, features, shader.get()),
                          features};
  add_user_inputs(*shader, binding);
  return bindings.emplace(pass, std::move(binding)).first->second;
}

const DeviceEnvironment& Resources::get_environment(const std::shared_ptr<const HdrImage>& image) {
  return environments_.find_or_create(image, [&] { return upload_environment(*image, capabilities_); });
}

void Resources::draw_generated_vertices(GLenum mode, int vertex_count) const {
  glBindVertexArray(empty_vertex_array_);
  glDisable(GL_CULL_FACE);
  glDrawArrays(mode, 0, vertex_count);
}

void Resources::draw_fullscreen(gl::Blending blending) const {
  glDisable(GL_DEPTH_TEST);
  gl::set_blending(blending);
  draw_generated_vertices(GL_TRIANGLES, 3);
}

void Resources::release_unused() {
  meshes_.release_unused();
  deformations_.release_unused();
  poses_.release_unused();
  instance_tables_.release_unused();
  bindings_.release_unused();
  post_process_bindings_.release_unused();
  environments_.release_unused();
  coverage_maps_.release_unused();
  for (auto& images : images_) images.release_unused();
  programs.release_unused();
}

}  // namespace orrery::detail::render
