#include "game.hpp"

#include <utility>

namespace orrery::game {

void Game::restart(AudioOutput audio_output) {
  engine = Engine();
  engine.audio = Audio(audio_output);
  course_ = build_course(engine, assets_);
  rolling_voice_ = engine.play(assets_.sounds.rolling, course_.marble.object,
                               {.volume = 0, .loop = true, .reference_distance = 6});
  flash_light_ = {.type = Light::Type::point, .color = {1, 0.5F, 0.15F}, .intensity = 0, .range = 8};
  flash_object_ = engine.scene.add(flash_light_);
  elapsed_seconds = 0;
  finished = false;
  explosion_count = 0;
  fall_count = 0;
  next_waypoint_ = 1;
  camera_focus_ = marble_position();
  engine.simulate(1);  // Lets the obstacles come to rest.
  update({}, 0);
}

void Game::detonate_charge(const Entity& charge) {
  const glm::dvec3 blast_center = engine.world.pose(charge.body).position;
  engine.play(assets_.sounds.explosion, charge.object, {.reference_distance = 8});
  engine.remove(charge);
  Emitter smoke = Emitter::smoke(blast_center);
  smoke.duration = 1.5;
  for (const Emitter& emitter : {Emitter::explosion(blast_center + glm::dvec3(0, 0.6, -0.7), 1.8F),
                                 Emitter::debris(blast_center, 2), smoke})
    engine.scene.sprites.add(emitter);
  flash_light_.position = blast_center + glm::dvec3(0, 1.2, 0);
  flash_light_.intensity = 90;
  std::vector<Body> nearby_bodies;
  engine.world.overlap(Shape::sphere(3), {blast_center}, nearby_bodies);
  for (const Body body : nearby_bodies) {
    if (std::isinf(engine.world.mass(body)) || body == course_.marble.body) continue;
    const glm::dvec3 position = engine.world.pose(body).position;
    const glm::dvec3 blast_offset = position - blast_center + glm::dvec3(0, 0.5, 0);
    // The impulse is applied off centre so that the body spins.
    engine.world.add_impulse(
        body, engine.world.mass(body) * 11 / (1 + glm::length(blast_offset)) * glm::normalize(blast_offset),
        position + glm::dvec3(0.04, 0.03, 0));
  }
  ++explosion_count;
}

void Game::update_sounds() {
  // An impact is as loud as the change of velocity that it gives the lighter body, in m/s.
  constexpr double min_audible_speed = 0.7;
  constexpr double full_volume_speed = 8;
  constexpr double rolling_reference_speed = 7;
  const World& world = engine.world;
  for (const Event& event : world.events()) {
    if (event.kind != Event::Kind::contact_began || !world.contains(event.a) || !world.contains(event.b))
      continue;
    const double mass = std::min(world.mass(event.a), world.mass(event.b));
    if (event.impulse < min_audible_speed * mass) continue;
    engine.audio.play(assets_.sounds.impact,
                      {.position = event.point,
                       .volume = std::min(event.impulse / mass / full_volume_speed, 1.0),
                       .pitch = std::clamp(std::pow(10 / mass, 1.0 / 6), 0.5, 2.0),
                       .reference_distance = 5});
  }
  world.touches(course_.marble.body, marble_contacts_);
  const double speed_ratio =
      std::min(glm::length(world.velocity(course_.marble.body)) / rolling_reference_speed, 1.5);
  engine.audio.set_volume(rolling_voice_, marble_contacts_.empty() ? 0 : 0.6 * speed_ratio);
  engine.audio.set_pitch(rolling_voice_, 0.6 + 0.7 * speed_ratio);
}

void Game::update(const glm::dvec2& steering, double seconds) {
  if (engine.is_paused()) return;
  World& world = engine.world;
  const Body marble = course_.marble.body;
  // After the goal, the input is ignored and the marble brakes.
  const glm::dvec3 control =
      finished ? -0.3 * world.velocity(marble) : glm::dvec3(steering.x, 0, -steering.y);
  world.add_force(marble,
                  world.mass(marble) * (10.0 * control - 0.9 * world.velocity(marble) * glm::dvec3(1, 0, 1)));
  engine.advance(seconds);
  update_sounds();
  if (!finished && (elapsed_seconds > 0 || steering != glm::dvec2(0))) elapsed_seconds += seconds;
  for (const Event& event : world.events()) {
    if (event.kind == Event::Kind::joint_broke || (event.a != marble && event.b != marble)) continue;
    const Body other = event.a == marble ? event.b : event.a;
    const auto charge = std::ranges::find(course_.charges, other, &Entity::body);
    if (charge != course_.charges.end() && world.contains(other)) detonate_charge(*charge);
    if (other == course_.goal && !std::exchange(finished, true)) {
      engine.scene.sprites.add(Emitter::debris(course_.waypoints.back() + glm::dvec3(0, 3, 0), 3));
      engine.audio.play(assets_.sounds.fanfare);
    }
  }
  // Bodies that fall off the course are removed. The marble respawns above the last waypoint that it passed.
  constexpr double kill_plane_y = -9;
  for (const Body body : world.moved()) {
    if (!world.contains(body) || world.pose(body).position.y > kill_plane_y) continue;
    if (body != marble) {
      engine.remove(engine.entity_of(body));
      continue;
    }
    world.set_pose(marble, {course_.waypoints[next_waypoint_ - 1] + glm::dvec3(0, 2, 0)});
    world.set_velocity(marble, {});
    world.set_angular_velocity(marble, {});
    ++fall_count;
  }
  const glm::dvec3 position = marble_position();
  if (next_waypoint_ + 1 < course_.waypoints.size() && position.y > 0 &&
      position.z < course_.waypoints[next_waypoint_].z + 1)
    ++next_waypoint_;

  flash_light_.intensity *= flash_light_.intensity < 1 ? 0 : static_cast<float>(std::exp(-4 * seconds));
  engine.scene.set_light(flash_object_, flash_light_);
  camera_focus_ = glm::mix(glm::dvec3(position.x, std::max(position.y, 0.0), position.z), camera_focus_,
                           std::exp(-5 * seconds));
  camera = look_at(camera_focus_ + glm::dvec3(0.9, 2.7, 5.2), camera_focus_ + glm::dvec3(0, 0.6, -3));
  camera.field_of_view = 0.9;
  camera.z_near = 0.5;
  engine.camera = camera;
}

double Game::get_progress() const {
  return finished ? 1 : std::clamp(marble_position().z / course_.waypoints.back().z, 0.0, 1.0);
}

glm::dvec2 Game::compute_autopilot_steering() const {
  const glm::dvec3 control =
      5.5 * glm::normalize(course_.waypoints[next_waypoint_] - glm::dvec3(0, 0, 0.5) - marble_position()) -
      0.8 * engine.world.velocity(course_.marble.body);
  return glm::clamp(glm::dvec2(control.x, -control.z), -1.0, 1.0);
}

}  // namespace orrery::game
