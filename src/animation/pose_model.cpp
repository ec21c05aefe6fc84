#include <orrery/animation/clips.hpp>

#include "animation/channel.hpp"
#include "animation/model_access.hpp"
#include "assets/model_desc.hpp"
#include "core/validate.hpp"

namespace orrery {

Model pose_model(Model model, NameOrIndex clip, double time) {
  using namespace detail;
  using namespace detail::animation;
  const AnimationClip& selected_clip = model.clips[find_clip(model.clips, clip)];
  validate_range("time", time, Interval::finite(), "s");
  assets::ModelDesc desc{prepare_nodes(model),
                         std::move(model.meshes),
                         std::move(model.attachments),
                         std::move(model.skins),
                         {}};
  for (const Curve& curve : list_curves(selected_clip, desc.nodes))
    curve.apply(time, desc.nodes[curve.channel().node]);
  for (Attachment& attachment : desc.attachments) {
    if (attachment.is_deformable) attachment.mesh += static_cast<std::uint32_t>(desc.meshes.size());
  }
  std::ranges::move(model.bind_meshes, std::back_inserter(desc.meshes));

  Model posed = assets::build_model(std::move(desc), {});
  model.meshes = std::move(posed.meshes);
  model.instances = std::move(posed.instances);
  model.parts = std::move(posed.parts);
  model.nodes = std::move(posed.nodes);
  model.attachments = {};
  model.bind_meshes = {};
  model.skins = {};
  model.clips = {};
  return model;
}

}  // namespace orrery
