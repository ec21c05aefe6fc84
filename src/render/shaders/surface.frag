// Forward shading, and the depth-only passes that need a material. Precedes the user's code.

#ifdef REFRACTION
layout(location = 0, index = 0) out vec4 orrery_fragment;
layout(location = 0, index = 1) out vec4 orrery_target_factor;
#else
out vec4 orrery_fragment;
#endif
#ifdef USER_CODE
void shade(inout Surface surface);
#endif

void main() {
  float side = get_facing_sign();
  vec3 normal = side * normalize_or_zero(v_normal);
  // Computed before shade(), because derivatives are undefined once a neighbouring fragment is discarded.
  vec3 face = compute_face_normal();
#ifdef REFRACTION
  RefractionPlane plane = compute_refraction_plane(normal);
#endif
  MapCoordinates coordinates;
  Surface surface = read_surface(normal, side, coordinates);
  float material_alpha = surface.color.a;
#ifdef USER_CODE
  shade(surface);
#endif
  MaterialLayers layers = read_material_layers(normal, side, coordinates);
#ifdef ALPHA_MASK
  apply_alpha_mask(surface, material_alpha, coordinates);
#endif
#ifdef SHADOW_MAP
  discard_transmitted_texels(surface, layers);
#else
  float depth = dot(v_position, frame.camera_forward.xyz);
  discard_outside_slab(depth);
  discard_outside_layer(depth);

#ifdef UNLIT
  vec4 color = vec4(surface.color.rgb, 1.0);
#else
  vec3 transmittance;
  vec4 color = vec4(compute_lit_color(surface, layers, normal, face, transmittance), 0.0);
#endif
#ifdef FOG
  vec4 fog = vec4(frame.fog_color.rgb, 0.0);
#ifdef TRANSMISSION
  fog.rgb *= 1.0 - transmittance;  // The refracted light already includes the fog in front of the surface.
#endif
  color = mix(fog, color, compute_view_transmittance(v_position));
#endif
  float opacity = 1.0;
#ifdef ALPHA_BLEND
  opacity = clamp(surface.color.a, 0.0, 1.0);
#endif
#if defined(REFRACTION)
  vec4 tint = vec4(transmittance, max(max(transmittance.r, transmittance.g), transmittance.b));
  vec4 target_weight;
  color += tint * sample_refracted_light(surface, layers, plane, target_weight);
  orrery_fragment = encode_opaque_color(color) * opacity;
  orrery_target_factor = mix(vec4(1.0), tint * target_weight, opacity);
#elif defined(ALPHA_BLEND)
  orrery_fragment = vec4(clamp_radiance(color.rgb), 1.0) * opacity;
#else
  orrery_fragment = encode_opaque_color(color);
#endif

#ifdef DEPTH_PEELING
  gl_FragDepth = compute_layer_key(depth);
  if (opacity < 0.002) discard;  // An invisible fragment does not use up a layer.
#ifdef SLAB_PEELING
  // The slab test has already discarded the samples of the previous layers.
#else
  orrery_fragment = vec4(peel_fragment(gl_FragDepth, opacity), 0.0, 0.0, 1.0);
#endif
#endif
  write_precise_depth();
#endif
}
