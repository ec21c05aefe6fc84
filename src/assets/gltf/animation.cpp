// Sections 3.7.3 and 3.11 of the glTF 2.0 specification: skins and animations.
#include "assets/gltf/animation.hpp"

#include "assets/gltf/accessor.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets {
namespace {

struct AnimatedProperty {
  std::string_view path;
  AnimationChannel::Property property;
  int component_count;
};

/// Returns the property that `channel` animates, or null if it is not one of a node's own.
const AnimatedProperty* find_animated_property(const GltfValue& channel) {
  using enum AnimationChannel::Property;
  static constexpr std::array<AnimatedProperty, 4> properties{{{"translation", translation, 3},
                                                               {"rotation", rotation, 4},
                                                               {"scale", scale, 3},
                                                               {"weights", morph_weights, 1}}};
  const auto* match =
      std::ranges::find(properties, channel["target"]["path"].text(), &AnimatedProperty::path);
  return match != properties.end() && channel["target"]["node"] ? match : nullptr;
}

AnimationChannel::Interpolation read_interpolation(const GltfValue& sampler) {
  const std::string_view name = sampler["interpolation"].text();
  if (name.empty() || name == "LINEAR") return AnimationChannel::Interpolation::linear;
  if (name == "STEP") return AnimationChannel::Interpolation::step;
  if (name == "CUBICSPLINE") return AnimationChannel::Interpolation::cubic;
  throw_error("{} is not a glTF interpolation", quote_for_message(name));
}

GltfValue get_sampler(const GltfValue& animation, const GltfValue& channel) {
  return animation["samplers"].item(channel["sampler"].index(), "animation sampler");
}

std::uint32_t map_node_index(const GltfValue& value, std::span<const std::uint32_t> node_indices,
                             const char* item_name) {
  const int index = value.index();
  if (index < 0 || index >= std::ssize(node_indices))
    throw_error("{} index {} is out of range: there are {}", item_name, index, node_indices.size());
  return node_indices[index];
}

}  // namespace

Skin read_skin(GltfDocument& document, int index, std::span<const std::uint32_t> node_indices) {
  const GltfValue source = document.root()["skins"].item(index, "skin");
  Skin skin{std::string(source["name"].text()), {}, {}};
  for (const GltfValue& joint : source["joints"].items())
    skin.joints.push_back(map_node_index(joint, node_indices, "joint node"));
  skin.inverse_bind_matrices.resize(skin.joints.size(), glm::dmat4(1));
  if (const int accessor = source["inverseBindMatrices"].index(); accessor >= 0) {
    const GltfAccessor matrices(document, accessor, 16);
    matrices.require_size(skin.joints.size());
    for (std::size_t i = 0; i < skin.joints.size(); ++i) skin.inverse_bind_matrices[i] = matrices.mat4(i);
  }
  return skin;
}

std::size_t count_keyframe_values(const GltfDocument& document) {
  std::size_t count = 0;
  for (const GltfValue& animation : document.root()["animations"].items()) {
    for (const GltfValue& channel : animation["channels"].items()) {
      const AnimatedProperty* property = find_animated_property(channel);
      if (property == nullptr) continue;
      const GltfValue sampler = get_sampler(animation, channel);
      count += get_accessor_count(document, sampler["input"].index()) +
               get_accessor_count(document, sampler["output"].index()) * property->component_count;
    }
  }
  return count;
}

std::vector<AnimationClip> read_clips(GltfDocument& document, std::span<const std::uint32_t> node_indices) {
  std::vector<AnimationClip> clips;
  for (const GltfValue& animation : document.root()["animations"].items()) {
    AnimationClip clip{std::string(animation["name"].text())};
    if (clip.name.empty()) clip.name = format_text("animation {}", clips.size());
    for (const GltfValue& channel : animation["channels"].items()) {
      const AnimatedProperty* property = find_animated_property(channel);
      if (property == nullptr) {
        // The channels of KHR_animation_pointer are reported as that extension.
        if (const std::string_view path = channel["target"]["path"].text(); path != "pointer") {
          document.add_warning("an animation channel of " + quote_for_message(path) +
                               " is ignored: it targets no property of a node");
        }
        continue;
      }
      const GltfValue sampler = get_sampler(animation, channel);
      clip.channels.push_back(
          {map_node_index(channel["target"]["node"], node_indices, "animated node"), property->property,
           read_interpolation(sampler), GltfAccessor(document, sampler["input"].index(), 1).read_floats(),
           GltfAccessor(document, sampler["output"].index(), property->component_count).read_floats()});
    }
    clips.push_back(std::move(clip));
  }
  return clips;
}

}  // namespace orrery::detail::assets
