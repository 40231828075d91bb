#version 450
layout(location = 0) in float a;
layout(location = 1) in float b;
layout(location = 2) in float c;
layout(location = 3) in float d;
layout(location = 0) out float first;
layout(location = 1) out float second;
layout(location = 2) out vec2 both;
layout(location = 3) out float early;
layout(location = 4) out float global;
layout(location = 5) out float guarded;
float kept;

float twice(float x, float ignored) { return 2.0 * x; }
float nested(float x) { return twice(x, x); }
void swap(inout float x, inout float y) { float t = x; x = y; y = t; }
float limited(float x, float limit) { if (limit < 0.0) return 0.0; return x; }
void keep(float x) { kept = x; }
void guard() { guarded = 1.0; }

void main() {
  //= first depends on a
  //= second depends on c
  first = twice(a, b);
  second = nested(c);

  //= both.x depends on d
  //= both.y depends on b
  float x = b, y = d, z = a, w = c;
  swap(x, y);
  swap(z, w);
  both = vec2(x, y);

  //= early depends on a, d
  early = limited(a, d);

  //= global depends on c
  keep(b);
  keep(c);
  global = kept;

  //= guarded depends on b
  guarded = 0.0;
  if (b > 0.0) guard();

  //= a affects first, early
  //= b affects both.y, guarded
  //= c affects second, global
}
