// Copies a texture of the viewport's size without any conversion.

uniform sampler2D orrery_source;
out vec4 orrery_fragment;

void main() { orrery_fragment = texelFetch(orrery_source, ivec2(gl_FragCoord.xy), 0); }
