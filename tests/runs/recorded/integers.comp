#version 450
// Arithmetic, comparisons and bit operations on 32 bits. The inputs are small, so they are scrambled first.
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uvec4 given[4]; };
layout(binding = 1) buffer Out { uint words[4][36]; };

void main() {
  uint lane = gl_LocalInvocationIndex, at = 0u;
  uvec4 g = (given[lane] + uvec4(1, 9, 17, 25) + 32u * lane) * 2654435761u;
  uint a = g.x, b = g.y >> (g.z % 29u) | 2u, by = g.w >> 27, carry, high, low;
  int s = int(a), t = int(g.y) >> (g.z % 29u) & ~1 | 4, offset = int(by / 2u), count = int(g.z >> 28), upper, lower;
#define PUT(value) words[lane][at++] = uint(value)
  PUT(a + b); PUT(a - b); PUT(a * b); PUT(a / b); PUT(a % b);
  PUT(-s); PUT(s / t); PUT((s >> 1 & 0x3fffffff) % abs(t));
  PUT(a & b); PUT(a | b); PUT(a ^ b); PUT(~a); PUT(a << by); PUT(a >> by); PUT(s >> by);
  PUT(uint(a < b) | uint(a <= b) << 1 | uint(a > b) << 2 | uint(a >= b) << 3 | uint(a == b) << 4 | uint(a != b) << 5);
  PUT(uint(s < t) | uint(s <= t) << 1 | uint(s > t) << 2 | uint(s >= t) << 3);
  PUT(uaddCarry(a, g.y, carry)); PUT(carry);
  PUT(usubBorrow(a, g.y, carry) + carry);
  umulExtended(a, g.y, high, low); PUT(high ^ low);
  imulExtended(s, t, upper, lower); PUT(upper ^ lower);
  PUT(bitCount(a)); PUT(bitfieldReverse(a));
  PUT(bitfieldExtract(a, offset, count)); PUT(bitfieldExtract(s, offset, count)); PUT(bitfieldInsert(a, b, offset, count));
  PUT(findLSB(a << by)); PUT(findMSB(b)); PUT(findMSB(t));
  PUT(abs(s)); PUT(sign(t)); PUT(min(a, b) ^ max(a, g.w)); PUT(min(s, t) ^ max(s, int(g.w)));
  PUT(clamp(a, b >> 1, b)); PUT(clamp(s, -abs(t), abs(t)));
}
