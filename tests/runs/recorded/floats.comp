#version 450
// What must be exact on 32-bit floats, as bits: arithmetic, rounding, conversions, and comparisons with NaN.
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { vec3 given[4]; uint small; };
layout(binding = 1) buffer Out { uint words[4][24]; };

void main() {
  uint lane = gl_LocalInvocationIndex, at = 0u;
  precise vec3 v = given[lane] * vec3(7.0, lane % 2u == 0u ? 3.0 : -3.0, 1000.0);
  float nan = uintBitsToFloat(0x7fc00000u + small), infinite = uintBitsToFloat(0x7f800000u + small / 16u), whole;
  precise float sum = v.x + v.z, difference = v.x - v.y, product = v.x * v.y;
  int exponent;
#define PUT(value) words[lane][at++] = uint(value)
#define BITS(value) PUT(floatBitsToUint(value))
  BITS(sum); BITS(difference); BITS(product); BITS(-v.x); BITS(abs(v.y)); BITS(sign(v.y));
  PUT(int(floor(v.y))); PUT(int(ceil(v.y))); PUT(int(trunc(v.y))); PUT(int(roundEven(float(lane + small) + 0.5)));
  BITS(fract(abs(v.y))); BITS(modf(abs(v.y), whole)); BITS(whole);
  BITS(frexp(v.z, exponent)); PUT(exponent); BITS(ldexp(v.y, int(small) - 20));
  BITS(min(v.x, v.y)); BITS(clamp(v.y, -1.0, 2.0)); BITS(step(v.x, v.y));
  BITS(float(0xfffffe7fu + small * 64u)); BITS(float(-16777217 - int(small + lane))); PUT(abs(v.z));
  PUT(uint(v.x < v.y) | uint(v.x <= v.y) << 1 | uint(v.x > v.y) << 2 | uint(v.x >= v.y) << 3 | uint(v.x == v.y) << 4);
  PUT(uint(isnan(nan)) | uint(isinf(infinite)) << 1 | uint(isnan(v.x)) << 2 | uint(nan < v.x) << 3 | uint(nan != v.x) << 4);
}
