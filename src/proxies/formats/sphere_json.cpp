// Reads and writes Orrery's JSON format for spheres, which docs/cover.md describes.
#include <orrery/proxies/sphere_files.hpp>

#include "core/format.hpp"
#include "proxies/formats/json_document.hpp"
#include "proxies/formats/sphere_formats.hpp"

namespace orrery::detail::proxies {
namespace {

constexpr JsonFormat sphere_json_format{
    .name = "orrery-spheres", .items_key = "spheres", .item_noun = "sphere"};

DSphere parse_json_sphere(const ProxyJson& item) {
  const std::vector<double> center = item.at("center");
  if (center.size() != 3) throw_error("a sphere's center must have 3 numbers, got {}", center.size());
  const auto radius = item.at("radius").get<double>();
  if (radius < 0) throw_error("a sphere's radius must be at least 0, got {}", radius);
  const DSphere sphere{{center[0], center[1], center[2]}, radius};
  validate_file_sphere(sphere);
  return sphere;
}

void parse_planning_fields(const ProxyJson& document, SphereModel& model) {
  if (document.contains("ignored_pairs")) {
    model.ignored_pairs.emplace();
    for (const ProxyJson& pair : document["ignored_pairs"].get_ref<const ProxyJson::array_t&>())
      model.ignored_pairs->push_back({pair.at("links"), pair.value("reason", "")});
  }
  if (document.contains("home")) document["home"].get_to(model.home);
  if (document.contains("locked_joints")) document["locked_joints"].get_to(model.locked_joints);
  model.attached_to = document.value("attached_to", "");
}

void add_planning_fields(const SphereModel& model, ProxyJson& document) {
  if (model.rates) {
    document["false_positive_rate"] = model.rates->false_positive_rate();
    ProxyJson pairs = ProxyJson::array();
    for (const auto& [links, rate] : model.rates->worst_pairs)
      pairs.push_back({{"links", links}, {"false_positive_rate", rate}});
    document["worst_pairs"] = std::move(pairs);
  }
  if (model.ignored_pairs) {
    ProxyJson pairs = ProxyJson::array();
    for (const auto& [links, reason] : *model.ignored_pairs)
      pairs.push_back({{"links", links}, {"reason", reason}});
    document["ignored_pairs"] = std::move(pairs);
  }
  document["links_without_geometry"] = model.links_without_geometry;
  if (!model.home.empty()) document["home"] = model.home;
  if (!model.locked_joints.empty()) document["locked_joints"] = model.locked_joints;
  if (!model.attached_to.empty()) document["attached_to"] = model.attached_to;
}

}  // namespace

SphereModel parse_json_spheres(const std::string& text) {
  // A sphere has at most 7 values, so this leaves a wide margin.
  constexpr std::size_t max_values_per_sphere = 20;
  validate_sphere_count(count_json_values(text) / max_values_per_sphere);
  SphereModel model;
  parse_json_document(text, sphere_json_format, [&](const ProxyJson& document) {
    if (document.contains("below_floor")) model.below_floor = document["below_floor"].get<double>();
    parse_planning_fields(document, model);
    std::size_t sphere_count = 0;
    parse_json_groups(document, sphere_json_format, model,
                      [&](SphereModel::Group& group, const ProxyJson& item) {
                        group.spheres.push_back(parse_json_sphere(item));
                        validate_sphere_count(++sphere_count);
                      });
  });
  return model;
}

}  // namespace orrery::detail::proxies

namespace orrery {

using namespace detail;
using namespace detail::proxies;

std::string to_json(const SphereModel& spheres) {
  ProxyJson document = make_json_document(sphere_json_format, spheres, [](const SphereModel::Group& group) {
    ProxyJson items = ProxyJson::array();
    for (const auto& [center, radius] : group.spheres) {
      if (radius < 0) continue;
      items.push_back({{"center", {center.x, center.y, center.z}}, {"radius", radius}});
    }
    return items;
  });
  if (spheres.below_floor) document["below_floor"] = *spheres.below_floor;
  if (spheres.robot) add_planning_fields(spheres, document);
  return dump_json_line(document);
}

}  // namespace orrery
