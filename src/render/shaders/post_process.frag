// Runs a user's post-processing function, whose code follows. The names are public API: see docs/shaders.md.

uniform sampler2D orrery_source;
uniform sampler2D orrery_depth;
out vec4 orrery_fragment;

struct Pixel {
  vec2 uv;
  vec2 size;
  float time;
  float depth;
  vec3 color;
};
void process(inout Pixel pixel);

// `uv` has its origin at the top left, as in a material's maps.
vec3 read_color(vec2 uv) { return textureLod(orrery_source, vec2(uv.x, 1.0 - uv.y), 0.0).rgb; }
float read_depth(vec2 uv) {
  return decode_window_depth(textureLod(orrery_depth, vec2(uv.x, 1.0 - uv.y), 0.0).r);
}

void main() {
  vec2 uv = vec2(0.0, 1.0) + vec2(1.0, -1.0) * gl_FragCoord.xy * frame.viewport.xy;
  Pixel pixel = Pixel(uv, frame.viewport.xy, frame.camera_up.w, read_depth(uv),
                      texelFetch(orrery_source, ivec2(gl_FragCoord.xy), 0).rgb);
  process(pixel);
  orrery_fragment = encode_display_color(clamp(pixel.color, 0.0, 1.0));
}
