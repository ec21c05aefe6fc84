#pragma once

#include "game.hpp"

namespace orrery::game {

/// Draws the timer, the progress bar, the controls, and the banner for a pause or the goal.
void draw_hud(const Game& game, Hud& hud);

}  // namespace orrery::game
