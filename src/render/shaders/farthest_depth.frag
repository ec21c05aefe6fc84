// Writes the depth of the farthest sample in each tile of pixels. Depth is reversed, so that is the minimum.

#ifdef MULTISAMPLE
uniform sampler2DMS orrery_source;
#else
uniform sampler2D orrery_source;
#endif
out float farthest_depth;

// Must match DepthPyramid::tile_size.
const int tile_size = 8;

void main() {
  ivec2 first_pixel = ivec2(gl_FragCoord.xy) * tile_size;
  ivec2 last_pixel = ivec2(round(1.0 / frame.viewport.xy)) - 1;
  farthest_depth = 1.0;
  for (int i = 0; i < tile_size * tile_size; ++i) {
    ivec2 pixel = min(first_pixel + ivec2(i % tile_size, i / tile_size), last_pixel);
#ifdef MULTISAMPLE
    for (int k = 0; k < int(frame.viewport.z); ++k)
      farthest_depth = min(farthest_depth, texelFetch(orrery_source, pixel, k).x);
#else
    farthest_depth = min(farthest_depth, texelFetch(orrery_source, pixel, 0).x);
#endif
  }
}
