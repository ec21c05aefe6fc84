// The shadow of a blended or transmissive surface. Follows material_layers.glsl.

#ifdef SHADOW_MAP
// Discards the fraction of the shadow map's texels that equals the fraction of light that passes `surface`.
void discard_transmitted_texels(Surface surface, MaterialLayers layers) {
  vec3 tint = surface.color.rgb * compute_volume_transmittance(layers);
  float opacity = 1.0 - layers.transmission * (1.0 - surface.metallic) * dot(tint, vec3(0.2126, 0.7152, 0.0722));
#ifdef ALPHA_BLEND
  opacity *= surface.color.a;
#endif
  float threshold = 0.5;
#ifdef SOFT_SHADOWS
  // A 2x2 Bayer matrix. At any position, filter_shadow() gives each of its four elements the same weight, so the
  // pattern is invisible. That holds for no larger matrix, and not for the narrower filter.
  ivec2 parity = ivec2(gl_FragCoord.xy) & 1;
  threshold = (float(2 * (parity.x ^ parity.y) + parity.y) + 0.5) / 4.0;
#endif
  if (opacity < threshold) discard;
}
#endif
