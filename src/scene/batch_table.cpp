#include "scene/batch_table.hpp"

#include "core/assert.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::scene {
namespace {

/// Returns the error of `level` when it is drawn with `material`, in mesh units. `Shader::vertex_code` can
/// move a removed vertex and the remaining ones in opposite directions.
float compute_lod_error(const Level& level, const Material& material) {
  return level.error + (material.shader ? 2 * material.shader->max_displacement : 0);
}

/// Whether `material` transmits all light everywhere on `mesh`, so that it would write no texel of a shadow
/// map.
bool is_clear_glass(const Material& material, const Mesh& mesh) {
  return material.transmission == 1 && material.metallic == 0 && glm::vec3(material.color) == glm::vec3(1) &&
         material.attenuation_color == glm::vec3(1) && !material.unlit && !material.color_map &&
         !material.transmission_map && !material.shader && mesh.colors.empty();
}

}  // namespace

// Only the fields that commonly differ are hashed. MaterialEqual compares all of them.
std::size_t BatchTable::MaterialHash::operator()(const Material* material) const {
  constexpr std::uint64_t fibonacci_multiplier = 0x9E3779B97F4A7C15;  // 2^64 divided by the golden ratio
  std::uint64_t hash = std::hash<const void*>()(material->shader.get());
  const auto mix_bits = [&](std::uint64_t bits) {
    hash = (std::rotl(hash, 23) ^ bits) * fibonacci_multiplier;
  };
  const auto mix_floats = [&](const auto& vector) {
    // Adding 0 converts -0 to +0. The two compare equal, so they must hash equally.
    for (int i = 0; i < vector.length(); ++i) mix_bits(std::bit_cast<std::uint32_t>(vector[i] + 0.0F));
  };
  mix_floats(material->color);
  mix_floats(material->emissive);
  mix_floats(
      glm::vec4(material->metallic, material->roughness, material->normal_scale, material->alpha_cutoff));
  mix_floats(glm::vec4(material->height_scale, material->occlusion_strength, material->transmission,
                       material->clearcoat));
  for (const Texture* texture : material->maps()) {
    if (!*texture) continue;
    mix_bits(std::hash<const void*>()(texture->image.get()));
    mix_floats(glm::vec4(texture->transform[2], texture->transform[0].x, texture->transform[1].y));
  }
  return hash;
}

std::uint32_t BatchTable::acquire(const Geometry& geometry, const Material& material) {
  auto material_iterator = materials_.find(&material);
  if (material_iterator == materials_.end()) {
    const auto copy = std::make_shared<const Material>(material);
    material_iterator = materials_.emplace(copy.get(), MaterialEntry{copy, next_material_id_++}).first;
  }
  MaterialEntry& entry = material_iterator->second;
  const Mesh* const mesh = geometry.mesh().get();
  if (const auto iterator = entry.batch_by_mesh.find(mesh); iterator != entry.batch_by_mesh.end())
    return add_reference(iterator->second);

  auto batch = std::make_unique<Batch>(Batch{geometry, entry.material, entry.id, 1});
  const std::uint32_t index = indices_.allocate(batches_, cull_data_, lod_thresholds_);
  entry.batch_by_mesh[mesh] = index;
  batches_[index] = std::move(batch);

  CullData& data = cull_data_[index];
  data = {geometry.bounds(), material.is_transparent(),
          material.casts_shadows && !is_clear_glass(material, *mesh)};
  if (material.shader) data.bounds.radius += material.shader->max_displacement;
  auto& ratios = lod_thresholds_[index].ratios;
  ratios.fill(infinity<float>);
  ORRERY_ASSERT(geometry.levels().size() <= max_levels);
  std::ranges::transform(geometry.levels(), ratios.begin(), [&](const Level& level) {
    return compute_lod_error(level, material) / data.bounds.radius;
  });
  return index;
}

std::uint32_t BatchTable::acquire_animated(const std::vector<AnimatedPart>& parts) {
  if (const auto iterator = animated_batches_.find(parts); iterator != animated_batches_.end())
    return add_reference(iterator->second);
  const Batch& first = *batches_[parts[0].batch];
  auto batch = std::make_unique<Batch>(Batch{first.geometry, first.material, first.material_id, 1, parts});
  CullData data{.bounds = {}, .blended = cull_data_[parts[0].batch].blended};
  const auto compute_ratio = [&](const AnimatedPart& part, const Level& level) {
    return compute_lod_error(level, *batches_[part.batch]->material) * part.error_scale;
  };
  std::vector<float> part_ratios;
  for (const AnimatedPart& part : parts) {
    add_reference(part.batch);
    data.casts_shadows = data.casts_shadows || cull_data_[part.batch].casts_shadows;
    for (const Level& level : batches_[part.batch]->geometry.levels())
      part_ratios.push_back(std::max(0.0F, compute_ratio(part, level)));
  }

  // Each LOD of the batch costs a draw for every part, so they are a sample of the parts' thresholds.
  constexpr std::size_t max_lod_count = 8;
  const std::size_t count = std::min(part_ratios.size(), max_lod_count);
  std::ranges::sort(part_ratios);
  LodThresholds thresholds{};
  thresholds.ratios.fill(infinity<float>);
  for (std::size_t i = 0; i < count; ++i)
    thresholds.ratios[i] = part_ratios[(i + 1) * part_ratios.size() / count - 1];
  for (const AnimatedPart& part : parts) {
    auto& lods = batch->part_lods.emplace_back();
    for (std::size_t i = 0; i < count; ++i) {
      lods[i + 1] = std::ranges::count_if(batches_[part.batch]->geometry.levels(), [&](const Level& level) {
        return compute_ratio(part, level) <= thresholds.ratios[i];
      });
    }
  }

  const std::uint32_t index = indices_.allocate(batches_, cull_data_, lod_thresholds_);
  animated_batches_[parts] = index;
  batches_[index] = std::move(batch);
  cull_data_[index] = data;
  lod_thresholds_[index] = thresholds;
  return index;
}

void BatchTable::release(std::uint32_t index) {
  ORRERY_ASSERT(batches_[index] != nullptr && batches_[index]->reference_count > 0);
  Batch& batch = *batches_[index];
  if (--batch.reference_count != 0) return;
  if (batch.parts.empty()) {
    const auto material_iterator = materials_.find(batch.material.get());
    MaterialEntry& entry = material_iterator->second;
    entry.batch_by_mesh.erase(batch.geometry.mesh().get());
    if (entry.batch_by_mesh.empty()) materials_.erase(material_iterator);
  } else {
    animated_batches_.erase(batch.parts);
    for (const AnimatedPart& part : batch.parts) release(part.batch);
  }
  batches_[index].reset();
  indices_.release(index);
}

}  // namespace orrery::detail::scene
