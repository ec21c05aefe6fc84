// Draws a Crowd with OGRE 1.12's fastest technique for skeletal animation: HWInstancingVTF, without scene
// nodes. OGRE gets its best case: the visible meshes are merged into one, joints that move no vertex are
// removed, constant tracks are optimised away, rotations are interpolated linearly, and the bounds are a
// fixed sphere.
#include <orrery/animation.hpp>

#include "crowd.hpp"
#include "peers/ogre_context.hpp"
#include "support/reference_animation.hpp"

#include <format>
#include <set>

namespace orrery::bench {
namespace {

/// Returns the vertex shader for `weight_count` influences. Attribute uv<i> has the texture coordinates of
/// the rows of matrix i, and the one after those has the instance's offset.
std::string make_skinning_glsl(std::size_t weight_count) {
  std::string declarations;
  std::string statements;
  for (std::size_t i = 0; i < weight_count; ++i) {
    declarations += std::format("in vec4 uv{};\n", i);
    statements +=
        std::format("  rows += blendWeights[{0}] * fetch_rows(uv{0}, uv{1}.xy);\n", i, weight_count);
  }
  return declarations + std::format("in vec4 uv{};", weight_count) + R"(
in vec4 vertex, blendWeights;
in vec3 normal;
uniform sampler2D matrices;
uniform mat4 view_projection;
out vec3 world_position, world_normal;
out gl_PerVertex { vec4 gl_Position; };

mat3x4 fetch_rows(vec4 columns, vec2 offset) {
  return mat3x4(texture(matrices, offset + vec2(columns.x, 0.0)), texture(matrices, offset + vec2(columns.y, 0.0)),
                texture(matrices, offset + vec2(columns.z, 0.0)));
}

void main() {
  mat3x4 rows = mat3x4(0.0);
)" + statements +
         R"(
  world_position = vertex * rows;
  world_normal = vec4(normal, 0.0) * rows;
  gl_Position = view_projection * vec4(world_position, 1.0);
})";
}

Ogre::Quaternion to_ogre_quaternion(const glm::quat& rotation) {
  return {rotation.w, rotation.x, rotation.y, rotation.z};
}

/// The visible meshes of a model in their default pose.
struct MergedMesh {
  struct Influence {
    std::uint32_t vertex;
    std::uint32_t node;
    float weight;
  };

  explicit MergedMesh(const Model& model) {
    const Animator animator{Rig(model)};
    for (const std::uint32_t attachment : animator.get_visible_attachments())
      append(model, animator, attachment);
  }

  void append(const Model& model, const Animator& animator, std::uint32_t attachment_index) {
    const Attachment& attachment = model.attachments[attachment_index];
    Mesh source = test::get_attached_mesh(model, attachment);
    if (source.normals.empty()) add_normals(source);
    const auto first_vertex = static_cast<std::uint32_t>(mesh.positions.size());
    mesh.positions.resize(first_vertex + source.positions.size());
    animator.deform_positions(attachment_index, source, std::span(mesh.positions).subspan(first_vertex));
    const glm::mat3x4 rows =
        animator.get_matrices()[animator.get_rig().get_bindings()[attachment_index].main_matrix];
    for (const glm::vec3& normal : source.normals) mesh.normals.push_back(glm::vec4(normal, 0) * rows);
    for (const glm::uvec3& triangle : source.triangles) mesh.triangles.push_back(triangle + first_vertex);
    // A rigid mesh needs no bone of its own, because no clip moves it relative to its parent.
    const std::uint32_t rigid_node = model.nodes[attachment.node].parent.value_or(attachment.node);
    for (std::uint32_t vertex = 0; vertex < source.positions.size(); ++vertex) {
      const std::size_t first_influence = influences.size();
      for (std::size_t k = 0; attachment.skin && k < 4 * source.joint_sets.size(); ++k) {
        const JointSet& set = source.joint_sets[k / 4];
        const float weight = set.weights[vertex][k % 4];
        const std::uint32_t node = model.skins[*attachment.skin].joints[set.joints[vertex][k % 4]];
        if (weight > 0) influences.push_back({first_vertex + vertex, node, weight});
      }
      if (!attachment.skin) influences.push_back({first_vertex + vertex, rigid_node, 1});
      weight_count = std::max(weight_count, influences.size() - first_influence);
    }
  }

  Mesh mesh;
  std::vector<Influence> influences;
  /// The largest number of influences on a vertex.
  std::size_t weight_count = 0;
};

/// Adds `clip` to `skeleton`. `bones` has each node's bone, or null. A keyframe is relative to the default
/// pose.
void add_animation(const Model& model, std::uint32_t clip, std::span<Ogre::Bone* const> bones,
                   Ogre::Skeleton& skeleton) {
  Ogre::Animation* animation =
      skeleton.createAnimation(std::to_string(clip), model.clips[clip].get_duration());
  std::map<std::uint32_t, std::set<float>> times_by_node;
  for (const AnimationChannel& channel : model.clips[clip].channels) {
    if (bones[channel.node] != nullptr) times_by_node[channel.node].insert_range(channel.times);
  }
  for (const auto& [node, times] : times_by_node) {
    Ogre::NodeAnimationTrack* track = animation->createNodeTrack(bones[node]->getHandle(), bones[node]);
    const ModelNode& rest = model.nodes[node];
    for (const float time : times) {
      const ModelNode pose = test::sample_clip(model, clip, time)[node];
      Ogre::TransformKeyFrame* keyframe = track->createNodeKeyFrame(time);
      keyframe->setTranslate(to_ogre(pose.translation - rest.translation));
      keyframe->setRotation(to_ogre_quaternion(glm::conjugate(rest.rotation) * pose.rotation));
      keyframe->setScale(to_ogre(pose.scale / rest.scale));
    }
  }
}

/// Creates a bone for each node that influences `merged` and for its ancestors, and assigns them to `mesh`.
void add_skeleton(const Crowd& crowd, const MergedMesh& merged, Ogre::Mesh& mesh) {
  const std::vector<ModelNode>& nodes = crowd.model.nodes;
  std::set<std::uint32_t> used_nodes;
  for (const MergedMesh::Influence& influence : merged.influences) {
    for (std::optional node = influence.node; node; node = nodes[*node].parent) used_nodes.insert(*node);
  }
  Ogre::SkeletonPtr skeleton =
      Ogre::SkeletonManager::getSingleton().create("skeleton", Ogre::RGN_DEFAULT, /*isManual=*/true);
  skeleton->load();
  std::vector<Ogre::Bone*> bones(nodes.size());
  for (const std::uint32_t node : used_nodes) {
    bones[node] = skeleton->createBone(std::to_string(node));
    bones[node]->setPosition(to_ogre(nodes[node].translation));
    bones[node]->setOrientation(to_ogre_quaternion(nodes[node].rotation));
    bones[node]->setScale(to_ogre(nodes[node].scale));
    if (const auto parent = nodes[node].parent) bones[*parent]->addChild(bones[node]);
  }
  skeleton->setBindingPose();
  for (const std::uint32_t clip : crowd.clips) add_animation(crowd.model, clip, bones, *skeleton);
  skeleton->optimiseAllAnimations();
  mesh._notifySkeleton(skeleton);
  for (const auto& [vertex, node, weight] : merged.influences)
    mesh.getSubMesh(0)->addBoneAssignment({vertex, bones[node]->getHandle(), weight});
  mesh._compileBoneAssignments();
}

class OgreCrowdRenderer {
 public:
  explicit OgreCrowdRenderer(const Crowd& crowd) : context(crowd.scene), crowd_(crowd) {
    const MergedMesh merged(crowd.model);
    context.create_materials(make_skinning_glsl(merged.weight_count));
    Ogre::MaterialManager::getSingleton()
        .getByName(get_material_name(0), Ogre::RGN_DEFAULT)
        ->getTechnique(0)
        ->getPass(0)
        ->createTextureUnitState()
        ->setName("InstancingVTF");
    add_skeleton(crowd, merged, *create_mesh(merged.mesh, "character"));
    Ogre::InstanceManager* manager = context.scene_manager().createInstanceManager(
        "crowd", "character", Ogre::RGN_DEFAULT, Ogre::InstanceManager::HWInstancingVTF,
        crowd.scene.instances.size());
    for (std::size_t i = 0; i < crowd.scene.instances.size(); ++i) {
      entities_.push_back(manager->createInstancedEntity(get_material_name(0)));
      for (const std::uint32_t clip : crowd.clips) {
        Ogre::AnimationState* state = entities_.back()->getAnimationState(std::to_string(clip));
        state->setWeight(clip == crowd.clips[1] ? crowd.blend_weight : 1 - crowd.blend_weight);
        state->setEnabled(state->getWeight() > 0);
        state->setTimePosition(static_cast<float>(Crowd::get_start_time(i)));
        states_.push_back(state);
      }
    }
    context.release();
  }

  void update(int frame_index) const {
    for (Ogre::AnimationState* state : states_) state->addTime(Crowd::frame_seconds);
    for (std::size_t i = 0; i < entities_.size(); ++i)
      entities_[i]->setPosition(to_ogre(crowd_.scene.compute_position(i, frame_index)));
  }

  OgreContext context;

 private:
  const Crowd& crowd_;
  std::vector<Ogre::InstancedEntity*> entities_;
  std::vector<Ogre::AnimationState*> states_;
};

}  // namespace

RenderBackend make_ogre_crowd_backend(const Crowd& crowd) {
  return make_backend(std::make_shared<OgreCrowdRenderer>(crowd));
}

}  // namespace orrery::bench
