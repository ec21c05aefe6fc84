// Autodesk FBX 7. The format has no public specification: the semantics are those that the SDK's manual gives
// its classes.
#include "assets/fbx/deformers.hpp"
#include "assets/fbx/geometry.hpp"
#include "assets/fbx/materials.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets::fbx {
namespace {

class Reader {
 public:
  Reader(const ModelFile& file, std::string_view bytes)
      : context_(file), document_(bytes), materials_(document_, context_) {}

  Model read() && {
    if (!document_.get_root_record().find_child("Objects").exists())
      throw Error("not a valid FBX file: it has no \"Objects\" section, and may be truncated");
    for (const Object& object : document_.get_objects()) {
      if (context_.options.animation && object.has_type("AnimationStack"))
        stacks_.emplace_back(document_, &object, context_);
      warn_if_unsupported(object);
    }
    const NodeTree tree(document_, stacks_, context_);
    world_transforms_ = compute_world_transforms(context_.desc.nodes);
    for (std::size_t index = 0; const NodeTree::Entry& entry : tree.get_entries()) {
      context_.progress.report_record(index++, tree.get_entries().size());
      attach_geometry(entry, tree);
    }
    if (has_object("AnimationCurve") && !has_object("Geometry"))
      context_.warnings.insert(animation_only_warning);
    for (const AnimationStack& stack : stacks_) {
      ClipResampler clip(stack.get_name(), stack.get_range(), context_);
      tree.add_channels(stack, clip);
      add_morph_channels(stack, clip);
      std::move(clip).finish();
      warn_of_other_animation(stack);
    }
    Model model = std::move(context_).finish();
    convert_materials(materials_.get_material_set(), model);
    return model;
  }

 private:
  struct ConvertedGeometry {
    SplitMesh mesh;
    std::vector<BlendChannel> blend_channels;
    std::string_view second_uv_set;
  };

  [[nodiscard]] bool has_object(std::string_view type) const {
    return std::ranges::any_of(document_.get_objects(),
                               [&](const Object& object) { return object.has_type(type); });
  }

  void warn_if_unsupported(const Object& object) {
    const auto warn_if = [&](bool condition, const char* content) {
      if (condition) context_.warnings.insert(std::string("skipped ") + content);
    };
    warn_if(object.has_type("Geometry") && (object.subtype.contains("Nurb") || object.subtype == "Patch"),
            "NURBS curves and surfaces; export them as meshes");
    warn_if(object.has_type("Deformer", "VertexCacheDeformer"), "vertex caches");
    warn_if(context_.options.appearance && object.has_type("NodeAttribute", "Camera"), "cameras");
    warn_if(context_.options.appearance && object.has_type("NodeAttribute", "Light"), "lights");
    warn_if(context_.options.animation && object.has_type("Constraint"),
            "constraints; bake them into the animation");
  }

  /// Warns of each property that `stack` varies and a clip cannot.
  void warn_of_other_animation(const AnimationStack& stack) {
    constexpr std::array<std::string_view, 11> supported_properties{
        "Lcl Translation", "Lcl Rotation", "Lcl Scaling",  "RotationOffset", "RotationPivot", "ScalingOffset",
        "ScalingPivot",    "PreRotation",  "PostRotation", "DeformPercent",  "Weight"};
    for (const Object& object : document_.get_objects()) {
      context_.budget.consume(object.connections.size() + 1, sizeof(Object::Connection));
      // The animated properties of a geometry are the sliders of its blend shapes.
      if (object.has_type("Geometry")) continue;
      for (const auto& [source, property] : object.connections) {
        if (!property.empty() && stack.has_varying_curve(*source) &&
            !std::ranges::contains(supported_properties, property))
          context_.warnings.insert("skipped the animation of the property " + quote_for_message(property));
      }
    }
  }

  const ConvertedGeometry& convert_geometry(const Object& geometry, const Object& model,
                                            const NodeTree& tree) {
    // A skin depends on the model too.
    context_.budget.consume(geometry.connections.size(), sizeof(Object::Connection));
    const bool is_skinned = !geometry.find_sources("Deformer", "Skin").empty();
    const auto [entry, inserted] = geometries_.try_emplace({&geometry, is_skinned ? &model : nullptr});
    ConvertedGeometry& converted = entry->second;
    if (!inserted) return converted;
    context_.budget.consume(geometry.record->children.size(), sizeof(Record));
    PolygonMesh mesh = read_geometry(geometry, context_);
    converted.blend_channels = read_blend_shapes(document_, geometry, mesh, context_);
    read_skin(document_, geometry, model, tree, world_transforms_, mesh, context_);
    converted.mesh = add_polygon_mesh(std::move(mesh), context_);
    converted.second_uv_set = get_second_uv_set_name(geometry);
    return converted;
  }

  void attach_geometry(const NodeTree::Entry& entry, const NodeTree& tree) {
    const Object& model = *entry.model;
    // "Show" applies only to the model's own geometry.
    const bool needs_hidden_child =
        entry.has_visible_subtree && (!entry.is_visible || model.properties.get_number("Show", 1) == 0);
    const std::vector materials = model.find_sources("Material");
    bool has_geometry = false;
    for (const Object* geometry : model.find_sources("Geometry")) {
      if (geometry->subtype != "Mesh" && geometry->subtype != "Line") continue;
      const ConvertedGeometry& converted = convert_geometry(*geometry, model, tree);
      // Morph weights belong to a node, so each further geometry gets a child.
      std::uint32_t node = entry.node;
      if (std::exchange(has_geometry, true) || needs_hidden_child)
        node = context_.add_node({.name = model.name, .parent = node, .visible = !needs_hidden_child});
      const auto use_material = [&](std::uint32_t slot) -> std::optional<std::uint32_t> {
        if (materials.empty()) return std::nullopt;
        return materials_.use_material(*materials[slot < materials.size() ? slot : 0],
                                       converted.second_uv_set);
      };
      attach_mesh(converted.mesh, node, compute_geometric_transform(model), use_material, context_);
      if (!converted.blend_channels.empty()) morphed_nodes_.emplace_back(node, converted.blend_channels);
    }
  }

  void add_morph_channels(const AnimationStack& stack, ClipResampler& clip) {
    for (const auto& [node, channels] : morphed_nodes_) {
      context_.budget.consume(channels.size(), sizeof(Track));
      std::vector<Track> tracks;
      std::vector<double> key_times;
      std::size_t term_count = 0;
      std::size_t shape_count = 0;
      for (const BlendChannel& channel : channels) {
        tracks.push_back(stack.make_track(*channel.object, channel.property, channel.default_percent));
        tracks.back().append_key_times(key_times, context_.budget);
        term_count += tracks.back().terms.size();
        shape_count += channel.full_percents.size();
      }
      if (term_count == 0) continue;
      clip.add_morph_weights(node, key_times, term_count + shape_count, [&](double time) {
        std::vector<double> weights;
        for (std::size_t i = 0; i < tracks.size(); ++i)
          channels[i].append_weights(tracks[i].evaluate(time).x, weights);
        return weights;
      });
    }
  }

  ReadContext context_;
  Document document_;
  MaterialReader materials_;
  std::deque<AnimationStack> stacks_;
  std::vector<glm::dmat4> world_transforms_;
  std::map<std::pair<const Object*, const Object*>, ConvertedGeometry> geometries_;
  std::vector<std::pair<std::uint32_t, std::span<const BlendChannel>>> morphed_nodes_;
};

}  // namespace
}  // namespace orrery::detail::assets::fbx

namespace orrery::detail::assets {

Model read_fbx(const ModelFile& file) {
  const TextScanner scanner(file.bytes);
  return fbx::Reader(file, scanner.remaining()).read();
}

}  // namespace orrery::detail::assets
