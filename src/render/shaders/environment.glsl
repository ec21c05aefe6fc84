// The light of the sky: from the prefiltered atlas that lighting/environment_atlas.hpp describes, or without
// ENVIRONMENT from closed-form approximations for the gradient.

#ifdef ENVIRONMENT
uniform sampler2D orrery_environment;

// Returns the equirectangular coordinates of the unit `direction`.
vec2 project_to_environment(vec3 direction) {
  vec2 rotation = frame.environment.xy;
  float x = rotation.x * direction.x - rotation.y * direction.z;
  float z = rotation.y * direction.x + rotation.x * direction.z;
  // atan(0, 0) is undefined, and acos() is too inexact near the poles on some drivers.
  return vec2(atan(z, x == 0.0 ? 1e-20 : x) * 0.15915494 + 0.5,
              atan(length(direction.xz), direction.y) * 0.31830989);
}

vec3 read_environment_atlas(vec2 texel) {
  return textureLod(orrery_environment, texel / vec2(textureSize(orrery_environment, 0)), 0.0).rgb;
}

vec3 sample_environment_level(vec2 uv, float level) {
  float nominal_height = ldexp(frame.environment.z, -int(level));
  float height = max(nominal_height, 16.0);
  float row = level == 0.0 ? clamp(uv.y * height, 0.5, height - 0.5) : uv.y * height + 0.5;
  return read_environment_atlas(vec2(fract(uv.x - 0.25 / height) * 2.0 * height + 0.5,
                                     2.0 * (frame.environment.z - nominal_height) + level + row));
}
#endif

// Returns the cosine-weighted mean radiance around the unit `normal`.
vec3 sample_sky_irradiance(vec3 normal) {
#ifdef ENVIRONMENT
  return frame.environment_colors *
         sample_environment_level(project_to_environment(normal), frame.environment.w);
#else
  return sample_sky_light(normal.y, 1.0);
#endif
}

// Returns the mean radiance over the GGX lobe. A rough lobe leans from the mirror direction to the normal.
vec3 sample_sky_reflection(vec3 normal, vec3 view, float roughness) {
  float alpha = roughness * roughness;
  vec3 mirror_direction = 2.0 * abs(dot(normal, view)) * normal - view;
#ifdef ENVIRONMENT
  vec2 uv = project_to_environment(normalize_or_zero(mix(mirror_direction, normal, alpha * alpha)));
  float level = max(frame.environment.w + 1.5 * log2(roughness), 0.0);
  float finer_level = min(floor(level), frame.environment.w - 1.0);
  return frame.environment_colors * mix(sample_environment_level(uv, finer_level),
                                        sample_environment_level(uv, finer_level + 1.0), level - finer_level);
#else
  return sample_sky_light(mix(mirror_direction.y, normal.y, alpha), alpha);
#endif
}

// Returns integrals over the hemisphere, for the cosine `n_v` of the view angle. x and y are the weights of
// the reflectances at normal and at grazing incidence in the GGX lobe, and z is the albedo of the sheen lobe.
vec3 sample_lobe_integrals(float n_v, float roughness) {
#ifdef ENVIRONMENT
  float first_row = float(textureSize(orrery_environment, 0).y - 32);
  return read_environment_atlas(vec2(0.5, 0.5 + first_row) + 31.0 * vec2(sqrt(min(n_v, 1.0)), roughness));
#else
  // The fit for GGX is from Karis, "Physically based shading on mobile", 2014.
  vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
  return vec3(vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * n_v)) * fit.x + fit.y) + fit.zw,
              mix(0.7, 0.2 * roughness, sqrt(n_v)));
#endif
}
