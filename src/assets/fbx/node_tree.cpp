#include "assets/fbx/node_tree.hpp"

#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

#include <ranges>

namespace orrery::detail::assets::fbx {
namespace {

/// Returns the transform from the file's units and axes to metres with +Y up.
glm::dmat4 compute_world_conversion(const Properties& settings) {
  const double metres_per_unit = settings.get_number("UnitScaleFactor", 1) / 100;
  glm::dmat3 conversion(0);
  int row = 0;
  for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
    const double axis = settings.get_number(name, row);
    if (axis >= 0 && axis < 3)
      conversion[static_cast<int>(axis)][row] = settings.get_number(name + "Sign", 1) < 0 ? -1 : 1;
    ++row;
  }
  if (!(metres_per_unit > 0) || glm::determinant(conversion) == 0)
    throw_error("the file must have a positive unit and three distinct axes; its unit is {} m",
                metres_per_unit);
  return {conversion * metres_per_unit};
}

/// Whether `model` is visible before inheritance. Visibility is a fraction, of which only 0 hides.
bool has_own_visibility(const Object& model) { return model.properties.get_number("Visibility", 1) != 0; }

/// The properties of one model's transform.
struct TransformTracks {
  TransformTracks(const Object& model, const AnimationStack& stack)
      : translation(stack.make_track(model, "Lcl Translation")),
        rotation(stack.make_track(model, "Lcl Rotation", 0, Track::Kind::rotation)),
        scale(stack.make_track(model, "Lcl Scaling", 1, Track::Kind::scale)),
        rotation_offset(stack.make_track(model, "RotationOffset")),
        rotation_pivot(stack.make_track(model, "RotationPivot")),
        scale_offset(stack.make_track(model, "ScalingOffset")),
        scale_pivot(stack.make_track(model, "ScalingPivot")) {
    const Properties& properties = model.properties;
    if (properties.get_number("RotationActive", 1) == 0 ||
        properties.get_number("RotationSpaceForLimitOnly", 0) != 0)
      return;
    rotation.rotation_order = to_rotation_order(properties.get_number("RotationOrder", 0));
    pre_rotation = stack.make_track(model, "PreRotation");
    post_rotation = stack.make_track(model, "PostRotation");
  }

  [[nodiscard]] auto list_tracks() const {
    return std::array{&translation,  &rotation,    &scale,        &rotation_offset, &rotation_pivot,
                      &scale_offset, &scale_pivot, &pre_rotation, &post_rotation};
  }

  /// Reduces the SDK's product T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1. The rotation order applies
  /// only to R.
  [[nodiscard]] ModelNode evaluate(double time) const {
    ModelNode pose;
    pose.rotation = euler_to_quaternion(pre_rotation.evaluate(time)) *
                    euler_to_quaternion(rotation.evaluate(time), rotation.rotation_order) *
                    glm::conjugate(euler_to_quaternion(post_rotation.evaluate(time)));
    pose.scale = scale.evaluate(time);
    const glm::dvec3 pivot = rotation_pivot.evaluate(time);
    const glm::dvec3 scaled_origin =
        scale_offset.evaluate(time) + (1.0 - pose.scale) * scale_pivot.evaluate(time);
    pose.translation = translation.evaluate(time) + rotation_offset.evaluate(time) + pivot +
                       pose.rotation * (scaled_origin - pivot);
    return pose;
  }

  Track translation;
  Track rotation;
  Track scale;
  Track rotation_offset;
  Track rotation_pivot;
  Track scale_offset;
  Track scale_pivot;
  Track pre_rotation;
  Track post_rotation;
};

/// The local transforms of a tree's nodes throughout one stack.
class TreeMotion {
 public:
  using enum NodeTree::Inheritance;

  TreeMotion(std::span<const NodeTree::Entry> entries, const AnimationStack& stack, MemoryBudget& budget)
      : entries_(entries), budget_(budget) {
    budget.consume(entries.size(), sizeof(TransformTracks));
    for (const NodeTree::Entry& entry : entries) tracks_.emplace_back(*entry.model, stack);
  }

  /// Returns the scale along the axes of entry `index` that a child may cancel.
  [[nodiscard]] glm::dvec3 evaluate_scale(std::uint32_t index, double time) const {
    glm::dvec3 scale(1);
    for (std::optional source = index; source; source = find_scale_source(*source)) {
      const glm::dvec3 factor = tracks_[*source].scale.evaluate(time);
      // A scale of 0 cannot be cancelled.
      const bool is_cancelled = entries_[*source].has_compensating_child;
      scale *= is_cancelled ? glm::mix(factor, glm::dvec3(1e-9), glm::equal(factor, glm::dvec3(0))) : factor;
    }
    return scale;
  }

  /// Returns the compensation node of entry `index`, which is unused unless it has one, and its own node.
  [[nodiscard]] std::array<ModelNode, 2> evaluate(std::uint32_t index, double time) const {
    const NodeTree::Entry& entry = entries_[index];
    ModelNode compensation;
    ModelNode pose = tracks_[index].evaluate(time);
    pose.scale = evaluate_scale(index, time);
    if (entry.parent && entry.inheritance != normal)
      compensation.scale /= evaluate_scale(*entry.parent, time);
    if (entry.has_compensation_node) {
      std::swap(compensation.translation, pose.translation);
    } else {
      pose.scale *= compensation.scale;
    }
    return {compensation, pose};
  }

  struct Dependencies {
    std::vector<double> key_times;
    std::size_t term_count = 0;
    std::size_t track_count = 0;
  };

  /// Summarises the tracks that `evaluate` reads for entry `index`.
  [[nodiscard]] Dependencies find_dependencies(std::uint32_t index) const {
    Dependencies dependencies;
    const auto add_track = [&](const Track& track) {
      track.append_key_times(dependencies.key_times, budget_);
      dependencies.term_count += track.terms.size();
      ++dependencies.track_count;
    };
    for (const Track* track : tracks_[index].list_tracks()) add_track(*track);
    if (entries_[index].inheritance == normal) return dependencies;
    for (std::optional source = entries_[index].parent; source; source = find_scale_source(*source))
      add_track(tracks_[*source].scale);
    std::ranges::sort(dependencies.key_times);
    dependencies.key_times.erase(std::ranges::unique(dependencies.key_times).begin(),
                                 dependencies.key_times.end());
    budget_.consume(dependencies.key_times.size() + 1, dependencies.track_count + dependencies.term_count);
    return dependencies;
  }

 private:
  /// Returns the ancestor whose scale applies along the axes of entry `index`.
  [[nodiscard]] std::optional<std::uint32_t> find_scale_source(std::uint32_t index) const {
    const NodeTree::Entry* entry = &entries_[index];
    while (entry->inheritance == none && entry->parent) entry = &entries_[*entry->parent];
    return entry->inheritance == own_axes ? entry->parent : std::nullopt;
  }

  std::span<const NodeTree::Entry> entries_;
  MemoryBudget& budget_;
  std::vector<TransformTracks> tracks_;
};

}  // namespace

NodeTree::NodeTree(const Document& document, const std::deque<AnimationStack>& stacks, ReadContext& context)
    : context_(context) {
  std::set<const Object*> children;
  std::vector<const Object*> models;
  for (const Object& object : document.get_objects()) {
    if (!object.has_type("Model")) continue;
    models.push_back(&object);
    children.insert_range(object.find_sources("Model"));
  }
  for (const Object* model : document.get_scene_root().find_sources("Model")) add_subtree(*model, {}, 0);
  for (const Object* model : models) {
    if (!children.contains(model) && !indices_.contains(model)) add_subtree(*model, {}, 0);
  }
  if (entries_.size() != models.size()) throw Error("the parents of the nodes form a cycle");

  // Blender writes the default "Visibility Inheritance", but hides only the object itself.
  mark_visible_entries(!document.is_from_blender());
  const AnimationStack default_pose(document, nullptr, context);
  mark_compensation_nodes(default_pose);
  for (const AnimationStack& stack : stacks) mark_compensation_nodes(stack);

  const std::uint32_t root =
      context.add_node({.name = "RootNode", .matrix = compute_world_conversion(document.get_settings())});
  const TreeMotion motion(entries_, default_pose, context.budget);
  for (std::uint32_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    auto [compensation, pose] = motion.evaluate(i, 0);
    pose.name = entry.model->name;
    pose.parent = entry.parent ? entries_[*entry.parent].node : root;
    // A hidden ModelNode hides its whole subtree, and a visible one in such a subtree is shown with it.
    const bool has_hidden_parent = entry.parent && !entries_[*entry.parent].has_visible_subtree;
    pose.visible = entry.has_visible_subtree || (has_hidden_parent && has_own_visibility(*entry.model));
    if (entry.has_compensation_node) {
      compensation.name = pose.name + " (scale compensation)";
      compensation.parent = pose.parent;
      pose.parent = context.add_node(compensation);
    }
    entry.node = context.add_node(std::move(pose));
  }
}

void NodeTree::add_subtree(const Object& model, std::optional<std::uint32_t> parent, int depth) {
  const auto index = static_cast<std::uint32_t>(entries_.size());
  if (!indices_.try_emplace(&model, index).second) {
    context_.warnings.insert("skipped the additional parents of nodes that have several");
    return;
  }
  if (depth > max_node_depth)
    throw_error("the nodes nest deeper than the limit of {} levels", max_node_depth);
  Entry& entry = entries_.emplace_back(&model, parent);
  if (const double type = model.properties.get_number("InheritType", 1); parent && (type == 0 || type == 2)) {
    entry.inheritance = type == 0 ? Inheritance::own_axes : Inheritance::none;
    entries_[*parent].has_compensating_child = true;
  }
  for (const Object* child : model.find_sources("Model")) add_subtree(*child, index, depth + 1);
}

void NodeTree::mark_visible_entries(bool supports_inheritance) {
  for (Entry& entry : entries_) {
    const bool inherits_visibility =
        supports_inheritance && entry.model->properties.get_number("Visibility Inheritance", 1) != 0;
    entry.is_visible = has_own_visibility(*entry.model) &&
                       (!entry.parent || !inherits_visibility || entries_[*entry.parent].is_visible);
  }
  for (Entry& entry : std::views::reverse(entries_)) {
    if (entry.is_visible) entry.has_visible_subtree = true;
    if (entry.has_visible_subtree && entry.parent) entries_[*entry.parent].has_visible_subtree = true;
  }
}

void NodeTree::mark_compensation_nodes(const AnimationStack& stack) {
  // Curves are stored as floats, so a uniform scale has some noise.
  constexpr double max_relative_difference = 2e-6;
  const TreeMotion motion(entries_, stack, context_.budget);
  for (std::uint32_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    if (!entry.parent || entry.inheritance == Inheritance::normal || entry.has_compensation_node) continue;
    std::vector<double> times = motion.find_dependencies(i).key_times;
    times.push_back(0);
    const std::uint32_t parent = *entry.parent;
    entry.has_compensation_node = std::ranges::any_of(times, [&](double time) {
      const glm::dvec3 scale = motion.evaluate_scale(parent, time);
      return max_abs(scale - scale.x) > max_relative_difference * max_abs(scale);
    });
  }
}

void NodeTree::add_channels(const AnimationStack& stack, ClipResampler& clip) const {
  const TreeMotion motion(entries_, stack, context_.budget);
  for (std::uint32_t i = 0; i < entries_.size(); ++i) {
    const auto [key_times, term_count, track_count] = motion.find_dependencies(i);
    if (term_count == 0) continue;
    const std::size_t cost = term_count + track_count;
    if (entries_[i].has_compensation_node)
      clip.add_transform(entries_[i].node - 1, key_times, cost,
                         [&](double time) { return motion.evaluate(i, time)[0]; });
    clip.add_transform(entries_[i].node, key_times, cost,
                       [&](double time) { return motion.evaluate(i, time)[1]; });
  }
}

glm::dmat4 compute_geometric_transform(const Object& model) {
  return ModelNode{.name = {},
                   .translation = model.properties.get_vector("GeometricTranslation"),
                   .rotation = euler_to_quaternion(model.properties.get_vector("GeometricRotation")),
                   .scale = model.properties.get_vector("GeometricScaling", glm::dvec3(1))}
      .compute_local_transform();
}

}  // namespace orrery::detail::assets::fbx
