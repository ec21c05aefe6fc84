// Inputs and checks that the FBX and COLLADA tests share.
#pragma once

#include "assets/model_reader_fixture.hpp"

namespace orrery::test {

/// One triangle, in a node translated by (0, 0, 10).
inline const std::string collada_triangle = R"(<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="1"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="shape"><mesh>
<source id="points"><float_array id="numbers" count="9">1 0 0 0 2 0 0 0 3</float_array>
<technique_common><accessor source="#numbers" count="3" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#vertices" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
<node id="n1" name="sail"><translate>0 0 10</translate><instance_geometry url="#shape"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
)";

inline const Positions translated_positions{{1, 0, 10}, {0, 2, 10}, {0, 0, 13}};
inline const Positions expected_z_up_mm_positions{{0.001, 0.01, 0}, {0, 0.01, -0.002}, {0, 0.013, 0}};

/// Returns the vertices of every instance of `model` in world space.
inline Positions get_world_positions(const Model& model) { return flatten(model).positions; }

inline std::uint32_t find_node(const Model& model, const std::string& name) {
  const auto node = std::ranges::find(model.nodes, name, &ModelNode::name);
  if (node == model.nodes.end()) throw std::runtime_error("the model has no node " + name);
  return static_cast<std::uint32_t>(node - model.nodes.begin());
}

/// Returns the nodes of `model` at `time` in `clip`, whose channels must be linear.
inline std::vector<ModelNode> sample_linear_clip(const Model& model, const AnimationClip& clip, float time) {
  std::vector nodes = model.nodes;
  for (const AnimationChannel& channel : clip.channels) {
    const std::size_t end = std::ranges::upper_bound(channel.times, time) - channel.times.begin();
    const std::size_t key = std::max<std::size_t>(end, 1) - 1;
    const std::size_t next = std::min(end, channel.times.size() - 1);
    const float fraction =
        key == next ? 0 : (time - channel.times[key]) / (channel.times[next] - channel.times[key]);
    const std::size_t width = channel.values.size() / channel.times.size();
    const std::span first = std::span(channel.values).subspan(key * width, width);
    const std::span second = std::span(channel.values).subspan(next * width, width);
    std::vector<float> mixed(width);
    for (std::size_t i = 0; i < width; ++i) mixed[i] = std::lerp(first[i], second[i], fraction);
    ModelNode& node = nodes.at(channel.node);
    using enum AnimationChannel::Property;
    if (channel.property != morph_weights) node.matrix.reset();
    switch (channel.property) {
      case translation: node.translation = {mixed[0], mixed[1], mixed[2]}; break;
      case scale: node.scale = {mixed[0], mixed[1], mixed[2]}; break;
      case morph_weights: node.morph_weights = mixed; break;
      case rotation:
        node.rotation = glm::slerp(glm::dquat(first[3], first[0], first[1], first[2]),
                                   glm::dquat(second[3], second[0], second[1], second[2]), double{fraction});
    }
  }
  return nodes;
}

/// Expects that, at `time` in the first clip, `point` of the node `name` is within 3e-3 of `expected`.
inline void expect_animated_point(const Model& model, const std::string& name, float time,
                                  const glm::dvec3& point, const glm::dvec3& expected) {
  const std::vector transforms = compute_world_transforms(sample_linear_clip(model, model.clips.at(0), time));
  const glm::dvec3 actual = transforms[find_node(model, name)] * glm::dvec4(point, 1);
  EXPECT_LT(glm::distance(actual, expected), 3e-3)
      << "at " << time << " s: " << testing::PrintToString(glm::vec3(actual));
}

class AuthoringFixture : public ModelReaderFixture {
 protected:
  Model read_with_animation(const std::string& name, const std::string& bytes) {
    return read_model(directory.write_file(name, bytes), {.animation = true});
  }
};

}  // namespace orrery::test
