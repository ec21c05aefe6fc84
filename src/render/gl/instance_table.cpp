#include "render/gl/instance_table.hpp"

#include "render/frame_block.hpp"
#include "scene/visibility/instance_records.hpp"

namespace orrery::detail::render {

using scene::InstanceRecord;

void InstanceTable::reserve(std::size_t record_count, const DeviceCapabilities& capabilities) {
  constexpr std::size_t texels_per_record = sizeof(InstanceRecord) / sizeof(glm::vec4);
  const std::size_t max_capacity = std::max(capabilities.device.limits.buffer_texels, 0) / texels_per_record;
  if (record_count > max_capacity) {
    capabilities.throw_buffer_too_large(format_text("the transforms of {} objects", record_count),
                                        record_count * texels_per_record);
  }
  const std::size_t capacity = std::min(record_count + record_count / 8 + 256, max_capacity);
  if (record_count <= capacity_ && capacity_ <= 4 * capacity) return;
  capacity_ = 0;  // Forces another attempt if the allocation throws.
  uploaded_segments_ = {};
  glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(capacity * sizeof(InstanceRecord)), nullptr,
               GL_STATIC_DRAW);
  gl::check_memory("the objects' transforms");
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, table_.buffer);
  capacity_ = capacity;
}

void InstanceTable::update(const scene::SceneState& scene, const DeviceCapabilities& capabilities) {
  // Limits the staging buffer to 8 MiB.
  constexpr std::size_t max_copy_count = 1 << 17;
  const auto segments = scene.spheres.list_segments();
  gl::bind(instances_unit, GL_TEXTURE_BUFFER, table_.texture);
  glBindBuffer(GL_TEXTURE_BUFFER, table_.buffer);
  reserve(segments.back().first_position + segments.back().size, capabilities);
  // If an upload throws, the next call starts again.
  const auto old_segments = std::exchange(uploaded_segments_, {});
  for (std::uint32_t container = 0; container < segments.size(); ++container) {
    const SphereIndex::Segment& segment = segments[container];
    if (segment == old_segments[container]) continue;
    for (std::size_t first = 0; first < segment.size; first += max_copy_count) {
      const std::size_t count = std::min(max_copy_count, segment.size - first);
      staging_.write<InstanceRecord>(
          count, "the objects' transforms", [&](std::span<InstanceRecord> records) {
            write_instance_records(
                scene, std::span(scene.spheres.get_spheres(container).ids).subspan(first, count), records);
          });
      glCopyBufferSubData(GL_ARRAY_BUFFER, GL_TEXTURE_BUFFER, 0,
                          static_cast<GLintptr>((segment.first_position + first) * sizeof(InstanceRecord)),
                          static_cast<GLsizeiptr>(count * sizeof(InstanceRecord)));
    }
  }
  uploaded_segments_ = segments;
}

}  // namespace orrery::detail::render
