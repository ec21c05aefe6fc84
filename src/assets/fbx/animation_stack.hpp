// An FBX animation stack is a list of layers. A layer has a curve node for each property that it animates,
// and a curve node has a curve for each component.
#pragma once

#include "assets/authoring/resample.hpp"
#include "assets/fbx/curve.hpp"
#include "assets/fbx/euler_angles.hpp"

#include <deque>

namespace orrery::detail::assets::fbx {

/// A property of up to three numbers, as a function of time.
struct Track {
  /// How layers combine, unless they add or interpolate each component.
  enum class Kind : std::uint8_t { other, rotation, scale };

  /// The contribution of one layer.
  struct Term {
    [[nodiscard]] glm::dvec3 evaluate(double time) const;

    /// The value of a component that has no curve.
    glm::dvec3 constant{0};
    std::array<const Curve*, 3> curves{};
    /// The layer's weight in percent. Null if the term replaces the value.
    const Term* weight = nullptr;
    bool is_additive = false;
    /// Whether rotations combine as quaternions, or scales as products.
    bool is_composed = false;
  };

  [[nodiscard]] glm::dvec3 evaluate(double time) const;
  /// Appends the key times of every curve to `times`.
  void append_key_times(std::vector<double>& times, MemoryBudget& budget) const;

  /// The value before the first layer.
  glm::dvec3 default_value{0};
  Kind kind = Kind::other;
  RotationOrder rotation_order = xyz_order;
  std::vector<Term> terms{};
};

/// The curves of one AnimationStack object or, without one, of the default pose.
class AnimationStack {
 public:
  /// `stack` may be null.
  AnimationStack(const Document& document, const Object* stack, ReadContext& context);
  AnimationStack(const AnimationStack&) = delete;
  AnimationStack& operator=(const AnimationStack&) = delete;

  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] const TimeRange& get_range() const { return range_; }

  /// Returns the track of `property` of `object`. Its default value is `fallback` if the object lacks it.
  [[nodiscard]] Track make_track(const Object& object, std::string_view property, double fallback = 0,
                                 Track::Kind kind = Track::Kind::other) const;

  /// Whether a curve of this stack changes the value of `curve_node`.
  [[nodiscard]] bool has_varying_curve(const Object& curve_node) const;

 private:
  struct Layer {
    std::size_t index;
    const Object* object;
    Track::Term weight;
  };
  struct CurveNode {
    const Layer* layer;
    Track::Term term;
  };

  Track::Term read_curve_node(const Object& curve_node, double ticks_per_second);

  ReadContext& context_;
  std::string name_;
  TimeRange range_;
  std::deque<Layer> layers_;
  std::map<const Object*, Curve> curves_;
  std::map<const Object*, CurveNode> curve_nodes_;
};

}  // namespace orrery::detail::assets::fbx
