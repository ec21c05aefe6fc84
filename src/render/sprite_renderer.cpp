#include "render/sprite_renderer.hpp"

#include "assets/image/resample.hpp"
#include "core/assert.hpp"
#include "core/format.hpp"
#include "render/frame_block.hpp"

namespace orrery::detail::render {
namespace {

/// The minimum value of GL_MAX_3D_TEXTURE_SIZE in OpenGL 4.1.
constexpr int max_slices = 2048;
constexpr double max_texels = 64e6;

/// Uploads `frame`, resampled to `size`, and its mip chain to `slice` of the bound 3D texture.
void upload_slice(const Image& frame, const glm::ivec2& size, int slice) {
  Image source;
  for (int level = 0; std::min(size.x, size.y) >> level > 0; ++level) {
    const Image& from = level < 2 ? frame : source;
    const glm::dvec2 source_size(from.width, from.height);
    const Image copy = assets::resample(from, {0, 0}, source_size, size >> level, true);
    glTexSubImage3D(GL_TEXTURE_3D, 0, level == 0 ? 0 : size.x,
                    level == 0 ? 0 : size.y - (size.y >> (level - 1)), slice, copy.width, copy.height, 1,
                    GL_RGBA, GL_UNSIGNED_BYTE, copy.pixels.data());
    if (level > 0) source = assets::resample(from, {0, 0}, source_size, size >> level, false);
  }
}

}  // namespace

std::vector<SpriteRenderer::Frames> SpriteRenderer::select_flipbooks(
    std::span<const std::optional<Animation>> animations) const {
  std::vector<Frames> selected;
  std::set<const void*> in_use;
  double slices = 0;
  double side = 0;
  const auto accumulate = [&](const std::vector<Image>& frames) {
    slices += static_cast<double>(frames.size() + 1);
    side = std::max<double>(side, std::max(frames[0].width, frames[0].height));
  };
  for (const std::optional<Animation>& animation : animations) {
    if (animation && in_use.insert(animation->flipbook.frames().get()).second)
      accumulate(*selected.emplace_back(animation->flipbook.frames()));
  }
  if (selected.size() > max_slices / 2)
    throw_error("a scene's sprites must use at most {} flipbooks, got {}", max_slices / 2, selected.size());
  // Retain a few unused flipbooks, so that a recurring effect does not rebuild the texture each time, but
  // only while that cannot reduce the quality of those in use.
  for (const auto& [address, slot] : slots_) {
    const Frames idle = slot.frames.lock();
    if (!idle || in_use.contains(address)) continue;
    accumulate(*idle);
    if (selected.size() >= 16 || slices > max_slices - 32 || 1.5 * side * side * slices > max_texels) break;
    selected.push_back(idle);
  }
  return selected;
}

void SpriteRenderer::fill_texture(std::span<const Frames> selected) {
  std::size_t frames = 0;
  for (const Frames& images : selected) frames += images->size();
  const double retained_fraction =
      std::min(1.0, static_cast<double>(max_slices - 2 * selected.size()) / static_cast<double>(frames));
  if (retained_fraction < 1)
    capabilities_.report_fallback("left out frames of flipbooks: together they have over 2,000");
  std::map<const void*, FlipbookSlot> slots;
  glm::ivec3 extent(1, 1, 0);
  for (const Frames& images : selected) {
    const int slices = std::max(static_cast<int>(retained_fraction * static_cast<double>(images->size())), 1);
    slots[images.get()] = {images, {images->front().width, images->front().height}, extent.z, slices};
    extent.z += slices + 1;
  }
  ORRERY_ASSERT(extent.z <= max_slices);
  const double side = std::min(
      {1024.0, capabilities_.device.limits.texture_size / 1.5, std::sqrt(max_texels / 1.5 / extent.z)});
  for (auto& [address, slot] : slots) {
    if (const int longest = std::max(slot.size.x, slot.size.y); longest > side) {
      capabilities_.report_fallback("shrank the frames of a flipbook, to fit the sprites' texture");
      slot.size = glm::max(glm::dvec2(slot.size) * (side / longest), 1.0);
    }
    extent = glm::max(extent, {slot.size.x * 3 / 2, slot.size.y, 0});
  }

  slots_.clear();
  gl::bind(0, GL_TEXTURE_3D, frames_);
  glTexImage3D(GL_TEXTURE_3D, 0, GL_SRGB8_ALPHA8, extent.x, extent.y, extent.z, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               nullptr);
  glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  gl::check_memory("the sprites' frames");
  for (const Frames& images : selected) {
    const FlipbookSlot& slot = slots.at(images.get());
    // The first frame is repeated after the last, so that a looping animation can blend into it.
    for (int slice = 0; slice <= slot.slices; ++slice)
      upload_slice((*images)[slice % slot.slices * images->size() / slot.slices], slot.size,
                   slot.first_slice + slice);
  }
  slots_ = std::move(slots);
}

bool SpriteRenderer::prepare(const SpriteList& list, const FrameContext& frame, Features pass) {
  for (const auto& [limit, needed] :
       {std::pair(&Limits::varying_floats, 24),
        {&Limits::texture_units, 2 + 2 * std::popcount(pass & (feature::layer_test | feature::slab_test))},
        {&Limits::buffer_texels, 3 * static_cast<int>(list.animations().size())}}) {
    if (capabilities_.clamp_to_limit(limit, needed, "left out the sprites") < needed) return false;
  }
  const auto is_missing = [&](const std::optional<Animation>& animation) {
    if (!animation) return false;
    const auto slot = slots_.find(animation->flipbook.frames().get());
    return slot == slots_.end() || slot->second.frames.expired();
  };
  if (std::ranges::any_of(list.animations(), is_missing)) fill_texture(select_flipbooks(list.animations()));
  table_.clear();
  for (const std::optional<Animation>& animation : list.animations()) {
    table_.resize(table_.size() + 3, glm::vec4(0));
    if (!animation) continue;
    const FlipbookSlot& slot = slots_.at(animation->flipbook.frames().get());
    const auto frames = static_cast<float>(animation->flipbook.frames()->size());
    const auto slices = static_cast<float>(slot.slices);
    const bool wraps = (animation->loop && animation->frames_per_second > 0) || frames == 1;
    table_.end()[-3] = {slot.size, slot.first_slice, wraps ? slices / frames : (slices - 1) / (frames - 1)};
    if (animation->axis) table_.end()[-2] = {glm::normalize(*animation->axis), 1};
    table_.back() = {animation->softness, 1 - animation->additive, 0, 0};
  }
  table_texture_.fill(table_unit, GL_RGBA32F, std::span<const glm::vec4>(table_));
  // Orphaning megabytes each frame costs more in page faults than the rest of the pass, so the buffers are
  // used round-robin.
  std::ranges::rotate(instances_, instances_.begin() + 1);
  instances_[0].write<SpriteList::Instance>(
      list.instances().size(), "the sprites",
      [&](std::span<SpriteList::Instance> output) { std::ranges::copy(list.instances(), output.begin()); });

  const Features fog_features =
      select_features((pass & feature::fog) != 0, feature::fog | feature::orthographic);
  const Features order_features =
      select_features((pass & (feature::layer_test | feature::slab_test)) != 0,
                      feature::layer_test | feature::slab_test | feature::multisample);
  program_ = &programs_.use_program(
      ProgramKind::sprite, (pass & (fog_features | order_features)) | select_tone_mapping(frame.settings) |
                               select_features(frame.settings.bloom > 0, feature::bloom));
  glUniform1f(program_->locate("pixels_per_unit"),
              static_cast<float>(frame.size.y / (2 * frame.half_height(1))));
  return true;
}

void SpriteRenderer::draw(std::size_t first, std::size_t last) const {
  if (first == last) return;
  ORRERY_ASSERT(first < last && program_ != nullptr);
  program_->use();
  gl::bind(source_unit, GL_TEXTURE_3D, frames_);
  glEnablei(GL_BLEND, 0);
  glBlendFuncSeparatei(0, GL_ONE, GL_ONE_MINUS_SRC1_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glDisable(GL_CULL_FACE);
  glBindVertexArray(array_);
  glBindBuffer(GL_ARRAY_BUFFER, instances_[0]);
  for (GLuint attribute = 0; attribute < 3; ++attribute) {
    constexpr std::size_t stride = sizeof(SpriteList::Instance);
    glVertexAttribPointer(attribute, 4, attribute == 2 ? GL_HALF_FLOAT : GL_FLOAT, GL_FALSE, stride,
                          gl::to_buffer_offset(first * stride + attribute * sizeof(glm::vec4)));
    glEnableVertexAttribArray(attribute);
    glVertexAttribDivisor(attribute, 1);
  }
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(last - first));
}

}  // namespace orrery::detail::render
