#version 450
// Products, determinants and inverses, of matrices that are stored by columns and by rows.
layout(binding = 0, std140) uniform In { mat4 a; layout(row_major) mat3 b; mat2 c; layout(row_major) mat2x3 d; mat3x2 e; vec4 v; };
layout(binding = 1) buffer Out {
  mat4 inverse4; mat3 inverse3; mat2 inverse2; layout(row_major) mat3 product; layout(row_major) mat3x2 transposed;
  mat4x2 outer; mat2x3 scaled; vec3 right; vec2 left; vec3 determinants;
};

void main() {
  inverse4 = inverse(a + mat4(3.0));
  inverse3 = inverse(b + mat3(3.0));
  inverse2 = inverse(c + mat2(3.0));
  product = d * e;
  transposed = transpose(d);
  outer = outerProduct(v.xy, v);
  scaled = matrixCompMult(d, d) * v.w;
  right = d * v.xy;
  left = v.xyz * d;
  determinants = vec3(determinant(a), determinant(b), determinant(c));
}
