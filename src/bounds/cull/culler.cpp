// Culler's public functions, which validate their arguments and then delegate to a SphereIndex.
#include "bounds/cull/sphere_index.hpp"
#include "geometry/validate.hpp"

namespace orrery {

using namespace detail;
using namespace detail::bounds;

class Culler::State : public SphereIndex {};

Culler::Culler() : state_(std::make_unique<State>()) {}
Culler::Culler(Culler&& other) noexcept = default;
Culler& Culler::operator=(Culler&& other) noexcept = default;
Culler::~Culler() = default;

void Culler::set(std::uint32_t id, const Sphere& sphere) {
  if (id >= max_ids) throw_error("id must be in [0, {}), got {}", max_ids, id);
  validate_sphere(sphere);
  state_->set({sphere, id, 0}, state_->get_sphere(id) != sphere);
}

Sphere Culler::sphere(std::uint32_t id) const { return state_->get_sphere(id); }
std::size_t Culler::size() const { return state_->size(); }
void Culler::settle() { state_->settle(); }
DSphere Culler::extent() const { return state_->compute_bounds(); }

std::span<std::uint32_t> Culler::cull(const Frustum& frustum, std::vector<std::uint32_t>& output,
                                      const Frustum& second_frustum) const {
  return state_->cull(PlaneSet(frustum, second_frustum), output);
}

}  // namespace orrery
