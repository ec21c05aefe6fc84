#include "hud.hpp"

#include <format>

namespace orrery::game {

void draw_hud(const Game& game, Hud& hud) {
  constexpr glm::vec4 gold(1, 0.78F, 0.25F, 1);
  constexpr glm::vec4 panel_color(0.04F, 0.03F, 0.08F, 0.55F);
  hud.reference_height = 540;
  hud.draw_text(std::format("{:.1f} s", game.elapsed_seconds), {{1, 0}, {-20, 12}},
                {.size = 30, .shadow = true});

  constexpr double bar_width = 300;
  const double filled_width = bar_width * game.get_progress();
  hud.draw_rectangle({{0.5, 0}, {0, 24}}, {bar_width + 6, 12}, panel_color, 6);
  hud.draw_rectangle({{0.5, 0}, {-bar_width / 2, 27}, glm::dvec2(0)}, {filled_width, 6}, gold, 3);
  hud.draw_text("★", {{0.5, 0}, {bar_width / 2 + 18, 14}}, {24, gold, true});
  hud.draw_text(
      "Arrows, WASD or stick: roll to the golden knot  ·  P: pause  ·  R: restart  ·  1: spheres  ·  2: "
      "culling",
      {{0.5, 1}, {0, -10}}, {.size = 14, .shadow = true});

  const bool is_paused = game.engine.is_paused();
  if (!is_paused && !game.finished) return;
  hud.draw_rectangle({{0.5, 0.5}, {0, -60}}, {380, 130}, panel_color, 18);
  hud.draw_text(is_paused ? "Paused" : "Goal!", {{0.5, 0.5}, {0, -80}}, {52, gold});
  hud.draw_text(is_paused ? "P: resume  ·  F11: fullscreen  ·  Esc: quit" : "Press R to go again",
                {{0.5, 0.5}, {0, -25}}, {.size = 16});
}

}  // namespace orrery::game
