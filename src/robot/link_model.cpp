#include "robot/link_model.hpp"

#include <orrery/assets/generate.hpp>

namespace orrery::detail::robot {

Robot::Primitive read_primitive(const UrdfDocument& document, const Element& element) {
  using enum Robot::Primitive::Type;
  const Element shape = document.find_shape(element);
  const std::string_view type = shape.name();
  const glm::dmat4 origin = document.read_origin(element);
  if (type == "box") return {box, origin, document.read_dimensions<3>(shape, "size")};
  if (type != "cylinder" && type != "capsule" && type != "drake:capsule")
    document.throw_at_element(shape, format_text("<{}> is not a URDF shape", type));
  return {
      type == "cylinder" ? cylinder : capsule,
      origin,
      {document.read_dimensions<1>(shape, "radius").x, document.read_dimensions<1>(shape, "length").x, 0}};
}

Model tessellate_primitive(const Robot::Primitive& primitive) {
  constexpr std::uint32_t cylinder_sides = 256;
  constexpr std::uint32_t capsule_sides = 128;
  const glm::dvec3& size = primitive.size;
  if (primitive.type == Robot::Primitive::Type::box) return make_model(make_box(size));
  // The generated meshes are along y, and URDF's shapes are along z.
  return make_model(primitive.type == Robot::Primitive::Type::cylinder
                        ? make_cylinder(size.x, size.y, cylinder_sides)
                        : make_capsule(size.x, size.y, capsule_sides),
                    y_up_to_z_up);
}

Model make_model(Mesh mesh, const glm::dmat4& transform) {
  Model model;
  model.meshes.push_back(std::move(mesh));
  model.instances.push_back({0, 0, transform});
  return model;
}

void append_model(const Model& source, const glm::dmat4& transform, Model& target, std::uint32_t part) {
  const auto first_mesh = static_cast<std::uint32_t>(target.meshes.size());
  const auto first_material = static_cast<std::uint32_t>(target.materials.size());
  target.meshes.append_range(source.meshes);
  target.materials.append_range(source.materials);
  target.image_files.append_range(source.image_files);
  target.auxiliary_files.append_range(source.auxiliary_files);
  for (const Instance& instance : source.instances) {
    target.instances.push_back(
        {first_mesh + instance.mesh, part, transform * instance.transform,
         instance.material.transform([&](std::uint32_t index) { return first_material + index; })});
  }
}

void assign_default_material(const Material& material, Model& model) {
  const auto material_index = static_cast<std::uint32_t>(model.materials.size());
  for (Instance& instance : model.instances) {
    if (instance.material) continue;
    model.materials.resize(material_index + 1, material);
    instance.material = material_index;
  }
}

}  // namespace orrery::detail::robot
