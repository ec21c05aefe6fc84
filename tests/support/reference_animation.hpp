// A direct double-precision transcription of the glTF 2.0 animation formulas, independent of the library, and
// generated models to apply it to.
#pragma once

#include <orrery/assets/model.hpp>

#include "support/random.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace orrery::test {

using Property = AnimationChannel::Property;
using Interpolation = AnimationChannel::Interpolation;

inline glm::dquat make_unit_quaternion(const std::vector<double>& xyzw) {
  return glm::normalize(glm::dquat(xyzw[3], xyzw[0], xyzw[1], xyzw[2]));
}

/// Returns the components of `channel` at `time`. A rotation is not normalised.
inline std::vector<double> sample_channel(const AnimationChannel& channel, double time) {
  const bool is_cubic = channel.interpolation == Interpolation::cubic;
  const std::size_t width = channel.values.size() / channel.times.size() / (is_cubic ? 3 : 1);
  const auto get = [&](std::size_t key, int part = 1) {
    const auto first = channel.values.begin() + (is_cubic ? 3 * key + part : key) * width;
    return std::vector<double>(first, first + width);
  };
  std::size_t next = 0;
  while (next < channel.times.size() && channel.times[next] <= time) ++next;
  if (next == 0) return get(0);
  std::vector<double> a = get(next - 1);
  if (next == channel.times.size() || channel.interpolation == Interpolation::step) return a;
  const std::vector<double> b = get(next);
  const double duration = double{channel.times[next]} - channel.times[next - 1];
  const double t = (time - channel.times[next - 1]) / duration;
  if (!is_cubic && channel.property == Property::rotation) {
    const glm::dquat q = glm::slerp(make_unit_quaternion(a), make_unit_quaternion(b), t);
    return {q.x, q.y, q.z, q.w};
  }
  for (std::size_t i = 0; i < width; ++i) {
    a[i] = is_cubic
               ? (2 * t * t * t - 3 * t * t + 1) * a[i] +
                     duration * (t * t * t - 2 * t * t + t) * get(next - 1, 2)[i] +
                     (-2 * t * t * t + 3 * t * t) * b[i] + duration * (t * t * t - t * t) * get(next, 0)[i]
               : (1 - t) * a[i] + t * b[i];
  }
  return a;
}

inline std::vector<ModelNode> sample_clip(const Model& model, std::size_t clip, double time) {
  std::vector<ModelNode> nodes = model.nodes;
  for (const AnimationChannel& channel : model.clips[clip].channels) {
    const std::vector<double> value = sample_channel(channel, time);
    ModelNode& node = nodes[channel.node];
    if (channel.property == Property::translation) node.translation = {value[0], value[1], value[2]};
    if (channel.property == Property::rotation) node.rotation = make_unit_quaternion(value);
    if (channel.property == Property::scale) node.scale = {value[0], value[1], value[2]};
    if (channel.property == Property::morph_weights) node.morph_weights.assign(value.begin(), value.end());
  }
  return nodes;
}

/// Returns the pose that is `fraction` of the way from `a` to `b`. Their nodes must have equally many
/// weights.
inline std::vector<ModelNode> blend_poses(std::vector<ModelNode> a, const std::vector<ModelNode>& b,
                                          double fraction) {
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i].translation = glm::mix(a[i].translation, b[i].translation, fraction);
    a[i].scale = glm::mix(a[i].scale, b[i].scale, fraction);
    const double signed_fraction = glm::dot(a[i].rotation, b[i].rotation) < 0 ? -fraction : fraction;
    a[i].rotation = glm::normalize(a[i].rotation * (1 - fraction) + b[i].rotation * signed_fraction);
    for (std::size_t k = 0; k < a[i].morph_weights.size(); ++k)
      a[i].morph_weights[k] = glm::mix(a[i].morph_weights[k], b[i].morph_weights[k], fraction);
  }
  return a;
}

inline const Mesh& get_attached_mesh(const Model& model, const Attachment& attachment) {
  return attachment.is_deformable ? model.bind_meshes[attachment.mesh] : model.meshes[attachment.mesh];
}

/// Morphs vertex `i` of `mesh` by `weights`, and skins it unless `joints` is empty.
inline glm::dvec4 deform_vertex(const Mesh& mesh, std::size_t i, const std::vector<float>& weights,
                                const std::vector<glm::dmat4>& joints) {
  glm::dvec4 position(mesh.positions[i], 1);
  for (std::size_t k = 0; k < mesh.morph_targets.size(); ++k) {
    const double weight = k < weights.size() ? weights[k] : mesh.morph_targets[k].default_weight;
    position += weight * glm::dvec4(mesh.morph_targets[k].positions[i], 0);
  }
  glm::dvec4 sum(0);
  for (std::size_t k = 0; !joints.empty() && k < 4 * mesh.joint_sets.size(); ++k) {
    const JointSet& set = mesh.joint_sets[k / 4];
    if (const double weight = set.weights[i][k % 4]; weight > 0)
      sum += weight * (joints[set.joints[i][k % 4]] * position);
  }
  return sum.w > 0 ? sum / sum.w : position;
}

/// Returns the vertices of every attachment of `model`, in order, with its nodes replaced by `nodes`.
inline std::vector<glm::dvec3> deform_model(const Model& model, const std::vector<ModelNode>& nodes) {
  std::vector<glm::dmat4> world;
  for (const ModelNode& node : nodes) {
    const glm::dmat4 local =
        node.matrix.value_or(glm::translate(glm::dmat4(1), node.translation) * glm::mat4_cast(node.rotation) *
                             glm::scale(glm::dmat4(1), node.scale));
    world.push_back(node.parent ? world[*node.parent] * local : local);
  }
  std::vector<glm::dvec3> vertices;
  for (const Attachment& attachment : model.attachments) {
    const Mesh& mesh = get_attached_mesh(model, attachment);
    const std::vector<float>& weights = nodes[attachment.node].morph_weights;
    const glm::dmat4 placement =
        attachment.skin ? attachment.transform : world[attachment.node] * attachment.transform;
    std::vector<glm::dmat4> joints;
    if (attachment.skin) {
      const Skin& skin = model.skins[*attachment.skin];
      for (std::size_t j = 0; j < skin.joints.size(); ++j)
        joints.push_back(world[skin.joints[j]] * skin.inverse_bind_matrices[j]);
    }
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
      vertices.emplace_back(placement * deform_vertex(mesh, i, weights, joints));
    }
  }
  return vertices;
}

inline AnimationChannel make_random_channel(Random& random, std::uint32_t node, Property property,
                                            double size) {
  AnimationChannel channel{node, property, static_cast<Interpolation>(random.index(3))};
  // Some channels share their times, some start late, and some repeat a time.
  channel.times = {0, 0.5F, 1};
  if (random.index(2) == 0) {
    channel.times.resize(1 + random.index(5));
    for (float& time : channel.times) time = static_cast<float>(random.index(16)) / 16;
    std::ranges::sort(channel.times);
  }
  for (std::size_t i = 0; i < channel.times.size() * (channel.interpolation == Interpolation::cubic ? 3 : 1);
       ++i) {
    const glm::quat q = random.rotation();
    const glm::vec3 v = property == Property::scale
                            ? 1.0 + 0.4 * random.in_cube()
                            : random.in_cube() * (property == Property::translation ? size : 1.5);
    channel.values.append_range(property == Property::rotation ? std::vector{q.x, q.y, q.z, q.w}
                                                               : std::vector{v.x, v.y, v.z});
  }
  return channel;
}

/// Returns 60 vertices with up to eight influences, or none, from `joint_count` joints, and three morph
/// targets.
inline Mesh make_random_bind_mesh(Random& random, std::size_t joint_count, double size) {
  Mesh mesh;
  mesh.joint_sets.resize(2);
  mesh.morph_targets.resize(3);
  for (int i = 0; i < 60; ++i) {
    mesh.positions.emplace_back(size * random.in_cube());
    for (MorphTarget& target : mesh.morph_targets)
      target.positions.emplace_back(0.3 * size * random.in_cube());
    std::array<double, 8> weights{};
    double sum = 0;
    for (std::size_t k = random.index(9); k-- > 0;) sum += weights[k] = random.log_uniform(1e-3, 1);
    for (std::size_t set = 0; set < 2; ++set) {
      auto& joints = mesh.joint_sets[set].joints.emplace_back();
      auto& set_weights = mesh.joint_sets[set].weights.emplace_back();
      for (int k = 0; k < 4; ++k) {
        joints[k] = random.index(joint_count);
        set_weights[k] = sum > 0 ? weights[4 * set + k] / sum : 0;
      }
    }
  }
  return mesh;
}

/// Returns a model about `size` across with two clips of every kind of channel. It has non-uniform and
/// negative scales, a sheared node, and skinned, morphed and rigid meshes.
inline Model make_random_animated_model(Random& random, double size = 1) {
  constexpr std::uint32_t node_count = 13;
  constexpr std::uint32_t sheared_node = 2;
  const auto make_transform = [&] {
    glm::dmat4 transform(glm::dmat3(1) +
                         0.4 * glm::dmat3(random.in_cube(), random.in_cube(), random.in_cube()));
    transform[3] = {size * random.in_cube(), 1};
    return transform;
  };
  Model model;
  Skin& skin = model.skins.emplace_back();
  model.clips = {{"first"}, {"second"}};
  for (std::uint32_t i = 0; i < node_count; ++i) {
    ModelNode& node = model.nodes.emplace_back("node" + std::to_string(i));
    if (i > 0) node.parent = random.index(i);
    node.translation = size * random.in_cube();
    node.rotation = random.rotation();
    node.scale = (1.0 + 0.4 * random.in_cube()) * (random.index(4) == 0 ? -1.0 : 1.0);
    skin.joints.push_back(i);
    skin.inverse_bind_matrices.push_back(make_transform());
    for (AnimationClip& clip : model.clips) {
      for (const Property property : {Property::translation, Property::rotation, Property::scale}) {
        if (i != sheared_node && random.index(3) > 0)
          clip.channels.push_back(make_random_channel(random, i, property, size));
      }
    }
  }
  model.nodes[sheared_node].matrix = make_transform();
  for (const std::uint32_t node : {3U, 7U}) {
    model.nodes[node].morph_weights = {0.5F, 0, -0.25F};
    for (AnimationClip& clip : model.clips)
      clip.channels.push_back(make_random_channel(random, node, Property::morph_weights, size));
  }
  model.bind_meshes.push_back(make_random_bind_mesh(random, node_count - 1, size));
  model.meshes.push_back({model.bind_meshes[0].positions, {}});
  model.attachments = {{.node = 3, .skin = 0, .is_deformable = true},
                       {.node = 7, .skin = 0, .transform = make_transform(), .is_deformable = true},
                       {.node = 7, .transform = make_transform(), .is_deformable = true},
                       {.node = 12, .transform = make_transform()}};
  return model;
}

}  // namespace orrery::test
