#version 450
// Integers of 8, 16 and 64 bits, floats of 16 and 64, and the conversions between them.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uvec2 given[4]; vec2 reals[4]; };
struct Results { int8_t i8[6]; uint8_t u8[3]; int16_t i16[5]; uint16_t halves[6]; int64_t i64[7]; uint64_t u64[9]; };
layout(binding = 1) buffer Out { Results results[4]; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  u64vec2 g = u64vec2(given[lane] + uvec2(1, 9) + 16u * lane) * 0x9e3779b97f4a7c15ul;
  i8vec2 b = i8vec2(g >> 56) | i8vec2(int8_t(0), int8_t(2));
  i16vec2 h = i16vec2(g >> 48);
  i64vec2 l = i64vec2(g);
  precise f16vec2 x = f16vec2(ivec2(reals[lane] * 1024.0)) * 0.0078125hf;
  precise dvec2 d = dvec2(reals[lane]) * 1.000000000123lf;
  precise float16_t sum = x.x + 100.0hf, product = x.x * x.y;
  precise double wide = d.x * d.y, quotient = d.x / d.y;
#define R results[lane]
  R.i8[0] = b.x + b.y; R.i8[1] = b.x * b.y; R.i8[2] = b.x >> 3; R.i8[3] = abs(b.x); R.i8[4] = min(b.x, b.y);
  R.i8[5] = (b.x >> 1) / b.y;
  R.u8[0] = uint8_t(b.x) / uint8_t(b.y); R.u8[1] = uint8_t(b.x) >> 3; R.u8[2] = uint8_t(h.x);
  R.i16[0] = h.x - h.y; R.i16[1] = h.x * h.y; R.i16[2] = int16_t(b.x); R.i16[3] = int16_t(uint8_t(b.x));
  R.i16[4] = int16_t(x.x);
  R.halves[0] = float16BitsToUint16(sum); R.halves[1] = float16BitsToUint16(product);
  R.halves[2] = float16BitsToUint16(float16_t(b.x)); R.halves[3] = float16BitsToUint16(floor(x.y));
  R.halves[4] = float16BitsToUint16(max(x.x, x.y)); R.halves[5] = unpack16(uint(g.x)).y;
  R.i64[0] = l.x + l.y; R.i64[1] = l.x * l.y; R.i64[2] = l.x / (l.y >> 40 | 2l); R.i64[3] = l.x >> 37;
  R.i64[4] = int64_t(h.x); R.i64[5] = int64_t(d.x * 1e15lf); R.i64[6] = l.x < l.y ? abs(l.x) : sign(l.y);
  R.u64[0] = g.x % (g.y >> 20); R.u64[1] = g.x << 33; R.u64[2] = max(g.x, g.y);
  R.u64[3] = doubleBitsToUint64(wide); R.u64[4] = doubleBitsToUint64(quotient);
  R.u64[5] = doubleBitsToUint64(double(l.x)); R.u64[6] = floatBitsToUint(float(wide));
  R.u64[7] = pack64(unpackDouble2x32(d.y).yx); R.u64[8] = pack32(u8vec4(b, b.yx));
}
