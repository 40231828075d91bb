#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_vote : require
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int kind;
layout(binding = 0) uniform Params { int count; float limit; } p;
layout(binding = 1) uniform sampler2D image;
layout(location = 0) out vec4 color;
float kept;

float same(float x) { return x; }
float earlyOut(float x) { if (x > 0.5) return 1.0; return 2.0; }
void keep(float x) { kept = x; }
void safe() { color += dFdx(uv.x); }
void unsafe() {
  color += dFdx(uv.y); //! uv.x
}
void clip(float x) { if (x < -8.0) discard; }

void main() {
  color = texture(image, uv);
  if (uv.x > 0.5) {
    color += texture(image, uv); //! uv.x
    color += textureLod(image, uv, 0.0);
    unsafe();
  }
  safe();
  if (kind == 1) color += texture(image, uv);
  if (gl_FrontFacing) color += texture(image, uv);
  if (subgroupAny(uv.x > 0.5)) color += texture(image, uv);

  // By component, and through variables.
  vec2 mixed = vec2(uv.x, p.limit);
  if (uv.y > 0.0) mixed.x = 0.0;
  if (mixed.y > 0.0) color += fwidth(uv.x);
  float flag = uv.x;
  flag = 0.0;
  if (flag < p.limit) color += fwidth(uv.x);
  if (uv.y > 0.5) flag = 1.0;
  if (flag > 0.0) {
    color += fwidth(uv.x); //! uv.y
  }

  // Each call has its own arguments.
  color += same(uv.x);
  if (same(p.limit) > 0.0) color += dFdy(uv.x);
  if (earlyOut(p.limit) > 1.5) color += dFdy(uv.x);
  if (earlyOut(uv.x) > 1.5) {
    color += dFdy(uv.x); //! uv.x
  }
  keep(uv.x);
  keep(p.limit);
  if (kept > 0.0) color += dFdy(uv.x);

  // Lanes meet again for each iteration, unless some have left.
  for (int i = 0; i < p.count; i++) {
    color += texture(image, uv);
    if (uv.x > 0.5) continue;
    color += texture(image, uv); //! uv.x
  }
  int left = 0;
  for (; left < 4; left++) {
    color += texture(image, uv); //! uv.y
    if (uv.y < float(left)) break;
  }
  color += texture(image, uv);
  if (left == 2) {
    color += texture(image, uv); //! uv.y
  }
  do {
    color += texture(image, uv);
    if (uv.x > 0.5) break;
  } while (false);

  if (p.count == 7) {
    if (uv.x > 0.5) return;
    color += dFdx(uv.x); //! uv.x
    return;
  }
  if (uv.x < -4.0) demote;
  clip(p.limit);
  color += dFdx(uv.x);
  clip(uv.y);
  color += dFdx(uv.x); //! uv.y
}
