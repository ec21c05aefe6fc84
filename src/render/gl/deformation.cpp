#include "render/gl/deformation.hpp"

#include "render/frame_block.hpp"
#include "scene/parallel.hpp"

#include <ranges>

namespace orrery::detail::render {
namespace {

void validate_texel_count(const char* contents, std::size_t texel_count,
                          const DeviceCapabilities& capabilities) {
  if (std::cmp_greater(texel_count, capabilities.device.limits.buffer_texels))
    capabilities.throw_buffer_too_large(contents, texel_count);
}

/// Appends the matrix slots and the weights of each joint set of `vertex`. Joint j has slot j + 1.
void append_influences(const Mesh& mesh, std::uint32_t vertex, std::vector<glm::vec4>& texels) {
  const bool has_weights = std::ranges::any_of(
      mesh.joint_sets, [&](const JointSet& set) { return set.weights[vertex] != glm::vec4(0); });
  for (const JointSet& set : mesh.joint_sets) {
    texels.push_back(has_weights ? glm::vec4(set.joints[vertex]) + 1.0F : glm::vec4(0));
    texels.push_back(set.weights[vertex]);
    if (!has_weights && &set == mesh.joint_sets.data()) texels.back().x = 1;
  }
}

}  // namespace

DeviceDeformation::DeviceDeformation(const Geometry& geometry, const DeviceCapabilities& capabilities)
    : joint_set_count_(static_cast<GLint>(geometry.mesh()->joint_sets.size())),
      morph_target_count_(static_cast<GLint>(geometry.mesh()->morph_targets.size())) {
  const Mesh& mesh = *geometry.mesh();
  if (joint_set_count_ + morph_target_count_ == 0) return;
  std::vector<std::uint32_t> sources(std::from_range,
                                     std::views::iota(0U, static_cast<std::uint32_t>(mesh.positions.size())));
  for (const Level& level : geometry.levels()) sources.append_range(level.sources);
  vertex_count_ = static_cast<GLint>(sources.size());
  for (const MorphTarget& target : mesh.morph_targets) {
    if (!target.normals.empty()) morphed_attribute_count_ = std::max(morphed_attribute_count_, 2);
    if (!target.tangents.empty()) morphed_attribute_count_ = 3;
  }
  const std::size_t texel_count =
      sources.size() * (2 * mesh.joint_sets.size() + mesh.morph_targets.size() * morphed_attribute_count_);
  validate_texel_count("the joint weights and morph targets of a mesh", texel_count, capabilities);

  std::vector<glm::vec4> texels;
  texels.reserve(texel_count);
  for (const std::uint32_t vertex : sources) append_influences(mesh, vertex, texels);
  for (const MorphTarget& target : mesh.morph_targets) {
    const std::array attributes{&target.positions, &target.normals, &target.tangents};
    for (const std::uint32_t vertex : sources) {
      for (const std::vector<glm::vec3>* offsets : std::span(attributes).first(morphed_attribute_count_))
        texels.emplace_back(offsets->empty() ? glm::vec3(0) : (*offsets)[vertex], 0);
    }
  }
  glBindBuffer(GL_TEXTURE_BUFFER, texels_.buffer);
  glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(std::span(texels).size_bytes()), texels.data(),
               GL_STATIC_DRAW);
  gl::check_memory("a mesh's joint weights and morph targets");
  gl::bind(deformation_unit, GL_TEXTURE_BUFFER, texels_.texture);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, texels_.buffer);
}

void DeviceDeformation::apply(const AttachmentBinding& binding, GLint base_vertex, GLint location) const {
  if (vertex_count_ > 0) gl::bind(deformation_unit, GL_TEXTURE_BUFFER, texels_.texture);
  const std::array<GLint, 8> values{static_cast<GLint>(binding.first_matrix),
                                    binding.matrix_count > 1 ? joint_set_count_ : 0,
                                    base_vertex,
                                    vertex_count_,
                                    static_cast<GLint>(binding.first_morph_weight),
                                    morph_target_count_,
                                    2 * joint_set_count_ * vertex_count_,
                                    morphed_attribute_count_};
  glUniform4iv(location, 2, values.data());
}

void DevicePoses::update(const scene::ModelTable& models, const DeviceCapabilities& capabilities) {
  gl::bind(poses_unit, GL_TEXTURE_BUFFER, texture_);
  if (models.version() == uploaded_version_) return;
  const std::span<const glm::vec4> poses = models.poses();
  validate_texel_count("the poses of the animated models", poses.size(), capabilities);
  buffer_.write<glm::vec4>(
      poses.size(), "the poses of the animated models", [&](std::span<glm::vec4> output) {
        constexpr std::size_t task_size = 1 << 15;
        scene::run_ranges(
            poses.size(), task_size, /*items_per_worker=*/4 * task_size,
            [&](std::size_t first, std::size_t count) { std::copy_n(&poses[first], count, &output[first]); });
      });
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, buffer_);
  uploaded_version_ = models.version();
}

}  // namespace orrery::detail::render
