#include "assets/fbx/animation_stack.hpp"

#include "geometry/numeric.hpp"

namespace orrery::detail::assets::fbx {
namespace {

/// Returns the resolution of the file's times. The SDK of 2020 introduced a second one, which the header
/// selects.
double get_ticks_per_second(const Document& document) {
  const Record& header = document.get_root_record().find_child("FBXHeaderExtension");
  const Record& definition = header.find_child("OtherFlags").find_child("TCDefinition");
  const auto get_version = [&](const char* name) {
    return header.find_child(name).exists() ? header.find_child(name).get_integer() : 0;
  };
  constexpr std::int64_t legacy_definition = 127;
  const bool is_legacy = definition.exists() && get_version("FBXHeaderVersion") >= 1004
                             ? definition.get_integer() == legacy_definition
                             : get_version("FBXVersion") < 8000;
  return is_legacy ? 46'186'158'000 : 141'120'000;
}

glm::dvec3 raise_to_power(const glm::dvec3& scale, double exponent) {
  if (exponent == 0) return glm::dvec3(1);
  return glm::sign(scale) * glm::pow(glm::abs(scale), glm::dvec3(exponent));
}

}  // namespace

glm::dvec3 Track::Term::evaluate(double time) const {
  glm::dvec3 value = constant;
  for (int i = 0; i < 3; ++i) {
    if (curves[i] != nullptr) value[i] = curves[i]->evaluate(time);
  }
  return value;
}

glm::dvec3 Track::evaluate(double time) const {
  glm::dvec3 result = default_value;
  for (const Term& term : terms) {
    const glm::dvec3 value = term.evaluate(time);
    if (term.weight == nullptr) {
      result = value;
      continue;
    }
    const double weight = std::clamp(term.weight->evaluate(time).x / 100, 0.0, 1.0);
    if (!term.is_composed) {
      result = term.is_additive ? result + weight * value : glm::mix(result, value, weight);
    } else if (kind == Kind::scale) {
      result =
          (term.is_additive ? result : raise_to_power(result, 1 - weight)) * raise_to_power(value, weight);
    } else {
      const glm::dquat base = euler_to_quaternion(result, rotation_order);
      const glm::dquat layer = euler_to_quaternion(value, rotation_order);
      result = quaternion_to_euler(term.is_additive ? base * glm::slerp(glm::dquat(1, 0, 0, 0), layer, weight)
                                                    : glm::slerp(base, layer, weight),
                                   rotation_order);
    }
  }
  return result;
}

void Track::append_key_times(std::vector<double>& times, MemoryBudget& budget) const {
  for (const Term& term : terms) {
    for (const Curve* curve : {term.curves[0], term.curves[1], term.curves[2],
                               term.weight == nullptr ? nullptr : term.weight->curves[0]}) {
      if (curve == nullptr) continue;
      budget.consume(curve->get_times().size(), sizeof(double));
      times.append_range(curve->get_times());
    }
  }
}

AnimationStack::AnimationStack(const Document& document, const Object* stack, ReadContext& context)
    : context_(context) {
  if (stack == nullptr) return;
  name_ = stack->name;
  const double ticks_per_second = get_ticks_per_second(document);
  for (const Object* object : stack->find_sources("AnimationLayer")) {
    if (object->properties.get_number("Mute", 0) != 0) continue;
    context.budget.consume(object->connections.size(), 2 * sizeof(CurveNode));
    Layer& layer = layers_.emplace_back(
        layers_.size(), object, Track::Term{glm::dvec3(object->properties.get_number("Weight", 100))});
    for (const auto& [source, property] : object->connections) {
      if (!source->has_type("AnimationCurveNode")) continue;
      const Track::Term term = read_curve_node(*source, ticks_per_second);
      if (property == "Weight") layer.weight = term;
      if (property.empty()) curve_nodes_.try_emplace(source, &layer, term);
    }
  }

  range_ = {stack->properties.get_number("LocalStart", 0) / ticks_per_second,
            stack->properties.get_number("LocalStop", 0) / ticks_per_second};
  if (range_.end > range_.start) return;
  range_ = {infinity<double>, -infinity<double>};
  for (const auto& [object, curve] : curves_) {
    if (!curve.get_times().empty())
      range_ = {std::min(range_.start, curve.get_times().front()),
                std::max(range_.end, curve.get_times().back())};
  }
  if (range_.end < range_.start) range_ = {};
}

Track::Term AnimationStack::read_curve_node(const Object& curve_node, double ticks_per_second) {
  static constexpr std::array<std::string_view, 3> component_names{"d|X", "d|Y", "d|Z"};
  context_.budget.consume(curve_node.connections.size(), sizeof(Curve));
  // NaN marks a component that keeps the property's default value.
  Track::Term term;
  for (int i = 0; i < 3; ++i)
    term.constant[i] = curve_node.properties.get_number(component_names[i], std::nan(""));
  for (const char* name : {"d|DeformPercent", "d|Weight"})
    term.constant.x = curve_node.properties.get_number(name, term.constant.x);
  for (const auto& [source, property] : curve_node.connections) {
    if (!source->has_type("AnimationCurve")) continue;
    const Curve& curve = curves_.try_emplace(source, *source, ticks_per_second, context_).first->second;
    // The curve of a scalar has the property's name.
    const std::size_t component = std::ranges::find(component_names, property) - component_names.begin();
    if (!curve.get_times().empty()) term.curves[component % 3] = &curve;
  }
  return term;
}

Track AnimationStack::make_track(const Object& object, std::string_view property, double fallback,
                                 Track::Kind kind) const {
  Track track{object.properties.get_vector(property, glm::dvec3(fallback)), kind};
  if (curve_nodes_.empty()) return track;
  context_.budget.consume(object.connections.size(), 1);
  std::map<std::size_t, const CurveNode*> nodes_by_layer;
  for (const Object::Connection& connection : object.connections) {
    if (connection.property != property) continue;
    if (const auto entry = curve_nodes_.find(connection.source); entry != curve_nodes_.end())
      nodes_by_layer.try_emplace(entry->second.layer->index, &entry->second);
  }
  for (const auto& [layer_index, node] : nodes_by_layer) {
    Track::Term& term = track.terms.emplace_back(node->term);
    term.constant = glm::mix(term.constant, track.default_value, glm::isnan(term.constant));
    const Properties& layer = node->layer->object->properties;
    // BlendMode is 0 for additive, 1 for override, and 2 for override with pass-through.
    const double blend_mode = layer.get_number("BlendMode", 0);
    if (layer_index == 0 || blend_mode == 1) continue;
    term.weight = &node->layer->weight;
    term.is_additive = blend_mode == 0;
    term.is_composed =
        kind != Track::Kind::other &&
        layer.get_number(kind == Track::Kind::rotation ? "RotationAccumulationMode" : "ScaleAccumulationMode",
                         0) == 0;
  }
  return track;
}

bool AnimationStack::has_varying_curve(const Object& curve_node) const {
  const auto entry = curve_nodes_.find(&curve_node);
  return entry != curve_nodes_.end() &&
         std::ranges::any_of(entry->second.term.curves,
                             [](const Curve* curve) { return curve != nullptr && !curve->is_constant(); });
}

}  // namespace orrery::detail::assets::fbx
