// Converts the alpha of a cut-out to covered samples. Follows surface_inputs.glsl and layers.glsl.

#ifdef ALPHA_MASK
// Each mipmap level stores the fraction of the colour map's texels that pass the alpha test.
uniform sampler2D orrery_coverage_map;

// Returns a value in [0, 1) that is constant over world-space cells about `cell_pixels` wide.
float hash_surface_cell(vec3 position, float cell_pixels) {
  vec3 change = abs(dFdx(v_position)) + abs(dFdy(v_position));
  float cell_size = exp2(ceil(log2(max(cell_pixels * max(max(change.x, change.y), change.z), 1e-30))));
  // The offset keeps axis-aligned planes away from the cell boundaries.
  uvec3 cell = floatBitsToUint(floor(position / cell_size + 0.37)) >> 8;
  uint hash = cell.x * 0x9E3779B1u ^ cell.y * 0x85EBCA77u ^ cell.z * 0xC2B2AE3Du;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
  hash = (hash ^ hash >> 12) * 0x297A2D39u;
  return float(hash >> 8) / 16777216.0;
}

// Discards the samples that the cut-out does not cover. Where the colour map is magnified, the coverage is
// that of the contour at the cutoff. Where it is minified, the coverage is dithered, so that its mean is
// preserved. `material_alpha` is the alpha before the user's code ran.
void apply_alpha_mask(Surface surface, float material_alpha, MapCoordinates coordinates) {
  float margin = surface.color.a - orrery_material[1].w;
  float coverage = clamp(0.5 + (margin + 1e-6) / max(fwidth(surface.color.a), 1e-6), 0.0, 1.0);
  float sample_count = 1.0;
#ifdef MULTISAMPLE
  sample_count = frame.viewport.z;
#endif
  float dither = 0.5 / sample_count;
#ifdef COVERAGE_MAP
  float minification =
      clamp(textureQueryLod(orrery_coverage_map, transform_map_uv(0, coordinates.uvs, 1.0)).x, 0.0, 1.0);
  // The coverage map does not apply where a vertex colour or the user's code has changed alpha.
  if (abs(surface.color.a - material_alpha) > 0.004) minification = 0.0;
#ifdef VERTEX_COLORS
  if (v_color.a < 0.996) minification = 0.0;
#endif
  coverage = mix(coverage, read_map(orrery_coverage_map, 0, coordinates).r, minification);
#ifdef SHADOW_MAP
  // A pattern that is fixed to the surface does not shimmer when a cascade moves.
  float noise = hash_surface_cell(surface.position, 0.5);
#else
  // Jimenez's interleaved gradient noise. The hash decorrelates cut-outs that are behind each other.
  float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715)))) +
                hash_surface_cell(surface.position, 4.0);
#endif
  if (minification > 0.0) dither = noise;
#endif
  int mask = 0;
  for (int i = 0; i < int(sample_count); ++i)
    mask |= int(fract(dither + float(i) / sample_count) < coverage) << i;
  restrict_sample_mask(mask);
}
#endif
