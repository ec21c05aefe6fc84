#include "assets/collada/animation.hpp"

#include "assets/authoring/resample.hpp"
#include "assets/collada/sampler.hpp"
#include "geometry/numeric.hpp"
#include "io/text_scanner.hpp"

namespace orrery::detail::assets::collada {
namespace {

/// A sampler, and the first of the numbers that it replaces.
struct Binding {
  /// The transform element, or null for morph weights.
  Element step;
  std::size_t first_component;
  const CurveSampler* sampler;
};

/// Returns the index of the number that `selector` names: ".X", ".ANGLE", "(3)" or "(column)(row)".
std::optional<std::size_t> parse_selector(std::string_view selector) {
  constexpr std::array<std::string_view, 4> members{".X", ".Y", ".Z", ".ANGLE"};
  if (const auto* member = std::ranges::find(members, selector); member != members.end())
    return member - members.begin();
  std::size_t index = 0;
  for (std::size_t scale = 1; selector.starts_with('(') && scale <= 4; scale *= 4) {
    std::uint32_t subscript = 0;
    const auto [last, error] =
        std::from_chars(selector.data() + 1, selector.data() + selector.size(), subscript);
    selector.remove_prefix(last - selector.data());
    if (error != std::errc() || !selector.starts_with(')')) return std::nullopt;
    selector.remove_prefix(1);
    index += scale * subscript;
  }
  return selector.empty() ? std::optional(index) : std::nullopt;
}

class ClipReader {
 public:
  ClipReader(const Document& document, const NodeTree& tree, const MorphedNodes& morphed_nodes,
             ReadContext& context)
      : document_(document), tree_(tree), morphed_nodes_(morphed_nodes), context_(context) {
    for (const auto& [morph, nodes] : morphed_nodes) {
      const Element source = document.find_input_source(morph.child("targets"), "MORPH_WEIGHT");
      for (const Element& element : {source, source.child("float_array")})
        morphs_by_weight_id_.try_emplace(element.attribute("id").value(), morph);
    }
  }

  /// Adds the clip of the channels under `animations`. `clip_element` is its <animation_clip>, or null.
  void read_clip(std::span<const Element> animations, const Element& clip_element) {
    bindings_.clear();
    for (const Element& animation : animations) {
      animation.find_node([&](const Element& element) {
        context_.budget.consume(1, sizeof(Binding));
        if (has_name(element, "channel") && !bind_channel(element))
          context_.warnings.insert(
              "skipped the animation of properties other than node transforms and morph weights");
        return false;
      });
    }
    TimeRange keyed_range;
    for (const auto& [target, bindings] : bindings_) {
      for (const Binding& binding : bindings) {
        keyed_range = {std::min(keyed_range.start, binding.sampler->get_times().front()),
                       std::max(keyed_range.end, binding.sampler->get_times().back())};
      }
    }
    const double start =
        get_number_attribute(clip_element, "start", clip_element.empty() ? keyed_range.start : 0);
    ClipResampler clip(clip_element.empty() ? "default" : get_display_name(clip_element),
                       {start, get_number_attribute(clip_element, "end", std::max(start, keyed_range.end))},
                       context_);
    for (const auto& [target, bindings] : bindings_) {
      std::vector<double> key_times;
      for (const Binding& binding : bindings) {
        context_.budget.consume(binding.sampler->get_times().size(), sizeof(double));
        key_times.append_range(binding.sampler->get_times());
      }
      if (has_name(target.second, "morph")) {
        add_morph_channels(target.second, bindings, key_times, clip);
      } else {
        add_transform_channels(target.second, bindings, key_times, clip);
      }
    }
    std::move(clip).finish();
  }

 private:
  /// Returns the transform element that `path`, such as "id/sid", addresses, or a null element.
  [[nodiscard]] Element find_transform_step(std::string_view path) const {
    Element element = document_.find_element("node", path.substr(0, path.find('/')));
    for (std::size_t slash = 0; !element.empty() && (slash = path.find('/')) != std::string_view::npos;) {
      path.remove_prefix(slash + 1);
      const std::string_view sid = path.substr(0, path.find('/'));
      const auto has_sid = [&](const Element& candidate) {
        context_.budget.consume(1, sizeof(Element));
        return candidate.attribute("sid").value() == sid;
      };
      const Element child = element.find_child(has_sid);
      element = child.empty() ? element.find_node(has_sid) : child;
    }
    return has_name(element.parent(), "node") && !has_name(element, "node") ? element : Element();
  }

  /// Adds `channel` to `bindings_`. Returns false if its target is not supported.
  bool bind_channel(const Element& channel) {
    const std::string_view target = channel.attribute("target").value();
    // An id may contain a period.
    const std::size_t slash = target.rfind('/');
    const std::size_t selector_start =
        slash == std::string_view::npos ? target.find('(') : target.find_first_of(".(", slash);
    const std::string_view path = target.substr(0, selector_start);
    const std::optional<std::size_t> component = parse_selector(target.substr(path.size()));
    const Element step = find_transform_step(path);
    const auto morph = morphs_by_weight_id_.find(path);
    if (!component || (step.empty() && morph == morphs_by_weight_id_.end())) return false;

    const Element sampler_element =
        document_.resolve_url(channel.parent(), "sampler", channel.attribute("source").value());
    const CurveSampler& sampler =
        samplers_.try_emplace(sampler_element, document_, sampler_element, context_).first->second;
    const Element owner = step.empty() ? morph->second : step.parent();
    if (!sampler.get_times().empty())
      bindings_[{owner.offset_debug(), owner}].push_back({step, *component, &sampler});
    return true;
  }

  static void validate_binding(const Binding& binding, std::size_t number_count) {
    if (binding.first_component + binding.sampler->get_width() <= number_count) return;
    throw_error("an animation channel sets {} numbers from index {}, but its target has {}",
                binding.sampler->get_width(), binding.first_component, number_count);
  }

  void add_morph_channels(const Element& morph, std::span<const Binding> bindings,
                          std::span<const double> key_times, ClipResampler& clip) const {
    const std::vector default_weights =
        document_.read_source(document_.find_input_source(morph.child("targets"), "MORPH_WEIGHT")).numbers;
    std::size_t cost = default_weights.size();
    for (const Binding& binding : bindings) {
      validate_binding(binding, default_weights.size());
      cost += binding.sampler->get_width();
    }
    for (const std::uint32_t node : morphed_nodes_.at(morph)) {
      clip.add_morph_weights(node, key_times, cost, [&](double time) {
        std::vector weights = default_weights;
        for (const Binding& binding : bindings)
          binding.sampler->evaluate(time, false, std::span(weights).subspan(binding.first_component));
        return weights;
      });
    }
  }

  void add_transform_channels(const Element& element, std::span<const Binding> bindings,
                              std::span<const double> key_times, ClipResampler& clip) const {
    context_.budget.consume(std::distance(element.begin(), element.end()),
                            sizeof(TransformStep) + bindings.size());
    std::vector steps = read_transform_steps(document_, element);
    std::vector<std::pair<const CurveSampler*, std::span<double>>> outputs;
    for (const Binding& binding : bindings) {
      const auto step = std::ranges::find(steps, binding.step, &TransformStep::element);
      validate_binding(binding, step == steps.end() ? 0 : step->number_count);
      outputs.emplace_back(binding.sampler, std::span(step->numbers).subspan(binding.first_component));
    }
    bool has_shear = false;
    for (const std::uint32_t node : tree_.find_instances(element)) {
      clip.add_transform(node, key_times, 2 * (steps.size() + outputs.size()) + 8, [&](double time) {
        for (const auto& [sampler, output] : outputs) sampler->evaluate(time, true, output);
        const glm::dmat4 matrix = multiply_steps(steps);
        ModelNode pose;
        decompose_matrix(matrix, pose);
        const glm::dmat4 error = pose.compute_local_transform() - matrix;
        has_shear = has_shear || length2(glm::dvec3(error[0])) + length2(glm::dvec3(error[1])) +
                                         length2(glm::dvec3(error[2])) >
                                     1e-6 * length2(pose.scale);
        return pose;
      });
    }
    if (has_shear) context_.warnings.insert("skipped the shear of animated nodes");
  }

  const Document& document_;
  const NodeTree& tree_;
  const MorphedNodes& morphed_nodes_;
  ReadContext& context_;
  std::map<std::string_view, Element> morphs_by_weight_id_;
  std::map<Element, CurveSampler> samplers_;
  /// The key is an animated <node> or <morph>, after its offset in the file, which makes the order
  /// reproducible.
  std::map<std::pair<std::ptrdiff_t, Element>, std::vector<Binding>> bindings_;
};

}  // namespace

void read_clips(const Document& document, const NodeTree& tree, const MorphedNodes& morphed_nodes,
                ReadContext& context) {
  ClipReader reader(document, tree, morphed_nodes, context);
  bool has_clips = false;
  for (const Element& library : document.get_root().children("library_animation_clips")) {
    for (const Element& clip : library.children("animation_clip")) {
      std::vector<Element> animations;
      for (const Element& instance : clip.children("instance_animation"))
        animations.push_back(document.resolve_url({}, "animation", instance.attribute("url").value()));
      reader.read_clip(animations, clip);
      has_clips = true;
    }
  }
  if (has_clips) return;
  const auto libraries = document.get_root().children("library_animations");
  reader.read_clip(std::vector<Element>(libraries.begin(), libraries.end()), {});
}

}  // namespace orrery::detail::assets::collada
