#include <orrery/bounds/sphere_ops.hpp>
#include <orrery/proxies/model_bounds.hpp>

#include "core/validate.hpp"
#include "geometry/numeric.hpp"

#include <optional>
#include <ranges>

namespace orrery {

using namespace detail;

namespace {

using InstanceList = std::vector<const Instance*>;

/// The maximum number of instanced vertices that one `InstanceSphereFitter` reads.
constexpr std::size_t max_instanced_vertices = 4'000'000'000;

/// Fits enclosing spheres to subsets of a model's instances.
class InstanceSphereFitter {
 public:
  InstanceSphereFitter(const Model& model, FitMethod method)
      : model_(model), method_(method), mesh_spheres_(model.meshes.size()) {
    for (const Instance& instance : model.instances)
      validate_range("Instance::mesh", instance.mesh, Interval::right_open(0, model.meshes.size()));
  }

  /// Returns a sphere around `instances` in world space, with a margin for their meshes' rounding errors.
  DSphere fit_instances(InstanceList instances) {
    std::erase_if(instances, [&](const Instance* instance) { return get_positions(*instance).empty(); });
    double margin = 0;
    for (const Instance* instance : instances) {
      const DSphere error_bound{{}, model_.meshes[instance->mesh].rounding};
      if (error_bound.radius > 0)
        margin = std::max(margin, transformed(error_bound, instance->transform).radius);
    }
    DSphere sphere = fit_positions(std::move(instances));
    if (margin > 0) sphere.radius = std::nextafter(sphere.radius + margin, infinity<double>);
    return sphere;
  }

 private:
  [[nodiscard]] const std::vector<glm::vec3>& get_positions(const Instance& instance) const {
    return model_.meshes[instance.mesh].positions;
  }

  /// Returns a sphere around the transformed float positions of `instances`.
  DSphere fit_positions(InstanceList instances) {
    // Fitting untransformed floats is fastest. It is as tight as the double-precision fit unless the centre
    // is so far from the origin that its rounding error is significant relative to the radius.
    if (instances.size() == 1 && instances[0]->transform == glm::dmat4(1)) {
      const Sphere sphere = enclosing_sphere(get_positions(*instances[0]), method_);
      if (max_abs(sphere.center) <= 4 * sphere.radius) return sphere;
    }
    if (method_ == FitMethod::exact && instances.size() > 1) cull_interior_instances(instances);

    std::vector<PlacedPoints> point_sets;
    for (const Instance* instance : instances) {
      point_sets.push_back({get_positions(*instance), instance->transform});
      vertex_count_ += get_positions(*instance).size();
    }
    if (vertex_count_ > max_instanced_vertices) {
      throw_error("the model has at least {} instanced vertices, over the limit of {}", vertex_count_,
                  max_instanced_vertices);
    }
    return enclosing_sphere(point_sets, method_);
  }

  /// Removes the instances that are strictly inside the minimal sphere, so that only the vertices of the
  /// outermost instances are read.
  ///
  /// The minimal sphere of one vertex from each instance gives a lower bound L on the minimal radius r. The
  /// instances' bounding spheres give an enclosing sphere with centre C and radius R. The minimal sphere's
  /// centre is within sqrt(R^2 - r^2) of C, so every point within L - sqrt(R^2 - L^2) of C is strictly inside
  /// it.
  void cull_interior_instances(InstanceList& instances) {
    std::vector<DSphere> instance_spheres;
    std::vector<glm::dvec3> first_vertices;
    for (const Instance* instance : instances) {
      std::optional<Sphere>& mesh_sphere = mesh_spheres_[instance->mesh];
      if (!mesh_sphere) mesh_sphere = enclosing_sphere(get_positions(*instance));
      instance_spheres.push_back(transformed<double>(*mesh_sphere, instance->transform));
      first_vertices.push_back(transform_point(instance->transform, get_positions(*instance)[0]));
    }
    const DSphere outer = enclosing_sphere(instance_spheres);
    // The two corrections allow for the fit's tolerance and for the rounding of the coordinates.
    const double min_radius = enclosing_sphere(first_vertices).radius * (1 - 1e-5) -
                              8 * unit_roundoff<double> * max_abs(outer.center);
    const DSphere inner{outer.center,
                        min_radius - std::sqrt((outer.radius - min_radius) * (outer.radius + min_radius))};
    InstanceList retained;
    for (const auto& [instance, sphere] : std::views::zip(instances, instance_spheres)) {
      if (!contains(inner, sphere)) retained.push_back(instance);
    }
    instances = std::move(retained);
  }

  const Model& model_;
  FitMethod method_;
  /// The bounding sphere of each mesh in its local space, computed on first use.
  std::vector<std::optional<Sphere>> mesh_spheres_;
  /// The instanced vertices of all fits so far.
  std::size_t vertex_count_ = 0;
};

}  // namespace

DSphere enclosing_sphere(const Model& model, FitMethod method) {
  InstanceList instances;
  for (const Instance& instance : model.instances) instances.push_back(&instance);
  return InstanceSphereFitter(model, method).fit_instances(std::move(instances));
}

std::vector<DSphere> part_spheres(const Model& model, FitMethod method) {
  std::vector<InstanceList> instances_by_part(model.parts.size());
  for (const Instance& instance : model.instances) {
    validate_range("Instance::part", instance.part, Interval::right_open(0, model.parts.size()));
    instances_by_part[instance.part].push_back(&instance);
  }
  InstanceSphereFitter fitter(model, method);
  std::vector<DSphere> spheres;
  spheres.reserve(instances_by_part.size());
  for (InstanceList& instances : instances_by_part)
    spheres.push_back(fitter.fit_instances(std::move(instances)));
  return spheres;
}

}  // namespace orrery
