// Blends two mip levels of a sprite's frame, and fades it near opaque surfaces. The output has premultiplied
// alpha. sprite.vert describes the inputs.

uniform sampler3D orrery_frames;
uniform sampler2D orrery_depth;
in vec4 v_uv_depth;
flat in vec4 v_color;
flat in vec4 v_finer;
flat in vec4 v_coarser;
flat in vec4 v_parameters;
layout(location = 0, index = 0) out vec4 orrery_fragment;  // Its alpha is the unlit fraction
layout(location = 0, index = 1) out vec4 orrery_opacity;

vec4 sample_mip(vec4 rectangle) {
  return textureLod(orrery_frames,
                    vec3(rectangle.xy + clamp(v_uv_depth.xy * rectangle.zw, vec2(0.5), rectangle.zw - 0.5),
                         v_parameters.x) /
                        vec3(textureSize(orrery_frames, 0)),
                    0.0);
}

void main() {
  discard_outside_slab(v_uv_depth.z);
  discard_outside_layer_gap(v_uv_depth.z);
  vec4 texel = mix(sample_mip(v_finer), sample_mip(v_coarser), v_parameters.y);
  float depth_to_scene =
      decode_window_depth(texelFetch(orrery_depth, ivec2(gl_FragCoord.xy), 0).r) - v_uv_depth.z;
  float alpha =
      texel.a * v_color.a * (v_parameters.z > 1e19 ? 1.0 : clamp(depth_to_scene * v_parameters.z, 0.0, 1.0));
  vec3 color = clamp_radiance(texel.rgb / max(texel.a, 1e-3) * v_color.rgb * frame.camera_position.w);
#ifdef FOG
  // An additive sprite hides none of the fog, so it adds none either.
  color = mix(frame.fog_color.rgb * v_parameters.w, color, v_uv_depth.w);
#endif
  // Each sprite is tone-mapped by itself. Overlapping flames then saturate channel by channel, from red
  // through yellow, where tone mapping their sum would only make it paler.
  vec3 display_color = tone_map(color);
#ifdef BLOOM
  display_color += max(color - 1.0, 0.0);
#endif
  float brightness = min(max(max(display_color.r, display_color.g), display_color.b), 1.0);
  orrery_fragment = vec4(display_color, max(v_parameters.w, brightness)) * alpha;
  orrery_opacity = vec4(v_parameters.w * alpha);
}
