#include "render/mesh_renderer.hpp"

#include "core/assert.hpp"
#include "scene/visibility/instance_records.hpp"

namespace orrery::detail::render {
namespace {

gl::Blending select_blending(Features features) {
  if (has_refraction(features)) return gl::Blending::transmissive;
  if ((features & feature::alpha_blend) == 0) return gl::Blending::none;
  return (features & feature::unlit) != 0 ? gl::Blending::unlit : gl::Blending::lit;
}

/// Points the instance attribute of the bound vertex array at element `first` of the bound array buffer.
void set_first_instance(std::size_t first) {
  glVertexAttribIPointer(instance_attribute, 1, GL_INT, 0, gl::to_buffer_offset(first * sizeof(GLint)));
}

/// Returns `MeshRenderer::Call::state_key`. Calls that `DeferredShading` can shade come first.
std::pair<std::uint64_t, std::uint64_t> make_state_key(const DrawList::Draw& draw,
                                                       const MaterialBinding& binding, const MeshPage& page,
                                                       GLenum mode) {
  static_assert(GL_POINTS < 8 && GL_LINES < 8 && GL_TRIANGLES < 8);
  // Most materials have the same depth-only program, and it has no inputs.
  const bool has_inputs = (binding.features & (feature::surface | feature::user_vertex_code)) != 0;
  return {select_features(!DeferredShading::can_shade(binding), 1ULL << 63U) | binding.features,
          std::uint64_t{has_inputs ? draw.material_id : 0} << 32U | page.id << 4U |
              (draw.mirrored ? 8U : 0U) | mode};
}

}  // namespace

std::size_t count_triangles(std::span<const DrawList::Draw> draws) {
  std::size_t count = 0;
  for (const DrawList::Draw& draw : draws) {
    const Geometry& geometry = *draw.geometry;
    count +=
        draw.count *
        (draw.level == 0 ? geometry.mesh()->triangles : geometry.levels()[draw.level - 1].triangles).size();
  }
  return count;
}

void MeshRenderer::collect(const Scene& scene, std::span<const scene::ViewQuery> queries) {
  const std::shared_ptr<const scene::SceneState> state = scene::get_updated_state(scene);
  resources_.bind_instance_table(state);
  batch_meshes_.assign(state->batches.slot_count(), nullptr);
  visibility_.collect(*state, queries);
  instances_.write<std::uint32_t>(
      visibility_.instance_count(), "the visible objects",
      [&](std::span<std::uint32_t> output) { visibility_.write_instances(output); });
}

void MeshRenderer::upload_view(FrameBlock block, const glm::dvec3& eye) {
  block.camera_position = {eye, block.camera_position.w};
  block.camera_position_low = {scene::compute_low_part(eye), 0};
  gl::stream_buffer<FrameBlock>(GL_UNIFORM_BUFFER, frame_block_buffer_, std::span(&block, 1));
  bind_frame_block();
}

void MeshRenderer::collect_calls(std::span<const DrawList::Draw> draws, Features pass, Order order) {
  calls_.clear();
  // Points and lines cast no shadows and no ambient occlusion.
  const bool has_points_and_lines =
      (pass & (feature::depth_only | feature::depth_peeling)) != feature::depth_only;
  for (const DrawList::Draw& draw : draws) {
    if (batch_meshes_[draw.batch] == nullptr)
      batch_meshes_[draw.batch] = &resources_.get_mesh(*draw.geometry);
    const DeviceMesh& mesh = *batch_meshes_[draw.batch];
    const auto add_call = [&](const DeviceMesh::Range& range, Features features) {
      features |= select_features(draw.binding != nullptr, feature::deformed);
      const MaterialBinding& binding =
          resources_.get_material_binding(*draw.material, *draw.geometry, mesh.attributes, features);
      calls_.push_back(
          {&draw, &mesh.page(), &binding, &range, make_state_key(draw, binding, mesh.page(), range.mode)});
    };
    ORRERY_ASSERT(draw.level < mesh.levels.size());
    if (mesh.levels[draw.level].index_count > 0) add_call(mesh.levels[draw.level], pass);
    if (!has_points_and_lines) continue;
    for (const DeviceMesh::Range& range : mesh.points_and_lines)
      add_call(range, pass | feature::points_or_lines);
  }
  // The key is independent of the other visible objects, so the order of coplanar surfaces does not flicker.
  if (order == Order::by_state)
    std::ranges::sort(calls_, {}, [](const Call& call) { return std::tie(call.state_key, call.draw); });
}

std::size_t MeshRenderer::draw(std::span<const DrawList::Draw> draws, Features pass, Order order) {
  collect_calls(draws, pass, order);
  return submit(calls_, false);
}

std::size_t MeshRenderer::count_deferrable_triangles(std::span<const DrawList::Draw> draws, Features pass) {
  collect_calls(draws, pass, Order::unsorted);
  std::size_t triangles = 0;
  for (const Call& call : calls_) {
    if (DeferredShading::can_shade(*call.binding))
      triangles += std::size_t{call.draw->count} * call.range->index_count / 3;
  }
  return triangles;
}

std::size_t MeshRenderer::draw_deferred(std::span<const DrawList::Draw> draws, Features pass,
                                        const Target& target, const glm::vec3& background) {
  collect_calls(draws, pass, Order::by_state);
  const std::span<const Call> calls = calls_;
  std::size_t deferred_count = 0;
  for (std::size_t material_count = 0;
       deferred_count < calls.size() && DeferredShading::can_shade(*calls[deferred_count].binding);
       ++deferred_count) {
    if ((deferred_count == 0 || calls[deferred_count].binding != calls[deferred_count - 1].binding) &&
        ++material_count > DeferredShading::max_materials)
      break;
  }
  ORRERY_ASSERT(deferred_count > 0);
  deferred_.begin(target, calls[0].binding->features);
  const std::size_t triangles = submit(calls.first(deferred_count), true);
  deferred_.finish(target, background);
  return triangles + submit(calls.subspan(deferred_count), false);
}

void MeshRenderer::apply_state(const Call& call, const Call* previous, bool deferred) {
  const MaterialBinding& binding = *call.binding;
  if (previous == nullptr || binding.program != previous->binding->program) {
    if (!deferred) binding.program->use();
    gl::enable(GL_CULL_FACE, (binding.features & feature::double_sided) == 0);
    gl::set_blending(select_blending(binding.features));
  }
  if (previous == nullptr || &binding != previous->binding)
    deferred ? deferred_.use_material(binding) : binding.apply();
  if (previous == nullptr || call.page != previous->page) {
    glBindVertexArray(call.page->array);
    if (has_multi_draw_) set_first_instance(0);
  }
  if (previous == nullptr || call.draw->mirrored != previous->draw->mirrored)
    glFrontFace(call.draw->mirrored ? GL_CW : GL_CCW);
  if (call.draw->binding == nullptr) return;
  const Geometry& geometry = *call.draw->geometry;
  resources_.get_deformation(geometry).apply(
      *call.draw->binding, resources_.get_mesh(geometry).levels[0].base_vertex, binding.deformation_location);
}

void MeshRenderer::execute_commands(const Call& call, std::size_t first, std::size_t count) const {
  const GLenum mode = call.range->mode;
  const GLenum index_type = call.page->index_type;
  if (has_multi_draw_) {
    return glMultiDrawElementsIndirect(mode, index_type,
                                       gl::to_buffer_offset(first * sizeof(IndirectCommand)),
                                       static_cast<GLsizei>(count), 0);
  }
  const std::size_t index_size = index_type == GL_UNSIGNED_SHORT ? 2 : 4;
  for (const IndirectCommand& command : std::span(commands_).subspan(first, count)) {
    set_first_instance(command.first_instance);
    glDrawElementsInstancedBaseVertex(mode, static_cast<GLsizei>(command.index_count), index_type,
                                      gl::to_buffer_offset(command.first_index * index_size),
                                      static_cast<GLsizei>(command.instance_count), command.base_vertex);
  }
}

std::size_t MeshRenderer::submit(std::span<const Call> calls, bool deferred) {
  if (calls.empty()) return 0;
  std::size_t triangles = 0;
  commands_.clear();
  for (const Call& call : calls) {
    const auto [first_index, index_count, base_vertex, mode] = *call.range;
    commands_.push_back({index_count, call.draw->count, first_index, base_vertex, call.draw->first});
    if (mode == GL_TRIANGLES) triangles += std::size_t{call.draw->count} * index_count / 3;
  }
  if (has_multi_draw_)
    gl::stream_buffer<IndirectCommand>(GL_DRAW_INDIRECT_BUFFER, command_buffer_, commands_);
  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  int units = 0;
  const Call* previous = nullptr;
  for (std::size_t first = 0, end = 0; first < calls.size(); first = end) {
    const Call& call = calls[first];
    // Each part of an animated model has its own uniforms.
    end = first + 1;
    while (call.draw->binding == nullptr && end < calls.size() && calls[end].state_key == call.state_key)
      ++end;
    apply_state(call, std::exchange(previous, &call), deferred);
    if (!call.binding->textures.empty()) units = std::max(units, call.binding->textures.back().unit + 1);
    execute_commands(call, first, end - first);
  }
  // A sampler object left bound would override the parameters of the caller's textures.
  for (int unit = 0; unit < units; ++unit) glBindSampler(unit, 0);
  return triangles;
}

}  // namespace orrery::detail::render
