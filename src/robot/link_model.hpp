// Assembles the shapes of a link, or the links of a robot, into one Model.
#pragma once

#include <orrery/robot/robot.hpp>

#include "robot/urdf_document.hpp"

namespace orrery::detail::robot {

inline constexpr glm::dmat4 y_up_to_z_up(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1);

/// Reads the shape of the `<collision>` or `<visual>` `element`. Throws Error unless it is a valid primitive.
Robot::Primitive read_primitive(const UrdfDocument& document, const Element& element);

/// Returns the triangles of `primitive` in its own frame.
Model tessellate_primitive(const Robot::Primitive& primitive);

/// Returns a model with one instance of `mesh`.
Model make_model(Mesh mesh, const glm::dmat4& transform = glm::dmat4(1));

/// Appends the meshes, the materials and the instances of `source` to `target`, at `transform` and in `part`.
void append_model(const Model& source, const glm::dmat4& transform, Model& target, std::uint32_t part = 0);

/// Gives `material` to each instance of `model` that has none.
void assign_default_material(const Material& material, Model& model);

}  // namespace orrery::detail::robot
