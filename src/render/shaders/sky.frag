// The background: the environment image or the gradient, behind any fog. Follows environment.glsl.

in vec3 v_ray;
in vec4 v_color;
out vec4 orrery_fragment;

void main() {
  vec3 direction = normalize(v_ray);
#ifdef ENVIRONMENT
  vec3 color = frame.environment_colors * sample_environment_level(project_to_environment(direction), 0.0);
#else
  vec3 color = sample_sky_light(direction.y, 0.3);
#endif
#if defined(FOG)
  color = mix(frame.fog_color.rgb, color, compute_fog_transmittance(0.0, direction.y, 1e12));
  orrery_fragment = encode_opaque_color(vec4(color, 0.0));
#elif defined(ENVIRONMENT)
  orrery_fragment = encode_opaque_color(vec4(color, 0.0));
#else
  orrery_fragment = v_color;
#endif
}
