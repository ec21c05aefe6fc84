// A minimal writer of MJCF, the XML format of MuJoCo.
#pragma once

#include <orrery/cover/decompose.hpp>

#include "robot/dynamics.hpp"

#include <span>

namespace orrery::detail::proxies {

/// Builds one self-contained file. The methods that add elements append them to the innermost open body.
class MjcfWriter {
 public:
  /// Opens a child body `name`. `pose` is the transform from its frame to its parent's. Throws Error if the
  /// nesting is deeper than MuJoCo can parse.
  void begin_body(std::string_view name, const glm::dmat4& pose);
  void end_body();

  /// Appends the XML text `element`.
  void add_element(std::string_view element);
  void add_inertial(const robot::Inertial& inertial);
  /// Appends a geom for each of `hulls`, translated by `offset`. Their meshes' names start with
  /// `name_prefix`.
  void add_hulls(std::string_view name_prefix, std::span<const ConvexHull> hulls, const glm::dvec3& offset);
  /// Appends a geom. If the body has no inertial, MuJoCo computes its mass from `density`.
  void add_primitive(const robot::PrimitiveShape& primitive, double density);

  /// Disables contacts between the bodies named `body_a` and `body_b`.
  void add_exclusion(std::string_view body_a, std::string_view body_b);
  /// Constrains the joint named `joint` to follow another.
  void add_mimic(std::string_view joint, const Robot::Joint::Mimic& mimic);

  /// Returns the text of the file, whose model is called `model_name`.
  [[nodiscard]] std::string serialize_file(std::string_view model_name) const;

 private:
  // The contents of the file's sections.
  std::string assets_;
  std::string world_body_;
  std::string contacts_;
  std::string equalities_;

  std::size_t body_depth_ = 0;
  std::size_t mesh_count_ = 0;
};

}  // namespace orrery::detail::proxies
