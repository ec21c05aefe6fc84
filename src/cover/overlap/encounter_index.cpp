#include "cover/overlap/encounter_index.hpp"

#include <tbb/parallel_for.h>

namespace orrery::detail::cover {

EncounterIndex::EncounterIndex(const OverlapProblem& problem)
    : problem_(problem), free_spheres_(problem.parts.size()), packed_spheres_(problem.parts.size()) {
  for (std::size_t part = 0; part < problem.parts.size(); ++part)
    set_spheres(part, problem.parts[part].cover.spheres);
  for (const std::vector<Encounter>& scenario : problem.scenarios) {
    std::vector<Record>& records = records_.emplace_back();
    records.reserve(scenario.size());
    for (const Encounter& encounter : scenario)
      records.push_back({encounter.part_a, encounter.part_b, -infinity<float>});
  }
}

void EncounterIndex::set_spheres(std::size_t part, std::span<const DSphere> spheres) {
  const auto to_float = [](const DSphere& sphere) {
    return Sphere{sphere.center, static_cast<float>(sphere.radius)};
  };
  free_spheres_[part].clear();
  std::ranges::transform(spheres, std::back_inserter(free_spheres_[part]), to_float);
  std::vector<Sphere> all_spheres = free_spheres_[part];
  std::ranges::transform(problem_.parts[part].fixed_spheres, std::back_inserter(all_spheres), to_float);
  packed_spheres_[part] = pack_spheres(all_spheres);
}

float EncounterIndex::add_encounter(std::size_t part, const Encounter& encounter, float margin,
                                    NearestIntruders& intruders) const {
  if (encounter.part_a == part)
    return intruders.add_intruders(free_spheres_[part], packed_spheres_[encounter.part_b], encounter.b_to_a,
                                   margin);
  const glm::mat3 rotation = glm::transpose(glm::mat3(encounter.b_to_a));
  const glm::mat4x3 a_to_b(rotation[0], rotation[1], rotation[2], -(rotation * encounter.b_to_a[3]));
  return intruders.add_intruders(free_spheres_[part], packed_spheres_[encounter.part_a], a_to_b, margin);
}

IntruderSet EncounterIndex::gather_scenarios(std::size_t part, const Similarity& to_part,
                                             const OverlapSmoothing& smoothing) {
  // The chunks are fixed, so the result is independent of the thread count.
  constexpr std::size_t chunk_count = 4;
  IntruderSet result(to_part, smoothing.distance, smoothing.tail_weight);
  std::vector<IntruderSet> chunks(chunk_count, result);
  const std::size_t scenario_count = records_.size();
  tbb::parallel_for(std::size_t{0}, chunk_count, [&](std::size_t chunk) {
    for (std::size_t scenario = scenario_count * chunk / chunk_count;
         scenario < scenario_count * (chunk + 1) / chunk_count; ++scenario) {
      NearestIntruders intruders(smoothing.max_separation);
      float other_penetration = -infinity<float>;
      for (std::size_t i = 0; i < records_[scenario].size(); ++i) {
        Record& record = records_[scenario][i];
        if (record.part_a == part || record.part_b == part) {
          record.penetration = add_encounter(part, problem_.scenarios[scenario][i], 0, intruders);
        } else {
          other_penetration = std::max(other_penetration, record.penetration);
        }
      }
      chunks[chunk].add_scenario(intruders, 1 / static_cast<float>(scenario_count), other_penetration);
    }
  });
  for (const IntruderSet& chunk : chunks) result.append(chunk);
  return result;
}

IntruderSet EncounterIndex::gather_clearances(std::size_t part, const Similarity& to_part,
                                              const OverlapSmoothing& smoothing) const {
  // A clearance is one known pose, which needs little smoothing, and a gradient at any depth.
  IntruderSet result(to_part, smoothing.distance / 2, /*tail_weight=*/1);
  for (const auto& [encounter, distance, weight] : problem_.clearances) {
    if (encounter.part_a != part && encounter.part_b != part) continue;
    NearestIntruders intruders(smoothing.max_separation);
    add_encounter(part, encounter, distance, intruders);
    result.add_scenario(intruders, weight, -infinity<float>);
  }
  return result;
}

}  // namespace orrery::detail::cover
