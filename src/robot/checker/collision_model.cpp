#include "robot/checker/collision_model.hpp"

#include "core/grow_only.hpp"
#include "core/validate.hpp"
#include "geometry/numeric.hpp"

namespace orrery::detail::robot {
namespace {

/// All pairs are listed, so their number is quadratic in this.
constexpr std::size_t max_link_parts = 4000;

void validate_link_index(const char* name, std::size_t link, std::size_t link_count) {
  validate_range(name, link, Interval::right_open(0, link_count));
}

std::vector<LinkPair> sort_link_pairs(std::vector<LinkPair> pairs, std::size_t link_count) {
  for (auto& [first, second] : pairs) {
    if (first > second) std::swap(first, second);
    validate_link_index("the link index of an ignored pair", second, link_count);
  }
  std::ranges::sort(pairs);
  return pairs;
}

void validate_part_count(const Robot& robot) {
  std::size_t part_count = 0;
  for (const Robot::Link& link : robot.links)
    part_count += link.empty() ? 0 : std::max<std::size_t>(link.primitives.size(), 1);
  if (part_count > max_link_parts)
    throw_error("the robot has {} shapes, which exceeds the limit of {}", part_count, max_link_parts);
}

}  // namespace

CollisionModel::CollisionModel(const Robot& robot, const CheckerOptions& options) : kinematics(robot) {
  validate_part_count(robot);
  const std::vector<LinkPair> ignored_pairs = sort_link_pairs(
      options.ignored_pairs ? *options.ignored_pairs : find_adjacent_pairs(robot), robot.links.size());
  std::vector<std::size_t> depths{0};
  frame_reaches_ = {0};
  for (const ScalarJoint& joint : get_tree().joints) {
    depths.push_back(depths[joint.parent_frame] + 1);
    frame_reaches_.push_back(frame_reaches_[joint.parent_frame] + glm::length(joint.origin.position));
  }
  // Each joint contributes up to 16 roundings: of its angle, its sine and cosine, and the products.
  relative_error = 16 * unit_roundoff<float> * static_cast<double>(std::ranges::max(depths) + 2);

  parts = make_link_parts(robot, get_tree(), options);
  link_part_count_ = parts.size();
  for (std::uint32_t i = 0; i < link_part_count_; ++i) {
    update_reach(parts[i]);
    for (std::uint32_t j = 0; j < i; ++j) {
      if (parts[i].body != parts[j].body) add_pair(j, i);
    }
  }
  remove_link_pairs(ignored_pairs);
  build_free_space_tables(*this);
}

void CollisionModel::add_pair(std::uint32_t index_a, std::uint32_t index_b) {
  // An obstacle is always the target. Otherwise the better target is a box, and then the larger part, whose
  // bounding sphere rejects more of the source's spheres than the reverse.
  const auto rank_target = [](const Part& part) {
    return std::tuple(!part.body.link, part.box.has_value(),
                      part.box ? part.bounds.radius : -part.bounds.radius);
  };
  if (rank_target(parts[index_a]) > rank_target(parts[index_b])) std::swap(index_a, index_b);
  pairs.push_back({index_a, index_b});
}

void CollisionModel::update_reach(const Part& part) {
  if (!part.body.link) return;
  reach = std::max(reach, frame_reaches_[part.frame] + glm::length(part.bounds.center) + part.bounds.radius);
}

LinkFrame CollisionModel::get_link_frame(std::optional<std::size_t> link) const {
  return link ? get_tree().links[*link] : LinkFrame();
}

std::uint32_t CollisionModel::get_part_index(ObjectHandle object) const {
  return link_part_count_ + object_slots_.get_index("object", object);
}

ObjectHandle CollisionModel::add_object(std::optional<std::size_t> link, const Shape& shape,
                                        const Transform& transform,
                                        std::span<const std::size_t> ignored_links) {
  if (link) validate_link_index("link", *link, kinematics.link_count());
  for (const std::size_t ignored_link : ignored_links)
    validate_link_index("an element of ignored_links", ignored_link, kinematics.link_count());
  Part part = make_part(shape, transform, get_link_frame(link), {.link = link});
  const ObjectHandle object = object_slots_.allocate();
  part.body.object = object;
  const std::uint32_t index = get_part_index(object);
  if (index == parts.size()) {
    parts.push_back(std::move(part));
  } else {
    parts[index] = std::move(part);
  }
  update_reach(parts[index]);
  for (std::uint32_t other_index = 0; other_index < parts.size(); ++other_index) {
    const CheckerBody& other = parts[other_index].body;
    const bool is_tested = other.object ? object_slots_.contains(*other.object)
                                        : !std::ranges::contains(ignored_links, other.link);
    if (is_tested && other.link != link) add_pair(other_index, index);
  }
  return object;
}

void CollisionModel::set_object_transform(ObjectHandle object, const Transform& transform) {
  Part& part = parts[get_part_index(object)];
  part = make_part(part.shape, transform, get_link_frame(part.body.link), part.body);
  update_reach(part);
}

void CollisionModel::remove_object(ObjectHandle object) {
  const std::uint32_t index = get_part_index(object);
  std::erase_if(pairs, [&](const PartPair& pair) { return pair.source == index || pair.target == index; });
  // Releases the geometry. The part stays in its slot, in no pair.
  parts[index].shape = Shape::sphere(0);
  object_slots_.release(object.index);
}

LinkPair CollisionModel::get_links(const PartPair& pair) const {
  const std::size_t source_link = parts[pair.source].body.link.value_or(0);
  const std::size_t target_link = parts[pair.target].body.link.value_or(0);
  return {std::min(source_link, target_link), std::max(source_link, target_link)};
}

void CollisionModel::remove_link_pairs(std::span<const LinkPair> sorted_pairs) {
  std::erase_if(pairs, [&](const PartPair& pair) {
    return std::max(pair.source, pair.target) < link_part_count_ &&
           std::ranges::binary_search(sorted_pairs, get_links(pair));
  });
}

const Transform* CollisionModel::compute_frames(const double* configuration) const {
  thread_local std::vector<Transform> frames;
  grow_to_size(frames, get_tree().frame_count());
  get_tree().compute_frames(configuration, frames.data());
  return frames.data();
}

}  // namespace orrery::detail::robot
