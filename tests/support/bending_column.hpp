#pragma once

#include <orrery/animation.hpp>

namespace orrery::test {

/// Returns a model in the state in which a reader leaves it, with these nodes:
/// - "base" at the origin, and "elbow" at y = 1: the joints of "column", a skinned ellipsoid from y = 0 to 2;
/// - "hand", a box 1 above "elbow"; "hidden", a hidden box; and "plinth", a static box below the origin.
///
/// In 1 s, "bend" rotates "elbow" by 90 degrees about z, and "bulge" takes the column's morph weight to 1. In
/// "leap", "base" is at x = 10, and in "mirror" it has the scale (-1, 1, 1).
inline Model make_bending_column() {
  constexpr auto linear = AnimationChannel::Interpolation::linear;
  using enum AnimationChannel::Property;
  Model model;
  model.nodes = {{"base"},
                 {.name = "elbow", .parent = 0, .translation = {0, 1, 0}},
                 {.name = "hand", .parent = 1, .translation = {0, 1, 0}},
                 {"column"},
                 {.name = "plinth", .translation = {0, -0.3, 0}},
                 {.name = "hidden", .parent = 0, .translation = {0.8, 0.3, 0}, .visible = false}};
  glm::dmat4 elbow_inverse(1);
  elbow_inverse[3].y = -1;
  model.skins = {{"", {0, 1}, {glm::dmat4(1), elbow_inverse}}};
  model.clips = {{"bend", {{1, rotation, linear, {0, 1}, {0, 0, 0, 1, 0, 0, 1, 1}}}},
                 {"bulge", {{3, morph_weights, linear, {0, 1}, {0, 1}}}},
                 {"leap", {{0, translation, linear, {0}, {10, 0, 0}}}},
                 {"mirror", {{0, scale, linear, {0}, {-1, 1, 1}}}}};

  Mesh column = make_ball(1, 48);
  add_normals(column);
  column.joint_sets.resize(2);
  MorphTarget& target = column.morph_targets.emplace_back();
  for (std::size_t i = 0; i < column.positions.size(); ++i) {
    const glm::vec3 position = column.positions[i] * glm::vec3(0.3F, 1, 0.3F) + glm::vec3(0, 1, 0);
    const glm::vec3 round_normal = column.normals[i];
    column.positions[i] = position;
    column.normals[i] = glm::normalize(round_normal / glm::vec3(0.3F, 1, 0.3F));
    target.positions.emplace_back(position.x, 0, position.z);
    target.normals.push_back(round_normal - column.normals[i]);
    // The two influences are in different sets.
    const float weight = std::clamp(glm::smoothstep(0.7F, 1.3F, position.y), 0.0F, 1.0F);
    column.joint_sets[0].joints.emplace_back(0);
    column.joint_sets[0].weights.emplace_back(0, 1 - weight, 0, 0);
    column.joint_sets[1].joints.emplace_back(0, 0, 0, 1);
    column.joint_sets[1].weights.emplace_back(0, 0, 0, weight);
  }
  model.bind_meshes = {column};
  model.meshes = {make_box({0.4, 0.4, 0.4})};
  model.materials = {{.color = {0.8F, 0.3F, 0.2F, 1}}, {.color = {0.2F, 0.4F, 0.9F, 1}}};
  model.attachments = {{.node = 2, .material = 1},
                       {.node = 3, .material = 0, .skin = 0, .is_deformable = true},
                       {.node = 4, .material = 1},
                       {.node = 5, .material = 1}};
  // The first pose of "bend" is the default pose. Its first mesh is the box, which the attachments index.
  Model posed = pose_model(model, "bend", 0);
  model.meshes = std::move(posed.meshes);
  model.instances = std::move(posed.instances);
  model.parts = std::move(posed.parts);
  return model;
}

}  // namespace orrery::test
