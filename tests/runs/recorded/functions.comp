#version 450
// The functions of GLSL.std.450 that a driver may approximate.
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer In { vec3 given[2][3]; };
layout(binding = 1) buffer Out { vec3 results[2][34]; };

void main() {
  uint lane = gl_LocalInvocationIndex, at = 0u;
  vec3 a = given[lane][0], b = given[lane][1], c = given[lane][2], p = abs(a), n = normalize(b);
#define PUT(value) results[lane][at++] = vec3(value)
  PUT(sin(a)); PUT(cos(a)); PUT(tan(a / 2.0)); PUT(asin(a / 2.0)); PUT(acos(a / 2.0)); PUT(atan(a)); PUT(atan(a - 1.0, b - 0.7777));
  PUT(sinh(a)); PUT(cosh(a)); PUT(tanh(a)); PUT(asinh(a)); PUT(acosh(p + 1.0)); PUT(atanh(a / 2.0));
  PUT(exp(a)); PUT(exp2(a)); PUT(log(p)); PUT(log2(p)); PUT(pow(p, b)); PUT(sqrt(p)); PUT(inversesqrt(p));
  PUT(radians(a)); PUT(degrees(a)); PUT(mod(a * 5.0 - 3.0, b)); PUT(fma(a, b, c)); PUT(mix(a, b, c));
  PUT(smoothstep(0.25, 1.25, a)); PUT(a / b);
  PUT(vec3(length(a), distance(a, b), dot(a, b))); PUT(cross(a, b)); PUT(n);
  PUT(faceforward(a, b - 0.8, c)); PUT(reflect(a, n)); PUT(refract(normalize(a), n, 0.7)); PUT(refract(normalize(a - c), n, 9.0));
}
