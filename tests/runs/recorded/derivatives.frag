#version 450
// Derivatives across the quad, whose other three fragments are helpers.
layout(location = 0) in vec2 slope;
layout(location = 1) flat in int count;
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 plain;
layout(location = 2) out ivec2 facts;
layout(binding = 0) buffer Count { uint invocations; };

void main() {
  vec2 at = gl_FragCoord.xy;
  float curved = at.x * at.y * slope.x + at.y * at.y, linear = dot(at, slope);
  for (int turn = 0; turn < count + int(at.x); turn++) curved += slope.y;
  fine = vec4(dFdxFine(curved), dFdyFine(curved), fwidthFine(curved), fwidthCoarse(linear));
  plain = vec4(dFdx(linear), dFdyCoarse(linear), fwidth(linear), dFdx(slope.x));
  facts = ivec2(gl_HelperInvocation, gl_FrontFacing);
  atomicAdd(invocations, 1u);
}
