// The demo's synthesised sounds.
#pragma once

#include <orrery/audio.hpp>

namespace orrery::game {

struct GameSounds {
  GameSounds();

  /// A loop for the marble on stone.
  Sound rolling;
  /// A loop for a brazier.
  Sound fire;
  /// A knock on wood.
  Sound impact;
  Sound explosion;
  /// A rising arpeggio for the goal.
  Sound fanfare;
};

}  // namespace orrery::game
