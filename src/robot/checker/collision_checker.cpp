// The queries of one configuration. edge_check.cpp has the query of a motion.
#include <orrery/robot/collision_checker.hpp>

#include "core/validate.hpp"
#include "robot/checker/sphere_filter.hpp"

namespace orrery {

using namespace detail;
using namespace detail::robot;

namespace {

CandidateLists& get_candidate_lists() {
  thread_local CandidateLists lists;
  return lists;
}

/// Whether any of `candidates` collides at `configuration`. The most likely ones are tested first.
bool has_collision(const CollisionModel& model, const double* configuration,
                   std::span<Candidate> candidates) {
  const Transform* frames = model.compute_frames(configuration);
  std::ranges::sort(candidates, {}, &Candidate::priority);
  return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    return are_parts_within(model.parts[candidate.pair.source], model.parts[candidate.pair.target], frames);
  });
}

/// Whether `a` is the first of the two in a BodyPair.
bool precedes_in_pair(const CheckerBody& a, const CheckerBody& b) { return !b.link || (a.link && a < b); }

}  // namespace

CollisionChecker::CollisionChecker(const Robot& robot, const CheckerOptions& options)
    : model_(std::make_unique<CollisionModel>(robot, options)) {}

CollisionChecker::CollisionChecker(const CollisionChecker& other)
    : model_(std::make_unique<CollisionModel>(*other.model_)) {}

CollisionChecker& CollisionChecker::operator=(const CollisionChecker& other) {
  if (this != &other) model_ = std::make_unique<CollisionModel>(*other.model_);
  return *this;
}

CollisionChecker::~CollisionChecker() = default;

const Kinematics& CollisionChecker::kinematics() const { return model_->kinematics; }

ObjectHandle CollisionChecker::add_obstacle(const Shape& shape, const Transform& transform,
                                            std::span<const std::size_t> ignored_links) {
  return model_->add_object(std::nullopt, shape, transform, ignored_links);
}

ObjectHandle CollisionChecker::attach_object(std::size_t link, const Shape& shape, const Transform& transform,
                                             std::span<const std::size_t> ignored_links) {
  return model_->add_object(link, shape, transform, ignored_links);
}

void CollisionChecker::set_object_transform(ObjectHandle object, const Transform& transform) {
  model_->set_object_transform(object, transform);
}

void CollisionChecker::remove_object(ObjectHandle object) { model_->remove_object(object); }

bool CollisionChecker::collides(std::span<const double> configuration) const {
  model_->get_tree().validate_size("configuration", configuration, 1);
  bool result = false;
  collides_batch(configuration, {&result, 1});
  return result;
}

void CollisionChecker::collides_batch(std::span<const double> configurations, std::span<bool> results) const {
  model_->get_tree().validate_size("configurations", configurations, results.size());
  const std::size_t variable_count = model_->get_tree().variables.size();
  CandidateLists& candidates = get_candidate_lists();
  for (std::size_t first = 0; first < results.size(); first += filter_block_size) {
    const std::size_t count = std::min(results.size() - first, filter_block_size);
    const double* block = configurations.data() + first * variable_count;
    const unsigned colliding_mask = filter_pairs(*model_, block, count, /*finds_all=*/false, candidates);
    for (std::size_t i = 0; i < count; ++i) {
      bool& result = results[first + i];
      result = (colliding_mask >> i & 1U) != 0;
      if (!candidates[i].empty())
        result = result || has_collision(*model_, block + i * variable_count, candidates[i]);
    }
  }
}

void CollisionChecker::find_collisions(std::span<const double> configuration,
                                       std::vector<BodyPair>& results) const {
  model_->get_tree().validate_size("configuration", configuration, 1);
  CandidateLists& candidates = get_candidate_lists();
  filter_pairs(*model_, configuration.data(), 1, /*finds_all=*/true, candidates);
  const Transform* frames = model_->compute_frames(configuration.data());
  results.clear();
  for (const Candidate& candidate : candidates[0]) {
    const Part& a = model_->parts[candidate.pair.source];
    const Part& b = model_->parts[candidate.pair.target];
    if (candidate.is_certain || are_parts_within(a, b, frames))
      results.push_back(precedes_in_pair(a.body, b.body) ? BodyPair{a.body, b.body}
                                                         : BodyPair{b.body, a.body});
  }
  std::ranges::sort(results);
  results.erase(std::ranges::unique(results).begin(), results.end());
}

Clearance CollisionChecker::compute_clearance(std::span<const double> configuration) const {
  model_->get_tree().validate_size("configuration", configuration, 1);
  const Transform* frames = model_->compute_frames(configuration.data());
  struct PairBound {
    double min_distance;
    PartPair pair;
  };
  thread_local std::vector<PairBound> bounds;
  bounds.clear();
  for (const PartPair& pair : model_->pairs)
    bounds.push_back(
        {compute_bounds_separation(model_->parts[pair.source], model_->parts[pair.target], frames), pair});
  std::ranges::sort(bounds, {}, &PairBound::min_distance);

  Clearance clearance;
  for (const auto& [min_distance, pair] : bounds) {
    if (min_distance >= clearance.distance || clearance.distance == 0) break;
    const Part* a = &model_->parts[pair.source];
    const Part* b = &model_->parts[pair.target];
    if (std::isfinite(clearance.distance) && !are_parts_within(*a, *b, frames, clearance.distance)) continue;
    if (!precedes_in_pair(a->body, b->body)) std::swap(a, b);
    const Separation separation = distance(a->shape, a->get_pose(frames), b->shape, b->get_pose(frames));
    if (separation.distance < clearance.distance)
      clearance = {separation.distance, {a->body, b->body}, separation.on_a, separation.on_b};
  }
  return clearance;
}

}  // namespace orrery
