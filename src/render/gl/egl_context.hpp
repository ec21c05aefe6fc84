#pragma once

namespace orrery::detail::render {

/// Releases the calling thread's current EGL context if it has no surface, as a `HeadlessContext` has none.
void release_headless_context();

}  // namespace orrery::detail::render
