#version 450
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) flat in int pick;
layout(binding = 0) uniform Params { mat2 turn; float gain; float bias; float table[4]; float unused; } p;
layout(binding = 1) uniform sampler2D image;
layout(constant_id = 0) const float SCALE = 2.0;
layout(location = 0) out vec4 mixed;
layout(location = 1) out vec4 partly;
layout(location = 2) out vec2 turned;
layout(location = 3) out float chosen;
layout(location = 4) out float replaced;
layout(location = 5) out vec3 crossed;
struct Pair { vec2 first; vec2 second; };

void main() {
  //= mixed.x depends on a.w, p.gain
  //= mixed.y depends on b.x, p.gain
  //= mixed.z depends on b.zw, image, p.gain
  //= mixed.w depends on p.gain, SCALE
  //= mixed.xy depends on a.w, b.x, p.gain
  mixed = vec4(a.w, b.x, texture(image, b.zw).r, SCALE) * p.gain;

  //= partly.x depends on a.x, b.y, p.bias
  //= partly.w depends on nothing
  vec4 v = vec4(0.0, 0.0, 0.0, 1.0);
  for (float at = 0.0; at < a.x; at += 1.0) {
    if (at > b.y) v.x += p.bias;
  }
  partly = v;

  //= turned.x depends on a.xy, p.turn
  turned = p.turn * a.xy;

  //= chosen depends on a.y, b.y, pick, p.table[…]
  float local[3] = float[](0.0, a.y, b.y);
  chosen = local[pick] + p.table[pick];

  //= replaced depends on b.w
  Pair pair = Pair(a.zz, b.xw);
  Pair copy = pair;
  replaced = copy.first.x;
  replaced = copy.second.y;

  //= crossed.x depends on a.yz, b.yz
  crossed = cross(a.xyz, b.xyz);

  //= a.w affects mixed.x
  //= p.bias affects partly.x
  //= p.unused affects nothing
  //= image affects mixed.z
  //= pick affects chosen
  //= a.z affects crossed.xy
}
